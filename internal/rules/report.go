package rules

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
)

// fault is a failure that a caller can mend, at its place.
type fault struct {
	validator.FieldError
	at cursor
}

// report turns the validator's failures inside struct v into issues. It visits
// maps in random order, so of a flood the twenty that sort first are taken.
func (r *run) report(s *shape.Shape, v reflect.Value, failures validator.ValidationErrors) {
	var first []fault
	keys := keyIndexes{}
	for _, failure := range failures {
		namespace := failure.StructNamespace()
		rank, _ := slices.BinarySearchFunc(first, namespace, func(f fault, other string) int {
			own := f.StructNamespace()
			return cmp.Or(cmp.Compare(len(own), len(other)), cmp.Compare(own, other))
		})
		if rank == issue.Max {
			continue
		}
		at := cursor{shape: s, value: v, path: slices.Clone(r.path), keys: keys}
		if at.follow(strings.TrimPrefix(namespace, v.Type().Name()+".")) {
			first = slices.Insert(first, rank, fault{failure, at})[:min(len(first)+1, issue.Max)]
		}
	}
	for _, f := range first {
		r.issues.Add(f.at.path, advice(f, &f.at))
	}
}

func advice(failure validator.FieldError, at *cursor) string {
	rule := parseRule(failure.Tag())
	if len(rule.Either) == 0 {
		if _, named := forms[rule.Name]; !named {
			rule = parseRule(failure.ActualTag()) // what an alias stands for
		}
		if rule.Param = failure.Param(); rule.Param != "" && len(rule.Either) == 0 {
			rule.Text = rule.Name + "=" + rule.Param
		}
	}
	got := reflect.ValueOf(failure.Value())
	if isAbsent(got) && !rule.conditional() {
		return "is required"
	}
	phrase := Phrase(rule, cmp.Or(failure.Type(), reflect.TypeFor[any]()), at.owner)
	if at.key.IsValid() && at.key.CanInterface() && failure.Value() == at.key.Interface() {
		return "as a key, " + phrase
	}
	if rule.conditional() || rule.Name == "required" || rule.Name == "unique" {
		return phrase
	}
	return phrase + describe(rule, got)
}

func isAbsent(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return v.IsNil()
	}
	return !v.IsValid()
}

// describe says what the caller sent, if that can be said briefly.
func describe(rule Rule, v reflect.Value) string {
	_, measures := comparisons[rule.Name]
	if text, ok := marshaledText(v); ok {
		return ", got " + text
	}
	switch {
	case v.Kind() == reflect.String && measures && rule.Name != "eq" && rule.Name != "ne":
		return ", got " + strconv.Itoa(utf8.RuneCountInString(v.String()))
	case v.Kind() == reflect.String:
		return ", got " + issue.Quote(v.String())
	case isContainer(v.Type()) && measures:
		return ", got " + strconv.Itoa(v.Len())
	case isNumeric(v.Type()) || v.Kind() == reflect.Bool:
		return ", got " + issue.Excerpt(fmt.Sprint(v))
	}
	return ""
}

func marshaledText(v reflect.Value) (quoted string, ok bool) {
	text, ok := textOf(v)
	return issue.Quote(text), ok
}

func textOf(v reflect.Value) (string, bool) {
	if !v.CanInterface() {
		return "", false
	}
	marshaler, ok := reflect.TypeAssert[encoding.TextMarshaler](v)
	if !ok {
		return "", false
	}
	var text []byte
	err := safe.Do(func() (err error) {
		text, err = marshaler.MarshalText()
		return err
	})
	return string(text), err == nil
}

// keyName returns a map key as JSON spells it.
func keyName(key reflect.Value) string {
	if key.Kind() == reflect.String {
		return key.String()
	}
	if text, ok := textOf(key); ok {
		return text
	}
	switch {
	case key.CanInt():
		return strconv.FormatInt(key.Int(), 10)
	case key.CanUint():
		return strconv.FormatUint(key.Uint(), 10)
	}
	return fmt.Sprint(key)
}
