// Package uribind reads the variables of an RFC 6570 template out of a URI.
//
// The template library decides what is valid, as it does in the SDK. Its own
// matcher is not used for binding, since it needs query variables in order.
package uribind

import (
	"cmp"
	"regexp"

	"github.com/yosida95/uritemplate/v3"
)

// Template is a parsed URI template.
type Template struct {
	Variables []string

	accepts     *regexp.Regexp // the SDK's test
	captures    *regexp.Regexp // one group for each expression
	expressions []expression
	named       []variable // of all the expressions that write name=value

	// These rank the template.
	literals int // characters outside expressions
	reserved int // variables that may span slashes, as {+path} does
}

// Parse reads a template.
func Parse(text string) (*Template, error) {
	parsed, err := uritemplate.New(text)
	if err != nil {
		return nil, err
	}
	t := &Template{Variables: parsed.Varnames(), accepts: parsed.Regexp()}

	// Literals and expressions alternate, with a literal, perhaps empty, at each end.
	literals := expressionPattern.Split(text, -1)
	for _, match := range expressionPattern.FindAllStringSubmatch(text, -1) {
		t.add(parseExpression(match[1], match[2]))
	}
	pattern := "^"
	for i, literal := range literals {
		t.literals += len(literal)
		pattern += regexp.QuoteMeta(literal)
		if i < len(t.expressions) {
			pattern += t.expressions[i].pattern(t.yields(i, literals))
		}
	}
	t.captures, err = regexp.Compile(pattern + "$")
	return t, err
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
func (t *Template) yields(i int, literals []string) bool {
	next := i + 1
	if next == len(t.expressions) {
		return false
	}
	return literals[next] == "" && t.expressions[next].operator != ""
}

// Compare orders templates from the most specific: the most literal characters,
// then the fewest + variables.
func Compare(a, b *Template) int {
	return cmp.Or(cmp.Compare(b.literals, a.literals), cmp.Compare(a.reserved, b.reserved))
}
