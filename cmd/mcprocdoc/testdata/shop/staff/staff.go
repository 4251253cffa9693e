// Package staff builds a part of the router.
package staff

import (
	"context"

	"github.com/mcproc/mcproc"
)

func Router() mcproc.Node { return mcproc.Router{"hire": mcproc.NewProcedure(hire)} }

// hire adds a clerk.
func hire(context.Context, struct{}) (struct{}, error) { return struct{}{}, nil }
