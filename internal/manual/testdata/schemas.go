package page

import (
	"context"

	"github.com/mcproc/mcproc"
)

type Status string

const (
	StatusOpen   Status = "open"
	StatusClosed Status = "closed"
)

type Planet struct {
	ID   int
	Name string
}

var (
	router, procedures mcproc.Router

	findPlanet func(context.Context, Planet) (Planet, error)
)
