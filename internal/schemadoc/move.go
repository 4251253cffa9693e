package schemadoc

import (
	"encoding/json"
	"slices"
	"strings"
)

var (
	// definitionKeywords hold reusable schemas. Drafts before 2019-09 use the second.
	definitionKeywords = []string{"$defs", "definitions"}

	// rootOnly are the keywords that stay at the root when a schema is wrapped.
	rootOnly = slices.Concat([]string{"$schema", "$id"}, definitionKeywords)
)

// ResultKey holds a tool's result that is not an object, for older clients.
const ResultKey = "result"

// Wrap returns the schema of an object whose one key holds what schema describes.
func Wrap(schema json.RawMessage, key string, required, closed bool) json.RawMessage {
	inner, kept := moved(schema, "#/properties/"+key)
	outer := Object{
		{"type", String("object")},
		{"properties", Object{{key, inner}}.JSON()},
	}
	if required {
		outer = outer.With("required", List(String(key)))
	}
	if closed {
		outer = outer.With("additionalProperties", json.RawMessage("false"))
	}
	return append(outer, kept...).JSON()
}

// ListOf returns the schema of a list of what schema describes.
func ListOf(schema json.RawMessage) json.RawMessage {
	inner, kept := moved(schema, "#/items")
	return append(Object{{"type", String("array")}, {"items", inner}}, kept...).JSON()
}

// moved returns a schema as it must be at a pointer inside another, and the keywords
// that stay behind at the root.
func moved(schema json.RawMessage, pointer string) (inner json.RawMessage, kept Object) {
	rewritten := Parse(RewriteRefs(schema, func(ref string) string {
		if leadsToDefinition(ref) {
			return ref
		}
		return pointer + strings.TrimPrefix(ref, "#")
	}))
	for _, keyword := range rootOnly {
		if value := rewritten.Get(keyword); value != nil {
			kept = kept.With(keyword, value)
		}
	}
	return rewritten.Without(rootOnly...).JSON(), kept
}

func leadsToDefinition(ref string) bool {
	return slices.ContainsFunc(definitionKeywords, func(keyword string) bool {
		return strings.HasPrefix(ref, "#/"+keyword+"/")
	})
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
