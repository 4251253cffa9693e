package args

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// JSON values that the pass looks for.
const (
	null        = "null"
	quotedNull  = `"null"`
	emptyString = `""`
	emptyObject = "{}"
)

var nullLiteral = []byte(null)

// unquote returns the text of a valid JSON string, good until the next call.
func (w *walker) unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	w.text, _ = jsontext.AppendUnquote(w.text[:0], quoted) // the decoder has checked it
	return w.text
}

// appendQuoted appends text as a JSON string.
func appendQuoted[T string | []byte](dst []byte, text T) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // callers pass valid UTF-8
	return dst
}
