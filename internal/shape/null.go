package shape

import (
	"reflect"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/mcproc/mcproc/internal/safe"
)

// What a type makes of null can only be learnt by trying its methods. They are
// tried on a fresh value, and a panic means no. No Convert function is called.

// KeepsNull reports whether decoding null gives another value than decoding
// nothing, as it does for the wrappers that PATCH handlers use. A pointer never
// does: it is nil either way.
func (s *Shape) KeepsNull() bool {
	for s.Kind == Converted && !s.convertsNilable() {
		s = s.Elem
	}
	if s.Kind != Opaque {
		return false
	}
	value, ok := decodeNull(s.Type)
	return ok && !value.IsZero()
}

// convertsNilable reports whether null stands for a nil that the conversion of
// s never sees.
func (s *Shape) convertsNilable() bool {
	return s.From.Kind() == reflect.Pointer || s.From.Kind() == reflect.Interface
}

// HasNull reports whether null is one of the values of s, where it cannot be
// left out: as an item of a list, or a value in a map.
func (s *Shape) HasNull() bool {
	switch s.Kind {
	case Pointer:
		return true
	case Converted:
		return s.Type.Kind() == reflect.Pointer || s.Elem.HasNull()
	case Opaque:
		value, ok := decodeNull(s.Type)
		return ok && (!value.IsZero() || writesZeroAsNull(s.Type))
	}
	return false
}

// IsOptional reports whether the type itself says that it may have no value.
func (s *Shape) IsOptional() bool {
	if s.Type.Kind() == reflect.Pointer || writesZeroAsNull(s.Type) {
		return true
	}
	return s.Kind == Converted && s.Elem.IsOptional()
}

// decodeNull returns what the JSON methods of t make of null.
func decodeNull(t reflect.Type) (value reflect.Value, ok bool) {
	fresh := reflect.New(t)
	err := safe.Do(func() error { return jsonv2.Unmarshal([]byte("null"), fresh.Interface()) })
	return fresh.Elem(), err == nil
}

// writesZeroAsNull reports whether t is a struct like null.String or pgtype.Text.
func writesZeroAsNull(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t == timeType || !(Options{}).hasJSONMethod(reflect.PointerTo(t)) {
		return false
	}
	var zero []byte
	err := safe.Do(func() (err error) {
		zero, err = jsonv2.Marshal(reflect.New(t).Interface())
		return err
	})
	return err == nil && string(zero) == "null"
}
