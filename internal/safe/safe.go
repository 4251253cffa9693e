// Package safe turns panics in user code into errors.
package safe

import (
	"fmt"
	"runtime/debug"
	"sync/atomic"
)

// Panic is a recovered panic. It does not unwrap to its value, so panicking
// with a public error still reveals nothing.
type Panic struct {
	Value any
	Stack []byte

	reported atomic.Bool
}

func (p *Panic) Error() string { return fmt.Sprintf("panic: %v", p.Value) }

// Claim reports whether the caller is the first to ask, and so should log p.
func (p *Panic) Claim() bool { return !p.reported.Swap(true) }

// Recover stores a panic in *err. It must be deferred directly.
func Recover(err *error) {
	if value := recover(); value != nil {
		*err = &Panic{Value: value, Stack: debug.Stack()}
	}
}

// Do runs f and returns its error or its panic.
func Do(f func() error) (err error) {
	defer Recover(&err)
	return f()
}

// Get runs f and returns its value or its panic.
func Get[T any](f func() T) (value T, err error) {
	defer Recover(&err)
	return f(), nil
}
