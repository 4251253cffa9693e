package rules

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/internal/shape"
	"github.com/mcproc/mcproc/internal/warning"
)

// Vet looks for rules in t that would make the validator panic, or that no value
// could pass. It looks at fields that do not travel too, since the validator runs
// their rules all the same.
//
// A fault in a field's own tag is an error. One that comes by an alias or a map
// rule, which many types may share, is a warning.
func (c *Checker) Vet(t reflect.Type) (errs []error, warnings []warning.Warning) {
	errs, warnings = c.vet(t)
	if c.binding == nil {
		return errs, warnings
	}
	bindingErrs, bindingWarnings := c.binding.vet(t)
	for _, err := range bindingErrs {
		errs = append(errs, fmt.Errorf("%w (the rule is in a binding tag)", err))
	}
	return errs, append(warnings, bindingWarnings...)
}

func (c *Checker) vet(t reflect.Type) (errs []error, warnings []warning.Warning) {
	if c.tagNameErr != nil {
		return []error{shape.FieldError("", c.tagNameErr)}, nil
	}
	eachField(t, func(owner reflect.Type, field reflect.StructField, path string) bool {
		v := vetting{Checker: c, owner: owner}
		set := c.declared(owner, field)
		if !set.Skip {
			v.vetField(set, field)
		}
		for _, err := range v.errs {
			errs = append(errs, shape.FieldError(path, err))
		}
		for _, doubt := range v.doubts {
			text := shape.FieldError(path, doubt).Error()
			warnings = append(warnings, warning.Warning{Kind: "a rule does not fit its field", Text: text})
		}
		return !set.Skip && !set.hasStandIn && !set.undived
	})
	return errs, warnings
}

// vetting is the look at one field.
type vetting struct {
	*Checker
	owner  reflect.Type
	errs   []error
	doubts []error
}

// note records err, if it is not nil, as an error or as a mere doubt.
func (v *vetting) note(err error, isDoubt bool) {
	switch {
	case err == nil:
	case isDoubt:
		v.doubts = append(v.doubts, err)
	default:
		v.errs = append(v.errs, err)
	}
}

func (v *vetting) vetField(set *Set, field reflect.StructField) {
	tag, isMapRule := v.tagOf(v.owner, field)
	if tag == "" {
		return
	}
	if v.isCircular(tag, nil) {
		v.note(fmt.Errorf("an alias in the validate rules %q stands for itself; correct it", tag), false)
		return
	}
	for rule := range set.all {
		v.note(v.vetSyntax(*rule), false)
	}
	if len(v.errs) == 0 && !knows(v.validate, tag) {
		v.note(errKeysMisplaced, false)
	}
	if len(v.errs) == 0 {
		divesIndirectly := isMapRule || !slices.Contains(strings.Split(tag, ","), "dive")
		v.vetSet(set, field.Type, divesIndirectly)
	}
}

var errKeysMisplaced = errors.New(`validate rules for keys are written "dive,keys,...,endkeys"`)

// vetSyntax checks that the validator can read a rule.
func (v *vetting) vetSyntax(rule Rule) error {
	for _, alternative := range rule.Either {
		if alternative.Steers() {
			return fmt.Errorf("validate rule %q cannot be an alternative; set it off with a comma", alternative.Text)
		}
		if err := v.vetSyntax(alternative); err != nil {
			return err
		}
	}
	if rule.Name == "keys" || rule.Name == "endkeys" {
		return errKeysMisplaced
	}
	if !knows(v.validate, rule.Text) {
		return fmt.Errorf("unknown validate rule %q; correct it, or pass the validator that defines it in "+
			"Validation.Validator", rule.Text)
	}
	return nil
}

// vetSet checks that rules fit the type that they are on.
func (v *vetting) vetSet(set *Set, declared reflect.Type, divesIndirectly bool) {
	t := shape.Indirect(declared)
	earlierErrs := len(v.errs)
	for _, rule := range set.Rules {
		v.vetRule(rule, t, rule.indirect)
	}
	if len(v.errs) == earlierErrs && declared.Kind() == reflect.Pointer {
		v.vetNil(set, declared)
	}
	switch {
	case set.Items == nil:
	case t.Kind() == reflect.Interface || v.standsIn(declared):
		v.vetSet(set.Items, reflect.TypeFor[any](), divesIndirectly)
	case !isContainer(t):
		err := fmt.Errorf(`validate rule "dive" does not apply to %v; use it on a slice, array or map`, t)
		v.note(err, divesIndirectly || v.isServicesType(t))
	case set.Keys != nil && t.Kind() != reflect.Map:
		err := fmt.Errorf(`validate rule "keys" does not apply to %v; use it on a map`, t)
		v.note(err, divesIndirectly || v.isServicesType(t))
	default:
		if set.Keys != nil {
			v.vetSet(set.Keys, t.Key(), divesIndirectly)
		}
		v.vetSet(set.Items, t.Elem(), divesIndirectly)
	}
}

