// Package jsonedit changes the members of a JSON object or list, and keeps their order.
package jsonedit

import (
	"bytes"
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"
)

// Each passes every member of an object or list through edit, and leaves out those
// for which it returns nil. An item has the key "". Any other value stays as it is.
func Each(data json.RawMessage, edit func(key string, value json.RawMessage) (json.RawMessage, error)) (json.RawMessage, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data))
	opening := decoder.PeekKind()
	closing, isComposite := map[jsontext.Kind]jsontext.Kind{'{': '}', '[': ']'}[opening]
	if !isComposite {
		return data, nil
	}
	_, _ = decoder.ReadToken() // it has been peeked at

	out := []byte{byte(opening)}
	for decoder.PeekKind() != closing {
		var key string
		if opening == '{' {
			token, err := decoder.ReadToken()
			if err != nil {
				return nil, err
			}
			key = token.String()
		}
		value, err := decoder.ReadValue()
		if err != nil {
			return nil, err
		}
		edited, err := edit(key, json.RawMessage(value))
		if err != nil {
			return nil, err
		}
		if edited == nil {
			continue
		}
		if len(out) > 1 {
			out = append(out, ',')
		}
		if opening == '{' {
			out, _ = jsontext.AppendQuote(out, key) // the decoder found it to be UTF-8
			out = append(out, ':')
		}
		out = append(out, edited...)
	}
	return append(out, byte(closing)), nil
}
