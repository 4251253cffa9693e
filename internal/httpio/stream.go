package httpio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// EventStream is the content type of server-sent events.
const EventStream = "text/event-stream"

// errHeadSent ends a stream or download that only a HEAD request asked for.
var errHeadSent = errors.New("the headers were sent")

// Event sends a server-sent event whose data is one line of JSON.
func (p *Reply) Event(ctx context.Context, status int, name string, data []byte) error {
	_, err := fmt.Fprintf(p.events(ctx, status, p.Header), "event: %s\ndata: %s\n\n", name, data)
	return err
}

// LastEvent ends a stream.
func (p *Reply) LastEvent(status int, name string, data []byte) {
	_ = p.Event(p.r.Context(), status, name, data) // the call is over, and the client may be gone
	p.timeout.Renew(p.w)
}

// events returns the writer of a stream, which starts with header.
func (p *Reply) events(ctx context.Context, status int, header http.Header) io.Writer {
	start := func() {
		p.isEventStream = true
		header.Del("Content-Length")
		header.Del("Content-Disposition")
		header.Set("Cache-Control", "no-cache")
		header.Set("X-Accel-Buffering", "no") // or nginx holds the events back
		p.start(status, EventStream, header)
	}
	return &bodyWriter{reply: p, ctx: ctx, start: start}
}

// Body returns a writer that starts the response, and flushes each write.
func (p *Reply) Body(ctx context.Context, status int, contentType string) io.Writer {
	return &bodyWriter{reply: p, ctx: ctx, start: func() { p.start(status, contentType, p.Header) }}
}

type bodyWriter struct {
	reply *Reply
	ctx   context.Context
	start func() // sends the status and the headers
}

func (b *bodyWriter) Write(data []byte) (int, error) {
	if err := b.ctx.Err(); err != nil {
		return 0, err
	}
	reply := b.reply
	reply.writing.Lock()
	defer reply.writing.Unlock()
	if !reply.started {
		b.start()
	}
	if reply.r.Method == http.MethodHead {
		// net/http discards the body and reports success, so a stream would never end.
		return 0, reply.wrap(errHeadSent)
	}

	reply.timeout.Renew(reply.w)
	n, err := writeAndFlush(b.ctx, reply.w, data)
	if err != nil {
		return n, reply.wrap(err)
	}
	if reply.isEventStream {
		reply.timeout.Suspend(reply.w)
	}
	return n, nil
}

func writeAndFlush(ctx context.Context, w http.ResponseWriter, data []byte) (int, error) {
	stop := interruptWhenDone(ctx, w)
	defer stop()

	n, err := w.Write(data)
	if err != nil {
		return n, err
	}
	return n, Flush(w)
}

// Flush sends what has been written.
func Flush(w http.ResponseWriter) error {
	err := http.NewResponseController(w).Flush()
	if errors.Is(err, http.ErrNotSupported) {
		return nil // middleware has wrapped the writer; the data still arrives, but later
	}
	return err
}
