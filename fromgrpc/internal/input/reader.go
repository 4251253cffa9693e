package input

import (
	"bytes"
	"iter"

	"github.com/go-json-experiment/json/jsontext"
)

// maxDepth is the nesting that package mcproc allows an input.
const maxDepth = 128

// A reader goes through JSON once. After a fault in the syntax, or nesting that is
// too deep, its loops end and failed is set.
type reader struct {
	data    []byte
	decoder *jsontext.Decoder
	depth   int
	failed  bool
}

// newReader returns a reader of data, which lies depth levels down in an input.
func newReader(data []byte, depth int) *reader {
	// Repeated keys are passed on, to a check that can say where they are.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true))
	return &reader{data: data, decoder: decoder, depth: depth}
}

// peek returns the kind of the next value.
func (r *reader) peek() jsontext.Kind { return r.decoder.PeekKind() }

// read returns the next value or key, as it was written.
func (r *reader) read() []byte {
	value, err := r.decoder.ReadValue()
	if err != nil {
		r.failed = true
		return nil
	}
	end := int(r.decoder.InputOffset())
	return r.data[end-len(value) : end] // the decoder's own slice lasts only until its next call
}

// unread returns the text from the next value on.
func (r *reader) unread() []byte {
	return bytes.TrimLeft(r.data[r.decoder.InputOffset():], " \t\r\n:,")
}

// finished reports whether all was read, without a fault.
func (r *reader) finished() bool {
	return !r.failed && len(bytes.Trim(r.data[r.decoder.InputOffset():], " \t\r\n")) == 0
}

// entries counts through the next object or list. The loop's body must read one
// item, or one key and its value.
func (r *reader) entries() iter.Seq[int] {
	return func(yield func(int) bool) {
		r.depth++
		r.readBracket()
		for i := 0; !r.failed && r.peek() != '}' && r.peek() != ']'; i++ {
			if !yield(i) {
				return
			}
		}
		r.readBracket()
		r.depth--
	}
}

func (r *reader) readBracket() {
	if _, err := r.decoder.ReadToken(); err != nil || r.depth > maxDepth {
		r.failed = true
	}
}

// typeURL returns the "@type" of the next object, or "", and leaves the object unread.
func (r *reader) typeURL() string {
	ahead := newReader(r.unread(), r.depth)
	for range ahead.entries() {
		key := textOf(ahead.read())
		value := ahead.read()
		if key == typeKey {
			return textOf(value)
		}
	}
	return ""
}

func isString(literal []byte) bool { return len(literal) > 0 && literal[0] == '"' }

// textOf returns the text of a JSON string, and any other value as it is written.
func textOf(literal []byte) string {
	if !isString(literal) {
		return string(literal)
	}
	if bytes.IndexByte(literal, '\\') < 0 {
		return string(literal[1 : len(literal)-1])
	}
	text, _ := jsontext.AppendUnquote(nil, literal) // a reader found it valid
	return string(text)
}

func appendQuoted(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // it comes from valid JSON or from a descriptor
	return out
}
