package schema

import (
	"cmp"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/fieldtag"
	"github.com/mcproc/mcproc/internal/schemadoc"
)

// proseOf returns a schema with the title and description of s, and nothing else.
func proseOf(s *jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{Title: s.Title, Description: s.Description}
}

// overrideProse gives to the title and description that from has.
func overrideProse(to, from *jsonschema.Schema) {
	to.Title = cmp.Or(from.Title, to.Title)
	to.Description = cmp.Or(from.Description, to.Description)
}

// copyProse is overrideProse for a schema and all its properties.
func copyProse(to, from *jsonschema.Schema) {
	overrideProse(to, from)
	if to.Properties == nil {
		return
	}
	for name, property := range to.Properties.FromOldest() {
		if source := propertyOf(from, name); source != nil {
			copyProse(property, source)
		}
	}
}

// applyProse sets what a tag says about a value without restricting it.
func applyProse(t fieldtag.Tag, s *jsonschema.Schema) {
	for _, k := range t.Keywords {
		switch k.Name {
		case "title":
			s.Title = k.Value
		case "description":
			s.Description = k.Value
		case "deprecated":
			s.Deprecated = k.Value == "true"
		}
	}
}

// annotate adds a phrase to a description as a sentence of its own.
func annotate(s *jsonschema.Schema, phrase string) {
	// A field's validate and binding tags may say the same.
	sentence := schemadoc.AddSentence("", phrase)
	if !strings.Contains(". "+s.Description, ". "+sentence) {
		s.Description = schemadoc.AddSentence(s.Description, phrase)
	}
}
