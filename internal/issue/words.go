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
