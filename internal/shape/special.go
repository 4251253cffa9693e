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

// IsReader reports whether t is a stream of bytes, and not a value to encode: it
// implements io.Reader and no marshaler, or is an interface that includes io.Reader.
// A type that is plain data but for a Read method is one only behind a pointer.
func IsReader(t reflect.Type) bool {
	if !implements[io.Reader](t) {
		return false
	}
	switch t.Kind() {
	case reflect.Interface:
		return true
	case reflect.Pointer, reflect.Func, reflect.Chan:
		return !hasMarshaler(t)
	case reflect.Struct:
		return wrapsReader(t) && !hasMarshaler(reflect.PointerTo(t))
	}
	return false
}

// wrapsReader reports whether a struct with a Read method has nothing to show as
// JSON, or holds a reader, as the result of io.NopCloser does.
func wrapsReader(t reflect.Type) bool {
	for field := range t.Fields() {
		if !isSkipped(field) && (field.IsExported() || field.Anonymous) && implements[io.Reader](field.Type) {
			return true
		}
	}
	return t.NumField() > 0 && len(Fields(t)) == 0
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
