// Package mcphttp stands between net/http and the SDK's Streamable HTTP handler,
// for what that leaves undone: replies in the type that a client accepts, HTTP
// refusals from inside a call, write deadlines, shutdown, and who owns a session.
package mcphttp

import (
	"context"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/httpio"
)

// A Reply is the writer that the SDK gets for one request. A call finds it in its
// context, with [From].
//
// It relies on two habits of the SDK: the status of a call's reply is not sent
// before its first message, and each message is one Write.
type Reply struct {
	// Request is as the client sent it.
	Request *http.Request
	// These are the handler's options.
	ResourceMetadataURL string
	Logger              *slog.Logger

	w        http.ResponseWriter
	accepts  formats
	timeout  httpio.WriteTimeout
	shutdown context.Context

	// These are set by [Sessions] before the SDK gets the request.
	openSession func(*mcp.ServerSession) error
	lateUser    *sync.Once // nil unless the request is in a session that has no user

	// statelessHeader is that of the request which a stateless handler of the SDK got, or nil.
	statelessHeader http.Header
	claimed         atomic.Bool          // by the one [Bypass] that may set bulk
	bulk            atomic.Pointer[bulk] // what the markers in the result stand for

	refusal atomic.Pointer[refusal]
	started atomic.Bool

	mu       sync.Mutex // held for each use of w, since comments come from another goroutine
	status   int
	from, to format // what the SDK writes, and what the client gets

	// ending has a lock of its own, since Interrupt must not wait for a write.
	ending sync.Mutex
	ended  bool
}

// Key is the context key of the [Reply].
type Key struct{}

// From returns the reply to the request that ctx stems from, or nil.
func From(ctx context.Context) *Reply {
	reply, _ := ctx.Value(Key{}).(*Reply)
	return reply
}

// Serve calls serve with the Reply to r, and a copy of r for the SDK.
func Serve(w http.ResponseWriter, r *http.Request, serve func(*Reply, *http.Request)) {
	reply := &Reply{
		Request:  r,
		w:        w,
		accepts:  acceptedBy(r),
		timeout:  httpio.WriteTimeoutOf(r),
		shutdown: shutdownOf(r),
	}
	if r.Method == http.MethodPost && reply.accepts == 0 {
		http.Error(w, "Accept must admit application/json or text/event-stream", http.StatusNotAcceptable)
		return
	}
	reply.timeout.Suspend(w) // a call may work for long before its first message
	defer reply.end()

	ctx := context.WithValue(r.Context(), Key{}, reply)
	if r.Method == http.MethodGet {
		var stop func()
		ctx, stop = reply.listenUntilShutdown(ctx)
		defer stop()
		defer httpio.Every(reply.comment)() // the SDK sends comments only in reply to a POST
	}
	serve(reply, acceptingBoth(r.WithContext(ctx), reply.accepts))
}

// refusal is the status and the headers for a reply that is yet to be written.
type refusal struct {
	status int
	header http.Header
}

// Refuse gives the reply an HTTP status and headers. Its body is the JSON-RPC error
// that the call then returns. Refuse reports false if it is too late.
func (p *Reply) Refuse(status int, header http.Header) bool {
	p.refusal.Store(&refusal{status, header})
	return !p.started.Load()
}

// LosesEvents reports whether a message that comes before the result would be
// dropped, since the client takes only JSON.
func (p *Reply) LosesEvents() bool { return !p.accepts.has(asEvents) }

// Interrupt ends a write that is blocked because the client has stopped reading.
func (p *Reply) Interrupt() {
	p.ending.Lock()
	defer p.ending.Unlock()
	if !p.ended {
		httpio.Interrupt(p.w)
	}
}

func (p *Reply) end() {
	p.ending.Lock()
	defer p.ending.Unlock()
	p.ended = true
	p.timeout.Renew(p.w)
}

// Header returns the response's header.
func (p *Reply) Header() http.Header { return p.w.Header() }

// WriteHeader sends the status at once. The SDK calls it for all but a call's reply.
func (p *Reply) WriteHeader(status int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status = status
	p.chooseFormat()
	p.start()
}

// Write sends one message of the SDK's, in the format that the client gets.
func (p *Reply) Write(message []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.chooseFormat()
	converted := convert(message, p.from, p.to)
	if len(converted) == 0 {
		return len(message), nil
	}
	p.start()
	if err := p.write(p.withBulk(converted)); err != nil {
		return 0, err
	}
	return len(message), nil
}

// Flush does nothing, since each event is flushed as it is written.
func (p *Reply) Flush() {}

// chooseFormat may change its mind until the reply has started.
func (p *Reply) chooseFormat() {
	if p.started.Load() {
		return
	}
	if p.from == 0 {
		p.from = formatOf(p.Header().Get("Content-Type"))
	}
	isError := p.status >= http.StatusBadRequest
	switch {
	case p.from == 0, isError:
		p.to = p.from
	case p.refusal.Load() != nil:
		p.to = asJSON
	case p.accepts.has(p.from):
		p.to = p.from
	default:
		p.to = p.from.other()
	}
}

func (p *Reply) start() {
	if p.started.Swap(true) {
		return
	}
	header := p.Header()
	if p.to != p.from {
		header.Set("Content-Type", p.to.contentType())
	}
	if refused := p.refusal.Load(); refused != nil && p.to == asJSON {
		maps.Copy(header, refused.header)
		p.status = refused.status
	}
	if p.status != 0 {
		p.w.WriteHeader(p.status)
	}
}

func (p *Reply) write(data []byte) error {
	p.timeout.Renew(p.w)
	if _, err := p.w.Write(data); err != nil {
		return err
	}
	if p.to != asEvents {
		return nil
	}
	if err := httpio.Flush(p.w); err != nil {
		return err
	}
	p.timeout.Suspend(p.w)
	return nil
}

func (p *Reply) comment() {
	if p.started.Load() && p.to == asEvents {
		_, _ = io.WriteString(p, httpio.Comment) // a client that is gone ends the request
	}
}
