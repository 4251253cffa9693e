package rules

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc/internal/issue"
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
		rank, _ := slices.BinarySearchFunc(first, failure.StructNamespace(), compareNamespace)
		if rank == issue.Max {
			continue
		}
		at := cursor{shape: s, value: v, path: slices.Clone(r.path), keys: keys}
		if mendable := at.follow(namespaceIn(v.Type(), failure)); !mendable {
			continue
		}
		first = slices.Insert(first, rank, fault{failure, at})
		first = first[:min(len(first), issue.Max)]
	}
	for _, f := range first {
		r.issues.Add(f.at.path, f.advice())
	}
}

// compareNamespace puts shorter ones first, so that [9] comes before [10].
func compareNamespace(f fault, other string) int {
	own := f.StructNamespace()
	return cmp.Or(cmp.Compare(len(own), len(other)), cmp.Compare(own, other))
}

// advice says what the caller should send instead.
func (f fault) advice() string {
	rule := f.rule()
	got := reflect.ValueOf(f.Value())
	if isAbsent(got) && !rule.conditional() {
		return "is required"
	}
	phrase := Phrase(rule, cmp.Or(f.Type(), reflect.TypeFor[any]()), f.at.owner)
	if f.isOfKey() {
		return "as a key, " + phrase
	}
	if rule.conditional() || rule.Name == "required" || rule.Name == "unique" {
		return phrase // the value would add nothing
	}
	if sent := describe(rule, got); sent != "" {
		return phrase + ", got " + sent
	}
	return phrase
}

// rule returns the rule that failed. The validator gives alternatives whole, but
// any other rule as a name and a parameter apart.
func (f fault) rule() Rule {
	rule := parseRule(f.Tag())
	if len(rule.Either) > 0 {
		return rule
	}
	if _, worded := forms[rule.Name]; !worded {
		rule = parseRule(f.ActualTag()) // what an alias stands for
	}
	rule.Param = f.Param()
	if rule.Param != "" && len(rule.Either) == 0 {
		rule.Text = rule.Name + "=" + rule.Param
	}
	return rule
}

// isOfKey reports whether a map's key failed. The validator gives a key and its
// value one namespace, so only the failed value tells them apart.
func (f fault) isOfKey() bool {
	key := f.at.key
	return key.IsValid() && key.CanInterface() && f.Value() == key.Interface()
}

func isAbsent(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return v.IsNil()
	}
	return !v.IsValid()
}

// describe says what the caller sent, as rule sees it. It returns "" if that
// cannot be said briefly.
func describe(rule Rule, v reflect.Value) string {
	if text, ok := marshalText(v); ok {
		return issue.Quote(text)
	}
	comparison, compares := rule.Comparison()
	countsLength := compares && !comparison.ComparesText(v.Type())
	switch {
	case v.Kind() == reflect.String && countsLength:
		return strconv.Itoa(utf8.RuneCountInString(v.String()))
	case v.Kind() == reflect.String:
		return issue.Quote(v.String())
	case isContainer(v.Type()) && countsLength:
		return strconv.Itoa(v.Len())
	case isNumeric(v.Type()) || v.Kind() == reflect.Bool:
		return issue.Excerpt(fmt.Sprint(v))
	}
	return ""
}
