package openapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/schemadoc"
)

// inputKey is the parameter that holds an input which is not an object.
const inputKey = "input"

// route is an endpoint at its method and path.
type route struct {
	*mcproc.Endpoint
	method, path string
	variables    []string
	schemas      mcproc.Schema
	status       int // 0 for the default

	// pattern is for ServeMux, which takes only Go identifiers as variables. So
	// they go by position there.
	pattern string
}

func (r *route) String() string { return strings.Join(r.Path(), ".") }

// takesQuery reports whether input comes from the query, not the body.
func (r *route) takesQuery() bool {
	return r.method == http.MethodGet || r.method == http.MethodHead || r.method == http.MethodDelete
}

// loadRoutes returns the routes under root, or every mistake in them.
func loadRoutes(ctx context.Context, root mcproc.Node, opts *Options, needHandlers bool) ([]*route, error) {
	endpoints, err := mcproc.Endpoints(ctx, mcproc.Group(root, mcproc.Use(opts.Interceptors...), mcproc.LogTo(opts.Logger)))
	var routes []*route
	mistakes, mux := []error{err}, http.NewServeMux()
	for _, e := range endpoints {
		if e.OutputKind() == mcproc.OutputMCP || opts.Filter != nil && !opts.Filter(e) {
			continue
		}
		r := newRoute(e)
		r.schemas, err = e.Schemas()
		mistakes = append(mistakes, err)
		faults := r.parsePath()
		if len(faults) == 0 {
			faults = r.register(mux, routes)
			routes = append(routes, r)
		}
		if needHandlers && !e.Implemented() {
			faults = append(faults, errors.New("the contract has no handler; serve the result of Implement"))
		}
		if r.status != 0 && (r.status < 200 || r.status > 399) {
			faults = append(faults, fmt.Errorf("the SuccessStatus %d is no success; use one from 200 to 399", r.status))
		}
		for _, fault := range faults {
			mistakes = append(mistakes, fmt.Errorf("openapi: %v: %w", r, fault))
		}
	}
	return routes, errors.Join(mistakes...)
}

func newRoute(e *mcproc.Endpoint) *route {
	meta, keys := e.Meta(), e.Path()
	for i, key := range keys {
		keys[i] = url.PathEscape(key)
	}
	return &route{
		Endpoint: e,
		method:   strings.ToUpper(cmp.Or(meta.Method, http.MethodPost)),
		path:     "/" + strings.TrimPrefix(cmp.Or(meta.Path, strings.Join(keys, "/")), "/"),
		status:   meta.SuccessStatus,
	}
}

var (
	variablePattern = regexp.MustCompile(`^\{([^{}]+?)(\.\.\.)?\}$`)
	methodPattern   = regexp.MustCompile(`^[A-Z][A-Z-]*$`)
)

func (r *route) parsePath() (faults []error) {
	if !methodPattern.MatchString(r.method) {
		faults = append(faults, fmt.Errorf("the method %q is not an HTTP method; correct Meta.Method", r.method))
	}
	if clean := path.Clean(r.path); clean != r.path && clean+"/" != r.path || r.path == "//" || strings.ContainsAny(r.path, "?# ") {
		faults = append(faults, fmt.Errorf("no request can have the path %q; correct Meta.Path", r.path))
	}
	segments := strings.Split(r.path, "/")
	for i, segment := range segments {
		match := variablePattern.FindStringSubmatch(segment)
		switch {
		case match == nil && strings.ContainsAny(segment, "{}"), match != nil && match[2] != "" && i < len(segments)-1:
			faults = append(faults, fmt.Errorf("in the path %q, a variable must be a whole segment, and {name...} the last", r.path))
		case match == nil:
		case slices.Contains(r.variables, match[1]):
			faults = append(faults, fmt.Errorf("the path variable %q appears twice; rename one", match[1]))
		case r.schemas.Input != nil && !r.hasField(match[1]):
			faults = append(faults, fmt.Errorf("the path variable %q has no input field; add one with that JSON name", match[1]))
		default:
			segments[i] = "{" + wildcard(len(r.variables)) + match[2] + "}"
			r.variables = append(r.variables, match[1])
		}
	}
	if r.pattern = r.method + " " + strings.Join(segments, "/"); strings.HasSuffix(r.pattern, "/") {
		r.pattern += "{$}" // or it would match everything below
	}
	return faults
}

// overlaps reports whether some path matches both routes, whatever the method.
func (r *route) overlaps(other *route) bool {
	a, b := strings.Split(r.path, "/"), strings.Split(other.path, "/")
	for i := range min(len(a), len(b)) {
		if strings.HasSuffix(a[i], "...}") || strings.HasSuffix(b[i], "...}") {
			return true
		}
		if a[i] != b[i] && !strings.HasPrefix(a[i], "{") && !strings.HasPrefix(b[i], "{") {
			return false
		}
	}
	return len(a) == len(b)
}

func wildcard(position int) string { return fmt.Sprint("v", position) }

func (r *route) hasField(name string) bool {
	if !schemadoc.IsObject(r.schemas.Input) {
		return name == inputKey
	}
	return r.InputType().Kind() == reflect.Map || schemadoc.Parse(r.schemas.Input).Properties().Get(name) != nil
}

// register finds a clash with an earlier route as ServeMux does: by trying.
func (r *route) register(mux *http.ServeMux, earlier []*route) []error {
	if accepts(mux, r) {
		return nil
	}
	if !accepts(http.NewServeMux(), r) {
		return []error{fmt.Errorf("the path %q is not a valid route; correct Meta.Path", r.path)}
	}
	var faults []error
	for _, other := range earlier {
		if pair := http.NewServeMux(); accepts(pair, other) && !accepts(pair, r) {
			faults = append(faults, fmt.Errorf("the route %s %s clashes with %s %s of %v; change Meta.Method or Meta.Path",
				r.method, r.path, other.method, other.path, other))
		}
	}
	return faults
}

func accepts(mux *http.ServeMux, r *route) (ok bool) {
	defer func() { ok = recover() == nil }()
	mux.Handle(r.pattern, http.NotFoundHandler())
	return true
}
