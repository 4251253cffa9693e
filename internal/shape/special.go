package shape

import (
	"io"
	"reflect"
)

// EventOf returns E if t is iter.Seq2[E, error] or a func type like it, else nil.
func EventOf(t reflect.Type) reflect.Type {
	if t.Kind() != reflect.Func || !t.CanSeq2() || t.In(0).In(1) != reflect.TypeFor[error]() {
		return nil
	}
	return t.In(0).In(0)
}

// IsReader reports whether t is an interface that includes io.Reader, or a
// pointer that implements it and no marshaler.
func IsReader(t reflect.Type) bool {
	if !implements[io.Reader](t) {
		return false
	}
	return t.Kind() == reflect.Interface || (t.Kind() == reflect.Pointer && !hasMarshaler(t))
}

// IsNothing reports whether t is a struct with no fields and no marshaler.
func IsNothing(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() == 0 && !hasMarshaler(reflect.PointerTo(t))
}

func hasMarshaler(t reflect.Type) bool { return Options{}.methodKind(t) != Any }

// Indirect returns the type behind any pointers.
func Indirect(t reflect.Type) reflect.Type {
	const longestChain = 16 // type P *P has no end
	for n := 0; n < longestChain && t.Kind() == reflect.Pointer; n++ {
		t = t.Elem()
	}
	return t
}
