package issue

import (
	"slices"
	"strconv"
	"strings"
)

// maxKeyLength bounds how much of a caller's key a path repeats.
const maxKeyLength = 100

// Step is an object key or, if IsIndex is set, an array index.
type Step struct {
	Key     string
	Index   int
	IsIndex bool
}

// Key returns the step into an object member.
func Key(name string) Step { return Step{Key: name} }

// Index returns the step into an array item.
func Index(i int) Step { return Step{Index: i, IsIndex: true} }

// Path leads from the root of a JSON value to a part of it.
type Path []Step

// With returns p extended by step, leaving p intact.
func (p Path) With(step Step) Path { return append(slices.Clip(p), step) }

// String writes p as in items[3].name.
func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		switch {
		case step.IsIndex:
			b.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case !isPlainKey(step.Key):
			b.WriteString("[" + Quote(step.Key) + "]")
		case i > 0:
			b.WriteString("." + step.Key)
		default:
			b.WriteString(step.Key)
		}
	}
	return b.String()
}

// isPlainKey reports whether key can follow a dot without being misread.
func isPlainKey(key string) bool {
	return key != "" && len(key) <= maxKeyLength && !strings.ContainsFunc(key, needsQuotes)
}

func needsQuotes(r rune) bool { return strings.ContainsRune(`.[]" `, r) || !strconv.IsPrint(r) }

// wire returns p as string keys and int indexes.
func (p Path) wire() []any {
	steps := make([]any, len(p))
	for i, step := range p {
		if step.IsIndex {
			steps[i] = step.Index
		} else {
			steps[i] = Clip(step.Key, maxKeyLength)
		}
	}
	return steps
}
