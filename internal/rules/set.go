package rules

import (
	"slices"
)

// Set is the rules for one value, and by dive for what it contains.
type Set struct {
	Rules       []Rule
	Keys, Items *Set
	Skip        bool // the tag is "-"

	hasStandIn bool // the validator sees another value in place of this one, or of its items
	undived    bool // nothing checks the structs in its lists and maps
}

// Has reports whether the value itself has a rule of this name.
func (s *Set) Has(name string) bool {
	return slices.ContainsFunc(s.Rules, func(r Rule) bool { return r.Name == name })
}

// Optional reports whether the rules say that the value may be left out.
func (s *Set) Optional() bool {
	return slices.ContainsFunc(s.Rules, func(r Rule) bool { return r.Omits() || r.conditional() })
}

// Shallow reports whether the fields of a struct inside the value go unchecked.
func (s *Set) Shallow() bool {
	if s == nil {
		return false
	}
	return s.Skip || s.hasStandIn || s.undived || slices.ContainsFunc(s.Rules, Rule.stopsAtStruct) || s.Items.Shallow()
}

// depth returns how many levels of lists and maps the rules dive through.
func (s *Set) depth() int {
	if s.Items == nil {
		return 0
	}
	return 1 + s.Items.depth()
}

// all yields the rules at every depth, to be changed in place.
func (s *Set) all(yield func(*Rule) bool) {
	if s == nil {
		return
	}
	for i := range s.Rules {
		if !yield(&s.Rules[i]) {
			return
		}
	}
	for _, inner := range []*Set{s.Keys, s.Items} {
		for rule := range inner.all {
			if !yield(rule) {
				return
			}
		}
	}
}

// entries spells the set as the entries of a tag.
func (s *Set) entries() []string {
	var entries []string
	for _, rule := range s.Rules {
		entries = append(entries, rule.Text)
	}
	if s.Items == nil {
		return entries
	}
	entries = append(entries, "dive")
	if s.Keys != nil {
		entries = slices.Concat(entries, []string{"keys"}, s.Keys.entries(), []string{"endkeys"})
	}
	return append(entries, s.Items.entries()...)
}
