package issue

import (
	"fmt"
	"strconv"
	"strings"
)

const (
	excerptLength = 40
	maxChoices    = 30
)

// Clip returns at most n characters of s, marking a cut with an ellipsis.
func Clip(s string, n int) string {
	for i := range s {
		if n == 0 {
			return s[:i] + "…"
		}
		n--
	}
	return s
}

// Excerpt returns the start of a caller's value.
func Excerpt(s string) string { return Clip(s, excerptLength) }

// Quote returns the start of a caller's string, in quotes.
func Quote(s string) string { return strconv.Quote(Excerpt(s)) }

// Choices lists alternatives, cutting a long list short.
func Choices(choices []string) string {
	if extra := len(choices) - maxChoices; extra > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(choices[:maxChoices], ", "), extra)
	}
	return strings.Join(choices, ", ")
}

// Count writes a number with its noun: "1 item", "2 items".
func Count[N int | string](n N, noun string) string {
	if fmt.Sprint(n) == "1" {
		return "1 " + noun
	}
	return fmt.Sprintf("%v %ss", n, noun)
}

// Nearest returns the candidate that word is most likely a slip for.
func Nearest(word string, candidates []string) (nearest string, ok bool) {
	const longestWord = 64
	if len(word) > longestWord {
		return "", false
	}
	word = squash(word)
	best := min(2, (len(word)+1)/3) + 1
	for _, candidate := range candidates {
		if d := distance(word, squash(candidate)); d < best {
			nearest, best, ok = candidate, d, true
		}
	}
	return nearest, ok
}

// squash makes userId, user_id and User-ID one word.
func squash(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(s))
}

// distance counts insertions, deletions, changes and swaps of neighbours.
func distance(a, b string) int {
	twoBack, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		twoBack, previous, row = previous, row, twoBack
		row[0] = i
		for j := 1; j <= len(b); j++ {
			change := previous[j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			row[j] = min(change, previous[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], twoBack[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
