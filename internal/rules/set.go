package rules

import (
	"slices"
	"strings"
)

// Set is the rules for one value, and by dive for what it contains.
type Set struct {
	Rules       []Rule
	Keys, Items *Set
	Skip        bool // the tag is "-"
}

// Parse reads a validate tag. It finds no fault; [Checker.Vet] does.
func Parse(tag string) *Set {
	if tag == "" || tag == "-" {
		return &Set{Skip: tag == "-"}
	}
	return parseEntries(strings.Split(tag, ","))
}

// parseEntries reads "own...,dive,keys,...,endkeys,items...", in which all but
// the first part may be missing.
func parseEntries(entries []string) *Set {
	own, inner, dives := cutAt(entries, "dive")
	set := &Set{}
	for _, entry := range own {
		set.Rules = append(set.Rules, parseRule(entry))
	}
	if !dives {
		return set
	}
	if len(inner) > 0 && inner[0] == "keys" {
		keys, items, _ := cutAt(inner[1:], "endkeys")
		set.Keys = parseEntries(keys)
		inner = items
	}
	set.Items = parseEntries(inner)
	return set
}

// cutAt is [strings.Cut] for the entries of a tag.
func cutAt(entries []string, separator string) (before, after []string, found bool) {
	i := slices.Index(entries, separator)
	if i < 0 {
		return entries, nil, false
	}
	return entries[:i], entries[i+1:], true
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
	return s.Skip || slices.ContainsFunc(s.Rules, Rule.stopsAtStruct) || s.Items.Shallow()
}

// depth returns how many levels of lists and maps the rules dive through.
func (s *Set) depth() int {
	if s.Items == nil {
		return 0
	}
	return 1 + s.Items.depth()
}
