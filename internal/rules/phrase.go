package rules

import (
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/shape"
)

// exampleTime shows a layout. Its day and hour cannot be taken for a month.
var exampleTime = time.Date(2026, time.March, 25, 14, 30, 0, 0, time.UTC)

// Phrase words a rule on a value of type t, as in "must be at most 100". It
// returns "" if there is nothing to say. owner is the struct that declares the
// field, or nil if it is not known.
func Phrase(rule Rule, t, owner reflect.Type) string {
	t = shape.Indirect(t)
	switch {
	case rule.readsWithheld:
		return ""
	case len(rule.Either) > 0:
		return alternativesPhrase(rule.Either, t, owner)
	case rule.custom, isStringer(t) && rule.misreads(t):
		return byName(rule)
	case rule.conditional():
		return conditionPhrase(rule, owner)
	}
	if form, ok := forms[rule.Name]; ok {
		if rule.Name == "number" && isNumeric(t) {
			return "" // every number passes, with a sign or a fraction too
		}
		return "must be " + form
	}
	if lead, ok := textRules[rule.Name]; ok {
		if rule.readsSiblings() {
			return lead + " " + rule.siblingName(owner, rule.Param)
		}
		return lead + " " + strconv.Quote(rule.Param)
	}
	if rule.Name == "datetime" {
		return "must be a date or time written like " + strconv.Quote(exampleTime.Format(rule.Param))
	}
	return typedPhrase(rule, t, owner)
}

// typedPhrase words the rules whose meaning depends on the type.
func typedPhrase(rule Rule, t, owner reflect.Type) string {
	if rule.seesUnknown() && rule.Name != "required" {
		return byName(rule) // its numbers are of another value than the caller's
	}
	if comparison, ok := rule.Comparison(); ok {
		return comparisonPhrase(comparison, rule.Param, t)
	}
	if comparison, ok := rule.fieldComparison(); ok {
		return fieldComparisonPhrase(rule, comparison, t, owner)
	}
	switch rule.Name {
	case "required":
		return requiredPhrase(t)
	case "oneof":
		return "must be one of " + choices(rule, t)
	case "oneofci":
		return "must be one of " + choices(rule, t) + ", in any letter case"
	case "noneof":
		return "must not be any of " + choices(rule, t)
	case "noneofci":
		return "must not be any of " + choices(rule, t) + ", in any letter case"
	case "unique":
		return uniquePhrase(rule, t, owner)
	}
	return byName(rule)
}

// byName is the phrase for a rule whose meaning is not known.
func byName(rule Rule) string { return "must satisfy the rule " + strconv.Quote(rule.Text) }

func alternativesPhrase(alternatives []Rule, t, owner reflect.Type) string {
	var phrases []string
	for i, alternative := range alternatives {
		phrase := Phrase(alternative, t, owner)
		if phrase == "" {
			return "" // the others alone would say too much
		}
		if i > 0 {
			phrase = strings.TrimPrefix(phrase, "must ")
		}
		phrases = append(phrases, phrase)
	}
	return strings.Join(phrases, ", or ")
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
		return "must differ from " + rule.siblingName(owner, rule.Param)
	case rule.Param != "" && t.Kind() != reflect.Map: // for a map the validator ignores it
		return "must not have two items with the same " + rule.siblingName(shape.Indirect(t.Elem()), rule.Param)
	}
	return "must not have the same value twice"
}
