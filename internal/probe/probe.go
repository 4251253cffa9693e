// Package probe learns which JSON a type with its own UnmarshalJSON takes, by
// handing that method samples. What it learns is a guide, never a rule: samples
// cannot show all that a method accepts.
//
// Each sample goes to a fresh value, and a panic counts as a refusal. The package
// goes by Go types alone, so it cannot reach a Convert function.
package probe

import (
	"reflect"
	"slices"
	"strings"
	"sync"
)

// The JSON types, as a schema names them.
const (
	Boolean = "boolean"
	Integer = "integer"
	Number  = "number"
	String  = "string"
	Array   = "array"
	Object  = "object"
)

// Guide is what the samples showed of a type. It is shared, and must not be changed.
type Guide struct {
	// Forms are the alternatives. There are none if the type takes any JSON, or if
	// the samples showed nothing.
	Forms []Form
	// Note says what is known of a type whose samples showed nothing.
	Note string
}

// Form is one way to write a value.
type Form struct {
	// Inner is set for a wrapper, which is written as that type is. Nothing else is then set.
	Inner reflect.Type

	Type     string
	Format   string   // of a string
	Examples []string // as JSON, where Type and Format say too little
	Range    *Range   // of an integer

	Elem reflect.Type // of an array's items or an object's values, if it is known
	Keys []Key        // of a struct whose method reads its own fields
}

// Range holds the least and the greatest integer.
type Range struct{ Min, Max int64 }

// Key is a field that a struct's method reads.
type Key struct {
	Name  string
	Index []int // of the Go field

	// Retyped is set if the method does not read the key as the field's type would.
	// Forms then holds what the samples showed.
	Retyped bool
	Forms   []Form
}

var guides sync.Map // reflect.Type to *Guide

// Of returns the guide to a type whose pointer has a method to unmarshal JSON.
func Of(t reflect.Type) *Guide {
	guide, ok := guides.Load(t)
	if !ok {
		guide, _ = guides.LoadOrStore(t, learn(t))
	}
	return guide.(*Guide)
}

func learn(t reflect.Type) *Guide {
	if forms := wrapperForms(t); forms != nil {
		return &Guide{Forms: forms}
	}
	s := subject{t: t}
	if takesAnything(s) {
		return &Guide{}
	}

	trials := s.tryAll(slices.Concat(scalarSamples, ownSamples(t)))
	findings := slices.Concat(scalarFindings(s, trials), compositeFindings(t))
	if len(findings) > 0 {
		return &Guide{Forms: choose(s, findings)}
	}
	if jsonType := soleTypeNotRefused(s); jsonType != "" {
		return &Guide{Forms: []Form{{Type: jsonType}}}
	}
	return &Guide{Note: noteOn(t)}
}

// A finding is a form, with the trials that showed it.
type finding struct {
	Form
	trials []trial
}

// choose returns the form that the type writes, if that can say all that the
// others do. Otherwise it returns them all.
func choose(s subject, findings []finding) []Form {
	var all []Form
	for _, candidate := range findings {
		isLost := func(other finding) bool { return !s.survivesAs(candidate.Type, other) }
		if candidate.Inner == nil && !slices.ContainsFunc(findings, isLost) {
			return []Form{candidate.Form}
		}
		all = append(all, candidate.Form)
	}
	return all
}

// survivesAs reports whether each value of a finding is written as the given JSON
// type, and is read back from it.
func (s subject) survivesAs(jsonType string, f finding) bool {
	// A string stays a form of its own beside an array or object. Otherwise "a,b" in
	// a URL would be split before the method saw it.
	if f.Type == String && (jsonType == Array || jsonType == Object) {
		return false
	}
	for _, t := range f.trials {
		written := write(t.value)
		if kindOf(written) != widen(jsonType) {
			return false
		}
		back := s.try(written)
		if back.err != nil || (t.read && !back.read) {
			return false
		}
		// Only a word must come back the same. A time or a decimal has many
		// representations, and so does a value that remembers how it was sent.
		if t.sample == word && !equal(t.value, back.value) {
			return false
		}
	}
	return true
}

// takesAnything recognises json.RawMessage and its kin.
func takesAnything(s subject) bool {
	for _, sample := range oneOfEachType {
		if !s.try(sample).read {
			return false
		}
	}
	return true
}

// soleTypeNotRefused returns the JSON type of a method that took no sample, but
// refused those of that type only for what they held.
func soleTypeNotRefused(s subject) string {
	var types []string
	for _, sample := range []string{"true", "7", word, "[]", "{}"} {
		if !s.try(sample).isOfWrongType() {
			types = append(types, kindOf(sample))
		}
	}
	if len(types) != 1 {
		return ""
	}
	if types[0] == Number && s.try(fraction).isOfWrongType() {
		return Integer
	}
	return types[0]
}

// noteOn says the little that is known of a type which took no sample.
func noteOn(t reflect.Type) string {
	const unknown = "the service reads this value in a form of its own"
	written := write(reflect.New(t).Elem())
	if noun := nouns[kindOf(written)]; noun != "" && written != "{}" {
		return unknown + ", and writes it as " + noun
	}
	return unknown
}

// kindOf returns the JSON type of a value, with Number for an integer too. It
// returns "" for null, and for no value.
func kindOf(value string) string {
	if value == "" {
		return ""
	}
	switch first := value[:1]; {
	case first == `"`:
		return String
	case first == "[":
		return Array
	case first == "{":
		return Object
	case strings.Contains("tf", first):
		return Boolean
	case first == "n":
		return ""
	}
	return Number
}

func widen(jsonType string) string {
	if jsonType == Integer {
		return Number
	}
	return jsonType
}
