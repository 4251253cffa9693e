package codec

import (
	"fmt"
	"reflect"
	"sync/atomic"

	"github.com/mcproc/mcproc/internal/shape"
)

// Conversion makes one type travel as another.
type Conversion struct {
	From, Wire reflect.Type
	*functions
}

// functions are those of a conversion, with their types erased.
type functions struct {
	encode func(from reflect.Value) (wire reflect.Value, err error)
	decode func(wire reflect.Value) (from reflect.Value, err error)
	latest atomic.Pointer[extension] // see [Codec.With]
}

// Convert returns the conversion of T to Wire. A nil T stays null.
func Convert[T, Wire any](encode func(T) (Wire, error), decode func(Wire) (T, error)) Conversion {
	return Conversion{
		From:      reflect.TypeFor[T](),
		Wire:      reflect.TypeFor[Wire](),
		functions: &functions{encode: erase(encode), decode: erase(decode)},
	}
}

// erase gives the result an address, so that marshalers on pointer receivers run.
func erase[In, Out any](f func(In) (Out, error)) func(reflect.Value) (reflect.Value, error) {
	return func(v reflect.Value) (reflect.Value, error) {
		in, _ := reflect.TypeAssert[In](v) // it fails only for a nil interface, which in then is
		out, err := f(in)
		return reflect.ValueOf(&out).Elem(), err
	}
}

// toWire converts v, which has the Converted shape s and is not nil.
func (c *Codec) toWire(s *shape.Shape, v reflect.Value) (reflect.Value, error) {
	if s.ByDialect != nil {
		return s.ByDialect.Encode(v)
	}
	if !v.Type().AssignableTo(s.From) {
		v = shape.Addressable(v).Addr()
	}
	return c.byType[s.From].encode(v)
}

// fromWire converts wire, and stores it in target, which has the Converted shape s.
func (c *Codec) fromWire(s *shape.Shape, wire, target reflect.Value) error {
	v, err := c.decoderOf(s)(wire)
	if err != nil {
		return err
	}
	if v.Type() != s.Type && v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	switch {
	case !v.IsValid() || isNil(v):
		target.SetZero()
	case v.Type() == s.Type:
		target.Set(v)
	case v.Type() == reflect.PointerTo(s.Type):
		target.Set(v.Elem())
	case reflect.PointerTo(v.Type()) == s.Type:
		target.Set(shape.Addressable(v).Addr())
	default:
		return fmt.Errorf("the Convert of %v gave a %v where a %v belongs", s.From, v.Type(), s.Type)
	}
	return nil
}

func (c *Codec) decoderOf(s *shape.Shape) func(wire reflect.Value) (reflect.Value, error) {
	if s.ByDialect != nil {
		return s.ByDialect.Decode
	}
	return c.byType[s.From].decode
}

func isNullable(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface
}

func isNil(v reflect.Value) bool { return isNullable(v.Type()) && v.IsNil() }
