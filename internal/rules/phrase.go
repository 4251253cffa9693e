package rules

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/shape"
)

// exampleTime shows a layout. Its day and hour cannot be taken for a month.
var exampleTime = time.Date(2026, time.March, 25, 14, 30, 0, 0, time.UTC)

// Phrase words a rule on a value of type t, as in "must be at most 100".
// owner is the struct that declares the field, or nil if it is not known.
func Phrase(rule Rule, t, owner reflect.Type) string {
	t = shape.Indirect(t)
	if len(rule.Either) > 0 {
		return alternativesPhrase(rule.Either, t, owner)
	}
	if rule.readsSiblings() {
		return relationPhrase(rule, t, owner)
	}
	if comparison, ok := rule.Comparison(); ok {
		return comparisonPhrase(comparison, rule.Param, t)
	}
	switch rule.Name {
	case "required":
		return requiredPhrase(t)
	case "oneof", "oneofci":
		return "must be one of " + choices(rule, t)
	case "noneof", "noneofci":
		return "must not be any of " + choices(rule, t)
	case "unique":
		return uniquePhrase(rule, t, owner)
	case "datetime":
		return "must be a date or time written like " + strconv.Quote(exampleTime.Format(rule.Param))
	}
	if form, ok := forms[rule.Name]; ok {
		return "must be " + form
	}
	if lead, ok := textRules[rule.Name]; ok {
		return lead + " " + strconv.Quote(rule.Param)
	}
	return "must satisfy the rule " + strconv.Quote(rule.Text)
}

func alternativesPhrase(alternatives []Rule, t, owner reflect.Type) string {
	phrase := Phrase(alternatives[0], t, owner)
	for _, alternative := range alternatives[1:] {
		phrase += ", or " + strings.TrimPrefix(Phrase(alternative, t, owner), "must ")
	}
	return phrase
}

func requiredPhrase(t reflect.Type) string {
	switch {
	case t.Kind() == reflect.Bool:
		return "must be true"
	case isNumeric(t):
		return "must not be 0"
	}
	return "must not be empty"
}

func comparisonPhrase(comparison Comparison, limit string, t reflect.Type) string {
	switch {
	case isTime(t):
		// For a time the validator ignores the parameter.
		return "must be " + comparison.timeWords + " the present time"
	case comparison.ComparesText(t):
		return "must be " + comparison.words + " " + strconv.Quote(limit)
	case unit(t) != "":
		return "must have " + comparison.words + " " + issue.Count(limit, unit(t))
	}
	return "must be " + comparison.words + " " + limit
}

// unit returns what a length counts in t, or "" if t has no length.
func unit(t reflect.Type) string {
	switch {
	case t.Kind() == reflect.String:
		return "character"
	case t.Kind() == reflect.Map:
		return "key"
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return "byte"
	case isContainer(t):
		return "item"
	}
	return ""
}

func choices(rule Rule, t reflect.Type) string {
	words := rule.Words()
	for i, word := range words {
		if t.Kind() == reflect.String {
			words[i] = strconv.Quote(word)
		} else if text, ok := enumText(t, word); ok {
			words[i] = text
		}
	}
	return issue.Choices(words)
}

// enumText spells a number as its type's MarshalText does, since that is what
// the caller must send.
func enumText(t reflect.Type, number string) (string, bool) {
	n, err := strconv.ParseInt(number, 10, 64)
	if err != nil || !isNumeric(t) {
		return "", false
	}
	text, ok := marshalText(reflect.ValueOf(n).Convert(t))
	return issue.Quote(text), ok
}

func uniquePhrase(rule Rule, t, owner reflect.Type) string {
	switch {
	case !isContainer(t):
		return "must differ from " + siblingName(owner, rule.Param)
	case rule.Param != "":
		return "must not have two items with the same " + siblingName(shape.Indirect(t.Elem()), rule.Param)
	}
	return "must not have the same value twice"
}

// relationPhrase words a rule that reads other fields.
func relationPhrase(rule Rule, t, owner reflect.Type) string {
	names := rule.siblings()
	for i, name := range names {
		names[i] = siblingName(owner, name)
	}
	if comparison, ok := rule.fieldComparison(); ok {
		return fieldComparisonPhrase(comparison, names[0], t)
	}
	if rule.conditional() {
		return conditionPhrase(rule, names)
	}
	return textRules[rule.Name] + " " + names[0]
}

func fieldComparisonPhrase(comparison Comparison, sibling string, t reflect.Type) string {
	switch {
	case isTime(t):
		return "must be " + comparison.timeWords + " " + sibling
	case comparison.Exact():
		return "must equal " + sibling
	case !comparison.Bounds():
		return "must differ from " + sibling
	case unit(t) != "":
		return "must have a length " + comparison.words + " that of " + sibling
	}
	return "must be " + comparison.words + " " + sibling
}

// conditionPhrase words required_if and its kin. names are the JSON names of the
// fields that the rule reads.
func conditionPhrase(rule Rule, names []string) string {
	effect, condition, _ := strings.Cut(rule.Name, "_")
	lead := "is required"
	if effect == "excluded" {
		lead = "must be left out"
	}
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
	pairs := slices.Collect(slices.Chunk(rule.Words(), 2))
	tests := make([]string, len(pairs))
	for i, pair := range pairs {
		tests[i] = names[i] + " is " + strconv.Quote(pair[len(pair)-1])
	}
	// Despite its name, skip_unless requires a value just when required_if does.
	if condition == "if" || rule.MaySkip() {
		return lead + " when " + strings.Join(tests, " and ")
	}
	return lead + " unless " + strings.Join(tests, " or ")
}
