// Package progress sends the progress notifications of one MCP request. The
// protocol wants them only if the client asked, only rising, and never after the
// result.
package progress

import (
	"context"
	"math"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A Reporter sends the notifications of one run of a handler. A nil Reporter
// sends nothing.
type Reporter struct {
	ctx     context.Context // the SDK's, by which it finds the request's stream
	session *mcp.ServerSession
	token   any
	mark    *mark
	ended   bool // guarded by mark.mu
}

// mark is the highest value sent for a request.
type mark struct {
	mu      sync.Mutex
	highest float64
}

func newMark() *mark { return &mark{highest: math.Inf(-1)} }

type markKey struct{}

// AcrossRuns returns a context in which all the reporters of a request keep
// rising together. For an older client, the SDK runs a handler again after each
// question, within one request.
func AcrossRuns(ctx context.Context, request mcp.Request) context.Context {
	if tokenOf(request) == nil {
		return ctx
	}
	return context.WithValue(ctx, markKey{}, newMark())
}

// tokenOf returns nil unless the client asked for progress with a string or a number.
func tokenOf(request mcp.Request) any {
	if !mcp.HasParams(request) {
		return nil
	}
	switch token := request.GetParams().GetMeta()["progressToken"]; token.(type) {
	case bool, map[string]any, []any:
		return nil
	default:
		return token
	}
}

// NewReporter returns nil if the client did not ask for progress.
func NewReporter(ctx context.Context, request mcp.Request) *Reporter {
	token := tokenOf(request)
	session, _ := request.GetSession().(*mcp.ServerSession)
	if token == nil || session == nil {
		return nil
	}
	shared, ok := ctx.Value(markKey{}).(*mark)
	if !ok {
		shared = newMark()
	}
	return &Reporter{ctx: ctx, session: session, token: token, mark: shared}
}

// Report says that done of total units are finished, unless done has not risen.
func (r *Reporter) Report(done, total float64, message string) {
	if r == nil || !isFinite(done) {
		return
	}
	// The lock is held while sending, so that nothing can follow the result.
	r.mark.mu.Lock()
	defer r.mark.mu.Unlock()
	if r.ended || done <= r.mark.highest {
		return
	}
	r.mark.highest = done
	params := &mcp.ProgressNotificationParams{ProgressToken: r.token, Progress: done, Message: message}
	if isFinite(total) && total > 0 {
		params.Total = total
	}
	_ = r.session.NotifyProgress(r.ctx, params) // progress is a courtesy
}

// End makes later reports do nothing.
func (r *Reporter) End() {
	if r == nil {
		return
	}
	r.mark.mu.Lock()
	defer r.mark.mu.Unlock()
	r.ended = true
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }
