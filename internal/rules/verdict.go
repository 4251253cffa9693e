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
	if set.Skip {
		return Skipped
	}
	for _, rule := range set.Rules {
		if verdict := c.zeroUnder(rule, t, owner); verdict != Passes {
			return verdict
		}
	}
	// Of the containers, only an array has items while it is zero.
	hasItems := t.Kind() == reflect.Array && t.Len() > 0
	if hasItems && set.Items != nil && c.zero(set.Items, t.Elem(), owner) == Fails {
		return Fails
	}
	return Passes
}

// zeroUnder judges the zero value of t by one rule.
func (c *Checker) zeroUnder(rule Rule, t, owner reflect.Type) Verdict {
	// The validator fails a nil pointer or interface without running the rule.
	holdsNoValue := t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface
	isNil := holdsNoValue || t.Kind() == reflect.Slice || t.Kind() == reflect.Map

	switch {
	case rule.Name == "omitnil" && !isNil:
		return Passes
	case rule.Steers(), rule.MaySkip(), rule.Name == "isdefault":
		return Skipped
	case rule.conditional():
		return Passes
	case rule.Name == "required", holdsNoValue, c.refuses(rule, reflect.Zero(t), owner):
		return Fails
	}
	return Passes
}

// refuses reports whether rule fails for value, whatever its siblings hold.
func (c *Checker) refuses(rule Rule, value reflect.Value, owner reflect.Type) bool {
	if rule.Steers() || rule.readsSiblings() {
		return false
	}
	// A custom rule that panics here may need a real call's context.
	failed, _ := c.try(value, owner, rule.Text)
	return failed
}

// SkipsZero reports whether the validator skips a "" or 0 in f, and whether a
// rule that it skips would have refused it.
func (c *Checker) SkipsZero(f *shape.Field) (skips, wouldRefuse bool) {
	rules := c.Of(f.Go).Rules
	isPointer := f.Go.Type.Kind() == reflect.Pointer
	omit := slices.IndexFunc(rules, func(r Rule) bool { return r.OmitsZero(isPointer) })
	if omit < 0 {
		return false, false
	}
	zero := reflect.Zero(shape.Indirect(f.Go.Type))
	skipped := rules[omit+1:]
	return true, slices.ContainsFunc(skipped, func(r Rule) bool { return c.refuses(r, zero, f.Owner) })
}

// Refusal returns the built-in rule of f that refuses value, if there is one.
func (c *Checker) Refusal(f *shape.Field, value reflect.Value) (Rule, bool) {
	for _, rule := range c.Of(f.Go).Rules {
		omitted := rule.Omits() && value.IsZero()
		if omitted || rule.MaySkip() {
			break
		}
		if isBuiltIn(rule) && c.refuses(rule, value, f.Owner) {
			return rule, true
		}
	}
	return Rule{}, false
}
