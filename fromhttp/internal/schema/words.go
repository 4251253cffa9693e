package schema

import (
	"cmp"
	"strings"

	"github.com/mcproc/mcproc/fromhttp/internal/tree"
)

const (
	deprecatedRemark = "Deprecated."

	longestExcerpt     = 400 // bytes of a value that a description quotes
	longestExample     = 80
	longestDescription = 8 << 10
)

// remarks words the annotations that are not passed on as keywords. The keyword
// "default" would be filled in, and an update would then write what nobody sent.
func remarks(fallback, example *tree.Node, deprecated bool) string {
	var text string
	if fallback != nil {
		// Generators write these for every field that has no default.
		if value := excerpt(fallback); value != "null" && value != `""` && value != "{}" {
			text = "Default: " + value + "."
		}
	}
	if example.Kind() == tree.String && example.Text() != "" && len(example.Text()) <= longestExample {
		text = sentences(text, "Example: "+excerpt(example)+".")
	}
	if deprecated {
		text = sentences(text, deprecatedRemark)
	}
	return text
}

// rareKeywords are those that few clients take, with the words that lead their JSON.
var rareKeywords = []struct{ keyword, lead string }{
	{"not", "Must not fit"},
	{"if", "If it fits"},
	{"then", "Then it must fit"},
	{"else", "Otherwise it must fit"},
	{"contains", "An item must fit"},
	{"propertyNames", "Each key must fit"},
	{"patternProperties", "Keys by pattern:"},
	{"dependentRequired", "Keys that need others:"},
	{"dependentSchemas", "With these keys it must fit:"},
	{"dependencies", "Keys that need more:"},
}

func (s *shape) wordRareKeywords() {
	for _, rare := range rareKeywords {
		for _, value := range s.all(rare.keyword) {
			s.notes = append(s.notes, rare.lead+" "+excerpt(value)+".")
		}
	}
	if discriminator := s.last("discriminator"); discriminator != nil {
		s.wordDiscriminator(discriminator)
	}
}

func (s *shape) wordDiscriminator(discriminator *tree.Node) {
	key := cmp.Or(discriminator.Get("propertyName").Text(), discriminator.Text())
	var values []string
	for value, target := range discriminator.Get("mapping").Members() {
		if s.name != "" && strings.HasSuffix("/"+target.Text(), "/"+s.name) {
			values = append(values, quote(value))
		}
	}
	switch {
	case key == "":
	case len(values) > 0:
		s.notes = append(s.notes, "Set "+key+" to "+strings.Join(values, " or ")+".")
	case s.name != "" && !s.isBaseOfUnlistedKinds():
		s.notes = append(s.notes, "The key "+key+" names the kind, which is "+s.name+".")
	default:
		s.notes = append(s.notes, "The key "+key+" names the kind, which may have further keys.")
	}
}

// label names a schema in a few words.
func (s *Schema) label() string {
	var types []string
	for one := range s.types().each() {
		types = append(types, typeNames[one])
	}
	return cmp.Or(s.name, strings.Join(types, " or "), "any value")
}

func orderNote(labels []string) string {
	return "The items, in order: " + clip(strings.Join(labels, ", ")) + "."
}

// excerpt returns a value as JSON, or the start of it.
func excerpt(value *tree.Node) string {
	text, complete := value.AppendJSON(nil, longestExcerpt)
	if !complete {
		return clipTo(string(text), longestExcerpt) + "…"
	}
	return clip(string(text))
}

func clip(text string) string { return clipTo(text, longestExcerpt) }

func clipTo(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// sentences joins the texts that are not empty, with a full stop where one is missing.
func sentences(texts ...string) string {
	var joined string
	for _, text := range texts {
		switch {
		case text == "":
		case joined == "":
			joined = text
		case strings.ContainsAny(joined[len(joined)-1:], ".!?:"):
			joined += " " + text
		case strings.HasSuffix(joined, "```"):
			joined += "\n" + text
		default:
			joined += ". " + text
		}
	}
	return joined
}
