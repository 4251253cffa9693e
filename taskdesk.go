package mcproc

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/task"
)

const (
	defaultTaskTTL      = 24 * time.Hour
	defaultTaskWait     = 25 * time.Second
	defaultTasksPerUser = 100
)

// taskDesk is a registrar's tasks, whichever of its servers took them in.
type taskDesk struct {
	opts  TaskOptions // with the defaults filled in
	store *task.Store
	// worker stands for the registrar in a run, which belongs to no server.
	worker *registration

	polling []*tool // those with FallbackPoll
}

// loadTasks gives the catalog a desk, unless it has no use for one.
func (l *loader) loadTasks(ctx context.Context, opts *RegistrarOptions) {
	settings := *cmp.Or(opts.Tasks, &TaskOptions{})
	l.mistakes = append(l.mistakes, settings.mistakes()...)
	// An engine may hold tasks of a tool that is no longer a Task.
	if settings.Engine == nil && !slices.ContainsFunc(l.tools, func(t *tool) bool { return t.task.enabled }) {
		return
	}
	settings.Wait = cmp.Or(settings.Wait, defaultTaskWait)
	settings.MaxPerUser = cmp.Or(settings.MaxPerUser, defaultTasksPerUser)

	desk := &taskDesk{opts: settings, worker: &registration{opts: opts, catalog: l.catalog}}
	if settings.Engine == nil {
		desk.store = task.NewStore(task.NewMemory(task.MemoryLimit, desk.run))
	} else {
		desk.store = task.NewStore(userEngine{settings.Engine})
	}
	for _, t := range l.tools {
		if t.task.polls() {
			desk.polling = append(desk.polling, t)
		}
	}
	l.tasks = desk
	if len(desk.polling) > 0 {
		l.loadTaskTools(ctx, opts)
	}
}

func (o *TaskOptions) mistakes() (mistakes []error) {
	note := func(isWrong bool, text string) {
		if isWrong {
			mistakes = append(mistakes, errors.New("mcproc: TaskOptions."+text))
		}
	}
	note(o.Engine != nil && isNil(o.Engine), "Engine is a nil pointer; give an engine, or leave the field out")
	note(o.Engine != nil && o.Resume == nil, "Resume is required with an Engine, to rebuild a caller's context from the user's id")
	note(o.Wait < 0, "Wait is negative; give a positive one, or none")
	note(o.MaxPerUser < 0, "MaxPerUser is negative; give a positive one, or none")
	return mistakes
}

// find returns a task that the caller may use. For another's task, and
// one of a hidden tool, the error is [task.ErrUnknown].
func (d *taskDesk) find(caller context.Context, id string) (task.Task, error) {
	found, err := d.store.Get(caller, id)
	if err != nil {
		return task.Task{}, err
	}
	t := d.worker.catalog.toolsByName[found.Tool]
	isAnothers := found.User != "" && found.User != UserFromContext(caller)
	if t == nil || isAnothers || !t.Visible(caller) {
		return task.Task{}, task.ErrUnknown
	}
	err = t.checkScopes(caller)
	if err != nil && t.challenge(caller) {
		return task.Task{}, d.worker.protocolError(t.Endpoint, err)
	}
	return found, err
}

// answer gives a task the responses to its open questions, and ignores all others.
func (d *taskDesk) answer(ctx context.Context, t task.Task, responses map[string]json.RawMessage) (task.Task, error) {
	answers, err := t.AnswersIn(responses)
	if err != nil {
		return task.Task{}, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
	}
	return d.store.Change(ctx, t, func(t *task.Task) bool { return t.Answer(answers) })
}

// explain turns an error of the store into one for the caller, and logs its cause.
func (d *taskDesk) explain(ctx context.Context, err error) error {
	switch err.(type) { //nolint:errorlint // what an engine wraps in its errors is not for the caller
	case *Error, *jsonrpc.Error:
		return err
	}
	if errors.Is(err, task.ErrUnknown) {
		return NewError(CodeNotFound, "There is no such task. Check the id; a task is also forgotten some time after its call.")
	}
	if ctx.Err() != nil {
		return &Error{Code: CodeClientClosedRequest, Err: err}
	}
	failure := &Error{Code: CodeServiceUnavailable, Message: "The store of tasks cannot be used now. Try again later.", Err: err}
	noEndpoint(d.worker.opts.Logger).logFailure(ctx, Call{Kind: KindTask}, failure)
	return failure
}

// taskRequest is what the registrars of one server share about one request.
type taskRequest struct {
	request mcp.Request
	// passed holds the registrations with tasks that the request has come through.
	passed []passage
	// handle is set by a call that became a task. A tool's handler in the SDK cannot
	// return it, so middleware puts it in the place of the result.
	handle *task.Report
}

// passage is a registration, and the context in which it got a request.
type passage struct {
	reg *registration
	ctx context.Context
}

type taskRequestKey struct{}

// taskRequestIn returns nil unless middleware has noted this very request. A context
// may stem from another call.
func taskRequestIn(ctx context.Context, request mcp.Request) *taskRequest {
	shared, _ := ctx.Value(taskRequestKey{}).(*taskRequest)
	if shared == nil || shared.request.GetSession() != request.GetSession() || shared.request.GetID() != request.GetID() {
		return nil
	}
	return shared
}

// noteRequest records that a request has come through reg, if that has tasks.
func (reg *registration) noteRequest(ctx context.Context, request mcp.Request) context.Context {
	if reg.catalog.tasks == nil {
		return ctx
	}
	shared := taskRequestIn(ctx, request)
	if shared == nil {
		shared = &taskRequest{request: request}
		ctx = context.WithValue(ctx, taskRequestKey{}, shared)
	}
	if !slices.ContainsFunc(shared.passed, func(p passage) bool { return p.reg == reg }) {
		shared.passed = append(shared.passed, passage{reg, ctx})
	}
	return ctx
}
