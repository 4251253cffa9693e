package schema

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

// keyword is one entry of a jsonschema tag. A flag's value is "true".
type keyword struct{ name, value string }

func (k keyword) String() string { return k.name + "=" + k.value }

// fieldTag is a field's jsonschema tags, in either dialect.
type fieldTag struct {
	keywords []keyword
	extras   []keyword
}

func (t fieldTag) has(name string) bool {
	return slices.ContainsFunc(t.keywords, func(k keyword) bool {
		return k.name == name && (k.value != "false" || !slices.Contains(flagKeywords, name))
	})
}

// parseTag decides which commas end a keyword and which belong to its text,
// since the dialect of invopop cuts at every one and the SDK's at none.
func parseTag(tags reflect.StructTag) (fieldTag, error) {
	var tag fieldTag
	if text := tags.Get("jsonschema_description"); text != "" {
		tag.keywords = append(tag.keywords, keyword{"description", text})
	}
	keywords, err := splitKeywords(tags.Get("jsonschema"))
	tag.keywords = append(tag.keywords, keywords...)
	for _, piece := range splitAtCommas(tags.Get("jsonschema_extras")) {
		name, value, assigns := strings.Cut(piece, "=")
		switch {
		case !assigns && len(tag.extras) > 0:
			tag.extras[len(tag.extras)-1].value += "," + piece
		case assigns:
			tag.extras = append(tag.extras, keyword{strings.TrimSpace(name), value})
		}
	}
	// invopop would write a standard keyword among the extras as a string.
	tag.extras = slices.DeleteFunc(tag.extras, func(k keyword) bool {
		standard := slices.Contains(valueKeywords, k.name)
		if standard {
			tag.keywords = append(tag.keywords, k)
		}
		return standard
	})
	return tag, err
}

func splitKeywords(tag string) ([]keyword, error) {
	pieces := splitAtCommas(tag)
	var keywords []keyword
	for i, piece := range pieces {
		var text *keyword // the previous keyword, if this piece may continue it
		if i > 0 && len(keywords) > 0 && slices.Contains(textKeywords, keywords[len(keywords)-1].name) {
			text = &keywords[len(keywords)-1]
		}
		inSentence := text != nil && strings.HasPrefix(piece, " ") && (text.name == "description" || text.name == "title")
		match := assignment.FindStringSubmatch(piece)
		switch {
		case inSentence:
			text.value += "," + piece
		case match != nil && slices.Contains(valueKeywords, match[1]):
			keywords = append(keywords, keyword{match[1], piece[len(match[0]):]})
		case slices.Contains(flagKeywords, strings.TrimSpace(piece)):
			keywords = append(keywords, keyword{strings.TrimSpace(piece), "true"})
		case match != nil && !continuesAssignments(text, match[1]):
			return keywords, unknownKeyword(match[1])
		case piece == "" && (text == nil || text.name != "description" && text.name != "pattern"):
		case text != nil:
			text.value += "," + piece
		case oneWord.MatchString(piece) && (i > 0 || len(pieces) > 1 && startsKeyword(pieces[1])):
			return keywords, unknownKeyword(piece)
		default:
			keywords = append(keywords, keyword{"description", strings.TrimLeft(piece, " ")})
		}
	}
	return keywords, nil
}

func startsKeyword(piece string) bool {
	name, _, _ := strings.Cut(piece, "=")
	return slices.Contains(valueKeywords, name)
}

// continuesAssignments tells "such as a=1,b=2" from a misspelt keyword.
func continuesAssignments(text *keyword, word string) bool {
	_, misspelt := issue.Nearest(word, valueKeywords)
	return text != nil && !misspelt && (text.name == "pattern" || strings.Contains(text.value, "="))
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
