package probe

import (
	"reflect"
	"slices"

	"github.com/mcproc/mcproc/internal/shape"
)

// compositeFindings returns a finding for an array and for an object, if they are read.
func compositeFindings(t reflect.Type) []finding {
	s := subject{t: t}
	switch t.Kind() {
	case reflect.Struct:
		if keys, trials := keysOf(t); keys != nil {
			return append(foreignArray(s), finding{Form{Type: Object, Keys: keys}, trials})
		}
		if inner := heldComposite(t); inner != nil {
			return []finding{{Form{Inner: inner}, []trial{s.try(sampleOf(inner))}}}
		}
	case reflect.Slice, reflect.Array, reflect.Map:
		sample := containerSample(t, deepestSample)
		if own := s.try(sample); own.read {
			return []finding{{Form{Type: kindOf(sample), Elem: t.Elem()}, []trial{own}}}
		}
	}
	return slices.Concat(foreignArray(s), foreignObject(s))
}

func foreignArray(s subject) []finding {
	return foreignContainer(s, Array, func(elem string) string { return "[" + elem + "]" })
}

func foreignObject(s subject) []finding {
	return foreignContainer(s, Object, func(elem string) string { return member("key", elem) })
}

// commonElems are tried in a container of which the Go type tells nothing.
var commonElems = []struct {
	sample string
	t      reflect.Type
}{
	{word, reflect.TypeFor[string]()},
	{fraction, reflect.TypeFor[float64]()},
	{whole, reflect.TypeFor[int64]()},
	{"{}", reflect.TypeFor[map[string]any]()},
}

// foreignContainer tries containers of common elements, as a set or a point is written.
func foreignContainer(s subject, jsonType string, around func(elem string) string) []finding {
	found := finding{Form: Form{Type: jsonType}}
	elemTypes := map[string]bool{}
	for _, elem := range commonElems {
		t := s.try(around(elem.sample))
		if !t.read {
			continue
		}
		if found.Elem == nil {
			found.Elem = elem.t
		}
		elemTypes[kindOf(elem.sample)] = true
		found.trials = append(found.trials, t)
	}
	if len(found.trials) == 0 {
		return nil
	}
	if len(elemTypes) > 1 {
		found.Elem = nil
	}
	return []finding{found}
}

// keysOf returns the keys of a struct whose method reads its fields, with the
// trials that showed it. It returns nil if the method reads none.
func keysOf(t reflect.Type) (keys []Key, shown []trial) {
	empty, _ := unmarshal(t, "{}")
	for _, f := range shape.Fields(t) {
		s := subject{t: t, field: &f, unsent: fieldOf(empty, &f)}
		key := Key{Name: f.Name, Index: f.Go.Index}
		sample := sampleOf(f.Go.Type)
		if sample == "" {
			keys = append(keys, key) // nothing speaks against its type
			continue
		}

		own := s.try(sample)
		if own.read || checksOnlyContent(s, own) {
			keys = append(keys, key)
			shown = append(shown, subject{t: t}.try(member(f.Name, sample)))
			continue
		}
		findings := slices.Concat(scalarFindings(s, s.tryAll(scalarSamples)), foreignArray(s))
		for _, found := range findings {
			key.Forms = append(key.Forms, found.Form)
			shown = append(shown, subject{t: t}.try(member(f.Name, found.trials[0].sample)))
		}
		key.Retyped = len(findings) > 0 || own.isOfWrongType()
		isIgnored := own.err == nil && len(findings) == 0
		if !isIgnored {
			keys = append(keys, key)
		}
	}
	if shown == nil {
		return nil, nil
	}
	return keys, shown
}

// checksOnlyContent reports whether a key has the type of its field, though the
// sample left no trace. The method may have refused or replaced its value, or
// missed another key. It then still refuses a value of another type as such.
func checksOnlyContent(s subject, own trial) bool {
	if own.isOfWrongType() {
		return false
	}
	// A method that takes no object at all refuses every key.
	if (subject{t: s.t}).try("{}").isOfWrongType() {
		return false
	}
	// A time or the like may be read from a string in another layout.
	if kindOf(own.sample) == String && own.sample != word && s.try(date).read {
		return false
	}
	other := "[[true]]"
	if kindOf(own.sample) == Array {
		other = "true"
	}
	return s.try(other).isOfWrongType()
}
