package rules

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
)

// Vet returns an error for each rule in t that would make the validator panic,
// or that no value could pass.
func (c *Checker) Vet(t reflect.Type) []error {
	var errs []error
	eachField(t, "", map[reflect.Type]bool{}, func(owner reflect.Type, field reflect.StructField, path string) bool {
		set := c.Of(field)
		for _, err := range c.vetSet(set, field.Type, owner) {
			errs = append(errs, shape.FieldError(path, err))
		}
		return !set.Skip
	})
	return errs
}

// eachField visits the fields that the validator can reach from t, whether or
// not JSON sees them. It enters a field's type if visit returns true.
func eachField(t reflect.Type, path string, seen map[reflect.Type]bool,
	visit func(owner reflect.Type, field reflect.StructField, path string) bool,
) {
	if seen[t] {
		return
	}
	seen[t] = true
	if t.Kind() == reflect.Pointer || isContainer(t) {
		eachField(t.Elem(), path, seen, visit)
	}
	if !isRecord(t) {
		return
	}
	for field := range t.Fields() {
		at := path
		if !field.Anonymous {
			at = shape.Join(path, jsonName(field))
		}
		if (field.IsExported() || field.Anonymous) && visit(t, field, at) {
			eachField(field.Type, at, seen, visit)
		}
	}
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	if name == "-" {
		return field.Name
	}
	return cmp.Or(name, field.Name)
}

func isContainer(t reflect.Type) bool {
	return t.Kind() == reflect.Slice || t.Kind() == reflect.Array || t.Kind() == reflect.Map
}

// isRecord reports whether the validator looks at t's fields.
func isRecord(t reflect.Type) bool { return t.Kind() == reflect.Struct && !isTime(t) }

func isTime(t reflect.Type) bool { return t.ConvertibleTo(reflect.TypeFor[time.Time]()) }

func (c *Checker) vetSet(set *Set, declared, owner reflect.Type) []error {
	t := shape.Indirect(declared)
	var errs []error
	for _, rule := range set.Rules {
		if err := c.vetRule(rule, t, owner); err != nil {
			errs = append(errs, err)
		}
	}
	if len(errs) == 0 && declared.Kind() == reflect.Pointer {
		errs = c.vetNil(set, declared, owner)
	}
	switch {
	case set.Items == nil:
	case c.standsIn(t):
		errs = append(errs, c.vetSet(set.Items, reflect.TypeFor[any](), owner)...)
	case !isContainer(t):
		errs = append(errs, fmt.Errorf(`validate rule "dive" does not apply to %v; use it on a slice, array or map`, t))
	case set.Keys != nil && t.Kind() != reflect.Map:
		errs = append(errs, fmt.Errorf(`validate rule "keys" does not apply to %v; use it on a map`, t))
	default:
		if set.Keys != nil {
			errs = append(errs, c.vetSet(set.Keys, t.Key(), owner)...)
		}
		errs = append(errs, c.vetSet(set.Items, t.Elem(), owner)...)
	}
	return errs
}

// vetNil catches a rule after required_if and its kin, which validator also
// runs on a nil pointer.
func (c *Checker) vetNil(set *Set, pointer, owner reflect.Type) []error {
	if len(set.Rules) < 2 || !set.Rules[0].conditional() {
		return nil
	}
	for _, rule := range set.Rules[1:] {
		if rule.Omits() {
			break
		}
		if !rule.conditional() && isBuiltIn(rule) {
			if _, err := c.fails(reflect.Zero(pointer), owner, set.Rules[0].Text+","+rule.Text); err != nil {
				return []error{fmt.Errorf(`validate rule %q cannot run on a nil pointer; put "omitempty" before it`, rule.Text)}
			}
		}
	}
	return nil
}

