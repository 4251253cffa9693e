package mcproc_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/intercept"
	"github.com/mcproc/mcproc/mcproctest"
	"github.com/mcproc/mcproc/rpc"
)

func TestTaskGivesWhatAnOrdinaryCallGives(t *testing.T) {
	type big struct {
		N int64 `json:"n" validate:"min=1"`
	}
	events := func(context.Context, none) (iter.Seq2[int, error], error) {
		return func(yield func(int, error) bool) { _ = yield(1, nil) && yield(2, nil) }, nil
	}
	router := mcproc.Router{
		"object":    echo[big](),
		"list":      returning([]int{1, 2}),
		"wrapped":   echo[string](),
		"nothing":   returning(none{}),
		"file":      returning(mcproc.File{Name: "a.txt", MIMEType: "text/plain"}),
		"stream":    mcproc.NewProcedure(events),
		"collected": mcproc.NewProcedure(events, mcproc.Collect(1)),
		"refused":   failing(mcproc.NewError(mcproc.CodeConflict, "Taken")),
		"broken":    failing(errors.New(secret)),
		"protocol":  failing(&jsonrpc.Error{Code: 7, Message: "seven"}),
		"panics":    mcproc.NewProcedure(func(context.Context, none) (int, error) { panic(secret) }),
	}
	arguments := map[string]any{"object": big{1<<62 + 1}, "wrapped": map[string]string{"input": "é"}}
	inBothEras(t, func(t *testing.T, era string) {
		ordinary := serve(t, era, router, nil)
		asTask := serve(t, era, mcproc.Group(router, mcproc.Task{}), nil)
		see := func(session *mcp.ClientSession, tool string) string {
			result, err := mcproctest.Call[*mcp.CallToolResult](t, session, tool, arguments[tool])
			if wire, ok := errors.AsType[*jsonrpc.Error](err); ok {
				return encode(wire)
			}
			if err != nil {
				return err.Error()
			}
			return encode(result.Content) + encode(result.StructuredContent)
		}
		for tool := range router {
			wantEqual(t, see(asTask, tool), see(ordinary, tool))
		}
		got, err := mcproctest.Call[big](t, asTask, "object", arguments["object"])
		must(t, err)
		wantEqual(t, got.N, 1<<62+1)
	})
}

func TestTaskIsMadeOnlyAfterTheChecks(t *testing.T) {
	client := newTaskClient(t, newRegistrar(mcproc.Group(mcproc.Router{
		"checked":   taking[paint](),
		"scoped":    taking[none](mcproc.RequireScopes("admin")),
		"hidden":    taking[none](adminsOnly),
		"confirmed": taking[none](mcproc.Confirm{}),
	}, mcproc.Task{}), nil)).as("ann")
	for tool, want := range map[string]string{
		"checked":   "BAD_REQUEST",
		"scoped":    "FORBIDDEN",
		"hidden":    "unknown tool",
		"confirmed": "input_required",
	} {
		reply := client.call(tool, `{}`)
		wantContains(t, reply.body, want)
		wantEqual(t, reply.Result.TaskID, "")
	}
}

func TestAnswersFromBeforeATaskReachItsRun(t *testing.T) {
	handler := func(ctx context.Context, _ none) (string, error) {
		first, err := mcproc.Ask[paint](ctx, "first", "First?")
		if err != nil {
			return "", err
		}
		if err := mcproc.Detach(ctx); err != nil {
			return "", err
		}
		second, err := mcproc.Ask[paint](ctx, "second", "Second?")
		return first.Colour + " " + second.Colour, err
	}
	var questions atomic.Int32
	confirm := mcproc.ConfirmWith(func(context.Context, none) (string, error) {
		questions.Add(1)
		return "Sure?", nil
	})
	registrar := newRegistrar(mcproc.Router{"p": mcproc.NewProcedure(handler, confirm, mcproc.Task{Manual: new(true)})}, nil)
	inBothEras(t, func(t *testing.T, era string) {
		questions.Store(0)
		answers := map[string]any{"Sure?": true, "First?": paint{"red"}, "Second?": paint{"blue"}}
		session := mcproctest.Connect(t, registrar, &mcproctest.Options{ProtocolVersion: era, Answers: answers})
		got, err := mcproctest.Call[string](t, session, "p", nil)
		must(t, err)
		wantEqual(t, got, "red blue")
		wantEqual(t, questions.Load(), 1)
	})
}

func TestTaskOfAClientWithNoFormsCannotAsk(t *testing.T) {
	inBothEras(t, func(t *testing.T, era string) {
		_, err := mcproctest.Call[string](t, only(t, era, mcproc.NewProcedure(askColour, mcproc.Task{})), "p", nil)
		wantContains(t, err, "PRECONDITION_FAILED", "could not be sent a form")
	})
	root := mcproc.Router{"p": mcproc.NewProcedure(askColour, mcproc.Task{})}
	wantEqual(t, outcome(call(t, serve(t, legacy, root, nil), "p", "")), "PRECONDITION_FAILED")

	client := newTaskClient(t, newRegistrar(root, nil))
	client.capabilities = `{"extensions":{"io.modelcontextprotocol/tasks":{}}}`
	wantEqual(t, client.await(client.start("p", `{}`), `"status":"failed"`).Result.Error.Code, mcp.CodeMissingRequiredClientCapabilities)
}

