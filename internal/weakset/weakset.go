// Package weakset remembers objects without keeping them alive.
package weakset

import (
	"runtime"
	"sync"
	"weak"
)

// Set is a set of pointers. Allocate it by itself: each member's cleanup refers
// to the set, so a struct around it that led to a member would pin that member.
type Set[T any] struct{ members sync.Map }

// Add adds p, and reports whether it was new.
func (s *Set[T]) Add(p *T) bool {
	key := weak.Make(p)
	_, present := s.members.LoadOrStore(key, nil)
	if present {
		return false
	}
	runtime.AddCleanup(p, func(key weak.Pointer[T]) { s.members.Delete(key) }, key)
	return true
}

// Has reports whether p has been added.
func (s *Set[T]) Has(p *T) bool {
	_, present := s.members.Load(weak.Make(p))
	return present
}
