package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/rules"
	"github.com/mcproc/mcproc/internal/shape"
)

// ruleTarget is the value that a set of validate rules speaks of.
type ruleTarget struct {
	shape     *shape.Shape
	owner     reflect.Type // the struct that declares the field
	proseOnly bool         // no keyword would be true of it
	inside    bool         // it is an item or a key, so it cannot be left out
}

// applyRules turns each rule into a keyword, or else says it in the description.
func applyRules(s *jsonschema.Schema, set *rules.Set, target ruleTarget) error {
	target.shape = asRulesSee(target.shape)
	value := target.shape.Deref()
	if !travelsAsItself(s, value) {
		target.proseOnly = true
	}
	for _, rule := range set.Rules {
		if target.escapesAfter(rule) {
			target.proseOnly = true
		}
		impliedRequired := rule.Name == "required" && requiredAddsNothing(target.shape, set)
		if rule.Steers() || impliedRequired {
			continue
		}
		if target.proseOnly || !rule.HasKeywords() || !applyRule(s, rule, value) {
			annotate(s, rules.Phrase(rule, value.Type, target.owner))
		}
	}
	if s.Enum != nil && len(s.Enum) == 0 {
		return errors.New("its enum and its validate rules have no value in common")
	}
	return applyDive(s, set, target)
}

// asRulesSee returns s, or for a type like sql.NullString the pointer that stands for
// it, both on the wire and before the validator. A time with a format is no such type.
func asRulesSee(s *shape.Shape) *shape.Shape {
	if s.ByDialect != nil && s.Elem.Kind == shape.Pointer {
		return s.Elem
	}
	return s
}

// escapesAfter reports whether the validator passes some value without running
// the rules after this one, so that keywords for them would be too strict. An
// empty value of a key counts as left out, but an empty item cannot.
func (t ruleTarget) escapesAfter(rule rules.Rule) bool {
	return t.inside && rule.OmitsZero(t.shape.Kind == shape.Pointer)
}

// applyDive applies the rules for the keys and items of a list or map.
func applyDive(s *jsonschema.Schema, set *rules.Set, outer ruleTarget) error {
	container := outer.shape.Deref()
	isContainer := container.Kind == shape.List || container.Kind == shape.Map
	if set.Items == nil || !isContainer {
		return nil
	}
	target := ruleTarget{owner: outer.owner, proseOnly: outer.proseOnly && outer.inside, inside: true}

	var keyErr, itemErr error
	if set.Keys != nil && container.Key != nil {
		if s.PropertyNames == nil {
			s.PropertyNames = &jsonschema.Schema{Type: "string"}
		}
		target.shape = container.Key
		keyErr = applyRules(s.PropertyNames, set.Keys, target)
	}
	// A hook may have left no schema for the items, or one of invopop's shared two.
	items := cmp.Or(s.Items, s.AdditionalProperties)
	if items != nil && !isBoolean(items) {
		target.shape = container.Elem
		itemErr = applyRules(items, set.Items, target)
	}
	return cmp.Or(keyErr, itemErr)
}

// requiredAddsNothing reports whether "required" asks no more than the key does,
// or than another rule that already refuses zero.
func requiredAddsNothing(s *shape.Shape, set *rules.Set) bool {
	switch s.Type.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return true // it refuses only nil
	}
	return isNumber(s) && slices.ContainsFunc(set.Rules, demandsPositive)
}

func demandsPositive(rule rules.Rule) bool {
	comparison, compares := rule.Comparison()
	limit, err := strconv.ParseFloat(rule.Param, 64)
	return compares && rule.HasKeywords() && err == nil && comparison.OnlyPositive(limit)
}

// travelsAsItself reports whether the JSON value is the one the validator sees.
func travelsAsItself(s *jsonschema.Schema, value *shape.Shape) bool {
	jsonType, ok := jsonTypes[value.Kind]
	return ok && s.Type == jsonType
}

// format is the keyword for a rule on strings. It is a hint: the validator
// enforces the rule, by its own definition.
type format struct {
	name    string
	saysAll bool // a description would add nothing
}

