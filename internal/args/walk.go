package args

import (
	"bytes"
	"net/url"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcproc/mcproc/internal/issue"
)

// root walks a whole input. It writes nothing for one that may be absent, and is.
func (w *walker) root(input []byte, params url.Values) {
	n := w.Decoder.root
	if len(params) > 0 {
		w.params = w.encodeParams(params)
	}
	w.inputBytes = int64(len(input) + len(w.params))
	if w.err() != nil {
		return // what was encoded has gaps, and is no JSON
	}

	input = bytes.TrimSpace(input)
	absent := w.isAbsent(n, input)
	switch {
	case w.TakesObject():
		if absent {
			input = []byte(emptyObject) // which still takes params and defaults
		}
	case w.params != nil:
		// There are no members to merge, so params replace the input.
		input = w.params
		w.params = nil
		w.coerce = true
		w.inParams = true
	case string(input) == null && w.coerce && n.canBeNil:
		// A nil slice, which the walk judges.
	case absent:
		if !w.Optional() {
			w.refuse(missing(n))
		}
		return
	}
	w.within(input, func() { w.value(n) })
}

// isAbsent reports whether a whole input is a caller's way of sending none.
func (w *walker) isAbsent(n *node, input []byte) bool {
	switch string(input) {
	case "":
		return true
	case null:
		return !n.admitsNull()
	case emptyString:
		return w.coerce && !n.resolved().types.admits(typeString)
	case quotedNull:
		return w.coerce && w.Optional() && !n.resolved().types.admits(typeString)
	}
	return false
}

// value walks the next value in the decoder.
func (w *walker) value(n *node) {
	if scalar, ok := w.next(); ok {
		w.walk(n, scalar)
	}
}

// walk checks one value and writes it. scalar is what next returned.
func (w *walker) walk(n *node, scalar []byte) {
	isNull := string(scalar) == null
	switch {
	case w.repair != nil && isNull && w.repair.depth > 0:
		w.out = append(w.out, scalar...) // the method above knows what to make of it
	case w.repair != nil && !isNull && n.judge != nil:
		w.judged(n, scalar)
	default:
		w.checkValue(n, scalar)
	}
}

// checkValue is walk for a value that needs no repair.
func (w *walker) checkValue(n *node, scalar []byte) {
	start := len(w.out)
	issuesBefore := len(w.issues)
	w.values++
	w.pollContext()

	target := n.resolved()
	isCircular := target.via != nil
	isNull := string(scalar) == null
	var full *jsonschema.Schema
	if !isCircular {
		full = w.openFullCheck(n, scalar)
	}
	switch {
	case target.never || isCircular:
		w.refuse(notAllowed)
		w.skip(scalar)
	case isNull && n.admitsNull():
		w.out = append(w.out, scalar...)
	case isNull && w.coerce && n.canBeNil:
		w.nilValue(target)
	case scalar != nil:
		w.scalar(target, scalar)
	default:
		w.composite(target)
	}

	if full != nil {
		w.closeFullCheck(full, start, issuesBefore)
	}
}

// composite walks the array or object that is next in the decoder.
func (w *walker) composite(n *node) {
	isObject := w.dec.PeekKind() == '{'
	if !w.mayNest() {
		return
	}
	switch {
	case isObject && n.types.admits(typeObject):
		w.object(n)
	case !isObject && n.types.admits(typeArray):
		w.array(n)
	case isObject && w.coerce && n.types.admits(typeArray):
		w.listOfOne(n, nil)
	case isObject:
		w.mismatch(n, typeNames(typeObject))
		w.skip(nil)
	default:
		w.mismatch(n, typeNames(typeArray))
		w.skip(nil)
	}
}

func (w *walker) array(n *node) {
	w.delimiter()
	w.out = append(w.out, '[')
	count := 0
	for !w.stopped() && w.dec.PeekKind() != ']' {
		count++
		if n.itemCount.isExceededBy(count) {
			w.ok(w.dec.SkipValue())
			w.checkExcess(count, n.itemCount, "item")
			continue
		}
		if count > 1 {
			w.out = append(w.out, ',')
		}
		w.enter(issue.Index(count - 1))
		w.value(n.items)
		w.leave()
	}
	if w.stopped() || !w.delimiter() {
		return
	}
	w.out = append(w.out, ']')
	w.checkCount(count, n.itemCount, "item")
}

func (w *walker) checkCount(count int, limits countLimits, noun string) {
	if advice := countAdvice(count, limits, noun); advice != "" {
		w.refuse(advice)
	}
}

// checkExcess ends the walk in a list or map that is far too long. What lies past
// the limit is only counted, for the advice, and even that has an end.
func (w *walker) checkExcess(count int, limits countLimits, noun string) {
	const mostCounted = 1000
	if count-*limits.max > mostCounted {
		w.halt(countAdvice(count, limits, noun) + " or more")
	}
}
