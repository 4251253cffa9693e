package rules

import (
	"reflect"

	"github.com/mcproc/mcproc/internal/shape"
)

// Plan runs the rules of one type.
//
// The validator enters a list or map only under "dive", and cannot start at one.
// A plan also checks the structs that it would pass over.
type Plan struct {
	checker *Checker
	root    *shape.Shape
	ruled   bool // some rule exists, or may
	dives   bool // some rule is on items, or may be

	// nested lists, for each struct, the fields with more structs inside.
	nested map[*shape.Shape][]nestedField
	// withheldReaders has the rules of each field where one reads what does not travel.
	withheldReaders map[*shape.Field]*Set

	binding *Plan       // that of Gin's tags, if they are read
	formats *formatPlan // nil unless a dialect has formats enforced
}

type nestedField struct {
	*shape.Field
	dives int // container levels that the validator enters by itself
}

// Plan prepares the rules of root. Failures in fields that the shape withholds,
// or that JSON does not see, are not reported: a caller could not mend them.
func (c *Checker) Plan(root *shape.Shape) *Plan {
	p := c.plan(root)
	if c.binding != nil {
		p.binding = c.binding.plan(root)
		p.dives = p.dives || p.binding.dives
	}
	p.formats = planFormats(root)
	return p
}

func (c *Checker) plan(root *shape.Shape) *Plan {
	p := &Plan{
		checker:         c,
		root:            root,
		ruled:           c.own || !c.readable, // there may be rules that no tag shows
		dives:           !c.readable,
		nested:          map[*shape.Shape][]nestedField{},
		withheldReaders: map[*shape.Field]*Set{},
	}
	eachField(root.Type, func(owner reflect.Type, field reflect.StructField, _ string) bool {
		set := c.declared(owner, field)
		p.ruled = p.ruled || len(set.Rules) > 0 || set.Items != nil
		p.dives = p.dives || set.Items != nil
		return !set.Skip
	})
	if p.ruled {
		p.noteFields(root, map[*shape.Shape]bool{})
	}
	return p
}

// Dives reports whether the validator enters lists or maps by itself. It then
// spells out the whole path of each value inside.
func (p *Plan) Dives() bool { return p.dives }

func (p *Plan) noteFields(s *shape.Shape, seen map[*shape.Shape]bool) {
	// What lies inside a converted shape is the wire type, which no value has.
	if s == nil || seen[s] || s.Kind == shape.Converted {
		return
	}
	seen[s] = true
	p.noteFields(s.Elem, seen)
	for i := range s.Fields {
		f := &s.Fields[i]
		set := p.checker.declared(f.Owner, f.Go)
		markWithheld(set, f, f.Shape)
		for rule := range set.all {
			if rule.readsWithheld {
				p.withheldReaders[f] = set
			}
		}
		if !isRecord(innermost(f.Go.Type)) || set.Shallow() || p.checker.Unreached(f) {
			continue
		}
		p.nested[s] = append(p.nested[s], nestedField{Field: f, dives: set.depth()})
		p.noteFields(f.Shape, seen)
	}
}
