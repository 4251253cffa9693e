package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/shape"
)

// Compile checks a schema and resolves its references. It loads nothing from
// outside the document.
func Compile(document json.RawMessage) (compiled *jsonschema.Schema, err error) {
	const location = "mcproc:///schema"
	err = safe.Do(func() error {
		parsed, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
		if err != nil {
			return err
		}
		compiler := jsonschema.NewCompiler()
		compiler.UseLoader(jsonschema.SchemeURLLoader{})
		if err := compiler.AddResource(location, parsed); err != nil {
			return err
		}
		compiled, err = compiler.Compile(location)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("schema is not valid: %s", strings.Join(strings.Fields(err.Error()), " "))
	}
	return compiled, nil
}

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
	if root.Get("type") == nil && (kind == shape.Struct || kind == shape.Map || root.Get("properties") != nil) {
		root = root.With("type", schemadoc.String("object"))
	}
	// A property that is true makes some clients drop every tool; {} means the same.
	return schemadoc.Edit(root.JSON(), func(node schemadoc.Object) schemadoc.Object {
		properties := node.Properties()
		for i, property := range properties {
			if string(property.Value) == "true" {
				properties[i].Value = json.RawMessage("{}")
			}
		}
		if properties == nil {
			return node
		}
		return node.With("properties", properties.JSON())
	}), nil
}
