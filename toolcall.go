package mcproc

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/args"
	"github.com/mcproc/mcproc/internal/progress"
	"github.com/mcproc/mcproc/internal/sdk"
)

// passCall is the middleware's part in a tools/call.
func (reg *registration) passCall(ctx context.Context, method string, request *mcp.CallToolRequest) (mcp.Result, error) {
	ctx = reg.noteRequest(ctx, request)
	result, err := reg.next(progress.AcrossRuns(ctx, request), method, request)
	if err != nil || !reg.offersTasks {
		return result, err
	}
	return withHandle(ctx, request, result), nil
}

// callTool is the SDK's handler for t.
func (reg *registration) callTool(ctx context.Context, t *tool, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	serve := t.builtin
	if serve == nil {
		serve = callProcedure
	}
	result, err := serve(ctx, reg, t, request)
	if t.hides(err) {
		return nil, sdk.UnknownFeature("tool", request.Params.Name)
	}
	if err != nil {
		return reg.toolFailure(t.Endpoint, err)
	}
	return result, nil
}

func callProcedure(ctx context.Context, reg *registration, t *tool, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	m := reg.newCall(ctx, request, t.Endpoint)
	m.admission = reg.admissionFor(ctx, t, request)
	result, err := m.runTool(ctx, t, request.Params.Arguments)
	if m.becomesTask(err) {
		return m.startTask(ctx, t, request)
	}
	return result, err
}

// runTool invokes t's endpoint, for a client or in a worker.
func (m *mcpCall) runTool(ctx context.Context, t *tool, arguments json.RawMessage) (*mcp.CallToolResult, error) {
	call := Call{Kind: KindTool, Name: t.definition.Name, Input: arguments}
	m.needsEvent = t.output != nil
	renderer := &toolRenderer{
		tool:  t,
		limit: cmp.Or(t.tool.MaxResultBytes, m.reg.opts.MaxResultBytes),
		// A task's result is stored in the modern form, as nobody knows who will read it.
		modern: m.run != nil || isModern(m.request),
	}
	m.renderer = renderer
	if t.selector != nil {
		call.Input, renderer.selection, m.unreadable = t.selector.take(call.Input)
	}
	if t.wrapsInput && m.unreadable == nil {
		m.wrapperKey = args.WrapperKey
		call.Input, m.unreadable = t.reflected().decoder.Unwrap(call.Input)
	}
	form := replyForm[*mcp.CallToolResult]{
		render:  renderer.render,
		summary: summarize,
		question: func(requests mcp.InputRequestMap, state string) *mcp.CallToolResult {
			return &mcp.CallToolResult{InputRequests: requests, RequestState: state}
		},
	}
	if t.collect > 0 {
		form = m.collecting(form, *renderer)
	}
	return serve(ctx, m, call, form)
}
