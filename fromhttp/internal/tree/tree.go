// Package tree reads JSON or YAML into one tree of nodes, which keeps the order of
// keys and the text of scalars, and knows where each node stands.
package tree

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// A Kind is one of JSON's types.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Object
)

func (k Kind) String() string {
	return [...]string{"null", "a boolean", "a number", "a string", "a list", "an object"}[k]
}

// A Node is a value. A nil Node is one that is absent, and reads as null. A YAML
// alias is the very node of its anchor.
type Node struct {
	kind     Kind
	text     string // of a scalar, as written
	keys     []string
	children []*Node
	index    map[string]int // of keys, once there are many
	parent   *Node
}

// indexFrom is the number of keys from which a map is faster than a search.
const indexFrom = 16

// Kind returns the type of n.
func (n *Node) Kind() Kind {
	if n == nil {
		return Null
	}
	return n.kind
}

// Text returns a scalar as it was written, and "" for null, a list or an object.
func (n *Node) Text() string {
	if n.Kind() == Null {
		return ""
	}
	return n.text
}

// IsTrue reports whether n is true, also in quotes or as YAML 1.1 spells it.
func (n *Node) IsTrue() bool {
	return strings.EqualFold(n.Text(), "true") || strings.EqualFold(n.Text(), "yes")
}

// IsFalse is the counterpart of IsTrue. An absent node is neither.
func (n *Node) IsFalse() bool {
	return strings.EqualFold(n.Text(), "false") || strings.EqualFold(n.Text(), "no")
}

// Get returns the value of a key, or nil.
func (n *Node) Get(key string) *Node {
	if n.Kind() != Object {
		return nil
	}
	at := n.position(key)
	if at < 0 {
		return nil
	}
	return n.children[at]
}

// Members yields the keys and values of an object in order, and nothing for another kind.
func (n *Node) Members() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		if n == nil {
			return
		}
		for i, key := range n.keys {
			if !yield(key, n.children[i]) {
				return
			}
		}
	}
}

// Items returns the items of a list, and nil for another kind. The caller must not change them.
func (n *Node) Items() []*Node {
	if n.Kind() != List {
		return nil
	}
	return n.children
}

// Texts returns the text of each item of a list. A lone string counts as a list of one.
func (n *Node) Texts() []string {
	if n.Kind() == String {
		return []string{n.text}
	}
	var texts []string
	for _, item := range n.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// Prose returns the text of n without the space around it, and with Unix line endings.
func (n *Node) Prose() string {
	return strings.TrimSpace(strings.ReplaceAll(n.Text(), "\r\n", "\n"))
}

// Errorf returns an error that starts with the JSON pointer of n.
func (n *Node) Errorf(format string, args ...any) error {
	return fmt.Errorf("at %s: %s", n.pointer(), fmt.Sprintf(format, args...))
}

// Expect returns an error if n is neither null nor of the given kind.
func (n *Node) Expect(kind Kind) error {
	if n.Kind() == kind || n.Kind() == Null {
		return nil
	}
	return n.Errorf("must be %s, got %s", kind, n.kind)
}

var tokenEscaper = strings.NewReplacer("~", "~0", "/", "~1")

func (n *Node) pointer() string {
	if n == nil || n.parent == nil {
		return "#"
	}
	at := slices.Index(n.parent.children, n)
	if at < 0 {
		return n.parent.pointer() // its key was repeated, and only an alias leads to it
	}
	if n.parent.kind == List {
		return n.parent.pointer() + "/" + strconv.Itoa(at)
	}
	return n.parent.pointer() + "/" + tokenEscaper.Replace(n.parent.keys[at])
}

func (n *Node) position(key string) int {
	if n.index == nil {
		return slices.Index(n.keys, key)
	}
	if at, ok := n.index[key]; ok {
		return at
	}
	return -1
}

// set adds a member. Of a repeated key the last value holds, as in encoding/json.
func (n *Node) set(key string, value *Node) {
	if at := n.position(key); at >= 0 {
		n.children[at] = value
		return
	}
	n.keys = append(n.keys, key)
	n.children = append(n.children, value)
	if len(n.keys) < indexFrom {
		return
	}
	if n.index == nil {
		n.index = map[string]int{}
	}
	for at := len(n.index); at < len(n.keys); at++ {
		n.index[n.keys[at]] = at
	}
}
