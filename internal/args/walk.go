package args

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/issue"
)

// maxDepth is the deepest nesting of arrays and objects that is accepted.
const maxDepth = 128

// walker makes the one pass over arguments, writing their checked form to out.
type walker struct {
	*Decoder
	dec    *jsontext.Decoder
	coerce bool
	params []byte // a JSON object that wins over the root's members

	out    []byte
	text   []byte // scratch for the string at hand
	seen   []bool // for each open object, its properties so far
	path   issue.Path
	issues issue.List
	halted bool // the input cannot be read any further

	values    int64 // how many have been walked
	pathBytes int64 // the keys above each of them, summed
}

// source is a JSON decoder with the buffer that it reads.
type source struct {
	buffer bytes.Buffer
	dec    jsontext.Decoder
}

var (
	walkers = sync.Pool{New: func() any { return new(walker) }}
	sources = sync.Pool{New: func() any { return new(source) }}
)

func newWalker(d *Decoder, coerce bool) *walker {
	w := walkers.Get().(*walker)
	w.Decoder, w.coerce = d, coerce
	return w
}

func (w *walker) release() {
	const largestKept = 64 << 10
	if cap(w.out)+cap(w.text) <= largestKept {
		clear(w.path[:cap(w.path)])
		*w = walker{out: w.out[:0], text: w.text[:0], seen: w.seen[:0], path: w.path[:0]}
		walkers.Put(w)
	}
}

func (w *walker) stopped() bool { return w.halted || w.issues.Full() }

func (w *walker) refuse(advice string) { w.issues.Add(w.path, advice) }

func (w *walker) halt(advice string) {
	if !w.halted {
		w.refuse(advice)
	}
	w.halted = true
}

// ok halts the walk on a decoder's error.
func (w *walker) ok(err error) bool {
	if err == nil {
		return true
	}
	advice := "is not valid JSON"
	if syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err); isSyntax {
		advice = fmt.Sprintf("is not valid JSON: %v at byte %d", syntax.Err, syntax.ByteOffset)
		if errors.Is(err, jsontext.ErrDuplicateName) {
			w.path = append(w.path, issue.Key(syntax.JSONPointer.LastToken()))
			defer w.leave()
			advice = "appears twice; send each key once"
		}
	}
	w.halt(advice)
	return false
}

func (w *walker) enter(step issue.Step) { w.path = append(w.path, step) }

func (w *walker) leave() { w.path = w.path[:len(w.path)-1] }

// within runs read on a document of its own, which must hold just one value.
func (w *walker) within(document []byte, read func()) {
	outer, src := w.dec, sources.Get().(*source)
	src.buffer = *bytes.NewBuffer(document)
	src.dec.Reset(&src.buffer)
	w.dec = &src.dec
	read()
	if !w.stopped() {
		if _, err := w.dec.ReadToken(); !errors.Is(err, io.EOF) {
			w.halt("is not valid JSON: there is text after the value")
		}
	}
	src.buffer = bytes.Buffer{}
	src.dec.Reset(&src.buffer)
	sources.Put(src)
	w.dec = outer
}

// root walks a whole input. It writes nothing for one that may be absent, and is.
func (w *walker) root(input []byte, params url.Values) {
	n := w.Decoder.root
	input = bytes.TrimSpace(input)
	absent := len(input) == 0 || string(input) == "null" && !n.admitsNull() ||
		string(input) == `""` && w.coerce && !n.resolved().types.admits(typeString)
	if len(params) > 0 {
		w.params = w.encodeParams(params)
	}
	switch {
	case w.stopped():
		return
	case w.TakesObject() && absent:
		input = []byte("{}")
	case w.TakesObject():
	case w.params != nil:
		input, w.params, w.coerce = w.params, nil, true
	case absent && w.Optional():
		return
	case absent:
		w.refuse(missing(n))
		return
	}
	w.within(input, func() { w.value(n) })
}

// value walks the next value in the decoder.
func (w *walker) value(n *node) {
	if scalar, ok := w.next(); ok {
		w.walk(n, scalar)
	}
}

// next reads a scalar. An array or object stays in the decoder, and gives nil.
func (w *walker) next() (scalar []byte, ok bool) {
	if kind := w.dec.PeekKind(); kind == '{' || kind == '[' {
		return nil, true
	}
	scalar, err := w.dec.ReadValue()
	return scalar, w.ok(err)
}

func (w *walker) walk(n *node, scalar []byte) {
	start, issues := len(w.out), len(w.issues)
	target := n.resolved()
	w.values++
	switch {
	case target.never || target.via != nil:
		w.refuse("is not allowed; leave it out")
		w.skip(scalar)
	case string(scalar) == "null" && n.admitsNull():
		w.out = append(w.out, scalar...)
	case scalar != nil:
		w.scalar(target, scalar)
	default:
		w.composite(target)
	}
	// The first full check along the way covers the rest of it.
	for ; n != nil && len(w.issues) == issues && !w.stopped(); n = n.via {
		if n.full != nil {
			validate(n.full, w.out[start:], w.path, &w.issues)
			return
		}
		if n.nullable && string(scalar) == "null" {
			return
		}
	}
}

func (w *walker) skip(scalar []byte) {
	if scalar == nil {
		w.ok(w.dec.SkipValue())
	}
}

func (w *walker) tooDeep() bool {
	if len(w.path) >= maxDepth {
		w.issues.Add(nil, fmt.Sprintf("is nested more than %d levels deep; send a flatter value", maxDepth))
		w.halted = true
	}
	return w.halted
}

func (w *walker) composite(n *node) {
	isObject := w.dec.PeekKind() == '{'
	switch {
	case w.tooDeep():
	case isObject && n.types.admits(typeObject):
		w.object(n)
	case !isObject && n.types.admits(typeArray):
		w.array(n)
	case isObject && w.coerce && n.types.admits(typeArray):
		w.listOfOne(n, nil)
	case isObject:
		w.mismatch(n, "an object")
		w.skip(nil)
	default:
		w.mismatch(n, "an array")
		w.skip(nil)
	}
}

func (w *walker) mismatch(n *node, got string) { w.refuse("must be " + expected(n) + ", got " + got) }

// delimiter reads a bracket or brace.
func (w *walker) delimiter() bool {
	_, err := w.dec.ReadToken()
	return w.ok(err)
}

func (w *walker) array(n *node) {
	w.delimiter()
	w.out = append(w.out, '[')
	count := 0
	for ; !w.stopped() && w.dec.PeekKind() != ']'; count++ {
		if count > 0 {
			w.out = append(w.out, ',')
		}
		w.path = append(w.path, issue.Index(count))
		w.value(n.items)
		w.leave()
	}
	if !w.stopped() && w.delimiter() {
		w.out = append(w.out, ']')
		w.checkCount(count, n.itemCount, "item")
	}
}

func (w *walker) listOfOne(n *node, scalar []byte) {
	if w.tooDeep() {
		return
	}
	w.out = append(w.out, '[')
	w.path = append(w.path, issue.Index(0))
	w.walk(n.items, scalar)
	w.leave()
	w.out = append(w.out, ']')
	w.checkCount(1, n.itemCount, "item")
}

func (w *walker) checkCount(count int, limits countLimits, noun string) {
	if advice := countAdvice(count, limits.min, limits.max, noun); advice != "" {
		w.refuse(advice)
	}
}
