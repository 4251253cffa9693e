package httpio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// EventStream is the content type of server-sent events.
const EventStream = "text/event-stream"

// errHeadSent ends a stream or download that only a HEAD request asked for.
var errHeadSent = errors.New("the headers were sent")

// Event sends a server-sent event whose data is one line of JSON.
func (p *Reply) Event(ctx context.Context, status int, name string, data []byte) error {
	if !p.started {
		p.isEventStream = true
		p.Header.Del("Content-Length")
		p.Header.Del("Content-Disposition")
		p.Header.Set("Cache-Control", "no-cache")
		p.Header.Set("X-Accel-Buffering", "no") // or nginx holds the events back
	}
	_, err := fmt.Fprintf(p.Body(ctx, status, EventStream), "event: %s\ndata: %s\n\n", name, data)
	return err
}

// LastEvent ends a stream.
func (p *Reply) LastEvent(status int, name string, data []byte) {
	_ = p.Event(p.r.Context(), status, name, data) // the call is over, and the client may be gone
}

// Body returns a writer that starts the response, and flushes each write.
func (p *Reply) Body(ctx context.Context, status int, contentType string) io.Writer {
	return &bodyWriter{reply: p, ctx: ctx, status: status, contentType: contentType}
}

type bodyWriter struct {
	reply       *Reply
	ctx         context.Context
	status      int
	contentType string
}

func (b *bodyWriter) Write(data []byte) (int, error) {
	if err := b.ctx.Err(); err != nil {
		return 0, err
	}
	reply := b.reply
	if !reply.started {
		reply.start(b.status, b.contentType)
	}
	if reply.r.Method == http.MethodHead {
		// net/http discards the body and reports success, so a stream would never end.
		return 0, reply.wrap(errHeadSent)
	}
	n, err := writeAndFlush(b.ctx, reply.w, data)
	if err != nil {
		return n, reply.wrap(err)
	}
	return n, nil
}

func writeAndFlush(ctx context.Context, w http.ResponseWriter, data []byte) (int, error) {
	control := http.NewResponseController(w)
	stop := interruptWhenDone(ctx, control)
	defer stop()

	n, err := w.Write(data)
	if err != nil {
		return n, err
	}
	err = control.Flush()
	if errors.Is(err, http.ErrNotSupported) {
		return n, nil // middleware has wrapped the writer; the data still arrives, but later
	}
	return n, err
}

// writeGrace is how long a write may go on once its context has ended. It lets a
// client that is still reading get the error that follows.
const writeGrace = time.Second

// interruptWhenDone keeps a client that stops reading from holding a call past
// its context. A blocked write ignores contexts: only a deadline ends it.
func interruptWhenDone(ctx context.Context, control *http.ResponseController) (stop func()) {
	deadlineSet := make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		defer close(deadlineSet)
		_ = control.SetWriteDeadline(time.Now().Add(writeGrace)) // not every writer has deadlines
	})
	return func() {
		if !cancel() {
			// It has begun, and must not touch the writer after the handler returns.
			<-deadlineSet
		}
	}
}
