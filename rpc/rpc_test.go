package rpc_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/rpc"
)

type (
	job struct {
		ID    int64         `json:"id,omitempty" validate:"min=0"`
		Every time.Duration `json:"every,omitempty"`
	}
	bundle struct {
		ID    int64         `json:"id"`
		Files []mcproc.File `json:"files"`
	}
)

var (
	errNoJob = mcproc.ErrorType[job]{Code: mcproc.CodeNotFound}

	get    = mcproc.NewContract[job, job](errNoJob)
	watch  = mcproc.NewContract[job, iter.Seq2[job, error]](errNoJob)
	pack   = mcproc.NewContract[struct{}, bundle]()
	packs  = mcproc.NewContract[struct{}, iter.Seq2[bundle, error]]()
	reader = mcproc.NewContract[struct{}, io.ReadCloser]()
	ping   = mcproc.NewContract[struct{}, struct{}]()

	durations = mcproc.Convert(func(d time.Duration) (string, error) { return d.String(), nil }, time.ParseDuration)
	contracts = mcproc.Group(mcproc.Router{"job": mcproc.Router{"get": get, "watch": watch}, "a/b c": pack, "packs": packs, "reader": reader, "ping": ping}, durations)
)

func newBundle() bundle {
	return bundle{1<<53 + 1, []mcproc.File{
		{Name: "a.txt", MIMEType: "text/x-a", Body: strings.NewReader("one")},
		{Name: "日\"本", MIMEType: "a/b\r\nX: y", Body: strings.NewReader("\xff\r\n--")},
	}}
}

// watchJob yields two events, and then fails in the way that the ID picks.
func watchJob(_ context.Context, in job) (iter.Seq2[job, error], error) {
	return func(yield func(job, error) bool) {
		for range 2 {
			if !yield(in, nil) {
				return
			}
		}
		if err := map[int64]error{1: errNoJob.New(in), 2: errors.New("password")}[in.ID]; err != nil {
			yield(job{}, err)
		}
	}, nil
}

