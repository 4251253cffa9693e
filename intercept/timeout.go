package intercept

import (
	"cmp"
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
		call.ResponseHeader, call.Send = g.header, g.send
		done := make(chan error, 1)
		go func() {
			err := errors.New("intercept: the handler ended its goroutine") // by runtime.Goexit
			defer func() { done <- err }()
			err = next(ctx, call)
		}()
		select {
		case err := <-done:
			g.close(true)
			// A failure after the deadline is the deadline's, in whatever words.
			if err == nil || ctx.Err() == nil {
				return err
			}
		case <-ctx.Done():
			g.close(false)
		}
		if errors.Is(parent.Err(), context.Canceled) {
			return parent.Err()
		}
		return &mcproc.Error{Code: mcproc.CodeTimeout, Message: fmt.Sprintf("The call took longer than %v", d), Err: ctx.Err()}
	}
}

// gate stands between a handler that may outlive its call and the transport. The
// handler gets its own header, which is handed on only from its goroutine.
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
	if g.closed || g.ctx.Err() != nil {
		return cmp.Or(g.ctx.Err(), context.Canceled)
	}
	g.publishHeader()
	return g.outer.Send(ctx, v)
}

// close waits for a send that is under way.
func (g *gate) close(handlerReturned bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed = true; handlerReturned {
		g.publishHeader()
	}
}

func (g *gate) publishHeader() {
	clear(g.outer.ResponseHeader)
	maps.Copy(g.outer.ResponseHeader, g.header.Clone())
}
