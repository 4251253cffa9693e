package fromhttp

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp/internal/encode"
	"github.com/mcproc/mcproc/internal/routerkey"
)

type callKey struct{}

// keepCall lets a handler see its call. It must be the innermost interceptor.
var keepCall = mcproc.Use(func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
	return next(context.WithValue(ctx, callKey{}, &call), call)
})

func callIn(ctx context.Context) *mcproc.Call { return ctx.Value(callKey{}).(*mcproc.Call) }

// call sends arguments to the service. A status of 400 or more is an error.
func (s *service) call(ctx context.Context, plan *encode.Plan, arguments map[string]json.RawMessage) (*reply, error) {
	parts, issues := plan.Encode(arguments)
	if len(issues) > 0 {
		return nil, mcproc.InvalidInput(issues...)
	}
	request := s.newRequest(ctx, plan.Method, parts)
	if s.Prepare != nil {
		if err := s.Prepare(request); err != nil {
			return nil, err
		}
	}
	reply, err := record(s.handler, request, s.MaxResponseBytes)
	if err != nil {
		return nil, err
	}
	return reply, reply.failure()
}

// A caller with no HTTP request, as on stdio, has a name and an address that are
// set aside for examples. Services trust loopback, and a reverse proxy would add
// no X-Forwarded-For for an empty address.
const (
	noHost    = "mcproc.invalid"
	noAddress = "192.0.2.1:0"
)

// newRequest returns a request as net/http would give it to a handler.
func (s *service) newRequest(ctx context.Context, method string, parts *encode.Request) *http.Request {
	target := &url.URL{Path: parts.Path, RawPath: parts.RawPath, RawQuery: parts.Query}
	request := (&http.Request{
		Method:     method,
		URL:        target,
		RequestURI: target.RequestURI(),
		Proto:      "HTTP/1.1",
		ProtoMajor: 1,
		ProtoMinor: 1,
		Header:     parts.Header,
		Body:       http.NoBody,
		Host:       noHost,
		RemoteAddr: noAddress,
	}).WithContext(innerContext{ctx})
	if len(parts.Body) > 0 {
		request.Body = io.NopCloser(bytes.NewReader(parts.Body))
		request.ContentLength = int64(len(parts.Body))
		request.Header.Set("Content-Length", strconv.Itoa(len(parts.Body)))
	}
	if outer := callIn(ctx).HTTPRequest; outer != nil {
		request.Host = outer.Host
		request.RemoteAddr = outer.RemoteAddr
		request.TLS = outer.TLS
	}
	s.forward(callersHeader(ctx), request.Header)
	for _, cookie := range parts.Cookies {
		request.AddCookie(cookie) // after the caller's own, which a service reads first
	}
	return request
}

// callersHeader returns the header of the request that brought a call, or nil.
func callersHeader(ctx context.Context) http.Header {
	if outer := callIn(ctx).HTTPRequest; outer != nil {
		return outer.Header
	}
	// Behind the SDK's own HTTP handler, only the header is known.
	if request, ok := mcproc.RequestFromContext(ctx); ok && request.GetExtra() != nil {
		return request.GetExtra().Header
	}
	return nil
}

// forward also copies what proxies say of the caller, or one behind a local proxy
// would look local.
func (s *service) forward(from, to http.Header) {
	for name, values := range from {
		isNamed := slices.ContainsFunc(s.Headers, func(wanted string) bool { return strings.EqualFold(wanted, name) })
		if isNamed || encode.IsForwarding(name) {
			to[name] = slices.Clone(values)
		}
	}
	// AddCookie keeps only the first line, and HTTP/2 may send one for each cookie.
	if cookies := to["Cookie"]; len(cookies) > 1 {
		to.Set("Cookie", strings.Join(cookies, "; "))
	}
}

// standInServer tells a ReverseProxy that it may panic if a body is cut short. With
// no server in the context, it would pass the part off as the whole.
var standInServer = new(http.Server)

// innerContext is the caller's context, less what belongs to the outer request's route.
type innerContext struct{ context.Context }

func (c innerContext) Value(key any) any {
	if routerkey.Is(key) {
		return nil
	}
	value := c.Context.Value(key)
	if value == nil && key == http.ServerContextKey {
		return standInServer
	}
	return value
}
