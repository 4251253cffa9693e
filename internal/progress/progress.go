// Package progress sends the progress notifications of one MCP request. The
// protocol wants them only if the client asked, only rising, and never after the
// result.
package progress

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/stall"
)

// A Reporter sends the notifications of one run of a handler. A nil Reporter
// sends nothing.
type Reporter struct {
	ctx     context.Context // the SDK's, by which it finds the request's stream
	session *mcp.ServerSession
	token   any
	mark    *mark
	ended   chan struct{}
}

// mark is the highest value sent for a request.
type mark struct {
	mu      sync.Mutex
	highest float64
	// givenUp tells when the last report that nobody waited for has been sent.
	givenUp <-chan error
}

func newMark() *mark { return &mark{highest: math.Inf(-1)} }

// isStalled reports whether a report that was given up still waits for the client.
func (m *mark) isStalled() bool {
	return m.givenUp != nil && len(m.givenUp) == 0
}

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
	return &Reporter{ctx: ctx, session: session, token: token, mark: shared, ended: make(chan struct{})}
}

// grace is how long a report may still take once its call has ended.
const grace = 100 * time.Millisecond

// Report says that done of total units are finished, unless done has not risen.
// If ctx ends while the client does not read, Report gives up waiting, and further
// reports are dropped until the client has caught up.
func (r *Reporter) Report(ctx context.Context, done, total float64, message string) {
	if r == nil || !isFinite(done) {
		return
	}
	// The lock is held while sending, so that nothing can follow the result.
	r.mark.mu.Lock()
	defer r.mark.mu.Unlock()
	if r.hasEnded() || r.mark.isStalled() || done <= r.mark.highest {
		return
	}
	r.mark.highest = done
	params := &mcp.ProgressNotificationParams{ProgressToken: r.token, Progress: done, Message: message}
	if isFinite(total) && total > 0 {
		params.Total = total
	}

	// The SDK's write takes no notice of a context.
	sent := stall.Start(func() error { return r.session.NotifyProgress(r.ctx, params) })
	select {
	case <-sent: //nolint:errcheck // see above
		return
	case <-ctx.Done():
	case <-r.ended:
	}
	select {
	case <-sent: //nolint:errcheck // see above
	case <-time.After(grace):
		r.mark.givenUp = sent
	}
}

func (r *Reporter) hasEnded() bool {
	select {
	case <-r.ended:
		return true
	default:
		return false
	}
}

// End makes later reports do nothing, and waits for one that is under way. It
// reports whether one is left waiting for the client. It must be called once.
func (r *Reporter) End() (stalled bool) {
	if r == nil {
		return false
	}
	close(r.ended)
	r.mark.mu.Lock()
	defer r.mark.mu.Unlock()
	return r.mark.isStalled()
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }
