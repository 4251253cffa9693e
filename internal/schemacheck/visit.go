package schemacheck

import (
	"cmp"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// visit applies the keywords of one schema to one value. The same code gives
// the verdict and finds the faults, so that the two cannot disagree.
type visit struct {
	*checker
	schema *jsonschema.Schema
	at     place
	found  *report // nil if only the verdict is wanted
	failed bool
}

func (c *checker) visit(s *jsonschema.Schema, at place, found *report) (fits bool) {
	v := c.enter(s, at)
	v.found = found
	v.keywords()
	c.leave()
	return !v.failed
}

// enter opens s on a value until the matching leave.
func (c *checker) enter(s *jsonschema.Schema, at place) visit {
	c.open = append(c.open, s)
	at.scope = c.widen(at.scope, s)
	return visit{checker: c, schema: s, at: at}
}

func (c *checker) leave() { c.open = c.open[:len(c.open)-1] }

func (v *visit) keywords() {
	v.identity()
	if v.failed {
		return // any other advice would be about the wrong kind of value
	}
	v.require(v.schema.Ref, v.at)
	if refStandsAlone(v.schema) || v.done() {
		return
	}
	switch v.value().kind {
	case kindObject:
		v.object()
	case kindArray:
		v.array()
	case kindString:
		v.string()
	case kindNumber:
		v.number()
	}
	if v.done() {
		return
	}
	v.require(v.recursiveTarget(), v.at)
	v.require(v.dynamicTarget(), v.at)
	v.combinations()

	// After a fault, a part may count as unevaluated only because its branch failed.
	if !v.failed {
		v.unevaluated()
	}
}

// refStandsAlone reports whether s is of a draft that ignores what is beside a $ref.
func refStandsAlone(s *jsonschema.Schema) bool { return s.Ref != nil && s.DraftVersion < 2019 }

func (v *visit) combinations() {
	s := v.schema
	if s.Not != nil && v.fits(s.Not, v.at) {
		v.fail(Fault{Keyword: Not})
	}
	for _, part := range s.AllOf {
		v.require(part, v.at)
	}
	if len(s.AnyOf) > 0 && !v.done() && v.countFitting(s.AnyOf, 1) == 0 {
		v.failUnion(s.AnyOf)
	}
	if len(s.OneOf) > 0 && !v.done() {
		switch v.countFitting(s.OneOf, 2) {
		case 0:
			v.failUnion(s.OneOf)
		case 2:
			v.fail(Fault{Keyword: SeveralBranches})
		}
	}
	if s.If != nil && !v.done() {
		if v.fits(s.If, v.at) {
			v.require(s.Then, v.at)
		} else {
			v.require(s.Else, v.at)
		}
	}
}

// countFitting counts the branches that the value fits, and stops at enough.
func (v *visit) countFitting(branches []*jsonschema.Schema, enough int) int {
	count := 0
	for _, branch := range branches {
		if count < enough && v.fits(branch, v.at) {
			count++
		}
	}
	return count
}

func (v *visit) value() *value { return &v.values[v.at.value] }

// inside returns the place of an item, a key or a member of the value.
func (v *visit) inside(part valueID) place {
	return place{value: part, scope: v.at.scope, base: len(v.open)}
}

// done reports whether there is nothing more to learn from this visit.
func (v *visit) done() bool {
	if !v.failed {
		return false
	}
	return v.found == nil || v.found.full() || v.err != nil
}

// fail records a fault of the visit's own schema and value.
func (v *visit) fail(fault Fault) {
	v.failed = true
	if v.found != nil {
		fault.Schema = v.schema
		v.found.add(v.placed(fault, v.at.value))
	}
}

// require fails the visit unless the value at a place fits s, which may be nil.
func (v *visit) require(s *jsonschema.Schema, at place) {
	if s == nil || v.done() || v.fits(s, at) {
		return
	}
	v.failed = true
	if v.found != nil {
		v.explain(s, at, v.found)
	}
}

// eachEntry calls do for the entries of m. For a report it sorts them by name,
// so that the same faults win every time.
func eachEntry[K comparable, V any](v *visit, m map[K]V, name func(K) string, do func(K, V)) {
	if len(m) == 0 {
		return
	}
	if v.found == nil {
		for key, value := range m {
			do(key, value)
		}
		return
	}
	byName := func(a, b K) int { return cmp.Compare(name(a), name(b)) }
	for _, key := range slices.SortedFunc(maps.Keys(m), byName) {
		do(key, m[key])
	}
}
