package schemadoc

import (
	"bytes"
	"encoding/json"
)

// Indented encodes a document that holds schemas for people to read and diff.
func Indented(document any) ([]byte, error) {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	err := enc.Encode(document)
	return out.Bytes(), err
}
