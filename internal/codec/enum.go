package codec

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
)

// ErrNoMember is the cause of a [Failure] whose value is outside its Enum.
var ErrNoMember = errors.New("the value is not a member of its enum")

// checkMember holds a decoded value to its enum. A schema does that too, but not
// every schema is ours, and a type's own method may have many spellings.
func checkMember(s *shape.Shape, v reflect.Value) error {
	if s.Members == nil || (v.Comparable() && slices.ContainsFunc(s.Members, v.Equal)) {
		return nil
	}
	return ErrNoMember
}

// spell returns JSON that a server reads as v. Many enums can only be read and
// printed, so if what v writes is not read back, what it prints is tried.
func (c *Codec) spell(v reflect.Value) (literal json.RawMessage, ok bool) {
	_ = safe.Do(func() error { // a method that panics gives no spelling
		written, _ := c.Marshal(c.ClientInput, v.Interface(), Encoding{})
		printed, _ := json.Marshal(fmt.Sprint(v.Interface()))
		for _, candidate := range [...]json.RawMessage{written, printed} {
			read := reflect.New(v.Type())
			if c.Unmarshal(c.Input, candidate, read.Interface()) == nil && reflect.DeepEqual(read.Elem().Interface(), v.Interface()) {
				literal = candidate
				break
			}
		}
		return nil
	})
	return literal, literal != nil
}
