package mcphttp

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/sdk"
)

// Of returns the reply that will carry the answer to a message, or nil. A message
// that came in memory has none, whatever its context stems from.
func Of(ctx context.Context, request mcp.Request) *Reply {
	if !sdk.OverHTTP(request.GetExtra()) {
		return nil
	}
	return From(ctx)
}

// Middleware does the part of this package's work that needs the decoded message.
// It must run inside [sdk.FollowRequest]. A server may have it more than once.
func Middleware(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method != "initialize" && method != "subscriptions/listen" {
			return next(ctx, method, request)
		}
		reply := Of(ctx, request)
		switch {
		case reply == nil:
		case method == "initialize":
			if err := reply.admit(request); err != nil {
				return nil, err
			}
		case reply.LosesEvents():
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "to listen, Accept must admit text/event-stream"}
		default:
			var stop func()
			ctx, stop = reply.listenUntilShutdown(ctx)
			defer stop()
		}
		return next(ctx, method, request)
	}
}

// admit counts the session that an initialize opens, if it opens one.
func (p *Reply) admit(request mcp.Request) error {
	session, ok := request.GetSession().(*mcp.ServerSession)
	if !ok || p.openSession == nil || session.ID() == "" {
		return nil
	}
	return p.openSession(session)
}
