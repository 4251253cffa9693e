package page

import (
	"context"
	"net/http"

	"github.com/mcproc/mcproc"
)

type Ref struct{ ID int }

type Planet struct{ Name string }

var ErrNoPlanet mcproc.ErrorType[Ref]

var (
	ctx    context.Context
	mux    *http.ServeMux
	router mcproc.Router

	authenticate func(http.Handler) http.Handler
)
