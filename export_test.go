package mcproc

import (
	"context"
	"reflect"
)

// EchoOf returns a procedure for a type made at run time, which generics cannot
// name. It returns its input, after showing it to seen if that is not nil.
func EchoOf(t reflect.Type, seen func(reflect.Value), opts ...Option) Node {
	p := NewContract[any, any](opts...)
	p.core.in, p.core.out = t, t
	p.core.run = func(_ context.Context, in any) (any, error) {
		value := reflect.ValueOf(in).Elem()
		if seen != nil {
			seen(value)
		}
		return value.Interface(), nil
	}
	return p
}

// ReturningValue returns a procedure whose output has a type made at run time.
func ReturningValue(out reflect.Value, opts ...Option) Node {
	p := NewContract[struct{}, any](opts...)
	p.core.out = out.Type()
	p.core.run = func(context.Context, any) (any, error) { return out.Interface(), nil }
	return p
}
