package mcproc_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

func listen(t *testing.T, handler http.Handler) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// identity sends a bearer token that a test can change.
type identity struct {
	mu   sync.Mutex
	user string
}

func (i *identity) become(user string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.user = user
}

func (i *identity) RoundTrip(r *http.Request) (*http.Response, error) {
	i.mu.Lock()
	if r = r.Clone(r.Context()); i.user != "" {
		r.Header.Set("Authorization", "Bearer "+i.user)
	}
	i.mu.Unlock()
	return http.DefaultTransport.RoundTrip(r)
}

func dialHTTP(t *testing.T, era, url string, who *identity, opts *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	return dialTransport(t, era, &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: who}}, opts)
}

// withUsers is a service's own authentication.
func withUsers(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok {
			r = r.WithContext(context.WithValue(r.Context(), userKey{}, user))
		}
		next.ServeHTTP(w, r)
	})
}

// withTokens is the SDK's authentication, made optional. The token is the user's
// name and only scope. The administrator's has no user ID, to which the SDK would
// tie a session by itself.
func withTokens(next http.Handler) http.Handler {
	verified := auth.RequireBearerToken(func(_ context.Context, token string, _ *http.Request) (*auth.TokenInfo, error) {
		return &auth.TokenInfo{UserID: strings.TrimPrefix(token, "admin"), Scopes: []string{token}}, nil
	}, &auth.RequireBearerTokenOptions{AllowMissingExpiration: true})(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "" {
			next.ServeHTTP(w, r)
		} else {
			verified.ServeHTTP(w, r)
		}
	})
}

// eachHandler runs a test on all three handlers. prepare may be nil.
func eachHandler(t *testing.T, root mcproc.Node, prepare func(*mcp.Server), test func(t *testing.T, build func(*mcproc.HandlerOptions) http.Handler)) {
	t.Helper()
	registrar := newRegistrar(root, nil)
	server := func(ctx context.Context) *mcp.Server {
		s := newServer(nil)
		if prepare != nil {
			prepare(s)
		}
		if err := registrar.Register(s, ctx); err != nil {
			t.Error(err)
		}
		return s
	}
	for name, build := range map[string]func(*mcproc.HandlerOptions) http.Handler{
		"stateless": func(o *mcproc.HandlerOptions) http.Handler { return mcproc.NewHandler(server(t.Context()), o) },
		"sessions": func(o *mcproc.HandlerOptions) http.Handler {
			return mcproc.NewSessionHandler(server(t.Context()), 0, o)
		},
		"per request": func(o *mcproc.HandlerOptions) http.Handler {
			return mcproc.NewPerRequestHandler(func(r *http.Request) (*mcp.Server, error) { return server(r.Context()), nil }, o)
		},
	} {
		t.Run(name, func(t *testing.T) { test(t, build) })
	}
}

func TestEachCallSeesOnlyItsOwnRequestsIdentity(t *testing.T) {
	describe := func(ctx context.Context) string {
		return fmt.Sprint(userOf(ctx), "/", auth.TokenInfoFromContext(ctx) != nil)
	}
	router := mcproc.Router{
		"ours":    mcproc.NewProcedure(func(ctx context.Context, _ none) (string, error) { return describe(ctx), nil }),
		"visible": returning("", adminsOnly),
		"scoped":  returning("ran", mcproc.RequireScopes("admin")),
	}
	addForeign := func(s *mcp.Server) {
		mcp.AddTool(s, &mcp.Tool{Name: "foreign"}, func(ctx context.Context, _ *mcp.CallToolRequest, _ none) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: describe(ctx)}}}, nil, nil
		})
	}
	eachHandler(t, router, addForeign, func(t *testing.T, build func(*mcproc.HandlerOptions) http.Handler) {
		inBothEras(t, func(t *testing.T, era string) {
			who := &identity{user: "admin"}
			session := dialHTTP(t, era, listen(t, withUsers(withTokens(build(nil)))), who, nil)
			for _, step := range [][4]string{
				{"admin", "admin/true", "ran", "foreign ours scoped visible"},
				{"", "/false", "UNAUTHORIZED", "foreign ours"},
				{"bob", "bob/true", "FORBIDDEN", "foreign ours"},
			} {
				who.become(step[0])
				wantEqual(t, text(call(t, session, "ours", "")), step[1])
				wantEqual(t, text(call(t, session, "foreign", "")), step[1])
				wantEqual(t, outcome(call(t, session, "scoped", "")), step[2])
				wantEqual(t, toolNames(t, session), step[3])
			}
		})
	})
}

