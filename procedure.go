package mcproc

import (
	"context"
	"reflect"
	"slices"
)

// A Procedure is a handler with its options. It is immutable, and may stand in
// any number of routers.
//
// In is decoded from JSON and checked before the handler runs. Out is a JSON
// value, struct{} for nothing, a [File], an [io.Reader], an iter.Seq2[E, error]
// of any of these, or one of the SDK's result types.
type Procedure[In, Out any] struct {
	_    [0]func()
	core procedure
}

// procedure is a Procedure with its types erased.
type procedure struct {
	in, out  reflect.Type
	options  []Option
	handler  any        // as it was given, so that its doc comment can be found
	contract *procedure // what Implement was called on

	// run takes a *In. It is nil for a contract.
	run func(ctx context.Context, in any) (any, error)
}

// NewProcedure returns a procedure that runs handler.
func NewProcedure[In, Out any](handler func(context.Context, In) (Out, error), opts ...Option) *Procedure[In, Out] {
	p := NewContract[In, Out](opts...)
	p.core.run = erase(handler)
	p.core.handler = handler
	return p
}

// NewContract returns a procedure with no handler. A contract can be documented
// and called by a client; to be served it needs [Procedure.Implement].
func NewContract[In, Out any](opts ...Option) *Procedure[In, Out] {
	return &Procedure[In, Out]{core: procedure{
		in:      reflect.TypeFor[In](),
		out:     reflect.TypeFor[Out](),
		options: slices.Clone(opts),
	}}
}

// Implement returns a new procedure that runs handler, with p's options and
// then opts. It leaves p as it is.
func (p *Procedure[In, Out]) Implement(handler func(context.Context, In) (Out, error), opts ...Option) *Procedure[In, Out] {
	if p == nil {
		return nil // reported as a nil node at load
	}
	implemented := NewProcedure(handler, slices.Concat(p.core.options, opts)...)
	implemented.core.contract = &p.core
	return implemented
}

func erase[In, Out any](handler func(context.Context, In) (Out, error)) func(context.Context, any) (any, error) {
	if handler == nil {
		return nil
	}
	return func(ctx context.Context, in any) (any, error) { return handler(ctx, *in.(*In)) }
}

func (p *Procedure[In, Out]) erased() *procedure {
	if p == nil {
		return nil
	}
	return &p.core
}

func (p *Procedure[In, Out]) walk(w *treeWalk, path []string, c config) {
	if p == nil || p.core.in == nil {
		w.fail(path, errNilNode)
		return
	}
	w.addEndpoint(&p.core, path, c)
}

// implements reports whether p is contract, or came from it by Implement.
func (p *procedure) implements(contract *procedure) bool {
	for ; p != nil; p = p.contract {
		if p == contract {
			return true
		}
	}
	return false
}
