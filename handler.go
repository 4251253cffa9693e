package mcproc

import (
	"bytes"
	"cmp"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/time/rate"

	"github.com/mcproc/mcproc/internal/httpguard"
	"github.com/mcproc/mcproc/internal/httpio"
	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/mcphttp"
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
	// ResourceMetadataURL is where the server's OAuth metadata is. With it, a tool
	// whose scopes the caller's token lacks stays listed, and a call of it gets 403
	// with a challenge that names them, so that the client can ask for more.
	ResourceMetadataURL string
	// MaxSessions limits the sessions of [NewSessionHandler]. At the limit the one
	// that has been idle longest is closed; if none is idle, the reply is 503. The
	// default is 10,000, and a negative value means no limit.
	MaxSessions int
	// Logger gets the transport's errors. If it is nil, the SDK's go nowhere and
	// this package's go to [slog.Default].
	Logger *slog.Logger
}

// NewHandler serves server over Streamable HTTP, to clients of every revision.
// It is stateless, so any replica can take any request. Call it once for a
// server: it adds middleware.
//
// A call sees the context values of its own HTTP request, and is cancelled when
// that request goes away. [http.Server.Shutdown] ends the streams that only
// listen, and lets running calls finish. Batches get 400. Authentication belongs in front.
func NewHandler(server *mcp.Server, opts *HandlerOptions) http.Handler {
	settings := opts.withDefaults()
	stateless := settings.sdkHandler(shared(server), mcp.StreamableHTTPOptions{Stateless: true})
	return settings.guard(func(w *mcphttp.Reply, r *http.Request, _ []byte) {
		mcphttp.ServeStateless(stateless, w, r)
	})
}

// shared ties server's calls to their HTTP requests, and gives it to every request.
func shared(server *mcp.Server) func(*http.Request) *mcp.Server {
	if server != nil {
		server.AddReceivingMiddleware(mcphttp.Bypass, sdk.FollowRequest, mcphttp.Middleware)
		server.AddSendingMiddleware(mcphttp.AskUntilShutdown)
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
	opts.StreamKeepAlive = httpio.KeepAliveInterval
	opts.MaxRequestBodyBytes = -1 // guard has read the body within the limit
	opts.DisableLocalhostProtection = len(o.AllowedHosts) > 0
	return mcp.NewStreamableHTTPHandler(server, &opts)
}

// guard is what all three handlers do before the SDK's. It passes serve a copy of
// each request that is let in, and its body.
func (o *HandlerOptions) guard(serve func(w *mcphttp.Reply, r *http.Request, body []byte)) http.Handler {
	origins := httpguard.Guard{Hosts: o.AllowedHosts, Origins: o.AllowedOrigins}
	warnings := &rate.Sometimes{Interval: time.Minute} // anyone can send such requests
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if o.refusesHost(origins, r) {
			warnings.Do(func() { o.warnOfHost(r) })
		}
		if !origins.Admit(w, r) {
			return
		}
		body, refusal := httpio.ReadBody(w, r, o.MaxBodyBytes)
		if refusal == nil {
			refusal = mcphttp.Vet(body)
		}
		if refusal != nil {
			http.Error(w, refusal.Message, refusal.Status)
			return
		}
		mcphttp.Serve(w, r, func(reply *mcphttp.Reply, r *http.Request) {
			reply.ResourceMetadataURL = o.ResourceMetadataURL
			reply.Logger = o.Logger
			r.Body = bodyOf(body)
			serve(reply, r, body)
		})
	})
}

// refusesHost reports whether r will get 403 for its Host, from us or from the SDK.
func (o *HandlerOptions) refusesHost(origins httpguard.Guard, r *http.Request) bool {
	if len(o.AllowedHosts) == 0 {
		return httpguard.MayBeRebound(r)
	}
	return !origins.AllowsHost(r.Host)
}

func (o *HandlerOptions) warnOfHost(r *http.Request) {
	const longestHost = 255
	cmp.Or(o.Logger, slog.Default()).WarnContext(r.Context(),
		"mcproc: a request was refused for its Host; if that is this server's name, as behind a proxy, "+
			"add it to HandlerOptions.AllowedHosts", "host", issue.Clip(r.Host, longestHost))
}

func bodyOf(data []byte) io.ReadCloser { return io.NopCloser(bytes.NewReader(data)) }
