package mcproc

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/safe"
)

// RequestFromContext returns the MCP request that is being served, for what the
// library does not wrap: its session, its _meta, its HTTP headers. It reports
// false on other transports.
func RequestFromContext(ctx context.Context) (mcp.Request, bool) {
	if x := exchangeOf(ctx); x != nil {
		return x.request, true
	}
	return nil, false
}

type responseHeaderKey struct{}

// ResponseHeader returns the ResponseHeader of the [Call] that is being served.
// Set it before the output or the first event is sent. Outside a call it returns
// a header that goes nowhere.
func ResponseHeader(ctx context.Context) http.Header {
	if header := responseHeader(ctx); header != nil {
		return header
	}
	return http.Header{}
}

func responseHeader(ctx context.Context) http.Header {
	header, _ := ctx.Value(responseHeaderKey{}).(http.Header)
	return header
}

// callContext is the SDK's context with the initial context's values over it.
type callContext struct {
	context.Context
	exchange *exchange
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange {
	x, _ := ctx.Value(exchangeKey{}).(*exchange)
	return x
}

func (c *callContext) Value(key any) any {
	switch key {
	case exchangeKey{}:
		return c.exchange
	case tokenKey:
		if extra := c.exchange.request.GetExtra(); isHTTP(extra) {
			return tokenOf(extra)
		}
	}
	if value := c.exchange.initial.Value(key); value != nil && (key == tokenKey || !isSDKKey(key)) {
		return value
	}
	return c.Context.Value(key)
}

// context returns the context of one MCP call or list.
func (x *exchange) context(sdk context.Context) (ctx context.Context, err error) {
	defer safe.Recover(&err)
	ctx = &callContext{sdk, x}
	if x.opts.Context == nil {
		return ctx, nil
	}
	if ctx, err = x.opts.Context(ctx, x.request); ctx == nil && err == nil {
		err = errors.New("mcproc: RegistrarOptions.Context returned a nil context")
	}
	return ctx, err
}

func isHTTP(extra *mcp.RequestExtra) bool {
	return extra != nil && (extra.Header != nil || extra.TokenInfo != nil)
}

// tokenOf returns a context value: an untyped nil if there is no token.
func tokenOf(extra *mcp.RequestExtra) any {
	if extra.TokenInfo == nil {
		return nil
	}
	return extra.TokenInfo
}

// isSDKKey recognises the keys by which the SDK routes replies and logs.
func isSDKKey(key any) bool {
	t := reflect.TypeOf(key)
	return t != nil && strings.HasPrefix(t.PkgPath(), "github.com/modelcontextprotocol/go-sdk/")
}

// tokenKey is the SDK's private key for the token, learnt by watching it ask.
var tokenKey = func() any {
	spy := &keySpy{Context: context.Background()}
	auth.TokenInfoFromContext(spy)
	return spy.asked
}()

type keySpy struct {
	context.Context
	asked any
}

func (s *keySpy) Value(key any) any {
	s.asked = key
	return nil
}
