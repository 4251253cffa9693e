package shape

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/mcproc/mcproc/internal/dialect"
)

// Options say which way values travel, and which types are special.
type Options struct {
	// Input chooses the fields of an input, not those of an output.
	Input bool
	// Client chooses the methods of the other end, which marshals an input and
	// unmarshals an output.
	Client bool

	Wire map[reflect.Type]reflect.Type // converted types
	File reflect.Type
	// Dialects are those whose tags are read.
	Dialects dialect.List
	// Policies holds the Fields options, by the struct that they speak of.
	Policies map[reflect.Type][]*Policy
	// Envelope is the struct that carries an error. It keeps its form whatever
	// interfaces are converted, and so does a struct that embeds it.
	Envelope reflect.Type

	// Enums holds the members of each type that has no others.
	Enums map[reflect.Type][]reflect.Value
	// Spell returns the JSON that a caller sends for a value. It may be nil.
	Spell func(reflect.Value) (json.RawMessage, bool)
	// Comment returns the doc comment of a field that owner declares. It may be nil.
	Comment func(owner reflect.Type, field string) string
	// Constants returns the values that a type's package declares as constants of
	// it. It may be nil.
	Constants func(reflect.Type) []any
}

func (o Options) decodes() bool { return o.Input != o.Client }

func (o Options) checksInput() bool { return o.Input && !o.Client }

// Of returns the shape of t, with an error for each part that JSON cannot
// carry. Those parts stand as Any, so that later stages can report theirs too.
func Of(t reflect.Type, opts Options) (*Shape, []error) {
	s := NewSet(opts).Of(t)
	return s, s.Errors()
}

// A Set holds the shapes of one choice of options, each worked out once. It is
// safe for concurrent use.
type Set struct {
	Options
	byType   sync.Map // reflect.Type to its usual *Shape
	variants sync.Map // variant to *Shape

	// These are guarded by building, which a set shares with its inner sets.
	building *sync.Mutex
	shapes   map[variant]*Shape
	inner    map[reflect.Type]*Set // for the Wire of each converted interface

	// suspended holds the converted interfaces inside whose Wire this set applies.
	suspended []reflect.Type
}

// variant is a type, with whatever gives it another shape than its usual one.
type variant struct {
	reflect.Type
	wireOf      reflect.Type // the converted type that this one is the Wire of
	unconverted bool
	unaddressed bool
}

// NewSet returns a set with no shapes yet.
func NewSet(opts Options) *Set {
	return &Set{Options: opts, building: new(sync.Mutex), shapes: map[variant]*Shape{}}
}

// Of returns the shape of t.
func (set *Set) Of(t reflect.Type) *Shape {
	// Each value in an interface comes this way, and a type is the cheaper key.
	if s, ok := set.byType.Load(t); ok {
		return s.(*Shape)
	}
	s := set.get(variant{Type: t})
	set.byType.Store(t, s)
	return s
}

// get returns a finished shape.
func (set *Set) get(v variant) *Shape {
	if s, ok := set.variants.Load(v); ok {
		return s.(*Shape)
	}
	set.building.Lock()
	defer set.building.Unlock()
	s := set.build(v)
	set.variants.Store(v, s)
	return s
}

// build returns a shape that is unfinished if v lies inside itself.
func (set *Set) build(v variant) *Shape {
	if s := set.shapes[v]; s != nil {
		return s
	}
	s := &Shape{Type: v.Type, Members: set.membersOf(v.Type), set: set}
	set.shapes[v] = s
	s.From = set.conversionOf(v)
	if s.From == nil {
		s.ByDialect = set.nullConversion(v)
	}
	if s.ByDialect != nil {
		s.From = v.Type
	}
	if s.From != nil {
		s.Kind = Converted
	} else {
		s.Kind, s.Err = set.kind(v)
	}

	switch s.Kind {
	case Converted:
		s.forwardTo(set.wire(s))
	case Pointer:
		s.forwardTo(set.build(variant{Type: v.Elem(), wireOf: v.wireOf}))
	case List:
		s.Elem = set.build(variant{Type: v.Elem()})
	case Map:
		s.Key = set.key(v.Key())
		s.Elem = set.build(variant{Type: v.Elem()})
	case Struct:
		set.addFields(s, nil)
	case Opaque, Text:
		s.NeedsAddress = !set.decodes() && set.methodKind(v.Type) != s.Kind && v.Type != levelType
		set.guardMarshaler(s)
	}
	return s
}

// forwardTo sets Elem, but for type P *P and its kin, on which encoding never ends.
func (s *Shape) forwardTo(elem *Shape) {
	if elem.Wire() != s {
		s.Elem = elem
		return
	}
	s.Kind = Any
	s.Err = fmt.Errorf("%v leads back to itself through pointers or Convert; end the chain in another type", s.Type)
}

// key returns the shape of a map key, for which JSON methods do not count.
func (set *Set) key(t reflect.Type) *Shape {
	receiver := t // a key has no address to be marshaled by
	if set.decodes() {
		receiver = reflect.PointerTo(t)
	}
	kind, _ := scalarKind(t)
	switch {
	case set.Converts(t):
		s := set.build(variant{Type: t})
		if slices.Contains([]Kind{String, Text, Time, Int, Uint}, s.Wire().Kind) {
			return s
		}
	case set.hasTextMethod(receiver):
		s := &Shape{Kind: Text, Type: t, Members: set.membersOf(t), set: set}
		set.guardMarshaler(s)
		return s
	case kind == String || kind == Int || kind == Uint:
		return &Shape{Kind: kind, Type: t, Members: set.membersOf(t), set: set}
	}
	err := fmt.Errorf("JSON cannot carry a map key of type %v; use a string, an integer or a type with text methods", t)
	return &Shape{Kind: String, Type: t, Err: err, set: set}
}
