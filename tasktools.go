package mcproc

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/mcphttp"
	"github.com/mcproc/mcproc/internal/progress"
	"github.com/mcproc/mcproc/internal/sdk"
	"github.com/mcproc/mcproc/internal/task"
)

// This file serves tasks to all other clients, through two tools that a model calls.

type taskArguments struct {
	ID string `json:"id" jsonschema:"description=The id of the task."`
}

func (d *taskDesk) resultTool() string { return d.opts.Prefix + "task_result" }
func (d *taskDesk) cancelTool() string { return d.opts.Prefix + "task_cancel" }

func (l *loader) loadTaskTools(ctx context.Context, opts *RegistrarOptions) {
	load := func(definition Tool, act taskAction) {
		contract := NewContract[taskArguments, *mcp.CallToolResult](definition, Visible(l.tasks.listsTools))
		l.loadBuiltin(ctx, opts, contract, "TaskOptions.Prefix", act.serve)
	}
	load(Tool{
		Name:        l.tasks.resultTool(),
		Description: "Wait for the result of a call that goes on as a task. If it is still running then, call this again.",
		ReadOnly:    new(true),
		OpenWorld:   new(false),
	}, (*mcpCall).resultOfTask)
	load(Tool{
		Name:        l.tasks.cancelTool(),
		Description: "Stop a call that goes on as a task. What it has done so far is not undone.",
		Destructive: new(true),
		Idempotent:  new(true),
		OpenWorld:   new(false),
	}, (*mcpCall).cancelTask)
}

// peers returns the other registrations on a request's server whose task tools have
// d's names. The server keeps one tool of a name, which must then serve them all.
func (d *taskDesk) peers(ctx context.Context, request mcp.Request) []passage {
	shared := taskRequestIn(ctx, request)
	if shared == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(shared.passed), func(p passage) bool {
		other := p.reg.catalog.tasks
		return other == d || other.opts.Prefix != d.opts.Prefix
	})
}

// listsTools reports whether a caller's list has a tool that polls.
func (d *taskDesk) listsTools(caller context.Context, _ *Endpoint) bool {
	polls := func(desk *taskDesk, caller context.Context) bool {
		return slices.ContainsFunc(desk.polling, func(t *tool) bool { return t.listedFor(caller, true) })
	}
	request, _ := RequestFromContext(caller)
	return polls(d, caller) || slices.ContainsFunc(d.peers(caller, request), func(p passage) bool {
		caller, err := p.reg.callerContext(p.ctx, request, nil)
		return err == nil && polls(p.reg.catalog.tasks, caller)
	})
}

// A taskAction is what one of the two tools does with a task that its caller may use.
type taskAction func(m *mcpCall, ctx context.Context, found task.Task) (*mcp.CallToolResult, error)

func (act taskAction) serve(ctx context.Context, reg *registration, t *tool, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	admitted, refusal := reg.admittingPeers(ctx, request)
	if len(admitted) == 0 {
		return nil, cmp.Or(refusal, sdk.UnknownFeature("tool", request.Params.Name))
	}
	in, err := builtinInput[taskArguments](ctx, t, request.Params.Arguments)
	if err != nil {
		return nil, err
	}
	id := strings.ToUpper(strings.TrimSpace(in.ID))
	for _, p := range admitted {
		desk := p.reg.catalog.tasks
		found, err := desk.find(p.ctx, id)
		if errors.Is(err, task.ErrUnknown) {
			continue
		}
		if err != nil {
			return nil, desk.explain(ctx, err)
		}
		return act(&mcpCall{reg: p.reg, request: request, endpoint: t.Endpoint, http: mcphttp.Of(ctx, request)}, ctx, found)
	}
	// The task may be that of a registrar which refused the caller.
	return nil, cmp.Or(refusal, reg.catalog.tasks.explain(ctx, task.ErrUnknown))
}

// admittingPeers returns those of reg and its peers that show the caller a tool that polls,
// each with the caller's context as it sees that. It also returns the first refusal.
func (reg *registration) admittingPeers(ctx context.Context, request mcp.Request) (admitted []passage, refusal error) {
	for _, p := range append([]passage{{reg, ctx}}, reg.catalog.tasks.peers(ctx, request)...) {
		caller, visible, err := p.reg.pollingCaller(p.ctx, request)
		if visible {
			admitted = append(admitted, passage{p.reg, caller})
		}
		refusal = cmp.Or(refusal, err)
	}
	return admitted, refusal
}

// pollingCaller returns a request's caller, and whether a tool that polls is visible to it.
func (reg *registration) pollingCaller(ctx context.Context, request mcp.Request) (_ context.Context, visible bool, _ error) {
	polling := reg.catalog.tasks.polling
	caller, err := reg.callerContext(ctx, request, nil)
	if err == nil {
		return caller, slices.ContainsFunc(polling, func(t *tool) bool { return t.Visible(caller) }), nil
	}
	logRefusal(ctx, noEndpoint(reg.opts.Logger), Call{Kind: KindTool}, err)
	if slices.ContainsFunc(polling, func(t *tool) bool { return !t.canHide() }) {
		return nil, false, err
	}
	return nil, false, nil // with no identity to test, the error would give a hidden tool away
}

