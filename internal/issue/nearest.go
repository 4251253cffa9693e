package issue

import "strings"

// Nearest returns the candidate that word is most likely a slip for.
func Nearest(word string, candidates []string) (nearest string, ok bool) {
	const longestWord = 64 // the word is a caller's, and distance is quadratic
	if len(word) > longestWord {
		return "", false
	}
	word = squash(word)
	// A short word is a slip or two from too many others.
	allowedSlips := min(2, (len(word)+1)/3)
	fewest := allowedSlips + 1
	for _, candidate := range candidates {
		if slips := distance(word, squash(candidate)); slips < fewest {
			nearest = candidate
			fewest = slips
		}
	}
	return nearest, fewest <= allowedSlips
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

// distance counts insertions, deletions, changes and swaps of neighbours. It is
// the optimal string alignment distance, keeping three rows of its table: in row
// i, entry j is the distance from a[:i] to b[:j].
func distance(a, b string) int {
	twoBack := make([]int, len(b)+1)
	previous := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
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
			swapped := i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]
			if swapped {
				row[j] = min(row[j], twoBack[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
