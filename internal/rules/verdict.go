package rules

import (
	"reflect"
	"slices"
	"strings"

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

// Zero judges the zero value of a field, whatever its siblings hold. A rule whose
// verdict depends on the call counts as passed.
func (c *Checker) Zero(f *shape.Field) Verdict { return c.zero(c.Of(f), f.Go.Type, f.Owner) }

func (c *Checker) zero(set *Set, t, owner reflect.Type) Verdict {
	if set.Skip {
		return Skipped
	}
	if mayHoldNoValue(t) || c.standsIn(t) {
		return c.zeroOfUnseen(set, t, owner)
	}
	for _, rule := range set.Rules {
		switch {
		case rule.Name == "omitnil" && !isNilable(t):
		case rule.Steers():
			return Skipped
		case c.refuses(rule, reflect.Zero(t), owner):
			return Fails
		}
	}
	// Of the containers, only an array has items while it is zero.
	hasItems := t.Kind() == reflect.Array && t.Len() > 0
	if hasItems && set.Items != nil && c.zero(set.Items, t.Elem(), owner) == Fails {
		return Fails
	}
	return Passes
}

// zeroOfUnseen judges a nil, or what stands in for a zero value. With those, the
// order of the rules matters in ways that only the validator can tell, so it is
// given all the rules that it can run at load.
func (c *Checker) zeroOfUnseen(set *Set, t, owner reflect.Type) Verdict {
	var tag []string
	for i, rule := range set.Rules {
		switch {
		case !rule.dependsOnCall():
			tag = append(tag, rule.Text)
		case i > 0:
		case rule.runsOnNil:
			tag = append(tag, passesEvenNil)
		case mayHoldNoValue(t):
			return Fails // the validator fails a nil without running its first rule
		default:
			return Skipped
		}
	}
	if len(tag) == 0 {
		return Skipped
	}
	if t.Kind() == reflect.Interface {
		t = reflect.PointerTo(t) // a nil interface cannot be handed over as such, and a nil pointer fares alike
	}
	if failed, _ := c.try(reflect.Zero(t), owner, strings.Join(tag, ",")); failed {
		return Fails
	}
	return Skipped
}

// passesEvenNil is a rule that does nothing: a condition on no fields.
const passesEvenNil = "required_with"

// refuses reports whether rule fails for value in every call.
func (c *Checker) refuses(rule Rule, value reflect.Value, owner reflect.Type) bool {
	return !rule.dependsOnCall() && c.refusesAlone(rule, value, owner)
}

// refusesAlone reports whether rule fails for value outside any call.
func (c *Checker) refusesAlone(rule Rule, value reflect.Value, owner reflect.Type) bool {
	if rule.Steers() || rule.readsSiblings() {
		return false
	}
	// A custom rule that panics here may need a real call's context.
	failed, _ := c.try(value, owner, rule.Text)
	return failed
}

// SkipsZero reports whether the validator skips a "" or 0 in f, so that it may be
// read as f being left out, and whether a rule that it skips would have refused it.
func (c *Checker) SkipsZero(f *shape.Field) (skips, wouldRefuse bool) {
	for _, each := range c.All() {
		eachSkips, eachWouldRefuse := each.skipsZero(f)
		skips = skips || eachSkips
		wouldRefuse = wouldRefuse || eachWouldRefuse
	}
	return skips, wouldRefuse
}

func (c *Checker) skipsZero(f *shape.Field) (skips, wouldRefuse bool) {
	set := c.Of(f)
	omit := set.omitOfZero(f.Go.Type)
	if omit < 0 || !set.zeroMeansAbsent(omit, f) {
		return false, false
	}
	zero := reflect.Zero(shape.Indirect(f.Go.Type))
	skipped := set.Rules[omit+1:]
	return true, slices.ContainsFunc(skipped, func(r Rule) bool { return c.refusesAlone(r, zero, f.Owner) })
}

// Refusal returns a rule of f that refuses value in every call, if there is one.
func (c *Checker) Refusal(f *shape.Field, value reflect.Value) (Rule, bool) {
	for _, rule := range c.Of(f).Rules {
		// Whether a stand-in is empty, the value itself does not tell.
		if rule.Omits() && (rule.onStandIn || isOmitted(rule, value)) {
			break
		}
		if c.refuses(rule, value, f.Owner) {
			return rule, true
		}
	}
	if c.binding != nil {
		return c.binding.Refusal(f, value)
	}
	return Rule{}, false
}

// isOmitted reports whether a rule such as omitempty may let value past the rest.
func isOmitted(omit Rule, value reflect.Value) bool {
	if omit.Name != "omitzero" {
		return value.IsZero()
	}
	value = reflect.Indirect(value)
	return !value.IsValid() || value.IsZero() || (isContainer(value.Type()) && value.Len() == 0)
}
