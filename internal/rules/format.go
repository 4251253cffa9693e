package rules

// A format is only a hint in our own tags. Huma enforces it, so a service that is
// written for Huma may rely on it.

import (
	"reflect"

	"github.com/mcproc/mcproc/internal/dialect"
	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/shape"
)

// formatPlan finds the strings in a value that break the formats of their fields.
type formatPlan struct {
	root *shape.Shape
	// leadsToFormat holds the shapes that have such a field somewhere inside.
	leadsToFormat map[*shape.Shape]bool
}

// planFormats returns nil if no field in root has a format to enforce.
func planFormats(root *shape.Shape) *formatPlan {
	if !root.Dialects().Has(dialect.Huma) {
		return nil
	}
	holders := map[*shape.Shape][]*shape.Shape{root: nil}
	var marked []*shape.Shape
	for queue := []*shape.Shape{root}; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		parts := []*shape.Shape{}
		if s.Elem != nil && s.Kind != shape.Converted { // no value has the wire type
			parts = append(parts, s.Elem)
		}
		for i := range s.Fields {
			parts = append(parts, s.Fields[i].Shape)
			if s.Fields[i].CheckedFormat != "" {
				marked = append(marked, s)
			}
		}
		for _, part := range parts {
			if _, met := holders[part]; !met {
				queue = append(queue, part)
			}
			holders[part] = append(holders[part], s)
		}
	}
	if len(marked) == 0 {
		return nil
	}

	p := &formatPlan{root: root, leadsToFormat: map[*shape.Shape]bool{}}
	for ; len(marked) > 0; marked = marked[1:] {
		if s := marked[0]; !p.leadsToFormat[s] {
			p.leadsToFormat[s] = true
			marked = append(marked, holders[s]...)
		}
	}
	return p
}

func (p *formatPlan) find(value reflect.Value) issue.List {
	search := formatSearch{formatPlan: p}
	search.visit(p.root, value, "")
	return search.issues
}

// formatSearch is the check of one value.
type formatSearch struct {
	*formatPlan
	path   issue.Path
	issues issue.List
}

// visit checks v. format is that of the field which holds it.
func (f *formatSearch) visit(s *shape.Shape, v reflect.Value, format string) {
	if f.issues.Full() || (format == "" && !f.leadsToFormat[s]) {
		return
	}
	switch s.Kind {
	case shape.String:
		if advice := dialect.CheckFormat(format, v.String()); advice != "" {
			f.issues.Add(f.path, advice+", got "+issue.Quote(v.String()))
		}
	case shape.Pointer:
		if !v.IsNil() {
			f.visit(s.Elem, v.Elem(), format)
		}
	case shape.List:
		for i := range v.Len() {
			f.enter(issue.Index(i), s.Elem, v.Index(i), format)
		}
	case shape.Map:
		for _, entry := range sortedEntries(v) {
			f.enter(issue.Key(entry.name), s.Elem, entry.value, "")
		}
	case shape.Struct:
		f.visitFields(s, v)
	}
}

func (f *formatSearch) visitFields(s *shape.Shape, v reflect.Value) {
	for i := range s.Fields {
		field := &s.Fields[i]
		value, present := field.In(v)
		// A zero may stand for a key that was left out. An empty string for a required
		// key is refused by the schema.
		if present && !value.IsZero() {
			f.enter(issue.Key(field.Name), field.Shape, value, field.CheckedFormat)
		}
	}
}

func (f *formatSearch) enter(step issue.Step, s *shape.Shape, v reflect.Value, format string) {
	f.path = append(f.path, step)
	f.visit(s, v, format)
	f.path = f.path[:len(f.path)-1]
}
