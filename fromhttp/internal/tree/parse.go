package tree

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"unicode/utf16"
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
	document = asUTF8(document)
	if jsonStart.Match(document) {
		return parseJSON(document)
	}
	return parseYAML(document)
}

// asUTF8 obeys a byte order mark, and removes it. PowerShell writes UTF-16.
func asUTF8(document []byte) []byte {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(document, []byte{0xFF, 0xFE}):
		order = binary.LittleEndian
	case bytes.HasPrefix(document, []byte{0xFE, 0xFF}):
		order = binary.BigEndian
	default:
		return bytes.TrimPrefix(document, []byte("\uFEFF"))
	}
	units := make([]uint16, len(document)/2)
	for i := range units {
		units[i] = order.Uint16(document[2*i:])
	}
	return []byte(string(utf16.Decode(units[1:])))
}

func atLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }
