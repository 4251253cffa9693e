package webcall_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/httpio"
	"github.com/mcproc/mcproc/internal/webcall"
)

var (
	contract = mcproc.NewContract[struct{}, int]()
	served   = contract.Implement(func(context.Context, struct{}) (int, error) { return 1, nil })
)

func load(t *testing.T, root mcproc.Node, opts webcall.Options) []*mcproc.Endpoint {
	t.Helper()
	endpoints, err := webcall.Load(t.Context(), root, opts)
	if err != nil {
		t.Fatal(err)
	}
	return endpoints
}

func TestLoadLeavesOutWhatIsNotServed(t *testing.T) {
	router := mcproc.Router{
		"a":        mcproc.Router{"contract": contract, "served": served},
		"filtered": served,
		"raw":      mcproc.NewContract[struct{}, *mcp.CallToolResult](),
	}
	var got []string
	keep := func(e *mcproc.Endpoint) bool { return e.Path()[0] != "filtered" }
	for _, e := range load(t, router, webcall.Options{Filter: keep}) {
		got = append(got, fmt.Sprint(webcall.Name(e), " ", webcall.CheckImplemented(e) == nil))
	}
	if want := "a.contract false, a.served true"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestLoadReportsMistakes(t *testing.T) {
	_, err := webcall.Load(t.Context(), mcproc.Router{"empty": nil}, webcall.Options{})
	if err == nil || !strings.Contains(err.Error(), "empty") {
		t.Errorf("got %v", err)
	}
}

func TestLoadAddsTheInterceptorsAndTheLogger(t *testing.T) {
	var log bytes.Buffer
	fail := func(context.Context, mcproc.Call, mcproc.Next) error { return errors.New("intercepted") }
	e := load(t, served, webcall.Options{
		Interceptors: []mcproc.Interceptor{fail},
		Logger:       slog.New(slog.NewTextHandler(&log, nil)),
	})[0]
	err := e.Invoke(t.Context(), mcproc.Call{Kind: mcproc.KindREST})
	if err == nil || !strings.Contains(log.String(), "intercepted") {
		t.Errorf("error %v, log %q", err, &log)
	}
}

func TestRouteKeepsEachKeyOneSegment(t *testing.T) {
	keys := []string{"a/b c", "{d}"}
	if got := webcall.Route(keys); got != "/a%2Fb%20c/%7Bd%7D" || keys[0] != "a/b c" {
		t.Errorf("got %s from %q", got, keys)
	}
}

// failsLater can be encoded once.
type failsLater struct{ calls *int }

func (f failsLater) MarshalJSON() ([]byte, error) {
	*f.calls++
	if *f.calls > 1 {
		return nil, errors.New("secret")
	}
	return []byte("1"), nil
}

func TestErrorReplies(t *testing.T) {
	e := load(t, served, webcall.Options{})[0]
	failing := func(err error) func(*webcall.Reply) {
		return func(reply *webcall.Reply) { reply.FailCall(e, err) }
	}
	const masked = "500 500 INTERNAL_SERVER_ERROR Internal Server Error null"
	for _, test := range []struct {
		send        func(*webcall.Reply)
		want, allow string
	}{
		{failing(&mcproc.Error{Code: mcproc.CodeConflict, Data: 7}), "409 409 CONFLICT Conflict 7", ""},
		{failing(errors.New("secret")), masked, ""},
		{failing(&mcproc.Error{Code: mcproc.CodeConflict, Data: failsLater{new(int)}}), masked, ""},
		{(*webcall.Reply).NotFound, "404 404 NOT_FOUND Not Found null", ""},
		{func(r *webcall.Reply) { r.Refuse(httpio.BadRequest("No")) }, "400 400 BAD_REQUEST No null", ""},
		{func(r *webcall.Reply) { r.MethodNotAllowed("PUT") }, "405 405 METHOD_NOT_SUPPORTED Method Not Supported null", "PUT"},
	} {
		w := httptest.NewRecorder()
		form := func(e *mcproc.Error) any { return []any{e.Status, e.Code, e.Message, e.Data} }
		test.send(webcall.NewReply(w, httptest.NewRequest(http.MethodPost, "/", nil), form))
		body := strings.NewReplacer("[", "", "]", "", `"`, "", ",", " ").Replace(w.Body.String())
		if got := fmt.Sprint(w.Code, " ", body); got != test.want || w.Header().Get("Allow") != test.allow {
			t.Errorf("got %s with %v, want %s", got, w.Header(), test.want)
		}
	}
}

func TestAFailedWriteIsTheClientsDoing(t *testing.T) {
	// The reply to HEAD takes no body.
	reply := webcall.NewReply(httptest.NewRecorder(), httptest.NewRequest(http.MethodHead, "/", nil), nil)
	err := reply.Event(t.Context(), http.StatusOK, "message", nil)
	if coded, _ := errors.AsType[*mcproc.Error](err); coded == nil || coded.Code != mcproc.CodeClientClosedRequest {
		t.Errorf("got %v", err)
	}
}
