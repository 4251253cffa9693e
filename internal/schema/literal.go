package schema

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/fieldtag"
)

// The values of default, example and enum are read here. invopop would make
// strings of an array's defaults, and drop an object's.

// applyDefault sets the default of s. That of a list is written whole, as
// default=[1], or item by item, as default=1,default=2.
func applyDefault(s *jsonschema.Schema, text string) error {
	target := literalTarget(s, text)
	value, err := literal(text, target.Type)
	if err != nil {
		return err
	}
	if target == s {
		s.Default = value
		return nil
	}
	items, _ := s.Default.([]any)
	s.Default = append(items, value)
	return nil
}

func applyExample(s *jsonschema.Schema, text string) {
	target := literalTarget(s, text)
	value, _ := literal(text, target.Type) // an example of another type refuses no call
	target.Examples = append(target.Examples, value)
}

func applyEnumMember(s *jsonschema.Schema, text string) error {
	target := itemsOrSelf(s)
	value, err := literal(text, target.Type)
	if err != nil {
		return err
	}
	target.Enum = append(target.Enum, value)
	return nil
}

// literalTarget returns the schema that text is a value of: s, or its items.
func literalTarget(s *jsonschema.Schema, text string) *jsonschema.Schema {
	if strings.HasPrefix(text, "[") && json.Valid([]byte(text)) {
		return s
	}
	return itemsOrSelf(s)
}

// literal reads a tag's text as a value of a JSON type, or of any if that is "".
// A string is written without quotes. The value is set even beside an error.
func literal(text, jsonType string) (value any, err error) {
	if jsonType == "string" {
		return text, nil
	}
	value = text
	fits := jsonType == ""
	if json.Valid([]byte(text)) {
		trimmed := strings.TrimSpace(text)
		value = json.RawMessage(trimmed)
		fits = isOfType(trimmed, jsonType)
	}
	if !fits {
		return value, fmt.Errorf("the value is not of type %s", jsonType)
	}
	return value, nil
}

// firstBytes holds what a value of each JSON type can start with.
var firstBytes = map[string]string{
	"string":  `"`,
	"integer": "-0123456789",
	"number":  "-0123456789",
	"boolean": "tf",
	"array":   "[",
	"object":  "{",
}

// isOfType judges valid JSON by its first byte. Any value is of the type "".
func isOfType(value, jsonType string) bool {
	return jsonType == "" || strings.Contains(firstBytes[jsonType], value[:1])
}

// inNanoseconds returns the keywords of a time.Duration with each value such as
// default=30s written as the integer that its schema has.
func inNanoseconds(keywords []fieldtag.Keyword) []fieldtag.Keyword {
	keywords = slices.Clone(keywords)
	for i, k := range keywords {
		holdsValue := slices.Contains([]string{"default", "example", "enum", "minimum", "maximum"}, k.Name)
		if d, err := time.ParseDuration(k.Value); err == nil && holdsValue {
			keywords[i].Value = number(int64(d)).String()
		}
	}
	return keywords
}
