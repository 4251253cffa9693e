// Package fieldtag reads the jsonschema tags of a struct field.
//
// The tag has two dialects. In that of invopop/jsonschema it is a list of
// keywords, and in that of the MCP SDK it is a description:
//
//	`jsonschema:"required,minimum=1"`
//	`jsonschema:"the city, in English"`
//
// A service may hold both, so [Parse] takes either.
package fieldtag

import (
	"reflect"
	"slices"
	"strings"
)

var (
	// valueKeywords may be written as name=value.
	valueKeywords = []string{
		"title", "description", "type", "anchor", "format", "pattern", "default", "example", "enum",
		"minLength", "maxLength", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minItems", "maxItems", "uniqueItems", "readOnly", "writeOnly", "deprecated", "required", "nullable",
		"oneof_required", "anyof_required", "oneof_ref", "anyof_ref", "oneof_type", "anyof_type",
	}

	// flagKeywords may stand alone.
	flagKeywords = []string{"required", "nullable", "uniqueItems", "readOnly", "writeOnly", "deprecated", "omitempty"}

	// textKeywords may have a comma in their value.
	textKeywords = []string{"title", "description", "pattern", "default", "example"}
)

// Keyword is one entry of a jsonschema tag. A flag's value is "true".
type Keyword struct{ Name, Value string }

func (k Keyword) String() string { return k.Name + "=" + k.Value }

// Tag is a field's jsonschema tags, in either dialect.
type Tag struct {
	Keywords []Keyword
	Extras   []Keyword // from jsonschema_extras: keywords that JSON Schema does not define

	// Foreign names the keywords that come from the tags of another framework. That
	// may tolerate a fault in them, so we must too.
	Foreign []string
}

// Has reports whether the tag sets a keyword. A flag that is false is not set.
func (t Tag) Has(name string) bool {
	isFlag := slices.Contains(flagKeywords, name)
	return slices.ContainsFunc(t.Keywords, func(k Keyword) bool {
		turnedOff := isFlag && k.Value == "false"
		return k.Name == name && !turnedOff
	})
}

// Parse reads the tags jsonschema, jsonschema_description and jsonschema_extras.
// The error names the first unknown keyword; the Tag still holds all the others.
func Parse(tags reflect.StructTag) (Tag, error) {
	var tag Tag
	if text := tags.Get("jsonschema_description"); text != "" {
		tag.Keywords = append(tag.Keywords, Keyword{"description", text})
	}

	keywords, unknown := splitKeywords(tags.Get("jsonschema"))
	tag.Keywords = append(tag.Keywords, keywords...)

	for _, extra := range splitExtras(tags.Get("jsonschema_extras")) {
		if slices.Contains(valueKeywords, extra.Name) {
			// Left among the extras, invopop would write maximum=5 as the string "5".
			tag.Keywords = append(tag.Keywords, extra)
		} else {
			tag.Extras = append(tag.Extras, extra)
		}
	}

	if len(unknown) > 0 {
		return tag, unknownKeyword(unknown[0])
	}
	return tag, nil
}

// splitExtras reads name=value pairs. A piece with no "=" continues the value
// before it.
func splitExtras(tag string) []Keyword {
	var extras []Keyword
	for _, piece := range splitAtCommas(tag) {
		name, value, assigns := strings.Cut(piece, "=")
		if assigns {
			extras = append(extras, Keyword{strings.TrimSpace(name), value})
		} else if len(extras) > 0 {
			extras[len(extras)-1].Value += "," + piece
		}
	}
	return extras
}
