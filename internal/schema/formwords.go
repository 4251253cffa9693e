package schema

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcproc/mcproc/internal/portable"
	"github.com/mcproc/mcproc/internal/schemadoc"
)

// wordAllBut moves the keywords of a form's field that are not allowed into its description.
func wordAllBut(field schemadoc.Object, allowed []string) schemadoc.Object {
	kept := field.Only(allowed...)
	for _, keyword := range field {
		if slices.Contains(allowed, keyword.Name) {
			continue
		}
		if phrase := phraseOf(field, keyword.Name); phrase != "" {
			kept = kept.WithNote(phrase)
		}
	}
	return kept
}

// valuePhrases word the keywords whose value can be shown as its JSON.
var valuePhrases = map[string]string{
	"const":            "must be %s",
	"default":          "the default is %s",
	"exclusiveMinimum": "must be greater than %s",
	"exclusiveMaximum": "must be less than %s",
	"multipleOf":       "must be a multiple of %s",
	"minLength":        "must have at least %s characters",
	"maxLength":        "must have at most %s characters",
	"allOf":            "must fit all of %s",
	"anyOf":            "must fit one of %s",
	"oneOf":            "must fit one of %s",
	"not":              "must not fit %s",
	"contains":         "must have an item that fits %s",
}

// phraseOf returns "" for a keyword that tells a user nothing.
func phraseOf(field schemadoc.Object, keyword string) string {
	value := field.Get(keyword)
	switch keyword {
	case "format":
		return portable.FormatNote(field.Text(keyword))
	case "pattern":
		return "must match the pattern `" + field.Text(keyword) + "`"
	case "contentEncoding":
		return "in " + field.Text(keyword)
	case "enum":
		return "must be one of " + listed(value)
	case "examples":
		return "for example " + listed(value)
	case "uniqueItems":
		if string(value) == "true" {
			return "the choices must be unique"
		}
	}
	if format, ok := valuePhrases[keyword]; ok {
		return fmt.Sprintf(format, value)
	}
	return ""
}

func listed(list json.RawMessage) string {
	var items []string
	for _, item := range schemadoc.Items(list) {
		items = append(items, string(item))
	}
	return strings.Join(items, ", ")
}

// withInclusiveBounds gives a number the nearest bounds that a form can hold. For
// an integer they say all, so the exclusive ones go.
func withInclusiveBounds(field schemadoc.Object) schemadoc.Object {
	field = withInclusiveBound(field, "exclusiveMinimum", "minimum", +1)
	return withInclusiveBound(field, "exclusiveMaximum", "maximum", -1)
}

// withInclusiveBound does one end. inward is the step from it into the range.
func withInclusiveBound(field schemadoc.Object, exclusive, inclusive string, inward int64) schemadoc.Object {
	bound := field.Get(exclusive)
	if bound == nil {
		return field
	}
	const exactBits = 53 // beyond them, a client cannot tell an integer from the next
	whole, err := strconv.ParseInt(string(bound), 10, exactBits)
	if err == nil && field.Text("type") == "integer" {
		field = field.Without(exclusive)
		bound = strconv.AppendInt(nil, whole+inward, 10)
	}
	candidate, _ := json.Number(bound).Float64() // the schema has been compiled
	current, err := json.Number(field.Get(inclusive)).Float64()
	if err == nil && (current-candidate)*float64(inward) >= 0 {
		return field // its own is as tight
	}
	return field.With(inclusive, bound)
}
