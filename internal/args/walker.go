package args

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/issue"
)

// maxDepth is the deepest nesting of arrays and objects that is accepted.
const maxDepth = 128

// walker makes the one pass over arguments, writing their checked form to out.
type walker struct {
	*Decoder
	ctx      context.Context
	dec      *jsontext.Decoder
	coerce   bool   // a value of the wrong type may be read as the right one
	params   []byte // a JSON object that wins over the root's members
	inParams bool   // the values at hand were strings on the wire

	repair *repair // nil in the first walk

	out    []byte
	text   []byte // scratch for the string at hand
	seen   []bool // for each open object, its properties so far
	nils   []int  // where in out a null belongs; see nilValue
	path   issue.Path
	issues issue.List
	halted bool // the input cannot be read any further

	cancelled  error // the context's error, if that halted the walk
	steps      int   // since the walk began, for pollContext
	fullChecks int   // how many of the open values await the full validator

	inputBytes    int64 // of the input and its params
	embeddedBytes int64 // of the JSON found inside strings
	defaultBytes  int64 // of the defaults that are due
	defaultsRoom  int64 // past this they are counted, but not written

	// These measure what the validator would spend on spelling out paths.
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

func newWalker(ctx context.Context, d *Decoder, coerce bool) *walker {
	w := walkers.Get().(*walker)
	w.ctx = ctx
	w.defaultsRoom = defaultsWrittenUnchecked
	w.Decoder = d
	w.coerce = coerce
	return w
}

// release returns w to the pool, unless one large input has swollen its buffers.
func (w *walker) release() {
	const largestKept = 64 << 10
	if cap(w.out)+cap(w.text) > largestKept {
		return
	}
	clear(w.path[:cap(w.path)]) // it holds the caller's keys
	*w = walker{out: w.out[:0], text: w.text[:0], seen: w.seen[:0], path: w.path[:0]}
	walkers.Put(w)
}

// stopped reports whether the walk should unwind. What it wrote is then of no use.
func (w *walker) stopped() bool { return w.halted || w.issues.Full() }

func (w *walker) refuse(advice string) { w.issues.Add(w.path, advice) }

// halt refuses the input and ends the walk. Only the first reason is reported.
func (w *walker) halt(advice string) {
	if !w.halted {
		w.refuse(advice)
	}
	w.halted = true
}

// haltAtRoot is halt for a fault of the input as a whole.
func (w *walker) haltAtRoot(advice string) {
	if !w.halted {
		w.issues.Add(nil, advice)
	}
	w.halted = true
}

// pollContext halts the walk if its call has ended. It is called for each value,
// and looks only now and then.
func (w *walker) pollContext() {
	const stepsBetweenLooks = 256
	w.steps++
	if w.steps%stepsBetweenLooks == 0 && w.ctx.Err() != nil {
		w.cancelled = w.ctx.Err()
		w.halted = true
	}
}

// err returns why the walk failed, or nil.
func (w *walker) err() error {
	if w.cancelled != nil {
		return w.cancelled
	}
	return w.issues.Err()
}

// mismatch refuses a value that is not what n expects.
func (w *walker) mismatch(n *node, got string) {
	want := expected(n)
	if w.coerce && n.isDuration && n.types == typeInteger && n.enum == nil {
		want = durationForm
	}
	w.refuse(mustBe(want, got))
}

// ok halts the walk on a decoder's error.
func (w *walker) ok(err error) bool {
	if err == nil {
		return true
	}
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !isSyntax:
		w.halt(notJSON)
	case errors.Is(err, jsontext.ErrDuplicateName):
		w.enter(issue.Key(syntax.JSONPointer.LastToken()))
		w.halt("appears twice; send each key once")
		w.leave()
	default:
		w.halt(fmt.Sprintf("%s: %v at byte %d", notJSON, syntax.Err, syntax.ByteOffset))
	}
	return false
}

// enter extends the path until the matching leave.
func (w *walker) enter(step issue.Step) { w.path = append(w.path, step) }

func (w *walker) leave() { w.path = w.path[:len(w.path)-1] }

// within runs read on a document of its own, which must hold just one value.
func (w *walker) within(document []byte, read func()) {
	outer := w.dec
	src := sources.Get().(*source)
	// jsontext reads a bytes.Buffer in place, where it would copy any other reader.
	src.buffer = *bytes.NewBuffer(document)
	src.dec.Reset(&src.buffer)
	w.dec = &src.dec

	read()
	if !w.stopped() {
		if _, err := w.dec.ReadToken(); !errors.Is(err, io.EOF) {
			w.halt(notJSON + ": there is text after the value")
		}
	}

	src.buffer = bytes.Buffer{} // or the pool would keep the document alive
	src.dec.Reset(&src.buffer)
	sources.Put(src)
	w.dec = outer
}

// next reads a scalar. An array or object stays in the decoder, and gives nil.
func (w *walker) next() (scalar []byte, ok bool) {
	if kind := w.dec.PeekKind(); kind == '{' || kind == '[' {
		return nil, true
	}
	scalar, err := w.dec.ReadValue()
	return scalar, w.ok(err)
}

// skip passes over what next left in the decoder.
func (w *walker) skip(scalar []byte) {
	if scalar == nil {
		w.ok(w.dec.SkipValue())
	}
}

// delimiter reads a bracket or brace.
func (w *walker) delimiter() bool {
	_, err := w.dec.ReadToken()
	return w.ok(err)
}

// mayNest reports whether the walk may go one level deeper, and halts it if not.
func (w *walker) mayNest() bool {
	if len(w.path) >= maxDepth {
		// At the root, since the path itself would fill the message.
		w.haltAtRoot(fmt.Sprintf("is nested more than %d levels deep; send a flatter value", maxDepth))
	}
	return !w.halted
}
