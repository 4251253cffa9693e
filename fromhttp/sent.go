package fromhttp

import (
	"bytes"
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"
)

// sentInput returns the keys of an input that its caller sent or that have a
// default, as the service reads them. in is a pointer to the decoded input.
//
// Encoding the Go value would not do: it adds zeros that nobody sent, and omitempty
// drops a false that somebody did.
func (r *route) sentInput(ctx context.Context, in any) (tree any, err error) {
	call := callIn(ctx)
	checked, err := call.CheckedInput(ctx)
	if err != nil || len(checked) == 0 {
		return nil, err
	}
	converted, err := call.Endpoint.MarshalInput(in)
	if err != nil {
		return nil, err
	}
	sent := treeOf(checked)
	// Otherwise nothing is converted, or the type has no plain form.
	if plain, err := json.Marshal(in); err == nil && !bytes.Equal(plain, converted) {
		sent = r.naming.unconverted(sent, treeOf(converted), treeOf(plain))
	}
	members, _ := sent.(map[string]any)
	for key, member := range members {
		if r.takesQuery || slices.Contains(r.variables, key) {
			members[key] = inTimeFormat(member, r.naming.field(key).timeFormat)
		}
	}
	return sent, nil
}

// inTimeFormat writes a time, or a list of them, as Gin's tag time_format asks.
func inTimeFormat(tree any, format string) any {
	if format == "" {
		return tree
	}
	if items, ok := tree.([]any); ok {
		for i, item := range items {
			items[i] = inTimeFormat(item, format)
		}
		return items
	}
	text, _ := tree.(string)
	when, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return tree
	}
	switch strings.ToLower(format) {
	case "unix":
		return when.Unix()
	case "unixmilli":
		return when.UnixMilli()
	case "unixmicro":
		return when.UnixMicro()
	case "unixnano":
		return when.UnixNano()
	}
	return when.Format(format)
}

func treeOf(data []byte) (tree any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&tree) // it has just been encoded
	return tree
}

// unconverted undoes each Convert in checked, of which the service knows nothing.
// The other two are the whole Go value, encoded with conversions and without.
func (n *naming) unconverted(checked, converted, plain any) any {
	if checked == nil || plain == nil || reflect.DeepEqual(converted, plain) {
		return checked
	}
	switch checked := checked.(type) {
	case map[string]any:
		convertedMembers, _ := converted.(map[string]any)
		if plainMembers, ok := plain.(map[string]any); ok {
			for key, member := range checked {
				field := n.field(key)
				checked[key] = field.unconverted(member, convertedMembers[key], plainMembers[field.inJSON])
			}
			return checked
		}
	case []any:
		convertedItems, _ := converted.([]any)
		plainItems, _ := plain.([]any)
		if len(convertedItems) == len(checked) && len(plainItems) == len(checked) {
			for i, item := range checked {
				checked[i] = n.item().unconverted(item, convertedItems[i], plainItems[i])
			}
			return checked
		}
	}
	return plain
}
