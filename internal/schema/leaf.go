package schema

import (
	"encoding/json"
	"reflect"
	"strconv"
	"time"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/shape"
)

// jsonTypes holds the JSON type of each kind that travels as the value that Go,
// and so the validator, sees.
var jsonTypes = map[shape.Kind]string{
	shape.Bool:   "boolean",
	shape.Int:    "integer",
	shape.Uint:   "integer",
	shape.Float:  "number",
	shape.String: "string",
	shape.List:   "array",
	shape.Map:    "object",
}

func isInteger(s *shape.Shape) bool { return s.Kind == shape.Int || s.Kind == shape.Uint }

func isNumber(s *shape.Shape) bool { return isInteger(s) || s.Kind == shape.Float }

func isDuration(s *shape.Shape) bool { return s.Type == reflect.TypeFor[time.Duration]() }

// leaf returns the schema of a shape with nothing inside it.
func leaf(s *shape.Shape, input bool) *jsonschema.Schema {
	switch s.Kind {
	case shape.Int, shape.Uint:
		return integer(s)
	case shape.Number:
		return &jsonschema.Schema{Type: "number"}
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
	return &jsonschema.Schema{Type: jsonTypes[s.Kind]} // open, for a kind that could be anything
}

// IsUUID recognises the UUID types of the common packages without importing them.
func IsUUID(t reflect.Type) bool {
	return t.Name() == "UUID" && t.Kind() == reflect.Array && t.Len() == 16
}

// integer leaves out the ends of 64-bit types: JavaScript would round them, and
// they tell a model nothing. Decoding still refuses what lies beyond.
func integer(s *shape.Shape) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "integer"}
	if s.Kind == shape.Uint {
		schema.Minimum = "0"
	}
	bits := s.Type.Bits()
	if bits == 64 {
		return schema
	}
	values := int64(1) << bits
	if s.Kind == shape.Uint {
		schema.Maximum = number(values - 1)
	} else {
		schema.Minimum = number(-values / 2)
		schema.Maximum = number(values/2 - 1)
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
	if isDuration(s.Wire()) {
		return "in nanoseconds"
	}
	return ""
}

// inputNote is [unitNote] for an input, where it also says how coercion reads a value.
func inputNote(s *shape.Shape, at place) string {
	switch {
	case at.uncoerced:
		return unitNote(s)
	case isDuration(s.Wire()):
		return unitNote(s) + `, or a string such as "30s"`
	case s.Wire().Kind == shape.Time:
		return "a time with no zone is UTC"
	}
	return ""
}