func TestATokenInTheInitialContextCountsOnlyWithoutHTTP(t *testing.T) {
	var admin context.Context
	request := httptest.NewRequestWithContext(t.Context(), "GET", "/", nil)
	request.Header.Set("Authorization", "Bearer admin")
	withTokens(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { admin = r.Context() })).ServeHTTP(httptest.NewRecorder(), request)
	server := newServer(nil)
	must(t, newRegistrar(mcproc.Router{"p": returning("ran", mcproc.RequireScopes("admin"))}, nil).Register(server, admin))
	wantEqual(t, outcome(call(t, dial(t, modern, server, nil), "p", "")), "ran")
	plain := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	wantEqual(t, outcome(call(t, dialHTTP(t, legacy, listen(t, plain), &identity{}, nil), "p", "")), "UNAUTHORIZED")
}

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"a","version":"1"}}}`

func post(ctx context.Context, url, body string, header ...string) *http.Request {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, io.MultiReader(strings.NewReader(body))) // of unknown length
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	return request
}

func do(t *testing.T, request *http.Request) (status int, header http.Header, body string) {
	t.Helper()
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, response.Header, string(data)
}

func TestHTTPGuards(t *testing.T) {
	const app = "https://app.example"
	eachHandler(t, mcproc.Router{}, nil, func(t *testing.T, build func(*mcproc.HandlerOptions) http.Handler) {
		plain := listen(t, build(nil))
		proxied := listen(t, build(&mcproc.HandlerOptions{AllowedHosts: []string{"mcp.example"}, AllowedOrigins: []string{app}, MaxBodyBytes: 200}))
		for _, test := range []struct {
			want      int
			url, body string
			header    []string
		}{
			{200, plain, initialize, nil},
			{200, plain, initialize, []string{"Origin", plain}},
			{403, plain, initialize, []string{"Origin", app}},
			{403, plain, initialize, []string{"Origin", "null"}},
			{403, plain, initialize, []string{"Origin", "http://127.0.0.1:1"}},
			{403, plain, initialize, []string{"Host", "evil.example", "Origin", "http://evil.example"}},
			{400, plain, " \n[" + initialize + "]", nil},
			{413, plain, initialize + strings.Repeat(" ", 4<<20), nil},
			{200, proxied, initialize, []string{"Host", "MCP.example:8443", "Origin", app}},
			{403, proxied, initialize, nil},
			{403, proxied, initialize, []string{"Host", "mcp.example", "Origin", app + ".evil.example"}},
			{413, proxied, initialize + strings.Repeat(" ", 200), []string{"Host", "mcp.example"}},
		} {
			status, header, body := do(t, post(t.Context(), test.url, test.body, test.header...))
			if cors := header.Get("Access-Control-Allow-Origin") == app; status != test.want || cors != (test.url == proxied && status == 200) {
				t.Errorf("%v: got %d %s, CORS %v; want %d", test.header, status, body, cors, test.want)
			}
		}
		preflight := post(t.Context(), proxied, "", "Host", "mcp.example", "Origin", app, "Access-Control-Request-Headers", "mcp-param-region")
		preflight.Method = http.MethodOptions
		status, header, _ := do(t, preflight)
		wantEqual(t, fmt.Sprint(status, header["Access-Control-Allow-Origin"], header["Access-Control-Allow-Headers"]), "204 ["+app+"] [mcp-param-region]")
	})
}

func TestACallEndsWhenItsClientGoesAway(t *testing.T) {
	started, ended := make(chan none), make(chan none)
	wait := mcproc.NewProcedure(func(ctx context.Context, _ none) (none, error) {
		started <- none{}
		<-ctx.Done()
		ended <- none{}
		return none{}, ctx.Err()
	})
	eachHandler(t, mcproc.Router{"p": wait}, nil, func(t *testing.T, build func(*mcproc.HandlerOptions) http.Handler) {
		url := listen(t, build(&mcproc.HandlerOptions{JSONResponse: true}))
		_, header, _ := do(t, post(t.Context(), url, initialize))
		for body, header := range map[string][]string{
			`{"name":"p"}`: {"Mcp-Session-Id", header.Get("Mcp-Session-Id"), "Mcp-Protocol-Version", legacy},
			`{"name":"p","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}`: {
				"Mcp-Protocol-Version", modern, "Mcp-Method", "tools/call", "Mcp-Name", "p"},
		} {
			ctx, hangUp := context.WithCancel(t.Context())
			go func() { <-started; hangUp() }()
			if response, err := http.DefaultClient.Do(post(ctx, url, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":`+body+`}`, header...)); err == nil {
				t.Fatal("the call returned", response.Status, response.Body.Close())
			}
			<-ended
		}
	})
}

