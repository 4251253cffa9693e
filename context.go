package mcproc

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"reflect"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/mcphttp"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/sdk"
)

type (
	requestKey        struct{}
	responseHeaderKey struct{}
	loggerKey         struct{}
)

// RequestFromContext returns the MCP request that is being served, for what the
// library does not wrap: its session, its _meta, its HTTP headers. It reports
// false on other transports.
func RequestFromContext(ctx context.Context) (mcp.Request, bool) {
	request, ok := ctx.Value(requestKey{}).(mcp.Request)
	return request, ok
}

// ResponseHeader returns the ResponseHeader of the [Call] that is being served.
// Set it before the output or the first event is sent. Outside a call it returns
// a header that goes nowhere.
func ResponseHeader(ctx context.Context) http.Header {
	if header := responseHeaderIn(ctx); header != nil {
		return header
	}
	return http.Header{}
}

func responseHeaderIn(ctx context.Context) http.Header {
	header, _ := ctx.Value(responseHeaderKey{}).(http.Header)
	return header
}

// withResponseHeader adds to ctx only if an interceptor has set another header.
func withResponseHeader(ctx context.Context, header http.Header) context.Context {
	sameMap := reflect.ValueOf(responseHeaderIn(ctx)).Pointer() == reflect.ValueOf(header).Pointer()
	if sameMap {
		return ctx
	}
	return context.WithValue(ctx, responseHeaderKey{}, header)
}

// loggerIn returns the logger of the load or the MCP call that ctx stems from, or nil.
func loggerIn(ctx context.Context) *slog.Logger {
	logger, _ := ctx.Value(loggerKey{}).(*slog.Logger)
	return logger
}

// callerContext returns the context in which guards and handlers see a request.
// can is nil for a request that runs no handler, such as a list.
func (reg *registration) callerContext(ctx context.Context, request mcp.Request, can abilities) (_ context.Context, err error) {
	defer safe.Recover(&err)
	ctx = &layeredContext{Context: ctx, reg: reg, request: request, abilities: can}
	if reg.opts.Context == nil {
		return ctx, nil
	}
	ctx, err = reg.opts.Context(ctx, request)
	if ctx == nil && err == nil {
		return nil, errors.New("mcproc: RegistrarOptions.Context returned a nil context")
	}
	return ctx, err
}

// layeredContext is the SDK's context, with the values of Register's over it.
type layeredContext struct {
	context.Context
	reg       *registration
	request   mcp.Request
	abilities abilities
}

func (c *layeredContext) Value(key any) any {
	// The initial context may stem from another call. What belongs to a single
	// call must never be taken from there.
	switch key {
	case requestKey{}:
		return c.request
	case abilitiesKey{}:
		return c.abilities
	case sdk.TokenKey:
		return c.token()
	case userKey{}:
		if c.requestNamesAnother() {
			return c.Context.Value(key)
		}
	case mcphttp.Key{}:
		return mcphttp.Of(c.Context, c.request)
	case taskRequestKey{}:
		return c.Context.Value(key)
	case loggerKey{}:
		return c.reg.opts.Logger
	}
	if value := c.reg.initial.Value(key); value != nil && !sdk.OwnsKey(key) {
		return value
	}
	return c.Context.Value(key)
}

// requestNamesAnother reports whether the call's HTTP request names its own user, who
// outranks one in the initial context. That is not so if the server was registered
// for this request or its token's user, since Register then had the later word.
func (c *layeredContext) requestNamesAnother() bool {
	extra := c.request.GetExtra()
	if !sdk.OverHTTP(extra) {
		return false
	}
	if reply := mcphttp.From(c.Context); reply != nil && reply == mcphttp.From(c.reg.initial) {
		return false
	}
	if extra.TokenInfo == nil || extra.TokenInfo.UserID == "" {
		return namedUser(c.Context) != ""
	}
	initialToken := auth.TokenInfoFromContext(c.reg.initial)
	return initialToken == nil || initialToken.UserID != extra.TokenInfo.UserID
}

// token returns that of the call's own HTTP request. Only with no such request, on
// stdio or in memory, may it come from the initial context.
func (c *layeredContext) token() any {
	if extra := c.request.GetExtra(); sdk.OverHTTP(extra) {
		return sdk.TokenValue(extra)
	}
	if token := c.reg.initial.Value(sdk.TokenKey); token != nil {
		return token
	}
	return c.Context.Value(sdk.TokenKey)
}
