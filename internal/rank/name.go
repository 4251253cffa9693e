package rank

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// closeness is how nearly a query spells a name. Greater is closer.
type closeness int

const (
	unrelated   closeness = iota
	sameLetters           // "list repos", for list_repos
	otherCase             // "List_Repos"
	quoted                // " `list_repos` "
	identical
)

// compareName compares a query and a name that are known to have the same letters.
func compareName(query, name string) closeness {
	if query == name && name != "" {
		return identical
	}
	query = strings.TrimFunc(norm.NFKC.String(query), isQuoteOrSpace)
	name = norm.NFKC.String(name)
	switch {
	case query == "":
		return unrelated
	case query == name:
		return quoted
	case strings.EqualFold(query, name):
		return otherCase
	case strings.ContainsFunc(name, isWordRune):
		return sameLetters
	default:
		// Neither has any letters, as with "?" and "_".
		return unrelated
	}
}

func isQuoteOrSpace(r rune) bool {
	return r == '`' || unicode.In(r, unicode.Quotation_Mark, unicode.White_Space)
}
