package mcproc

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/mcproc/mcproc/internal/safe"
)

// An Interceptor wraps a call on any transport. When next returns, the output has
// been sent, a stream's events included.
//
// It runs after [Visible] and [RequireScopes], and before the input is checked.
// It may change ctx and call, wrap call.Send to see outputs, map the error, or
// not call next at all. A panic further in reaches it as an error.
type Interceptor func(ctx context.Context, call Call, next Next) error

// Next runs the rest of a call.
type Next func(context.Context, Call) error

// Use adds interceptors. The first is the outermost.
func Use(interceptors ...Interceptor) Option {
	interceptors = slices.Clone(interceptors)
	return optionFunc(func(c *config) error {
		if slices.ContainsFunc(interceptors, func(i Interceptor) bool { return i == nil }) {
			return errors.New("an interceptor is nil; remove it")
		}
		c.interceptors = appended(c.interceptors, interceptors...)
		return nil
	})
}

// Kind says how a call arrived. Another transport may define its own.
type Kind string

// The kinds of call.
const (
	KindTool     Kind = "tool"
	KindResource Kind = "resource"
	KindPrompt   Kind = "prompt"
	KindComplete Kind = "complete"
	KindTask     Kind = "task" // the run of a [Task] in a worker, whose admission was a KindTool
	KindREST     Kind = "rest"
	KindRPC      Kind = "rpc"
)

// isOnBehalf reports whether a model or its host makes such a call, on behalf of a
// person. The other kinds come from programs that were written against the API.
func (k Kind) isOnBehalf() bool {
	return k == KindTool || k == KindTask || k == KindResource || k == KindPrompt || k == KindComplete
}

// A Call is one request to an endpoint. It is passed by value, so a change to a
// field reaches only what runs further in.
type Call struct {
	_ [0]func()

	Endpoint *Endpoint
	Kind     Kind
	// Name is the tool's or prompt's name, the resource's URI, or the route.
	Name string
	// Input is the JSON as it was sent, not yet checked. For a tool whose input
	// is not an object, it is what stood under "input".
	Input json.RawMessage
	// Params are values that were strings on the wire: prompt arguments, URI
	// variables, and REST path and query values. They are always coerced, and they
	// win over Input.
	Params url.Values
	// Header is the request's. Over MCP it has only traceparent, tracestate and
	// baggage, taken from _meta.
	Header http.Header
	// ResponseHeader is sent over REST and RPC. Over MCP, its Content-Type and
	// Content-Disposition describe a reader.
	ResponseHeader http.Header
	// HTTPRequest is the request that brought the call. Its body is spent, and it
	// must not be changed. It is nil on stdio, in memory, behind the SDK's own HTTP
	// handler, and in the run of a task that a [TaskEngine] stored.
	HTTPRequest *http.Request
	// Send gets the output, or each event, before next returns. Bodies are closed
	// when it returns.
	Send func(context.Context, any) error

	abilities abilities // nil if the transport can only send
}

// Decode returns the call's input as a checked In, or the error that the call
// would fail with. The handler gets its own copy: to change the call, change
// Input or Params.
func (c Call) Decode(ctx context.Context) (any, error) {
	if c.Endpoint == nil {
		return nil, errNoEndpoint
	}
	in, err := c.Endpoint.decode(ctx, c, nil)
	if err != nil {
		return nil, err
	}
	return in.Elem().Interface(), nil
}

// CheckedInput checks the input as [Call.Decode] does, but returns it as JSON. Its
// values have been coerced, and Params and defaults have been added.
//
// Use it to tell a key that was left out from one that was sent as zero, which a
// decoded struct cannot do. An adapter that passes a PATCH on needs that.
func (c Call) CheckedInput(ctx context.Context) (json.RawMessage, error) {
	if c.Endpoint == nil {
		return nil, errNoEndpoint
	}
	var checked json.RawMessage
	if _, err := c.Endpoint.decode(ctx, c, &checked); err != nil {
		return nil, err
	}
	return checked, nil
}

var errNoEndpoint = errors.New("mcproc: the call has no endpoint")

// buildChain puts the interceptors around the handler, the first outermost.
func (e *Endpoint) buildChain() Next {
	next := e.layer(e.handle)
	for _, interceptor := range slices.Backward(e.interceptors) {
		inner := next
		next = e.layer(func(ctx context.Context, call Call) error { return interceptor(ctx, call, inner) })
	}
	return next
}

// layer wraps each step of the chain, so that every interceptor sees the same
// errors whichever step they come from.
func (e *Endpoint) layer(step Next) Next {
	return func(ctx context.Context, call Call) error {
		err := safe.Do(func() error {
			ctx = withResponseHeader(ctx, call.ResponseHeader)
			return nameCancellation(ctx, step(ctx, call))
		})
		e.logPanic(ctx, call, err)
		return err
	}
}

// nameCancellation keeps a caller who left from counting as a server fault.
func nameCancellation(ctx context.Context, err error) error {
	if _, coded := errors.AsType[*Error](err); coded {
		return err
	}
	if errors.Is(err, context.Canceled) && errors.Is(ctx.Err(), context.Canceled) {
		return &Error{Code: CodeClientClosedRequest, Err: err}
	}
	return err
}
