package fromhttp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp/internal/encode"
	"github.com/mcproc/mcproc/fromhttp/internal/spec"
)

// Route returns a procedure for one route of a service that has no document. opts
// may be nil.
//
// The keys of In that path names, as {id}, go into the path. The rest go into the
// query for GET, HEAD and DELETE, and else into a JSON body. Only keys that the
// caller sent, or that have a default, are passed on. Write {name...} where the
// route takes the rest of the path, and see [Options.AllowSlash].
//
// The reply is decoded into Out as encoding/json does it, so [mcproc.Fields] applies
// to it. A string also takes a text reply, and an [mcproc.File] any reply.
func Route[In, Out any](h http.Handler, method, path string, opts *Options, options ...mcproc.Option) mcproc.Node {
	settings := *cmp.Or(opts, &Options{})
	options = slices.Clone(options)
	op := Operation{Method: strings.ToUpper(method), Path: path}
	return mcproc.Lazy(func(context.Context) (mcproc.Node, error) {
		s, err := newService(h, settings, &spec.Document{})
		if err != nil {
			return nil, err
		}
		if !s.keeps(op) {
			return mcproc.Router{}, nil
		}
		r, err := newRoute(s, op, reflect.TypeFor[In]())
		if err != nil {
			return nil, fmt.Errorf("fromhttp: %s %s: %w", method, path, err)
		}
		handler := func(ctx context.Context, in In) (out Out, err error) {
			reply, err := r.call(ctx, &in)
			if err != nil {
				return out, withoutWithheld(err, callIn(ctx).Endpoint)
			}
			err = reply.decode(&out)
			return out, err
		}
		// Meta.Path lets a read-only key be taken where the path names it.
		meta := mcproc.Meta{Method: op.Method, Path: path}
		return mcproc.NewProcedure(handler, meta, s.optionsOf(op), mcproc.Options(options), keepCall), nil
	})
}

// route sends a typed input to one operation.
type route struct {
	*service
	plan       *encode.Plan
	variables  []string // of the path
	takesQuery bool
	naming     *naming
}

func newRoute(s *service, op Operation, in reflect.Type) (*route, error) {
	if op.Method == "" || strings.Trim(op.Method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return nil, errors.New("the method must be one such as GET")
	}
	if !strings.HasPrefix(op.Path, "/") || strings.Contains(op.Path, "/:") || strings.Contains(op.Path, "/*") {
		return nil, errors.New("the path must start with a slash, and write its variables as {id}")
	}
	plan, err := s.plan(op, "", nil)
	if err != nil {
		return nil, err
	}
	if in.Kind() == reflect.Pointer {
		in = in.Elem()
	}
	r := &route{
		service:    s,
		plan:       plan,
		variables:  plan.Path.Variables(),
		takesQuery: slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodDelete}, op.Method),
	}
	hasKeys := in.Kind() == reflect.Struct || in.Kind() == reflect.Map
	if !hasKeys && (r.takesQuery || len(r.variables) > 0) {
		return nil, fmt.Errorf("the input %v has no keys for the path or the query; use a struct", in)
	}
	r.naming = namingOf(in, map[reflect.Type]*naming{})
	for _, variable := range r.variables {
		if _, ok := r.naming.fields[variable]; !ok && r.naming.fields != nil {
			return nil, fmt.Errorf(`%v has no field for {%s}; use the JSON name of a field that is not json:"-"`, in, variable)
		}
	}
	return r, nil
}

// call sends an input. in is a pointer to it.
func (r *route) call(ctx context.Context, in any) (*reply, error) {
	sent, err := r.sentInput(ctx, in)
	if err != nil {
		return nil, err
	}
	plan := *r.plan
	plan.Contract = &spec.Contract{Accept: "application/json, */*;q=0.8"}
	members, _ := sent.(map[string]any)
	arguments := map[string]json.RawMessage{}
	take := func(key string) {
		arguments[key], _ = json.Marshal(members[key]) // a tree always encodes
		delete(members, key)
	}
	for _, variable := range r.variables {
		plan.Parameters = append(plan.Parameters, parameter(variable, spec.InPath, variable, spec.StyleSimple))
		if arguments[variable] == nil { // it may stand twice
			take(variable)
		}
	}

	switch {
	case r.takesQuery:
		for _, key := range slices.Sorted(maps.Keys(members)) {
			plan.Parameters = append(plan.Parameters, r.queryParameter(key, members[key]))
			take(key)
		}
	case sent != nil:
		plan.JSONBody, _ = json.Marshal(r.naming.inJSONNames(sent))
	}
	return r.service.call(ctx, &plan, arguments)
}

func (r *route) queryParameter(key string, value any) spec.Parameter {
	style := spec.StyleForm
	if _, isObject := value.(map[string]any); isObject {
		style = spec.StyleDeepObject
	}
	return parameter(key, spec.InQuery, r.naming.field(key).inQuery, style)
}

func parameter(key string, in spec.Location, name string, style spec.Style) spec.Parameter {
	encoding := spec.Encoding{Style: style, Explode: in == spec.InQuery}
	return spec.Parameter{Key: key, Place: spec.Place{In: in, Name: name}, Encoding: encoding}
}