func (c *Checker) vetRule(rule Rule, t, owner reflect.Type) error {
	if len(rule.Either) > 0 {
		var errs []error
		for _, alternative := range rule.Either {
			if alternative.Steers() {
				return fmt.Errorf("validate rule %q cannot be an alternative; set it off with a comma", alternative.Text)
			}
			errs = append(errs, c.vetRule(alternative, t, owner))
		}
		return cmp.Or(errs...)
	}
	switch {
	case rule.Name == "keys" || rule.Name == "endkeys":
		return errors.New(`validate rules for keys are written "dive,keys,...,endkeys"`)
	case !knows(c.validate, rule):
		return fmt.Errorf("unknown validate rule %q; correct it, or pass the validator that defines it in Validation.Validator", rule.Text)
	case rule.Steers() || !isBuiltIn(rule):
		return nil
	}
	for _, name := range rule.siblings() {
		sibling, ok := siblingType(owner, name)
		if !ok {
			return fmt.Errorf("validate rule %q: %v has no field %s; use the field's Go name", rule.Text, owner, name)
		}
		operator, compares := rule.fieldComparison()
		if compares && operator != "ne" && sibling.Kind() != t.Kind() && !c.standsIn(t) && !c.standsIn(sibling) {
			return fmt.Errorf("validate rule %q compares %v with %v, so no value passes; give both one type", rule.Text, t, sibling)
		}
	}
	if t.Kind() == reflect.Interface {
		return nil
	}
	if _, err := c.fails(sample(t), owner, rule.Text); err != nil {
		return fmt.Errorf("validate rule %q does not apply to %v (%w); correct or remove it", rule.Text, t, err)
	}
	if needsText(rule) && !isText(t) && !c.standsIn(t) {
		return fmt.Errorf(`validate rule %q applies to strings, not to %v; remove it, or put "dive" before it for a list's items`, rule.Text, t)
	}
	return nil
}

// standsIn reports whether the validator may check some other value in t's place.
func (c *Checker) standsIn(t reflect.Type) bool {
	return t.Kind() == reflect.Interface || c.own && t.PkgPath() != "" ||
		reflect.PointerTo(t).Implements(reflect.TypeFor[validator.Valuer]())
}

func isText(t reflect.Type) bool {
	return t.Kind() == reflect.String || t.Implements(reflect.TypeFor[fmt.Stringer]())
}

// needsText reports whether a built-in rule is one of the many for strings alone.
func needsText(rule Rule) bool {
	return len(rule.siblings()) == 0 && !slices.Contains([]string{
		"required", "isdefault", "len", "min", "max", "eq", "ne", "lt", "lte", "gt", "gte", "oneof", "noneof", "unique",
		"boolean", "numeric", "number", "latitude", "longitude", "port", "json", "luhn_checksum", "country_code",
		"eu_country_code", "iso3166_1_alpha_numeric", "iso3166_1_alpha_numeric_eu", "iso4217_numeric",
	}, rule.Name)
}

// knows reports whether v can parse rule. Nothing runs on nil after omitempty.
func knows(v *validator.Validate, rule Rule) bool {
	return safe.Do(func() error { return v.Var(nil, "omitempty,"+rule.Text) }) == nil
}

// isBuiltIn is false for a rule that runs the service's own code.
func isBuiltIn(rule Rule) bool { return rule.Name != "validateFn" && knows(stock(), rule) }

// siblingType follows a path such as Inner.Items[0].Name from owner.
func siblingType(owner reflect.Type, path string) (reflect.Type, bool) {
	t := owner
	for part := range strings.SplitSeq(path, ".") {
		if t.Kind() == reflect.Interface {
			break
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
		for n := strings.Count(part, "["); n > 0 && isContainer(t); n-- {
			t = shape.Indirect(t.Elem())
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

// fails runs tag on a value as a field of a zero owner. The error is a panic.
func (c *Checker) fails(value reflect.Value, owner reflect.Type, tag string) (bool, error) {
	return safe.Get(func() bool {
		if isRecord(shape.Indirect(value.Type())) {
			// Without a key the validator ignores a struct's tag.
			return c.validate.VarWithKey("value", value.Interface(), tag+",nostructlevel") != nil
		}
		return c.validate.VarWithValue(value.Interface(), reflect.New(owner).Interface(), tag) != nil
	})
}