// isServicesType reports whether t could have a type function that the service
// has yet to register. A rule that does not fit such a type is only doubted.
func (c *Checker) isServicesType(t reflect.Type) bool { return c.own && t.PkgPath() != "" }

// vetNil catches a rule after required_if and its kin. The validator stops at a
// nil pointer before any other first rule, but after these it runs the rest.
func (v *vetting) vetNil(set *Set, pointer reflect.Type) {
	if len(set.Rules) == 0 || !set.Rules[0].runsOnNil {
		return
	}
	first := set.Rules[0]
	for _, rule := range set.Rules[1:] {
		if rule.Omits() {
			return
		}
		if rule.conditional() || rule.custom {
			continue
		}
		if _, err := v.try(reflect.Zero(pointer), v.owner, passesEvenNil+","+rule.Text); err != nil {
			err = fmt.Errorf(`validate rule %q cannot run on a nil pointer; put "omitempty" before it`, rule.Text)
			v.note(err, rule.indirect || first.indirect || first.custom || len(first.Either) > 0)
			return
		}
	}
}

func (v *vetting) vetRule(rule Rule, t reflect.Type, isDoubt bool) {
	for _, alternative := range rule.Either {
		v.vetRule(alternative, t, isDoubt)
	}
	if len(rule.Either) > 0 || rule.Steers() || rule.custom {
		return // only the service knows what its own rules apply to
	}
	if v.vetSiblings(rule, t, isDoubt) {
		v.vetType(rule, t, isDoubt)
	}
}

// vetSiblings reports whether the other fields that a rule reads are sound.
func (v *vetting) vetSiblings(rule Rule, t reflect.Type, isDoubt bool) bool {
	// Between two kinds the validator fails every comparison but nefield.
	comparison, compares := rule.fieldComparison()
	needsOneKind := compares && comparison.Bounds()

	for _, name := range rule.siblings() {
		sibling, ok := declaredSibling(v.owner, name)
		if !ok {
			err := fmt.Errorf("validate rule %q: %v has no field %s; use the field's Go name", rule.Text, v.owner, name)
			v.note(err, isDoubt)
			return false
		}
		sibling = shape.Indirect(sibling)
		kindsAreKnown := v.isSeenAsItself(t) && v.isSeenAsItself(sibling)
		if needsOneKind && kindsAreKnown && sibling.Kind() != t.Kind() {
			err := fmt.Errorf("validate rule %q compares %v with %v, so no value passes; give both one type",
				rule.Text, t, sibling)
			v.note(err, isDoubt || v.isServicesType(t) || v.isServicesType(sibling))
			return false
		}
	}
	return true
}

// isSeenAsItself reports whether a rule on a t, or on a pointer to one, sees a t.
func (c *Checker) isSeenAsItself(t reflect.Type) bool {
	return t.Kind() != reflect.Interface && !c.standsIn(reflect.PointerTo(t))
}

// vetType checks that a built-in rule applies to a value of type t.
func (v *vetting) vetType(rule Rule, t reflect.Type, isDoubt bool) {
	if !v.isSeenAsItself(t) {
		return // each call brings its own type
	}
	// JSON has no such map, so it is a wrapper like nullable.Nullable.
	if t.Kind() == reflect.Map && t.Key().Kind() == reflect.Bool && rule.Param != "" && !rule.conditional() {
		err := fmt.Errorf("validate rule %q sees the map that %v is made of, and not the value in it; "+
			"check the value in the handler", rule.Text, t)
		v.note(err, true)
		return
	}
	if err := v.trySample(rule, t); err != nil {
		v.note(fmt.Errorf("validate rule %q does not apply to %v (%w); correct or remove it", rule.Text, t, err), isDoubt)
		return
	}
	if rule.misreads(t) {
		err := fmt.Errorf(`validate rule %q applies to strings, not to %v; `+
			`remove it, or put "dive" before it for a list's items`, rule.Text, t)
		v.note(err, isDoubt || isStringer(t) || v.isServicesType(t))
	}
}

// trySample returns the panic of a rule on a value of type t, if there is one.
func (v *vetting) trySample(rule Rule, t reflect.Type) error {
	if rule.Name == "unique" && isRecord(t) && rule.readsSiblings() {
		return nil // it needs the parent, which try cannot give to a struct
	}
	_, err := v.try(sample(t), v.owner, rule.Text)
	return err
}

// sample returns a value on which a rule runs in full: unique needs an item.
func sample(t reflect.Type) reflect.Value {
	if t.Kind() != reflect.Slice {
		return reflect.Zero(t)
	}
	list := reflect.MakeSlice(t, 1, 1)
	if t.Elem().Kind() == reflect.Pointer {
		list.Index(0).Set(reflect.New(t.Elem().Elem()))
	}
	return list
}
