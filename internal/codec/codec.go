// Package codec moves values to and from JSON as encoding/json does, except
// that nil slices and maps are empty, HTML is not escaped, names match by case,
// and conversions apply.
package codec

import (
	"errors"
	"reflect"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Conversion makes one type travel as another.
type Conversion struct {
	From, Wire reflect.Type

	marshal   *json.Marshalers
	unmarshal *json.Unmarshalers
}

// Convert returns the conversion of T to Wire. A nil T stays null.
func Convert[T, Wire any](encode func(T) (Wire, error), decode func(Wire) (T, error)) Conversion {
	from := reflect.TypeFor[T]()
	nullable := from.Kind() == reflect.Pointer || from.Kind() == reflect.Interface
	return Conversion{
		From: from,
		Wire: reflect.TypeFor[Wire](),
		marshal: json.MarshalToFunc(func(enc *jsontext.Encoder, v *T) error {
			if nullable && reflect.ValueOf(v).Elem().IsNil() {
				return enc.WriteToken(jsontext.Null)
			}
			wire, err := encode(*v)
			if err != nil {
				return final(err)
			}
			return json.MarshalEncode(enc, &wire)
		}),
		unmarshal: json.UnmarshalFromFunc(func(dec *jsontext.Decoder, v *T) (err error) {
			if nullable && dec.PeekKind() == 'n' {
				return dec.SkipValue()
			}
			var wire Wire
			if err := json.UnmarshalDecode(dec, &wire); err != nil {
				return err
			}
			*v, err = decode(wire)
			return final(err)
		}),
	}
}

// final keeps a user's errors.ErrUnsupported from meaning "skip this hook".
func final(err error) error {
	if errors.Is(err, errors.ErrUnsupported) {
		return errors.New(err.Error())
	}
	return err
}

// Codec encodes and decodes with a fixed set of conversions.
type Codec struct {
	marshalers     *json.Marshalers
	encode, decode json.Options
}

// New returns a codec. Of two conversions for one type, the later wins.
func New(conversions ...Conversion) *Codec {
	marshalers, unmarshalers := numberMarshalers(), numberUnmarshalers()
	for _, c := range conversions {
		marshalers = json.JoinMarshalers(c.marshal, marshalers)
		unmarshalers = json.JoinUnmarshalers(c.unmarshal, unmarshalers)
	}
	return &Codec{
		marshalers: marshalers,
		encode: json.JoinOptions(jsonv1.DefaultOptionsV1(), json.WithMarshalers(marshalers),
			json.FormatNilSliceAsNull(false), json.FormatNilMapAsNull(false), jsontext.EscapeForHTML(false)),
		decode: json.JoinOptions(jsonv1.DefaultOptionsV1(), json.WithUnmarshalers(unmarshalers),
			json.MatchCaseInsensitiveNames(false)),
	}
}

// Marshal encodes v as if by address, so marshalers on pointer receivers run.
func (c *Codec) Marshal(v any) ([]byte, error) { return json.Marshal(addressable(v), c.encode) }

// Unmarshal decodes data into the value that v points to.
func (c *Codec) Unmarshal(data []byte, v any) error { return json.Unmarshal(data, v, c.decode) }

// MarshalReplacing is like [Codec.Marshal], but writes what replace returns in
// place of each T. It is slower, since its hook cannot be cached.
func MarshalReplacing[T any](c *Codec, v any, replace func(path []string, found T) (any, error)) ([]byte, error) {
	hook := json.MarshalToFunc(func(enc *jsontext.Encoder, found *T) error {
		standIn, err := replace(nextPath(enc), *found)
		if err != nil {
			return final(err)
		}
		return json.MarshalEncode(enc, standIn)
	})
	return json.Marshal(addressable(v), c.encode, json.WithMarshalers(json.JoinMarshalers(hook, c.marshalers)))
}

// nextPath returns the path of the value about to be written. In an array the
// encoder still points at the item before it.
func nextPath(enc *jsontext.Encoder) []string {
	path := slices.Collect(enc.StackPointer().Tokens())
	depth := enc.StackDepth()
	if kind, written := enc.StackIndex(depth); kind == '[' {
		path = append(path[:depth-1], strconv.FormatInt(written, 10))
	}
	return path
}

func addressable(v any) any {
	value := reflect.ValueOf(v)
	if !value.IsValid() || value.Kind() == reflect.Pointer {
		return v
	}
	pointer := reflect.New(value.Type())
	pointer.Elem().Set(value)
	return pointer.Interface()
}
