package portable

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/warning"
)

var portableKey = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)

// KeyWarnings returns a warning if some clients reject the key at a path of an input.
func KeyWarnings(path, key string) []warning.Warning {
	if portableKey.MatchString(key) {
		return nil
	}
	return []warning.Warning{
		warning.OfInput(path, "some clients reject a key outside [A-Za-z0-9_.-]{1,64}; rename it if they matter"),
	}
}

// Warnings returns what some clients reject in a tool's input schema, and only its
// author can change. Keys are checked only if it is hand-written, since those of a
// struct are checked as it is reflected.
func Warnings(schema json.RawMessage, handWritten bool) []warning.Warning {
	i := inspection{decoder: jsontext.NewDecoder(bytes.NewBuffer(schema)), checksKeys: handWritten}
	i.schema()
	return i.warnings
}

// inspection reads a schema in one pass, as it runs for every tool at load. The
// schema is valid JSON, so reading cannot fail.
type inspection struct {
	decoder    *jsontext.Decoder
	checksKeys bool
	warnings   []warning.Warning
}

// schema reads one schema, and reports whether it says what type its values have.
func (i *inspection) schema() (typed bool) {
	if kind := i.decoder.PeekKind(); kind != '{' {
		_ = i.decoder.SkipValue()
		return kind != 't'
	}
	isRoot := i.decoder.StackDepth() == 0
	i.members(func(keyword jsontext.Value) {
		switch string(keyword) {
		case `"type"`, `"$ref"`, `"$dynamicRef"`, `"enum"`, `"const"`:
			typed = true
			_ = i.decoder.SkipValue()
		case `"anyOf"`, `"oneOf"`, `"allOf"`:
			typed = true
			if isRoot {
				i.warn("", "the input has anyOf, oneOf or allOf at its root, which some clients reject; put the union under a key")
			}
			i.branches()
		case `"properties"`:
			i.members(i.property)
		case `"$defs"`, `"definitions"`:
			i.members(func(jsontext.Value) { i.schema() })
		case `"items"`, `"additionalProperties"`:
			i.schema()
		default:
			_ = i.decoder.SkipValue()
		}
	})
	return typed
}

// members calls read with each name of an object. read must read the value.
func (i *inspection) members(read func(name jsontext.Value)) {
	if i.decoder.PeekKind() != '{' {
		_ = i.decoder.SkipValue()
		return
	}
	_, _ = i.decoder.ReadToken()
	for i.decoder.PeekKind() == '"' {
		name, _ := i.decoder.ReadValue()
		read(name)
	}
	_, _ = i.decoder.ReadToken()
}

func (i *inspection) branches() {
	if i.decoder.PeekKind() != '[' {
		_ = i.decoder.SkipValue()
		return
	}
	_, _ = i.decoder.ReadToken()
	for kind := i.decoder.PeekKind(); kind != ']' && kind != 0; kind = i.decoder.PeekKind() {
		i.schema()
	}
	_, _ = i.decoder.ReadToken()
}

func (i *inspection) property(name jsontext.Value) {
	if i.checksKeys && !portableKey.MatchString(unquote(name)) {
		i.warnings = append(i.warnings, KeyWarnings(i.path(), unquote(name))...)
	}
	if !i.schema() {
		i.warn(i.path(), "the key has no type, which some clients reject; give it one with a jsonschema tag or in its Schema")
	}
}

// path returns the keys that lead to where the decoder is, as in "filter.value".
func (i *inspection) path() string {
	var keys []string
	isKey := false
	for token := range i.decoder.StackPointer().Tokens() {
		if isKey {
			keys = append(keys, token)
		}
		isKey = !isKey && token == "properties"
	}
	return strings.Join(keys, ".")
}

func (i *inspection) warn(path, text string) {
	i.warnings = append(i.warnings, warning.OfInput(path, text))
}
