package schemadoc

import (
	"bytes"
	"encoding/json"
	"slices"
)

// Only these keywords are entered. What stands under any other, such as
// "default" or "const", is data, however much it looks like a schema.
var (
	// holdSchemas have a schema or a list of them.
	holdSchemas = []string{
		"allOf", "anyOf", "oneOf", "not", "if", "then", "else",
		"items", "prefixItems", "additionalItems", "unevaluatedItems", "contains",
		"additionalProperties", "unevaluatedProperties", "propertyNames", "contentSchema",
	}
	// holdNamedSchemas have an object whose values are schemas.
	holdNamedSchemas = slices.Concat(definitionKeywords,
		[]string{"properties", "patternProperties", "dependentSchemas", "dependencies"})
)

// Edit passes schema and each of its subschemas through edit, innermost first.
// The schemas true and false stay as they are.
func Edit(schema json.RawMessage, edit func(Object) Object) json.RawMessage {
	if list, ok := parseList(schema); ok {
		for i := range list {
			list[i] = Edit(list[i], edit)
		}
		return List(list...)
	}
	node := Parse(schema)
	if node == nil {
		return schema
	}
	for i, m := range node {
		switch {
		case slices.Contains(holdSchemas, m.Name):
			node[i].Value = Edit(m.Value, edit)
		case slices.Contains(holdNamedSchemas, m.Name):
			node[i].Value = editNamed(m.Value, edit)
		}
	}
	return edit(node).JSON()
}

func editNamed(schemas json.RawMessage, edit func(Object) Object) json.RawMessage {
	named := Parse(schemas)
	for i := range named {
		named[i].Value = Edit(named[i].Value, edit)
	}
	return named.JSON()
}

func parseList(data json.RawMessage) (items []json.RawMessage, ok bool) {
	if !bytes.HasPrefix(data, []byte("[")) {
		return nil, false
	}
	err := json.Unmarshal(data, &items)
	return items, err == nil
}
