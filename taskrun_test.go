package mcproc_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"

	"github.com/mcproc/mcproc"
)

// idleEngine stores tasks, and leaves it to the test to run them.
func idleEngine() mcproc.TaskEngine {
	return mcproc.NewMemoryEngine(func(context.Context, string) error { return nil })
}

func granting(scopes ...string) func(context.Context, string) (context.Context, error) {
	return func(_ context.Context, user string) (context.Context, error) {
		return mcproc.WithScopes(as("resumed "+user), scopes...), nil
	}
}

func TestRunOnAnEngineSeesOnlyWhatResumeGives(t *testing.T) {
	describe := func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		if call.Kind != mcproc.KindTask {
			return next(ctx, call)
		}
		_, hasRequest := mcproc.RequestFromContext(ctx)
		return call.Send(ctx, fmt.Sprintf("%s, %s, %v %v %v",
			userOf(ctx), mcproc.UserFromContext(ctx), hasRequest, call.HTTPRequest != nil, auth.TokenInfoFromContext(ctx) != nil))
	}
	root := mcproc.Router{"p": returning("", mcproc.Task{}, mcproc.Use(describe))}
	options := mcproc.TaskOptions{Engine: idleEngine(), Resume: granting()}
	client := newTaskClient(t, withTasks(root, options))
	wantContains(t, client.call("p", `{}`).body, "UNAUTHORIZED", "needs a known user")

	id := client.as("ann").start("p", `{}`)
	must(t, withTasks(root, options).RunTask(t.Context(), id))
	wantEqual(t, client.as("ann").outcome(id), "resumed ann, ann, false false false")
}

func TestRunHasTheScopesThatWereAndStillAreGranted(t *testing.T) {
	probe := func(ctx context.Context, _ none) (has string, _ error) {
		for _, scope := range []string{"kept", "lost", "gained"} {
			guarded, err := mcproc.Endpoints(ctx, returning("", mcproc.RequireScopes(scope)))
			if err == nil && guarded[0].Invoke(ctx, mcproc.Call{}) == nil {
				has += scope
			}
		}
		return has, nil
	}
	registrar := withTasks(mcproc.Group(mcproc.Router{
		"probe":   mcproc.NewProcedure(probe),
		"guarded": returning("ran", mcproc.RequireScopes("lost")),
	}, mcproc.Task{}), mcproc.TaskOptions{Engine: idleEngine(), Resume: granting("kept", "gained")})
	client := newTaskClient(t, registrar).as("ann", "kept", "lost")
	for tool, want := range map[string]string{"probe": "kept", "guarded": "FORBIDDEN"} {
		id := client.start(tool, `{}`)
		must(t, registrar.RunTask(t.Context(), id))
		wantEqual(t, client.outcome(id), want)
	}
}

func TestResumeThatFails(t *testing.T) {
	var failure error
	var log logs
	registrar := newRegistrar(mcproc.Router{"p": returning("ran", mcproc.Task{})}, &mcproc.RegistrarOptions{
		Logger: log.logger(),
		Tasks: &mcproc.TaskOptions{
			Engine: idleEngine(),
			Resume: func(ctx context.Context, _ string) (context.Context, error) { return ctx, failure },
		},
	})
	client := newTaskClient(t, registrar).as("ann")

	id := client.start("p", `{}`)
	failure = mcproc.NewError(mcproc.CodeServiceUnavailable, "")
	wantContains(t, registrar.RunTask(t.Context(), id), "Resume")
	failure = nil
	must(t, registrar.RunTask(t.Context(), id))
	wantEqual(t, client.outcome(id), "ran")

	id = client.start("p", `{}`)
	failure = errors.New(secret)
	must(t, registrar.RunTask(t.Context(), id))
	wantEqual(t, text(client.get(id).Result.Result), masked)
	wantContains(t, log.String(), secret)
}

func TestShutdownIsNotAResult(t *testing.T) {
	for _, idempotent := range []bool{true, false} {
		work := newHeld(t)
		root := mcproc.Router{"p": mcproc.NewProcedure(work.run, mcproc.Task{}, mcproc.Tool{Idempotent: &idempotent})}
		registrar := withTasks(root, mcproc.TaskOptions{Engine: idleEngine(), Resume: granting()})
		client := newTaskClient(t, registrar).as("ann")
		id := client.start("p", `{}`)

		worker, shutDown := context.WithCancel(t.Context())
		go func() {
			<-work.started
			shutDown()
		}()
		err := registrar.RunTask(worker, id)
		wantEqual(t, err != nil, idempotent)

		work.letGo()
		must(t, registrar.RunTask(t.Context(), id))
		if idempotent {
			wantEqual(t, client.outcome(id), "done")
			continue
		}
		wantContains(t, client.get(id).Result.Error.Message, "may have had its effect")
		wantContains(t, client.call("task_result", `{"id":"`+id+`"}`).body, `"isError":true`, "may have had its effect")
	}
}

func TestRunOfAnUnknownToolIsLeftToAnotherReplica(t *testing.T) {
	options := mcproc.TaskOptions{Engine: idleEngine(), Resume: granting()}
	upgraded := withTasks(mcproc.Router{"new": returning("ran", mcproc.Task{})}, options)
	client := newTaskClient(t, upgraded).as("ann")
	id := client.start("new", `{}`)
	wantContains(t, withTasks(mcproc.Router{}, options).RunTask(t.Context(), id), `the tool "new"`)
	must(t, upgraded.RunTask(t.Context(), id))
	wantEqual(t, client.outcome(id), "ran")
}

// brokenEngine fails to create, and panics on a read.
type brokenEngine struct{ mcproc.TaskEngine }

func (brokenEngine) Create(context.Context, mcproc.TaskRecord, int) (bool, error) {
	return false, mcproc.NewError(mcproc.CodeConflict, secret)
}

func (brokenEngine) Get(context.Context, string) (mcproc.TaskRecord, bool, error) { panic(secret) }

func TestEngineThatIsDown(t *testing.T) {
	var log logs
	client := newTaskClient(t, newRegistrar(mcproc.Router{"p": returning("", mcproc.Task{})}, &mcproc.RegistrarOptions{
		Logger: log.logger(),
		Tasks:  &mcproc.TaskOptions{Engine: brokenEngine{}, Resume: granting()},
	})).as("ann")
	replies := []taskReply{client.call("p", `{}`), client.get(unknownID), client.call("task_result", `{"id":"`+unknownID+`"}`)}
	for _, reply := range replies {
		wantContains(t, reply.body, "SERVICE_UNAVAILABLE", "The store of tasks")
		wantEqual(t, strings.Contains(reply.body, secret), false)
	}
	wantEqual(t, strings.Count(log.String(), "the task engine"), len(replies))
}

func TestCancelReachesResume(t *testing.T) {
	resuming := make(chan struct{})
	registrar := withTasks(mcproc.Router{"p": returning("ran", mcproc.Task{})}, mcproc.TaskOptions{
		Engine: idleEngine(),
		Resume: func(ctx context.Context, _ string) (context.Context, error) {
			close(resuming)
			<-ctx.Done()
			return nil, ctx.Err()
		},
	})
	client := newTaskClient(t, registrar).as("ann")
	id := client.start("p", `{}`)
	ended := make(chan error)
	go func() { ended <- registrar.RunTask(t.Context(), id) }()
	<-resuming
	client.cancel(id)
	must(t, <-ended)
	wantEqual(t, client.get(id).Result.Status, "cancelled")
}
