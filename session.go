package mcproc

import (
	"context"
	"net/http"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const defaultIdleTimeout = 30 * time.Minute

// NewSessionHandler is like [NewHandler], but clients older than 2026-07-28 get a
// session, on the same URL. Only so can they be asked questions, or be told of
// changes, over HTTP. A load balancer must keep a session on one replica.
//
// Each call still sees only its own request's identity, never that of the request
// which opened the session. A session is freed after idleTimeout without a
// request; zero means 30 minutes.
func NewSessionHandler(server *mcp.Server, idleTimeout time.Duration, opts *HandlerOptions) http.Handler {
	if idleTimeout <= 0 {
		idleTimeout = defaultIdleTimeout
	}
	f, getServer := newFront(opts), adopt(server)
	stateless := f.sdkHandler(getServer, mcp.StreamableHTTPOptions{Stateless: true})
	sessions := &sessions{sdk: f.sdkHandler(getServer, mcp.StreamableHTTPOptions{SessionTimeout: idleTimeout})}
	return f.guard(func(w http.ResponseWriter, r *http.Request, body []byte) {
		if needsNoSession(r, body) {
			serveStateless(stateless, w, r)
		} else {
			sessions.serve(w, r)
		}
	})
}

func needsNoSession(r *http.Request, body []byte) bool {
	var message struct {
		Params struct {
			Meta struct {
				Revision string `json:"io.modelcontextprotocol/protocolVersion"`
			} `json:"_meta"`
		} `json:"params"`
	}
	if r.Header.Get("Mcp-Protocol-Version") >= modernRevision {
		return true
	}
	// One that forgot the header should hear that, not that it needs a session.
	return r.Header.Get("Mcp-Session-Id") == "" && json.Unmarshal(body, &message) == nil && message.Params.Meta.Revision != ""
}

// sessions serves the SDK's stateful handler, and keeps callers apart within it.
type sessions struct {
	sdk  http.Handler
	live sync.Map // the identity of a request's header map, to its context
}

func (s *sessions) serve(w http.ResponseWriter, r *http.Request) {
	own := r.Context()
	bare := &bareContext{Context: context.Background(), carrier: s.find}
	bare.request.Store(&own)
	defer bare.request.Store(nil)
	ctx, cancel := context.WithCancel(bare)
	defer cancel()
	defer context.AfterFunc(own, cancel)()

	// The SDK hands each message the very map that it came with, which no client
	// can forge.
	r = r.WithContext(ctx)
	r.Header = r.Header.Clone()
	key := reflect.ValueOf(r.Header).UnsafePointer()
	s.live.Store(key, own)
	defer s.live.Delete(key)
	s.sdk.ServeHTTP(w, r)
}

func (s *sessions) find(header http.Header) context.Context {
	found, _ := s.live.Load(reflect.ValueOf(header).UnsafePointer())
	ctx, _ := found.(context.Context)
	return ctx
}

// bareContext is all that a session keeps of the request that opened it: what the
// SDK's handler reads, and that only while the request lasts.
type bareContext struct {
	context.Context
	carrier carrier
	request atomic.Pointer[context.Context]
}

func (c *bareContext) Value(key any) any {
	if key == (carrierKey{}) {
		return c.carrier
	}
	if request := c.request.Load(); request != nil && (key == tokenKey || key == http.LocalAddrContextKey) {
		return (*request).Value(key)
	}
	return nil
}
