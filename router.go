package mcproc

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/mcproc/mcproc/internal/once"
	"github.com/mcproc/mcproc/internal/safe"
)

// A Node is a part of a router tree: a [*Procedure], a [Router], or the result
// of [NewFunc], [Group] or [Lazy].
type Node interface {
	walk(w *treeWalk, path []string, c config)
}

// A Router names its nodes. The keys from the root down are a procedure's path,
// from which its tool name and its routes are made.
type Router map[string]Node

func (r Router) walk(w *treeWalk, path []string, c config) {
	w.enter(reflect.ValueOf(r).UnsafePointer(), path, func() {
		for _, key := range slices.Sorted(maps.Keys(r)) {
			w.visit(r[key], append(slices.Clip(path), key), c)
		}
	})
}

// Group applies opts to every procedure below node, before their own options.
// A [Meta].Path on a group is a prefix. Names and URIs belong on procedures.
func Group(node Node, opts ...Option) Node { return &group{node, slices.Clone(opts)} }

type group struct {
	node    Node
	options []Option
}

func (g *group) walk(w *treeWalk, path []string, c config) {
	w.fail(path, c.add(g.options)...)
	w.fail(path, c.closeGroup(len(path))...)
	w.visit(g.node, path, c)
}

// Lazy returns a node that calls load when a tree is first loaded. Its success is
// kept for every registrar and transport; after a failure it is called again.
func Lazy(load func(context.Context) (Node, error)) Node {
	if load == nil {
		return nil // reported as a nil node at load
	}
	return &lazy{once.New(func(ctx context.Context) (Node, error) {
		node, err := load(ctx)
		if err == nil && node == nil {
			err = errNilNode
		}
		return node, err
	})}
}

type lazy struct{ node *once.Success[Node] }

func (l *lazy) walk(w *treeWalk, path []string, c config) {
	w.enter(reflect.ValueOf(l).UnsafePointer(), path, func() {
		node, err := l.node.Get(context.WithValue(w.ctx, loggerKey{}, c.logger))
		if err != nil {
			w.fail(path, fmt.Errorf("loading a lazy node: %w", err))
			return
		}
		w.visit(node, path, c)
	})
}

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
	if isNil(node) {
		w.fail(path, errNilNode)
		return
	}
	w.fail(path, safe.Do(func() error {
		node.walk(w, path, c)
		return nil
	}))
}

// enter walks what lies below a node, unless the node is among its own ancestors.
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
	c.describeHandler(p.handler)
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