func serve(t *testing.T, dialect rpc.Dialect) string {
	t.Helper()
	handler, err := rpc.NewHandler(t.Context(), mcproc.Group(mcproc.Router{
		"job": mcproc.Router{
			"get": get.Implement(func(_ context.Context, in job) (job, error) {
				if in.ID == 404 {
					return job{}, errNoJob.New(in)
				}
				return in, nil
			}),
			"watch": watch.Implement(watchJob),
		},
		"a/b c": pack.Implement(func(context.Context, struct{}) (bundle, error) { return newBundle(), nil }),
		"packs": packs.Implement(func(context.Context, struct{}) (iter.Seq2[bundle, error], error) {
			return func(yield func(bundle, error) bool) { yield(newBundle(), nil) }, nil
		}),
		"reader": reader.Implement(func(context.Context, struct{}) (io.ReadCloser, error) {
			return io.NopCloser(strings.NewReader("abc")), nil
		}),
		"ping":   ping.Implement(func(context.Context, struct{}) (struct{}, error) { return struct{}{}, nil }),
		"hidden": watch.Implement(watchJob, mcproc.Visible(func(context.Context, *mcproc.Endpoint) bool { return false })),
	}, durations), &rpc.Options{Dialect: dialect, MaxBodyBytes: 100, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.StripPrefix("/rpc", handler))
	t.Cleanup(server.Close)
	return server.URL + "/rpc"
}

func TestTheWire(t *testing.T) {
	const (
		events   = "200 event: message\ndata: {\"json\":{\"id\":2}}\n\nevent: message\ndata: {\"json\":{\"id\":2}}\n\n"
		notFound = `404 {"json":{"defined":false,"code":"NOT_FOUND","message":"Not Found","status":404}}`
	)
	urls := map[rpc.Dialect]string{rpc.V1: serve(t, rpc.V1), rpc.V2: serve(t, rpc.V2)}
	for _, test := range []struct {
		dialect                  rpc.Dialect
		method, path, body, want string
	}{
		{rpc.V1, "POST", "/job/get", `{"json":{"id":"7"},"meta":[[0,"id"]]}`, `200 {"json":{"id":7}}`},
		{rpc.V1, "POST", "/job/get", ``, `200 {"json":{}}`},
		{rpc.V1, "POST", "/job/get", `{}`, `200 {"json":{}}`},
		{rpc.V1, "POST", "/ping", ``, `200 {}`},
		{rpc.V1, "POST", "/job/get", `{"id":7}`, `400 {"json":{"defined":false,"code":"BAD_REQUEST","message":"The body must be {\"json\": input}"`},
		{rpc.V1, "POST", "/job/get", `{"json":{"id":1,"id":2}}`, `duplicate object member name`},
		{rpc.V1, "POST", "/job/get", strings.Repeat(" ", 101), `413 {"json":{"defined":false,"code":"PAYLOAD_TOO_LARGE"`},
		{rpc.V1, "GET", "/job/get", ``, `405 {"json":{"defined":false,"code":"METHOD_NOT_SUPPORTED"`},
		{rpc.V1, "GET", "/hidden", ``, notFound},
		{rpc.V1, "GET", "/job%2Fget", ``, notFound},
		{rpc.V1, "POST", "/job/get", `{"json":{"id":404}}`, `404 {"json":{"defined":true,"code":"NOT_FOUND","message":"Not Found","data":{"id":404},"status":404}}`},
		{rpc.V2, "POST", "/job/get", `{"json":{"id":404}}`, `404 {"json":{"defined":true,"code":"NOT_FOUND","message":"Not Found","data":{"id":404}}}`},
		{rpc.V1, "POST", "/job/watch", ``, "\n\nevent: done\n"},
		{rpc.V2, "POST", "/job/watch", ``, "\n\nevent: close\n"},
		{rpc.V2, "POST", "/job/watch", `{"json":{"id":2}}`, events + "event: error\ndata: " + `{"json":{"defined":false,"code":"INTERNAL_SERVER_ERROR","message":"Internal Server Error"}}`},
		{rpc.V1, "POST", "/a%2Fb%20c", ``, `{"json":{"id":9007199254740993,"files":[{},{}]},"maps":[["files","0"],["files","1"]]}`},
		{rpc.V1, "POST", "/reader", ``, `{"json":{},"maps":[[]]}`},
	} {
		request, _ := http.NewRequestWithContext(t.Context(), test.method, urls[test.dialect]+test.path, strings.NewReader(test.body))
		request.Header.Set("Content-Type", "application/json")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		if got := fmt.Sprintf("%d %s", response.StatusCode, body); errors.Join(err, response.Body.Close()) != nil || !strings.Contains(got, test.want) {
			t.Errorf("%s %s\ngot  %s\nwant %s", test.path, test.body, got, test.want)
		}
	}
}

func dial(t *testing.T, url string, opts *rpc.ClientOptions) *rpc.Client {
	t.Helper()
	client, err := rpc.NewClient(t.Context(), url, contracts, opts)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func describe(b bundle) string {
	text := fmt.Sprint(b.ID)
	for _, f := range b.Files {
		content, _ := io.ReadAll(f.Body)
		text += fmt.Sprintf(" %s:%q", f.Name, content)
	}
	return text + " " + b.Files[0].MIMEType
}

func drain[E any](events iter.Seq2[E, error], err error) (all []E, _ error) {
	if err != nil {
		return nil, err
	}
	for event, err := range events {
		if err != nil {
			return all, err
		}
		all = append(all, event)
	}
	return all, nil
}

func TestTheClientWorksFromContracts(t *testing.T) {
	for _, dialect := range []rpc.Dialect{rpc.V1, rpc.V2} {
		ctx, client := t.Context(), dial(t, serve(t, dialect), nil)
		want := job{1<<53 + 1, time.Hour}
		if got, err := rpc.Call(ctx, client, get, want); err != nil || got != want {
			t.Errorf("a value: got %v, %v", got, err)
		}
		if _, err := rpc.Call(ctx, client, ping, struct{}{}); err != nil {
			t.Errorf("nothing: got %v", err)
		}
		_, err := rpc.Call(ctx, client, get, job{404, time.Hour})
		if data, ok := errNoJob.Match(err); !ok || data.Every != time.Hour {
			t.Errorf("a declared error: got %v, %v", data, err)
		}

		if got, err := drain(rpc.Call(ctx, client, watch, want)); err != nil || len(got) != 2 || got[1] != want {
			t.Errorf("a stream: got %v, %v", got, err)
		}
		got, err := drain(rpc.Call(ctx, client, watch, job{ID: 1}))
		if failure, _ := errors.AsType[*mcproc.Error](err); len(got) != 2 || !errors.Is(err, errNoJob) || failure.Status != 404 {
			t.Errorf("a stream that fails: got %v, %v", got, err)
		}
		if _, err := rpc.Call(ctx, client, watch, job{ID: -1}); !strings.Contains(fmt.Sprint(err), "BAD_REQUEST") {
			t.Errorf("a stream with bad input: got %v", err)
		}

		const files = `9007199254740993 a.txt:"one" 日"本:"\xff\r\n--" text/x-a`
		if got, err := rpc.Call(ctx, client, pack, struct{}{}); err != nil || describe(got) != files {
			t.Errorf("files: got %v, %v", got, err)
		}
		if got, err := drain(rpc.Call(ctx, client, packs, struct{}{})); err != nil || describe(got[0]) != files {
			t.Errorf("files in a stream: got %v, %v", got, err)
		}
		body, err := rpc.Call(ctx, client, reader, struct{}{})
		if err != nil {
			t.Fatal(err)
		}
		if content, _ := io.ReadAll(body); string(content) != "abc" {
			t.Errorf("a reader: got %q", content)
		}
	}
}

func TestTheClientNamesWhatWentWrong(t *testing.T) {
	replying := func(status int, contentType, body string) *rpc.Client {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", contentType)
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body+r.Header.Get("Padding"))
		}))
		t.Cleanup(server.Close)
		return dial(t, server.URL, &rpc.ClientOptions{MaxResponseBytes: 100, Header: http.Header{"Padding": {strings.Repeat("x", 50)}}})
	}
	ctx := t.Context()
	_, proxy := rpc.Call(ctx, replying(502, "text/html", "<h1>"), get, job{})
	_, large := rpc.Call(ctx, replying(200, "application/json", strings.Repeat(" ", 51)), get, job{})
	_, cut := drain(rpc.Call(ctx, replying(200, "text/event-stream", ": hello\r\ndata: {\"json\":{}}\r\n\r\n"), watch, job{}))
	_, stranger := rpc.Call(ctx, replying(200, "", ""), mcproc.NewContract[job, job](), job{})
	_, relative := rpc.NewClient(ctx, "/rpc", contracts, nil)
	_, unimplemented := rpc.NewHandler(ctx, contracts, nil)
	for want, err := range map[string]error{
		"status 502, but not an RPC error": proxy, "over the limit of 100 bytes": large, "unexpected EOF": cut,
		"not in the client's router": stranger, "not absolute": relative, "rpc: job.get: the contract has no handler": unimplemented,
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
