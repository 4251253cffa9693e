package openapi

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/args"
	"github.com/mcproc/mcproc/internal/expect"
	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/webcall"
)

// route is an endpoint at its method and path.
type route struct {
	*mcproc.Endpoint
	method      string
	path        string   // as the user wrote it: /planets/{id}
	variables   []string // the names in path, in order
	schemas     mcproc.Schema
	input       func() expect.Place // of schemas.Input, worked out on first use
	takesObject bool                // if not, the input is one value under args.WrapperKey
	status      int                 // Meta.SuccessStatus, which is 0 for the default

	// pattern is for ServeMux, which takes only Go identifiers as variables. So
	// they go by position there: GET /planets/{v0}
	pattern string
}

func newRoute(e *mcproc.Endpoint, schemas mcproc.Schema) *route {
	meta := e.Meta()
	urlPath := cmp.Or(meta.Path, webcall.Route(e.Path()))
	return &route{
		Endpoint:    e,
		method:      strings.ToUpper(cmp.Or(meta.Method, http.MethodPost)),
		path:        "/" + strings.TrimPrefix(urlPath, "/"),
		schemas:     schemas,
		takesObject: webcall.Signature(e).TakesObject,
		input:       sync.OnceValue(func() expect.Place { return expect.Root(schemas.Input) }),
		status:      meta.SuccessStatus,
	}
}

func (r *route) String() string { return webcall.Name(r.Endpoint) }

// mistake returns fault as a load error, which names the procedure.
func (r *route) mistake(fault error) error { return fmt.Errorf("openapi: %v: %w", r, fault) }

// takesQuery reports whether input comes from the query, not the body.
func (r *route) takesQuery() bool {
	return r.method == http.MethodGet || r.method == http.MethodHead || r.method == http.MethodDelete
}

// streams reports whether the output is an iterator, sent as events.
func (r *route) streams() bool { return r.EventType() != nil }

// successStatus is the status of a success that has a body.
func (r *route) successStatus() int { return cmp.Or(r.status, http.StatusOK) }

// emptyStatus is the status of a success that has none.
func (r *route) emptyStatus() int { return cmp.Or(r.status, http.StatusNoContent) }

func (r *route) checkStatus() error {
	if status := r.successStatus(); status < 200 || status > 399 {
		return fmt.Errorf("the SuccessStatus %d is no success; use one from 200 to 399", status)
	}
	return nil
}

var (
	// variablePattern matches {name} and {name...}. Its groups are the name and the dots.
	variablePattern = regexp.MustCompile(`^\{([^{}]+?)(\.\.\.)?\}$`)
	methodPattern   = regexp.MustCompile(`^[A-Z][A-Z-]*$`)
)

// parse checks the method and the path, and sets variables and pattern.
func (r *route) parse() (faults []error) {
	if !methodPattern.MatchString(r.method) {
		faults = append(faults, fmt.Errorf("the method %q is not an HTTP method; correct Meta.Method", r.method))
	}
	if !isRequestable(r.path) {
		faults = append(faults, fmt.Errorf("no request can have the path %q; correct Meta.Path", r.path))
	}

	segments := strings.Split(r.path, "/")
	for i, segment := range segments {
		if !strings.ContainsAny(segment, "{}") {
			continue
		}
		isLast := i == len(segments)-1
		positional, err := r.addVariable(segment, isLast)
		if err != nil {
			faults = append(faults, err)
			continue
		}
		segments[i] = positional
	}

	r.pattern = r.method + " " + strings.Join(segments, "/")
	if strings.HasSuffix(r.pattern, "/") {
		r.pattern += "{$}" // or ServeMux would match everything below
	}
	return faults
}

// isRequestable reports whether a request can match urlPath. ServeMux cleans a
// request's path before it matches, but keeps a trailing slash.
func isRequestable(urlPath string) bool {
	if urlPath == "//" || strings.ContainsAny(urlPath, "?# ") {
		return false
	}
	clean := path.Clean(urlPath)
	return urlPath == clean || urlPath == clean+"/"
}

// addVariable records the variable in segment, and returns the segment as
// ServeMux is to have it.
func (r *route) addVariable(segment string, isLast bool) (string, error) {
	match := variablePattern.FindStringSubmatch(segment)
	if match == nil || (takesRest(segment) && !isLast) {
		return "", fmt.Errorf("in the path %q, a variable must be a whole segment, and {name...} the last", r.path)
	}
	name := match[1]
	dots := match[2]
	if slices.Contains(r.variables, name) {
		return "", fmt.Errorf("the path variable %q appears twice; rename one", name)
	}
	// With no schema the input type has a mistake of its own, which is reported.
	if r.schemas.Input != nil && !r.hasField(name) {
		return "", fmt.Errorf("the path variable %q has no input field; add one with that JSON name", name)
	}
	position := len(r.variables)
	r.variables = append(r.variables, name)
	return "{" + wildcard(position) + dots + "}", nil
}

// wildcard is the name under which ServeMux knows the variable at position.
func wildcard(position int) string { return fmt.Sprint("v", position) }

func isVariable(segment string) bool { return strings.HasPrefix(segment, "{") }

func takesRest(segment string) bool { return strings.HasSuffix(segment, "...}") }

// hasField reports whether the input has a place for a path variable.
func (r *route) hasField(name string) bool {
	if !r.takesObject {
		return name == args.WrapperKey
	}
	if r.InputType().Kind() == reflect.Map {
		return true
	}
	return schemadoc.Parse(r.schemas.Input).Properties().Get(name) != nil
}

// overlaps reports whether some path matches both routes, whatever the method.
func (r *route) overlaps(other *route) bool {
	ours := strings.Split(r.path, "/")
	theirs := strings.Split(other.path, "/")
	for i := range min(len(ours), len(theirs)) {
		if takesRest(ours[i]) || takesRest(theirs[i]) {
			return true
		}
		if isVariable(ours[i]) || isVariable(theirs[i]) {
			continue
		}
		if ours[i] != theirs[i] {
			return false
		}
	}
	return len(ours) == len(theirs)
}
