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

// Phrase words a rule on a value of type t, as in "must be at most 100".
// owner is the struct that declares the field, or nil if it is not known.
func Phrase(rule Rule, t, owner reflect.Type) string {
	t = shape.Indirect(t)
	if len(rule.Either) > 0 {
		phrases := make([]string, len(rule.Either))
		for i, alternative := range rule.Either {
			phrases[i] = Phrase(alternative, t, owner)
			if i > 0 {
				phrases[i] = strings.TrimPrefix(phrases[i], "must ")
			}
		}
		return strings.Join(phrases, ", or ")
	}
	if len(rule.siblings()) > 0 {
		return relationPhrase(rule, t, owner)
	}
	switch rule.Name {
	case "required":
		return requiredPhrase(t)
	case "len", "min", "max", "eq", "ne", "lt", "lte", "gt", "gte":
		return boundPhrase(rule, t)
	case "oneof", "oneofci":
		return "must be one of " + choices(rule, t)
	case "noneof", "noneofci":
		return "must not be any of " + choices(rule, t)
	case "unique":
		return uniquePhrase(rule, t, owner)
	case "datetime":
		example := time.Date(2026, time.March, 25, 14, 30, 0, 0, time.UTC).Format(rule.Param)
		return "must be a date or time written like " + strconv.Quote(example)
	}
	if form, ok := forms[rule.Name]; ok {
		return "must be " + form
	}
	if lead, ok := textRules[rule.Name]; ok {
		return lead + " " + strconv.Quote(rule.Param)
	}
	return "must satisfy the rule " + strconv.Quote(rule.Text)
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

func isNumeric(t reflect.Type) bool {
	zero := reflect.Zero(t)
	return zero.CanInt() || zero.CanUint() || zero.CanFloat()
}

var (
	comparisons = map[string]string{
		"len": "exactly", "eq": "exactly", "min": "at least", "gte": "at least", "max": "at most", "lte": "at most",
		"gt": "more than", "lt": "less than", "ne": "other than",
	}
	timeComparisons = map[string]string{
		"min": "at or after", "gte": "at or after", "max": "at or before", "lte": "at or before",
		"gt": "after", "lt": "before", "eq": "the same time as", "ne": "a different time from",
	}
)

func boundPhrase(rule Rule, t reflect.Type) string {
	comparison := comparisons[rule.Name]
	switch {
	case isTime(t):
		return "must be " + timeComparisons[rule.Name] + " the present time"
	case t.Kind() == reflect.String && (rule.Name == "eq" || rule.Name == "ne"):
		return "must be " + comparison + " " + strconv.Quote(rule.Param)
	case unit(t) != "":
		return "must have " + comparison + " " + issue.Count(rule.Param, unit(t))
	}
	return "must be " + comparison + " " + rule.Param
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
	return marshaledText(reflect.ValueOf(n).Convert(t))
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
	if operator, ok := rule.fieldComparison(); ok {
		switch {
		case isTime(t):
			return "must be " + timeComparisons[operator] + " " + names[0]
		case operator == "eq":
			return "must equal " + names[0]
		case operator == "ne":
			return "must differ from " + names[0]
		case unit(t) != "":
			return "must have a length " + comparisons[operator] + " that of " + names[0]
		}
		return "must be " + comparisons[operator] + " " + names[0]
	}
	if !rule.conditional() {
		return textRules[rule.Name] + " " + names[0]
	}
	effect, condition, _ := strings.Cut(rule.Name, "_")
	lead := map[string]string{"required": "is required", "excluded": "must be left out", "skip": "is required"}[effect]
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
	var tests []string
	for pair := range slices.Chunk(rule.Words(), 2) {
		tests = append(tests, siblingName(owner, pair[0])+" is "+strconv.Quote(pair[len(pair)-1]))
	}
	if condition == "if" || effect == "skip" {
		return lead + " when " + strings.Join(tests, " and ")
	}
	return lead + " unless " + strings.Join(tests, " or ")
}

// siblingName turns a path of Go field names into JSON names.
func siblingName(owner reflect.Type, path string) string {
	var names []string
	for part := range strings.SplitSeq(path, ".") {
		if owner != nil && owner.Kind() == reflect.Struct {
			if field, ok := owner.FieldByName(part); ok {
				part, owner = jsonName(field), shape.Indirect(field.Type)
			}
		}
		names = append(names, part)
	}
	return strings.Join(names, ".")
}
