package fromhttp

import (
	"bytes"
	"context"
	"encoding/json"
	"reflect"
)

// sentInput returns the keys of an input that its caller sent or that have a
// default, as the service reads them. in is a pointer to the decoded input.
//
// Encoding the Go value would not do: it adds zeros that nobody sent, and omitempty
// drops a false that somebody did.
func sentInput(ctx context.Context, in any) (json.RawMessage, error) {
	call := callIn(ctx)
	checked, err := call.CheckedInput(ctx)
	if err != nil || len(checked) == 0 {
		return nil, err
	}
	converted, err := call.Endpoint.MarshalInput(in)
	if err != nil {
		return nil, err
	}
	plain, err := json.Marshal(in)
	if err != nil || bytes.Equal(plain, converted) {
		return checked, nil // nothing is converted, or the type has no plain form
	}
	return json.Marshal(unconverted(treeOf(checked), treeOf(converted), treeOf(plain)))
}

func treeOf(data []byte) (tree any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&tree) // it has just been encoded
	return tree
}

// unconverted undoes each Convert in checked, of which the service knows nothing.
// The other two are the whole Go value, encoded with conversions and without.
func unconverted(checked, converted, plain any) any {
	if checked == nil || plain == nil || reflect.DeepEqual(converted, plain) {
		return checked
	}
	switch checked := checked.(type) {
	case map[string]any:
		convertedMembers, _ := converted.(map[string]any)
		if plainMembers, ok := plain.(map[string]any); ok {
			for key, member := range checked {
				checked[key] = unconverted(member, convertedMembers[key], plainMembers[key])
			}
			return checked
		}
	case []any:
		convertedItems, _ := converted.([]any)
		plainItems, _ := plain.([]any)
		if len(convertedItems) == len(checked) && len(plainItems) == len(checked) {
			for i, item := range checked {
				checked[i] = unconverted(item, convertedItems[i], plainItems[i])
			}
			return checked
		}
	}
	return plain
}
