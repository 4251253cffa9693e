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
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/expect"
	"github.com/mcproc/mcproc/internal/httpguard"
	"github.com/mcproc/mcproc/internal/httpio"
	"github.com/mcproc/mcproc/internal/webcall"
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
	// AllowedHosts are the values that the Host header may have, with or without a
	// port; any other gets 403. By default any will do. Set it on a server that
	// trusts its network, so that a web page cannot reach it by DNS rebinding.
	AllowedHosts []string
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
	endpoints, err := webcall.Load(ctx, root, webcall.Options{
		Filter:       opts.Filter,
		Interceptors: opts.Interceptors,
		Logger:       opts.Logger,
	})
	if err != nil {
		return nil, err
	}

	h := &handler{
		dialect:      opts.Dialect,
		guard:        httpguard.Guard{Hosts: slices.Clone(opts.AllowedHosts)},
		maxBodyBytes: httpio.Limit(opts.MaxBodyBytes),
		routes:       map[string]*procedure{},
	}
	var mistakes []error
	for _, e := range endpoints {
		if err := webcall.CheckImplemented(e); err != nil {
			mistakes = append(mistakes, fmt.Errorf("rpc: %s: %w", webcall.Name(e), err))
		}
		// RPC sends no schemas, but making them finds the mistakes in the types.
		if _, err := e.Schemas(); err != nil {
			mistakes = append(mistakes, err)
		}
		h.routes[routeOf(e)] = newProcedure(e)
	}
	if err := errors.Join(mistakes...); err != nil {
		return nil, err
	}
	return h, nil
}

type handler struct {
	dialect      Dialect
	guard        httpguard.Guard
	maxBodyBytes int64
	routes       map[string]*procedure
}

// procedure is an endpoint as RPC serves it.
type procedure struct {
	*mcproc.Endpoint
	input func() target // worked out when a request first needs it
}

func newProcedure(e *mcproc.Endpoint) *procedure {
	return &procedure{Endpoint: e, input: sync.OnceValue(func() target {
		schemas, _ := e.Schemas() // NewHandler has reported any mistake
		return target{Place: expect.Root(schemas.Input), shape: webcall.Signature(e).Input.Wire()}
	})}
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply := webcall.NewReply(w, r, h.dialect.errorForm)
	if !h.guard.AllowsHost(r.Host) {
		reply.ForeignHost()
		return
	}
	route := canonicalRoute(r.URL)
	p := h.routes[route]
	// This comes first, or a 405 or 400 would give a hidden procedure away.
	if p == nil || !p.Visible(r.Context()) {
		reply.NotFound()
		return
	}
	if r.Method != http.MethodPost {
		reply.MethodNotAllowed(http.MethodPost)
		return
	}
	request, refusal := readEnvelope(w, r, h.maxBodyBytes)
	if refusal != nil {
		reply.Refuse(refusal)
		return
	}
	input, err := p.revive(request)
	if err != nil {
		reply.FailCall(p.Endpoint, err)
		return
	}

	out := &output{endpoint: p.Endpoint, dialect: h.dialect, reply: reply}
	err = reply.Invoke(p.Endpoint, http.StatusOK, mcproc.Call{
		Kind:  mcproc.KindRPC,
		Name:  route,
		Input: input,
		Send:  out.send,
	})
	if err != nil {
		reply.FailCall(p.Endpoint, err)
		return
	}
	out.finish()
}

// canonicalRoute spells a path as routeOf does, however the client escaped it.
func canonicalRoute(u *url.URL) string {
	keys := strings.Split(strings.Trim(u.EscapedPath(), "/"), "/")
	for i, key := range keys {
		keys[i], _ = url.PathUnescape(key) // EscapedPath is always well formed
	}
	return webcall.Route(keys)
}

// readEnvelope returns a request's envelope, which is empty if it has no body.
func readEnvelope(w http.ResponseWriter, r *http.Request, limit int64) (envelope, *httpio.Refusal) {
	body, refusal := httpio.ReadJSON(w, r, limit)
	if refusal != nil {
		return envelope{}, refusal
	}
	if len(bytes.TrimSpace(body)) == 0 {
		return envelope{}, nil
	}

	// Input sent with no envelope must not pass as no input.
	var request envelope
	err := json.Unmarshal(body, &request, json.RejectUnknownMembers(true))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		message := fmt.Sprintf("The body is not valid JSON: %v at byte %d", syntax.Err, syntax.ByteOffset)
		return envelope{}, httpio.BadRequest(message)
	}
	hasUploads := len(request.Maps) > 0
	if err != nil || hasUploads {
		return envelope{}, httpio.BadRequest(`The body must be {"json": input}`)
	}
	return request, nil
}
