package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/fromhttp/internal/tree"
)

// maxEnumBytes is the size of the largest enum that a tool lists.
const maxEnumBytes = 16 << 10

// listedMembers returns the enum or const of a node.
func listedMembers(node *tree.Node) []*tree.Node {
	if constant := node.Get("const"); constant != nil {
		return []*tree.Node{constant}
	}
	return node.Get("enum").Items()
}

// constants returns the branches of the union of p that is an enum, if it has one.
func (p part) constants() []*tree.Node {
	for _, u := range unions {
		if branches := p.node.Get(u.keyword).Items(); p.settled&u.flag == 0 && areConstants(branches) {
			return branches
		}
	}
	return nil
}

// members returns the values that the most specific part with an enum allows.
func (s *shape) members() []*tree.Node {
	for _, p := range slices.Backward(s.parts) {
		members := listedMembers(p.node)
		if len(members) == 0 {
			for _, branch := range p.constants() {
				members = append(members, listedMembers(branch)...)
			}
		}
		if len(members) > 0 {
			return members
		}
	}
	return nil
}

// ownMembers leaves to the other types their members, or the 1 of [1, auto] would be a string too.
func (s *shape) ownMembers() []*tree.Node {
	members := s.members()
	if s.only != typeString {
		return members
	}
	texts := slices.DeleteFunc(slices.Clone(members), func(member *tree.Node) bool { return member.Kind() != tree.String })
	if len(texts) == 0 {
		return members
	}
	return texts
}

func (s *shape) addEnum() {
	var literals, misfits []string
	listed := map[string]bool{}
	for _, member := range s.ownMembers() {
		literal := literalAs(s.kind, member)
		switch {
		case member.Kind() == tree.Null || listed[literal]:
		case literal != "":
			listed[literal] = true
			literals = append(literals, literal)
		case s.only == 0: // else it belongs to another of the types
			misfits = append(misfits, excerpt(member))
		}
	}

	list := strings.Join(literals, ",")
	switch {
	case len(misfits) > 0:
		s.notes = append(s.notes, "Values: "+clip(strings.Join(append(literals, misfits...), ", "))+".")
	case len(list) > maxEnumBytes:
		s.notes = append(s.notes, "One of a long list of values: "+clip(list)+".")
	case len(literals) > 0:
		s.add("enum", "["+list+"]")
		s.wordMembers(listed)
	}
}

// literalAs returns a member as JSON of the given type, or "" if it cannot be one.
// Documents write 1 for "1", and "true" for true.
func literalAs(kind typeSet, member *tree.Node) string {
	if member.Kind() == tree.List || member.Kind() == tree.Object {
		return ""
	}
	switch {
	case kind == typeString:
		return quote(member.Text())
	case kind == typeNumber:
		return member.Number()
	case kind == typeInteger:
		whole := strings.TrimSuffix(member.Number(), ".0")
		if !strings.ContainsAny(whole, ".eE") {
			return whole
		}
	case kind == typeBoolean && member.IsTrue():
		return "true"
	case kind == typeBoolean && member.IsFalse():
		return "false"
	}
	return ""
}

// wordMembers says what the members mean, which a bare number does not.
func (s *shape) wordMembers(listed map[string]bool) {
	var meanings []string
	explain := func(member *tree.Node, meaning string) {
		if literal := literalAs(s.kind, member); listed[literal] && meaning != "" {
			meanings = append(meanings, literal+": "+strings.TrimSuffix(meaning, "."))
		}
	}
	for _, p := range s.parts {
		for _, branch := range p.constants() {
			explain(listedMembers(branch)[0], cmp.Or(branch.Get("description").Prose(), branch.Get("title").Prose()))
		}
		members := p.node.Get("enum").Items()
		names := p.node.Get("x-enum-varnames").Items() // as swag writes them
		if s.kind == typeInteger && len(names) == len(members) {
			for i, member := range members {
				explain(member, names[i].Text())
			}
		}
	}
	if len(meanings) > 0 {
		s.notes = append(s.notes, strings.Join(meanings, "; ")+".")
	}
}
