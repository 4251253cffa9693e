package shape

import (
	"encoding"
	"reflect"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/mcproc/mcproc/internal/safe"
)

// ParsesNumbers reports whether decoding s may read a string as a number, as
// big.Rat and the decimal types do. It is false for a type such as a hash, whose
// text can look like a number, "123e4567", without being one.
func (s *Shape) ParsesNumbers() bool {
	switch s.Kind {
	case Number:
		return true
	case Converted: // its functions must not be tried, so its type has to tell
		isFloat := reflect.Zero(Indirect(s.Type)).CanFloat()
		return isFloat || holdsBigNumber(s.Type, map[reflect.Type]bool{})
	case Text, Opaque:
		if holdsBigNumber(s.Type, map[reflect.Type]bool{}) {
			return true
		}
		return s.takesText("1.5e+3") && !s.takesText("x")
	}
	return false
}

// holdsBigNumber reports whether a value of type t has a number of math/big in it.
func holdsBigNumber(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return holdsBigNumber(t.Elem(), seen)
	case reflect.Map:
		return holdsBigNumber(t.Key(), seen) || holdsBigNumber(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			// A type that is defined as big.Int has another name, but the same fields.
			if field.PkgPath == "math/big" || holdsBigNumber(field.Type, seen) {
				return true
			}
		}
	}
	return false
}

// takesText reports whether the methods of a Text or Opaque shape accept text,
// which needs no escapes in JSON.
func (s *Shape) takesText(text string) bool {
	fresh := reflect.New(s.Type).Interface()
	err := safe.Do(func() error {
		if s.Kind == Text {
			return fresh.(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
		}
		return jsonv2.Unmarshal([]byte(`"`+text+`"`), fresh)
	})
	return err == nil
}
