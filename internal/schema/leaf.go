package schema

import (
	"encoding/json"
	"reflect"
	"strconv"
	"time"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/shape"
)

// leaf returns the schema of a shape with nothing inside it.
func leaf(s *shape.Shape, input bool) *jsonschema.Schema {
	switch s.Kind {
	case shape.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case shape.Int, shape.Uint:
		return integer(s)
	case shape.Float, shape.Number:
		return &jsonschema.Schema{Type: "number"}
	case shape.String:
		return &jsonschema.Schema{Type: "string"}
	case shape.Bytes, shape.File:
		return &jsonschema.Schema{Type: "string", ContentEncoding: "base64"}
	case shape.Time:
		return &jsonschema.Schema{Type: "string", Format: "date-time"}
	case shape.Text:
		text := &jsonschema.Schema{Type: "string"}
		if input && IsUUID(s.Type) {
			text.Format = "uuid"
		}
		return text
	}
	return &jsonschema.Schema{}
}

// IsUUID recognises the UUID types of the common packages without importing them.
func IsUUID(t reflect.Type) bool {
	return t.Name() == "UUID" && t.Kind() == reflect.Array && t.Len() == 16
}

// integer leaves out the ends of 64-bit types: JavaScript would round them, and
// they tell a model nothing. Decoding still refuses what lies beyond.
func integer(s *shape.Shape) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "integer"}
	bits := s.Type.Bits()
	switch {
	case s.Kind == shape.Uint && bits < 64:
		schema.Minimum, schema.Maximum = "0", number(1<<bits-1)
	case s.Kind == shape.Uint:
		schema.Minimum = "0"
	case bits < 64:
		schema.Minimum, schema.Maximum = number(-1<<(bits-1)), number(1<<(bits-1)-1)
	}
	return schema
}

func number(n int64) json.Number { return json.Number(strconv.FormatInt(n, 10)) }

// The patterns of values that travel inside a string.
const (
	IntegerPattern = `^(0|-?[1-9][0-9]*)$`
	NaturalPattern = `^(0|[1-9][0-9]*)$`
	NumberPattern  = `^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?$`
	StringPattern  = `^"[\s\S]*"$`
)

// quoted returns the schema of a scalar under ",string", or as a map key.
func quoted(s *shape.Shape) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	switch s.Kind {
	case shape.Bool:
		schema.Enum = []any{"true", "false"}
	case shape.Int:
		schema.Pattern = IntegerPattern
	case shape.Uint:
		schema.Pattern = NaturalPattern
	case shape.String:
		schema.Pattern = StringPattern
	default:
		schema.Pattern = NumberPattern
	}
	return schema
}

// unitNote warns of the one standard type whose number misleads.
func unitNote(s *shape.Shape) string {
	if wire := s.Wire(); wire.Type == reflect.TypeFor[time.Duration]() {
		return "in nanoseconds"
	}
	return ""
}
