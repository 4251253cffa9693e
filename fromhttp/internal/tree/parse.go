package tree

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
)

// The limits on a document.
const (
	MaxBytes      = 64 << 20
	MaxDepth      = 256
	MaxAliasBytes = 16 << 20 // what YAML aliases would add if they were written out
)

var (
	errEmpty   = errors.New("the document is empty")
	errTooDeep = fmt.Errorf("the document is nested deeper than the limit of %d levels", MaxDepth)
)

// jsonStart tells JSON from YAML, whose flow style leaves keys bare. YAML would
// read much broken JSON as something else, so it gets no second try.
var jsonStart = regexp.MustCompile(`^\s*\{\s*"`)

// Parse reads a document of JSON or YAML.
func Parse(document []byte) (*Node, error) {
	if len(document) > MaxBytes {
		return nil, fmt.Errorf("the document has %d bytes, which is over the limit of %d MiB", len(document), MaxBytes>>20)
	}
	document = bytes.TrimPrefix(document, []byte("\uFEFF")) // a byte order mark
	if jsonStart.Match(document) {
		return parseJSON(document)
	}
	return parseYAML(document)
}

func atLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }
