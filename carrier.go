package mcproc

import (
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func serveStateless(sdk http.Handler, w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	sdk.ServeHTTP(w, r.WithContext(context.WithValue(ctx, carrierKey{}, carrier(func(http.Header) context.Context { return ctx }))))
}

// A carrier finds the context of the HTTP request that brought a message, by that
// request's header. It returns nil if the request is over.
type carrier func(http.Header) context.Context

type carrierKey struct{}

// followRequest gives a call the values and the lifetime of its own HTTP request.
// The SDK gives it those of the request that opened the session, and no end.
func followRequest(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		growStack()
		find, _ := ctx.Value(carrierKey{}).(carrier)
		extra := request.GetExtra()
		if find == nil || extra == nil {
			return next(ctx, method, request)
		}
		own := &requestContext{Context: ctx, request: find(extra.Header), extra: extra}
		if !request.GetID().IsValid() {
			return next(own, method, request) // a notification is answered before it runs
		}
		ctx, cancel := context.WithCancel(own)
		defer cancel()
		if own.request == nil {
			cancel()
		} else {
			defer context.AfterFunc(own.request, cancel)()
		}
		return next(ctx, method, request)
	}
}

// requestContext is a session's context with one HTTP request's values under it.
type requestContext struct {
	context.Context
	request context.Context
	extra   *mcp.RequestExtra
}

func (c *requestContext) Value(key any) any {
	switch key {
	case carrierKey{}:
		return nil // already followed
	case tokenKey:
		return tokenOf(c.extra)
	}
	if value := c.Context.Value(key); value != nil || c.request == nil {
		return value
	}
	return context.WithoutCancel(c.request).Value(key)
}
