package mcproc

import (
	"bytes"
	"cmp"
	"io"
	"log/slog"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/httpguard"
	"github.com/mcproc/mcproc/internal/httpio"
	"github.com/mcproc/mcproc/internal/sdk"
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
	settings := opts.withDefaults()
	stateless := settings.sdkHandler(shared(server), mcp.StreamableHTTPOptions{Stateless: true})
	return settings.guard(func(w http.ResponseWriter, r *http.Request, _ []byte) {
		sdk.ServeStateless(stateless, w, r)
	})
}

// shared ties server's calls to their HTTP requests, and gives it to every request.
func shared(server *mcp.Server) func(*http.Request) *mcp.Server {
	if server != nil {
		server.AddReceivingMiddleware(sdk.FollowRequest)
	}
	return func(*http.Request) *mcp.Server { return server }
}

// withDefaults returns a copy of o, which may be nil.
func (o *HandlerOptions) withDefaults() *HandlerOptions {
	settings := *cmp.Or(o, &HandlerOptions{})
	settings.AllowedHosts = slices.Clone(settings.AllowedHosts)
	settings.AllowedOrigins = slices.Clone(settings.AllowedOrigins)
	settings.MaxBodyBytes = httpio.Limit(settings.MaxBodyBytes)
	return &settings
}

func (o *HandlerOptions) sdkHandler(server func(*http.Request) *mcp.Server, opts mcp.StreamableHTTPOptions) http.Handler {
	opts.JSONResponse = o.JSONResponse
	opts.Logger = o.Logger
	opts.MaxRequestBodyBytes = -1 // guard has read the body within the limit
	opts.DisableLocalhostProtection = len(o.AllowedHosts) > 0
	return mcp.NewStreamableHTTPHandler(server, &opts)
}

// guard is what all three handlers do before the SDK's. It passes serve a copy of
// each request that is let in, and its body.
func (o *HandlerOptions) guard(serve func(w http.ResponseWriter, r *http.Request, body []byte)) http.Handler {
	origins := httpguard.Guard{Hosts: o.AllowedHosts, Origins: o.AllowedOrigins}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !origins.Admit(w, r) {
			return
		}
		body, refusal := httpio.ReadBody(w, r, o.MaxBodyBytes)
		if refusal == nil && isBatch(body) {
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

func isBatch(body []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) }

func bodyOf(data []byte) io.ReadCloser { return io.NopCloser(bytes.NewReader(data)) }
