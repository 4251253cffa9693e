package input

import (
	"strconv"
	"strings"

	"github.com/mcproc/mcproc"
)

// These bounds, and the wording of a path, are those of package mcproc's own issues.
const (
	maxIssues     = 20
	maxChoices    = 30
	maxKeyLength  = 100
	excerptLength = 40
)

// newIssue returns an issue whose message starts with its path of string keys and int indexes.
func newIssue(path []any, advice string) mcproc.Issue {
	if len(path) == 0 {
		return mcproc.Issue{Message: "the input " + advice}
	}
	var issue mcproc.Issue
	var text strings.Builder
	for _, step := range path {
		switch step := step.(type) {
		case int:
			issue.Path = append(issue.Path, step)
			text.WriteString("[" + strconv.Itoa(step) + "]")
		case string:
			issue.Path = append(issue.Path, clip(step, maxKeyLength))
			text.WriteString(keyStep(step))
		}
	}
	issue.Message = strings.TrimPrefix(text.String(), ".") + ": " + advice
	return issue
}

func keyStep(key string) string {
	needsQuotes := func(r rune) bool { return strings.ContainsRune(`.[]" `, r) || !strconv.IsPrint(r) }
	if key == "" || len(key) > maxKeyLength || strings.ContainsFunc(key, needsQuotes) {
		return "[" + strconv.Quote(clip(key, excerptLength)) + "]"
	}
	return "." + key
}

// clip returns at most n characters of s, and marks a cut with an ellipsis.
func clip(s string, n int) string {
	for i := range s {
		if n == 0 {
			return s[:i] + "…"
		}
		n--
	}
	return s
}

// excerpt describes a caller's value. It shows no part of an object or a list, which may hold a secret.
func excerpt(literal []byte) string {
	text := clip(textOf(literal), excerptLength)
	switch {
	case isString(literal) && strings.ContainsAny(text, "{["): // JSON in a string, perhaps
		return "a string"
	case strings.HasPrefix(text, "{"):
		return "an object"
	case strings.HasPrefix(text, "["):
		return "an array"
	case isString(literal):
		return strconv.Quote(text)
	default:
		return text
	}
}

// choices lists alternatives, and cuts a long list short.
func choices(names []string) string {
	if extra := len(names) - maxChoices; extra > 0 {
		return strings.Join(names[:maxChoices], ", ") + " and " + strconv.Itoa(extra) + " more"
	}
	return strings.Join(names, ", ")
}
