package mcproc

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/interview"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/sdk"
	"github.com/mcproc/mcproc/internal/task"
)

// run is what a worker does for a task that is due.
func (d *taskDesk) run(ctx context.Context, id string) error {
	return d.store.Run(ctx, id, d.prepare)
}

// prepare returns an error if the run must be put off.
func (d *taskDesk) prepare(ctx context.Context, due task.Task) (task.Work, error) {
	t := d.worker.catalog.toolsByName[due.Tool]
	if t == nil {
		// During a rolling upgrade, another replica may have it.
		return task.Work{}, fmt.Errorf("mcproc: a task is for the tool %q, which this registrar does not have", due.Tool)
	}
	resumed, refusal := d.resume(ctx, due)
	if refusal != nil && t.PublicError(refusal).Code == CodeServiceUnavailable {
		return task.Work{}, fmt.Errorf("mcproc: TaskOptions.Resume: %w", refusal)
	}
	hints := t.definition.Annotations
	return task.Work{
		Repeatable: hints != nil && (hints.ReadOnlyHint || hints.IdempotentHint),
		Do: func(ctx context.Context, run *task.Run) task.Outcome {
			if refusal != nil {
				t.logFailure(ctx, Call{Kind: KindTask}, refusal)
				return d.outcome(ctx, t, nil, refusal)
			}
			// Whatever Resume derived its context from, a cancel must reach the handler.
			caller, cancel := context.WithCancel(context.WithoutCancel(resumed))
			defer cancel()
			defer context.AfterFunc(ctx, cancel)()

			m := &mcpCall{reg: d.worker, endpoint: t.Endpoint, run: run, interview: interview.Resume(run.Answers)}
			result, err := m.runTool(caller, t, run.Input)
			return d.outcome(ctx, t, result, err)
		},
	}, nil
}

// resume returns the context in which guards and handlers see a run.
func (d *taskDesk) resume(ctx context.Context, due task.Task) (_ context.Context, err error) {
	if d.opts.Engine == nil {
		return ctx, nil // it stems from the call's origin
	}
	defer safe.Recover(&err)
	ctx, err = d.opts.Resume(WithUser(ctx, due.User), due.User)
	if err != nil {
		return nil, err
	}
	if ctx == nil {
		return nil, errors.New("mcproc: TaskOptions.Resume returned a nil context")
	}
	granted, _ := scopesIn(ctx)
	kept := slices.DeleteFunc(slices.Clone(due.Scopes), func(scope string) bool { return !slices.Contains(granted, scope) })
	if token := auth.TokenInfoFromContext(ctx); token != nil {
		narrowed := *token
		narrowed.Scopes = kept
		ctx = context.WithValue(ctx, sdk.TokenKey, &narrowed)
	}
	return WithScopes(WithUser(ctx, due.User), kept...), nil
}

// outcome returns what is stored of a run that gave result, or else err.
func (d *taskDesk) outcome(ctx context.Context, t *tool, result *mcp.CallToolResult, err error) task.Outcome {
	var failure *jsonrpc.Error
	if err != nil {
		result, err = d.worker.toolFailure(t.Endpoint, err)
		failure, _ = errors.AsType[*jsonrpc.Error](err)
	}
	outcome, err := task.OutcomeOf(result, failure)
	if err != nil {
		t.logFailure(ctx, Call{Kind: KindTask}, err)
		return d.outcome(ctx, t, nil, NewError(CodeInternal, ""))
	}
	return outcome
}

// invokeInWorker runs a task's call. ctx is its caller's already.
func (m *mcpCall) invokeInWorker(ctx context.Context, call Call) error {
	call.Kind = KindTask
	if from, ok := ctx.Value(originKey{}).(*origin); ok && m.reg.catalog.tasks.opts.Engine == nil {
		call.Header = from.header.Clone()
		call.HTTPRequest = from.httpRequest
	}
	return m.endpoint.Invoke(ctx, call)
}
