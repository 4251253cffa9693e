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
	untyped bool // some rule is on an interface
	dives   bool // some rule is on items

	// nested lists, for each struct, the fields with more structs inside.
	nested map[*shape.Shape][]nestedField
}

type nestedField struct {
	*shape.Field
	dives int // container levels that the validator enters by itself
}

// Plan prepares the rules of root. Failures in fields that the shape withholds,
// or that JSON does not see, are not reported: a caller could not mend them.
func (c *Checker) Plan(root *shape.Shape) *Plan {
	p := &Plan{
		checker: c,
		root:    root,
		ruled:   c.own, // it may have rules for whole structs, which no tag shows
		nested:  map[*shape.Shape][]nestedField{},
	}
	eachField(root.Type, func(_ reflect.Type, field reflect.StructField, _ string) bool {
		set := c.Of(field)
		p.noteRules(set, field.Type)
		return !set.Skip
	})
	p.noteNested(root, map[*shape.Shape]bool{})
	return p
}

// Dives reports whether the validator enters lists or maps by itself. It then
// spells out the whole path of each value inside.
func (p *Plan) Dives() bool { return p.dives }

func (p *Plan) noteRules(set *Set, t reflect.Type) {
	if len(set.Rules) == 0 && set.Items == nil {
		return
	}
	p.ruled = true
	if set.Items != nil {
		p.dives = true
	}
	if innermost(t).Kind() == reflect.Interface {
		p.untyped = true
	}
}

func (p *Plan) noteNested(s *shape.Shape, seen map[*shape.Shape]bool) {
	// What lies inside a converted shape is the wire type, which no value has.
	if s == nil || seen[s] || s.Kind == shape.Converted {
		return
	}
	seen[s] = true
	p.noteNested(s.Elem, seen)
	for i := range s.Fields {
		f := &s.Fields[i]
		if !isRecord(innermost(f.Go.Type)) {
			continue
		}
		set := p.checker.Of(f.Go)
		if set.Shallow() || p.checker.Unreached(f) {
			continue
		}
		p.nested[s] = append(p.nested[s], nestedField{Field: f, dives: set.depth()})
		p.noteNested(f.Shape, seen)
	}
}
