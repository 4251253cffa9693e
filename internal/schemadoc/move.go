package schemadoc

import (
	"encoding/json"
	"strings"
)

// Wrap returns the schema of an object whose one key holds what schema describes.
func Wrap(schema json.RawMessage, key string, required, closed bool) json.RawMessage {
	inner := Parse(RewriteRefs(schema, func(ref string) string {
		if strings.HasPrefix(ref, "#/$defs/") || strings.HasPrefix(ref, "#/definitions/") {
			return ref
		}
		return "#/properties/" + key + ref[1:]
	}))
	rootOnly := []string{"$schema", "$id", "$defs", "definitions"}
	outer := Object{
		{"type", String("object")},
		{"properties", Object{{key, inner.Without(rootOnly...).JSON()}}.JSON()},
	}
	if required {
		outer = outer.With("required", List(String(key)))
	}
	if closed {
		outer = outer.With("additionalProperties", json.RawMessage("false"))
	}
	for _, keyword := range rootOnly {
		if value := inner.Get(keyword); value != nil {
			outer = outer.With(keyword, value)
		}
	}
	return outer.JSON()
}

// RewriteRefs passes each $ref that is a pointer into schema, "#" or "#/...",
// through rewrite.
func RewriteRefs(schema json.RawMessage, rewrite func(ref string) string) json.RawMessage {
	return Edit(schema, func(node Object) Object {
		if ref := node.Text("$ref"); ref == "#" || strings.HasPrefix(ref, "#/") {
			return node.With("$ref", String(rewrite(ref)))
		}
		return node
	})
}

// Edit passes schema and each of its subschemas through edit, innermost first.
func Edit(schema json.RawMessage, edit func(Object) Object) json.RawMessage {
	var list []json.RawMessage
	if len(schema) > 0 && schema[0] == '[' && json.Unmarshal(schema, &list) == nil {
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
		switch m.Name {
		case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies":
			named := Parse(m.Value)
			for j := range named {
				named[j].Value = Edit(named[j].Value, edit)
			}
			node[i].Value = named.JSON()
		case "additionalItems", "additionalProperties", "allOf", "anyOf", "contains", "contentSchema", "else", "if", "items",
			"not", "oneOf", "prefixItems", "propertyNames", "then", "unevaluatedItems", "unevaluatedProperties":
			node[i].Value = Edit(m.Value, edit)
		}
	}
	return edit(node).JSON()
}

// IsObject reports whether schema says "type":"object".
func IsObject(schema json.RawMessage) bool { return Parse(schema).Text("type") == "object" }
