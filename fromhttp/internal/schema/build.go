package schema

import (
	"slices"

	"github.com/mcproc/mcproc/fromhttp/internal/tree"
)

// build fills in one level of a shape. Those below it are gathered, and built when they are reached.
func (c *Converter) build(s *shape) error {
	if !s.isBuilt {
		s.isBuilt = true
		s.err = c.fill(s)
	}
	return s.err
}

func (c *Converter) fill(s *shape) error {
	if err := c.split(s); err != nil || len(s.branches) > 0 {
		return err
	}
	types := slices.Collect(s.types().each())
	if len(types) > 1 {
		for _, only := range types {
			one := variant{use: s.use, open: s.open, only: only}
			s.branches = append(s.branches, &Schema{shape: c.shapeOf(s.parts, one, "")})
		}
		return nil
	}
	if len(types) == 1 {
		s.kind = types[0]
	}
	if s.use == ForOutput {
		s.isFile = s.saysFile()
	} else {
		s.addRules()
	}
	switch s.kind {
	case typeObject:
		return c.fillObject(s)
	case typeArray:
		return c.fillList(s)
	default:
		return nil
	}
}

// all returns the value of a keyword in each part that has it.
func (s *shape) all(keyword string) []*tree.Node {
	var values []*tree.Node
	for _, p := range s.parts {
		if value := p.node.Get(keyword); value != nil {
			values = append(values, value)
		}
	}
	return values
}

// last returns the value of a keyword in the most specific part that has it, or nil.
func (s *shape) last(keyword string) *tree.Node {
	for _, p := range slices.Backward(s.parts) {
		if value := p.node.Get(keyword); value != nil {
			return value
		}
	}
	return nil
}

func (s *shape) has(keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool { return s.last(keyword) != nil })
}

// useOfItems is ForJSON in a merge patch, which replaces a list whole.
func (s *shape) useOfItems() Use {
	if s.use == ForMergePatch {
		return ForJSON
	}
	return s.use
}

func (c *Converter) fillList(s *shape) (err error) {
	positions := slices.Concat(s.last("prefixItems").Items(), s.last("items").Items())
	if len(positions) > 0 {
		return c.fillTuple(s, positions)
	}
	s.items, err = c.allOf(s.all("items"), s.useOfItems())
	return err
}

// fillTuple lets an item be what any position takes, since few clients know tuples.
func (c *Converter) fillTuple(s *shape, positions []*tree.Node) error {
	var order []string
	either := &shape{isBuilt: true}
	nullable := false
	for _, position := range positions {
		branch, err := c.allOf([]*tree.Node{position}, s.useOfItems())
		if err != nil {
			return err
		}
		nullable = nullable || branch.nullable
		either.branches = append(either.branches, branch.NotNull())
		order = append(order, branch.label())
	}
	s.notes = append(s.notes, orderNote(order))

	// What follows the positions is free, unless the list is limited to them.
	most, isLimited := count(s.last("maxItems"))
	endsThere := (isLimited && most <= len(positions)) || s.last("items").IsFalse()
	if !endsThere {
		either.branches = nil
	}
	s.items = &Schema{shape: either, nullable: nullable}
	return nil
}
