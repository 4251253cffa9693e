// Package jsontree holds a JSON object as plain Go values, which can be copied
// whole. A user's own types could not be.
package jsontree

import (
	"bytes"
	"encoding/json"

	"github.com/mcproc/mcproc/internal/safe"
)

// Of returns object as its JSON reads back. Numbers keep their digits.
func Of(object map[string]any) (plain map[string]any, err error) {
	defer safe.Recover(&err)
	data, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	err = dec.Decode(&plain)
	return plain, err
}

// Clone returns a copy of a result of [Of] that shares nothing with it.
func Clone(object map[string]any) map[string]any {
	if object == nil {
		return nil
	}
	clone := make(map[string]any, len(object))
	for key, value := range object {
		clone[key] = cloneValue(value)
	}
	return clone
}

func cloneValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return Clone(value)
	case []any:
		clone := make([]any, len(value))
		for i, item := range value {
			clone[i] = cloneValue(item)
		}
		return clone
	}
	return value
}
