package mcproc

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/budget"
	"github.com/mcproc/mcproc/internal/errorcode"
	"github.com/mcproc/mcproc/internal/interview"
	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/mcphttp"
	"github.com/mcproc/mcproc/internal/progress"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/task"
)

// modernRevision is the first revision of the protocol with no handshake, and
// with structured content of any type.
const modernRevision = "2026-07-28"

// mcpCall is one MCP request, or one run of a task, on its way through an endpoint.
// It is the abilities that MCP has as a transport.
type mcpCall struct {
	reg      *registration
	request  mcp.Request // nil in a worker
	endpoint *Endpoint
	progress *progress.Reporter
	http     *mcphttp.Reply // nil unless one of this package's handlers brought the request

	// These are set for tools alone.
	renderer   *toolRenderer
	wrapperKey string     // the argument that holds an input which is not an object
	unreadable error      // why that argument, or that of Select, could not be read
	needsEvent bool       // an output schema is advertised, which nothing cannot fit
	collector  *collector // nil unless the tool has Collect
	admission  *admission // nil unless the call may become a task
	run        *task.Run  // nil outside a worker

	streaming atomic.Bool

	// The interview is opened by the first question, so most calls never pay for it.
	interviewMu sync.Mutex
	interview   *interview.Interview

	lacking atomic.Pointer[lack] // the last refusal for a capability that the client lacks
}

func (reg *registration) newCall(ctx context.Context, request mcp.Request, e *Endpoint) *mcpCall {
	return &mcpCall{
		reg:      reg,
		request:  request,
		endpoint: e,
		progress: progress.NewReporter(ctx, request),
		http:     mcphttp.Of(ctx, request),
	}
}

// A replyForm builds one kind of MCP result.
type replyForm[R any] struct {
	// render makes the result of an output or event.
	render func(ctx context.Context, v any, header http.Header) (R, error)
	// question makes a result that asks for input. It is nil if the protocol has none.
	question func(requests mcp.InputRequestMap, state string) R
	// collected makes the result of all the events. Only tools have it.
	collected func() R
	// summary words an event's result for a progress notification. It may be nil.
	summary func(R) string
}

// serve runs a call, and returns the result of its output or its last event.
func serve[R any](ctx context.Context, m *mcpCall, call Call, form replyForm[R]) (_ R, err error) {
	defer safe.Recover(&err) // even an error's methods are the user's code
	reply := &reply[R]{mcpCall: m, form: form, header: http.Header{}}
	call.ResponseHeader = reply.header
	call.Send = reply.send

	err = m.invoke(ctx, call)
	result, sent := reply.latest()
	switch {
	case errors.Is(err, ErrInputRequired) && form.question != nil:
		result, err = reply.questions()
	case err == nil && m.isCollecting():
		result = form.collected()
	case err == nil && !sent:
		result, err = form.render(ctx, nil, reply.header)
	default:
		return result, m.asMissingCapability(err) // Invoke has logged it
	}
	m.endpoint.logFailure(ctx, call, err)
	return result, err
}

// reply gathers what a call sends. MCP has one result, so the last event wins.
type reply[R any] struct {
	*mcpCall
	form   replyForm[R]
	header http.Header

	mu     sync.Mutex // an interceptor may send from another goroutine
	result R
	count  int
}

func (r *reply[R]) send(ctx context.Context, v any) error {
	result, err := r.form.render(ctx, v, r.header)
	if errors.Is(err, budget.ErrExceeded) {
		return r.tooLarge()
	}
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.result = result
	r.count++
	if r.hearsProgress() && r.streaming.Load() {
		r.reportProgress(ctx, float64(r.count), 0, r.summary(result))
	}
	return nil
}

func (r *reply[R]) summary(result R) string {
	if r.form.summary == nil {
		return ""
	}
	return r.form.summary(result)
}

func (r *reply[R]) latest() (result R, sent bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.result, r.count > 0
}

// questions returns the result that puts the handler's questions to the client.
func (r *reply[R]) questions() (result R, err error) {
	r.interviewMu.Lock()
	defer r.interviewMu.Unlock()
	if r.interview == nil {
		return result, interview.ErrNothingAsked
	}
	requests, state, err := r.interview.Close()
	if err != nil {
		return result, err
	}
	result = r.form.question(requests, state)
	room := r.reg.errorBudget()
	if errors.Is(room.Measure(result), budget.ErrExceeded) {
		return result, NewError(CodePayloadTooLarge, fmt.Sprintf("The question to the user is over the limit of %d bytes.", room.Limit))
	}
	return result, nil
}

