package fromhttp_test

import (
	"bytes"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp"
	"github.com/mcproc/mcproc/mcproctest"
)

const masked = `{"defined":false,"code":"INTERNAL_SERVER_ERROR","message":"Internal Server Error"}`

var oneOperation = document(`"/":{"get":{"operationId":"p","responses":{"200":{"description":"",
	"content":{"application/json":{"schema":{"type":"object","required":["n"],"properties":{"n":{"type":"integer"}}}}}}}}}`)

func answering(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func resultOf(t *testing.T, h http.Handler, opts *fromhttp.Options) *mcp.CallToolResult {
	t.Helper()
	return call(t, connect(t, fromhttp.OpenAPI(h, oneOperation, opts)), "p", `{}`)
}

func TestEveryKindOfReply(t *testing.T) {
	const kind = "Content-Type"
	for want, h := range map[string]http.HandlerFunc{
		`{"n":9007199254740993}`: answering(200, "{ \"n\": 9007199254740993 }\n", kind, "application/hal+json"),
		`[1]`:                    answering(200, "[ 1 ]"),
		`{ broken`:               answering(200, "{ broken", kind, "application/json"),
		"a: 1":                   answering(200, "a: 1", kind, "application/yaml"),
		"204 No Content":         answering(204, ""),
		"200 OK":                 func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusEarlyHints) },
		"302 Found: the service redirects to /login, which was not followed": answering(302, "x", "Location", "/login"),

		`{"defined":false,"code":"CONFLICT","message":"Taken","data":{"error":"Taken"}}`: answering(409, `{"error":"Taken"}`),
		`{"defined":false,"code":"NOT_FOUND","message":"Not Found","data":"no page"}`:    answering(404, "no page\n"),
		`{"defined":false,"code":"BAD_REQUEST","message":"Locked"}`:                      answering(423, ""),
	} {
		wantEqual(t, text(resultOf(t, h, nil)), want)
	}
	image := resultOf(t, answering(200, "GIF89a\xff"), nil).Content[0].(*mcp.ImageContent)
	wantEqual(t, image.MIMEType+" "+string(image.Data), "image/gif GIF89a\xff")
	wantEqual(t, len(text(resultOf(t, answering(400, strings.Repeat("é", 1<<20)), nil))) < 9000, true)
}

func TestAFailureOfTheServiceIsLoggedAndMasked(t *testing.T) {
	cutShort := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "the first half")
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	}))
	defer cutShort.Close()
	backend, _ := url.Parse(cutShort.URL)
	proxy := httputil.NewSingleHostReverseProxy(backend)
	proxy.ErrorLog = log.New(io.Discard, "", 0)

	for _, test := range []struct {
		h      http.Handler
		logged string
	}{
		{answering(503, secret), "503 Service Unavailable: " + secret},
		{http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(secret) }), "panic: " + secret},
		{answering(200, "half", "Content-Length", "8"), "broke off"},
		{proxy, "broke off"},
		{http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _, _ = w.(http.Hijacker).Hijack() }), "broke off"},
	} {
		var logged bytes.Buffer
		options := &mcproc.RegistrarOptions{Logger: slog.New(slog.NewTextHandler(&logged, nil))}
		session := mcproctest.Connect(t, mcproc.NewRegistrar(fromhttp.OpenAPI(test.h, oneOperation, nil), options), nil)
		wantEqual(t, text(call(t, session, "p", `{}`)), masked)
		wantContains(t, &logged, test.logged)
	}
}

func TestAnEndlessReplyEndsAtTheLimit(t *testing.T) {
	endless := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		gone := w.(interface{ CloseNotify() <-chan bool }).CloseNotify()
		for len(gone) == 0 {
			_, _ = io.WriteString(w, "data: tick\n\n")
			w.(http.Flusher).Flush()
		}
	})
	wantContains(t, text(resultOf(t, endless, &fromhttp.Options{MaxResponseBytes: 1000})), "PAYLOAD_TOO_LARGE", "1000 bytes")
}

func TestAnOutputSchemaIsOptInAndOnlyShape(t *testing.T) {
	wantEqual(t, listed(t, connect(t, fromhttp.OpenAPI(mirror, oneOperation, nil)))["p"].OutputSchema, nil)
	shaped := &fromhttp.Options{OutputSchemas: true}
	wantContains(t, listed(t, connect(t, fromhttp.OpenAPI(mirror, oneOperation, shaped)))["p"].OutputSchema, "integer")
	wantEqual(t, outcome(resultOf(t, answering(200, `{"other":1}`), shaped)), `{"other":1}`)
	wantEqual(t, outcome(resultOf(t, answering(200, `{"n":"x"}`), shaped)), "INTERNAL_SERVER_ERROR")
	wantContains(t, text(resultOf(t, answering(302, "", "Location", "/login"), shaped)), "BAD_GATEWAY", "/login")
}
