package mcproc

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/budget"
	"github.com/mcproc/mcproc/internal/errorcode"
	"github.com/mcproc/mcproc/internal/interview"
	"github.com/mcproc/mcproc/internal/progress"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/sdk"
)

// modernRevision is the first revision of the protocol with no handshake, and
// with structured content of any type.
const modernRevision = "2026-07-28"

// mcpCall is one MCP request on its way through an endpoint. It is the abilities
// that MCP has as a transport.
type mcpCall struct {
	reg      *registration
	request  mcp.Request
	endpoint *Endpoint
	progress *progress.Reporter

	// These are set for tools alone.
	wrapperKey string // the argument that holds an input which is not an object
	unwrapping error  // why that argument could not be read
	needsEvent bool   // an output schema is advertised, which nothing cannot fit

	streaming atomic.Bool

	// The interview is opened by the first question, so most calls never pay for it.
	interviewMu sync.Mutex
	interview   *interview.Interview
}

func (reg *registration) newCall(ctx context.Context, request mcp.Request, e *Endpoint) *mcpCall {
	return &mcpCall{reg: reg, request: request, endpoint: e, progress: progress.NewReporter(ctx, request)}
}

// A replyForm builds one kind of MCP result.
type replyForm[R any] struct {
	// render makes the result of an output or event.
	render func(ctx context.Context, v any, header http.Header) (R, error)
	// question makes a result that asks for input. It is nil if the protocol has none.
	question func(requests mcp.InputRequestMap, state string) R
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
	case err == nil && !sent:
		result, err = form.render(ctx, nil, reply.header)
	default:
		return result, err // Invoke has logged it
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
		return resultTooLarge(r.reg.opts.MaxResultBytes)
	}
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.result = result
	r.count++
	if r.progress != nil && r.streaming.Load() {
		r.progress.Report(float64(r.count), 0, r.summary(result))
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
	return r.form.question(requests, state), nil
}

// invoke runs a call in its caller's context.
func (m *mcpCall) invoke(ctx context.Context, call Call) error {
	defer m.progress.End()
	call.abilities = m
	call.Header = traceHeader(m.request)
	caller, err := m.reg.callerContext(ctx, m.request, m)
	if err == nil {
		return m.endpoint.Invoke(caller, call)
	}
	logRefusal(ctx, m.endpoint, call, err)
	if m.endpoint.canHide() {
		// With no identity to test, the error would give a hidden procedure away.
		return hiddenError{m.endpoint}
	}
	return err
}

func (m *mcpCall) called() *Endpoint { return m.endpoint }

func (m *mcpCall) reportProgress(done, total float64, message string) {
	m.progress.Report(done, total, message)
}

func (m *mcpCall) completing() (argument, prefix string, ok bool) {
	request, ok := m.request.(*mcp.CompleteRequest)
	if !ok {
		return "", "", false
	}
	return request.Params.Argument.Name, request.Params.Argument.Value, true
}

func (m *mcpCall) inputKey() (string, error) { return m.wrapperKey, m.unwrapping }

func (m *mcpCall) resultLimit() int64 { return m.reg.opts.MaxResultBytes }

func (m *mcpCall) beginStream() { m.streaming.Store(true) }

func (m *mcpCall) emptyStreamError() error {
	if m.needsEvent {
		return returnedNothing()
	}
	return nil
}

func (m *mcpCall) sendsUnmasked(err error) bool { return errorcode.Bare(err) != nil }

func (m *mcpCall) ask(ctx context.Context, q question) (json.RawMessage, error) {
	current, err := m.openInterview(ctx)
	if err != nil {
		return nil, err
	}
	switch answer, status := current.Answer(q.key); status {
	case interview.Accepted:
		return answer, nil
	case interview.Declined:
		return nil, ErrDeclined
	}
	if err := checkCanBeAsked(m.request); err != nil {
		return nil, err
	}
	current.Ask(q.key, q.message, q.form)
	return nil, ErrInputRequired
}

func (m *mcpCall) openInterview(ctx context.Context) (*interview.Interview, error) {
	m.interviewMu.Lock()
	defer m.interviewMu.Unlock()
	if m.interview != nil {
		return m.interview, nil
	}
	user := ""
	if token := auth.TokenInfoFromContext(ctx); token != nil {
		user = token.UserID
	}
	round, ok := interview.RoundOf(m.request, user)
	if !ok {
		return nil, cannotAsk("this kind of request takes no questions")
	}
	opened, err := interview.Open(m.reg.stateKey, round)
	if errors.Is(err, interview.ErrForged) || errors.Is(err, interview.ErrExpired) {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error() + "; repeat the call without it"}
	}
	m.interview = opened
	return opened, err
}

// checkCanBeAsked returns an error if the client cannot show its user a form.
func checkCanBeAsked(request mcp.Request) error {
	var capabilities *mcp.ClientCapabilities
	if declaring, ok := request.(interface {
		ClientCapabilities() *mcp.ClientCapabilities
	}); ok {
		capabilities = declaring.ClientCapabilities()
	}
	if capabilities == nil && !isModern(request) && sdk.OverHTTP(request.GetExtra()) {
		return cannotAsk("a client older than " + modernRevision + " needs a session for elicitation, and this server keeps none")
	}
	if !showsForms(capabilities) {
		return cannotAsk("the client does not support form elicitation")
	}
	return nil
}

func showsForms(c *mcp.ClientCapabilities) bool {
	if c == nil || c.Elicitation == nil {
		return false
	}
	// A client that names no mode is from when forms were the only one.
	return c.Elicitation.Form != nil || c.Elicitation.URL == nil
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
