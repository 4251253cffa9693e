package args

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/schema"
	"github.com/mcproc/mcproc/internal/shape"
)

const (
	timeForm     = `a date or time such as "2026-03-01" or "2026-03-01T10:00:00Z" (RFC 3339)`
	base64Form   = "a base64 string"
	durationForm = `a duration such as "30s" or "1h30m", or an integer of nanoseconds`

	notJSON                = "is not valid JSON"
	notAllowed             = "is not allowed; leave it out"
	unknownKeyInOpenObject = "unknown key; leave it out"
)

// typeNouns are in the order in which advice lists them.
var typeNouns = []struct {
	set              typeSet
	singular, plural string
}{
	{typeString, "a string", "strings"},
	{typeInteger, "an integer", "integers"},
	{typeNumber, "a number", "numbers"},
	{typeBoolean, "true or false", "booleans"},
	{typeArray, "an array", "arrays"},
	{typeObject, "an object", "objects"},
	{typeNull, "null", "nulls"},
}

// expected completes "must be" for a node.
func expected(n *node) string {
	n = n.resolved()
	switch {
	case n.enum != nil:
		return oneOf(enumLiterals(n))
	case n.types == typeString && n.kind == shape.Time:
		return timeForm
	case n.types == typeString && n.kind == shape.Bytes:
		return base64Form
	case n.types == typeObject && len(n.properties) > 0:
		return "an object with the keys " + keysOf(n)
	case n.types == typeArray:
		for _, noun := range typeNouns {
			if noun.set == n.items.resolved().types {
				return "an array of " + noun.plural
			}
		}
	}
	return typeNames(n.types)
}

// enumLiterals returns the members of n's enum as a caller would write them.
func enumLiterals(n *node) []string {
	if n.types != typeString {
		return n.enum
	}
	quoted := make([]string, len(n.enum))
	for i, member := range n.enum {
		quoted[i] = strconv.Quote(member)
	}
	return quoted
}

func mustBe(want, got string) string { return "must be " + want + ", got " + got }

func typeNames(types typeSet) string {
	if types == 0 {
		return "any JSON value"
	}
	var nouns []string
	for _, noun := range typeNouns {
		if types&noun.set != 0 {
			nouns = append(nouns, noun.singular)
		}
	}
	return strings.Join(nouns, " or ")
}

func oneOf(members []string) string {
	if len(members) == 1 {
		return members[0]
	}
	return "one of " + issue.Choices(members)
}

func missing(n *node) string { return "is required; send " + expected(n) }

func keysOf(n *node) string {
	keys := make([]string, len(n.properties))
	for i, p := range n.properties {
		keys[i] = string(p.quotedName)
	}
	return issue.Choices(keys)
}

// unknownKey names only the keys that n lists, so never a withheld one.
func unknownKey(key string, n *node) string {
	names := make([]string, len(n.properties))
	for i, p := range n.properties {
		names[i] = p.name
	}
	if nearest, ok := issue.Nearest(key, names); ok {
		return fmt.Sprintf("unknown key; did you mean %q?", nearest)
	}
	if !n.closed {
		return unknownKeyInOpenObject // the keys that n lists need not be all
	}
	if len(names) == 0 {
		return "unknown key; no keys are taken here"
	}
	return "unknown key; the valid keys are " + keysOf(n)
}

// countAdvice returns "" if count lies within the limits.
func countAdvice(count int, limits countLimits, noun string) string {
	tooFew := limits.min != nil && count < *limits.min
	tooMany := limits.isExceededBy(count)
	if !tooFew && !tooMany {
		return ""
	}
	var want string
	switch {
	case limits.isExact():
		want = "exactly " + issue.Count(*limits.min, noun)
	case tooFew && *limits.min == 1:
		return "must not be empty"
	case tooFew:
		want = "at least " + issue.Count(*limits.min, noun)
	default:
		want = "at most " + issue.Count(*limits.max, noun)
	}
	return fmt.Sprintf("must have %s, got %d", want, count)
}

func boundAdvice(phrase string, limit *big.Rat, got string) string {
	return mustBe(phrase+" "+decimal(limit), got)
}

func decimal(r *big.Rat) string {
	digits, _ := r.FloatPrec()
	return issue.Excerpt(r.FloatString(digits))
}

// patternAdvice words the patterns that stand for a Go type, which nobody wrote.
func patternAdvice(pattern, got string) string {
	want := "match the pattern " + pattern
	switch pattern {
	case schema.IntegerPattern:
		want = `be an integer in a string, such as "-12"`
	case schema.NaturalPattern:
		want = `be an integer of 0 or more in a string, such as "12"`
	case schema.NumberPattern:
		want = `be a number in a string, such as "1.5"`
	case schema.StringPattern:
		want = `be a JSON string inside a string, such as "\"text\""`
	}
	return "must " + want + ", got " + issue.Quote(got)
}

// excerpt returns the start of a JSON value for a message.
func excerpt(literal []byte) string {
	switch jsontext.Value(literal).Kind() {
	case '"':
		text, _ := jsontext.AppendUnquote(nil, literal) // the decoder has checked it
		return issue.Quote(string(text))
	case '{':
		return typeNames(typeObject)
	case '[':
		return typeNames(typeArray)
	}
	return issue.Excerpt(string(literal))
}
