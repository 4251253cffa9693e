package shape

import (
	"reflect"
	"sync"
	"unsafe"
)

// Finder finds every T inside a value. The zero Finder is ready for use.
type Finder[T any] struct {
	mayHold sync.Map // reflect.Type to bool
}

// Find returns each T that v holds in exported fields, items and interfaces.
func (f *Finder[T]) Find(v any) []T {
	if v == nil || !f.worthSearching(reflect.TypeOf(v)) {
		return nil
	}
	s := search[T]{finder: f, seen: map[reference]bool{}}
	s.visit(reflect.ValueOf(v))
	return s.found
}

func (f *Finder[T]) worthSearching(t reflect.Type) bool {
	if known, ok := f.mayHold.Load(t); ok {
		return known.(bool)
	}
	may := mayHold(t, reflect.TypeFor[T](), map[reflect.Type]bool{})
	f.mayHold.Store(t, may)
	return may
}

func mayHold(t, target reflect.Type, seen map[reflect.Type]bool) bool {
	if t == target || t.Kind() == reflect.Interface {
		return true
	}
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return mayHold(t.Elem(), target, seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if (field.IsExported() || field.Anonymous) && mayHold(field.Type, target, seen) {
				return true
			}
		}
	}
	return false
}

type reference struct {
	address unsafe.Pointer
	typ     reflect.Type
	length  int
}

type search[T any] struct {
	finder *Finder[T]
	seen   map[reference]bool
	found  []T
}

func (s *search[T]) visit(v reflect.Value) {
	if !v.IsValid() || !s.finder.worthSearching(v.Type()) || s.revisits(v) {
		return
	}
	if v.Type() == reflect.TypeFor[T]() {
		if v.CanInterface() {
			s.found = append(s.found, v.Interface().(T))
		}
		return
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		s.visit(v.Elem())
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			s.visit(v.Index(i))
		}
	case reflect.Map:
		for entries := v.MapRange(); entries.Next(); {
			s.visit(entries.Value())
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() || field.Anonymous {
				s.visit(value)
			}
		}
	}
}

// revisits keeps a value that contains itself from recursing for ever.
func (s *search[T]) revisits(v reflect.Value) bool {
	ref := reference{typ: v.Type()}
	switch v.Kind() {
	case reflect.Slice:
		ref.address, ref.length = v.UnsafePointer(), v.Len()
	case reflect.Pointer, reflect.Map:
		ref.address = v.UnsafePointer()
	default:
		return false
	}
	seen := s.seen[ref]
	s.seen[ref] = true
	return seen
}
