// Package fieldtag reads the jsonschema tags of a struct field.
package fieldtag

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/internal/issue"
)

var (
	valueKeywords = []string{
		"title", "description", "type", "anchor", "format", "pattern", "default", "example", "enum",
		"minLength", "maxLength", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minItems", "maxItems", "uniqueItems", "readOnly", "writeOnly", "deprecated", "required", "nullable",
		"oneof_required", "anyof_required", "oneof_ref", "anyof_ref", "oneof_type", "anyof_type",
	}
	flagKeywords = []string{"required", "nullable", "uniqueItems", "readOnly", "writeOnly", "deprecated", "omitempty"}

	// A comma may be part of these keywords' values.
	textKeywords = []string{"title", "description", "pattern", "default", "example"}

	assignment = regexp.MustCompile(`^\s*(\w+)=`)
	oneWord    = regexp.MustCompile(`^\w+$`)
)

// Keyword is one entry of a jsonschema tag. A flag's value is "true".
type Keyword struct{ Name, Value string }

func (k Keyword) String() string { return k.Name + "=" + k.Value }

// Tag is a field's jsonschema tags, in either dialect.
type Tag struct {
	Keywords []Keyword
	Extras   []Keyword
}

// Has reports whether the tag sets a keyword. A flag that is false is not set.
func (t Tag) Has(name string) bool {
	return slices.ContainsFunc(t.Keywords, func(k Keyword) bool {
		return k.Name == name && (k.Value != "false" || !slices.Contains(flagKeywords, name))
	})
}

// Parse decides which commas end a keyword and which belong to its text,
// since the dialect of invopop cuts at every one and the SDK's at none.
func Parse(tags reflect.StructTag) (Tag, error) {
	var tag Tag
	if text := tags.Get("jsonschema_description"); text != "" {
		tag.Keywords = append(tag.Keywords, Keyword{"description", text})
	}
	keywords, err := splitKeywords(tags.Get("jsonschema"))
	tag.Keywords = append(tag.Keywords, keywords...)
	for _, piece := range splitAtCommas(tags.Get("jsonschema_extras")) {
		name, value, assigns := strings.Cut(piece, "=")
		switch {
		case !assigns && len(tag.Extras) > 0:
			tag.Extras[len(tag.Extras)-1].Value += "," + piece
		case assigns:
			tag.Extras = append(tag.Extras, Keyword{strings.TrimSpace(name), value})
		}
	}
	// invopop would write a standard keyword among the extras as a string.
	tag.Extras = slices.DeleteFunc(tag.Extras, func(k Keyword) bool {
		standard := slices.Contains(valueKeywords, k.Name)
		if standard {
			tag.Keywords = append(tag.Keywords, k)
		}
		return standard
	})
	return tag, err
}

func splitKeywords(tag string) ([]Keyword, error) {
	pieces := splitAtCommas(tag)
	var keywords []Keyword
	for i, piece := range pieces {
		var text *Keyword // the previous keyword, if this piece may continue it
		if i > 0 && len(keywords) > 0 && slices.Contains(textKeywords, keywords[len(keywords)-1].Name) {
			text = &keywords[len(keywords)-1]
		}
		inSentence := text != nil && strings.HasPrefix(piece, " ") && (text.Name == "description" || text.Name == "title")
		match := assignment.FindStringSubmatch(piece)
		switch {
		case inSentence:
			text.Value += "," + piece
		case match != nil && slices.Contains(valueKeywords, match[1]):
			keywords = append(keywords, Keyword{match[1], piece[len(match[0]):]})
		case slices.Contains(flagKeywords, strings.TrimSpace(piece)):
			keywords = append(keywords, Keyword{strings.TrimSpace(piece), "true"})
		case match != nil && !continuesAssignments(text, match[1]):
			return keywords, unknownKeyword(match[1])
		case piece == "" && (text == nil || text.Name != "description" && text.Name != "pattern"):
		case text != nil:
			text.Value += "," + piece
		case oneWord.MatchString(piece) && (i > 0 || len(pieces) > 1 && startsKeyword(pieces[1])):
			return keywords, unknownKeyword(piece)
		default:
			keywords = append(keywords, Keyword{"description", strings.TrimLeft(piece, " ")})
		}
	}
	return keywords, nil
}

func startsKeyword(piece string) bool {
	name, _, _ := strings.Cut(piece, "=")
	return slices.Contains(valueKeywords, name)
}

// continuesAssignments tells "such as a=1,b=2" from a misspelt keyword.
func continuesAssignments(text *Keyword, word string) bool {
	_, misspelt := issue.Nearest(word, valueKeywords)
	return text != nil && !misspelt && (text.Name == "pattern" || strings.Contains(text.Value, "="))
}

func unknownKeyword(word string) error {
	if nearest, ok := issue.Nearest(word, valueKeywords); ok {
		return fmt.Errorf("unknown jsonschema keyword %q; did you mean %q?", word, nearest)
	}
	return fmt.Errorf("unknown jsonschema keyword %q; put it in jsonschema_extras, or text in jsonschema_description", word)
}

// splitAtCommas honours invopop's escape, a backslash before the comma.
func splitAtCommas(tag string) []string {
	if tag == "" {
		return nil
	}
	pieces := strings.Split(strings.ReplaceAll(tag, `\,`, "\x00"), ",")
	for i := range pieces {
		pieces[i] = strings.ReplaceAll(pieces[i], "\x00", ",")
	}
	return pieces
}
