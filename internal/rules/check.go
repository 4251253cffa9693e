package rules

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
)

// Plan runs the rules of one type.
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

// Plan prepares the rules of root. Faults in fields that are hidden, or that
// JSON does not see, are not reported: a caller could not mend them.
func (c *Checker) Plan(root *shape.Shape) *Plan {
	p := &Plan{checker: c, root: root, ruled: c.own, nested: map[*shape.Shape][]nestedField{}}
	eachField(root.Type, "", map[reflect.Type]bool{}, func(_ reflect.Type, field reflect.StructField, _ string) bool {
		set := c.Of(field)
		if len(set.Rules) > 0 || set.Items != nil {
			p.ruled, p.dives = true, p.dives || set.Items != nil
			p.untyped = p.untyped || innermost(field.Type).Kind() == reflect.Interface
		}
		return !set.Skip
	})
	p.noteNested(root, map[*shape.Shape]bool{})
	return p
}

// Dives reports whether the validator enters lists or maps by itself. It then
// spells out the whole path of each value inside.
func (p *Plan) Dives() bool { return p.dives }

func innermost(t reflect.Type) reflect.Type {
	for seen := map[reflect.Type]bool{}; !seen[t] && (t.Kind() == reflect.Pointer || isContainer(t)); t = t.Elem() {
		seen[t] = true
	}
	return t
}

func (p *Plan) noteNested(s *shape.Shape, seen map[*shape.Shape]bool) {
	if s == nil || seen[s] || s.Kind == shape.Converted {
		return
	}
	seen[s] = true
	p.noteNested(s.Elem, seen)
	for i := range s.Fields {
		f := &s.Fields[i]
		if !isRecord(innermost(f.Go.Type)) || p.checker.Of(f.Go).Shallow() || p.checker.Unreached(f) {
			continue
		}
		dives := 0
		for set := p.checker.Of(f.Go); set.Items != nil; set = set.Items {
			dives++
		}
		p.nested[s] = append(p.nested[s], nestedField{f, dives})
		p.noteNested(f.Shape, seen)
	}
}

// Unreached reports whether a tag on an embedded struct turns f's rules off.
func (c *Checker) Unreached(f *shape.Field) bool {
	return slices.ContainsFunc(f.Via, func(via reflect.StructField) bool { return c.Of(via).Shallow() })
}

// Check returns an [issue.List] if value breaks a rule. Any other error is the
// server's fault.
func (p *Plan) Check(ctx context.Context, value reflect.Value) error {
	if !p.ruled {
		return nil
	}
	r := run{Plan: p, ctx: ctx}
	err := safe.Do(func() error { return r.visit(p.root, value, -1) })
	if err != nil && p.untyped && isTypeMismatch(err) {
		return issue.List{{Advice: "holds a value of a type that its rules do not allow; see the descriptions in the schema"}}
	}
	if err != nil {
		return err
	}
	return r.issues.Err()
}

// isTypeMismatch recognises validator's panics over the content of an interface.
func isTypeMismatch(err error) bool {
	return slices.ContainsFunc([]string{"Bad field type", "hash of unhashable", "dive error"}, func(text string) bool {
		return strings.Contains(err.Error(), text)
	})
}

type run struct {
	*Plan
	ctx    context.Context
	path   issue.Path
	issues issue.List
}

// visit validates each struct that the validator has not reached. covered is
// how many more container levels it has entered; below zero, it was not here.
func (r *run) visit(s *shape.Shape, v reflect.Value, covered int) error {
	for s.Kind == shape.Pointer {
		if v.IsNil() {
			return nil
		}
		s, v = s.Elem, v.Elem()
	}
	switch {
	case r.issues.Full():
	case isRecord(v.Type()):
		return r.visitStruct(s, v, covered)
	case s.Kind == shape.List:
		for i := range v.Len() {
			if err := r.enter(issue.Index(i), s.Elem, v.Index(i), covered-1); err != nil {
				return err
			}
		}
	case s.Kind == shape.Map:
		for _, entry := range sortedEntries(v) {
			if err := r.enter(issue.Key(entry.name), s.Elem, entry.value, covered-1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) enter(step issue.Step, s *shape.Shape, v reflect.Value, covered int) error {
	r.path = append(r.path, step)
	err := r.visit(s, v, covered)
	r.path = r.path[:len(r.path)-1]
	return err
}

func (r *run) visitStruct(s *shape.Shape, v reflect.Value, covered int) error {
	if covered < 0 && v.CanInterface() {
		target := v
		if v.CanAddr() {
			target = v.Addr()
		}
		if err := r.checker.validate.StructCtx(r.ctx, target.Interface()); err != nil {
			failures, ok := errors.AsType[validator.ValidationErrors](err)
			if !ok {
				return fmt.Errorf("validating %v: %w", v.Type(), err)
			}
			r.report(s, v, failures)
		}
	}
	for _, f := range r.nested[s] {
		field, err := v.FieldByIndexErr(f.Go.Index)
		if err != nil {
			continue // behind a nil embedded pointer
		}
		if err := r.enter(issue.Key(f.Name), f.Shape, field, f.dives); err != nil {
			return err
		}
	}
	return nil
}

type entry struct {
	name  string
	value reflect.Value
}

func sortedEntries(m reflect.Value) []entry {
	entries := make([]entry, 0, m.Len())
	for key, value := range m.Seq2() {
		entries = append(entries, entry{keyName(key), value})
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	return entries
}
