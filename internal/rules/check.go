package rules

import (
	"context"
	"errors"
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
	issues, err := p.find(ctx, value)
	if err != nil {
		return err
	}
	if p.binding != nil {
		more, err := p.binding.find(ctx, value)
		if err != nil {
			return err
		}
		issues = merge(issues, more)
	}
	if p.formats != nil {
		issues = merge(issues, p.formats.find(value))
	}
	return issues.Err()
}

// find runs the rules of one validator.
func (p *Plan) find(ctx context.Context, value reflect.Value) (issue.List, error) {
	if !p.ruled {
		return nil, nil
	}
	r := run{Plan: p, ctx: ctx}
	err := safe.Do(func() error { return r.visit(p.root, value, notCovered) })
	return r.issues, err
}

// merge adds the issues that are new, as two tags often hold the same rule.
func merge(issues, more issue.List) issue.List {
	for _, candidate := range more {
		isSame := func(known issue.Issue) bool {
			return known.Advice == candidate.Advice && slices.Equal(known.Path, candidate.Path)
		}
		if !slices.ContainsFunc(issues, isSame) {
			issues.Add(candidate.Path, candidate.Advice)
		}
	}
	return issues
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
	err := guard(func() error { return r.checker.validate.StructCtx(r.ctx, target.Interface()) })
	if err == nil {
		return nil
	}
	start := cursor{shape: s, value: v, path: r.path, keys: keyIndexes{}}
	relative := func(namespace string) string { return namespaceIn(v.Type(), namespace) }
	if _, ended := errors.AsType[validator.ValidationErrors](err); ended {
		return r.settle(start, err, relative)
	}

	// A rule panicked. A second run finds where, and leaves out the fields that do
	// not travel, since their rules may refuse no call in this way either.
	last := start
	skip := func(namespace []byte) bool {
		at, mendable := start.follow(relative(string(namespace)))
		if mendable {
			last = at
		}
		return !mendable
	}
	err = guard(func() error { return r.checker.validate.StructFilteredCtx(r.ctx, target.Interface(), skip) })
	if errors.Is(err, errMisfit) {
		return r.settle(last, err, relative)
	}
	return r.settle(start, err, relative)
}

// unfit is the advice for a value that a rule cannot be run on.
const unfit = "holds a value of a type that its rules do not allow; see the descriptions in the schema"

// settle turns the result of a run of the validator into issues, and returns what
// is the server's fault. relative gives a failure's namespace as seen from start.
func (r *run) settle(start cursor, err error, relative func(string) string) error {
	if errors.Is(err, errMisfit) {
		r.issues.Add(start.path, unfit)
		return nil
	}
	if failures, ok := errors.AsType[validator.ValidationErrors](err); ok {
		return r.report(start, failures, relative)
	}
	return err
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
