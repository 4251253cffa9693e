package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/examples/planets/catalog"
	"github.com/mcproc/mcproc/intercept"
)

var (
	errNoPlanet  = mcproc.ErrorType[catalog.Ref]{Code: mcproc.CodeNotFound, Message: "Planet not found"}
	errNameTaken = mcproc.ErrorType[struct{}]{Code: mcproc.CodeConflict, Message: "A planet has that name"}
)

//go:generate go tool mcprocdoc

// viewPage draws the result of planet_list, in hosts with MCP Apps.
//
//go:embed view.html
var viewPage string

const confirmDelete = "Delete this planet for good?"

const aboutAlign = "Supposes that the planets stand in a line today, on circular orbits. Starting a year from now, " +
	"searches for the day on which they come closest to a line again. " +
	"An MCP call with the token runs as a task, and may take long. Any other call has 30 seconds."

// newRouter is all that the catalog needs to be served as MCP, REST and RPC.
func newRouter(planets *catalog.Service, logger *slog.Logger) mcproc.Node {
	writers := mcproc.RequireScopes(writeScope)
	chart := func(ctx context.Context, _ struct{}) (mcproc.File, error) {
		var png bytes.Buffer
		return mcproc.File{Name: "planets.png", MIMEType: "image/png", Body: &png}, planets.Chart(ctx, &png)
	}
	destinations := func(ctx context.Context, prefix string, _ map[string]string) ([]string, error) {
		return planets.Names(ctx, catalog.Search{Prefix: prefix})
	}
	align := func(ctx context.Context, span catalog.Span) (catalog.Alignment, error) {
		// A stored task needs an owner. Readers are anonymous here, so they get an ordinary
		// call. If all your callers are known, mcproc.Task{} with no Detach is enough.
		if mcproc.UserFromContext(ctx) != "" {
			if err := mcproc.Detach(ctx); err != nil {
				return catalog.Alignment{}, err
			}
		}
		return planets.Align(ctx, span, func(done int) {
			mcproc.Progress(ctx, float64(done), float64(span.Years), fmt.Sprintf("Searched %d of %d years", done, span.Years))
		})
	}

	return mcproc.Group(mcproc.Router{
		"planet": mcproc.Router{
			"list": mcproc.NewProcedure(planets.List, mcproc.Tool{}, mcproc.App{HTML: viewPage, Border: new(true)},
				mcproc.Meta{Method: "GET", Path: "/planets", Summary: "List planets"}),
			"names": mcproc.NewProcedure(planets.Names, mcproc.Tool{},
				mcproc.Meta{Method: "GET", Path: "/names", Summary: "List the planets' names"}),
			"get": mcproc.NewProcedure(planets.Get, errNoPlanet, mcproc.Tool{}, mcproc.Resource{URITemplate: "planet://{id}"},
				mcproc.Meta{Method: "GET", Path: "/planets/{id}", Summary: "Get a planet"}),
			// The view calls this when a planet is chosen. A model has planet_get.
			"details": mcproc.NewProcedure(planets.Details, errNoPlanet, mcproc.Tool{AppOnly: new(true)},
				mcproc.Meta{Method: "GET", Path: "/planets/{id}/details", Summary: "Get a planet's details"}),
			"chart": mcproc.NewProcedure(chart, mcproc.Tool{},
				mcproc.Meta{Method: "GET", Path: "/chart", Summary: "Draw the planets' sizes"}),
			"align": mcproc.NewProcedure(align, mcproc.Tool{}, mcproc.Task{Manual: new(true)},
				mcproc.Meta{Method: "GET", Path: "/alignment", Summary: "Find when the planets line up", Description: aboutAlign}),
			"summary": mcproc.NewProcedure(planets.Summary, mcproc.Resource{URI: "planet://summary", MIMEType: "text/markdown"},
				mcproc.Meta{Method: "GET", Path: "/summary", Summary: "All planets in brief"}),
			"trip": mcproc.NewProcedure(planets.Brief, mcproc.Prompt{Name: "plan_trip"}, mcproc.Complete("destination", destinations),
				mcproc.Meta{Method: "GET", Path: "/trip", Summary: "Plan a trip to a planet"}),

			"create": mcproc.NewProcedure(planets.Create, writers, errNameTaken, mcproc.Tool{Destructive: new(false)},
				mcproc.Meta{Method: "POST", Path: "/planets", Summary: "Add a planet", SuccessStatus: http.StatusCreated}),
			"import": mcproc.NewProcedure(planets.Import, writers, mcproc.Tool{Destructive: new(false), Idempotent: new(true)},
				mcproc.Meta{Method: "POST", Path: "/imports", Summary: "Add many planets"}),
			// Readers are told that they may not create, but not that deleting exists.
			"delete": mcproc.NewProcedure(planets.Delete, writers, mcproc.Visible(isWriter), errNoPlanet,
				mcproc.Tool{Destructive: new(true)}, mcproc.Confirm{Message: confirmDelete},
				mcproc.Meta{Method: "DELETE", Path: "/planets/{id}", Summary: "Delete a planet"}),
		},
	},
		mcprocDocs, // the catalog's doc comments, as descriptions
		mcproc.Meta{Tags: []string{"planets"}},
		mcproc.Tool{OpenWorld: new(false)},
		mcproc.Use(intercept.Log(logger), intercept.Timeout(30*time.Second), intercept.OnError(translateError)),
	)
}

// translateError says which of the catalog's errors callers may see.
func translateError(_ context.Context, _ mcproc.Call, err error) error {
	if missing, ok := errors.AsType[*catalog.NotFoundError](err); ok {
		return errNoPlanet.New(catalog.Ref{ID: missing.ID})
	}
	if _, ok := errors.AsType[*catalog.DuplicateError](err); ok {
		return errNameTaken
	}
	if errors.Is(err, catalog.ErrBadCursor) {
		return mcproc.NewError(mcproc.CodeBadRequest, "The cursor is not valid; send the nextCursor of a page, or none")
	}
	return err
}