// invoke runs a call in its caller's context.
func (m *mcpCall) invoke(ctx context.Context, call Call) (err error) {
	defer func() { m.endProgress(err) }()
	call.abilities = m
	if m.run != nil {
		return m.invokeInWorker(ctx, call)
	}
	call.Header = traceHeader(m.request)
	if m.http != nil {
		call.HTTPRequest = m.http.Request
	}
	caller, err := m.reg.callerContext(ctx, m.request, m)
	if err != nil {
		return m.refuseUnknownCaller(ctx, call, err)
	}
	if m.admission != nil {
		m.admission.caller = caller
	}
	err = m.endpoint.Invoke(caller, call)
	mayLackScopes := err != nil && call.Kind == KindTool && !m.endpoint.hides(err)
	if mayLackScopes && m.endpoint.challenge(caller) {
		// Clients read the body of an HTTP error only if it is a JSON-RPC error.
		return m.reg.protocolError(m.endpoint, err)
	}
	return err
}

// refuseUnknownCaller returns the error for a call whose context could not be made.
func (m *mcpCall) refuseUnknownCaller(ctx context.Context, call Call, err error) error {
	logRefusal(ctx, m.endpoint, call, err)
	if m.endpoint.canHide() {
		// With no identity to test, the error would give a hidden procedure away.
		return hiddenError{m.endpoint}
	}
	return err
}

func (m *mcpCall) called() *Endpoint { return m.endpoint }

func (m *mcpCall) hearsProgress() bool { return m.progress != nil || m.run != nil }

func (m *mcpCall) reportProgress(ctx context.Context, done, total float64, message string) {
	if !m.hearsProgress() {
		return
	}
	if m.run != nil {
		m.run.Report(done, total, issue.Clip(message, longestSummary))
		return
	}
	room := m.reg.errorBudget()
	if room.Check(message, message) != nil {
		message = issue.Clip(message, longestSummary)
	}
	m.progress.Report(ctx, done, total, message)
}

// endProgress cuts off a client that has stopped reading, if the call has failed.
// The result of one that succeeded waits for its client.
func (m *mcpCall) endProgress(err error) {
	stalled := m.progress.End()
	failed := err != nil && !errors.Is(err, ErrInputRequired) && !m.becomesTask(err)
	if stalled && failed && m.http != nil {
		m.http.Interrupt() // or the blocked write would hold the connection for good
	}
}

func (m *mcpCall) completing() (argument, prefix string, ok bool) {
	request, ok := m.request.(*mcp.CompleteRequest)
	if !ok {
		return "", "", false
	}
	return request.Params.Argument.Name, request.Params.Argument.Value, true
}

func (m *mcpCall) inputKey() (string, error) { return m.wrapperKey, m.unreadable }

func (m *mcpCall) resultLimit() int64 {
	if m.renderer != nil {
		return m.renderer.uncutLimit(m.renderer.limit)
	}
	return m.reg.opts.MaxResultBytes
}

func (m *mcpCall) beginStream() { m.streaming.Store(true) }

func (m *mcpCall) hasEnough() bool { return m.collector.isFull() }

func (m *mcpCall) emptyStreamError() error {
	if m.needsEvent {
		return returnedNothing()
	}
	return nil
}

func (m *mcpCall) takesAsItIs(err error) bool {
	return errorcode.Bare(err) != nil || m.becomesTask(err)
}

func metaOf(request mcp.Request) map[string]any {
	if !mcp.HasParams(request) {
		return nil
	}
	return request.GetParams().GetMeta()
}

// isModern reads the request's own _meta. The session's ProtocolVersion is what
// the client asked for, which may not be what it got.
func isModern(request mcp.Request) bool {
	revision, _ := metaOf(request)[mcp.MetaKeyProtocolVersion].(string)
	return revision >= modernRevision
}

// traceHeader returns the trace context in a request's _meta, as HTTP has it.
func traceHeader(request mcp.Request) http.Header {
	header := http.Header{}
	meta := metaOf(request)
	for _, name := range [...]string{"traceparent", "tracestate", "baggage"} {
		value, _ := meta[name].(string)
		if value != "" && !strings.ContainsFunc(value, unicode.IsControl) {
			header.Set(name, value)
		}
	}
	return header
}

func paramsOf(arguments map[string]string) url.Values {
	params := make(url.Values, len(arguments))
	for name, value := range arguments {
		params[name] = []string{value}
	}
	return params
}
