package schema

// This file turns each of protovalidate's standard rules into a constraint.

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// translate returns the constraints of the rules for one type, on a field of that type.
func translate(typeName protoreflect.Name, rules ruleSet, field protoreflect.FieldDescriptor) constraints {
	all := bounds(rules)
	for _, r := range rules.all() {
		if r.value.Interface() == false && r.field.Name() != "const" {
			continue // a rule that is switched off
		}
		if r.field.IsExtension() {
			all = append(all, otherRule(r)) // a predefined rule, which may have any name
			continue
		}
		switch name := r.field.Name(); name {
		case "gt", "gte", "lt", "lte", "items", "keys", "values":
			// These are read with their kin.
		case "example", "strict":
			// These refuse nothing.
		case "const", "in", "not_in":
			all = append(all, membership(typeName, r, field))
		case "pattern":
			all = append(all, pattern(r.value.String(), typeName == "string"))
		default:
			all = append(all, plainRule(typeName, r))
		}
	}
	return all
}

func plainRule(typeName protoreflect.Name, r rule) constraint {
	name := r.field.Name()
	if size, ok := sizeRules[name]; ok {
		return size.constraint(r.value.Uint(), typeName == "bytes")
	}
	if verb, ok := affixRules[name]; ok {
		isEmpty := spell(r.field, r.value) == `""`
		return constraint{
			sentence:    fmt.Sprintf("Must %s %s.", verb, spell(r.field, r.value)),
			refusesZero: name != "not_contains" && !isEmpty,
		}
	}
	if oneof := r.field.ContainingOneof(); oneof != nil && oneof.Name() == "well_known" && r.value.Interface() == true {
		return format(name, typeName == "string")
	}
	switch name {
	case "unique":
		return constraint{sentence: "Items must be unique.", keywords: []member{{"uniqueItems", true}}}
	case "finite":
		return constraint{sentence: "Must be finite.", admits: isFinite, isImplied: true}
	case "defined_only":
		return constraint{needsNames: true}
	case "lt_now":
		return constraint{sentence: "Must be in the past."}
	case "gt_now":
		return constraint{sentence: "Must be in the future."}
	case "within":
		return constraint{sentence: "Must be within " + spell(r.field, r.value) + " of the present."}
	}
	return otherRule(r)
}

// otherRule names a rule whose meaning is not known here.
func otherRule(r rule) constraint {
	if r.value.Interface() == true {
		return constraint{sentence: fmt.Sprintf("Must satisfy the rule %s.", r.field.Name())}
	}
	return constraint{sentence: fmt.Sprintf("Must satisfy the rule %s: %s.", r.field.Name(), commas(spellEach(r.field, r)))}
}

var affixRules = map[protoreflect.Name]string{
	"prefix":       "start with",
	"suffix":       "end with",
	"contains":     "contain",
	"not_contains": "not contain",
}

// A sizeRule limits a count.
type sizeRule struct {
	relation string
	unit     string
	keywords []string
}

const atMost = "at most"

var sizeRules = map[protoreflect.Name]sizeRule{
	"len":       {"exactly", "character", []string{"minLength", "maxLength"}},
	"min_len":   {"at least", "character", []string{"minLength"}},
	"max_len":   {atMost, "character", []string{"maxLength"}},
	"len_bytes": {"exactly", "byte", nil},
	"min_bytes": {"at least", "byte", nil},
	"max_bytes": {atMost, "byte", nil},
	"min_items": {"at least", "item", []string{"minItems"}},
	"max_items": {atMost, "item", []string{"maxItems"}},
	"min_pairs": {"at least", "key", []string{"minProperties"}},
	"max_pairs": {atMost, "key", []string{"maxProperties"}},
}

func (s sizeRule) constraint(count uint64, ofBytes bool) constraint {
	if ofBytes {
		s.unit = "byte"
		s.keywords = nil // they would count the base64
	}
	if count != 1 {
		s.unit += "s"
	}
	c := constraint{
		sentence:    fmt.Sprintf("Must have %s %d %s.", s.relation, count, s.unit),
		refusesZero: count > 0 && s.relation != atMost,
	}
	if count > math.MaxInt32 {
		return c // validators keep a count in an int
	}
	for _, keyword := range s.keywords {
		c.keywords = append(c.keywords, member{keyword, count})
	}
	return c
}

func pattern(expression string, ofString bool) constraint {
	c := constraint{sentence: "Must match the RE2 pattern " + expression + "."}
	compiled, err := regexp.Compile(expression)
	if err != nil {
		return c
	}
	c.refusesZero = !compiled.MatchString("")
	if ofString {
		c.keywords = []member{{"pattern", expression}}
	}
	return c
}

// formats has JSON Schema's names for the formats that it shares with protovalidate.
var formats = map[protoreflect.Name]string{
	"email":    "email",
	"hostname": "hostname",
	"ipv4":     "ipv4",
	"ipv6":     "ipv6",
	"uri":      "uri",
	"uri_ref":  "uri-reference",
	"uuid":     "uuid",
}

