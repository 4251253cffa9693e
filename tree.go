package mcproc

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/mcproc/mcproc/internal/safe"
)

// maxTreeDepth ends lazy nodes that make new lazy nodes for ever.
const maxTreeDepth = 100

var (
	errNilNode   = errors.New("the node is nil; put a procedure or a router there, or remove the key")
	errNoHandler = errors.New("the contract has no handler; serve the result of Implement")
)

// Endpoints loads the tree under root and returns its procedures, ordered by
// path. It accepts contracts, and reflects no types. The error lists every
// mistake in the tree.
func Endpoints(ctx context.Context, root Node) ([]*Endpoint, error) {
	w := walkTree(ctx, root)
	if len(w.mistakes) > 0 {
		return nil, errors.Join(w.mistakes...)
	}
	return w.endpoints, nil
}

// treeWalk collects a tree's endpoints, and its mistakes.
type treeWalk struct {
	ctx       context.Context
	ancestors []unsafe.Pointer
	endpoints []*Endpoint
	mistakes  []error
}

func walkTree(ctx context.Context, root Node) *treeWalk {
	w := &treeWalk{ctx: ctx}
	w.visit(root, nil, config{})
	return w
}

func (w *treeWalk) visit(node Node, path []string, c config) {
	// A nil pointer to a Router has the method too, and panics in it.
	if node == nil || safe.Do(func() error { node.walk(w, path, c); return nil }) != nil {
		w.fail(path, errNilNode)
	}
}

func (w *treeWalk) enter(node unsafe.Pointer, path []string, walk func()) {
	if slices.Contains(w.ancestors, node) || len(w.ancestors) >= maxTreeDepth {
		w.fail(path, errors.New("the router contains itself; remove the cycle"))
		return
	}
	w.ancestors = append(w.ancestors, node)
	walk()
	w.ancestors = w.ancestors[:len(w.ancestors)-1]
}

func (w *treeWalk) addEndpoint(p *procedure, path []string, c config) {
	w.fail(path, c.add(p.options)...)
	c.closeProcedure(path)
	w.endpoints = append(w.endpoints, newEndpoint(p, path, c))
}

func (w *treeWalk) fail(path []string, errs ...error) {
	w.mistakes = append(w.mistakes, mistakesAt(path, errs)...)
}

// mistakesAt puts a router path before each error that is not nil.
func mistakesAt(path []string, errs []error) []error {
	var placed []error
	for _, err := range errs {
		if err != nil {
			placed = append(placed, fmt.Errorf("mcproc: %s: %w", pathName(path), err))
		}
	}
	return placed
}

func pathName(path []string) string {
	if len(path) == 0 {
		return "(root)"
	}
	return strings.Join(path, ".")
}
