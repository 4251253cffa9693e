// Package shape works out how a Go type looks as JSON. Its answer is the one
// account of the wire: schemas, the encoder, the decoder and the search for files
// all follow it, so a key that a shape lacks is not advertised, sent or taken.
package shape

import (
	"reflect"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/mcproc/mcproc/internal/dialect"
)

// Kind is the way in which a type travels.
type Kind int

// The kinds.
const (
	Any    Kind = iota // an interface
	Opaque             // has JSON methods, so it could look like anything
	Text               // has text methods
	Time
	Bool
	Int
	Uint
	Float
	Number // json.Number
	String
	Bytes
	List
	Map
	Struct
	Pointer
	Converted // travels as Elem
	File
)

// Shape is a node in a graph that has a cycle wherever the Go type has one.
// Shapes are shared, and must not be changed.
type Shape struct {
	Kind   Kind
	Type   reflect.Type
	Elem   *Shape  // of a List, Map, Pointer or Converted
	Key    *Shape  // of a Map
	Fields []Field // of a Struct

	// From is the type whose conversion a Converted takes: Type itself, a pointer
	// to it, or an interface.
	From reflect.Type
	// ByDialect holds the functions of a Converted that has no Convert.
	ByDialect *dialect.Conversion

	// Fields holds only what travels. These two hold the keys of the rest.
	Hidden   []string // unknown in an input, and absent from an output
	ReadOnly []string // dropped from an input

	// Unsent holds the parts of an output that do not travel, but may hold a file
	// that must be closed. Their Shape is unset.
	Unsent []Field

	// Members are the only values that an input may have here, or nil for any.
	Members []reflect.Value

	// Routed marks the root of an input that takes read-only keys because its
	// route names them. The same type further in has another shape.
	Routed bool

	// NeedsAddress marks a marshaler with a pointer receiver, which
	// encoding/json does not call on a map's value. See [Shape.Unaddressed].
	NeedsAddress bool

	// Imprints are what the JSON of a marshaler must not show. It has them if it
	// holds an interface, where a struct with withheld fields may stand.
	Imprints []Imprint

	// Err says why no value of this shape can travel. For a declared type that is
	// a load error. Inside an interface it is an error once a value is reached.
	Err error

	set         *Set
	undecodable []Field // those of Hidden that nothing hides, but no decoder can fill
	fieldFaults []fieldFault
}

// Deref returns the shape behind any pointers.
func (s *Shape) Deref() *Shape {
	for s.Kind == Pointer {
		s = s.Elem
	}
	return s
}

// Wire returns the shape behind any pointers and conversions.
func (s *Shape) Wire() *Shape {
	for s.forwards() {
		s = s.Elem
	}
	return s
}

// forwards reports whether s travels as its Elem, which is unset while s is
// being built.
func (s *Shape) forwards() bool {
	return (s.Kind == Pointer || s.Kind == Converted) && s.Elem != nil
}

// Field returns the field with the given JSON name, or nil.
func (s *Shape) Field(name string) *Field {
	for i := range s.Fields {
		if s.Fields[i].Name == name {
			return &s.Fields[i]
		}
	}
	return nil
}

// FieldAt returns the field with the given Go index, or nil.
func (s *Shape) FieldAt(index []int) *Field {
	for i := range s.Fields {
		if slices.Equal(s.Fields[i].Go.Index, index) {
			return &s.Fields[i]
		}
	}
	return nil
}

// Holds reports whether s or anything inside it is of the given kind.
func (s *Shape) Holds(kind Kind) bool {
	return s.has(func(part *Shape) bool { return part.Kind == kind })
}

// Of returns the shape of another type under the same options: the type of a
// value inside an interface, or the one that a schema hook names.
func (s *Shape) Of(t reflect.Type) *Shape { return s.set.Of(t) }

// Unaddressed returns how a type that NeedsAddress travels where it has none.
func (s *Shape) Unaddressed() *Shape {
	return s.set.get(variant{Type: s.Type, unconverted: true, unaddressed: true})
}

// HandsBack reports whether an Opaque type decodes its parts through the JSON
// library's own decoder, where conversions still apply.
func (s *Shape) HandsBack() bool {
	return implements[jsonv2.UnmarshalerFrom](reflect.PointerTo(s.Type))
}

// Unconverted returns how a Converted type would travel with no conversion.
func (s *Shape) Unconverted() *Shape {
	return s.set.get(variant{Type: s.Type, unconverted: true})
}

// WithRoute returns the shape of an input whose route names keys. Those of them
// that are read-only are taken at its root. If none is, it returns s.
func (s *Shape) WithRoute(keys []string) *Shape {
	named := func(key string) bool { return slices.Contains(keys, key) }
	if !slices.ContainsFunc(s.Wire().ReadOnly, named) {
		return s
	}
	if s.forwards() {
		routed := *s
		routed.Routed = true
		routed.Elem = s.Elem.WithRoute(keys)
		return &routed
	}

	s.set.building.Lock()
	defer s.set.building.Unlock()
	routed := &Shape{Kind: Struct, Type: s.Type, Routed: true, set: s.set}
	s.set.addFields(routed, keys)
	return routed
}
