package rank

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// isWordRune reports whether r can start a word. Invalid UTF-8 reads as U+FFFD, which cannot.
func isWordRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r)
}

// isAttached reports whether r belongs to the letter before it: an accent, a vowel sign, or something invisible such as
// a joiner or a soft hyphen.
func isAttached(r rune) bool {
	const zeroWidthSpace = '\u200b' // invisible too, but it parts words
	return r >= utf8.RuneSelf && r != zeroWidthSpace && unicode.In(r, unicode.Mark, unicode.Cf)
}

func isSeparator(r rune) bool {
	return !isWordRune(r) && !isAttached(r)
}

// unspacedScripts are written with no spaces between words. Korean has spaces, but joins particles and compounds.
var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

func isUnspaced(r rune) bool {
	const longVowel = 'ー' // both kinds of kana use it, so Unicode gives it to neither
	return r >= utf8.RuneSelf && (r == longVowel || unicode.In(r, unspacedScripts...))
}

func startsUnspaced(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return isUnspaced(first)
}

// canBeWord reports whether one character of an unspaced script often means something by itself. In the other scripts it is
// a mere sound, which nearly every text has.
func canBeWord(character string) bool {
	first, _ := utf8.DecodeRuneInString(character)
	return unicode.In(first, unicode.Han, unicode.Hangul)
}

// caseFolder has no state, so goroutines may share it.
var caseFolder = cases.Fold()

// appendFolded appends a word in the form that its spellings share: in one case, and with no optional marks.
func appendFolded(buffer []byte, word string) []byte {
	start := len(buffer)
	for i := range len(word) {
		c := word[i]
		if c >= utf8.RuneSelf {
			return appendFoldedUnicode(buffer[:start], word)
		}
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		buffer = append(buffer, c)
	}
	return buffer
}

func appendFoldedUnicode(buffer []byte, word string) []byte {
	// The unspaced scripts have no case and no optional marks, so they can skip the costly work below.
	if strings.TrimLeftFunc(word, isUnspaced) == "" {
		return append(buffer, word...)
	}
	kept := make([]byte, 0, len(word))
	var previous rune
	for _, r := range norm.NFD.String(caseFolder.String(word)) {
		// "й" is a letter of its own, and the Russian stemmer looks for it.
		isShortI := previous == 'и' && r == '\u0306'
		if isShortI || !isOptional(r) {
			kept = utf8.AppendRune(kept, r)
		}
		previous = r
	}
	return norm.NFC.Append(buffer, kept...)
}

// isOptional reports whether writers often leave r out. The marks of Devanagari, Thai and kana are not optional: without
// them a word is another word.
func isOptional(r rune) bool {
	switch {
	case '\u0300' <= r && r <= '\u036f': // the accents of Latin, Greek and Cyrillic
		return true
	case '\u0591' <= r && r <= '\u06ff': // the vowel marks of Hebrew and Arabic, and the stroke that stretches a word
		return r == '\u0640' || unicode.IsMark(r)
	default:
		return unicode.In(r, unicode.Cf, unicode.Variation_Selector)
	}
}
