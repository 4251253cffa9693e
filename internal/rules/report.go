package rules

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/shape"
)

// fault is a failure that a caller can mend, at its place.
type fault struct {
	validator.FieldError
	at   cursor
	rule Rule // unset until advice is given, unless it reads what does not travel
}

// report turns the validator's failures into issues. It visits maps in random
// order, so of a flood the twenty that sort first are taken.
func (r *run) report(start cursor, failures validator.ValidationErrors, relative func(string) string) error {
	var first []fault
	for _, failure := range failures {
		rank, _ := slices.BinarySearchFunc(first, failure.StructNamespace(), compareNamespace)
		if rank == issue.Max {
			continue
		}
		at, mendable := start.follow(relative(failure.StructNamespace()))
		if !mendable || at.isUnfilled(failure) {
			continue
		}
		rule, rest, readsWithheld := r.ruleAt(&at, failure)
		if readsWithheld && rule.isExcused() {
			if err := r.resume(at, failure, rest); err != nil {
				return err
			}
			continue
		}
		first = slices.Insert(first, rank, fault{failure, at, rule})
		first = first[:min(len(first), issue.Max)]
	}
	for _, f := range first {
		r.issues.Add(f.at.path, r.checker.advice(f))
	}
	return nil
}

// compareNamespace puts shorter ones first, so that [9] comes before [10].
func compareNamespace(f fault, other string) int {
	own := f.StructNamespace()
	return cmp.Or(cmp.Compare(len(own), len(other)), cmp.Compare(own, other))
}

// advice says what the caller should send instead.
func (c *Checker) advice(f fault) string {
	if f.rule.readsWithheld {
		return demand(f.rule) // its condition is none of the caller's business
	}
	rule := c.ruleOf(f)
	absent := isAbsent(reflect.ValueOf(f.Value()))
	isUnnamed := f.at.secret || (f.at.lost && f.at.shape == nil)
	if isUnnamed && (absent || rule.readsSiblings()) {
		return "is not a valid value; see its description in the schema" // the rest would speak of unknown keys
	}
	if absent && !rule.conditional() {
		return "is required"
	}
	phrase := cmp.Or(Phrase(rule, cmp.Or(f.Type(), reflect.TypeFor[any]()), f.at.owner()), byName(rule))
	if f.at.isKey(f.Value()) {
		return "as a key, " + phrase
	}
	if rule.conditional() || rule.Name == "required" || rule.Name == "unique" {
		return phrase // the value would add nothing
	}
	if sent := c.sent(f, rule); sent != "" {
		return phrase + ", got " + sent
	}
	return phrase
}

// ruleOf returns the rule that failed. The validator gives alternatives whole, but
// any other rule as a name and a parameter apart.
func (c *Checker) ruleOf(failure validator.FieldError) Rule {
	text := cmp.Or(failure.ActualTag(), failure.Tag())
	if _, isBuiltIn := builtIns().aliases[failure.Tag()]; isBuiltIn && !c.hasOwnAlias(failure.Tag()) {
		return parseRule(failure.Tag())
	}
	rule := parseRule(text)
	if len(rule.Either) == 0 && failure.Param() != "" {
		rule.Param = failure.Param()
		rule.Text = rule.Name + "=" + rule.Param
	}
	return c.resolve(rule)
}

// sent says what the caller sent, as rule sees it. It returns "" unless the value
// that failed is known to be that. What a Convert function, an unmarshaler or a
// type function made of it may be anything that the service knows.
func (c *Checker) sent(f fault, rule Rule) string {
	if f.at.lost || f.at.shape == nil || !f.at.value.IsValid() {
		return ""
	}
	value := f.at.value
	for mayHoldNoValue(value.Type()) && !value.IsNil() {
		value = value.Elem()
	}
	if !isShownAsSent(f.at.shape.Deref(), value) {
		return ""
	}
	if c.standsIn(f.at.value.Type()) {
		return describeLength(rule, reflect.ValueOf(f.Value()))
	}
	return describe(rule, value)
}

// isShownAsSent reports whether v, of shape s, shows no more than its JSON did.
func isShownAsSent(s *shape.Shape, v reflect.Value) bool {
	switch s.Kind {
	case shape.Converted:
		return v.Type() == reflect.TypeFor[time.Duration]() // every wire form of it says the same
	case shape.Opaque:
		return false
	case shape.Text:
		_, marshals := marshalText(v)
		return marshals
	}
	return true
}

func isAbsent(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return v.IsNil()
	}
	return !v.IsValid()
}

// describe shows v as rule sees it. It returns "" if that cannot be done briefly.
func describe(rule Rule, v reflect.Value) string {
	if text, ok := marshalText(v); ok {
		return issue.Quote(text)
	}
	if length := describeLength(rule, v); length != "" {
		return length
	}
	switch {
	case v.Kind() == reflect.String:
		return issue.Quote(v.String())
	case isNumeric(v.Type()) || v.Kind() == reflect.Bool:
		return issue.Excerpt(fmt.Sprint(v))
	}
	return ""
}

// describeLength returns the length of v, if that is what rule counts, or else "".
func describeLength(rule Rule, v reflect.Value) string {
	comparison, compares := rule.Comparison()
	switch {
	case !compares || comparison.ComparesText(v.Type()):
		return ""
	case v.Kind() == reflect.String:
		return strconv.Itoa(utf8.RuneCountInString(v.String()))
	case isContainer(v.Type()):
		return strconv.Itoa(v.Len())
	}
	return ""
}
