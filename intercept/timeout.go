package intercept

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/stall"
)

// Timeout fails a call with TIMEOUT if it takes longer than d, a whole stream
// included. The handler's context is cancelled. A handler that ignores that runs
// on in the background, but the caller is answered on time, and nothing more is
// sent.
//
// It does not limit the run of a [mcproc.Task] in a worker; the task's TTL does. A
// Task that runs inline, as over REST, is limited like any other call.
func Timeout(d time.Duration) mcproc.Interceptor {
	return func(parent context.Context, call mcproc.Call, next mcproc.Next) error {
		if call.Kind == mcproc.KindTask {
			return next(parent, call)
		}
		ctx, cancel := context.WithTimeout(parent, d)
		defer cancel()

		g := &gate{ctx: ctx, outer: call, header: call.ResponseHeader.Clone(), busy: make(chan struct{}, 1)}
		call.ResponseHeader = g.header
		call.Send = g.send

		done := stall.Start(func() error { return next(ctx, call) })

		select {
		case err := <-done:
			g.close()
			g.publishHeader() // safe, as the handler has returned
			// A failure after the deadline is the deadline's, in whatever words.
			if err == nil || ctx.Err() == nil {
				return err
			}
		case <-ctx.Done():
			g.close()
		}

		// Not parent.Err: the deadline breaks off a blocked write, and that cancels the request.
		if errors.Is(ctx.Err(), context.Canceled) {
			return ctx.Err() // the caller left, which is no timeout
		}
		return &mcproc.Error{
			Code:    mcproc.CodeTimeout,
			Message: fmt.Sprintf("The call took longer than %v", d),
			Err:     ctx.Err(),
		}
	}
}

// gate stands between a handler that may outlive its call and the transport. The
// handler gets its own header, which is handed on only while it cannot be
// changing it: inside a send, or after it has returned.
type gate struct {
	ctx    context.Context
	outer  mcproc.Call
	header http.Header

	// busy is a lock. Under testing/synctest, a wait for a mutex would stop the
	// clock, and so the deadline that ends a blocked send.
	busy   chan struct{}
	closed bool
}

func (g *gate) lock() { g.busy <- struct{}{} }

func (g *gate) unlock() { <-g.busy }

func (g *gate) send(ctx context.Context, v any) error {
	g.lock()
	defer g.unlock()
	if err := g.ctx.Err(); err != nil {
		return err
	}
	if g.closed {
		return context.Canceled
	}
	g.publishHeader()
	return g.outer.Send(ctx, v)
}

// close refuses all later sends. It waits for one that is under way.
func (g *gate) close() {
	g.lock()
	defer g.unlock()
	g.closed = true
}

// publishHeader makes the transport's header a copy of the handler's.
func (g *gate) publishHeader() {
	clear(g.outer.ResponseHeader)
	maps.Copy(g.outer.ResponseHeader, g.header.Clone())
}
