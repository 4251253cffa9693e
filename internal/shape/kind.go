package shape

import (
	"encoding"
	"encoding/json"
	"fmt"
	"log/slog"
	"reflect"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
)

var (
	timeType   = reflect.TypeFor[time.Time]()
	numberType = reflect.TypeFor[json.Number]()
	levelType  = reflect.TypeFor[slog.Level]()
)

// kind returns how a type travels that is not converted.
func (set *Set) kind(v variant) (Kind, error) {
	t := v.Type
	switch t {
	case set.File:
		if set.checksInput() {
			return Any, fmt.Errorf("%v is for outputs only; take []byte or a string", t)
		}
		return File, nil
	case timeType:
		return Time, nil
	case numberType:
		return Number, nil
	case levelType:
		return Text, nil // its JSON methods only quote its text
	}

	receiver := reflect.PointerTo(t)
	if v.unaddressed {
		receiver = t
	}
	if kind := set.methodKind(receiver); kind != Any {
		return kind, nil
	}
	if kind, ok := scalarKind(t); ok {
		return kind, nil
	}

	switch t.Kind() {
	case reflect.Interface:
		if set.checksInput() && t.NumMethod() > 0 {
			return Any, uncarriedError(fmt.Sprintf("JSON cannot be decoded into the interface %v", t))
		}
		return Any, nil
	case reflect.Pointer:
		return Pointer, nil
	case reflect.Slice:
		if set.isPlainByte(t.Elem()) {
			return Bytes, nil
		}
		return List, nil
	case reflect.Array:
		return List, nil
	case reflect.Map:
		return Map, nil
	case reflect.Struct:
		return Struct, nil
	}
	return Any, uncarriedError(fmt.Sprintf("JSON cannot carry %v", t))
}

// uncarriedError says that a type has no JSON form. Its advice is for a field.
type uncarriedError string

func (e uncarriedError) Error() string {
	return string(e) + `; add a Convert for it, or tag the field json:"-"`
}

// isPlainByte reports whether a slice of t travels as base64.
func (set *Set) isPlainByte(t reflect.Type) bool {
	if t == reflect.TypeFor[byte]() {
		return true
	}
	return t.Kind() == reflect.Uint8 && !set.hasMethods(t) && !set.Converts(t)
}

func scalarKind(t reflect.Type) (Kind, bool) {
	zero := reflect.Zero(t)
	switch {
	case t.Kind() == reflect.Bool:
		return Bool, true
	case t.Kind() == reflect.String:
		return String, true
	case zero.CanInt():
		return Int, true
	case zero.CanUint():
		return Uint, true
	case zero.CanFloat():
		return Float, true
	}
	return Any, false
}

// hasMethods reports whether a t, given an address, encodes or decodes itself.
func (o Options) hasMethods(t reflect.Type) bool { return o.methodKind(reflect.PointerTo(t)) != Any }

// methodKind returns Opaque, Text or Any by t's methods for this direction.
func (o Options) methodKind(t reflect.Type) Kind {
	switch {
	case o.hasJSONMethod(t):
		return Opaque
	case o.hasTextMethod(t):
		return Text
	}
	return Any
}

func (o Options) hasJSONMethod(t reflect.Type) bool {
	if o.decodes() {
		return implements[json.Unmarshaler](t) || implements[jsonv2.UnmarshalerFrom](t)
	}
	return implements[json.Marshaler](t) || implements[jsonv2.MarshalerTo](t)
}

func (o Options) hasTextMethod(t reflect.Type) bool {
	if o.decodes() {
		return implements[encoding.TextUnmarshaler](t)
	}
	return implements[encoding.TextMarshaler](t) || implements[encoding.TextAppender](t)
}

func implements[I any](t reflect.Type) bool { return t.Implements(reflect.TypeFor[I]()) }
