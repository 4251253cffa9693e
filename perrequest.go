package mcproc

import (
	"context"
	"errors"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/mcphttp"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/sdk"
	"github.com/mcproc/mcproc/internal/weakset"
)

// NewPerRequestHandler is like [NewHandler], with a new server for each request.
//
// newServer passes the request's context, or one derived from it, to
// [Registrar.Register]. For a call, that adds only the tool or prompt which the
// request names, so the cost does not grow with the router.
//
// If newServer returns an [*Error], the reply has its status and JSON. Any other
// error is a logged 500, and so is a server that newServer has returned before.
func NewPerRequestHandler(newServer func(*http.Request) (*mcp.Server, error), opts *HandlerOptions) http.Handler {
	settings := opts.withDefaults()
	maker := &serverMaker{newServer: newServer, used: new(weakset.Set[mcp.Server]), errors: noEndpoint(settings.Logger)}
	stateless := settings.sdkHandler(serverOfRequest, mcp.StreamableHTTPOptions{Stateless: true})
	return settings.guard(func(w *mcphttp.Reply, r *http.Request, body []byte) {
		if r.Method == http.MethodPost { // the SDK refuses the others with no server
			server, err := maker.serverFor(r, body)
			if err != nil {
				maker.refuse(w, r, err)
				return
			}
			r = r.WithContext(context.WithValue(r.Context(), requestServerKey{}, server))
		}
		mcphttp.ServeStateless(stateless, w, r)
	})
}

type requestServerKey struct{}

// serverOfRequest hands the SDK the server that was made beforehand. The SDK's own
// callback has no way to report an error.
func serverOfRequest(r *http.Request) *mcp.Server {
	server, _ := r.Context().Value(requestServerKey{}).(*mcp.Server)
	return server
}

type serverMaker struct {
	newServer func(*http.Request) (*mcp.Server, error)
	used      *weakset.Set[mcp.Server]
	errors    *Endpoint
}

func (m *serverMaker) serverFor(r *http.Request, body []byte) (_ *mcp.Server, err error) {
	defer safe.Recover(&err)
	preview := previewOf(body)
	defer preview.expired.Store(true)
	own := r.WithContext(context.WithValue(r.Context(), previewKey{}, preview))
	own.Body = bodyOf(body)

	server, err := m.newServer(own)
	if err != nil {
		return nil, err
	}
	if server == nil {
		return nil, errors.New("mcproc: newServer returned neither a server nor an error")
	}
	if !m.used.Add(server) {
		return nil, errors.New("mcproc: newServer returned a server that it had returned before; " +
			"make a new one for each request, or serve a shared server with NewHandler")
	}
	server.AddReceivingMiddleware(mcphttp.Bypass, sdk.FollowRequest, mcphttp.Middleware, describeAsPerRequest)
	return server, nil
}

func (m *serverMaker) refuse(w http.ResponseWriter, r *http.Request, err error) {
	m.errors.logFailure(r.Context(), Call{}, err)
	public := m.errors.PublicError(err)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(public.Status)
	_, _ = w.Write(m.errors.errorJSON(public)) // the client may be gone
}

// describeAsPerRequest is middleware. What a server says of itself may be true for
// one caller alone, so no shared cache may keep it, as the SDK would allow. And
// the server is gone before its lists could change.
func describeAsPerRequest(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if err != nil || isNil(result) {
			return result, err
		}
		promiseNoChanges(ownCapabilities(result))
		switch result := result.(type) {
		case *mcp.DiscoverResult:
			result.CacheScope = privateScope
		case *mcp.ListToolsResult:
			result.CacheScope = privateScope
		case *mcp.ListPromptsResult:
			result.CacheScope = privateScope
		case *mcp.ListResourcesResult:
			result.CacheScope = privateScope
		case *mcp.ListResourceTemplatesResult:
			result.CacheScope = privateScope
		}
		return result, nil
	}
}

func promiseNoChanges(c *mcp.ServerCapabilities) {
	if c == nil {
		return
	}
	if c.Tools != nil {
		c.Tools = new(*c.Tools)
		c.Tools.ListChanged = false
	}
	if c.Prompts != nil {
		c.Prompts = new(*c.Prompts)
		c.Prompts.ListChanged = false
	}
	if c.Resources != nil {
		c.Resources = new(*c.Resources)
		c.Resources.ListChanged = false
	}
}
