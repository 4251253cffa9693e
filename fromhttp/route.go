package fromhttp

import (
	"bytes"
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
			if err == nil {
				err = reply.decode(&out)
			}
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
	takesQuery bool
	hasKeys    bool // the input is an object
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
		takesQuery: slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodDelete}, op.Method),
		hasKeys:    in.Kind() == reflect.Struct || in.Kind() == reflect.Map,
	}
	variables := plan.Path.Variables()
	if !r.hasKeys && (r.takesQuery || len(variables) > 0) {
		return nil, fmt.Errorf("the input %v has no keys for the path or the query; use a struct", in)
	}
	r.naming = namingOf(in, map[reflect.Type]*naming{})
	for _, variable := range variables {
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
	contract := &spec.Contract{Accept: "application/json, */*;q=0.8"}
	arguments := map[string]json.RawMessage{}
	if r.hasKeys && len(sent) > 0 {
		if err := json.Unmarshal(sent, &arguments); err != nil {
			return nil, err
		}
	}
	rest := maps.Clone(arguments)
	for _, variable := range r.plan.Path.Variables() {
		contract.Parameters = append(contract.Parameters, parameter(variable, spec.InPath, variable, spec.StyleSimple))
		delete(rest, variable)
	}
	plan := *r.plan
	plan.Contract = contract
	if r.takesQuery {
		contract.Parameters = append(contract.Parameters, r.queryParameters(rest)...)
		return r.service.call(ctx, &plan, arguments)
	}

	if r.hasKeys {
		sent, err = json.Marshal(rest)
	}
	if err == nil && len(sent) > 0 {
		plan.JSONBody, err = json.Marshal(r.naming.inJSONNames(treeOf(sent)))
	}
	if err != nil {
		return nil, err
	}
	return r.service.call(ctx, &plan, arguments)
}

func (r *route) queryParameters(arguments map[string]json.RawMessage) []spec.Parameter {
	var parameters []spec.Parameter
	for _, key := range slices.Sorted(maps.Keys(arguments)) {
		style := spec.StyleForm
		if bytes.HasPrefix(arguments[key], []byte("{")) {
			style = spec.StyleDeepObject
		}
		parameters = append(parameters, parameter(key, spec.InQuery, r.naming.field(key).inQuery, style))
	}
	return parameters
}

func parameter(key string, in spec.Location, name string, style spec.Style) spec.Parameter {
	encoding := spec.Encoding{Style: style, Explode: in == spec.InQuery}
	return spec.Parameter{Key: key, Place: spec.Place{In: in, Name: name}, Encoding: encoding}
}

// decode stores a successful reply in what out points to.
func (r *reply) decode(out any) error {
	if anything, ok := out.(*any); ok {
		*anything = r.value()
		return nil
	}
	if r.isRedirect() {
		return r.redirectError()
	}
	switch out := out.(type) {
	case *struct{}:
		return nil
	case *mcproc.File:
		*out = r.file()
		return nil
	case **mcproc.File:
		*out = new(r.file())
		return nil
	case *string:
		if !r.isJSON() || json.Unmarshal(r.body, out) != nil {
			*out = string(r.body)
		}
		return nil
	}
	if len(r.body) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(r.body))
	decoder.UseNumber() // or a large id inside an any would be rounded
	if err := decoder.Decode(out); err != nil {
		return fmt.Errorf("fromhttp: %s: the reply is no %v: %w", r.route, reflect.TypeOf(out).Elem(), err)
	}
	return nil
}
