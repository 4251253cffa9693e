package mcproc

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/httpguard"
	"github.com/mcproc/mcproc/internal/httpio"
)

// HandlerOptions configure the HTTP handlers. The zero value gives safe defaults.
type HandlerOptions struct {
	_ [0]func()

	// AllowedHosts limits the Host header; an entry with no port allows any port.
	// By default a server on loopback takes only loopback names, against DNS
	// rebinding. So set this behind a local reverse proxy.
	AllowedHosts []string
	// AllowedOrigins lists the web pages that may call, such as
	// "https://app.example.com". They get CORS replies. Any other Origin gets 403
	// unless its host is the request's Host. A request with no Origin passes.
	AllowedOrigins []string
	// MaxBodyBytes limits a request's body; a larger one gets 413. The default is
	// 4 MiB.
	MaxBodyBytes int64
	// JSONResponse replies with one JSON body, not an event stream. A stateless
	// call then carries no progress.
	JSONResponse bool
	// Logger gets the transport's errors. If it is nil, the SDK's go nowhere and
	// this package's go to [slog.Default].
	Logger *slog.Logger
}

// NewHandler serves server over Streamable HTTP, to clients of every revision.
// It is stateless, so any replica can take any request. Call it once for a
// server: it adds a middleware.
//
// A call sees the context values of its own HTTP request, and is cancelled when
// that request goes away. Batches get 400. Authentication belongs in front.
func NewHandler(server *mcp.Server, opts *HandlerOptions) http.Handler {
	f := newFront(opts)
	stateless := f.sdkHandler(adopt(server), mcp.StreamableHTTPOptions{Stateless: true})
	return f.guard(func(w http.ResponseWriter, r *http.Request, _ []byte) { serveStateless(stateless, w, r) })
}

// adopt ties server's calls to their HTTP requests.
func adopt(server *mcp.Server) func(*http.Request) *mcp.Server {
	if server != nil {
		server.AddReceivingMiddleware(followRequest)
	}
	return func(*http.Request) *mcp.Server { return server }
}

// front is what all three handlers do before the SDK's.
type front struct{ HandlerOptions }

func newFront(opts *HandlerOptions) front {
	var f front
	if opts != nil {
		f.HandlerOptions = *opts
	}
	f.MaxBodyBytes = httpio.Limit(f.MaxBodyBytes)
	return f
}

func (f front) sdkHandler(server func(*http.Request) *mcp.Server, opts mcp.StreamableHTTPOptions) http.Handler {
	opts.JSONResponse, opts.Logger = f.JSONResponse, f.Logger
	opts.MaxRequestBodyBytes = -1 // guard has read the body within the limit
	opts.DisableLocalhostProtection = len(f.AllowedHosts) > 0
	return mcp.NewStreamableHTTPHandler(server, &opts)
}

// guard passes serve a copy of each request that is let in, and its body.
func (f front) guard(serve func(w http.ResponseWriter, r *http.Request, body []byte)) http.Handler {
	origins := httpguard.Guard{Hosts: slices.Clone(f.AllowedHosts), Origins: slices.Clone(f.AllowedOrigins)}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !origins.Admit(w, r) {
			return
		}
		body, refusal := httpio.ReadBody(w, r, f.MaxBodyBytes)
		if refusal == nil && bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
			refusal = httpio.BadRequest("JSON-RPC batches are not supported; send one message a request")
		}
		if refusal != nil {
			http.Error(w, refusal.Message, refusal.Status)
			return
		}
		r = new(*r)
		r.Body = bodyOf(body)
		serve(w, r, body)
	})
}

func bodyOf(data []byte) io.ReadCloser { return io.NopCloser(bytes.NewReader(data)) }
