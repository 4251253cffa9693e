// Package schemadoc edits finished JSON Schemas as text, keeping the order of
// their keys and the digits of their numbers.
package schemadoc

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Member is one entry of an [Object].
type Member struct {
	Name  string
	Value json.RawMessage
}

// Object is a JSON object in its written order.
type Object []Member

// Parse returns the members of data, and none if data is not a valid object.
func Parse(data json.RawMessage) Object {
	dec := jsontext.NewDecoder(bytes.NewBuffer(data))
	if open, err := dec.ReadToken(); err != nil || open.Kind() != '{' {
		return nil
	}
	object := Object{}
	for dec.PeekKind() == '"' {
		token, err := dec.ReadToken()
		if err != nil {
			return nil
		}
		name := token.String() // before the next read voids the token
		value, err := dec.ReadValue()
		if err != nil {
			return nil
		}
		object = append(object, Member{name, json.RawMessage(value.Clone())})
	}
	return object
}

func (o Object) index(name string) int {
	return slices.IndexFunc(o, func(m Member) bool { return m.Name == name })
}

// Get returns the value of a member, or nil.
func (o Object) Get(name string) json.RawMessage {
	if i := o.index(name); i >= 0 {
		return o[i].Value
	}
	return nil
}

// Text returns the value of a member that is a string, or "".
func (o Object) Text(name string) string {
	text, _ := jsontext.AppendUnquote(nil, o.Get(name)) // anything else gives no text
	return string(text)
}

// Properties returns the members under the keyword "properties".
func (o Object) Properties() Object { return Parse(o.Get("properties")) }

// Required returns the names under the keyword "required".
func (o Object) Required() []string {
	var names []string
	_ = json.Unmarshal(o.Get("required"), &names) // absent means none
	return names
}

// With returns o with a member replaced, or added at the end.
func (o Object) With(name string, value json.RawMessage) Object {
	o = slices.Clone(o)
	if i := o.index(name); i >= 0 {
		o[i].Value = value
		return o
	}
	return append(o, Member{name, value})
}

// Without returns o less the named members.
func (o Object) Without(names ...string) Object {
	return slices.DeleteFunc(slices.Clone(o), func(m Member) bool { return slices.Contains(names, m.Name) })
}

// Only returns the named members of o.
func (o Object) Only(names ...string) Object {
	return slices.DeleteFunc(slices.Clone(o), func(m Member) bool { return !slices.Contains(names, m.Name) })
}

// JSON encodes o.
func (o Object) JSON() json.RawMessage {
	out := []byte{'{'}
	for i, m := range o {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, String(m.Name)...)
		out = append(out, ':')
		out = append(out, m.Value...)
	}
	return append(out, '}')
}

// String encodes s, replacing any invalid UTF-8.
func String(s string) json.RawMessage {
	quoted, _ := jsontext.AppendQuote(nil, s) // the error only reports the replacement
	return quoted
}

// List encodes an array of encoded items.
func List(items ...json.RawMessage) json.RawMessage {
	out := []byte{'['}
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, item...)
	}
	return append(out, ']')
}

// Items returns the items of data, and none if data is not a valid array.
func Items(data json.RawMessage) []json.RawMessage {
	items, _ := parseList(data)
	return items
}

// IsObject reports whether schema says "type":"object".
func IsObject(schema json.RawMessage) bool { return Parse(schema).Text("type") == "object" }
