package mcproc

import (
	"fmt"
	"slices"

	"github.com/mcproc/mcproc/internal/anyfunc"
)

// NewFunc returns a procedure that calls any function. fn may take a context
// first, and returns (Out, error), Out, error or nothing.
//
// params names its other parameters, which become the keys of the input. A pointer
// or a variadic parameter is optional. With nil params, one struct parameter is the
// input itself. A function that does not fit is a load error.
//
//	mcproc.NewFunc(queries.GetAuthor, []string{"id"})
func NewFunc(fn any, params []string, opts ...Option) Node {
	adapted, err := anyfunc.Adapt(fn, params)
	if err != nil {
		return &function{mistake: fmt.Errorf("NewFunc: %w", err)}
	}
	return &function{core: procedure{
		in:      adapted.In,
		out:     adapted.Out,
		options: slices.Clone(opts),
		handler: fn,
		run:     adapted.Call,
	}}
}

// function is the node of NewFunc.
type function struct {
	core    procedure
	mistake error
}

func (f *function) erased() *procedure { return &f.core }

func (f *function) walk(w *treeWalk, path []string, c config) {
	if f.mistake != nil {
		w.fail(path, f.mistake)
		return
	}
	w.addEndpoint(&f.core, path, c)
}
