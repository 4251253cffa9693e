package tree

import (
	"net/url"
	"strconv"
	"strings"
)

// MaxReferences is the most references that may follow one another.
const MaxReferences = 256

// Reference returns the "$ref" of n, or "".
func (n *Node) Reference() string {
	if ref := n.Get("$ref"); ref.Kind() == String {
		return ref.text
	}
	return ""
}

// Target returns the node that the "$ref" of from names in the document n.
func (n *Node) Target(from *Node) (*Node, error) {
	ref := from.Reference()
	pointer, isLocal := strings.CutPrefix(ref, "#")
	if !isLocal {
		return nil, from.Errorf("$ref %q is outside the document, and is not followed; bundle the document into one file", ref)
	}
	if decoded, err := url.PathUnescape(pointer); err == nil {
		if target := n.at(decoded); target != nil {
			return target, nil
		}
	}
	// Many generators do not escape a percent sign in a name.
	if target := n.at(pointer); target != nil {
		return target, nil
	}
	return nil, from.Errorf("$ref %q names nothing in the document", ref)
}

// Resolve follows references in the document n, from a node to the first that is not one.
func (n *Node) Resolve(from *Node) (*Node, error) {
	node := from
	for range MaxReferences + 1 {
		if node.Reference() == "" {
			return node, nil
		}
		var err error
		node, err = n.Target(node)
		if err != nil {
			return nil, err
		}
	}
	return nil, from.Errorf("$ref %q is a loop, or passes the limit of %d references in a row", from.Reference(), MaxReferences)
}

// TargetName returns the last token of the "$ref" of n.
func (n *Node) TargetName() string {
	ref := n.Reference()
	return ref[strings.LastIndexByte(ref, '/')+1:]
}

var tokenUnescaper = strings.NewReplacer("~1", "/", "~0", "~")

func (n *Node) at(pointer string) *Node {
	tokens, ok := strings.CutPrefix(pointer, "/")
	if !ok {
		return nil
	}
	for token := range strings.SplitSeq(tokens, "/") {
		n = n.child(tokenUnescaper.Replace(token))
	}
	return n
}

func (n *Node) child(token string) *Node {
	if n.Kind() != List {
		return n.Get(token)
	}
	at, err := strconv.Atoi(token)
	if err != nil || at < 0 || at >= len(n.children) {
		return nil
	}
	return n.children[at]
}
