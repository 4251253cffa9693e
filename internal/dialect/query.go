package dialect

import (
	"slices"
	"strconv"
	"strings"
)

// queryTags are those of google/go-querystring (url), labstack/echo (query, form
// and param) and gorilla/schema (schema).
var queryTags = []string{"url", "query", "form", "schema", "param"}

func readQuery(f field) Reading {
	var r Reading
	isTagged := slices.ContainsFunc(queryTags, func(tag string) bool { return f.Tag.Get(tag) != "" })
	if !isTagged || f.hasJSONName() {
		return r
	}
	r.nameBy(f, queryTags...)

	// Of these libraries, only gorilla/schema can require a key or give a default.
	_, options := f.split("schema")
	r.add("required", strconv.FormatBool(slices.Contains(options, "required")))
	for _, option := range options {
		if text, ok := strings.CutPrefix(option, "default:"); ok && text != "" {
			r.add("default", f.items(text, "|")...)
		}
	}
	return r
}
