package openapi

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/shape"
)

// withFormats gives numbers and bytes the formats by which generators choose a
// type. With none they choose float32 and 32-bit integers, which lose digits.
func withFormats(schema json.RawMessage, s *shape.Shape) json.RawMessage {
	root := schemadoc.Parse(schema)
	f := formatter{definitions: schemadoc.Parse(root.Get("$defs")), visited: map[string]bool{}}
	root = schemadoc.Parse(f.follow(schema, s.Wire()))
	if f.definitions != nil {
		root = root.With("$defs", f.definitions.JSON())
	}
	return schemadoc.Edit(root.JSON(), withWidestFormat)
}

// widestFormats are by JSON type, for where no Go type says more.
var widestFormats = map[string]string{"integer": "int64", "number": "double"}

func withWidestFormat(node schemadoc.Object) schemadoc.Object {
	if node.Text("contentEncoding") == "base64" {
		return withFormat(node, "byte")
	}
	return withFormat(node, widestFormats[soleType(node)])
}

// goFormat is the format of a Go type, where the schema has the type that it travels as.
type goFormat struct{ jsonType, format string }

// goFormats has the Go types for which the widest format is not the nearest.
var goFormats = map[reflect.Kind]goFormat{
	reflect.Int8:    {"integer", "int32"},
	reflect.Int16:   {"integer", "int32"},
	reflect.Int32:   {"integer", "int32"},
	reflect.Uint8:   {"integer", "int32"},
	reflect.Uint16:  {"integer", "int32"},
	reflect.Uint:    {"integer", "uint64"},
	reflect.Uint64:  {"integer", "uint64"},
	reflect.Float32: {"number", "float"},
}

// formatter walks a schema and a shape side by side.
type formatter struct {
	definitions schemadoc.Object
	visited     map[string]bool // references
}

// follow returns schema with the formats of the Go types in s, which may be nil.
func (f *formatter) follow(schema json.RawMessage, s *shape.Shape) json.RawMessage {
	node := schemadoc.Parse(schema)
	if node == nil || s == nil || s.Kind == shape.Opaque {
		return schema
	}
	f.followReference(node.Text("$ref"), s)
	for i, keyword := range node {
		switch keyword.Name {
		case "items", "additionalProperties":
			node[i].Value = f.follow(keyword.Value, s.Part(""))
		case "properties":
			node[i].Value = f.followProperties(node.Properties(), s)
		case "anyOf":
			node[i].Value = f.followBranches(keyword.Value, s)
		}
	}
	if known, ok := goFormats[s.Type.Kind()]; ok && known.jsonType == soleType(node) {
		node = withFormat(node, known.format)
	}
	return node.JSON()
}

func (f *formatter) followProperties(properties schemadoc.Object, s *shape.Shape) json.RawMessage {
	for i, property := range properties {
		properties[i].Value = f.follow(property.Value, s.Part(property.Name))
	}
	return properties.JSON()
}

func (f *formatter) followBranches(union json.RawMessage, s *shape.Shape) json.RawMessage {
	branches := schemadoc.Items(union)
	for i, branch := range branches {
		branches[i] = f.follow(branch, s)
	}
	return schemadoc.List(branches...)
}

// followReference enters only a struct or a collection. A hand-written definition
// of a number may serve fields of several widths.
func (f *formatter) followReference(ref string, s *shape.Shape) {
	isComposite := s.Kind == shape.Struct || s.Elem != nil
	if ref == "" || !isComposite || f.visited[ref] {
		return
	}
	f.visited[ref] = true
	for i, definition := range f.definitions {
		if definitionPointer("$defs", definition.Name) == ref {
			f.definitions[i].Value = f.follow(definition.Value, s)
		}
	}
}

// soleType returns the one type of a schema besides null, or "".
func soleType(node schemadoc.Object) string {
	var types []string
	if json.Unmarshal(node.Get("type"), &types) != nil {
		return node.Text("type")
	}
	types = slices.DeleteFunc(types, func(name string) bool { return name == "null" })
	if len(types) != 1 {
		return ""
	}
	return types[0]
}

// withFormat keeps a format that the schema has.
func withFormat(node schemadoc.Object, format string) schemadoc.Object {
	if format == "" || node.Get("format") != nil {
		return node
	}
	return node.With("format", schemadoc.String(format))
}
