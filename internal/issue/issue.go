// Package issue describes what is wrong with a caller's input, in words that a
// model can act on.
package issue

import (
	"cmp"
	"slices"
	"strings"
)

// Max is the most issues that one reply carries.
const Max = 20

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
	slices.SortFunc(l, compareIssues)
	return l
}

func compareIssues(a, b Issue) int {
	return cmp.Or(slices.CompareFunc(a.Path, b.Path, compareSteps), cmp.Compare(a.Advice, b.Advice))
}

func compareSteps(a, b Step) int {
	return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Index, b.Index))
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
		wire[n] = Wire{Path: i.Path.wire(), Message: i.String()}
	}
	return wire
}
