package mcproc

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/interview"
	"github.com/mcproc/mcproc/internal/schema"
	"github.com/mcproc/mcproc/internal/sdk"
)

func (m *mcpCall) canAsk() bool { return m.whyNotAskable() == nil }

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
	if err := m.prepareToAsk(); err != nil {
		return nil, err
	}
	form, err := schema.Form(q.schema, m.formRevision())
	if err != nil {
		return nil, cannotAsk(err.Error())
	}
	message, err := q.message()
	if err != nil {
		return nil, err
	}
	current.Ask(q.key, message, form)
	return nil, ErrInputRequired
}

// prepareToAsk returns an error if the client cannot be asked.
func (m *mcpCall) prepareToAsk() error {
	refusal := m.whyNotAskable()
	switch {
	case refusal != nil && (m.run != nil || isModern(m.request)):
		return m.lacks(`{"elicitation":{"form":{}}}`, refusal)
	case refusal != nil:
		return refusal
	case m.run == nil && !isModern(m.request):
		m.reg.uncheckAnswers.Do(func() { m.reg.server.AddSendingMiddleware(sdk.LeaveAnswersUnchecked) })
	}
	return nil
}

// formRevision returns the revision of the protocol whose forms the client can show.
func (m *mcpCall) formRevision() string {
	if m.run != nil {
		return m.run.Forms
	}
	return revisionOf(m.request)
}

func (m *mcpCall) openInterview(ctx context.Context) (*interview.Interview, error) {
	m.interviewMu.Lock()
	defer m.interviewMu.Unlock()
	if m.interview != nil {
		return m.interview, nil
	}
	round, ok := interview.RoundOf(m.request, UserFromContext(ctx))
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

// whyNotAskable returns nil if the client can show its user a form.
func (m *mcpCall) whyNotAskable() *Error {
	if m.run != nil {
		if m.run.Forms == "" {
			return cannotAsk("the client that started the task could not be sent a form")
		}
		return nil
	}
	capabilities := capabilitiesOf(m.request)
	// Such a client is sent the question while its call waits.
	askedMidCall := !isModern(m.request) && sdk.OverHTTP(m.request.GetExtra())
	switch {
	case askedMidCall && capabilities == nil:
		return cannotAsk("a client older than " + modernRevision + " needs a session for elicitation, and this server keeps none")
	case !showsForms(capabilities):
		return cannotAsk("the client does not support form elicitation")
	case askedMidCall && m.http != nil && m.http.LosesEvents():
		return cannotAsk("the request's Accept header does not admit text/event-stream")
	}
	return nil
}

func capabilitiesOf(request mcp.Request) *mcp.ClientCapabilities {
	declaring, ok := request.(interface {
		ClientCapabilities() *mcp.ClientCapabilities
	})
	if !ok {
		return nil
	}
	return declaring.ClientCapabilities()
}

func showsForms(c *mcp.ClientCapabilities) bool {
	if c == nil || c.Elicitation == nil {
		return false
	}
	// A client that names no mode is from when forms were the only one.
	return c.Elicitation.Form != nil || c.Elicitation.URL == nil
}

// revisionOf returns the revision that a client speaks, or a later one that it knows.
func revisionOf(request mcp.Request) string {
	session, ok := request.GetSession().(*mcp.ServerSession)
	if isModern(request) || !ok || session.InitializeParams() == nil {
		return modernRevision
	}
	return session.InitializeParams().ProtocolVersion
}
