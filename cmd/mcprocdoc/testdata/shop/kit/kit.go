// Package kit holds a service's own helpers.
package kit

import (
	"context"

	"github.com/mcproc/mcproc"
)

func Read[In, Out any](handler func(context.Context, In) (Out, error)) mcproc.Node {
	return mcproc.NewProcedure(handler, mcproc.Meta{Method: "GET"})
}

func Func(fn any, params ...string) mcproc.Node { return mcproc.NewFunc(fn, params) }

type Terms struct {
	Days int `json:"days"` // days to pay
}

var Contract = mcproc.NewContract[Terms, struct{}]()

type Other struct {
	Days int // unreached
}

var Unused = mcproc.NewContract[Other, struct{}]()
