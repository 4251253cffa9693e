package args

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/shape"
)

func (w *walker) scalar(n *node, literal []byte) {
	kind := jsontext.Value(literal).Kind()
	isBoolean := kind == 't' || kind == 'f'
	switch {
	case kind == '0' && !w.numberFits(literal):
	case isBoolean && n.types.admits(typeBoolean):
		w.out = append(w.out, literal...)
	case kind == '0' && n.types.admits(typeNumeric):
		w.number(n, literal, literal)
	case kind == '"' && n.types.admits(typeString):
		w.string(n, literal)
	case !w.coerce || kind == 'n':
		w.mismatch(n, excerpt(literal))
	case kind == '"':
		w.coerceString(n, literal)
	case n.types.admits(typeString) && (kind == '0' && n.kind != shape.Bytes && n.kind != shape.Time || isBoolean && n.kind == shape.Bool):
		w.string(n, appendQuoted(nil, literal))
	case n.types.admits(typeArray):
		w.listOfOne(n, literal)
	default:
		w.mismatch(n, excerpt(literal))
	}
}

// coerceString reads a string that was sent for something else.
func (w *walker) coerceString(n *node, literal []byte) {
	text := bytes.TrimSpace(w.unquote(literal))
	if len(text) == 0 {
		w.mismatch(n, excerpt(literal))
		return
	}
	if number, ok := numberIn(text); ok && n.types.admits(typeNumeric) {
		if w.numberFits(number) {
			w.number(n, number, literal)
		}
		return
	}
	if truth, ok := booleanIn(text); ok && n.types.admits(typeBoolean) {
		w.out = append(w.out, truth...)
		return
	}
	first, last := text[0], text[len(text)-1]
	if first == '[' && n.types.admits(typeArray) || first == '{' && n.types.admits(typeObject) {
		if jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true)) {
			w.within(slices.Clone(text), func() { w.composite(n) })
			return
		}
		// ['a', 'b'] is a list gone wrong, and must not pass as one item.
		if first == '{' || last == ']' {
			w.mismatch(n, "a string that is not valid JSON: "+excerpt(literal))
			return
		}
	}
	if n.types.admits(typeArray) {
		w.listOfOne(n, literal)
		return
	}
	w.mismatch(n, excerpt(literal))
}

func booleanIn(text []byte) (literal string, ok bool) {
	if len(text) > len("false") {
		return "", false
	}
	switch strings.ToLower(string(text)) {
	case "true", "on":
		return "true", true
	case "false", "off":
		return "false", true
	}
	return "", false
}

func (w *walker) numberFits(literal []byte) bool {
	if withinLimits(literal) {
		return true
	}
	w.halt(fmt.Sprintf("must be a number of at most %d characters and an exponent of at most %d, got %s",
		maxNumberLength, maxExponent, excerpt(literal)))
	return false
}

// number checks a JSON number. sent is how the caller wrote it.
func (w *walker) number(n *node, literal, sent []byte) {
	if !n.types.admits(typeNumber) || n.holdsGoInteger() {
		if literal = wholeNumber(literal); literal == nil {
			w.refuse("must be a whole number, got " + excerpt(sent))
			return
		}
	}
	if n.enum != nil && !slices.Contains(n.enum, string(literal)) {
		w.mismatch(n, excerpt(sent))
		return
	}
	for _, b := range n.bounds {
		if !b.admits(literal) {
			w.refuse(boundAdvice(b.phrase, b.exact, excerpt(literal)))
			return
		}
	}
	w.out = append(w.out, literal...)
}

func (w *walker) string(n *node, literal []byte) {
	if n.enum == nil && !n.length.isSet() && n.pattern == nil && n.kind != shape.Time {
		w.out = append(w.out, literal...)
		return
	}
	text, ok := w.settle(n, w.unquote(literal))
	if !ok {
		w.mismatch(n, excerpt(literal))
		return
	}
	if n.length.isSet() {
		if advice := countAdvice(utf8.RuneCount(text), n.length.min, n.length.max, "character"); advice != "" {
			w.refuse(advice)
			return
		}
	}
	if n.pattern != nil && !n.pattern.MatchString(string(text)) {
		w.refuse(patternAdvice(n.pattern.String(), string(text)))
		return
	}
	w.out = appendQuoted(w.out, text)
}

// settle returns the time or enum member that text stands for.
func (w *walker) settle(n *node, text []byte) ([]byte, bool) {
	if n.kind == shape.Time && new(time.Time).UnmarshalText(text) != nil {
		t, ok := looseTime(string(text))
		if !ok || !w.coerce {
			return nil, false
		}
		text = t.AppendFormat(nil, time.RFC3339Nano)
	}
	if n.enum == nil || slices.ContainsFunc(n.enum, func(member string) bool { return member == string(text) }) {
		return text, true
	}
	var matches []string
	for _, member := range n.enum {
		if bytes.EqualFold([]byte(member), bytes.TrimSpace(text)) {
			matches = append(matches, member)
		}
	}
	if len(matches) != 1 || !w.coerce {
		return nil, false
	}
	return []byte(matches[0]), true
}

// looseTime reads the ISO 8601 forms that people write. With no zone it is UTC.
func looseTime(text string) (time.Time, bool) {
	const longest = 64
	if len(text) > longest {
		return time.Time{}, false
	}
	text = strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	for _, clock := range []string{"T15:04:05", "T15:04"} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC"} {
			if t, err := time.Parse(time.DateOnly+clock+zone, text); err == nil {
				return t, true
			}
		}
	}
	t, err := time.Parse(time.DateOnly, text)
	return t, err == nil
}

// excerpt returns the start of a JSON value for a message.
func excerpt(literal []byte) string {
	switch jsontext.Value(literal).Kind() {
	case '"':
		text, _ := jsontext.AppendUnquote(nil, literal) // the decoder has checked it
		return issue.Quote(string(text))
	case '{':
		return "an object"
	case '[':
		return "an array"
	}
	return issue.Excerpt(string(literal))
}
