package mcproc

import (
	"context"
	"math"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Progress tells an MCP client that done of total units are finished. A total of
// zero means that it is unknown.
//
// It does nothing if the client did not ask for progress, if done has not risen,
// after the call has ended, or on another transport. It never fails.
func Progress(ctx context.Context, done, total float64, message string) {
	if x := exchangeOf(ctx); x != nil && x.progress != nil {
		x.progress.report(done, total, message)
	}
}

// progress sends the notifications of one run of a handler.
type progress struct {
	ctx     context.Context // the SDK's, by which it finds the request's stream
	session *mcp.ServerSession
	token   any
	mark    *progressMark
	ended   bool // guarded by mark.mu
}

// progressMark is the highest value sent for a request. It outlives one run: for
// an older client, the SDK runs a handler again after each question.
type progressMark struct {
	mu      sync.Mutex
	highest float64
}

type progressMarkKey struct{}

func progressToken(request mcp.Request) any {
	switch token := metaOf(request)["progressToken"]; token.(type) {
	case nil, bool, map[string]any, []any:
		return nil
	default:
		return token
	}
}

func withProgressMark(ctx context.Context, request mcp.Request) context.Context {
	if progressToken(request) == nil {
		return ctx
	}
	return context.WithValue(ctx, progressMarkKey{}, &progressMark{highest: math.Inf(-1)})
}

func newProgress(ctx context.Context, request mcp.Request) *progress {
	token := progressToken(request)
	session, _ := request.GetSession().(*mcp.ServerSession)
	if token == nil || session == nil {
		return nil
	}
	mark, ok := ctx.Value(progressMarkKey{}).(*progressMark)
	if !ok {
		mark = &progressMark{highest: math.Inf(-1)}
	}
	return &progress{ctx: ctx, session: session, token: token, mark: mark}
}

// report holds the lock while it sends, so nothing can follow the result.
func (p *progress) report(done, total float64, message string) {
	p.mark.mu.Lock()
	defer p.mark.mu.Unlock()
	if p.ended || !isFinite(done) || done <= p.mark.highest {
		return
	}
	p.mark.highest = done
	params := &mcp.ProgressNotificationParams{ProgressToken: p.token, Progress: done, Message: message}
	if isFinite(total) && total > 0 {
		params.Total = total
	}
	_ = p.session.NotifyProgress(p.ctx, params) // progress is a courtesy
}

func (p *progress) end() {
	if p != nil {
		p.mark.mu.Lock()
		defer p.mark.mu.Unlock()
		p.ended = true
	}
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }
