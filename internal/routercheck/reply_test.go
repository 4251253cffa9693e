package routercheck

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp"
)

func getting(id string, reply http.HandlerFunc) operation {
	return operation{id: id, method: "GET", path: "/" + id, reply: reply}
}

func replying(id string, status int, mediaType, body string) operation {
	return getting(id, func(w http.ResponseWriter, _ *http.Request) {
		if mediaType != "" {
			w.Header().Set("Content-Type", mediaType)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

// shown is all that a client is given for a call.
func shown(t *testing.T, session *mcp.ClientSession, tool string) (text string, isError bool) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool})
	if err != nil {
		t.Fatal(err)
	}
	return string(toJSON(t, result)), result.IsError
}

func mentions(t *testing.T, what, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%s: %q is not in %s", what, want, text)
	}
}

func TestEveryKindOfSuccess(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n\x00\x00"
	operations := []operation{
		replying("object", 201, "application/json; charset=utf-8", `{"name":"Mars"}`+"\n"),
		replying("list", 200, "application/vnd.api+json", `[1, 2]`),
		replying("text", 200, "text/csv", "a,b\n"),
		replying("untyped", 200, "", "plain words"),
		replying("image", 200, "image/png", png),
		replying("empty", 204, "", ""),
		getting("silent", func(http.ResponseWriter, *http.Request) {}),
		getting("flushed", func(w http.ResponseWriter, _ *http.Request) {
			// A handler that streams commonly lifts the server's deadline first.
			if err := http.NewResponseController(w).SetWriteDeadline(time.Time{}); err != nil {
				t.Error(err)
			}
			for _, word := range colors {
				_, _ = io.WriteString(w, word+" ")
				if err := http.NewResponseController(w).Flush(); err != nil {
					t.Error(err)
				}
			}
		}),
	}
	onEachRouter(t, passOn, func(t *testing.T, routes router) {
		session := start(t, routes, nil, operations...).session
		equal(t, "an object", call[object](t, session, "object", nil), object{"name": "Mars"})
		equal(t, "a list", call[[]int](t, session, "list", nil), []int{1, 2})
		equal(t, "text", call[string](t, session, "text", nil), "a,b\n")
		equal(t, "text with no type", call[string](t, session, "untyped", nil), "plain words")
		equal(t, "flushed text", call[string](t, session, "flushed", nil), "blue black brown ")
		mentions(t, "no content", call[string](t, session, "empty", nil), "204")
		mentions(t, "nothing written", call[string](t, session, "silent", nil), "200")

		image := call[*mcp.CallToolResult](t, session, "image", nil).Content[0]
		equal[mcp.Content](t, "an image", image, &mcp.ImageContent{MIMEType: "image/png", Data: []byte(png)})
	})
}

func TestARefusalKeepsItsCodeAndBody(t *testing.T) {
	onEachRouter(t, passOn, func(t *testing.T, routes router) {
		session := start(t, routes, nil, replying("taken", 409, "application/problem+json", `{"detail":"Mars exists"}`)).session
		failed := failure(t, session, "taken", nil)
		equal(t, "code", failed.Code, mcproc.CodeConflict)
		mentions(t, "data", string(toJSON(t, failed.Data)), "Mars exists")
	})
}

func TestAFailureIsMasked(t *testing.T) {
	const secret = "hunter2"
	operations := []operation{
		replying("broken", 500, "text/plain", secret),
		replying("unavailable", 503, "application/json", `{"dsn":"`+secret+`"}`),
		getting("panics", func(http.ResponseWriter, *http.Request) { panic(secret) }),
		getting("aborts", func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, secret)
			panic(http.ErrAbortHandler)
		}),
	}
	onEachRouter(t, passOn, func(t *testing.T, routes router) {
		session := start(t, routes, nil, operations...).session
		for _, op := range operations {
			if text, isError := shown(t, session, op.id); !isError || strings.Contains(text, secret) {
				t.Errorf("%s: got %s", op.id, text)
			}
		}
	})
}

func TestARedirectIsReportedAndNotFollowed(t *testing.T) {
	moved := getting("moved", http.RedirectHandler("/whoami", http.StatusFound).ServeHTTP)
	onEachRouter(t, passOn, func(t *testing.T, routes router) {
		s := start(t, routes, nil, moved, whoami)
		text, _ := shown(t, s.session, "moved")
		mentions(t, "the status", text, "302")
		mentions(t, "the place", text, "/whoami")
		equal(t, "requests", len(s.take()), 1)
	})
}

func TestAnEndlessReplyEndsAtTheLimit(t *testing.T) {
	// Many handlers never look at what Write returns, and stop only with their context.
	endless := getting("endless", func(w http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			_, _ = io.WriteString(w, "more ")
		}
	})
	onEachRouter(t, passOn, func(t *testing.T, routes router) {
		session := start(t, routes, &fromhttp.Options{MaxResponseBytes: 1000}, endless).session
		mentions(t, "the limit", failure(t, session, "endless", nil).Message, "1000")
	})
}

func TestCancellingACallCancelsItsRequest(t *testing.T) {
	onEachRouter(t, passOn, func(t *testing.T, routes router) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		ended := make(chan struct{})
		waits := getting("waits", func(_ http.ResponseWriter, r *http.Request) {
			cancel()
			<-r.Context().Done()
			close(ended)
		})
		if _, err := start(t, routes, nil, waits).session.CallTool(ctx, &mcp.CallToolParams{Name: "waits"}); err == nil {
			t.Fatal("the call succeeded")
		}
		<-ended
	})
}
