package rank

import "strings"

// familyOf returns a term that a stem shares with others that may mean the same, or "" if it has none. The term starts
// with a character that no word has, so that it is never taken for a stem.
func familyOf(stem string) string {
	if family, ok := verbFamilies[stem]; ok {
		return family
	}
	// Words that start alike are often related where no stemmer sees it: "repo" and "repository", "organise" and
	// "organize", and the forms of a word in a language that has no stemmer here.
	const prefixLength = 4
	letters := []rune(stem)
	if len(letters) < prefixLength {
		return ""
	}
	return "*" + string(letters[:prefixLength])
}

// verbFamilies has the family of each stem. Most APIs have these five actions, and a caller cannot know which
// word an API has chosen for each.
var verbFamilies = familiesOf(
	"create add new",
	"get list read fetch retrieve show",
	"update edit modify change patch",
	"delete remove",
	"search find",
)

func familiesOf(groups ...string) map[string]string {
	families := map[string]string{}
	for _, group := range groups {
		for word := range strings.FieldsSeq(group) {
			families[stem(word)] = "#" + group
		}
	}
	return families
}
