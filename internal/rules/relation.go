package rules

// This file words the rules that read other fields.

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/shape"
)

// fieldComparisonPhrase words gtfield and its kin. What they compare differs by
// rule and by kind, in ways that their names do not show.
func fieldComparisonPhrase(rule Rule, comparison Comparison, t, owner reflect.Type) string {
	sibling := rule.siblingName(owner, rule.Param)
	orders := comparison.Bounds() && !comparison.Exact()
	isCrossStruct := strings.HasSuffix(rule.Name, "csfield")
	byLength := "must have a length " + comparison.words + " that of " + sibling

	switch {
	case isTime(t):
		return "must be " + comparison.timeWords + " " + sibling
	case isContainer(t) && (isCrossStruct || !orders):
		return byLength
	case isContainer(t), isRecord(t), orders && t.Kind() == reflect.Bool:
		return byName(rule) // it compares the names of the two types
	case comparison.Exact():
		return "must equal " + sibling
	case !orders:
		return "must differ from " + sibling
	case t.Kind() == reflect.String && isCrossStruct:
		return "must sort " + comparison.timeWords + " " + sibling
	case t.Kind() == reflect.String:
		return byLength
	}
	return "must be " + comparison.words + " " + sibling
}

// demand words what required_if or one of its kin asks for, without its condition.
func demand(rule Rule) string {
	if len(rule.Either) > 0 {
		return demand(rule.Either[0])
	}
	if strings.HasPrefix(rule.Name, "excluded_") {
		return "must be left out"
	}
	return "is required"
}

// conditionPhrase words required_if and its kin.
func conditionPhrase(rule Rule, owner reflect.Type) string {
	names := rule.siblings()
	if len(names) == 0 {
		return byName(rule)
	}
	for i, name := range names {
		names[i] = rule.siblingName(owner, name)
	}
	lead := demand(rule)
	_, condition, _ := strings.Cut(rule.Name, "_")
	switch condition {
	case "with":
		return lead + " when " + strings.Join(names, " or ") + " is given"
	case "with_all":
		return lead + " when each of " + strings.Join(names, ", ") + " is given"
	case "without":
		return lead + " when " + strings.Join(names, " or ") + " is not given"
	case "without_all":
		return lead + " when none of " + strings.Join(names, ", ") + " is given"
	}

	// The other conditions pair each field with a value.
	var tests []string
	for pair := range slices.Chunk(rule.Words(), 2) {
		tests = append(tests, rule.siblingName(owner, pair[0])+" "+valueTest(owner, pair[0], pair[len(pair)-1]))
	}
	if condition == "if" || rule.Name == "skip_unless" {
		return lead + " when " + strings.Join(tests, " and ")
	}
	return lead + " unless " + strings.Join(tests, " or ")
}

// valueTest words what it takes for the field at path to match a value.
func valueTest(owner reflect.Type, path, value string) string {
	literal := "is " + strconv.Quote(value)
	if owner == nil {
		return literal
	}
	declared, ok := declaredSibling(owner, path)
	if !ok {
		return literal
	}
	t := shape.Indirect(declared)
	switch {
	case value == "nil" && isNilable(declared) && declared.Kind() != reflect.Interface:
		return "is not given"
	case isContainer(t):
		return "has exactly " + issue.Count(value, unit(t))
	case t.Kind() == reflect.Bool && value != "true":
		return `is "false"` // as the validator reads any other word
	}
	if text, ok := enumText(t, value); ok {
		return "is " + text
	}
	return literal
}
