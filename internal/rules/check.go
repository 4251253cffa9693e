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

// Check returns an [issue.List] if value breaks a rule. Any other error is the
// server's fault.
func (p *Plan) Check(ctx context.Context, value reflect.Value) error {
	if !p.ruled {
		return nil
	}
	r := run{Plan: p, ctx: ctx}
	err := safe.Do(func() error { return r.visit(p.root, value, notCovered) })
	if err == nil {
		return r.issues.Err()
	}
	if p.untyped && isTypeMismatch(err) {
		const advice = "holds a value of a type that its rules do not allow; see the descriptions in the schema"
		return issue.List{{Advice: advice}}
	}
	return err
}

// run is the check of one value.
type run struct {
	*Plan
	ctx    context.Context
	path   issue.Path
	issues issue.List
}

// notCovered, or less, says that the validator has not been to a value.
const notCovered = -1

// visit validates each struct that the validator has not reached. covered is
// how many more container levels it has entered from here.
func (r *run) visit(s *shape.Shape, v reflect.Value, covered int) error {
	if r.issues.Full() {
		return nil
	}
	for s.Kind == shape.Pointer {
		if v.IsNil() {
			return nil
		}
		s = s.Elem
		v = v.Elem()
	}
	switch {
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
	if covered <= notCovered && v.CanInterface() {
		if err := r.validateStruct(s, v); err != nil {
			return err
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

func (r *run) validateStruct(s *shape.Shape, v reflect.Value) error {
	target := v
	if v.CanAddr() {
		target = v.Addr() // spares a copy, and lets rules reach pointer methods
	}
	err := r.checker.validate.StructCtx(r.ctx, target.Interface())
	if err == nil {
		return nil
	}
	failures, ok := errors.AsType[validator.ValidationErrors](err)
	if !ok {
		return fmt.Errorf("validating %v: %w", v.Type(), err)
	}
	r.report(s, v, failures)
	return nil
}

type entry struct {
	name  string
	value reflect.Value
}

// sortedEntries makes the same input give the same issues, however many it has.
func sortedEntries(m reflect.Value) []entry {
	entries := make([]entry, 0, m.Len())
	for key, value := range m.Seq2() {
		entries = append(entries, entry{keyName(key), value})
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	return entries
}
