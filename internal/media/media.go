// Package media decides what a file's bytes are.
package media

import (
	"bytes"
	"io"
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// sniffedBytes is the most that http.DetectContentType looks at.
const sniffedBytes = 512

// Detect returns the MIME type of a file by its name, else by its first bytes,
// and a reader that gives all that body would have, its error included.
func Detect(name string, body io.Reader) (mimeType string, whole io.Reader) {
	if byName := mime.TypeByExtension(path.Ext(name)); byName != "" {
		return byName, body
	}
	head, err := io.ReadAll(io.LimitReader(body, sniffedBytes))
	rest := body
	if err != nil {
		// A reader need not repeat its error, and a cut file must not pass as whole.
		rest = failedReader{err}
	}
	return http.DetectContentType(head), io.MultiReader(bytes.NewReader(head), rest)
}

// failedReader gives its error on every read.
type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }

// Is reports whether mimeType is in a family such as "image".
func Is(mimeType, family string) bool {
	return strings.HasPrefix(strings.ToLower(mimeType), family+"/")
}

// textFormats are the formats that are text, though their family is not "text".
var textFormats = []string{
	"json", "jsonl", "x-ndjson", "xml", "yaml", "x-yaml", "toml", "javascript", "sql", "graphql", "x-sh",
}

// IsText reports whether data can travel as a JSON string with nothing lost.
func IsText(mimeType string, data []byte) bool {
	base, _, _ := strings.Cut(strings.ToLower(mimeType), ";")
	base = strings.TrimSpace(base)

	// The format is "json" in both application/json and application/ld+json.
	format := base[strings.LastIndexAny(base, "/+")+1:]
	if !Is(base, "text") && !slices.Contains(textFormats, format) {
		return false
	}
	return utf8.Valid(data)
}
