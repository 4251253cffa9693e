package fieldtag

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/internal/issue"
)

var (
	assignment = regexp.MustCompile(`^\s*(\w+)=`)
	oneWord    = regexp.MustCompile(`^\w+$`)
)

// splitKeywords returns the keywords of a jsonschema tag, and the words in it
// that look like keywords but are none.
//
// invopop ends a keyword at every comma, which cuts "If true, descend" and
// ^a{1,3}$ short. The SDK ends one at no comma. So the tag is cut at every
// comma, and each piece is then either a keyword or more of the text before it.
func splitKeywords(tag string) (keywords []Keyword, unknown []string) {
	pieces := splitAtCommas(tag)
	var s splitter
	for i, piece := range pieces {
		// A tag such as "Name" or "red,green" is a description, though it starts
		// with a lone word. In "requird,minimum=1" that word is a slip.
		amongKeywords := i > 0 || (len(pieces) > 1 && startsKeyword(pieces[1]))
		s.read(piece, amongKeywords)
	}
	return s.keywords, s.unknown
}

// splitter collects the pieces of one tag.
type splitter struct {
	keywords []Keyword
	unknown  []string
	open     *Keyword // the last keyword, if the next piece may be more of its text
}

// read decides what one piece is. The first case that fits wins.
func (s *splitter) read(piece string, amongKeywords bool) {
	name, value, assigns := cutAssignment(piece)
	word := strings.TrimSpace(piece)

	switch {
	case s.continuesSentence(piece):
		s.extendText(piece)
	case assigns && slices.Contains(valueKeywords, name):
		s.add(name, value)
	case slices.Contains(flagKeywords, word):
		s.add(word, "true")
	case assigns && !s.continuesAssignments(name):
		s.reject(name)
	case piece == "":
		s.readStrayComma()
	case s.open != nil:
		s.extendText(piece)
	case amongKeywords && oneWord.MatchString(piece):
		s.reject(piece)
	default:
		s.add("description", strings.TrimLeft(piece, " "))
	}
}

// continuesSentence reports whether piece follows ", " in prose. It is then
// text, even if it reads like a keyword: "a or b, default=a is usual".
func (s *splitter) continuesSentence(piece string) bool {
	return s.isOpen("description", "title") && strings.HasPrefix(piece, " ")
}

// continuesAssignments tells the b of "such as a=1,b=2" from a misspelt keyword.
func (s *splitter) continuesAssignments(name string) bool {
	if s.open == nil {
		return false
	}
	if _, misspelt := issue.Nearest(name, valueKeywords); misspelt {
		return false
	}
	return s.isOpen("pattern") || strings.Contains(s.open.Value, "=")
}

// readStrayComma keeps a doubled or final comma only where it can mean something.
func (s *splitter) readStrayComma() {
	if s.isOpen("description", "pattern") {
		s.extendText("")
	}
}

func (s *splitter) isOpen(names ...string) bool {
	return s.open != nil && slices.Contains(names, s.open.Name)
}

func (s *splitter) add(name, value string) {
	s.keywords = append(s.keywords, Keyword{name, value})
	s.open = nil
	if slices.Contains(textKeywords, name) {
		s.open = &s.keywords[len(s.keywords)-1]
	}
}

func (s *splitter) extendText(piece string) { s.open.Value += "," + piece }

// reject notes an unknown keyword. Reading goes on, as a flag that keeps the
// field from being sent may still follow.
func (s *splitter) reject(word string) {
	s.unknown = append(s.unknown, word)
	s.open = nil
}

// cutAssignment splits name=value, where the name is one word.
func cutAssignment(piece string) (name, value string, ok bool) {
	match := assignment.FindStringSubmatch(piece)
	if match == nil {
		return "", "", false
	}
	return match[1], piece[len(match[0]):], true
}

func startsKeyword(piece string) bool {
	name, _, _ := strings.Cut(piece, "=")
	return slices.Contains(valueKeywords, name)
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
	const escapedComma = "\x00"
	pieces := strings.Split(strings.ReplaceAll(tag, `\,`, escapedComma), ",")
	for i, piece := range pieces {
		pieces[i] = strings.ReplaceAll(piece, escapedComma, ",")
	}
	return pieces
}
