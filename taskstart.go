package mcproc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/task"
)

// admission is a call on its way to becoming a task.
type admission struct {
	// extension is nil for a client that lacks the tasks extension.
	extension *taskRequest
	// caller is the context before any interceptor, as the run will start from there.
	caller   context.Context
	detached atomic.Bool
}

// admissionFor returns nil if a call of t runs inline.
func (reg *registration) admissionFor(ctx context.Context, t *tool, request mcp.Request) *admission {
	if !t.task.enabled {
		return nil
	}
	if shared := taskRequestIn(ctx, request); shared != nil && reg.offersTasks && declaresTasks(request) {
		return &admission{extension: shared}
	}
	if t.task.fallback == FallbackInline {
		return nil
	}
	return &admission{}
}

func (m *mcpCall) whyNotDetachable(ctx context.Context) error {
	if m.admission == nil {
		return nil
	}
	if m.admission.extension == nil && m.endpoint.task.fallback == FallbackRefuse {
		return m.lacks(tasksCapability, needsTasks())
	}
	user := UserFromContext(m.admission.caller)
	if UserFromContext(ctx) != user {
		return errors.New("mcproc: an interceptor or a handler named the user of a task, but none runs for a poll, " +
			"so the task could not be guarded; call WithUser in HTTP middleware or RegistrarOptions.Context")
	}
	if user == "" && m.reg.catalog.tasks.opts.Engine != nil {
		return NewError(CodeUnauthorized, "This call runs as a task, which needs a known user")
	}
	return nil
}

// detach only notes the wish. The task is made once the interceptors have let the
// error through, so none is left behind by a call that fails after all.
func (m *mcpCall) detach(ctx context.Context) error {
	if m.admission == nil {
		return nil
	}
	if err := m.whyNotDetachable(ctx); err != nil {
		return err
	}
	m.admission.detached.Store(true)
	return ErrDetached
}

// becomesTask reports whether a call that ended with err goes on in a worker.
func (m *mcpCall) becomesTask(err error) bool {
	return m.admission != nil && m.admission.detached.Load() && errors.Is(err, ErrDetached)
}

// startTask stores the task of a detached call, and returns what its client gets.
func (m *mcpCall) startTask(ctx context.Context, t *tool, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	desk := m.reg.catalog.tasks
	started := m.newTask(t, request)
	err := desk.store.Create(m.origin(), started, desk.opts.MaxPerUser)
	if errors.Is(err, task.ErrQuota) {
		return nil, NewError(CodeTooManyRequests, fmt.Sprintf(
			"There are too many unfinished tasks: the limit is %d, or fewer if their arguments are large. "+
				"Wait for one to end, or cancel one.", desk.opts.MaxPerUser))
	}
	if err != nil {
		return nil, desk.explain(ctx, err)
	}
	if m.admission.extension != nil {
		return m.handOver(ctx, started)
	}
	return m.awaitFirst(ctx, started)
}

// handOver gives a new task to a client that has the extension.
func (m *mcpCall) handOver(ctx context.Context, started task.Task) (*mcp.CallToolResult, error) {
	if ctx.Err() != nil {
		return nil, m.abandon(ctx, started)
	}
	m.admission.extension.handle = started.Handle()
	return textResult("The call goes on as a task."), nil // only middleware sees this
}

// awaitFirst holds the call of a polling client, in case its new task ends soon.
func (m *mcpCall) awaitFirst(ctx context.Context, started task.Task) (*mcp.CallToolResult, error) {
	latest, err := m.await(ctx, started)
	if err != nil {
		// The task has expired. This client never had its id, so "no such task" would mislead.
		return nil, NewError(CodeTimeout, "The call was stopped at its time limit. It may have had its effect, so check before you repeat it.")
	}
	if ctx.Err() != nil {
		return nil, m.abandon(ctx, latest)
	}
	if latest.IsFinished() {
		m.reg.catalog.tasks.discard(ctx, latest) // the client gets the result in place of the id
	}
	return m.pollResult(ctx, latest)
}

// abandon ends a task whose client has left without the id.
func (m *mcpCall) abandon(ctx context.Context, t task.Task) error {
	m.reg.catalog.tasks.discard(ctx, t)
	return &Error{Code: CodeClientClosedRequest, Err: ctx.Err()}
}

func (m *mcpCall) newTask(t *tool, request *mcp.CallToolRequest) task.Task {
	caller := m.admission.caller
	// The arguments are stored as they were sent, since the interceptors run again.
	made := task.New(t.definition.Name, UserFromContext(caller), request.Params.Arguments, cmp.Or(t.task.ttl, defaultTaskTTL))
	scopes, _ := scopesIn(caller)
	made.Scopes = slices.Clone(scopes)
	if m.canAsk() {
		made.Forms = revisionOf(request)
	}
	m.interviewMu.Lock()
	defer m.interviewMu.Unlock()
	if m.interview != nil {
		made.Answers = m.interview.Answers()
	}
	return made
}

// discard ends a task whose id nobody knows. If that fails, it expires like any other.
func (d *taskDesk) discard(ctx context.Context, t task.Task) {
	_, _ = d.store.Change(context.WithoutCancel(ctx), t, (*task.Task).Discard)
}
