package intercept_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/intercept"
	"github.com/mcproc/mcproc/mcproctest"
	"github.com/mcproc/mcproc/openapi"
)

var quiet = mcproc.LogTo(slog.New(slog.DiscardHandler))

func connect(t *testing.T, router mcproc.Router, interceptors ...mcproc.Interceptor) *mcp.ClientSession {
	t.Helper()
	registrar := mcproc.NewRegistrar(mcproc.Group(router, quiet, mcproc.Use(interceptors...)), nil)
	return mcproctest.Connect(t, registrar, &mcproctest.Options{Answers: map[string]any{"Sure?": true}})
}

func code(t *testing.T, session *mcp.ClientSession, tool string, args any) mcproc.Code {
	t.Helper()
	_, err := mcproctest.Call[any](t, session, tool, args)
	if failure, ok := errors.AsType[*mcproc.Error](err); ok {
		return failure.Code
	} else if err != nil {
		t.Fatal(err)
	}
	return "OK"
}

func doing(work func(context.Context) error, opts ...mcproc.Option) mcproc.Node {
	return mcproc.NewProcedure(func(ctx context.Context, _ map[string]string) (string, error) { return "done", work(ctx) }, opts...)
}

func succeed(context.Context) error { return nil }

func TestTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ticks := func(context.Context, struct{}) (iter.Seq2[int, error], error) {
			return func(yield func(int, error) bool) {
				for yield(1, nil) {
					time.Sleep(300 * time.Millisecond)
				}
			}, nil
		}
		session := connect(t, mcproc.Router{
			"quick":  doing(succeed),
			"polite": doing(func(ctx context.Context) error { <-ctx.Done(); return errors.New("the driver's own words") }),
			"deaf": doing(func(ctx context.Context) error {
				time.Sleep(time.Hour)
				mcproc.ResponseHeader(ctx).Set("Late", "yes")
				panic("too late to matter")
			}),
			"stream": mcproc.NewProcedure(ticks),
			"exits":  doing(func(context.Context) error { runtime.Goexit(); return nil }),
		}, intercept.Timeout(time.Second))
		for tool, want := range map[string]string{
			"quick": "OK 0s", "polite": "TIMEOUT 1s", "deaf": "TIMEOUT 1s", "stream": "TIMEOUT 1s", "exits": "INTERNAL_SERVER_ERROR 0s",
		} {
			start := time.Now() // on the bubble's clock
			if got := fmt.Sprint(code(t, session, tool, nil), " ", time.Since(start)); got != want {
				t.Errorf("%s: got %s, want %s", tool, got, want)
			}
		}
		time.Sleep(2 * time.Hour)
	})
}

func TestLog(t *testing.T) {
	var log bytes.Buffer
	logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}}))
	synctest.Test(t, func(t *testing.T) {
		session := connect(t, mcproc.Router{
			"slow":   doing(func(context.Context) error { time.Sleep(time.Second); return nil }, mcproc.Confirm{Message: "Sure?"}),
			"panics": doing(func(context.Context) error { panic("password") }),
			"note":   doing(succeed, mcproc.Resource{URITemplate: "note://{id}"}),
		}, intercept.Log(logger))
		code(t, session, "slow", map[string]string{"a": "password"})
		code(t, session, "slow", map[string]any{"password": []int{}})
		code(t, session, "panics", nil)
		if _, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "note://password"}); err != nil {
			t.Fatal(err)
		}
	})
	const want = `level=INFO msg=call name=slow kind=tool duration=0s code=INPUT_REQUIRED
level=INFO msg=call name=slow kind=tool duration=1s code=OK
level=WARN msg=call name=slow kind=tool duration=0s code=BAD_REQUEST
level=ERROR msg=call name=panics kind=tool duration=0s code=INTERNAL_SERVER_ERROR
level=INFO msg=call name=note kind=resource duration=0s code=OK
`
	if log.String() != want {
		t.Errorf("got:\n%s", &log)
	}
}

func TestOnError(t *testing.T) {
	seen := 0
	session := connect(t, mcproc.Router{
		"rows":  doing(func(context.Context) error { return fmt.Errorf("query: %w", sql.ErrNoRows) }),
		"other": doing(func(context.Context) error { return mcproc.NewError(mcproc.CodeGone, "") }),
		"asks":  doing(succeed, mcproc.Confirm{Message: "Sure?"}),
	}, intercept.OnError(func(_ context.Context, _ mcproc.Call, err error) error {
		if seen++; errors.Is(err, sql.ErrNoRows) {
			return mcproc.NewError(mcproc.CodeNotFound, "")
		}
		return nil
	}))
	if got := fmt.Sprintln(code(t, session, "rows", nil), code(t, session, "other", nil), code(t, session, "asks", nil), seen); got != "NOT_FOUND GONE OK 2\n" {
		t.Errorf("got %s", got)
	}
}

func byUser(_ context.Context, call mcproc.Call) string { return call.Header.Get("User") }

func TestRateLimitOverREST(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		setHeader := func(ctx context.Context) error { mcproc.ResponseHeader(ctx).Set("Retry-After", "never"); return nil }
		handler, err := openapi.NewHandler(t.Context(), mcproc.Router{"p": doing(setHeader)}, &openapi.Options{
			Interceptors: []mcproc.Interceptor{intercept.Timeout(time.Second), intercept.RateLimit(2, time.Minute, byUser)},
		})
		if err != nil {
			t.Fatal(err)
		}
		expect := func(user, want string) {
			t.Helper()
			w, r := httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/p", nil)
			r.Header.Set("User", user)
			handler.ServeHTTP(w, r)
			if got := fmt.Sprintln(w.Code, w.Header().Get("Retry-After"), w.Body); !strings.HasPrefix(got, want) {
				t.Errorf("%s: got %s, want %s", user, got, want)
			}
		}
		expect("ada", "200 never")
		expect("ada", "200")
		expect("ada", `429 30 {"defined":false,"code":"TOO_MANY_REQUESTS","message":"Too many requests. Retry in 30s.","data":{"retryAfterSeconds":30}}`)
		expect("bob", "200")
		// An empty bucket stays empty when the generations turn.
		for range 6 {
			time.Sleep(29 * time.Second)
			expect("ada", "429 1")
			time.Sleep(time.Second)
			expect("ada", "200")
		}
	})
}

func TestRateLimitForgetsIdleKeys(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limit := intercept.RateLimit(1, time.Second, byUser)
		heapAfter := func(periods int) (stats runtime.MemStats) {
			for range periods {
				for i := range 2000 {
					call := mcproc.Call{Header: http.Header{"User": {fmt.Sprint(time.Now().Unix(), i)}}}
					if err := limit(t.Context(), call, func(context.Context, mcproc.Call) error { return nil }); err != nil {
						t.Fatal(err)
					}
				}
				time.Sleep(time.Second)
			}
			runtime.GC()
			runtime.ReadMemStats(&stats)
			return stats
		}
		early, late := heapAfter(3), heapAfter(30)
		if late.HeapAlloc > early.HeapAlloc+1<<20 {
			t.Errorf("the heap grew from %d to %d bytes", early.HeapAlloc, late.HeapAlloc)
		}
		runtime.KeepAlive(limit)
	})
}
