package intercept

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/mcproc/mcproc"
)

// Timeout fails a call with TIMEOUT if it takes longer than d, a whole stream
// included. The handler's context is cancelled. A handler that ignores that runs
// on in the background, but the caller is answered on time, and nothing more is
// sent.
func Timeout(d time.Duration) mcproc.Interceptor {
	return func(parent context.Context, call mcproc.Call, next mcproc.Next) error {
		ctx, cancel := context.WithTimeout(parent, d)
		defer cancel()

		g := &gate{ctx: ctx, outer: call, header: call.ResponseHeader.Clone()}
		call.ResponseHeader = g.header
		call.Send = g.send

		select {
		case err := <-start(ctx, call, next):
			g.close()
			g.publishHeader() // safe, as the handler has returned
			// A failure after the deadline is the deadline's, in whatever words.
			if err == nil || ctx.Err() == nil {
				return err
			}
		case <-ctx.Done():
			g.close()
		}

		if errors.Is(parent.Err(), context.Canceled) {
			return parent.Err() // the caller left, which is no timeout
		}
		return &mcproc.Error{
			Code:    mcproc.CodeTimeout,
			Message: fmt.Sprintf("The call took longer than %v", d),
			Err:     ctx.Err(),
		}
	}
}

// start runs the rest of a call on a goroutine of its own, and gives its result.
func start(ctx context.Context, call mcproc.Call, next mcproc.Next) <-chan error {
	done := make(chan error, 1) // so that the goroutine ends even if nobody waits
	go func() {
		// This error stands if next never returns, because of runtime.Goexit.
		err := errors.New("intercept: the handler ended its goroutine")
		defer func() { done <- err }()
		err = next(ctx, call)
	}()
	return done
}

// gate stands between a handler that may outlive its call and the transport. The
// handler gets its own header, which is handed on only while it cannot be
// changing it: inside a send, or after it has returned.
type gate struct {
	ctx    context.Context
	outer  mcproc.Call
	header http.Header

	mu     sync.Mutex
	closed bool
}

func (g *gate) send(ctx context.Context, v any) error {
	g.mu.Lock()
	defer g.mu.Unlock()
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
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed = true
}

// publishHeader makes the transport's header a copy of the handler's.
func (g *gate) publishHeader() {
	clear(g.outer.ResponseHeader)
	maps.Copy(g.outer.ResponseHeader, g.header.Clone())
}
