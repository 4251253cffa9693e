package mcproc

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/safe"
)

// modernRevision is the first revision of the protocol with no handshake, and
// with structured content of any type.
const modernRevision = "2026-07-28"

// exchange is one MCP request on its way through a procedure.
type exchange struct {
	*registration
	request   mcp.Request
	endpoint  *Endpoint // nil for a list
	progress  *progress // nil unless the client asked for it
	interview interview
	streaming atomic.Bool
}

func (g *registration) newExchange(ctx context.Context, request mcp.Request, e *Endpoint) *exchange {
	return &exchange{registration: g, request: request, endpoint: e, progress: newProgress(ctx, request)}
}

func metaOf(request mcp.Request) map[string]any {
	if !mcp.HasParams(request) {
		return nil
	}
	return request.GetParams().GetMeta()
}

// isModern reads the request's own _meta. The session's ProtocolVersion is what
// the client asked for, which may not be what it got.
func isModern(request mcp.Request) bool {
	revision, _ := metaOf(request)[mcp.MetaKeyProtocolVersion].(string)
	return revision >= modernRevision
}

// invoke runs a call in its full context.
func (x *exchange) invoke(sdk context.Context, call Call) error {
	defer x.progress.end()
	ctx, err := x.context(sdk)
	if err == nil {
		call.Header = traceHeader(x.request)
		return x.endpoint.Invoke(ctx, call)
	}
	x.endpoint.logFailure(sdk, call, err)
	if len(x.endpoint.visible) > 0 {
		// With no identity to test, the error would give a hidden procedure away.
		return hiddenError{x.endpoint}
	}
	return err
}

func traceHeader(request mcp.Request) http.Header {
	header := http.Header{}
	meta := metaOf(request)
	for _, name := range [...]string{"traceparent", "tracestate", "baggage"} {
		if value, _ := meta[name].(string); value != "" && !strings.ContainsFunc(value, unicode.IsControl) {
			header.Set(name, value)
		}
	}
	return header
}

// A reply builds one kind of MCP result.
type reply[R any] struct {
	// render makes the result of an output or event.
	render func(ctx context.Context, v any, header http.Header) (R, error)
	// question makes a result that asks for input.
	question func(requests mcp.InputRequestMap, state string) R
	// summary words an event's result for a progress notification.
	summary func(R) string
}

// serve runs a call, and returns the result of its output or its last event.
func serve[R any](ctx context.Context, x *exchange, call Call, r reply[R]) (_ R, err error) {
	defer safe.Recover(&err) // even an error's methods are the user's code
	var (
		mu     sync.Mutex // an interceptor may send from another goroutine
		result R
		sent   float64
	)
	header := http.Header{}
	call.ResponseHeader = header
	call.Send = func(ctx context.Context, v any) error {
		rendered, err := r.render(ctx, v, header)
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		result, sent = rendered, sent+1
		if x.progress != nil && x.streaming.Load() {
			message := ""
			if r.summary != nil {
				message = r.summary(rendered)
			}
			x.progress.report(sent, 0, message)
		}
		return nil
	}
	err = x.invoke(ctx, call)
	mu.Lock()
	defer mu.Unlock()
	switch {
	case errors.Is(err, ErrInputRequired) && r.question != nil:
		var requests mcp.InputRequestMap
		var state string
		if requests, state, err = x.questions(); err == nil {
			return r.question(requests, state), nil
		}
	case err != nil || sent > 0:
		return result, err
	default:
		result, err = r.render(ctx, nil, header)
	}
	x.endpoint.logFailure(ctx, call, err)
	return result, err
}

func asksForInput(requests mcp.InputRequestMap, state string) bool {
	return requests != nil || state != ""
}

func paramsOf(arguments map[string]string) url.Values {
	params := make(url.Values, len(arguments))
	for name, value := range arguments {
		params[name] = []string{value}
	}
	return params
}
