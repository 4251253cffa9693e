package mcproc

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Task is an [Option] for a tool that takes longer than the minute for which hosts wait:
//
//	mcproc.NewProcedure(reports.Build, mcproc.Task{})
//
// A call is admitted once it has passed the guards, the input check and [Confirm]. It
// then runs in a worker. Interceptors see the admission as [KindTool], and the run as
// [KindTask]. [TaskOptions] say where tasks are kept.
//
// A client that declares the protocol's tasks extension gets a task to poll. Fallback
// says what any other gets. Over REST and RPC, and as a resource or prompt, the
// procedure runs inline.
type Task struct {
	_ [0]func()

	// Fallback says how to serve a client that lacks the tasks extension. If neither
	// this nor a group above sets it, it is [FallbackPoll].
	Fallback TaskFallback
	// Manual leaves it to the handler to call [Detach], so that it can answer quick
	// calls at once, or ask the user first. Write new(true).
	Manual *bool
	// TTL is how long a task and its result are kept, from the call on. A run that
	// is still going then is cancelled. The default is 24 hours.
	TTL time.Duration
}

// A TaskFallback says how a [Task] serves a client that lacks the tasks extension.
type TaskFallback string

// The fallbacks.
const (
	// FallbackPoll sends the result if it comes within [TaskOptions].Wait. Otherwise it
	// sends a text that has the model call the tool task_result, or task_cancel. Since
	// that text fits no output schema, the tool advertises none.
	FallbackPoll TaskFallback = "poll"
	// FallbackInline makes it an ordinary call.
	FallbackInline TaskFallback = "inline"
	// FallbackRefuse gives the protocol's error for a missing capability, -32021.
	FallbackRefuse TaskFallback = "refuse"
)

func (t Task) apply(c *config) error {
	switch t.Fallback {
	case "", FallbackPoll, FallbackInline, FallbackRefuse:
	default:
		return fmt.Errorf("Task.Fallback is %q; use FallbackPoll, FallbackInline or FallbackRefuse", t.Fallback)
	}
	if t.TTL < 0 {
		return fmt.Errorf("Task.TTL is %v; give a positive one, or none", t.TTL)
	}
	c.task.enabled = true
	override(&c.task.fallback, t.Fallback)
	overrideFlag(&c.task.manual, t.Manual)
	override(&c.task.ttl, t.TTL)
	return nil
}

// taskRule is the Task options, merged.
type taskRule struct {
	enabled  bool
	fallback TaskFallback
	manual   *bool
	ttl      time.Duration
}

func (r taskRule) detachesItself() bool { return r.enabled && !isSet(r.manual) }

func (r taskRule) polls() bool { return r.enabled && (r.fallback == "" || r.fallback == FallbackPoll) }

// ErrDetached is returned by [Detach] if the call is to go on as a task. The handler
// returns it, and runs again in a worker. It is not a failure.
var ErrDetached = errors.New("mcproc: the call goes on as a task")

// Detach moves the call of a [Task] with Manual to a worker. It works like [Ask]: the
// handler returns its error, and then runs again from the top, so detach before any
// side effect. In the worker Detach returns nil, as it does wherever the call runs inline.
//
//	if err := mcproc.Detach(ctx); err != nil {
//		return Report{}, err
//	}
func Detach(ctx context.Context) error { return abilitiesIn(ctx).detach(ctx) }

// TaskOptions say where a registrar's tasks are kept. The zero value gives the defaults.
type TaskOptions struct {
	_ [0]func()

	// Engine stores the tasks and runs them, on any replica. With none they are in this
	// process's memory, and each keeps the values of its call's context.
	Engine TaskEngine
	// Resume rebuilds the caller's context for a run, and is required with an Engine.
	// Of the caller, an engine stores only the id and the scopes. So look the user up,
	// and add to ctx what your authentication would.
	//
	// Grant the user's present scopes with [WithScopes]. The run has those of them that
	// the call had too.
	//
	// An error fails the task, unless it is SERVICE_UNAVAILABLE: then the run is put off.
	Resume func(ctx context.Context, user string) (context.Context, error)
	// Wait is how long [FallbackPoll] holds a call, and each call of task_result. The
	// default is 25 seconds.
	Wait time.Duration
	// MaxPerUser limits one user's unfinished tasks; a further call is TOO_MANY_REQUESTS.
	// Callers with no user share one quota. The default is 100.
	MaxPerUser int
	// Prefix goes before the names task_result and task_cancel.
	Prefix string
}

// RunTask runs a stored task, and stores how that ended. It is for the workers of a
// [TaskEngine].
//
// A tool's failure is the task's result, and no error here. An error means that
// RunTask must be called again later. The end of ctx says that the worker is shutting
// down. A task that is not due, or not known, is left alone.
func (r *Registrar) RunTask(ctx context.Context, id string) error {
	loaded, err := r.catalog.Get(ctx)
	if err != nil {
		return err
	}
	if loaded.tasks == nil || loaded.tasks.opts.Engine == nil {
		return errors.New("mcproc: RunTask is for the workers of an engine, and this registrar has none; set TaskOptions.Engine")
	}
	return loaded.tasks.run(ctx, id)
}
