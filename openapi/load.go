package openapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/webcall"
)

// A purpose is what routes are loaded for.
type purpose int

const (
	toServe    purpose = iota // each procedure needs a handler
	toDocument                // contracts will do
)

// loadRoutes returns the routes under root, or every mistake in them.
func loadRoutes(ctx context.Context, root mcproc.Node, opts *Options, purpose purpose) ([]*route, error) {
	endpoints, err := webcall.Load(ctx, root, webcall.Options{
		Filter:       opts.Filter,
		Interceptors: opts.Interceptors,
		Logger:       opts.Logger,
	})
	if err != nil {
		return nil, err
	}

	table := routeTable{mux: http.NewServeMux()}
	var mistakes []error
	for _, e := range endpoints {
		schemas, err := e.Schemas()
		if err != nil {
			mistakes = append(mistakes, err) // it names the procedure already
		}
		r := newRoute(e, schemas)
		faults := r.parse()
		if len(faults) == 0 {
			faults = table.add(r)
		}
		if err := webcall.CheckImplemented(e); err != nil && purpose == toServe {
			faults = append(faults, err)
		}
		if err := r.checkStatus(); err != nil {
			faults = append(faults, err)
		}
		for _, fault := range faults {
			mistakes = append(mistakes, r.mistake(fault))
		}
	}
	return table.routes, errors.Join(mistakes...)
}

// routeTable collects routes, and finds those that clash. ServeMux has no way to
// ask about a clash, so the table registers each route and sees if it panics.
type routeTable struct {
	mux    *http.ServeMux
	routes []*route
}

// add adds r, and returns the reasons why it cannot be served, if any.
func (t *routeTable) add(r *route) (faults []error) {
	earlier := t.routes
	t.routes = append(t.routes, r)
	if tryRegister(t.mux, r) {
		return nil
	}
	if !tryRegister(http.NewServeMux(), r) {
		return []error{fmt.Errorf("the path %q is not a valid route; correct Meta.Path", r.path)}
	}
	for _, other := range earlier {
		if clashes(other, r) {
			fault := fmt.Errorf("the route %s %s clashes with %s %s of %v; change Meta.Method or Meta.Path",
				r.method, r.path, other.method, other.path, other)
			faults = append(faults, fault)
		}
	}
	return faults
}

// clashes reports whether ServeMux takes first, and then refuses second.
func clashes(first, second *route) bool {
	mux := http.NewServeMux()
	if !tryRegister(mux, first) {
		return false
	}
	return !tryRegister(mux, second)
}

func tryRegister(mux *http.ServeMux, r *route) (accepted bool) {
	defer func() { accepted = recover() == nil }()
	mux.Handle(r.pattern, http.NotFoundHandler())
	return true
}
