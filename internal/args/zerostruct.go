package args

// Under omitempty the validator does not look inside a struct that is zero. A Go
// client cannot leave such a struct out, and sends it with each field at zero.

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/shape"
)

// zeroStructOf returns the shape of a key's struct if its zero value decodes to
// what its absence does, and else nil.
func zeroStructOf(at slot) *shape.Shape {
	s := at.field.Shape
	if s.Kind != shape.Struct || at.field.BehindPointer() || at.fallback != nil || hasDefaults(at.node, s) {
		return nil
	}
	return s
}

// hasDefaults reports whether n fills in a key of struct s, or of a struct in it.
func hasDefaults(n *node, s *shape.Shape) bool {
	return slices.ContainsFunc(n.resolved().properties, func(p *property) bool {
		f := s.Field(p.name)
		holdsStruct := f != nil && f.Shape.Kind == shape.Struct
		return p.fallback != nil || (holdsStruct && hasDefaults(p.node, f.Shape))
	})
}

// skipZeroStruct passes over the next value if it is the zero of struct s, and
// reports whether it did. s may be nil.
func (w *walker) skipZeroStruct(s *shape.Shape) bool {
	if s == nil {
		return false
	}
	ahead := bytes.TrimLeft(w.dec.UnreadBuffer(), ": \t\r\n")
	if !readsZero(jsontext.NewDecoder(bytes.NewBuffer(ahead)), s) {
		return false
	}
	w.skip(nil)
	return true
}

// readsZero reports whether the next value is the zero of shape s. It stops at the
// first thing that is not, and so reads no deeper than structs are nested by value.
func readsZero(dec *jsontext.Decoder, s *shape.Shape) bool {
	token, err := dec.ReadToken()
	if err != nil {
		return false
	}
	switch token.Kind() {
	case 'n':
		return s.Kind != shape.Opaque && s.Kind != shape.Converted // their functions may make something of null
	case 'f':
		return s.Kind == shape.Bool
	case '0':
		return token.String() == "0" && (s.Kind == shape.Int || s.Kind == shape.Uint || s.Kind == shape.Float)
	case '"':
		if s.Kind == shape.Time {
			return token.String() == "0001-01-01T00:00:00Z"
		}
		return s.Kind == shape.String && token.String() == ""
	case '{':
		return s.Kind == shape.Struct && readsZeroMembers(dec, s)
	}
	return false
}

func readsZeroMembers(dec *jsontext.Decoder, s *shape.Shape) bool {
	for {
		token, err := dec.ReadToken()
		if err != nil || token.Kind() == '}' {
			return err == nil
		}
		name := token.String()
		if slices.Contains(s.ReadOnly, name) {
			// It would be dropped. Anything but a scalar is left to the walk and its limits.
			if value, err := dec.ReadToken(); err != nil || value.Kind() == '{' || value.Kind() == '[' {
				return false
			}
			continue
		}
		f := s.Field(name)
		if f == nil || f.BehindPointer() || !readsZero(dec, f.Shape) {
			return false
		}
	}
}
