package rank

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
	"github.com/kljensen/snowball/russian"
)

// stem returns the term that the forms of a folded word share: "planet" for "planets".
func stem(word string) string {
	first, _ := utf8.DecodeRuneInString(word)
	switch {
	case first < utf8.RuneSelf:
		return english.Stem(word, true)
	case unicode.Is(unicode.Cyrillic, first):
		return russian.Stem(word, true)
	case unicode.Is(unicode.Arabic, first):
		return withoutArabicArticle(word)
	default:
		return word
	}
}

// withoutArabicArticle drops "the", which Arabic joins to the front of a word.
func withoutArabicArticle(word string) string {
	const shortestRoot = 3
	if root := strings.TrimPrefix(word, "ال"); utf8.RuneCountInString(root) >= shortestRoot {
		return root
	}
	return word
}

// stopWords are English words that say nothing of what a tool does. Snowball's own list will not do: it has words
// that tell the tools of an API apart, such as "all", "me", "up", "down", "off" and "out".
var stopWords = setOf(`
	a an the this that these those some any each such
	i my mine myself we us our ours you your yours he him his she her it its they them their
	am is are was were be been being do does did have has had having
	can could may might must shall should will would
	and or but so if then than as because while
	about at by for from in into of on onto to with
	how what when where which who whom whose why there here
	also just please too very only more most other both few same own again now
	over under through between during against
	d ll m re s t ve
`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