func TestManualTaskDetachesOnlyWhenItsHandlerSays(t *testing.T) {
	var log logs
	handler := func(ctx context.Context, in paint) (string, error) {
		switch in.Colour {
		case "slow":
			return "late", mcproc.Detach(ctx)
		case "swallowed":
			_ = mcproc.Detach(ctx)
		case "forged":
			return "", mcproc.ErrDetached
		}
		return "at once", nil
	}
	root := mcproc.Router{
		"manual": mcproc.NewProcedure(handler, mcproc.Task{Manual: new(true)}),
		"plain":  mcproc.NewProcedure(handler),
	}
	client := newTaskClient(t, newRegistrar(root, &mcproc.RegistrarOptions{Logger: log.logger()}))
	wantContains(t, client.call("manual", `{"colour":"quick"}`).body, "at once")
	wantContains(t, client.call("manual", `{"colour":"swallowed"}`).body, "at once")
	wantContains(t, client.call("plain", `{"colour":"slow"}`).body, "late")
	wantEqual(t, client.outcome(client.start("manual", `{"colour":"slow"}`)), "late")
	wantEqual(t, strings.Contains(log.String(), "ERROR"), false)

	wantContains(t, client.call("manual", `{"colour":"forged"}`).body, "INTERNAL_SERVER_ERROR")
	wantContains(t, log.String(), "call failed")
}

func TestTaskRunsInlineOverRPC(t *testing.T) {
	handler, err := rpc.NewHandler(t.Context(), mcproc.Router{"p": returning("inline", mcproc.Task{Fallback: mcproc.FallbackRefuse})}, nil)
	must(t, err)
	request := httptest.NewRequest(http.MethodPost, "/p", strings.NewReader(`{}`))
	request.Header.Set("Content-Type", "application/json")
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, request)
	wantContains(t, reply.Body.String(), "inline")
}

func TestFallbacks(t *testing.T) {
	kind := func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		return next(context.WithValue(ctx, userKey{}, string(call.Kind)), call)
	}
	root := mcproc.Group(mcproc.Router{
		"inline": mcproc.NewProcedure(whoami, mcproc.Task{TTL: time.Hour}), // inherits its fallback
		"refuse": mcproc.NewProcedure(whoami, mcproc.Task{Fallback: mcproc.FallbackRefuse}, mcproc.Confirm{}),
	}, mcproc.Task{Fallback: mcproc.FallbackInline}, mcproc.Use(kind))
	inBothEras(t, func(t *testing.T, era string) {
		session := serve(t, era, root, nil)
		wantEqual(t, toolNames(t, session), "inline refuse")
		wantEqual(t, tools(t, session)[0].OutputSchema != nil, true)
		wantEqual(t, text(call(t, session, "inline", "")), "tool")

		_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "refuse"})
		wantEqual(t, wireError(t, err).Code, mcp.CodeMissingRequiredClientCapabilities)
		wantContains(t, string(wireError(t, err).Data), `"requiredCapabilities":{"extensions":{"io.modelcontextprotocol/tasks":{}}}`)
	})
	client := newTaskClient(t, newRegistrar(root, nil))
	wantEqual(t, client.outcome(client.start("inline", `{}`)), "task")
}

func TestInterceptorsAroundATask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log logs
		slow := func(ctx context.Context, _ none) (string, error) {
			time.Sleep(time.Minute)
			return "done", ctx.Err()
		}
		session := serve(t, legacy, mcproc.Router{"p": mcproc.NewProcedure(slow, mcproc.Task{})}, &mcproc.RegistrarOptions{
			Logger: quiet,
			Interceptors: []mcproc.Interceptor{
				intercept.Log(log.logger()),
				intercept.OnError(func(context.Context, mcproc.Call, error) error { return errors.New("mapped") }),
				intercept.RateLimit(1, time.Hour, nil),
				intercept.Timeout(time.Second),
			},
		})
		got, err := mcproctest.Call[string](t, session, "p", nil)
		must(t, err)
		wantEqual(t, got, "done")
		wantContains(t, log.String(), "INFO msg=call name=p kind=tool duration=0s code=DETACHED", "kind=task duration=1m0s code=OK")
		wantEqual(t, strings.Count(log.String(), "\n"), 2)
	})
}

