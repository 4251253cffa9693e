package openapi

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/httpguard"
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
	routes, err := loadRoutes(ctx, root, opts, toServe)
	if err != nil {
		return nil, err
	}
	h := &handler{guard: httpguard.Guard{Hosts: slices.Clone(opts.AllowedHosts)}}
	challenge := opts.challenge()
	for _, r := range routes {
		op := &operation{route: r, maxBodyBytes: httpio.Limit(opts.MaxBodyBytes), challenge: challenge}
		op.alone = muxOf(op)
		h.operations = append(h.operations, op)
	}
	h.mux = muxOf(h.operations...)
	return h, nil
}

// handler finds the operation that a request is for.
type handler struct {
	guard      httpguard.Guard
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
	if !h.guard.AllowsHost(r.Host) {
		newReply(w, r).ForeignHost()
		return
	}
	r = rootedCopy(r)
	if op := match(h.mux, r); op != nil && op.Visible(r.Context()) {
		// Through the mux, since only its ServeHTTP fills in the path values.
		h.mux.ServeHTTP(w, r)
		return
	}
	h.serveFromVisible(w, r)
}

// rootedCopy returns a copy of r whose path starts with a slash. It is a copy
// because ServeMux writes its match into the request.
func rootedCopy(r *http.Request) *http.Request {
	r = new(*r)
	if strings.HasPrefix(r.URL.Path, "/") {
		return r
	}
	// StripPrefix has taken the slash, or the whole path.
	r.URL = new(*r.URL)
	r.URL.Path = "/" + r.URL.Path
	if r.URL.RawPath != "" {
		r.URL.RawPath = "/" + r.URL.RawPath
	}
	return r
}

// serveFromVisible answers as a handler would that had only the routes which
// this caller can see.
func (h *handler) serveFromVisible(w http.ResponseWriter, r *http.Request) {
	visible := h.visibleAtPath(r)
	// A hidden /planets/top may have stood in front of a visible /planets/{id}.
	if mux := muxOf(visible...); match(mux, r) != nil {
		mux.ServeHTTP(w, r)
		return
	}
	reply := newReply(w, r)
	if len(visible) == 0 || h.hidesNear(r.Context(), visible) {
		reply.NotFound()
		return
	}
	reply.MethodNotAllowed(allowHeader(visible))
}

// visibleAtPath returns the visible operations at r's path, whatever their method.
func (h *handler) visibleAtPath(r *http.Request) []*operation {
	var visible []*operation
	for _, op := range h.operations {
		probe := *r
		probe.Method = op.method
		if match(op.alone, &probe) != nil && op.Visible(r.Context()) {
			visible = append(visible, op)
		}
	}
	return visible
}

// hidesNear reports whether a hidden route shares any path with one of visible.
// It must answer 404, so all of their paths do, or it would stand out among 405s.
func (h *handler) hidesNear(ctx context.Context, visible []*operation) bool {
	for _, op := range h.operations {
		isNear := slices.ContainsFunc(visible, func(other *operation) bool { return op.overlaps(other.route) })
		if isNear && !op.Visible(ctx) {
			return true
		}
	}
	return false
}

func allowHeader(operations []*operation) string {
	var methods []string
	for _, op := range operations {
		methods = append(methods, op.method)
		if op.method == http.MethodGet {
			methods = append(methods, http.MethodHead) // ServeMux sends HEAD to a GET route
		}
	}
	slices.Sort(methods)
	return strings.Join(slices.Compact(methods), ", ")
}
