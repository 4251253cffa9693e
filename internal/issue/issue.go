// Package issue describes what is wrong with a caller's input, in words that a
// model can act on.
package issue

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Max is the most issues that one reply carries.
const Max = 20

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
		case step.Key == "" || len(step.Key) > maxKeyLength || strings.ContainsFunc(step.Key, needsQuotes):
			b.WriteString("[" + Quote(step.Key) + "]")
		case i > 0:
			b.WriteString("." + step.Key)
		default:
			b.WriteString(step.Key)
		}
	}
	return b.String()
}

func needsQuotes(r rune) bool { return strings.ContainsRune(`.[]" `, r) || !strconv.IsPrint(r) }

// Issue is one fault. Advice reads on from the path: "must be at most 100".
type Issue struct {
	Path   Path
	Advice string
}

func (i Issue) String() string {
	if len(i.Path) == 0 {
		return "the input " + i.Advice
	}
	return i.Path.String() + ": " + i.Advice
}

// List is the issues of one input. As an error it means bad input, not a fault
// of the server.
type List []Issue

// Add records an issue, unless the list is full. It copies path.
func (l *List) Add(path Path, advice string) {
	if !l.Full() {
		*l = append(*l, Issue{Path: slices.Clone(path), Advice: advice})
	}
}

// Full reports whether looking for more issues is pointless.
func (l List) Full() bool { return len(l) >= Max }

// Under returns the issues with key before each path.
func (l List) Under(key string) List {
	moved := make(List, len(l))
	for n, i := range l {
		moved[n] = Issue{Path: append(Path{Key(key)}, i.Path...), Advice: i.Advice}
	}
	return moved
}

// Err returns the list sorted by path, or nil if it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	slices.SortFunc(l, func(a, b Issue) int {
		return cmp.Or(slices.CompareFunc(a.Path, b.Path, func(x, y Step) int {
			return cmp.Or(cmp.Compare(x.Key, y.Key), cmp.Compare(x.Index, y.Index))
		}), cmp.Compare(a.Advice, b.Advice))
	})
	return l
}

func (l List) Error() string {
	lines := make([]string, len(l))
	for n, i := range l {
		lines[n] = i.String()
	}
	return strings.Join(lines, "; ")
}

// Wire is an issue as a caller receives it.
type Wire struct {
	Path    []any  `json:"path"` // string keys and int indexes
	Message string `json:"message"`
}

// Wire returns the issues as a caller receives them.
func (l List) Wire() []Wire {
	wire := make([]Wire, len(l))
	for n, i := range l {
		path := make([]any, len(i.Path))
		for j, step := range i.Path {
			if step.IsIndex {
				path[j] = step.Index
			} else {
				path[j] = Clip(step.Key, maxKeyLength)
			}
		}
		wire[n] = Wire{Path: path, Message: i.String()}
	}
	return wire
}
