package rules

import (
	"regexp"
	"slices"
	"strings"
)

// Rule is one entry of a validate tag.
type Rule struct {
	Name, Param string
	Text        string // as written
	Either      []Rule // the alternatives of a|b; Name is then empty
}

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
	rule.Param = paramEscapes.Replace(param)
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

// OmitsZero reports whether r skips the later rules for a "" or 0. Behind a
// pointer, omitempty skips them only for nil.
func (r Rule) OmitsZero(behindPointer bool) bool {
	if r.Name == "omitempty" {
		return !behindPointer
	}
	return r.Name == "omitzero"
}

// MaySkip reports whether other fields decide if the rules after r run.
func (r Rule) MaySkip() bool { return r.Name == "skip_unless" }

// Steers reports whether r directs the validator and checks nothing itself.
func (r Rule) Steers() bool { return r.Omits() || r.stopsAtStruct() }

func (r Rule) stopsAtStruct() bool { return r.Name == "structonly" || r.Name == "nostructlevel" }

// conditional reports whether other fields decide if r's field must be there.
func (r Rule) conditional() bool {
	return strings.HasPrefix(r.Name, "required_") || strings.HasPrefix(r.Name, "excluded_") || r.MaySkip()
}

// siblings returns the Go names of the other fields that r reads.
func (r Rule) siblings() []string {
	var names []string
	switch r.Name {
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
