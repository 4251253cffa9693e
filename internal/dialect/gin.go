package dialect

import (
	"cmp"
	"strconv"
	"strings"
)

// BindingTag holds Gin's rules, which package rules reads.
const BindingTag = "binding"

// ginSeparators part the items of a default, by collection_format.
var ginSeparators = map[string]string{"ssv": " ", "tsv": "\t", "pipes": "|"}

// readGin follows binding/form_mapping.go in gin-gonic/gin.
func readGin(f field) Reading {
	var r Reading
	r.nameBy(f, "form", "uri")

	_, options := f.split("form")
	for _, option := range options {
		if text, ok := strings.CutPrefix(option, "default="); ok && text != "" {
			r.add("default", f.items(text, cmp.Or(ginSeparators[f.Tag.Get("collection_format")], ";"))...)
		}
	}

	// Gin's JSON binding ignores the layout, and it is what fills a field with a json name.
	if !f.hasJSONName() {
		r.Time = TimeFormat{Layout: f.Tag.Get("time_format"), Zone: ginZone(f)}
	}
	return r
}

func ginZone(f field) string {
	if zone := f.Tag.Get("time_location"); zone != "" {
		return zone
	}
	if isUTC, _ := strconv.ParseBool(f.Tag.Get("time_utc")); isUTC {
		return "UTC"
	}
	return "Local"
}
