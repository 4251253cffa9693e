package rules

// A rule on a field that travels may read one that does not, as eqfield=ID does
// with a read-only ID. That field holds nothing of the caller's, so a comparison
// with it is excused. A condition, as in excluded_unless=Role admin, still holds:
// a caller can always meet it, and it may be all that guards the field.

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc/internal/shape"
)

// isExcused reports whether a failure of r refuses no call.
func (r Rule) isExcused() bool {
	if len(r.Either) > 0 {
		return slices.ContainsFunc(r.Either, Rule.isExcused)
	}
	return r.readsWithheld && !r.conditional()
}

// markWithheld notes the rules of f that read a field which does not travel. set
// is for a value of shape s in f.
func markWithheld(set *Set, f *shape.Field, s *shape.Shape) {
	if set == nil {
		return
	}
	for i := range set.Rules {
		set.Rules[i].mark(func(r *Rule) { r.readsWithheld = readsWithheld(*r, f, s) })
	}
	markWithheld(set.Keys, f, nil)
	markWithheld(set.Items, f, itemsOf(s))
}

// itemsOf returns the shape of the items of a list or map, or else nil.
func itemsOf(s *shape.Shape) *shape.Shape {
	if s == nil {
		return nil
	}
	s = s.Deref()
	if s.Kind != shape.List && s.Kind != shape.Map {
		return nil
	}
	return s.Elem
}

func readsWithheld(rule Rule, f *shape.Field, s *shape.Shape) bool {
	keysItems := rule.Name == "unique" && rule.Param != "" && rule.HasKeywords() && itemsOf(s) != nil
	if keysItems && s.Deref().Kind == shape.List {
		return !travelsIn(itemsOf(s), rule.Param)
	}
	embedding := f.Go.Index[:len(f.Go.Index)-1]
	return slices.ContainsFunc(rule.siblings(), func(path string) bool {
		return !travels(f.Parent, embedding, f.Owner, path)
	})
}

// travelsIn is travels for the struct that s is or holds. Any other shape, such
// as that of a type which decodes itself, may fill every field.
func travelsIn(s *shape.Shape, path string) bool {
	for strings.HasPrefix(path, "[") && s != nil {
		_, path, _ = strings.Cut(path, "]")
		path = strings.TrimPrefix(path, ".")
		s = itemsOf(s)
	}
	if s == nil || s.Deref().Kind != shape.Struct {
		return true
	}
	return travels(s.Deref(), nil, s.Deref().Type, path)
}

// travels reports whether a path of Go names, such as Items[0].ID, leads to a
// field that travels. It starts in owner, which struct s embeds at that index.
func travels(s *shape.Shape, embedding []int, owner reflect.Type, path string) bool {
	name, rest := cutName(path)
	goField, ok := owner.FieldByName(name)
	if !ok {
		return true // the path has ended, or Vet reports it
	}
	index := slices.Concat(embedding, goField.Index)
	f := fieldAt(s.Fields, index)
	rest = strings.TrimPrefix(rest, ".")
	switch {
	case f == nil:
		return false
	case len(f.Go.Index) > len(index):
		return travels(s, index, shape.Indirect(goField.Type), rest)
	}
	return travelsIn(f.Shape, rest)
}

// ruleAt finds a rule that failed among those of the field at the cursor. rest is
// what the validator would have gone on to. It reports false unless the rule reads
// a field that does not travel.
func (r *run) ruleAt(at *cursor, failure validator.FieldError) (rule Rule, rest *Set, ok bool) {
	if at.field == nil {
		return Rule{}, nil, false
	}
	set := r.withheldReaders[at.field]
	for level := at.dives; level > 0 && set != nil; level-- {
		if level == 1 && set.Keys != nil && at.isKey(failure.Value()) {
			set = set.Keys
		} else {
			set = set.Items
		}
	}
	if set == nil {
		return Rule{}, nil, false
	}
	failed := r.checker.ruleOf(failure)
	i := slices.IndexFunc(set.Rules, failed.sameAs)
	if i < 0 || !set.Rules[i].readsWithheld {
		return Rule{}, nil, false
	}
	return set.Rules[i], &Set{Rules: set.Rules[i+1:], Keys: set.Keys, Items: set.Items}, true
}

// resume runs the rest of a value's rules after one that is excused. The validator
// stops at the first that fails, so without this they would be excused too.
func (r *run) resume(at cursor, failure validator.FieldError, rest *Set) error {
	// An empty tag would not reach the fields of a struct.
	tag := cmp.Or(strings.Join(rest.entries(), ","), "omitempty")
	value := at.value
	if at.isKey(failure.Value()) {
		value = at.key
	}
	if !value.CanInterface() || !at.parent.CanInterface() {
		r.issues.Add(at.path, unfit) // the rest cannot run, so it cannot pass
		return nil
	}

	name := ""
	err := guard(func() error {
		if isRecord(shape.Indirect(value.Type())) && !r.checker.standsIn(value.Type()) {
			name = "value" // without a key the validator ignores a struct's tag
			return r.checker.validate.VarWithKeyCtx(r.ctx, name, value.Interface(), tag)
		}
		return r.checker.validate.VarWithValueCtx(r.ctx, value.Interface(), at.parent.Interface(), tag)
	})
	return r.settle(at, err, func(namespace string) string {
		return strings.TrimPrefix(strings.TrimPrefix(namespace, name), ".")
	})
}

// isUnfilled reports whether a failure is of a field that a converted type keeps
// from callers by a tag or Fields, that its wire type lacks, and that its Convert function
// left empty. No caller could mend that.
func (c *cursor) isUnfilled(failure validator.FieldError) bool {
	if !c.converted || (!c.secret && !c.lost) || !c.unsent {
		return false
	}
	value := reflect.ValueOf(failure.Value())
	return !value.IsValid() || value.IsZero()
}
