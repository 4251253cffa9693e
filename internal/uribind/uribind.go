// Package uribind reads the variables of an RFC 6570 template out of a URI.
//
// The template library decides what is valid, as it does in the SDK. Its own
// matcher is not used for binding, since it needs query variables in order.
package uribind

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/yosida95/uritemplate/v3"
)

// Template is a parsed URI template.
type Template struct {
	Variables []string

	// Both match the [Normal] form of a URI.
	accepts  *regexp.Regexp // the SDK's test
	captures *regexp.Regexp // one group for each literal and each expression

	// Literals and expressions alternate, with a literal, perhaps empty, at each end.
	literals    []string // as they were written
	expressions []expression
	named       []variable // of all the expressions that write name=value

	// These rank the template.
	fixedLength int // of the literals
	reserved    int // variables that may span slashes, as {+path} does
}

// Parse reads a template.
func Parse(text string) (*Template, error) {
	parsed, err := uritemplate.New(text)
	if err != nil {
		return nil, err
	}
	normal, err := uritemplate.New(Normal(text))
	if err != nil {
		return nil, err
	}
	t := &Template{Variables: parsed.Varnames(), accepts: normal.Regexp(), literals: expressionPattern.Split(text, -1)}
	for _, match := range expressionPattern.FindAllStringSubmatch(text, -1) {
		t.add(parseExpression(match[1], match[2]))
	}
	pattern := "^"
	for i, literal := range t.literals {
		t.fixedLength += len(literal)
		pattern += "(" + regexp.QuoteMeta(Normal(literal)) + ")"
		if i < len(t.expressions) {
			pattern += t.expressions[i].pattern(t.yields(i))
		}
	}
	t.captures, err = regexp.Compile(pattern + "$")
	return t, err
}

// OpenVariables returns the variables that take any key of a query, as filter
// does in {?filter*} if it is a map.
func (t *Template) OpenVariables(kinds map[string]Kind) []string {
	var names []string
	for _, v := range t.named {
		takesKeys := kinds[v.name] == Map || kinds[v.name] == Rest
		if v.explode && takesKeys {
			names = append(names, v.name)
		}
	}
	return names
}

// Respell returns a URI that t matches as the SDK needs it: with the literals as
// t writes them, and the rest percent-encoded. Any other URI stays as it is.
func (t *Template) Respell(uri string) string {
	parts, ok := t.split(uri)
	if !ok {
		return uri
	}
	var respelled strings.Builder
	written := 0
	for i, literal := range t.literals {
		start, end := parts.group(2*i + 1)
		respelled.WriteString(parts.uri[written:start])
		respelled.WriteString(literal)
		written = end
	}
	return respelled.String()
}

// parts is a URI in its normal form, with the place of each group of captures.
type parts struct {
	uri     string
	offsets []int
}

func (t *Template) split(uri string) (parts, bool) {
	uri = Normal(uri)
	if !t.accepts.MatchString(uri) {
		return parts{}, false
	}
	offsets := t.captures.FindStringSubmatchIndex(uri)
	return parts{uri: uri, offsets: offsets}, offsets != nil
}

func (p parts) group(number int) (start, end int) { return p.offsets[2*number], p.offsets[2*number+1] }

// variables returns the text of an expression, unless the URI leaves it out.
func (p parts) variables(expression int) (text string, given bool) {
	start, end := p.group(2*expression + 2)
	if start < 0 {
		return "", false
	}
	return p.uri[start:end], true
}

func (t *Template) add(e expression) {
	t.expressions = append(t.expressions, e)
	if e.operator == "+" {
		t.reserved += len(e.variables)
	}
	if e.isNamed() {
		t.named = append(t.named, e.variables...)
	}
}

// yields reports whether expression i is followed at once by one with an
// operator, as {name} is in {name}{.ext}. It must leave that one its text.
func (t *Template) yields(i int) bool {
	next := i + 1
	if next == len(t.expressions) {
		return false
	}
	return t.literals[next] == "" && t.expressions[next].operator != ""
}

// Compare orders templates from the most specific: the most literal characters,
// then the fewest + variables.
func Compare(a, b *Template) int {
	return cmp.Or(cmp.Compare(b.fixedLength, a.fixedLength), cmp.Compare(a.reserved, b.reserved))
}
