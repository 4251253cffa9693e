package dialect

import (
	"slices"
	"strconv"
	"strings"
)

// humaKeywords are the tags that mean what the keywords of the same names do.
var humaKeywords = []string{
	"format", "pattern", "patternDescription", "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum",
	"multipleOf", "minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties",
	"deprecated", "nullable", "dependentRequired",
}

var humaTags = slices.Concat(humaKeywords, []string{
	"doc", "example", "enum", "const", "default", "encoding", "required", "readOnly", "writeOnly", "hidden", "query", "path",
})

// readHuma follows schema.go and findParams in danielgtaylor/huma/v2.
func readHuma(f field) Reading {
	var r Reading
	r.Access.Hidden = f.isTrue("hidden")
	r.Access.ReadOnly = f.isTrue("readOnly")
	r.Access.WriteOnly = f.isTrue("writeOnly")
	r.ChecksFormat = f.Tag.Get("format") != ""
	r.readHumaParameter(f)

	if text := f.Tag.Get("doc"); text != "" {
		r.add("description", text)
	}
	if text := f.Tag.Get("encoding"); text != "" {
		r.add("contentEncoding", text)
	}
	r.copyTags(f, humaKeywords...)
	if r.Access.WriteOnly {
		r.add("writeOnly", "true")
	}
	r.readHumaValues(f)
	return r
}

// readHumaParameter reads where a field comes from, and whether it must be there.
func (r *Reading) readHumaParameter(f field) {
	inPath := f.Tag.Get("path") != ""
	inQuery := f.Tag.Get("query") != ""
	switch {
	case inPath:
		r.add("required", "true")
	case inQuery || f.Tag.Get("required") != "":
		r.add("required", strconv.FormatBool(f.isTrue("required")))
	}
	if f.hasJSONName() {
		return
	}

	if inPath || inQuery {
		r.nameBy(f, "path", "query")
		r.Time = TimeFormat{Layout: f.Tag.Get("timeFormat"), Zone: "UTC"}
		return
	}
	// These hold credentials, and what a proxy vouches for. No model may fill them in.
	r.Unbound = f.Tag.Get("header") != "" || f.Tag.Get("cookie") != ""
}

func (r *Reading) readHumaValues(f field) {
	if text := f.Tag.Get("const"); text != "" {
		r.add("enum", f.values(text)...) // more clients know enum than const
	} else if text := f.Tag.Get("enum"); text != "" {
		r.add("enum", f.values(strings.Split(text, ",")...)...)
	}
	if text := f.Tag.Get("default"); text != "" {
		r.add("default", humaValue(f, text))
	}
	if text := f.Tag.Get("example"); text != "" {
		r.add("example", humaValue(f, text))
	}
}

// humaValue reads JSON, or for a list "a, b".
func humaValue(f field, text string) string {
	if !f.isList() || isJSON(text, "[") {
		return text
	}
	items := strings.Split(text, ",")
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return asArray(items, f.valueType())
}
