package mcproc_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

func TestContextLayersFromWeakestToStrongest(t *testing.T) {
	type key int
	over := func(ctx context.Context, name string, keys ...key) context.Context {
		for _, k := range keys {
			ctx = context.WithValue(ctx, k, name)
		}
		return ctx
	}
	p := mcproc.NewProcedure(func(ctx context.Context, _ none) (string, error) {
		return fmt.Sprintln(ctx.Value(key(0)), ctx.Value(key(1)), ctx.Value(key(2)), ctx.Value(key(3)), ctx.Err()), nil
	}, mcproc.Use(func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		return next(over(ctx, "interceptor", 3), call)
	}))
	server := newServer(nil)
	initial, cancel := context.WithCancel(over(t.Context(), "initial", 1, 2, 3))
	must(t, newRegistrar(mcproc.Router{"p": p}, &mcproc.RegistrarOptions{
		Context: func(ctx context.Context, _ mcp.Request) (context.Context, error) {
			return over(ctx, "function", 2, 3), nil
		},
	}).Register(server, initial))
	cancel()
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			return next(over(ctx, "sdk", 0, 1, 2, 3), method, request)
		}
	})
	wantEqual(t, text(call(t, dial(t, modern, server, nil), "p", "")), "sdk initial function interceptor <nil>\n")
}

func userFromMeta(ctx context.Context, request mcp.Request) (context.Context, error) {
	user := ""
	if mcp.HasParams(request) {
		user, _ = request.GetParams().GetMeta()["user"].(string)
	}
	return context.WithValue(ctx, userKey{}, user), nil
}

func TestCallersOfASharedServerNeverSeeEachOther(t *testing.T) {
	session := serve(t, modern, mcproc.Router{"p": mcproc.NewProcedure(whoami)}, &mcproc.RegistrarOptions{Context: userFromMeta})
	var callers sync.WaitGroup
	for i := range 50 {
		callers.Go(func() {
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "p", Meta: mcp.Meta{"user": fmt.Sprint(i)}})
			if err != nil || text(result) != fmt.Sprint(i) {
				t.Errorf("caller %d got %v, %v", i, encode(result), err)
			}
		})
	}
	callers.Wait()
}

func TestAFailingContextFunctionFailsClosed(t *testing.T) {
	for want, fail := range map[string]func() (context.Context, error){
		"UNAUTHORIZED":          func() (context.Context, error) { return nil, mcproc.NewError(mcproc.CodeUnauthorized, "") },
		"INTERNAL_SERVER_ERROR": func() (context.Context, error) { panic(secret) },
	} {
		session := serve(t, modern, mcproc.Router{"p": returning(""), "hidden": returning("", adminsOnly)}, &mcproc.RegistrarOptions{
			Logger: quiet, Context: func(context.Context, mcp.Request) (context.Context, error) { return fail() },
		})
		wantEqual(t, outcome(call(t, session, "p", "")), want)
		_, err := session.ListTools(t.Context(), nil)
		wantContains(t, string(wireError(t, err).Data), want)
		_, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "hidden"})
		wantContains(t, err, "unknown tool")
	}
}

func TestTraceContextIsTheOnlyHeader(t *testing.T) {
	var header string
	session := only(t, legacy, returning("", mcproc.Use(func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		header = encode(call.Header)
		return next(ctx, call)
	})))
	_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "p", Meta: mcp.Meta{
		"traceparent": "00-a", "tracestate": 1, "baggage": "a\r\nCookie: b", "authorization": "x",
	}})
	must(t, err)
	wantEqual(t, header, `{"Traceparent":["00-a"]}`)
}

func TestInterceptorsWrapAStreamInOrder(t *testing.T) {
	var trace []string
	tracing := func(name string) mcproc.Interceptor {
		return func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
			trace = append(trace, name+"(")
			send := call.Send
			call.Send = func(ctx context.Context, v any) error {
				trace = append(trace, fmt.Sprint(name, v))
				return send(ctx, v)
			}
			defer func() { trace = append(trace, ")") }()
			return next(ctx, call)
		}
	}
	router := mcproc.Group(mcproc.Router{"p": returning(events(nil, 1, 2), mcproc.Use(tracing("c")))}, mcproc.Use(tracing("b")))
	call(t, serve(t, modern, router, &mcproc.RegistrarOptions{Interceptors: []mcproc.Interceptor{tracing("a")}}), "p", "")
	wantEqual(t, strings.Join(trace, " "), "a( b( c( c1 b1 a1 c2 b2 a2 ) ) )")
}

