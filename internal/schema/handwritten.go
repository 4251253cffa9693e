package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/shape"
)

// HandWritten returns a user's schema in compact form. One that names no type,
// for a Go struct or map, gains "type":"object", which clients insist on.
func HandWritten(document json.RawMessage, s *shape.Shape) (json.RawMessage, error) {
	compact := jsontext.Value(bytes.Clone(document))
	if err := compact.Format(); err != nil {
		return nil, fmt.Errorf("schema is not valid JSON: %w", err)
	}
	root := schemadoc.Parse(json.RawMessage(compact))
	if root == nil {
		return nil, errors.New("schema must be a JSON object")
	}
	kind := s.Wire().Kind
	isObject := kind == shape.Struct || kind == shape.Map || root.Get("properties") != nil
	if isObject && root.Get("type") == nil {
		root = root.With("type", schemadoc.String("object"))
	}
	if isObject {
		root = root.Without("nullable") // arguments and results are always an object
	}
	edit := func(node schemadoc.Object) schemadoc.Object { return spellOutNullable(spellOutTrue(node)) }
	return schemadoc.Edit(root.JSON(), edit), nil
}

// spellOutTrue writes {} for a property that is true. They mean the same, but
// true makes some clients drop every tool.
func spellOutTrue(node schemadoc.Object) schemadoc.Object {
	properties := node.Properties()
	if properties == nil {
		return node
	}
	for i, property := range properties {
		if string(property.Value) == "true" {
			properties[i].Value = json.RawMessage("{}")
		}
	}
	return node.With("properties", properties.JSON())
}

// spellOutNullable says in JSON Schema what "nullable":true says in OpenAPI 3.0,
// from which many schemas are copied. Validators ignore that keyword.
func spellOutNullable(node schemadoc.Object) schemadoc.Object {
	jsonType := node.Text("type")
	if string(node.Get("nullable")) != "true" || jsonType == "" || jsonType == "null" {
		return node
	}
	var members []json.RawMessage
	isNullMember := func(member json.RawMessage) bool { return string(member) == "null" }
	if json.Unmarshal(node.Get("enum"), &members) == nil && !slices.ContainsFunc(members, isNullMember) {
		node = node.With("enum", schemadoc.List(append(members, json.RawMessage("null"))...))
	}
	return node.With("type", schemadoc.List(schemadoc.String(jsonType), schemadoc.String("null")))
}