func format(name protoreflect.Name, ofString bool) constraint {
	c := constraint{sentence: fmt.Sprintf("Format: %s.", name), refusesZero: name != "uri_ref"}
	if known, ok := formats[name]; ok && ofString {
		c.keywords = []member{{"format", known}}
	}
	return c
}

// membership translates const, in and not_in.
func membership(typeName protoreflect.Name, r rule, field protoreflect.FieldDescriptor) constraint {
	isDenial := r.field.Name() == "not_in"
	members := r.values()
	spelled := spellEach(r.field, r)
	if typeName == "enum" {
		spelled = spellEach(field, r) // the rule has numbers, and the caller sends names
	}

	subject := "Must"
	switch typeName {
	case "any":
		subject = `Its "@type" must`
	case "field_mask":
		if r.field.IsList() {
			subject = "Each path must"
		}
	}
	if isDenial {
		subject += " not"
	}
	c := constraint{sentence: subject + " be one of " + commas(spelled) + "."}
	if len(members) == 1 {
		c.sentence = subject + " be " + spelled[0] + "."
	}
	c.refusesZero = slices.ContainsFunc(members, isZero) == isDenial
	c.admits = func(number float64) bool {
		return slices.ContainsFunc(members, func(m protoreflect.Value) bool { return numberIn(m) == number }) != isDenial
	}

	switch {
	case typeName == "enum":
		hasNames := !slices.ContainsFunc(spelled, func(member string) bool { return !strings.HasPrefix(member, `"`) })
		c.needsNames = hasNames && !isDenial
		c.isImplied = hasNames
	case !isDenial && field.Message() == nil && canBeListed(r):
		c.keywords = []member{{"enum", rawEach(spelled)}}
	}
	return c
}

// canBeListed reports whether each member of a rule has one spelling, of the field's type.
func canBeListed(r rule) bool {
	switch formOf(r.field.Kind()) {
	case formBytes, formLongInteger:
		return false
	case formFloat:
		return !slices.ContainsFunc(r.values(), func(v protoreflect.Value) bool { return !isFinite(v.Float()) })
	default:
		return true
	}
}

// A comparison is one of the four rules that bound a value.
type comparison struct {
	name    protoreflect.Name
	phrase  string
	keyword string
	holds   func(value, limit float64) bool
}

var (
	lowerBounds = []comparison{
		{"gt", "greater than", "exclusiveMinimum", func(value, limit float64) bool { return value > limit }},
		{"gte", "at least", "minimum", func(value, limit float64) bool { return value >= limit }},
	}
	upperBounds = []comparison{
		{"lt", "less than", "exclusiveMaximum", func(value, limit float64) bool { return value < limit }},
		{"lte", "at most", "maximum", func(value, limit float64) bool { return value <= limit }},
	}
)

// A bound is a comparison with its limit.
type bound struct {
	comparison
	limit rule
}

func boundIn(rules ruleSet, among []comparison) *bound {
	for _, c := range among {
		if r := rules.get(c.name); r.field != nil {
			return &bound{c, r}
		}
	}
	return nil
}

func bounds(rules ruleSet) constraints {
	lower := boundIn(rules, lowerBounds)
	upper := boundIn(rules, upperBounds)
	if lower != nil && upper != nil && isLess(upper.limit.value, lower.limit.value) {
		// To protovalidate, bounds in the wrong order mean the values outside them.
		admits := func(number float64) bool { return upper.admits(number) || lower.admits(number) }
		sentence := "Must be " + upper.words() + " or " + lower.words() + "."
		return constraints{{sentence: sentence, admits: admits, refusesZero: !admits(0)}}
	}
	var all constraints
	for _, b := range []*bound{lower, upper} {
		if b != nil {
			all = append(all, constraint{
				sentence:    "Must be " + b.words() + ".",
				keywords:    b.keywords(),
				admits:      b.admits,
				refusesZero: !b.admits(0),
			})
		}
	}
	return all
}

func (b *bound) admits(number float64) bool { return b.holds(number, numberIn(b.limit.value)) }

func (b *bound) words() string {
	return b.phrase + " " + strings.Trim(spell(b.limit.field, b.limit.value), `"`)
}

// keywords returns nil for a value that JSON has in a string, such as one of 64 bits.
func (b *bound) keywords() []member {
	limit := numberIn(b.limit.value)
	form := formOf(b.limit.field.Kind())
	switch {
	case form == formFloat && isFinite(limit):
		return []member{{b.keyword, b.limit.value.Interface()}}
	case form != formInteger:
		return nil
	case b.name == "gt":
		return []member{{"minimum", int64(limit) + 1}}
	case b.name == "lt":
		return []member{{"maximum", int64(limit) - 1}}
	}
	return []member{{b.keyword, int64(limit)}}
}
