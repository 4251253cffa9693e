package rules

// This file holds all that leans on ways of the validator which it does not
// promise to keep. Each has a test in validator_test.go that fails if they
// change, and each says what happens until then.

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
)

// readTagName returns the name of the tag that a [validator.Validate] reads.
// SetTagName has no getter, and Gin's validator reads "binding".
//
// If the private field goes, the load fails: a guess would leave the service's
// rules unvetted and out of its schemas.
func readTagName(validate reflect.Value) (string, error) {
	field := validate.FieldByName("tagName")
	if field.Kind() != reflect.String {
		return "", errors.New("the tag name of Validation.Validator cannot be read; " +
			"use the version of go-playground/validator that mcproc requires")
	}
	return field.String(), nil
}

// knows reports whether v has a rule. It lists none, but panics as it parses an
// unknown one. After omitempty nothing runs on nil, so the rule is only parsed.
//
// If the rule did run, its failure or panic would fail the load.
func knows(v *validator.Validate, rule Rule) bool {
	return safe.Do(func() error { return v.Var(nil, "omitempty,"+rule.Text) }) == nil
}

// isBuiltIn is false for a rule that runs the service's own code. validateFn
// comes with the validator, but calls a method of the value.
func isBuiltIn(rule Rule) bool { return rule.Name != "validateFn" && knows(stock(), rule) }

// try runs tag on a value, as if it were a field of a zero owner. The error is a
// panic, which is how the validator says that a rule does not fit a type.
//
// What it finds only informs the load and the schema. Every call is still
// checked by the validator itself.
func (c *Checker) try(value reflect.Value, owner reflect.Type, tag string) (failed bool, err error) {
	return safe.Get(func() bool {
		if isRecord(shape.Indirect(value.Type())) {
			// Without a key the validator ignores a struct's tag. With one it would
			// go on to the struct's fields, but for nostructlevel.
			return c.validate.VarWithKey("value", value.Interface(), tag+",nostructlevel") != nil
		}
		// The other value is where a rule such as gtfield looks for its sibling.
		return c.validate.VarWithValue(value.Interface(), reflect.New(owner).Interface(), tag) != nil
	})
}

// mismatchPanics are how the validator, or the runtime under its unique rule,
// complains of a value of the wrong type.
var mismatchPanics = []string{"Bad field type", "hash of unhashable", "dive error"}

// isTypeMismatch recognises a panic over the content of an interface, which the
// caller chose and no load could vet. Such panics have no type to test for.
//
// If their text changes, the call is still refused, as an internal error.
func isTypeMismatch(err error) bool {
	return slices.ContainsFunc(mismatchPanics, func(text string) bool { return strings.Contains(err.Error(), text) })
}

// namespaceIn returns where in a struct of type root a failure lies, in Go
// names: "To[1].Email". The validator gives no path but this text, and starts it
// with the name of the type, if there is one.
//
// A namespace that cannot be followed is reported at the last place that could.
func namespaceIn(root reflect.Type, failure validator.FieldError) string {
	return strings.TrimPrefix(failure.StructNamespace(), root.Name()+".")
}

// keyInNamespace spells a map's key as the validator does between brackets.
func keyInNamespace(key reflect.Value) string { return fmt.Sprint(key) }

// standsIn reports whether the validator may check some other value in t's
// place. It does not tell which types have a custom type function, so under the
// service's validator any named type may.
func (c *Checker) standsIn(t reflect.Type) bool {
	mayHaveTypeFunc := c.own && t.PkgPath() != ""
	return t.Kind() == reflect.Interface || mayHaveTypeFunc || IsValuer(t)
}

// IsValuer reports whether t has a method that hands the validator another value.
func IsValuer(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[validator.Valuer]())
}
