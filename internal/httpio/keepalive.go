package httpio

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/mcproc/mcproc/internal/streamstart"
)

// KeepAliveInterval is the longest that a stream is silent. Proxies close a silent
// connection, so the standard for server-sent events advises a comment every 15
// seconds. This stays under that.
const KeepAliveInterval = 14 * time.Second

// Comment is an event that every client ignores.
const Comment = ":\n\n"

// Every calls beat at each [KeepAliveInterval] until stop, which waits for a call
// that is under way.
func Every(beat func()) (stop func()) {
	ticker := time.NewTicker(KeepAliveInterval)
	stopped := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-ticker.C:
				beat()
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		running.Wait()
	}
}

// KeepAlive sends comments on a stream of events, from when the handler has
// returned its iterator. Until then the call may yet fail with a status.
//
// Invoke the endpoint with the context that it returns. Call stop as soon as
// Invoke has returned, before the last event.
func (p *Reply) KeepAlive(ctx context.Context, status int) (_ context.Context, stop func()) {
	// A handler that has timed out may return its iterator after stop.
	var mu sync.Mutex
	var stopComments func()
	stopped := false

	begin := func(header http.Header) {
		mu.Lock()
		defer mu.Unlock()
		if stopped || stopComments != nil {
			return
		}
		// The iterator may go on changing its header, on another goroutine than ours.
		header = header.Clone()
		p.timeout.Suspend(p.w)
		stopComments = Every(func() { p.comment(status, header) })
	}
	return streamstart.Notify(ctx, begin), func() {
		mu.Lock()
		defer mu.Unlock()
		if stopComments != nil && !stopped {
			stopComments()
			p.timeout.Renew(p.w)
		}
		stopped = true
	}
}

// comment starts the response with header, if no event has started it.
func (p *Reply) comment(status int, header http.Header) {
	ctx, cancel := context.WithTimeout(p.r.Context(), KeepAliveInterval)
	defer cancel()
	_, _ = io.WriteString(p.events(ctx, status, header), Comment) // the next event fails too, and ends the call
}
