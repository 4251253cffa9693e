package rules

import (
	"reflect"
	"slices"

	"github.com/mcproc/mcproc/internal/shape"
)

// Verdict is what a field's own rules make of its zero value.
type Verdict int

// The verdicts.
const (
	Passes  Verdict = iota // the fields of a struct are still to be checked
	Skipped                // nothing further is checked
	Fails
)

// Zero judges the zero value of a field, whatever its siblings hold.
func (c *Checker) Zero(f *shape.Field) Verdict { return c.zero(c.Of(f.Go), f.Go.Type, f.Owner) }

func (c *Checker) zero(set *Set, t, owner reflect.Type) Verdict {
	isNil := t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface
	for _, rule := range set.Rules {
		switch {
		case rule.Name == "omitnil" && !isNil && t.Kind() != reflect.Slice && t.Kind() != reflect.Map:
		case rule.Steers(), rule.Name == "skip_unless", rule.Name == "isdefault":
			return Skipped
		case rule.conditional():
		case rule.Name == "required", isNil, c.refuses(rule, reflect.Zero(t), owner):
			return Fails
		}
	}
	if set.Skip {
		return Skipped
	}
	if set.Items != nil && t.Kind() == reflect.Array && t.Len() > 0 && c.zero(set.Items, t.Elem(), owner) == Fails {
		return Fails
	}
	return Passes
}

// refuses reports whether rule fails for value, whatever its siblings hold.
func (c *Checker) refuses(rule Rule, value reflect.Value, owner reflect.Type) bool {
	if rule.Steers() || len(rule.siblings()) > 0 {
		return false
	}
	// A custom rule that panics here may need a real call's context.
	failed, _ := c.fails(value, owner, rule.Text)
	return failed
}

// SkipsZero reports whether the validator skips a "" or 0 in f, and whether a
// rule that it skips would have refused it.
func (c *Checker) SkipsZero(f *shape.Field) (skips, wouldRefuse bool) {
	rules := c.Of(f.Go).Rules
	at := slices.IndexFunc(rules, func(r Rule) bool {
		return r.Name == "omitzero" || r.Name == "omitempty" && f.Go.Type.Kind() != reflect.Pointer
	})
	if at < 0 {
		return false, false
	}
	zero := reflect.Zero(shape.Indirect(f.Go.Type))
	return true, slices.ContainsFunc(rules[at+1:], func(r Rule) bool { return c.refuses(r, zero, f.Owner) })
}

// Refusal returns the built-in rule of f that refuses value, if there is one.
func (c *Checker) Refusal(f *shape.Field, value reflect.Value) (Rule, bool) {
	for _, rule := range c.Of(f.Go).Rules {
		if rule.Name == "skip_unless" || rule.Omits() && value.IsZero() {
			break
		}
		if isBuiltIn(rule) && c.refuses(rule, value, f.Owner) {
			return rule, true
		}
	}
	return Rule{}, false
}
