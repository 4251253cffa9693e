package mcproc

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/mcproc/mcproc/internal/once"
)

// A Node is a part of a router tree: a [*Procedure], a [Router], or the result
// of [Group] or [Lazy].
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
		node, err := l.node.Get(w.ctx)
		if err != nil {
			w.fail(path, fmt.Errorf("loading a lazy node: %w", err))
			return
		}
		w.visit(node, path, c)
	})
}
