package rules

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/internal/dialect"
)

// Rule is one entry of a validate tag.
type Rule struct {
	Name, Param string
	Text        string // as written
	Either      []Rule // the alternatives of a|b; Name is then empty

	// These come from the validator's registry.
	custom    bool // it runs the service's code, so its name says nothing
	runsOnNil bool // as the first rule, it is run on a nil pointer, not failed
	indirect  bool // it comes from an alias or a map rule

	dialects dialect.List // they may give the fields that it reads other keys

	// These come from the field that the rule is on.
	onStandIn     bool // it sees what a type function or a Valuer returns
	onNull        bool // that is the pointer which a type like sql.NullString travels as
	onScalar      bool // the value is no list or map
	sparesZero    bool // it would refuse the zero value, which is let past it
	readsWithheld bool // it reads a field that does not travel
}

// HasKeywords reports whether r means what its name says, for every value that a
// caller can send. Any other rule may only be worded.
func (r Rule) HasKeywords() bool { return !r.custom && !r.seesUnknown() && !r.sparesZero }

// seesUnknown reports whether r runs on a value that only the service's code knows.
func (r Rule) seesUnknown() bool { return r.onStandIn && !r.onNull }

// paramEscapes are how a tag writes its own separators inside a parameter.
var paramEscapes = strings.NewReplacer("0x2C", ",", "0x7C", "|")

func parseRule(text string) Rule {
	rule := Rule{Text: text}
	if strings.Contains(text, "|") {
		for alternative := range strings.SplitSeq(text, "|") {
			rule.Either = append(rule.Either, parseRule(alternative))
		}
		return rule
	}
	name, param, _ := strings.Cut(text, "=")
	rule.Name = name
	rule.Param = param
	if strings.Contains(param, "0x") {
		rule.Param = paramEscapes.Replace(param)
	}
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

// OmitsZero reports whether r skips the later rules for a "", 0 or []. Where a
// value can be nil, omitempty skips them only for that.
func (r Rule) OmitsZero(nilable bool) bool {
	if r.Name == "omitempty" {
		return !nilable
	}
	return r.Name == "omitzero"
}

// Steers reports whether r directs the validator and checks nothing itself.
func (r Rule) Steers() bool { return r.Omits() || r.stopsAtStruct() }

func (r Rule) stopsAtStruct() bool { return r.Name == "structonly" || r.Name == "nostructlevel" }

// conditional reports whether other fields decide if r's field must be there.
func (r Rule) conditional() bool {
	if len(r.Either) > 0 {
		return !slices.ContainsFunc(r.Either, func(alternative Rule) bool { return !alternative.conditional() })
	}
	// Despite its name, skip_unless skips nothing. It is required_if.
	return strings.HasPrefix(r.Name, "required_") || strings.HasPrefix(r.Name, "excluded_") || r.Name == "skip_unless"
}

// siblings returns the Go names of the other fields that r reads.
func (r Rule) siblings() []string {
	if r.custom && len(r.Either) == 0 {
		return nil // whatever it reads, its parameter need not say
	}
	var names []string
	switch r.Name {
	case "unique":
		if r.onScalar && r.Param != "" {
			return []string{r.Param}
		}
	case "required_if", "required_unless", "excluded_if", "excluded_unless", "skip_unless":
		// The parameter alternates between a field and its value.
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
	for _, alternative := range r.Either {
		names = append(names, alternative.siblings()...)
	}
	return names
}

func (r Rule) readsSiblings() bool { return len(r.siblings()) > 0 }

// dependsOnCall reports whether r's verdict on a value may differ between calls.
// A custom rule can read siblings, the context or a database.
func (r Rule) dependsOnCall() bool { return r.custom || r.readsSiblings() }

// sameAs compares two rules by meaning, whatever their spelling.
func (r Rule) sameAs(other Rule) bool {
	return r.Name == other.Name && r.Param == other.Param && slices.EqualFunc(r.Either, other.Either, Rule.sameAs)
}

// notOnlyForText lists the built-in rules that apply to more than strings,
// beside the comparisons and those that read other fields.
var notOnlyForText = []string{
	"required", "isdefault", "oneof", "noneof", "unique",
	"boolean", "numeric", "number", "latitude", "longitude", "port", "json", "luhn_checksum",
	"country_code", "eu_country_code", "iso3166_1_alpha_numeric", "iso3166_1_alpha_numeric_eu", "iso4217_numeric",
}

// misreads reports whether r, a built-in rule, is one of the many for strings,
// and t is none. Most of them then test the text that reflect makes of the value,
// such as "<netip.Addr Value>". Only those for UUIDs and ULIDs call String.
func (r Rule) misreads(t reflect.Type) bool {
	if t.Kind() == reflect.String || t.Kind() == reflect.Interface || r.onStandIn {
		return false
	}
	_, compares := r.Comparison()
	if compares || r.readsSiblings() || slices.Contains(notOnlyForText, r.Name) {
		return false
	}
	callsString := strings.HasPrefix(r.Name, "uuid") || r.Name == "ulid"
	return !callsString || !isStringer(t)
}
