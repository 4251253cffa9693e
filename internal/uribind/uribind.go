// Package uribind reads the variables of an RFC 6570 template out of a URI.
//
// The template library decides what is valid, as it does in the SDK. Its own
// matcher is not used for binding, since it needs query variables in order.
package uribind

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/yosida95/uritemplate/v3"
)

// Template is a parsed URI template.
type Template struct {
	Variables []string

	accepts     *regexp.Regexp // the SDK's test
	captures    *regexp.Regexp // one group for each expression
	expressions []expression
	literals    int
	reserved    int
}

type expression struct {
	operator  string
	variables []variable
}

type variable struct {
	name    string
	explode bool
}

var expressionPattern = regexp.MustCompile(`\{([+#./;?&]?)([^}]*)\}`)

// groups holds what each operator captures, less its leading character.
var groups = map[string]string{
	"": `([^/?#]*)`, "+": `(.*)`, "#": `(?:#(.*))?`, ".": `(?:\.([^/?#]*))?`, "/": `(?:/([^/?#]*))?`,
	";": `(?:;([^/?#]*))?`, "?": `(?:\?([^#]*))?`, "&": `(?:&([^#]*))?`,
}

// Parse reads a template.
func Parse(text string) (*Template, error) {
	parsed, err := uritemplate.New(text)
	if err != nil {
		return nil, err
	}
	t := &Template{Variables: parsed.Varnames(), accepts: parsed.Regexp()}
	literals, matches := expressionPattern.Split(text, -1), expressionPattern.FindAllStringSubmatch(text, -1)
	pattern := "^"
	for i, literal := range literals {
		t.literals += len(literal)
		pattern += regexp.QuoteMeta(literal)
		if i < len(matches) {
			e := parseExpression(matches[i][1], matches[i][2])
			yields := i+1 < len(matches) && literals[i+1] == "" && matches[i+1][1] != ""
			pattern += e.pattern(yields)
			t.expressions = append(t.expressions, e)
			if e.operator == "+" {
				t.reserved += len(e.variables)
			}
		}
	}
	t.captures, err = regexp.Compile(pattern + "$")
	return t, err
}

func parseExpression(operator, list string) expression {
	e := expression{operator: operator}
	for spec := range strings.SplitSeq(list, ",") {
		spec, _, _ = strings.Cut(spec, ":")
		name, explode := strings.CutSuffix(spec, "*")
		e.variables = append(e.variables, variable{name, explode})
	}
	return e
}

// pattern captures as little as it can if it yields to an optional expression
// right after it, as {name} does in {name}{.ext}.
func (e expression) pattern(yields bool) string {
	group := groups[e.operator]
	if e.operator == "/" && (len(e.variables) > 1 || e.variables[0].explode) {
		group = `(?:/([^?#]*))?`
	}
	if yields {
		group = strings.Replace(group, "*)", "*?)", 1)
	}
	return group
}

// Compare orders templates from the most specific: the most literal characters,
// then the fewest + variables.
func Compare(a, b *Template) int {
	return cmp.Or(cmp.Compare(b.literals, a.literals), cmp.Compare(a.reserved, b.reserved))
}

// Bind returns the variables in uri, each percent-decoded once. A variable for
// which isList is true is split at commas first.
func (t *Template) Bind(uri string, isList func(name string) bool) (url.Values, bool) {
	if !t.accepts.MatchString(uri) {
		return nil, false
	}
	spans := t.captures.FindStringSubmatchIndex(uri)
	if spans == nil {
		return nil, false
	}
	var queryVariables []variable
	for _, e := range t.expressions {
		if e.isNamed() {
			queryVariables = append(queryVariables, e.variables...)
		}
	}
	b := binder{values: url.Values{}, isList: isList, ok: true}
	for i, e := range t.expressions {
		switch start, end := spans[2*i+2], spans[2*i+3]; {
		case start < 0:
		case e.isNamed():
			b.named(uri[start:end], e.separator(), queryVariables)
		default:
			b.positional(uri[start:end], e)
		}
	}
	return b.values, b.ok
}

func (e expression) isNamed() bool {
	return e.operator == "?" || e.operator == "&" || e.operator == ";"
}

func (e expression) separator() string {
	switch e.operator {
	case "?", "&":
		return "&"
	case ".", "/", ";":
		return e.operator
	}
	return ","
}

type binder struct {
	values url.Values
	isList func(name string) bool
	ok     bool
}

func (b *binder) named(text, separator string, known []variable) {
	for pair := range strings.SplitSeq(text, separator) {
		name, value, _ := strings.Cut(pair, "=")
		// Any other key could set a field that the template does not offer.
		if slices.ContainsFunc(known, func(v variable) bool { return v.name == name }) {
			b.add(name, value, ",")
		} else if pair != "" {
			b.ok = false
		}
	}
}

func (b *binder) positional(text string, e expression) {
	for i, part := range strings.SplitN(text, e.separator(), len(e.variables)) {
		separator := ","
		if e.variables[i].explode {
			separator = e.separator()
		}
		b.add(e.variables[i].name, part, separator)
	}
}

func (b *binder) add(name, encoded, separator string) {
	parts := []string{encoded}
	if b.isList(name) {
		parts = strings.Split(encoded, separator)
	}
	for _, part := range parts {
		value, err := url.PathUnescape(part)
		b.ok = b.ok && err == nil
		b.values.Add(name, value)
	}
}
