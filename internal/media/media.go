// Package media decides what a file's bytes are.
package media

import (
	"bytes"
	"io"
	"mime"
	"net/http"
	"path"
	"strings"
	"testing/iotest"
	"unicode/utf8"
)

// Detect returns the MIME type of a file by its name, else by its first bytes,
// and a reader that gives all that body would have, its error included.
func Detect(name string, body io.Reader) (mimeType string, whole io.Reader) {
	if byName := mime.TypeByExtension(path.Ext(name)); byName != "" {
		return byName, body
	}
	const sniffed = 512
	head, err := io.ReadAll(io.LimitReader(body, sniffed))
	if err != nil {
		body = iotest.ErrReader(err)
	}
	return http.DetectContentType(head), io.MultiReader(bytes.NewReader(head), body)
}

// Is reports whether mimeType is in a family such as "image".
func Is(mimeType, family string) bool {
	return strings.HasPrefix(strings.ToLower(mimeType), family+"/")
}

// IsText reports whether data can travel as a JSON string with nothing lost.
func IsText(mimeType string, data []byte) bool {
	base, _, _ := strings.Cut(strings.ToLower(mimeType), ";")
	base = strings.TrimSpace(base)
	switch base[strings.LastIndexAny(base, "/+")+1:] {
	case "json", "xml", "yaml", "x-yaml", "toml", "javascript", "x-ndjson", "jsonl", "sql", "graphql", "x-sh":
		return utf8.Valid(data)
	}
	return Is(base, "text") && utf8.Valid(data)
}
