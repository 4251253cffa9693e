package mcproc

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/safe"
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
	f := newFront(opts)
	p := &perRequest{newServer: newServer, used: new(weakset.Set[mcp.Server]), errors: noEndpoint(f.Logger)}
	stateless := f.sdkHandler(func(r *http.Request) *mcp.Server {
		server, _ := r.Context().Value(requestServerKey{}).(*mcp.Server)
		return server
	}, mcp.StreamableHTTPOptions{Stateless: true})
	return f.guard(func(w http.ResponseWriter, r *http.Request, body []byte) {
		if r.Method == http.MethodPost { // the SDK refuses the others with no server
			server, err := p.serverFor(r, body)
			if err != nil {
				p.refuse(w, r, err)
				return
			}
			r = r.WithContext(context.WithValue(r.Context(), requestServerKey{}, server))
		}
		serveStateless(stateless, w, r)
	})
}

type requestServerKey struct{}

type perRequest struct {
	newServer func(*http.Request) (*mcp.Server, error)
	used      *weakset.Set[mcp.Server]
	errors    *Endpoint
}

func (p *perRequest) serverFor(r *http.Request, body []byte) (server *mcp.Server, err error) {
	defer safe.Recover(&err)
	// The name comes from the body, which is what the SDK will act on. A body
	// that is doubtful in any way names nothing, and gets everything.
	wanted := new(demand)
	if json.Unmarshal(body, wanted) != nil {
		wanted = new(demand)
	}
	defer wanted.over.Store(true)
	own := r.WithContext(context.WithValue(r.Context(), demandKey{}, wanted))
	own.Body = bodyOf(body)
	switch server, err = p.newServer(own); {
	case err != nil:
		return nil, err
	case server == nil:
		return nil, errors.New("mcproc: newServer returned neither a server nor an error")
	case !p.used.Add(server):
		return nil, errors.New("mcproc: newServer returned a server that it had returned before; " +
			"make a new one for each request, or serve a shared server with NewHandler")
	}
	server.AddReceivingMiddleware(followRequest)
	return server, nil
}

func (p *perRequest) refuse(w http.ResponseWriter, r *http.Request, err error) {
	p.errors.logFailure(r.Context(), Call{}, err)
	public := p.errors.PublicError(err)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(public.Status)
	_, _ = w.Write(p.errors.errorJSON(public)) // the client may be gone
}

// demand is what one request asks for.
type demand struct {
	Method string `json:"method"`
	Params struct {
		Name string `json:"name"`
	} `json:"params"`

	// over is set once newServer has returned. Handlers inherit its context, and
	// may register servers of their own.
	over atomic.Bool
}

type demandKey struct{}

// neededFor returns the features that a server made for ctx's request can use.
func (c *catalog) neededFor(ctx context.Context) (needed features) {
	wanted, _ := ctx.Value(demandKey{}).(*demand)
	if wanted == nil || wanted.over.Load() {
		return c.features
	}
	switch wanted.Method {
	case "tools/call":
		if t := c.toolsByName[wanted.Params.Name]; t != nil {
			needed.tools = []*tool{t}
		}
	case "prompts/get":
		if p := c.promptsByName[wanted.Params.Name]; p != nil {
			needed.prompts = []*prompt{p}
		}
	case "resources/read", "completion/complete":
		needed.resources, needed.prompts = c.resources, c.prompts
	case "ping", "notifications/initialized", "notifications/cancelled":
	default:
		return c.features
	}
	return needed
}
