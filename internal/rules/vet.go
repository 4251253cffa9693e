package rules

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/internal/shape"
)

// Vet returns an error for each rule in t that would make the validator panic,
// or that no value could pass. It looks at fields that do not travel too, since
// the validator runs their rules all the same.
func (c *Checker) Vet(t reflect.Type) []error {
	if c.tagNameErr != nil {
		return []error{shape.FieldError("", c.tagNameErr)}
	}
	var errs []error
	eachField(t, func(owner reflect.Type, field reflect.StructField, path string) bool {
		set := c.Of(field)
		for _, err := range c.vetSet(set, field.Type, owner) {
			errs = append(errs, shape.FieldError(path, err))
		}
		return !set.Skip
	})
	return errs
}

func (c *Checker) vetSet(set *Set, declared, owner reflect.Type) []error {
	t := shape.Indirect(declared)
	var errs []error
	for _, rule := range set.Rules {
		if err := c.vetRule(rule, t, owner); err != nil {
			errs = append(errs, err)
		}
	}
	if len(errs) == 0 && declared.Kind() == reflect.Pointer {
		if err := c.vetNil(set, declared, owner); err != nil {
			errs = append(errs, err)
		}
	}
	if set.Items != nil {
		errs = append(errs, c.vetDive(set, t, owner)...)
	}
	return errs
}

// vetDive vets the rules for the keys and items of t.
func (c *Checker) vetDive(set *Set, t, owner reflect.Type) []error {
	if c.standsIn(t) {
		return c.vetSet(set.Items, reflect.TypeFor[any](), owner)
	}
	if !isContainer(t) {
		return []error{fmt.Errorf(`validate rule "dive" does not apply to %v; use it on a slice, array or map`, t)}
	}
	var errs []error
	if set.Keys != nil {
		if t.Kind() != reflect.Map {
			return []error{fmt.Errorf(`validate rule "keys" does not apply to %v; use it on a map`, t)}
		}
		errs = c.vetSet(set.Keys, t.Key(), owner)
	}
	return append(errs, c.vetSet(set.Items, t.Elem(), owner)...)
}

// vetNil catches a rule after required_if and its kin. The validator stops at a
// nil pointer before any other first rule, but after these it runs the rest.
func (c *Checker) vetNil(set *Set, pointer, owner reflect.Type) error {
	if len(set.Rules) == 0 || !set.Rules[0].conditional() {
		return nil
	}
	condition := set.Rules[0]
	for _, rule := range set.Rules[1:] {
		if rule.Omits() {
			break
		}
		if rule.conditional() || !isBuiltIn(rule) {
			continue
		}
		if _, err := c.try(reflect.Zero(pointer), owner, condition.Text+","+rule.Text); err != nil {
			return fmt.Errorf(`validate rule %q cannot run on a nil pointer; put "omitempty" before it`, rule.Text)
		}
	}
	return nil
}

func (c *Checker) vetRule(rule Rule, t, owner reflect.Type) error {
	if len(rule.Either) > 0 {
		return c.vetAlternatives(rule.Either, t, owner)
	}
	if rule.Name == "keys" || rule.Name == "endkeys" {
		return errors.New(`validate rules for keys are written "dive,keys,...,endkeys"`)
	}
	if !knows(c.validate, rule) {
		return fmt.Errorf("unknown validate rule %q; correct it, or pass the validator that defines it in "+
			"Validation.Validator", rule.Text)
	}
	if rule.Steers() || !isBuiltIn(rule) {
		return nil // only the service knows what its own rules apply to
	}
	if err := c.vetSiblings(rule, t, owner); err != nil {
		return err
	}
	return c.vetType(rule, t, owner)
}

func (c *Checker) vetAlternatives(alternatives []Rule, t, owner reflect.Type) error {
	if i := slices.IndexFunc(alternatives, Rule.Steers); i >= 0 {
		return fmt.Errorf("validate rule %q cannot be an alternative; set it off with a comma", alternatives[i].Text)
	}
	for _, alternative := range alternatives {
		if err := c.vetRule(alternative, t, owner); err != nil {
			return err
		}
	}
	return nil
}

// vetSiblings checks the other fields that a rule reads.
func (c *Checker) vetSiblings(rule Rule, t, owner reflect.Type) error {
	// Between two kinds the validator fails every comparison but nefield.
	comparison, compares := rule.fieldComparison()
	needsOneKind := compares && comparison.Bounds()

	for _, name := range rule.siblings() {
		sibling, ok := siblingType(owner, name)
		if !ok {
			return fmt.Errorf("validate rule %q: %v has no field %s; use the field's Go name", rule.Text, owner, name)
		}
		kindsAreKnown := !c.standsIn(t) && !c.standsIn(sibling)
		if needsOneKind && kindsAreKnown && sibling.Kind() != t.Kind() {
			return fmt.Errorf("validate rule %q compares %v with %v, so no value passes; give both one type",
				rule.Text, t, sibling)
		}
	}
	return nil
}

// vetType checks that a built-in rule applies to a value of type t.
func (c *Checker) vetType(rule Rule, t, owner reflect.Type) error {
	if t.Kind() == reflect.Interface {
		return nil // each call brings its own type
	}
	if _, err := c.try(sample(t), owner, rule.Text); err != nil {
		return fmt.Errorf("validate rule %q does not apply to %v (%w); correct or remove it", rule.Text, t, err)
	}
	// Most rules for strings do not panic on another type. They test the text
	// that reflect makes of it, such as "<[]string Value>".
	if needsText(rule) && !isText(t) && !c.standsIn(t) {
		return fmt.Errorf(`validate rule %q applies to strings, not to %v; `+
			`remove it, or put "dive" before it for a list's items`, rule.Text, t)
	}
	return nil
}

// notOnlyForText lists the built-in rules that apply to more than strings,
// beside the comparisons and those that read other fields.
var notOnlyForText = []string{
	"required", "isdefault", "oneof", "noneof", "unique",
	"boolean", "numeric", "number", "latitude", "longitude", "port", "json", "luhn_checksum",
	"country_code", "eu_country_code", "iso3166_1_alpha_numeric", "iso3166_1_alpha_numeric_eu", "iso4217_numeric",
}

// needsText reports whether a built-in rule is one of the many for strings alone.
func needsText(rule Rule) bool {
	_, compares := rule.Comparison()
	return !compares && !rule.readsSiblings() && !slices.Contains(notOnlyForText, rule.Name)
}

// siblingType follows a path such as Inner.Items[0].Name from owner.
func siblingType(owner reflect.Type, path string) (reflect.Type, bool) {
	t := owner
	for part := range strings.SplitSeq(path, ".") {
		if t.Kind() == reflect.Interface {
			break // the rest depends on the value
		}
		if t.Kind() != reflect.Struct {
			return nil, false
		}
		name, _, _ := strings.Cut(part, "[")
		field, ok := t.FieldByName(name)
		if !ok {
			return nil, false
		}
		t = shape.Indirect(field.Type)
		for range strings.Count(part, "[") {
			if isContainer(t) {
				t = shape.Indirect(t.Elem())
			}
		}
	}
	return t, true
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
