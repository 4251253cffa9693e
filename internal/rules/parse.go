// Package rules reads validate tags: it vets them at load, words them for
// descriptions and errors, and runs them on decoded values.
package rules

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-playground/validator/v10"
)

// Rule is one entry of a validate tag.
type Rule struct {
	Name, Param string
	Text        string // as written
	Either      []Rule // the alternatives of a|b; Name is then empty
}

// Set is the rules for one value, and by dive for what it contains.
type Set struct {
	Rules       []Rule
	Keys, Items *Set
	Skip        bool // the tag is "-"
}

// Parse reads a validate tag. It finds no fault; [Checker.Vet] does.
func Parse(tag string) *Set {
	if tag == "" || tag == "-" {
		return &Set{Skip: tag == "-"}
	}
	return parseEntries(strings.Split(tag, ","))
}

func parseEntries(entries []string) *Set {
	set := &Set{}
	for i, entry := range entries {
		if entry != "dive" {
			set.Rules = append(set.Rules, parseRule(entry))
			continue
		}
		rest := entries[i+1:]
		if len(rest) > 0 && rest[0] == "keys" {
			end := slices.Index(rest, "endkeys")
			if end < 0 {
				end = len(rest)
			}
			set.Keys, rest = parseEntries(rest[1:end]), rest[min(end+1, len(rest)):]
		}
		set.Items = parseEntries(rest)
		break
	}
	return set
}

func parseRule(text string) Rule {
	rule := Rule{Text: text}
	if strings.Contains(text, "|") {
		for alternative := range strings.SplitSeq(text, "|") {
			rule.Either = append(rule.Either, parseRule(alternative))
		}
		return rule
	}
	name, param, _ := strings.Cut(text, "=")
	rule.Name, rule.Param = name, strings.ReplaceAll(strings.ReplaceAll(param, "0x2C", ","), "0x7C", "|")
	return rule
}

var wordPattern = regexp.MustCompile(`'[^']*'|\S+`)

// Words splits the parameter at spaces; single quotes group.
func (r Rule) Words() []string {
	words := wordPattern.FindAllString(r.Param, -1)
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, "'", "")
	}
	return words
}

// Omits reports whether r skips the later rules for a nil or zero value.
func (r Rule) Omits() bool {
	return r.Name == "omitempty" || r.Name == "omitzero" || r.Name == "omitnil"
}

// Steers reports whether r directs the validator and checks nothing itself.
func (r Rule) Steers() bool { return r.Omits() || r.stopsAtStruct() }

func (r Rule) stopsAtStruct() bool { return r.Name == "structonly" || r.Name == "nostructlevel" }

// conditional reports whether other fields decide if r's field must be there.
func (r Rule) conditional() bool {
	return strings.HasPrefix(r.Name, "required_") || strings.HasPrefix(r.Name, "excluded_") || r.Name == "skip_unless"
}

// siblings returns the Go names of the other fields that r reads.
func (r Rule) siblings() []string {
	switch r.Name {
	case "required_if", "required_unless", "excluded_if", "excluded_unless", "skip_unless":
		var names []string
		for pair := range slices.Chunk(r.Words(), 2) {
			names = append(names, pair[0])
		}
		return names
	case "required_with", "required_with_all", "required_without", "required_without_all",
		"excluded_with", "excluded_with_all", "excluded_without", "excluded_without_all":
		return r.Words()
	case "fieldcontains", "fieldexcludes", "postcode_iso3166_alpha2_field":
		return []string{r.Param}
	}
	if _, ok := r.fieldComparison(); ok {
		return []string{r.Param}
	}
	var names []string
	for _, alternative := range r.Either {
		names = append(names, alternative.siblings()...)
	}
	return names
}

// fieldComparison returns "gt" for gtfield and gtcsfield, and so on.
func (r Rule) fieldComparison() (operator string, ok bool) {
	operator, ok = strings.CutSuffix(r.Name, "field")
	operator = strings.TrimSuffix(operator, "cs")
	return operator, ok && slices.Contains([]string{"eq", "ne", "gt", "gte", "lt", "lte"}, operator)
}

// Optional reports whether the rules say that the value may be left out.
func (s *Set) Optional() bool {
	return slices.ContainsFunc(s.Rules, func(r Rule) bool { return r.Omits() || r.conditional() })
}

// Shallow reports whether the fields of a struct inside the value go unchecked.
func (s *Set) Shallow() bool {
	return s != nil && (s.Skip || slices.ContainsFunc(s.Rules, Rule.stopsAtStruct) || s.Items.Shallow())
}

// stock is the validator for services that bring none.
var stock = sync.OnceValue(func() *validator.Validate {
	return validator.New(validator.WithRequiredStructEnabled())
})

// Checker applies rules with one validator.
type Checker struct {
	validate *validator.Validate
	tagName  string
	own      bool // the service's, which may know more than the tags show
}

// NewChecker returns a checker that uses v, or a stock validator if v is nil.
func NewChecker(v *validator.Validate) *Checker {
	if v == nil {
		return &Checker{validate: stock(), tagName: "validate"}
	}
	// SetTagName has no getter, and Gin's validator reads "binding".
	return &Checker{validate: v, tagName: reflect.ValueOf(v).Elem().FieldByName("tagName").String(), own: true}
}

// Of returns the rules of a field.
func (c *Checker) Of(field reflect.StructField) *Set { return Parse(field.Tag.Get(c.tagName)) }
