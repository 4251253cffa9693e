package fieldtag

import (
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/mcproc/mcproc/internal/issue"
)

// Access says which ways a field may not travel.
type Access struct {
	Hidden    bool // neither taken nor sent
	ReadOnly  bool // sent, never taken
	WriteOnly bool // taken, never sent
}

// Join returns an access that withholds whatever either does.
func (a Access) Join(b Access) Access {
	return Access{
		Hidden:    a.Hidden || b.Hidden,
		ReadOnly:  a.ReadOnly || b.ReadOnly,
		WriteOnly: a.WriteOnly || b.WriteOnly,
	}
}

// AccessOf returns what a field's tags say of the ways that it travels.
//
// It fails closed. A type that is first met inside an interface has no load at
// which a faulty tag could be reported, so a flag counts wherever it was
// plainly meant: beside an unknown keyword, misspelt, with a value that is no
// boolean, or in a tag that reflect cannot read.
func AccessOf(tags reflect.StructTag) Access {
	if !strings.Contains(string(tags), "jsonschema") {
		return Access{} // the usual field
	}
	text := jsonschemaTag(tags)
	first, _, _ := strings.Cut(text, ",")
	access := Access{Hidden: first == "-"}

	keywords, unknown := splitKeywords(text)
	keywords = append(keywords, splitExtras(tags.Get("jsonschema_extras"))...)
	for _, keyword := range keywords {
		if !isFalse(keyword.Value) {
			access.set(keyword.Name)
		}
	}
	for _, word := range unknown {
		meant, _ := issue.Nearest(word, valueKeywords)
		access.set(meant)
	}
	return access
}

func (a *Access) set(flag string) {
	switch flag {
	case "readOnly":
		a.ReadOnly = true
	case "writeOnly":
		a.WriteOnly = true
	}
}

func isFalse(text string) bool {
	value, err := strconv.ParseBool(strings.TrimSpace(text))
	return err == nil && !value
}

var malformedTag = regexp.MustCompile(`(?:^|[\s,;"])jsonschema:\s*"([^"]*)`)

// jsonschemaTag returns the text of the jsonschema tag, even if it is malformed.
// reflect says that there is no such tag when a pattern in it has a lone
// backslash, or when a comma parts it from the tag before.
func jsonschemaTag(tags reflect.StructTag) string {
	if text, ok := tags.Lookup("jsonschema"); ok {
		return text
	}
	if match := malformedTag.FindStringSubmatch(string(tags)); match != nil {
		return match[1]
	}
	return ""
}
