package sdk

import (
	"context"
	"net/http"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The SDK gives a call the context of the HTTP request that opened its session,
// with no end. So the call would see the first caller's identity, and outlive its
// own client. This file ties each call to the request that brought it.

// requestFinder returns the context of the HTTP request that brought a message,
// given the header that the SDK passes along with it. It returns nil if that
// request is over.
type requestFinder func(http.Header) context.Context

type requestFinderKey struct{}

// ServeStateless serves r with a stateless handler of the SDK, whose server must
// have [FollowRequest].
func ServeStateless(handler http.Handler, w http.ResponseWriter, r *http.Request) {
	own := r.Context()
	find := requestFinder(func(http.Header) context.Context { return own })
	handler.ServeHTTP(w, r.WithContext(context.WithValue(own, requestFinderKey{}, find)))
}

// Sessions serves a stateful handler of the SDK, whose server must have
// [FollowRequest], and keeps the callers within each session apart.
//
// The SDK hands each message the very header map that it came with. So a request
// is known by the address of that map, which no client can forge. If the SDK came
// to copy the map, no request would be found, and every call would be cancelled.
type Sessions struct {
	Handler http.Handler

	running sync.Map // the address of a request's header map, to its context
}

func (s *Sessions) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	own := r.Context()
	kept := &sessionContext{Context: context.Background(), find: s.find}
	kept.request.Store(&own)
	defer kept.request.Store(nil)

	ctx, cancel := context.WithCancel(kept)
	defer cancel()
	defer context.AfterFunc(own, cancel)()

	r = r.WithContext(ctx)
	r.Header = r.Header.Clone() // a map that no other request can share
	address := addressOf(r.Header)
	s.running.Store(address, own)
	defer s.running.Delete(address)
	s.Handler.ServeHTTP(w, r)
}

func (s *Sessions) find(header http.Header) context.Context {
	found, _ := s.running.Load(addressOf(header))
	ctx, _ := found.(context.Context)
	return ctx
}

// sessionContext is all that a session keeps of the request that opened it: the
// two values that the SDK's handler reads, and those only while the request lasts.
type sessionContext struct {
	context.Context
	find    requestFinder
	request atomic.Pointer[context.Context]
}

func (c *sessionContext) Value(key any) any {
	switch key {
	case requestFinderKey{}:
		return c.find
	case TokenKey, http.LocalAddrContextKey:
		if request := c.request.Load(); request != nil {
			return (*request).Value(key)
		}
	}
	return nil
}

// FollowRequest is middleware that gives a call the values and the lifetime of
// its own HTTP request. A server may have it more than once.
func FollowRequest(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		GrowStack()
		find, _ := ctx.Value(requestFinderKey{}).(requestFinder)
		extra := request.GetExtra()
		if find == nil || extra == nil {
			return next(ctx, method, request)
		}
		own := &requestContext{Context: ctx, request: find(extra.Header), extra: extra}
		if !request.GetID().IsValid() {
			// The HTTP request of a notification is answered before it runs.
			return next(own, method, request)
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
	request context.Context // nil if the request is over
	extra   *mcp.RequestExtra
}

func (c *requestContext) Value(key any) any {
	switch key {
	case requestFinderKey{}:
		return nil // the request has been followed
	case TokenKey:
		return TokenValue(c.extra)
	}
	if value := c.Context.Value(key); value != nil || c.request == nil {
		return value
	}
	// Package context finds a parent to cancel from by a key, which must not lead
	// to the request.
	return context.WithoutCancel(c.request).Value(key)
}

// CameWith reports whether a message came in the HTTP request that has this very header
// map. If the SDK came to copy the map, it would always report false.
func CameWith(request mcp.Request, header http.Header) bool {
	extra := request.GetExtra()
	return header != nil && extra != nil && addressOf(extra.Header) == addressOf(header)
}

func addressOf(header http.Header) unsafe.Pointer { return reflect.ValueOf(header).UnsafePointer() }
