package schema

// This file reads and spells the values in rules and defaults.

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// spell returns a value of a field as a caller would write it.
func spell(field protoreflect.FieldDescriptor, value protoreflect.Value) string {
	if field.Enum() != nil {
		number := protoreflect.EnumNumber(numberIn(value))
		if named := field.Enum().Values().ByNumber(number); named != nil {
			return literal(named.Name())
		}
		return strconv.Itoa(int(number))
	}
	if field.Message() != nil {
		data, err := protojson.Marshal(value.Message().Interface())
		if err != nil {
			return "an invalid " + string(field.Message().Name())
		}
		return literal(json.RawMessage(data)) // without protojson's unstable spaces
	}
	if formOf(field.Kind()) == formFloat && !isFinite(value.Float()) {
		return literal(nonFiniteName(value.Float()))
	}
	if data, ok := value.Interface().([]byte); ok && len(data) == 0 {
		return `""` // nil would be null
	}
	return literal(value.Interface())
}

func spellEach(field protoreflect.FieldDescriptor, r rule) []string {
	var spelled []string
	for _, value := range r.values() {
		spelled = append(spelled, spell(field, value))
	}
	return spelled
}

func rawEach(literals []string) []json.RawMessage {
	var raw []json.RawMessage
	for _, text := range literals {
		raw = append(raw, json.RawMessage(text))
	}
	return raw
}

func commas(words []string) string { return strings.Join(words, ", ") }

func isFinite(number float64) bool { return !math.IsNaN(number) && !math.IsInf(number, 0) }

func nonFiniteName(number float64) string {
	switch {
	case number > 0:
		return "Infinity"
	case number < 0:
		return "-Infinity"
	}
	return "NaN"
}

// numberIn returns the nearest float to a number, or to the seconds of a Duration or a
// Timestamp. For any other value it returns NaN.
func numberIn(value protoreflect.Value) float64 {
	switch value.Interface().(type) {
	case int32, int64:
		return float64(value.Int())
	case uint32, uint64:
		return float64(value.Uint())
	case float32, float64:
		return value.Float()
	case protoreflect.EnumNumber:
		return float64(value.Enum())
	case protoreflect.Message:
		fields := value.Message().Descriptor().Fields()
		seconds := fields.ByName("seconds")
		nanos := fields.ByName("nanos")
		if seconds != nil && nanos != nil {
			return numberIn(value.Message().Get(seconds)) + numberIn(value.Message().Get(nanos))/1e9
		}
	}
	return math.NaN()
}

// isLess compares two values of one type, exactly even where a float would round them.
func isLess(a, b protoreflect.Value) bool {
	switch a.Interface().(type) {
	case int64:
		return a.Int() < b.Int()
	case uint64:
		return a.Uint() < b.Uint()
	}
	return numberIn(a) < numberIn(b)
}

func isZero(value protoreflect.Value) bool {
	switch value := value.Interface().(type) {
	case string:
		return value == ""
	case []byte:
		return len(value) == 0
	case bool:
		return !value
	}
	return numberIn(value) == 0
}
