package page

import (
	"context"
	"net/http"
)

type Ref struct{ ID int }

type Planet struct{ Name string }

var (
	ctx context.Context
	mux *http.ServeMux

	authenticate func(http.Handler) http.Handler
	getPlanet    func(context.Context, Ref) (Planet, error)
)
