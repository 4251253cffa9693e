package shape

import (
	"reflect"
	"slices"
)

// leavesOut reports whether an input lacks a field, because its type is an
// interface with methods, or a pointer, list or map of one. No decoder could choose
// a type for it. A client agrees with its server, so it asks for the same methods.
func (set *Set) leavesOut(f *Field) bool {
	// A function needs each parameter, and an embedded File is a mistake of its own.
	if !set.Input || f.IsParameter() || f.Owner == set.File {
		return false
	}
	t := f.Go.Type
	const deepest = 16 // type L []L has no end
	server := Options{Input: true}
	for range deepest {
		if set.Converts(t) || server.hasMethods(t) {
			return false
		}
		switch t.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
			t = t.Elem()
		default:
			return hasMethodSet(t)
		}
	}
	return false
}

// LeavesOut reports whether a key of s is hidden only because it cannot be decoded.
func (s *Shape) LeavesOut(name string) bool {
	return slices.ContainsFunc(s.undecodable, func(f Field) bool { return f.Name == name })
}
