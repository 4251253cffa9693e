package mcproc

import (
	"cmp"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/mcphttp"
	"github.com/mcproc/mcproc/internal/sdk"
)

const (
	defaultIdleTimeout = 30 * time.Minute
	defaultMaxSessions = 10_000
)

// NewSessionHandler is like [NewHandler], but clients older than 2026-07-28 get a
// session, on the same URL. Only so can they be asked questions, or be told of
// changes, over HTTP. A load balancer must keep a session on one replica.
//
// A session belongs to the user who opened it, and any other gets 403; see
// [WithUser]. While it has no user, anyone who has its id can use it. Either way,
// each call sees only the identity of its own request.
//
// A session is freed after idleTimeout without a request; zero means 30 minutes.
func NewSessionHandler(server *mcp.Server, idleTimeout time.Duration, opts *HandlerOptions) http.Handler {
	if idleTimeout <= 0 {
		idleTimeout = defaultIdleTimeout
	}
	settings := opts.withDefaults()
	getServer := shared(server)
	stateless := settings.sdkHandler(getServer, mcp.StreamableHTTPOptions{Stateless: true})
	sessions := &mcphttp.Sessions{Max: cmp.Or(settings.MaxSessions, defaultMaxSessions)}
	stateful := &sdk.Sessions{Handler: settings.sdkHandler(getServer, mcp.StreamableHTTPOptions{SessionTimeout: idleTimeout})}
	return settings.guard(func(w *mcphttp.Reply, r *http.Request, body []byte) {
		if needsNoSession(r, body) {
			mcphttp.ServeStateless(stateless, w, r)
		} else {
			sessions.Serve(stateful, w, r, callerOf(r))
		}
	})
}

// callerOf lets only a user from WithUser claim a session that was opened with
// none. With tokens, the SDK has always let such a session pass between users.
func callerOf(r *http.Request) mcphttp.Caller {
	return mcphttp.Caller{User: UserFromContext(r.Context()), Claims: namedUser(r.Context()) != ""}
}

func needsNoSession(r *http.Request, body []byte) bool {
	if r.Header.Get("Mcp-Protocol-Version") >= modernRevision {
		return true
	}
	if r.Header.Get(mcphttp.SessionHeader) != "" {
		return false
	}
	// A modern client that forgot the header should hear that, and not that it
	// needs a session.
	var message struct {
		Params struct {
			Meta struct {
				Revision string `json:"io.modelcontextprotocol/protocolVersion"`
			} `json:"_meta"`
		} `json:"params"`
	}
	return json.Unmarshal(body, &message) == nil && message.Params.Meta.Revision != ""
}
