package mcproc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/budget"
	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/errorcode"
	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/wellformed"
)

// toolFailure is how a tool fails: as a result, which the model can read.
func (reg *registration) toolFailure(e *Endpoint, err error) (*mcp.CallToolResult, error) {
	if bare := errorcode.Bare(err); bare != nil {
		return nil, reg.protocolError(e, bare)
	}
	_, data := reg.errorWithinLimit(e, err)
	// It has no structured content, which clients check against the schema even here.
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: string(data)}}}, nil
}

// protocolError is how all but tools fail.
func (reg *registration) protocolError(e *Endpoint, err error) *jsonrpc.Error {
	if bare := errorcode.Bare(err); bare != nil {
		room := reg.errorBudget()
		if room.Check(bare, bare.Message, string(bare.Data)) == nil {
			return &jsonrpc.Error{Code: bare.Code, Message: bare.Message, Data: wellformed.JSON(bare.Data)}
		}
		err = errorTooLarge(fmt.Sprint(bare.Code), room.Limit)
	}
	public, data := reg.errorWithinLimit(e, err)
	return &jsonrpc.Error{Code: errorcode.JSONRPC(string(public.Code)), Message: public.Message, Data: data}
}

// resourceError adds the URI to the data, where the protocol has it.
func (reg *registration) resourceError(e *Endpoint, err error, uri string) *jsonrpc.Error {
	failure := reg.protocolError(e, err)
	if errorcode.Bare(err) == nil {
		const longestURI = 8 << 10 // it is the caller's, and may fill a whole request
		failure.Data = schemadoc.Parse(failure.Data).With("uri", schemadoc.String(issue.Clip(uri, longestURI))).JSON()
	}
	return failure
}

// listError logs and masks an error that belongs to no procedure.
func (reg *registration) listError(ctx context.Context, err error) error {
	nobody := noEndpoint(reg.opts.Logger)
	logRefusal(ctx, nobody, Call{Kind: KindTool}, err)
	return reg.protocolError(nobody, err)
}

// logRefusal logs an error that arose before Invoke, which logs all later ones.
func logRefusal(ctx context.Context, e *Endpoint, call Call, err error) {
	if errorcode.Bare(err) == nil {
		e.logFailure(ctx, call, err)
	}
}

// errorWithinLimit returns the public form of err and its JSON, or those of a
// replacement if it is too large to send.
func (reg *registration) errorWithinLimit(e *Endpoint, err error) (*Error, []byte) {
	room := reg.errorBudget()
	public := e.PublicError(err)
	data, err := e.marshal(public, codec.Encoding{Limit: room.Limit})
	if err != nil && !errors.Is(err, budget.ErrExceeded) {
		public = e.PublicError(err) // the data was encoded a moment ago, but by the user's code
		return public, e.errorJSON(public)
	}
	// A tool sends the JSON inside a string; the others send the message twice.
	if err == nil {
		text := string(data) + public.Message
		if room.Check(text, text) == nil {
			return public, data
		}
	}
	public = e.PublicError(errorTooLarge(string(public.Code), room.Limit))
	return public, e.errorJSON(public)
}

// errorBudget holds errors, questions and progress to the limit on results. Small
// ones always pass, so that a low limit cannot hide the advice on bad input.
func (reg *registration) errorBudget() budget.Budget {
	const alwaysSent = 1 << 20
	return budget.Budget{Limit: max(reg.opts.MaxResultBytes, alwaysSent)}
}

func errorTooLarge(code string, limit int64) error {
	const longestCode = 100
	return NewError(CodePayloadTooLarge, fmt.Sprintf(
		"The call failed with %s, but the error is over the limit of %d bytes. Narrow the call.",
		issue.Clip(code, longestCode), limit))
}

func (m *mcpCall) tooLarge() error {
	if m.isCollecting() {
		m.collector.skip() // the result ends before this event
		return nil
	}
	limit, advice := m.reg.opts.MaxResultBytes, "add a filter, or ask for fewer items"
	if m.renderer != nil {
		limit = m.renderer.limit
		if m.renderer.selector != nil {
			advice = `name only the parts that you need in the argument "fields", ` + advice
		}
	}
	return NewError(CodePayloadTooLarge, fmt.Sprintf(
		"The call ran, but its result is over the limit of %d bytes. Narrow the call: %s.", limit, advice))
}

// lack is the refusal of a call whose client lacks a capability.
type lack struct {
	capabilities string // the JSON of what it needs
	refusal      *Error
}

// lacks returns refusal, and notes why it was made.
func (m *mcpCall) lacks(capabilities string, refusal *Error) error {
	m.lacking.Store(&lack{capabilities, refusal})
	return refusal
}

// asMissingCapability returns the protocol's own error if a call has failed for what
// its client lacks. It passes any other error on.
func (m *mcpCall) asMissingCapability(err error) error {
	lacking := m.lacking.Load()
	if lacking == nil {
		return err
	}
	if outermost, _ := errors.AsType[*Error](err); outermost != lacking.refusal {
		return err // the handler went on, or an interceptor chose another error
	}
	return m.reg.missingCapability(m.endpoint, *lacking)
}

func (reg *registration) missingCapability(e *Endpoint, lacking lack) *jsonrpc.Error {
	failure := reg.protocolError(e, lacking.refusal)
	failure.Code = mcp.CodeMissingRequiredClientCapabilities
	failure.Data = schemadoc.Parse(failure.Data).With("requiredCapabilities", json.RawMessage(lacking.capabilities)).JSON()
	return failure
}
