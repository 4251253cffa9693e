package schemacheck

// A value that fits no branch of a union was still meant for one of them. This
// file guesses which, so that the advice leads to the real fault. A wrong guess
// changes the advice, and never the verdict.

import (
	"cmp"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// failUnion records that the value fits none of the branches.
func (v *visit) failUnion(branches []*jsonschema.Schema) {
	v.failed = true
	if v.found == nil {
		return
	}
	// A scalar has no inside to lead to, and its alternatives are short to list.
	if !v.value().isScalar() {
		likenesses := make([]likeness, len(branches))
		known := map[*jsonschema.Schema]likeness{}
		for i, branch := range branches {
			likenesses[i] = v.likenessTo(branch, known)
		}
		best := closest(likenesses)
		if fault, ok := v.unknownTag(best.tags); ok {
			v.found.add(fault)
			return
		}
		var likely []*jsonschema.Schema
		for i, branch := range branches {
			if compareLikeness(likenesses[i], best) == 0 {
				likely = append(likely, branch)
			}
		}
		branches = likely
	}
	v.explainLikely(branches)
}

// explainLikely reports on branches that the value resembles equally.
func (v *visit) explainLikely(branches []*jsonschema.Schema) {
	if len(branches) == 1 {
		v.explain(branches[0], v.at, v.found)
		return
	}

	// The branches that the value follows furthest are the likeliest.
	faults := make([]Fault, len(branches))
	for i, branch := range branches {
		faults[i] = v.firstFault(branch, v.at)
	}
	deepest := slices.MaxFunc(faults, func(a, b Fault) int { return cmp.Compare(a.depth(), b.depth()) })
	var distinct []Fault
	for _, fault := range faults {
		if fault.depth() == deepest.depth() && !slices.ContainsFunc(distinct, fault.isSame) {
			distinct = append(distinct, fault)
		}
	}
	if len(distinct) == 1 {
		v.found.add(deepest)
		return
	}

	at := deepest.at
	if slices.ContainsFunc(distinct, func(fault Fault) bool { return fault.at != deepest.at }) {
		at = v.at.value
	}
	v.found.add(v.placed(Fault{Keyword: NoBranch, Schema: v.schema, Alternatives: distinct}, at))
}

// firstFault explains a value that does not fit s. It is remembered, since every
// branch of a recursive union may lead to the same one.
func (c *checker) firstFault(s *jsonschema.Schema, at place) Fault {
	q := c.question(s, at)
	if fault, known := c.firstFaults[q]; known {
		return fault
	}
	fault := c.faultsOf(s, at, 1)[0]
	if c.firstFaults == nil {
		c.firstFaults = map[question]Fault{}
	}
	c.firstFaults[q] = fault
	return fault
}

// likeness is how much an array or object resembles a branch, on its surface.
type likeness struct {
	wrongType int // 1 or 0
	tagScore  int // for the tags that it matches
	keyScore  int // keys that the branch describes, apart from tags, less those that are missing
	tags      []tag
}

// tag is a member that a branch holds to a const or an enum, such as "op":"and".
type tag struct {
	member  valueID
	schema  *jsonschema.Schema
	matches bool
}

// compareLikeness is positive if a is the closer.
func compareLikeness(a, b likeness) int {
	return cmp.Or(compareTagged(a, b), cmp.Compare(a.keyScore, b.keyScore))
}

func compareTagged(a, b likeness) int {
	return cmp.Or(cmp.Compare(b.wrongType, a.wrongType), cmp.Compare(a.tagScore, b.tagScore))
}

// closest returns the best likeness, with the tags of all that match tags as well as it does.
func closest(likenesses []likeness) likeness {
	best := slices.MaxFunc(likenesses, compareLikeness)
	isMistagged := slices.ContainsFunc(best.tags, func(t tag) bool { return !t.matches })
	if !isMistagged {
		return best
	}
	best.tags = nil
	for _, other := range likenesses {
		if compareTagged(other, best) == 0 {
			best.addTags(other.tags)
		}
	}
	return best
}

// add joins in the likeness to another schema that the value must also fit.
func (l *likeness) add(other likeness) {
	l.wrongType = max(l.wrongType, other.wrongType)
	l.tagScore += other.tagScore
	l.keyScore += other.keyScore
	l.addTags(other.tags)
}

func (l *likeness) addTags(tags []tag) {
	for _, t := range tags {
		if !slices.Contains(l.tags, t) {
			l.tags = append(l.tags, t)
		}
	}
}

// likenessTo looks at s, which may be nil, and at the schemas that it is composed of.
func (v *visit) likenessTo(s *jsonschema.Schema, known map[*jsonschema.Schema]likeness) likeness {
	l, isKnown := known[s]
	if s == nil || isKnown {
		return l
	}
	known[s] = l // which a loop of references finds
	allowed := allowedValues(s)
	isExcluded := allowed != nil && !v.isAmong(v.at.value, allowed)
	if isFalse(s) || !admitsType(s, v.value()) || isExcluded {
		l.wrongType = 1
	} else if v.value().kind == kindObject {
		l = v.likenessOfMembers(s)
	}
	l.add(v.likenessTo(s.Ref, known))
	for _, part := range s.AllOf {
		l.add(v.likenessTo(part, known))
	}
	var inner []likeness
	for _, branch := range slices.Concat(s.AnyOf, s.OneOf) {
		inner = append(inner, v.likenessTo(branch, known))
	}
	if inner != nil {
		l.add(closest(inner))
	}
	known[s] = l
	return l
}

func (v *visit) likenessOfMembers(s *jsonschema.Schema) likeness {
	var l likeness
	for _, name := range s.Required {
		if !v.hasKey(v.at.value, name) {
			l.keyScore--
		}
	}
	for _, member := range v.parts(v.at.value) {
		property := s.Properties[v.nameOf(member)]
		if property == nil {
			continue
		}
		allowed := allowedValues(property)
		if allowed == nil {
			l.keyScore++
			continue
		}
		matches := v.isAmong(member, allowed)
		l.tags = append(l.tags, tag{member: member, schema: property, matches: matches})
		switch {
		case matches && len(allowed) == 1:
			l.tagScore += 2 // a single value is more likely to be there to name the branch
		case matches:
			l.tagScore++
		}
	}
	return l
}

// allowedValues returns the const or enum of s or of what it refers to, or nil.
func allowedValues(s *jsonschema.Schema) []any {
	const mostHops = 8 // references may loop
	for range mostHops {
		switch {
		case s.Const != nil:
			return []any{*s.Const}
		case s.Enum != nil:
			return s.Enum.Values
		case s.Ref != nil:
			s = s.Ref
		case len(s.AllOf) == 1:
			s = s.AllOf[0]
		default:
			return nil
		}
	}
	return nil
}

// unknownTag finds a member that several branches take as their tag, and that
// names none of them. Its fault lists the values that would.
func (v *visit) unknownTag(tags []tag) (Fault, bool) {
	for _, candidate := range tags {
		rivals := slices.DeleteFunc(slices.Clone(tags), func(t tag) bool { return t.member != candidate.member })
		if len(rivals) < 2 || slices.ContainsFunc(rivals, func(t tag) bool { return t.matches }) {
			continue
		}
		fault := Fault{Keyword: Enum, Schema: v.schema}
		for _, rival := range rivals {
			fault.Members = append(fault.Members, allowedValues(rival.schema)...)
		}
		return v.placed(fault, candidate.member), true
	}
	return Fault{}, false
}
