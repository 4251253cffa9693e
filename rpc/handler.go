package rpc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/httpio"
)

// Options configure [NewHandler]. The zero value gives the defaults.
type Options struct {
	_ [0]func()

	// Dialect is that of the TypeScript clients. The Go client takes either.
	Dialect Dialect
	// Filter leaves out the endpoints for which it returns false.
	Filter func(*mcproc.Endpoint) bool
	// Interceptors run outside those of the tree.
	Interceptors []mcproc.Interceptor
	// Logger gets the errors that are hidden from callers. The default is
	// [slog.Default].
	Logger *slog.Logger
	// MaxBodyBytes limits a request's body; a larger one gets 413. The default is
	// 4 MiB.
	MaxBodyBytes int64
}

// NewHandler loads the tree under root and returns its RPC handler. opts may be
// nil. Mount it below a prefix with [http.StripPrefix].
//
// The error lists every mistake in the tree. ctx is for loading only: a call has
// its request's context, so authentication is ordinary HTTP middleware.
func NewHandler(ctx context.Context, root mcproc.Node, opts *Options) (http.Handler, error) {
	opts = cmp.Or(opts, &Options{})
	if opts.Dialect != V1 && opts.Dialect != V2 {
		return nil, fmt.Errorf("rpc: unknown dialect %d; use V1 or V2", opts.Dialect)
	}
	endpoints, err := mcproc.Endpoints(ctx, mcproc.Group(root, mcproc.Use(opts.Interceptors...), mcproc.LogTo(opts.Logger)))
	mistakes := []error{err}
	h := &handler{dialect: opts.Dialect, maxBodyBytes: httpio.Limit(opts.MaxBodyBytes), routes: map[string]*mcproc.Endpoint{}}
	for _, e := range endpoints {
		if e.OutputKind() == mcproc.OutputMCP || opts.Filter != nil && !opts.Filter(e) {
			continue
		}
		if !e.Implemented() {
			mistakes = append(mistakes, fmt.Errorf("rpc: %s: the contract has no handler; serve the result of Implement", strings.Join(e.Path(), ".")))
		}
		_, err := e.Schemas()
		mistakes, h.routes[routeOf(e)] = append(mistakes, err), e
	}
	if err := errors.Join(mistakes...); err != nil {
		return nil, err
	}
	return h, nil
}

type handler struct {
	dialect      Dialect
	maxBodyBytes int64
	routes       map[string]*mcproc.Endpoint
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply := &reply{dialect: h.dialect, Reply: httpio.NewReply(w, r, func(err error) error {
		return &mcproc.Error{Code: mcproc.CodeClientClosedRequest, Err: err}
	})}
	route := canonicalRoute(r.URL)
	reply.endpoint = h.routes[route]
	if reply.endpoint == nil || !reply.endpoint.Visible(r.Context()) {
		reply.refuse(&httpio.Refusal{Status: http.StatusNotFound, Code: string(mcproc.CodeNotFound)})
		return
	}
	if r.Method != http.MethodPost {
		reply.Header.Set("Allow", http.MethodPost)
		reply.refuse(&httpio.Refusal{Status: http.StatusMethodNotAllowed, Code: string(mcproc.CodeMethodNotSupported)})
		return
	}
	request, refusal := readEnvelope(w, r, h.maxBodyBytes)
	if refusal != nil {
		reply.refuse(refusal)
		return
	}
	reply.finish(reply.endpoint.Invoke(r.Context(), mcproc.Call{
		Kind: mcproc.KindRPC, Name: route, Input: request.JSON, Header: r.Header, ResponseHeader: reply.Header, Send: reply.send,
	}))
}

// canonicalRoute spells a path as routeOf does, however the client escaped it.
func canonicalRoute(u *url.URL) string {
	keys := strings.Split(strings.Trim(u.EscapedPath(), "/"), "/")
	for i, key := range keys {
		keys[i], _ = url.PathUnescape(key) // EscapedPath is always well formed
	}
	return escapePath(keys)
}

func readEnvelope(w http.ResponseWriter, r *http.Request, limit int64) (request envelope, refusal *httpio.Refusal) {
	body, refusal := httpio.ReadJSON(w, r, limit)
	if len(bytes.TrimSpace(body)) == 0 {
		return request, refusal
	}
	// Input sent with no envelope must not pass as no input.
	err := json.Unmarshal(body, &request, json.RejectUnknownMembers(true))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return request, httpio.BadRequest(fmt.Sprintf("The body is not valid JSON: %v at byte %d", syntax.Err, syntax.ByteOffset))
	}
	if err != nil || len(request.Maps) > 0 {
		return request, httpio.BadRequest(`The body must be {"json": input}`)
	}
	return request, nil
}
