package uribind

import (
	"regexp"
	"strings"
)

// expression is one pair of braces, such as {?page,limit}.
type expression struct {
	operator  string // a key of operators
	variables []variable
}

type variable struct {
	name    string
	explode bool // written name*
}

// expressionPattern captures an expression's operator and its list of variables.
var expressionPattern = regexp.MustCompile(`\{([+#./;?&]?)([^}]*)\}`)

// operators says how each kind of expression expands (RFC 6570, appendix A).
var operators = map[string]struct {
	group     string // captures the expansion, less its leading character
	separator string // between variables
	named     bool   // each is written name=value
}{
	"":  {group: until("/?#"), separator: ","},
	"+": {group: until(""), separator: ","},
	"#": {group: after("#", until("")), separator: ","},
	".": {group: after(`\.`, until("/?#")), separator: "."},
	"/": {group: after("/", until("/?#")), separator: "/"},
	";": {group: after(";", until("/?#")), separator: ";", named: true},
	"?": {group: after(`\?`, until("#")), separator: "&", named: true},
	"&": {group: after("&", until("#")), separator: "&", named: true},
}

// segmentsGroup is the group of "/" where it may expand to several segments.
var segmentsGroup = after("/", until("?#"))

// until captures text that has none of stops. It never ends inside an escape.
func until(stops string) string { return `((?:[^%` + stops + `]|%..)*)` }

// after makes a group optional, together with the character that leads it.
func after(lead, group string) string { return `(?:` + lead + group + `)?` }

func parseExpression(operator, list string) expression {
	e := expression{operator: operator}
	for spec := range strings.SplitSeq(list, ",") {
		spec, _, _ = strings.Cut(spec, ":") // a length, as in {id:3}, matters only to expansion
		name, explode := strings.CutSuffix(spec, "*")
		e.variables = append(e.variables, variable{name, explode})
	}
	return e
}

func (e expression) isNamed() bool { return operators[e.operator].named }

func (e expression) separator() string { return operators[e.operator].separator }

// pattern returns the regular expression that captures e. If e yields, it
// captures as little as it can.
func (e expression) pattern(yields bool) string {
	group := operators[e.operator].group
	hasSeveralValues := len(e.variables) > 1 || e.variables[0].explode
	if e.operator == "/" && hasSeveralValues {
		group = segmentsGroup
	}
	if yields {
		group = strings.Replace(group, "*)", "*?)", 1)
	}
	return group
}
