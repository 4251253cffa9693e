package schema

import (
	"slices"
	"strings"

	"github.com/mcproc/mcproc/fromhttp/internal/tree"
)

// A union is oneOf or anyOf. Both become anyOf, since the branches of real
// documents overlap, and more so once some of their keywords are worded.
type union struct {
	keyword string
	flag    unionSet
}

type unionSet uint8

const (
	oneOf unionSet = 1 << iota
	anyOf
	allUnions = oneOf | anyOf
)

var unions = []union{{"oneOf", oneOf}, {"anyOf", anyOf}}

func (c *Converter) admitsNull(branch *tree.Node) bool {
	target, _ := c.document.Resolve(branch) // gathering the branch reports the error
	return saysNullable(branch) || saysNullable(target)
}

func (c *Converter) withoutNull(branches []*tree.Node) []*tree.Node {
	return slices.DeleteFunc(slices.Clone(branches), func(branch *tree.Node) bool {
		target, _ := c.document.Resolve(branch) // gathering the branch reports the error
		members := listedMembers(target)
		return typesOf(target) == typeNull || (len(members) == 1 && members[0].Kind() == tree.Null)
	})
}

// split turns the first union of s that is still open into branches. Each branch
// gets all the other parts too, so that it lists every key that it takes.
func (c *Converter) split(s *shape) error {
	for i, p := range s.parts {
		for _, u := range unions {
			branches := p.node.Get(u.keyword).Items()
			if p.settled&u.flag != 0 || areConstants(branches) {
				continue
			}
			if areKeyChoices(branches) && s.has("properties") {
				s.noteKeyChoices(u, branches)
				continue
			}
			s.notes = nil // each branch words them
			return c.splitAt(s, i, u)
		}
	}
	return nil
}

func (c *Converter) splitAt(s *shape, at int, u union) error {
	others := slices.Clone(s.parts)
	others[at].settled |= u.flag
	nodes := c.withoutNull(others[at].node.Get(u.keyword).Items())

	v := s.variant
	v.open = v.open || (u.flag == anyOf && c.countObjects(nodes) > 1)
	for _, node := range nodes {
		branch, err := c.gather(others, []*tree.Node{node}, v)
		if err != nil {
			return err
		}
		s.branches = append(s.branches, branch.NotNull()) // the union has the null
	}
	return nil
}

// countObjects counts the branches that may be objects.
func (c *Converter) countObjects(branches []*tree.Node) int {
	objects := 0
	for _, branch := range branches {
		target, _ := c.document.Resolve(branch) // gathering the branch reports the error
		if types := typesOf(target); types == 0 || types&typeObject != 0 {
			objects++
		}
	}
	return objects
}

// areConstants reports whether a union is an enum, written so as to describe each member.
func areConstants(branches []*tree.Node) bool {
	for _, branch := range branches {
		if len(listedMembers(branch)) != 1 {
			return false
		}
	}
	return len(branches) > 0
}

// areKeyChoices reports whether the branches of a union only require keys.
func areKeyChoices(branches []*tree.Node) bool {
	for _, branch := range branches {
		if len(branch.Get("required").Items()) == 0 {
			return false
		}
		for keyword := range branch.Members() {
			if !slices.Contains([]string{"required", "type", "title", "description"}, keyword) {
				return false
			}
		}
	}
	return true
}

func (s *shape) noteKeyChoices(u union, branches []*tree.Node) {
	if s.use == ForOutput || s.use == ForMergePatch {
		return
	}
	var choices []string
	for _, branch := range branches {
		choices = append(choices, strings.Join(branch.Get("required").Texts(), " and "))
	}
	howMany := "one"
	if u.flag == anyOf {
		howMany = "at least one"
	}
	s.notes = append(s.notes, "Give "+howMany+" of: "+strings.Join(choices, "; ")+".")
}