func TestTaskInMemoryKeepsItsCallersValuesAndNotItsEnd(t *testing.T) {
	release := make(chan struct{})
	handler := func(ctx context.Context, _ none) (string, error) {
		<-release
		return userOf(ctx) + " " + mcproc.UserFromContext(ctx), ctx.Err()
	}
	var runsRequest atomic.Pointer[http.Request]
	watch := func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		runsRequest.Store(call.HTTPRequest)
		return next(ctx, call)
	}
	client := newTaskClient(t, newRegistrar(mcproc.Router{"p": mcproc.NewProcedure(handler, mcproc.Task{}, mcproc.Use(watch))}, nil))
	ids := map[string]string{}
	for i := range 20 {
		user := fmt.Sprint("user", i)
		leaving := client.as(user)
		ctx, leave := context.WithCancel(leaving.ctx)
		leaving.ctx = ctx
		ids[user] = leaving.start("p", `{}`)
		leave()
	}
	close(release)
	for user, id := range ids {
		wantEqual(t, client.as(user).outcome(id), user+" "+user)
	}
	wantEqual(t, runsRequest.Load().Header.Get("Mcp-Name"), "p")
}

func TestTaskIsRefusedIfOnlyAnInterceptorKnowsItsUser(t *testing.T) {
	var log logs
	login := func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		return next(mcproc.WithUser(ctx, "ann"), call)
	}
	root := mcproc.Router{"p": returning("", mcproc.Task{}, mcproc.Use(login))}
	client := newTaskClient(t, newRegistrar(root, &mcproc.RegistrarOptions{Logger: log.logger()}))
	wantContains(t, client.call("p", `{}`).body, "INTERNAL_SERVER_ERROR")
	wantContains(t, log.String(), "call WithUser in HTTP middleware")
}

func TestQuotaOfUnfinishedTasks(t *testing.T) {
	work := newHeld(t)
	client := newTaskClient(t, withTasks(mcproc.Router{"p": mcproc.NewProcedure(work.run, mcproc.Task{})}, mcproc.TaskOptions{MaxPerUser: 2}))
	for _, user := range []string{"ann", "bob", ""} {
		first := client.as(user).start("p", `{}`)
		client.as(user).start("p", `{}`)
		wantContains(t, client.as(user).call("p", `{}`).body, "TOO_MANY_REQUESTS", "the limit is 2")
		client.as(user).cancel(first)
		client.as(user).start("p", `{}`)
	}
}

func TestTaskEndsWithItsTTL(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		work := newHeld(t)
		session := only(t, legacy, mcproc.NewProcedure(work.run, mcproc.Task{TTL: time.Hour}))
		poll := pendingArguments(t, call(t, session, "p", ""))
		time.Sleep(time.Hour)
		work.wantCancelled(t)
		wantEqual(t, outcome(call(t, session, "task_result", poll)), "NOT_FOUND")
	})
}

func TestMistakesWithTasks(t *testing.T) {
	type nilEngine struct{ mcproc.TaskEngine }
	polls := mcproc.Router{"p": returning("", mcproc.Task{})}
	for want, registrar := range map[string]*mcproc.Registrar{
		`Task.Fallback is "wait"`:     newRegistrar(mcproc.Group(polls, mcproc.Task{Fallback: "wait"}), nil),
		"Task.TTL is -1s":             newRegistrar(mcproc.Group(polls, mcproc.Task{TTL: -time.Second}), nil),
		"Resume is required":          withTasks(polls, mcproc.TaskOptions{Engine: nilEngine{}}),
		"Engine is a nil pointer":     withTasks(polls, mcproc.TaskOptions{Engine: (*nilEngine)(nil)}),
		"Wait is negative":            withTasks(polls, mcproc.TaskOptions{Wait: -1}),
		"MaxPerUser is negative":      withTasks(polls, mcproc.TaskOptions{MaxPerUser: -1}),
		`"a btask_result" is outside`: withTasks(polls, mcproc.TaskOptions{Prefix: "a b"}),
		"also used by task_cancel; set another in TaskOptions.Prefix": newRegistrar(
			mcproc.Router{"task_cancel": returning("", mcproc.Task{})}, nil),
	} {
		wantContains(t, registrar.Load(t.Context()), want)
	}
	wantContains(t, newRegistrar(polls, nil).RunTask(t.Context(), "id"), "set TaskOptions.Engine")
}

func TestTaskThatExpiresInItsFirstCallIsATimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		result := call(t, only(t, legacy, mcproc.NewProcedure(newHeld(t).run, mcproc.Task{TTL: time.Second})), "p", "")
		wantContains(t, text(result), "TIMEOUT", "may have had its effect")
	})
}

func TestInnerDetachDoesNotRepeatTheOuterHandler(t *testing.T) {
	manual := mcproc.Task{Manual: new(true)}
	detach := func(ctx context.Context, _ none) (string, error) { return "", mcproc.Detach(ctx) }
	inner, err := mcproc.Endpoints(t.Context(), mcproc.NewProcedure(detach, manual))
	must(t, err)
	var runs atomic.Int32
	outer := func(ctx context.Context, _ none) (string, error) {
		runs.Add(1)
		return "done", inner[0].Invoke(ctx, mcproc.Call{})
	}
	wantEqual(t, text(call(t, only(t, modern, mcproc.NewProcedure(outer, manual)), "p", "")), "done")
	wantEqual(t, runs.Load(), 1)
}