func TestAnInterceptorCanReadChangeOrAnswerACall(t *testing.T) {
	session := only(t, modern, echo[[]int](mcproc.Use(func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		in, err := call.Decode(ctx)
		if err != nil {
			return err
		}
		switch list := in.([]int); list[0] {
		case 1:
			list[0] = 9 // a copy
		case 2:
			call.Input = json.RawMessage(`[20]`)
		case 3:
			return call.Send(ctx, []int{30})
		}
		return next(ctx, call)
	})))
	for sent, want := range map[string]string{`"1"`: "[1]", "2": "[20]", "3": "[30]", `"x"`: `input[0]: must be an integer, got "x"`} {
		wantEqual(t, outcome(call(t, session, "p", `{"input":[`+sent+`]}`)), want)
	}
}

func TestCancellingEndsAnEndlessStreamQuietly(t *testing.T) {
	var log logs
	started, ended := make(chan none), make(chan error)
	endless := func(yield func(int, error) bool) {
		for close(started); yield(1, nil); {
			runtime.Gosched()
		}
	}
	described := mcproc.Meta{Description: "Counts."}
	session := serve(t, modern, mcproc.Router{"p": returning(endless, described, mcproc.Use(func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		err := next(ctx, call)
		ended <- err
		return err
	}))}, &mcproc.RegistrarOptions{Logger: log.logger()})
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-started; cancel() }()
	_, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "p"})
	wantEqual(t, errors.Is(err, context.Canceled), true)
	wantContains(t, <-ended, "CLIENT_CLOSED_REQUEST")
	must(t, session.Close())
	wantEqual(t, log.String(), "")
}

// A handler may register a server with its own context. That holds the keys by
// which the SDK routes messages to the handler's request, and what Ask and
// Progress need to reach its client.
func TestNothingOfOneCallReachesAnotherThroughTheInitialContext(t *testing.T) {
	var stale context.Context
	first := only(t, legacy, mcproc.NewProcedure(func(ctx context.Context, _ none) (none, error) {
		stale = ctx
		return none{}, nil
	}))
	for range 5 { // so that the two requests differ in their IDs
		call(t, first, "p", "")
	}

	server := newServer(nil)
	must(t, newRegistrar(mcproc.Router{"q": mcproc.NewProcedure(func(ctx context.Context, _ none) (string, error) {
		request, _ := mcproc.RequestFromContext(ctx)
		call := request.(*mcp.CallToolRequest)
		mcproc.Progress(ctx, 1, 2, "ours")
		return call.Params.Name, call.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: 1, Message: "the SDK's"})
	})}, nil).Register(server, context.WithoutCancel(stale)))

	r := httptest.NewRequest(http.MethodPost, "http://localhost/", strings.NewReader(
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"q","_meta":{"progressToken":1}}}`))
	r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	w := httptest.NewRecorder()
	mcproc.NewHandler(server, nil).ServeHTTP(w, r)
	wantContains(t, w.Body, `"message":"ours"`, `"message":"the SDK's"`, `"text":"q"`)
}

func sending(v any) mcproc.Option {
	return mcproc.Use(func(ctx context.Context, call mcproc.Call, _ mcproc.Next) error { return call.Send(ctx, v) })
}

func TestWhatAnInterceptorSendsIsCheckedLikeAnyOutput(t *testing.T) {
	const good = `{"email":"a@b.example"}`
	checked := mcproc.Validation{Output: new(true)}
	for _, test := range []struct {
		sent any
		want string
	}{
		{42, masked},
		{contact{"x"}, masked},
		{&contact{"x"}, masked},
		{map[string]any{"email": "x"}, masked},
		{file("a", "text/plain", "a"), masked},
		{&mcp.CallToolResult{StructuredContent: 42}, masked},
		{contact{"a@b.example"}, good},
		{json.RawMessage(good), good},
	} {
		wantEqual(t, text(call(t, only(t, modern, returning(contact{}, checked, sending(test.sent))), "p", "")), test.want)
	}
	handWritten := mcproc.Schema{Output: json.RawMessage(`{"type":"integer","maximum":1}`)}
	wantEqual(t, text(call(t, only(t, modern, returning(1, handWritten, sending(2))), "p", "")), masked)

	// A completion is no output.
	wantContains(t, complete(t, only(t, modern, planTrip(checked)), "p", "pace", ""), "slow")
}
