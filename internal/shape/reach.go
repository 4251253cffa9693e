package shape

import (
	"reflect"
	"slices"
)

// EachOptional calls visit with each field in s that a policy makes optional, and
// with the first path that leads to it.
func (s *Shape) EachOptional(visit func(f *Field, path string)) {
	if len(s.set.Policies) == 0 {
		return
	}
	s.walk(func(part *Shape, path string) {
		for i := range part.Fields {
			if f := &part.Fields[i]; f.Optional {
				visit(f, Join(path, f.Name))
			}
		}
	})
}

// Withholds reports whether a key is withheld anywhere in s.
func (s *Shape) Withholds() bool {
	return s.has(func(part *Shape) bool { return len(part.Hidden) > 0 || len(part.ReadOnly) > 0 })
}

// TakesWriteOnly reports whether a write-only field stands anywhere in s.
func (s *Shape) TakesWriteOnly() bool {
	return s.has(func(part *Shape) bool {
		return slices.ContainsFunc(part.Fields, func(f Field) bool { return part.AccessOf(part.Type, &f).WriteOnly })
	})
}

// MayCarry reports whether the struct t can stand in a value of shape s.
func (s *Shape) MayCarry(t reflect.Type) bool {
	return s.has(func(part *Shape) bool {
		switch part.Kind {
		case Any: // decoding puts no struct there
			isOutputInterface := !part.set.Input && part.Type.Kind() == reflect.Interface
			return isOutputInterface && reflect.PointerTo(t).Implements(part.Type)
		case Struct, Opaque, Text:
			return isOrEmbeds(part.Type, t, nil)
		}
		return false
	})
}

func (s *Shape) has(test func(part *Shape) bool) bool {
	found := false
	s.walk(func(part *Shape, _ string) { found = found || test(part) })
	return found
}

func isOrEmbeds(outer, t reflect.Type, above []reflect.Type) bool {
	if outer == t {
		return true
	}
	if outer.Kind() != reflect.Struct || slices.Contains(above, outer) {
		return false
	}
	for field := range outer.Fields() {
		if embedded := embeddedStruct(field); embedded != nil && isOrEmbeds(embedded, t, append(above, outer)) {
			return true
		}
	}
	return false
}
