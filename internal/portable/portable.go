// Package portable knows what clients make of a schema. It words what they would
// reject in a tool's input, warns of what cannot be reworded, and reads patterns
// in their syntax as well as in Go's.
package portable

import (
	"bytes"
	"encoding/json"
	"iter"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/schemadoc"
)

// formats are those that OpenAI's strict mode takes. Any other gets a 400.
var formats = []string{"date-time", "date", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}

// ToolInput returns a compact schema as a tool advertises it. Formats and patterns
// that clients reject move into descriptions. Calls are still checked against the
// original.
func ToolInput(schema json.RawMessage) json.RawMessage {
	schema = withoutEmptyMembers(schema)
	if !mayHaveRareFormat(schema) && !mayHaveGoPattern(schema) {
		return schema
	}
	schema = schemadoc.Edit(schema, loosenConditions)
	return schemadoc.Edit(schema, func(node schemadoc.Object) schemadoc.Object {
		return wordPatterns(wordFormat(node))
	})
}

// ToolOutput words the patterns that JavaScript rejects in a compact output schema,
// since clients compile it to check results. They ignore formats that they do not know.
func ToolOutput(schema json.RawMessage) json.RawMessage {
	if !mayHaveGoPattern(schema) {
		return schema
	}
	schema = schemadoc.Edit(schema, loosenConditions)
	return schemadoc.Edit(schema, wordPatterns)
}

func wordPatterns(node schemadoc.Object) schemadoc.Object {
	return wordPatternProperties(wordPattern(node))
}

// mayHaveRareFormat and mayHaveGoPattern search the text, which is far cheaper
// than parsing it. They may be misled by a default or an example.
func mayHaveRareFormat(schema json.RawMessage) bool {
	for value := range valuesAfter(`"format":`, schema) {
		if value.Kind() == '"' && !slices.Contains(formats, unquote(value)) {
			return true
		}
	}
	return false
}

func mayHaveGoPattern(schema json.RawMessage) bool {
	for value := range valuesAfter(`"pattern":`, schema) {
		if value.Kind() == '"' && !readsAlike(unquote(value)) {
			return true
		}
	}
	for value := range valuesAfter(`"patternProperties":`, schema) {
		if slices.ContainsFunc(schemadoc.Parse(json.RawMessage(value)), hasGoPatternAsName) {
			return true
		}
	}
	return false
}

// valuesAfter yields the value that follows each occurrence of key.
func valuesAfter(key string, document []byte) iter.Seq[jsontext.Value] {
	return func(yield func(jsontext.Value) bool) {
		for {
			_, rest, found := bytes.Cut(document, []byte(key))
			if !found {
				return
			}
			value, err := jsontext.NewDecoder(bytes.NewBuffer(rest)).ReadValue()
			if err == nil && !yield(value) {
				return
			}
			document = rest
		}
	}
}

func unquote(value jsontext.Value) string {
	text, _ := jsontext.AppendUnquote(nil, value) // it was read as a string
	return string(text)
}

func hasGoPatternAsName(m schemadoc.Member) bool { return !readsAlike(m.Name) }

func hasRareFormat(node schemadoc.Object) bool {
	format := node.Text("format")
	return format != "" && !slices.Contains(formats, format)
}

// FormatNote words the keyword "format".
func FormatNote(format string) string { return "format: " + format }

func wordFormat(node schemadoc.Object) schemadoc.Object {
	if !hasRareFormat(node) {
		return node
	}
	return node.Without("format").WithNote(FormatNote(node.Text("format")))
}

func wordPattern(node schemadoc.Object) schemadoc.Object {
	pattern := node.Text("pattern")
	if readsAlike(pattern) {
		return node
	}
	return node.Without("pattern").WithNote("must match the RE2 pattern `" + pattern + "`")
}

func wordPatternProperties(node schemadoc.Object) schemadoc.Object {
	var kept schemadoc.Object
	all := schemadoc.Parse(node.Get("patternProperties"))
	for _, m := range all {
		if hasGoPatternAsName(m) {
			node = node.WithNote("a key that matches the RE2 pattern `" + m.Name + "` takes " + string(m.Value))
		} else {
			kept = append(kept, m)
		}
	}
	if len(kept) == len(all) {
		return node
	}
	// These would judge the keys that the worded patterns claim.
	node = node.Without("additionalProperties", "unevaluatedProperties")
	if len(kept) == 0 {
		return node.Without("patternProperties")
	}
	return node.With("patternProperties", kept.JSON())
}

// loosenConditions deals with the keywords that refuse a value for fitting a
// subschema. Once that has lost a restriction, they would refuse valid calls.
func loosenConditions(node schemadoc.Object) schemadoc.Object {
	if not := node.Get("not"); losesRestriction(not) {
		node = node.Without("not").WithNote("must not fit " + string(not))
	}
	if losesRestriction(node.Get("if")) {
		condition := node.Only("if", "then", "else")
		node = node.Without("if", "then", "else").WithNote("must fit " + string(condition.JSON()))
	}
	branches := node.Get("oneOf")
	if !slices.ContainsFunc(schemadoc.Items(branches), losesRestriction) {
		return node
	}
	if node.Get("anyOf") != nil {
		return node.Without("oneOf").WithNote("must fit exactly one of " + string(branches))
	}
	return node.Without("oneOf").With("anyOf", branches)
}

// losesRestriction counts a format only on the schema itself. Deeper in, it is a
// hint such as int64, by which nobody tells branches apart.
func losesRestriction(schema json.RawMessage) bool {
	return schema != nil && (mayHaveGoPattern(schema) || hasRareFormat(schemadoc.Parse(schema)))
}