// formats go by a rule's whole text.
var formats = map[string]format{
	"email":                     {"email", true},
	"url":                       {"uri", true},
	"http_url":                  {"uri", false},
	"https_url":                 {"uri", false},
	"uri":                       {"uri-reference", false},
	"uuid":                      {"uuid", true},
	"uuid3":                     {"uuid", false},
	"uuid4":                     {"uuid", false},
	"uuid5":                     {"uuid", false},
	"uuid7":                     {"uuid", false},
	"uuid_rfc4122":              {"uuid", false},
	"ipv4":                      {"ipv4", true},
	"ipv6":                      {"ipv6", true},
	"hostname":                  {"hostname", true},
	"hostname_rfc1123":          {"hostname", false},
	"fqdn":                      {"hostname", false},
	"datetime=" + time.DateOnly: {"date", true},
	"datetime=" + time.RFC3339:  {"date-time", true},
}

// notEmpty is what "required" means for a string.
var notEmpty = rules.Rule{Name: "min", Param: "1"}

// applyRule sets the keywords for a rule, and reports whether they say all of it.
func applyRule(s *jsonschema.Schema, rule rules.Rule, value *shape.Shape) bool {
	if comparison, ok := rule.Comparison(); ok {
		return applyComparison(s, comparison, rule.Param, value)
	}
	if format, ok := formats[rule.Text]; ok && value.Kind == shape.String {
		s.Format = cmp.Or(s.Format, format.name)
		return format.saysAll
	}
	switch {
	case rule.Name == "required" && value.Kind == shape.String:
		return applyRule(s, notEmpty, value)
	case rule.Name == "unique" && rule.Param == "" && value.Kind == shape.List && equalAsInJSON(value.Elem):
		s.UniqueItems = true
		return true
	case rule.Name == "oneof" && (value.Kind == shape.String || isInteger(value)):
		narrowEnum(s, rule.Words(), value)
		return true
	}
	return false
}

// equalAsInJSON reports whether two items that are equal as JSON are equal to the
// rule "unique" too. It follows one pointer, and then compares with ==.
func equalAsInJSON(item *shape.Shape) bool {
	if item.Kind == shape.Pointer {
		item = item.Elem
	}
	return comparesByValue(item)
}

func comparesByValue(s *shape.Shape) bool {
	switch s.Kind {
	case shape.Pointer, shape.Converted, shape.Opaque:
		return false
	case shape.Time, shape.Number: // one holds a pointer to its zone, and the other tells 1 from 1.0
		return false
	case shape.List:
		return s.Type.Kind() == reflect.Array && comparesByValue(s.Elem)
	case shape.Struct:
		return !slices.ContainsFunc(s.Fields, func(f shape.Field) bool {
			return f.BehindPointer() || !comparesByValue(f.Shape)
		})
	}
	return true
}

// narrowEnum limits s to those words that any enum it has also allows.
func narrowEnum(s *jsonschema.Schema, words []string, value *shape.Shape) {
	enum := []any{} // empty, unlike nil, if nothing is allowed
	for _, word := range words {
		member, ok := enumMember(word, value)
		if !ok || containsJSON(enum, member) {
			continue
		}
		if s.Enum == nil || containsJSON(s.Enum, member) {
			enum = append(enum, member)
		}
	}
	s.Enum = enum
}

// enumMember returns the value that a word of oneof matches, if there is one.
func enumMember(word string, value *shape.Shape) (member any, ok bool) {
	if value.Kind == shape.String {
		return word, true
	}
	// The validator compares digits, so 01 matches nothing.
	n, ok := new(big.Int).SetString(word, 10)
	return json.Number(word), ok && n.String() == word
}

// containsJSON compares by encoding, as tags, hooks and rules each give a number
// another Go type.
func containsJSON(members []any, member any) bool {
	want, wantErr := json.Marshal(member)
	return wantErr == nil && slices.ContainsFunc(members, func(other any) bool {
		got, err := json.Marshal(other)
		return err == nil && bytes.Equal(got, want)
	})
}
