package args

import (
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/shape"
)

// scalar walks a string, a number, a boolean, or a null that n does not admit.
func (w *walker) scalar(n *node, literal []byte) {
	sent := typeOfScalar(literal)
	if sent == typeNumeric && !w.numberFits(literal) {
		return
	}
	if sent == typeNull || !n.types.admits(sent) {
		w.coerceScalar(n, literal, sent)
		return
	}
	switch sent {
	case typeString:
		w.string(n, literal)
	case typeNumeric:
		w.number(n, literal, literal)
	default:
		w.out = append(w.out, literal...)
	}
}

// typeOfScalar gives typeNumeric for every number, whole or not.
func typeOfScalar(literal []byte) typeSet {
	switch jsontext.Value(literal).Kind() {
	case '"':
		return typeString
	case '0':
		return typeNumeric
	case 't', 'f':
		return typeBoolean
	}
	return typeNull
}

// numberFits halts the walk at a number that would cost too much to work with.
func (w *walker) numberFits(literal []byte) bool {
	if withinLimits(literal) {
		return true
	}
	w.haltOnNumber(literal)
	return false
}

func (w *walker) haltOnNumber(literal []byte) {
	w.halt(fmt.Sprintf("must be a number of at most %d characters and an exponent of at most %d, got %s",
		maxNumberLength, maxExponent, excerpt(literal)))
}

// number checks a JSON number. sent is how the caller wrote it.
func (w *walker) number(n *node, literal, sent []byte) {
	// JSON Schema counts 5.0 as an integer, but Go decodes only 5 into one.
	if !n.types.admits(typeNumber) || n.holdsGoInteger() {
		literal = wholeNumber(literal)
		if literal == nil {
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

// string checks a JSON string.
func (w *walker) string(n *node, literal []byte) {
	if !n.readsText() {
		w.out = append(w.out, literal...)
		return
	}
	text, ok := w.canonical(n, w.unquote(literal))
	if !ok {
		w.mismatch(n, excerpt(literal))
		return
	}
	if n.length.isSet() {
		if advice := countAdvice(utf8.RuneCount(text), n.length, "character"); advice != "" {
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

// readsText reports whether n checks a string's text. If not, the string is
// copied without being unquoted.
func (n *node) readsText() bool {
	return n.enum != nil || n.length.isSet() || n.pattern != nil || n.kind == shape.Time
}

// canonical returns the time or the enum member that text stands for. Any other
// string stands for itself.
func (w *walker) canonical(n *node, text []byte) ([]byte, bool) {
	if n.kind == shape.Time && !isRFC3339(text) {
		t, ok := looseTime(string(text))
		if !ok || !w.coerce {
			return nil, false
		}
		text = t.AppendFormat(nil, time.RFC3339Nano)
	}
	if n.enum == nil || isMember(text, n.enum) {
		return text, true
	}
	if !w.coerce {
		return nil, false
	}
	return looseMember(text, n.enum)
}

func isRFC3339(text []byte) bool {
	var t time.Time
	return t.UnmarshalText(text) == nil
}

// isMember is slices.Contains without the copy of text that a string would need.
func isMember(text []byte, enum []string) bool {
	return slices.ContainsFunc(enum, func(member string) bool { return member == string(text) })
}
