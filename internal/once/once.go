// Package once runs a load until it succeeds, and then never again.
package once

import (
	"context"
	"sync/atomic"

	"github.com/mcproc/mcproc/internal/safe"
)

// Success is the first successful result of a function.
type Success[T any] struct {
	load   func(context.Context) (T, error)
	turn   chan struct{} // a lock that a context can give up on
	result atomic.Pointer[T]
}

// New returns a Success that has not called load yet.
func New[T any](load func(context.Context) (T, error)) *Success[T] {
	return &Success[T]{load: load, turn: make(chan struct{}, 1)}
}

// Get returns the kept result, or else calls load, one caller at a time. A panic
// in load is an error.
func (s *Success[T]) Get(ctx context.Context) (result T, err error) {
	if kept := s.result.Load(); kept != nil {
		return *kept, nil
	}
	// A select picks at random, so it could start a load for a caller who has left.
	if err := ctx.Err(); err != nil {
		return result, err
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return result, ctx.Err()
	}
	// The caller whose turn it was may have succeeded.
	if kept := s.result.Load(); kept != nil {
		return *kept, nil
	}
	defer safe.Recover(&err)
	loaded, err := s.load(ctx)
	if err == nil {
		s.result.Store(&loaded)
	}
	return loaded, err
}
