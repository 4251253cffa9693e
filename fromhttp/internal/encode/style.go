package encode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/fromhttp/internal/spec"
)

// member is a key of an object, or an item of a list with no name.
type member struct {
	name  string
	value json.RawMessage
}

func isObject(value json.RawMessage) bool { return jsontext.Value(value).Kind() == '{' }
func isList(value json.RawMessage) bool   { return jsontext.Value(value).Kind() == '[' }

// membersOf returns the parts of an object or a list, in order, but for nulls. The
// value has been checked, so it is valid JSON.
func membersOf(value json.RawMessage) []member {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value))
	_, _ = decoder.ReadToken()
	var members []member
	for {
		var name string
		if isObject(value) {
			key, _ := decoder.ReadValue()
			name = textOf(json.RawMessage(key))
		}
		part, err := decoder.ReadValue()
		if err != nil {
			return members // at the closing bracket
		}
		if part.Kind() != 'n' {
			members = append(members, member{name, bytes.Clone(part)})
		}
	}
}

// textOf returns a string as itself, and any other value as its JSON.
func textOf(value json.RawMessage) string {
	if jsontext.Value(value).Kind() != '"' {
		return string(value)
	}
	text, _ := jsontext.AppendUnquote(nil, value)
	return string(text)
}

// joined writes the items of a list, or the keys and values of an object, with a
// separator between them. An object's keys end in assign.
//
// Services unescape a value before they split it, so no escape can protect a
// separator inside an item.
func joined(value json.RawMessage, separator, assign string) (string, error) {
	if !isObject(value) && !isList(value) {
		return textOf(value), nil
	}
	var parts []string
	for _, m := range membersOf(value) {
		text := textOf(m.value)
		if strings.Contains(text, separator) || strings.Contains(m.name, separator) {
			return "", fmt.Errorf("must have no %q inside an item, since that parts the items", separator)
		}
		if strings.Contains(m.name, assign) {
			return "", fmt.Errorf("must have no %q inside a key, since that ends the key", assign)
		}
		if isObject(value) {
			text = m.name + assign + text
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, separator), nil
}

// delimiterOf returns what parts the items of a list that is not exploded.
func delimiterOf(style spec.Style) string {
	switch style {
	case spec.StyleSpaceDelimited:
		return " "
	case spec.StylePipeDelimited:
		return "|"
	case spec.StyleTabDelimited:
		return "\t"
	}
	return ","
}

// inline writes a value as one text, for a path or a header.
func inline(name string, value json.RawMessage, how spec.Encoding) (string, error) {
	if how.Style == spec.StyleJSON {
		return string(value), nil
	}
	prefix := ""
	separator := delimiterOf(how.Style)
	assign := separator
	if how.Explode {
		assign = "="
	}
	switch how.Style {
	case spec.StyleLabel:
		prefix = "."
		if how.Explode {
			separator = "."
		}
	case spec.StyleMatrix:
		return matrix(name, value, how.Explode)
	}
	text, err := joined(value, separator, assign)
	return prefix + text, err
}

func matrix(name string, value json.RawMessage, explode bool) (string, error) {
	if strings.Contains(textOf(value), ";") {
		return "", errors.New(`must have no ";", since that starts another parameter`)
	}
	prefix := ";" + name + "="
	separator := ","
	assign := ","
	switch {
	case explode && isObject(value):
		prefix = ";"
		separator = ";"
		assign = "="
	case explode:
		separator = prefix
	}
	text, err := joined(value, separator, assign)
	return prefix + text, err
}

// pair is one name and value of a query, a form or the cookies.
type pair struct{ name, value string }

func escaped(pairs []pair) []string {
	texts := make([]string, len(pairs))
	for i, p := range pairs {
		texts[i] = url.QueryEscape(p.name) + "=" + url.QueryEscape(p.value)
	}
	return texts
}

// pairsAt writes a value as pairs, none of which may stand in another's place.
func (e *encoder) pairsAt(place spec.Place, value json.RawMessage, how spec.Encoding) ([]pair, error) {
	pairs, err := pairsOf(place.Name, value, how)
	for _, p := range pairs {
		other := spec.Place{In: place.In, Name: p.name}
		isAnothers := other != place && slices.ContainsFunc(e.Parameters, func(p spec.Parameter) bool { return p.Place == other })
		if isAnothers || e.Reserved.Has(other) {
			return nil, fmt.Errorf("must not have the key %.100q, which the service reads as something else", p.name)
		}
	}
	return pairs, err
}

func pairsOf(name string, value json.RawMessage, how spec.Encoding) ([]pair, error) {
	isComposite := isObject(value) || isList(value)
	switch {
	case how.Style == spec.StyleJSON:
		return []pair{{name, string(value)}}, nil
	case !isComposite:
		return []pair{{name, textOf(value)}}, nil
	case how.Style == spec.StyleDeepObject:
		return deepPairs(nil, name, value, 0)
	}

	members := membersOf(value)
	if !how.Explode && len(members) > 0 {
		delimiter := delimiterOf(how.Style)
		text, err := joined(value, delimiter, delimiter)
		return []pair{{name, text}}, err
	}
	var pairs []pair
	for _, m := range members {
		if isList(value) {
			m.name = name
		}
		pairs = append(pairs, pair{m.name, textOf(m.value)})
	}
	return pairs, nil
}

// Each name in brackets repeats all the keys above it. These keep that in proportion.
const (
	deepestBrackets = 8
	longestBrackets = 256
)

// deepPairs writes a[b][c]=1. A list of scalars repeats its name, and any other list
// is numbered.
func deepPairs(pairs []pair, name string, value json.RawMessage, depth int) (_ []pair, err error) {
	if depth > deepestBrackets || len(name) > longestBrackets {
		return nil, fmt.Errorf("is past the limit for keys in brackets: %d levels and %d bytes", deepestBrackets, longestBrackets)
	}
	if !isObject(value) && !isList(value) {
		return append(pairs, pair{name, textOf(value)}), nil
	}
	for i, m := range membersOf(value) {
		if strings.ContainsAny(m.name, "[]") {
			return nil, errors.New(`must have no "[" or "]" inside a key`)
		}
		inner := name
		switch {
		case isObject(value):
			inner += "[" + m.name + "]"
		case isObject(m.value) || isList(m.value):
			inner += "[" + strconv.Itoa(i) + "]"
		}
		pairs, err = deepPairs(pairs, inner, m.value, depth+1)
		if err != nil {
			return nil, err
		}
	}
	return pairs, nil
}
