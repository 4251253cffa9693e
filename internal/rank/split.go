package rank

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// splitter cuts text into folded words. What it returns is valid only until it is used again.
type splitter struct {
	buffer []byte
}

// words yields the words by which a text is indexed or searched.
func (s *splitter) words(text string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		eachWord(norm.NFKC.String(text), func(word string) bool {
			s.buffer = appendFolded(s.buffer[:0], word)
			return len(s.buffer) == 0 || yield(s.buffer)
		})
	}
}

// letters returns the folded text with nothing between its words, which is the same for "listRepos" and "`LIST_REPOS`".
func (s *splitter) letters(text string) []byte {
	s.buffer = s.buffer[:0]
	for run := range strings.FieldsFuncSeq(norm.NFKC.String(text), isSeparator) {
		s.buffer = appendFolded(s.buffer, run)
	}
	return s.buffer
}

func eachWord(text string, yield func(string) bool) {
	for {
		run, rest := cutRun(text)
		if run == "" {
			return
		}
		text = rest

		split := splitCamelCase
		if startsUnspaced(run) {
			split = splitUnspaced
		}
		if !split(run, yield) {
			return
		}
	}
}

// cutRun returns the first run of letters, digits and marks in a text, and what follows it. A run also ends where a
// script with spaces meets one without, as in "GitHubのリポジトリ".
func cutRun(text string) (run, rest string) {
	start := strings.IndexFunc(text, isWordRune)
	if start < 0 {
		return "", ""
	}
	text = text[start:]
	unspaced := startsUnspaced(text)
	for i, r := range text {
		if isAttached(r) {
			continue
		}
		if !isWordRune(r) || isUnspaced(r) != unspaced {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

// splitCamelCase yields the parts of a run. If there are several it yields the whole too, so that "github" finds "GitHub".
func splitCamelCase(run string, yield func(string) bool) bool {
	part, rest := cutPart(run)
	for rest != "" {
		if !yield(part) {
			return false
		}
		part, rest = cutPart(rest)
	}
	if !yield(part) {
		return false
	}
	return part == run || yield(run)
}

// cutPart returns the first part of a run in camel case, and the rest: "HTTP" and "ServerURLs", for "HTTPServerURLs".
func cutPart(run string) (part, rest string) {
	// A number after a word is a part of its own, as in "oauth2". After less than that it is not: "v1", "ec2".
	const shortestWord = 3

	var previous rune
	for i, r := range run {
		if i > 0 && unicode.IsUpper(r) {
			if !unicode.IsUpper(previous) || continuesInLowerCase(run[i+utf8.RuneLen(r):]) {
				return run[:i], run[i:]
			}
		}
		if i >= shortestWord && unicode.IsDigit(r) && !unicode.IsDigit(previous) {
			return run[:i], run[i:]
		}
		if !isAttached(r) {
			previous = r
		}
	}
	return run, ""
}

// continuesInLowerCase reports whether the text after a capital is the rest of a word, and not just the "s" of "URLs".
func continuesInLowerCase(text string) bool {
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(text, "s"))
	return unicode.IsLower(next)
}

// splitUnspaced yields each pair of neighbouring characters. Only a dictionary could tell where the words of such a run
// end, but two texts that share a word also share its pairs.
func splitUnspaced(run string, yield func(string) bool) bool {
	previous := 0
	for start := 0; start < len(run); {
		end := start + characterLength(run[start:])
		character := run[start:end]
		if character == run || canBeWord(character) {
			if !yield(character) {
				return false
			}
		}
		if start > 0 && !yield(run[previous:end]) {
			return false
		}
		previous = start
		start = end
	}
	return true
}

// characterLength returns how many bytes the first letter of a text takes, with its marks.
func characterLength(text string) int {
	for i, r := range text {
		if i > 0 && !isAttached(r) {
			return i
		}
	}
	return len(text)
}