func TestIdleSessionsAreFreed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(nil)
		mcproc.NewSessionHandler(server, time.Minute, nil).ServeHTTP(httptest.NewRecorder(), post(t.Context(), "/", initialize))
		time.Sleep(59 * time.Second)
		wantEqual(t, len(slices.Collect(server.Sessions())), 1)
		time.Sleep(2 * time.Second)
		wantEqual(t, len(slices.Collect(server.Sessions())), 0)
	})
}

func TestAPerRequestServerHoldsOnlyWhatIsNamed(t *testing.T) {
	var last *mcp.Server
	var registrar *mcproc.Registrar
	nested := mcproc.NewProcedure(func(ctx context.Context, _ none) (none, error) {
		last = newServer(nil)
		return none{}, registrar.Register(last, ctx)
	})
	registrar = newRegistrar(mcproc.Router{"a": returning("a"), "b": returning("b"), "nested": nested}, nil)
	handler := mcproc.NewPerRequestHandler(func(r *http.Request) (*mcp.Server, error) {
		last = newServer(nil)
		return last, registrar.Register(last, r.Context())
	}, nil)
	for params, want := range map[string]string{
		`{"name":"a"}`:            "a",
		`{"name":"a","Name":"b"}`: "a",
		`{"name":"A"}`:            "",
		`{"name":"a","name":"b"}`: "a b nested",
		`{"name":"nested"}`:       "a b nested",
	} {
		handler.ServeHTTP(httptest.NewRecorder(), post(t.Context(), "/", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":`+params+`}`, "Mcp-Name", "b"))
		wantEqual(t, toolNames(t, dial(t, modern, last, nil)), want)
	}
}

func TestAPerRequestServerThatCannotBeMade(t *testing.T) {
	shared := newServer(nil)
	for _, test := range []struct {
		newServer    func() (*mcp.Server, error)
		status       int
		body, logged string
	}{
		{func() (*mcp.Server, error) { return shared, nil }, 500, masked, "NewHandler"},
		{func() (*mcp.Server, error) { return nil, errors.New(secret) }, 500, masked, secret},
		{func() (*mcp.Server, error) { panic(secret) }, 500, masked, secret},
		{func() (*mcp.Server, error) { return nil, mcproc.NewError(mcproc.CodeUnauthorized, "") }, 401, `{"defined":false,"code":"UNAUTHORIZED","message":"Unauthorized"}`, ""},
	} {
		var log logs
		url := listen(t, mcproc.NewPerRequestHandler(func(*http.Request) (*mcp.Server, error) { return test.newServer() }, &mcproc.HandlerOptions{Logger: log.logger()}))
		do(t, post(t.Context(), url, initialize))
		status, _, body := do(t, post(t.Context(), url, initialize))
		wantEqual(t, fmt.Sprint(status, body), fmt.Sprint(test.status, test.body))
		wantContains(t, &log, test.logged)
	}
}

func TestHeaderParametersAreCheckedOnEveryHandler(t *testing.T) {
	router := mcproc.Router{"p": mcproc.EchoOf(field[string](`jsonschema_extras:"x-mcp-header=Region"`), nil)}
	eachHandler(t, router, nil, func(t *testing.T, build func(*mcproc.HandlerOptions) http.Handler) {
		url := listen(t, build(nil))
		for region, want := range map[string]int{"eu": 200, "us": 400} {
			status, _, _ := do(t, post(t.Context(), url, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"p","arguments":{"v":"eu"},
				"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`,
				"Mcp-Protocol-Version", modern, "Mcp-Method", "tools/call", "Mcp-Name", "p", "Mcp-Param-Region", region))
			wantEqual(t, status, want)
		}
	})
}

func TestNoSharedCacheMayKeepWhatAPerRequestServerSaysOfItself(t *testing.T) {
	var wire logs
	handler := mcproc.NewPerRequestHandler(func(*http.Request) (*mcp.Server, error) { return newServer(nil), nil }, nil)
	transport := &mcp.StreamableClientTransport{Endpoint: listen(t, handler)}
	session := dialTransport(t, modern, &mcp.LoggingTransport{Transport: transport, Writer: &wire}, nil)
	transcript(t, session, nil)
	wantEqual(t, strings.Count(wire.String(), `"cacheScope":"private"`), 5) // server/discover, and the four lists
}
