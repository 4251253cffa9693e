package shape

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
)

// Converts reports whether a value of type t travels as another type.
func (set *Set) Converts(t reflect.Type) bool { return set.conversionOf(variant{Type: t}) != nil }

// conversionOf returns the type whose conversion applies to v, or nil. The type
// itself comes first, then a pointer to it, then an interface. A *T needs no rule
// to take the conversion of T, since it travels as what it points to.
func (set *Set) conversionOf(v variant) reflect.Type {
	if v.unconverted || len(set.Wire) == 0 {
		return nil
	}
	if set.Wire[v.Type] != nil {
		return v.Type
	}
	// The T that a conversion of *T gives is its finished work: a redacted copy.
	if pointer := reflect.PointerTo(v.Type); set.Wire[pointer] != nil && pointer != v.wireOf {
		return pointer
	}
	if set.hasOwnForm(Indirect(v.Type)) {
		return nil
	}
	return set.interfaceOf(v.Type)
}

// hasOwnForm reports whether t is exempt from the conversions of interfaces.
func (set *Set) hasOwnForm(t reflect.Type) bool {
	switch {
	case set.Wire[t] != nil, set.Wire[reflect.PointerTo(t)] != nil:
		return true
	case t.Kind() == reflect.Interface: // the type of each value decides
		return true
	case t == set.File, t == numberType, set.IsEnvelope(t):
		return true
	}
	// Both directions count, so that a client and its server agree.
	return Options{Input: true}.hasMethods(t) || Options{Input: false}.hasMethods(t)
}

// IsEnvelope reports whether t is the Envelope, or a struct that embeds it.
func (set *Set) IsEnvelope(t reflect.Type) bool {
	if set.Envelope == nil || t.Kind() != reflect.Struct {
		return false
	}
	field, ok := t.FieldByName(set.Envelope.Name())
	return t == set.Envelope || (ok && embeddedStruct(field) == set.Envelope)
}

// interfaceOf returns the converted interface that t or its pointer implements,
// or nil. Of several, the one with the most methods says the most about t.
func (set *Set) interfaceOf(t reflect.Type) reflect.Type {
	var matches []reflect.Type
	for from := range set.Wire {
		if !hasMethodSet(from) || slices.Contains(set.suspended, from) {
			continue
		}
		if t.Implements(from) || reflect.PointerTo(t).Implements(from) {
			matches = append(matches, from)
		}
	}
	if len(matches) == 0 {
		return nil
	}
	return slices.MaxFunc(matches, func(a, b reflect.Type) int {
		return cmp.Or(cmp.Compare(a.NumMethod(), b.NumMethod()), cmp.Compare(a.String(), b.String()))
	})
}

func hasMethodSet(t reflect.Type) bool { return t.Kind() == reflect.Interface && t.NumMethod() > 0 }

// wire returns the shape of what s is converted to.
func (set *Set) wire(s *Shape) *Shape {
	if s.ByDialect != nil {
		return set.build(variant{Type: s.ByDialect.Wire})
	}
	from := s.From
	v := variant{Type: set.Wire[from]}
	if Indirect(v.Type) == Indirect(from) {
		v.wireOf = from
	}
	return set.insideWire(from).build(v)
}

// insideWire returns the set for the Wire of from. That of an interface tends to
// hold the very types that implement it, which must not be converted again.
func (set *Set) insideWire(from reflect.Type) *Set {
	if !hasMethodSet(from) || slices.Contains(set.suspended, from) {
		return set
	}
	if set.inner == nil {
		set.inner = map[reflect.Type]*Set{}
	}
	if set.inner[from] == nil {
		inner := NewSet(set.Options)
		inner.building = set.building
		inner.suspended = append(slices.Clip(set.suspended), from)
		set.inner[from] = inner
	}
	return set.inner[from]
}

// checkEmbedding refuses a field of outer that is promoted out of a converted
// type, where it would escape the conversion. A Wire may embed what it stands for.
func (set *Set) checkEmbedding(outer reflect.Type, f *Field) error {
	above := []reflect.Type{outer}
	for _, via := range f.Via {
		embedded := embeddedStruct(via)
		from := set.conversionOf(variant{Type: embedded})
		if from != nil && !slices.Contains(above, Indirect(set.Wire[from])) {
			return fmt.Errorf("%v embeds %v, whose fields would escape the Convert of %v; "+
				"make it a named field, or add a Convert for %v", outer, embedded, from, outer)
		}
		above = append(above, embedded)
	}
	if !f.Go.IsExported() && set.Converts(Indirect(f.Go.Type)) {
		return fmt.Errorf("%v embeds the unexported %v, which its Convert cannot reach; make it a named field", outer, f.Go.Type)
	}
	return nil
}
