package args

// The codec holds each value that it decodes to its Enum. It does not see those
// that a type's own method decodes, such as the value in a PATCH wrapper. This
// file finds them by the type's guide, which advertises their members.

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/shape"
)

// mayHideMembers reports whether a method could decode a value that has an Enum.
func mayHideMembers(opts Options) bool {
	return opts.Codec != nil && len(opts.Codec.Input.Enums) > 0 && opts.Shape.Holds(shape.Opaque)
}

// checkGuidedMembers returns the values in decoded JSON that a method took, but
// that are not members of their Enum, as [codec.Failures].
func (d *Decoder) checkGuidedMembers(decoded []byte) error {
	if !d.hidesMembers || len(decoded) == 0 {
		return nil
	}
	search := memberSearch{
		Decoder:     d,
		in:          jsontext.NewDecoder(bytes.NewBuffer(decoded), jsontext.AllowDuplicateNames(true)),
		plainFields: map[*shape.Shape][]shape.Field{},
	}
	err := search.value(memberPlace{shape: d.opts.Shape})
	if len(search.strangers) > 0 {
		return search.strangers
	}
	return err
}

// memberSearch reads JSON and its shape side by side.
type memberSearch struct {
	*Decoder
	in          *jsontext.Decoder
	path        issue.Path
	plainFields map[*shape.Shape][]shape.Field // of the structs that methods read
	strangers   codec.Failures
}

// memberPlace is where a value stands.
type memberPlace struct {
	shape    *shape.Shape // nil if it is unknown
	inMethod bool
	field    *shape.Field // nil for an item
}

func (m *memberSearch) value(at memberPlace) error {
	at = m.resolve(at)
	next := m.in.PeekKind()
	switch {
	case at.shape == nil || next == 'n' || len(m.strangers) >= issue.Max:
		return m.in.SkipValue()
	case at.shape.Members != nil:
		literal, err := m.in.ReadValue()
		if err == nil {
			m.check(at, literal, false)
		}
		return err
	case next == '[' && at.shape.Kind == shape.List:
		return m.parts(at, ']')
	case next == '{' && (at.shape.Kind == shape.Map || at.shape.Kind == shape.Struct):
		return m.parts(at, '}')
	}
	return m.in.SkipValue()
}

// resolve goes behind pointers, conversions and guides.
func (m *memberSearch) resolve(at memberPlace) memberPlace {
	const mostLayers = 32 // a wrapper may hold itself
	for range mostLayers {
		s := at.shape
		switch {
		case s == nil:
			return at
		case s.Kind == shape.Converted && at.inMethod:
			return memberPlace{} // a method knows nothing of conversions
		case s.Members != nil:
			return at
		case s.Kind == shape.Pointer:
			at.shape = s.Elem
			at.field = nil // behind a pointer, a zero is a value like any other
		case s.Kind == shape.Converted:
			at.shape = s.Elem
		case s.Kind == shape.Opaque:
			forms := m.judgeOf(s).forms()
			if len(forms) != 1 {
				return memberPlace{}
			}
			at = memberPlace{shape: forms[0].Shape, inMethod: true}
		default:
			return at
		}
	}
	return memberPlace{}
}

// parts reads an array or an object, up to the token that ends it.
func (m *memberSearch) parts(at memberPlace, end jsontext.Kind) error {
	if _, err := m.in.ReadToken(); err != nil {
		return err
	}
	depth := len(m.path)
	for i := 0; m.in.PeekKind() != end; i++ {
		part := memberPlace{shape: at.shape.Elem, inMethod: at.inMethod}
		if end == ']' {
			m.path = append(m.path[:depth], issue.Index(i))
		} else {
			key, err := m.in.ReadToken()
			if err != nil {
				return err
			}
			m.path = append(m.path[:depth], issue.Key(key.String()))
			part = m.member(at, key.String())
		}
		if err := m.value(part); err != nil {
			return err
		}
	}
	m.path = m.path[:depth]
	_, err := m.in.ReadToken()
	return err
}

// member returns the place of the value under a key, and checks the key of a map.
func (m *memberSearch) member(object memberPlace, key string) memberPlace {
	part := memberPlace{inMethod: object.inMethod}
	if object.shape.Kind == shape.Map {
		if keyShape := object.shape.Key; keyShape.Members != nil && keyShape.Kind != shape.Converted {
			literal, _ := json.Marshal(key) // a string always can be
			m.check(memberPlace{shape: keyShape, inMethod: object.inMethod}, literal, true)
		}
		part.shape = object.shape.Elem
		return part
	}
	part.field = object.shape.Field(key)
	if object.inMethod {
		part.field = m.fieldInMethod(object.shape, key)
	}
	if part.field != nil {
		part.shape = part.field.Shape
	}
	return part
}

// fieldInMethod finds a field as encoding/json does: under no dialect, and in any case.
func (m *memberSearch) fieldInMethod(s *shape.Shape, key string) *shape.Field {
	if m.plainFields[s] == nil {
		m.plainFields[s] = shape.Fields(s.Type)
	}
	plain := m.plainFields[s]
	i := slices.IndexFunc(plain, func(f shape.Field) bool { return f.Name == key })
	if i < 0 {
		i = slices.IndexFunc(plain, func(f shape.Field) bool { return strings.EqualFold(f.Name, key) })
	}
	if i < 0 {
		return nil
	}
	return s.FieldAt(plain[i].Go.Index)
}

// check notes a literal that decodes to no member. One that does not decode at all
// is in a form of the method's own, and is left to it.
func (m *memberSearch) check(at memberPlace, literal []byte, isKey bool) {
	if !at.inMethod {
		return // the codec has checked it
	}
	isIntegerKey := isKey && (at.shape.Kind == shape.Int || at.shape.Kind == shape.Uint)
	quoted := isIntegerKey || (at.field != nil && at.field.Quoted)
	value, err := m.decodeAlone(at.shape, quoted, literal)
	isAsIfLeftOut := at.field != nil && value.IsZero()
	if errors.Is(err, codec.ErrNoMember) && !isAsIfLeftOut {
		m.strangers = append(m.strangers, codec.Failure{
			Path:    slices.Clone(m.path),
			IsKey:   isKey,
			Shape:   at.shape,
			Literal: bytes.Clone(literal),
			Err:     codec.ErrNoMember,
		})
	}
}
