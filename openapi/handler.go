package openapi

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/httpio"
)

// NewHandler loads the tree under root and returns its REST handler. opts may be
// nil. Mount it below a prefix with [http.StripPrefix].
//
// The error lists every mistake, among them clashing routes and path variables
// with no field. ctx is for loading only: a call has its request's context, so
// authentication is ordinary HTTP middleware.
func NewHandler(ctx context.Context, root mcproc.Node, opts *Options) (http.Handler, error) {
	opts = cmp.Or(opts, &Options{})
	routes, err := loadRoutes(ctx, root, opts, true)
	if err != nil {
		return nil, err
	}
	h := &handler{}
	for _, r := range routes {
		op := &operation{route: r, maxBodyBytes: httpio.Limit(opts.MaxBodyBytes)}
		op.alone = muxOf(op)
		h.operations = append(h.operations, op)
	}
	h.mux = muxOf(h.operations...)
	return h, nil
}

type handler struct {
	mux        *http.ServeMux
	operations []*operation
}

func muxOf(operations ...*operation) *http.ServeMux {
	mux := http.NewServeMux()
	for _, op := range operations {
		mux.Handle(op.pattern, op)
	}
	return mux
}

// match returns nil where ServeMux would answer by itself. Its 405s and its
// redirects would give hidden routes away.
func match(mux *http.ServeMux, r *http.Request) *operation {
	found, _ := mux.Handler(r)
	op, _ := found.(*operation)
	return op
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r = new(*r) // ServeMux writes its match into the request
	if !strings.HasPrefix(r.URL.Path, "/") {
		// StripPrefix has taken the slash, or the whole path.
		r.URL = new(*r.URL)
		if r.URL.Path = "/" + r.URL.Path; r.URL.RawPath != "" {
			r.URL.RawPath = "/" + r.URL.RawPath
		}
	}
	if op := match(h.mux, r); op != nil && op.Visible(r.Context()) {
		h.mux.ServeHTTP(w, r)
		return
	}

	// Answer as a handler would that had only the routes this caller can see.
	var atPath []*operation
	var allowed []string
	for _, op := range h.operations {
		probe := *r
		if probe.Method = op.method; match(op.alone, &probe) != nil && op.Visible(r.Context()) {
			atPath, allowed = append(atPath, op), append(allowed, op.method)
		}
	}
	reply := httpio.NewReply(w, r, clientGone)
	switch mux := muxOf(atPath...); {
	case match(mux, r) != nil:
		mux.ServeHTTP(w, r)
	case len(atPath) > 0 && !h.hidesNear(r.Context(), atPath):
		if slices.Contains(allowed, http.MethodGet) {
			allowed = append(allowed, http.MethodHead)
		}
		slices.Sort(allowed)
		reply.Header.Set("Allow", strings.Join(slices.Compact(allowed), ", "))
		refuse(reply, http.StatusMethodNotAllowed, mcproc.NewError(mcproc.CodeMethodNotSupported, ""))
	default:
		refuse(reply, http.StatusNotFound, mcproc.NewError(mcproc.CodeNotFound, ""))
	}
}

// hidesNear reports whether a hidden route shares any path with one of visible.
// It must answer 404, so all of their paths do, or it would stand out among 405s.
func (h *handler) hidesNear(ctx context.Context, visible []*operation) bool {
	return slices.ContainsFunc(h.operations, func(op *operation) bool {
		return slices.ContainsFunc(visible, func(other *operation) bool { return op.overlaps(other.route) }) && !op.Visible(ctx)
	})
}

// refuse sends an error that has no data.
func refuse(reply *httpio.Reply, status int, e *mcproc.Error) {
	body, _ := json.Marshal(e) // with no data it cannot fail
	reply.Fail(status, body)
}

func clientGone(err error) error {
	return &mcproc.Error{Code: mcproc.CodeClientClosedRequest, Err: err}
}
