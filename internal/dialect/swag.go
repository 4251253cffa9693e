package dialect

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// swagKeywords are the tags that mean what the keywords of the same names do.
var swagKeywords = []string{"title", "format", "minimum", "maximum", "multipleOf", "minLength", "maxLength"}

var swagTags = slices.Concat(swagKeywords, []string{
	"example", "enums", "default", "swaggertype", "swaggerignore", "readonly",
})

// readSwag follows field_parser.go in swaggo/swag.
func readSwag(f field) Reading {
	var r Reading
	r.Access.Hidden = f.isTrue("swaggerignore")
	r.Access.ReadOnly = f.isTrue("readonly")

	r.copyTags(f, "swaggertype")
	r.copyTags(f, swagKeywords...)
	if text := f.Tag.Get("enums"); text != "" {
		r.add("enum", f.values(strings.Split(text, ",")...)...)
	}
	if text := f.Tag.Get("default"); text != "" {
		r.add("default", f.items(text, ",")...)
	}
	if text := f.Tag.Get("example"); text != "" {
		r.add("example", swagExample(f, text))
	}
	return r
}

// swagExample reads "a,b" for a list, and "key:a,other:b" for a map.
func swagExample(f field, text string) string {
	t := indirect(f.Type)
	switch {
	case isJSON(text, "[") || isJSON(text, "{"):
		return text
	case f.isList():
		return asArray(strings.Split(text, ","), f.valueType())
	case t.Kind() == reflect.Map:
		entries := map[string]json.RawMessage{}
		for entry := range strings.SplitSeq(text, ",") {
			key, value, _ := strings.Cut(entry, ":")
			entries[key] = asJSON(value, indirect(t.Elem()))
		}
		return string(encode(entries))
	}
	return respell(text, t)
}
