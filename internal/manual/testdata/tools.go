package page

import (
	"context"

	"github.com/mcproc/mcproc"
)

var (
	ctx    context.Context
	router mcproc.Router

	store interface {
		Planet(ctx context.Context, id int) (Planet, error)
	}

	renamePlanet func(context.Context, Planet) (Planet, error)
	deletePlanet func(context.Context, Ref) (struct{}, error)
)
