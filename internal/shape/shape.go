// Package shape works out how a Go type looks as JSON. Schemas, argument
// decoding and error paths all start from its answer.
package shape

import (
	"encoding"
	"encoding/json"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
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
type Shape struct {
	Kind   Kind
	Type   reflect.Type
	Elem   *Shape  // of a List, Map, Pointer or Converted
	Key    *Shape  // of a Map
	Fields []Field // of a Struct

	// Fields holds only what travels. These two hold the keys of the rest.
	Hidden   []string // unknown in an input, and absent from an output
	ReadOnly []string // dropped from an input

	// Routed marks the root of an input that takes read-only keys because its
	// route names them. The same type further in has another shape.
	Routed bool

	// NeedsAddress marks a marshaler with a pointer receiver, which
	// encoding/json does not call on a map's value.
	NeedsAddress bool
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
	for s.Kind == Pointer || s.Kind == Converted {
		s = s.Elem
	}
	return s
}

// Field returns the field with the given JSON name, or nil.
func (s *Shape) Field(name string) *Field {
	if i := slices.IndexFunc(s.Fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return &s.Fields[i]
	}
	return nil
}

// Holds reports whether s or anything inside it is of the given kind.
func (s *Shape) Holds(kind Kind) bool { return s.holds(kind, map[*Shape]bool{}) }

func (s *Shape) holds(kind Kind, seen map[*Shape]bool) bool {
	if s == nil || seen[s] {
		return false
	}
	seen[s] = true
	return s.Kind == kind || s.Elem.holds(kind, seen) ||
		slices.ContainsFunc(s.Fields, func(f Field) bool { return f.Shape.holds(kind, seen) })
}

// Options say which way values travel, and which types are special.
type Options struct {
	Input bool
	Wire  map[reflect.Type]reflect.Type // converted types
	File  reflect.Type
}

// Of returns the shape of t, with an error for each part that JSON cannot
// carry. Those parts stand as Any, so that later stages can report theirs too.
func Of(t reflect.Type, opts Options) (*Shape, []error) {
	w := walker{Options: opts, shapes: map[reflect.Type]*Shape{}}
	return w.shape(t, ""), w.errs
}

// FieldError places a mistake at a dotted path of JSON names.
func FieldError(path string, err error) error {
	if path == "" {
		return fmt.Errorf("type: %w", err)
	}
	return fmt.Errorf("field %q: %w", path, err)
}

// Join extends a dotted path.
func Join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

type walker struct {
	Options
	shapes map[reflect.Type]*Shape
	errs   []error
}

func (w *walker) fail(path, format string, args ...any) {
	w.errs = append(w.errs, FieldError(path, fmt.Errorf(format, args...)))
}

func (w *walker) shape(t reflect.Type, path string) *Shape {
	if s := w.shapes[t]; s != nil {
		return s
	}
	kind, err := w.kind(t)
	s := &Shape{Kind: kind, Type: t}
	if err != nil {
		w.errs = append(w.errs, FieldError(path, err))
		return s
	}
	w.shapes[t] = s
	switch kind {
	case Converted:
		s.Elem = w.shape(w.Wire[t], path)
	case Pointer, List:
		s.Elem = w.shape(t.Elem(), path)
	case Map:
		s.Key, s.Elem = w.key(t.Key(), path), w.shape(t.Elem(), path)
	case Struct:
		w.fields(s, path)
	case Opaque, Text:
		s.NeedsAddress = !w.Input && w.methodKind(t) != w.methodKind(reflect.PointerTo(t))
	}
	return s
}

func (w *walker) kind(t reflect.Type) (Kind, error) {
	if w.standsForItself(t) {
		return Any, fmt.Errorf("%v leads back to itself through pointers or Convert; end the chain in another type", t)
	}
	if _, ok := w.Wire[t]; ok {
		return Converted, nil
	}
	switch t {
	case w.File:
		if w.Input {
			return Any, fmt.Errorf("%v is for outputs only; take []byte or a string", t)
		}
		return File, nil
	case reflect.TypeFor[time.Time]():
		return Time, nil
	case reflect.TypeFor[json.Number]():
		return Number, nil
	case reflect.TypeFor[slog.Level]():
		return Text, nil // its JSON methods only quote its text
	}
	if kind := w.methodKind(reflect.PointerTo(t)); kind != Any {
		return kind, nil
	}
	if kind, ok := scalarKind(t); ok {
		return kind, nil
	}
	switch t.Kind() {
	case reflect.Interface:
		if w.Input && t.NumMethod() > 0 {
			return Any, fmt.Errorf(`JSON cannot be decoded into the interface %v; add a Convert for it, or tag the field json:"-"`, t)
		}
		return Any, nil
	case reflect.Pointer:
		return Pointer, nil
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 && w.methodKind(reflect.PointerTo(t.Elem())) == Any {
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
	return Any, fmt.Errorf(`JSON cannot carry %v; add a Convert for it, or tag the field json:"-"`, t)
}

// standsForItself detects type P *P and its kin, on which encoding never ends.
func (w *walker) standsForItself(t reflect.Type) bool {
	var chain []reflect.Type
	for !slices.Contains(chain, t) {
		chain = append(chain, t)
		if wire, ok := w.Wire[t]; ok {
			t = wire
		} else if t.Kind() == reflect.Pointer {
			t = t.Elem()
		} else {
			return false
		}
	}
	return true
}

func scalarKind(t reflect.Type) (Kind, bool) {
	switch zero := reflect.Zero(t); {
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

// methodKind returns Opaque, Text or Any by t's methods for this direction.
func (w *walker) methodKind(t reflect.Type) Kind {
	switch {
	case w.Input && (implements[json.Unmarshaler](t) || implements[jsonv2.UnmarshalerFrom](t)),
		!w.Input && (implements[json.Marshaler](t) || implements[jsonv2.MarshalerTo](t)):
		return Opaque
	case w.hasTextMethod(t):
		return Text
	}
	return Any
}

func (w *walker) hasTextMethod(t reflect.Type) bool {
	if w.Input {
		return implements[encoding.TextUnmarshaler](t)
	}
	return implements[encoding.TextMarshaler](t) || implements[encoding.TextAppender](t)
}

func implements[I any](t reflect.Type) bool { return t.Implements(reflect.TypeFor[I]()) }

// key returns the shape of a map key, for which JSON methods do not count.
func (w *walker) key(t reflect.Type, path string) *Shape {
	kind, _ := scalarKind(t)
	_, converted := w.Wire[t]
	switch {
	case converted:
		s := w.shape(t, path)
		if slices.Contains([]Kind{String, Text, Time, Int, Uint}, s.Wire().Kind) {
			return s
		}
	case w.Input && w.hasTextMethod(reflect.PointerTo(t)), !w.Input && w.hasTextMethod(t):
		return &Shape{Kind: Text, Type: t}
	case kind == String || kind == Int || kind == Uint:
		return &Shape{Kind: kind, Type: t}
	}
	w.fail(path, "JSON cannot carry a map key of type %v; use a string, an integer or a type with text methods", t)
	return &Shape{Kind: String, Type: t}
}
