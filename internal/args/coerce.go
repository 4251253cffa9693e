package args

// Models and query strings send values of the wrong JSON type: "5" for 5, or one
// item for a list. This file reads those that can mean only one thing.

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/shape"
)

// coerceScalar reads a scalar of a type that n does not admit.
func (w *walker) coerceScalar(n *node, literal []byte, sent typeSet) {
	switch {
	case !w.coerce || sent == typeNull:
		w.mismatch(n, excerpt(literal))
	case sent == typeString:
		w.coerceString(n, literal)
	case n.takesInQuotes(sent):
		w.string(n, appendQuoted(nil, literal))
	case n.types.admits(typeArray):
		w.listOfOne(n, literal)
	default:
		w.mismatch(n, excerpt(literal))
	}
}

// takesInQuotes reports whether a number or a boolean means the string that
// spells it.
func (n *node) takesInQuotes(sent typeSet) bool {
	if !n.types.admits(typeString) {
		return false
	}
	if sent == typeBoolean {
		return n.kind == shape.Bool // a field tagged ",string"
	}
	// 1234 happens to be valid base64, and a number for a time has no known unit.
	return n.kind != shape.Bytes && n.kind != shape.Time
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
	if n.isDuration && n.types.admits(typeNumeric) {
		if d, err := time.ParseDuration(string(text)); err == nil {
			w.number(n, strconv.AppendInt(nil, int64(d), 10), literal)
			return
		}
	}
	if n.types.admits(typeNumeric) && holdsHugeNumber(text) {
		w.haltOnNumber(literal)
		return
	}
	if truth, ok := booleanIn(text); ok && n.types.admits(typeBoolean) {
		w.out = append(w.out, truth...)
		return
	}
	if n.admitsOpening(text[0]) {
		// Keys that appear twice are left to the walk, which can say where.
		if jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true)) {
			w.embedded(n, text)
			return
		}
		if isMeantAsJSON(text) && !w.takesAsWord(n, text) {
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

// JSON in a string is copied to be read, and a string inside it is copied again.
// These keep all the copies of one input in proportion to it.
const (
	embeddedBytesAllowed = 1 << 20
	embeddedBytesPerByte = 4
)

// embedded walks the array or object that was sent inside a string.
func (w *walker) embedded(n *node, text []byte) {
	w.embeddedBytes += int64(len(text))
	if w.embeddedBytes > embeddedBytesAllowed+embeddedBytesPerByte*w.inputBytes {
		w.haltAtRoot(fmt.Sprintf("has JSON in strings that nest more than %d deep; send arrays and objects as they are",
			embeddedBytesPerByte))
		return
	}
	document := slices.Clone(text) // the next string overwrites text
	inParams := w.inParams
	w.inParams = false // it is JSON, wherever it was sent
	w.within(document, func() { w.composite(n) })
	w.inParams = inParams
}

// takesAsWord reports whether text, which only looks like a JSON array, is an item.
// A query has no quotes, so ?tag=[draft] is the one way to send that string.
func (w *walker) takesAsWord(n *node, text []byte) bool {
	return w.inParams && text[0] == '[' && n.items.resolved().types.admits(typeString)
}

// admitsOpening reports whether first opens an array or object that n admits.
func (n *node) admitsOpening(first byte) bool {
	switch first {
	case '[':
		return n.types.admits(typeArray)
	case '{':
		return n.types.admits(typeObject)
	}
	return false
}

// isMeantAsJSON tells "['a', 'b']", a list gone wrong that must not pass as one
// item, from "[draft] notes", which is one. text opens with a bracket or brace.
func isMeantAsJSON(text []byte) bool { return text[0] == '{' || text[len(text)-1] == ']' }

// listOfOne walks a lone value as the only item of a list. scalar is nil for an
// object, which is still in the decoder.
func (w *walker) listOfOne(n *node, scalar []byte) {
	if !w.mayNest() {
		return
	}
	w.out = append(w.out, '[')
	w.enter(issue.Index(0))
	w.walk(n.items, scalar)
	w.leave()
	w.out = append(w.out, ']')
	w.checkCount(1, n.itemCount, "item")
}

// booleanIn returns the JSON boolean that text spells. An HTML checkbox sends "on".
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

// looseMember returns the member of enum that text is, apart from case and outer
// spaces, if there is just one.
func looseMember(text []byte, enum []string) ([]byte, bool) {
	var matches []string
	for _, member := range enum {
		if bytes.EqualFold([]byte(member), bytes.TrimSpace(text)) {
			matches = append(matches, member)
		}
	}
	if len(matches) != 1 {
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
	text = strings.ToUpper(strings.TrimSpace(text))
	text = strings.Replace(text, " ", "T", 1) // between the date and the clock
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