func (m *mcpCall) cancelTask(ctx context.Context, found task.Task) (*mcp.CallToolResult, error) {
	desk := m.reg.catalog.tasks
	found, err := desk.store.Change(ctx, found, (*task.Task).Cancel)
	if err != nil {
		return nil, desk.explain(ctx, err)
	}
	if found.Status == task.Cancelled {
		return textResult("The task is cancelled. What it had done so far is not undone."), nil
	}
	return textResult("The task had already ended. Call " + desk.resultTool() + " for its result."), nil
}

func (m *mcpCall) resultOfTask(ctx context.Context, found task.Task) (*mcp.CallToolResult, error) {
	desk := m.reg.catalog.tasks
	found, err := desk.answer(ctx, found, responsesIn(m.request))
	if err == nil {
		found, err = m.await(ctx, found)
	}
	if err != nil {
		return nil, desk.explain(ctx, err)
	}
	if found.Status != task.InputRequired {
		return m.pollResult(ctx, found)
	}
	if err := m.prepareToAsk(); err != nil {
		return nil, m.asMissingCapability(err)
	}
	return &mcp.CallToolResult{InputRequests: found.InputRequests()}, nil
}

// responsesIn returns the answers in a call that the client has repeated.
func responsesIn(request mcp.Request) map[string]json.RawMessage {
	responses := map[string]json.RawMessage{}
	if params, ok := request.GetParams().(*mcp.CallToolParamsRaw); ok {
		for key, response := range params.InputResponses {
			responses[key], _ = json.Marshal(response) // it was JSON a moment ago
		}
	}
	return responses
}

// await holds a call while its task works, for TaskOptions.Wait at most, and passes the
// task's progress on.
func (m *mcpCall) await(ctx context.Context, t task.Task) (task.Task, error) {
	desk := m.reg.catalog.tasks
	reporter := progress.NewReporter(ctx, m.request)
	defer reporter.End()
	ctx, cancel := context.WithTimeout(ctx, desk.opts.Wait)
	defer cancel()
	if m.http != nil && desk.opts.Engine != nil {
		defer m.http.AtShutdown(cancel)() // another replica can take the next poll
	}
	return desk.store.Await(ctx, t, func(seen task.Task) {
		if now := seen.Progress; now != (task.Progress{}) {
			reporter.Report(ctx, now.Done, now.Total, now.Message)
		}
	})
}

// pollResult is what a polling client gets for a task, short of a question.
func (m *mcpCall) pollResult(ctx context.Context, t task.Task) (*mcp.CallToolResult, error) {
	desk := m.reg.catalog.tasks
	switch {
	case !t.IsFinished():
		return desk.pending(t), nil
	case t.Status == task.Cancelled:
		return nil, NewError(CodeClientClosedRequest, "The task was cancelled. What it had done so far is not undone.")
	case t.Interrupted:
		return nil, NewError(CodeInternal, t.Failure().Message) // as a result, since the model must read it
	case t.Status == task.Failed && t.Failure().Code == mcp.CodeMissingRequiredClientCapabilities && !isModern(m.request):
		return nil, NewError(CodePreconditionFailed, t.Failure().Message) // as an older client gets it inline
	case t.Status == task.Failed:
		return nil, t.Failure()
	}
	result, err := t.ToolResult()
	if err != nil {
		return nil, desk.explain(ctx, err)
	}
	if data, ok := result.StructuredContent.(json.RawMessage); ok && !isModern(m.request) && data[0] != '{' {
		result.StructuredContent = wrapped(data)
	}
	return result, nil
}

// pending tells a model how to go on. It is no error, or the model would repeat the call.
func (d *taskDesk) pending(t task.Task) *mcp.CallToolResult {
	text := fmt.Sprintf(`The call is still running, as a task. Do not repeat it. `+
		`Call %s with {"id":%q} to wait for its result, or %s to stop it.`, d.resultTool(), t.ID, d.cancelTool())
	if t.Status == task.InputRequired {
		text = fmt.Sprintf(`The call goes on as a task, which has a question for the user. Do not repeat it. `+
			`Call %s with {"id":%q} to ask and wait for the result, or %s to stop it.`, d.resultTool(), t.ID, d.cancelTool())
	}
	if t.Progress.Message != "" {
		text += "\nProgress: " + t.Progress.Message
	}
	result := textResult(text)
	result.Meta = mcp.Meta{task.PendingKey: task.Pending{ID: t.ID, ResultTool: d.resultTool()}}
	return result
}
