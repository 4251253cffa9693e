package sdk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/safe"
)

// These tests run against the real SDK. One that fails after an upgrade names a
// trick that no longer works.

var anyObject = json.RawMessage(`{"type":"object"}`)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func dial(t *testing.T, transport mcp.Transport) *mcp.ClientSession {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func connect(t *testing.T, server *mcp.Server) *mcp.ClientSession {
	t.Helper()
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	_, err := server.Connect(t.Context(), serverEnd, nil)
	must(t, err)
	return dial(t, clientEnd)
}

func TestTheTokenKeyIsTheOneThatTheSDKReads(t *testing.T) {
	must(t, CheckKeys())
	type ours struct{}
	for _, wrong := range []any{nil, ours{}, mcp.Implementation{}.Name, mcp.Role("")} {
		if checkTokenKey(wrong) == nil {
			t.Errorf("the key %#v passed", wrong)
		}
	}
}

// keyLog notes the keys that the SDK asks a context for.
type keyLog struct {
	context.Context
	found []any
}

func (l *keyLog) Value(key any) any {
	value := l.Context.Value(key)
	if _, isID := value.(jsonrpc.ID); isID {
		l.found = append(l.found, key)
	}
	return value
}

func TestTheKeyThatRoutesRepliesIsKnownAsTheSDKs(t *testing.T) {
	var routing []any
	server := newScratchServer(nil)
	server.AddTool(&mcp.Tool{Name: "t", InputSchema: anyObject}, func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		log := &keyLog{Context: ctx}
		err := r.Session.NotifyProgress(log, &mcp.ProgressNotificationParams{ProgressToken: 1})
		routing = log.found
		return nil, err
	})
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(site.Close)
	_, err := dial(t, &mcp.StreamableClientTransport{Endpoint: site.URL}).CallTool(t.Context(), &mcp.CallToolParams{Name: "t"})
	must(t, err)

	if len(routing) == 0 || !OwnsKey(routing[0]) {
		t.Errorf("the SDK found the request by the keys %#v", routing)
	}
	if OwnsKey(nil) || OwnsKey("id") || OwnsKey(http.ServerContextKey) || OwnsKey(requestFinderKey{}) {
		t.Error("another's key was taken for the SDK's")
	}
	if !IsProtocolType(reflect.TypeFor[mcp.Tool]()) || IsProtocolType(reflect.TypeFor[auth.TokenInfo]()) {
		t.Error("only the types of package mcp are the protocol's")
	}
}

type serialKey struct{}

// numbered gives each request the next number, as a value and as its token's scope.
func numbered(next http.Handler, last *atomic.Int64) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n := last.Load()
		if r.Method == http.MethodPost {
			n = last.Add(1)
		}
		ctx := context.WithValue(r.Context(), serialKey{}, n)
		ctx = context.WithValue(ctx, TokenKey, &auth.TokenInfo{Scopes: []string{fmt.Sprint(n)}})
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func serialServer() func(*http.Request) *mcp.Server {
	server := newScratchServer(nil)
	server.AddReceivingMiddleware(FollowRequest, FollowRequest)
	server.AddTool(&mcp.Tool{Name: "serial", InputSchema: anyObject}, func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		text := fmt.Sprint(ctx.Value(serialKey{}), auth.TokenInfoFromContext(ctx).Scopes, ctx.Err())
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
	})
	return func(*http.Request) *mcp.Server { return server }
}

func callSerial(t *testing.T, handler http.Handler) (reply string, serial int64) {
	t.Helper()
	var last atomic.Int64
	site := httptest.NewServer(numbered(handler, &last))
	t.Cleanup(site.Close)
	result, err := dial(t, &mcp.StreamableClientTransport{Endpoint: site.URL}).CallTool(t.Context(), &mcp.CallToolParams{Name: "serial"})
	must(t, err)
	return result.Content[0].(*mcp.TextContent).Text, last.Load()
}

func TestACallIsTiedToItsOwnRequest(t *testing.T) {
	stateless := mcp.NewStreamableHTTPHandler(serialServer(), &mcp.StreamableHTTPOptions{Stateless: true})
	for name, handler := range map[string]http.Handler{
		"sessions":  &Sessions{Handler: mcp.NewStreamableHTTPHandler(serialServer(), nil)},
		"stateless": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { ServeStateless(stateless, w, r) }),
	} {
		got, n := callSerial(t, handler)
		if want := fmt.Sprintf("%d [%d] <nil>", n, n); got != want || n < 2 {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestACallWhoseRequestIsNotFoundIsCancelledAndHasNoValues(t *testing.T) {
	stateful := mcp.NewStreamableHTTPHandler(serialServer(), nil)
	copiesHeader := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { stateful.ServeHTTP(w, r.Clone(r.Context())) })
	got, n := callSerial(t, &Sessions{Handler: copiesHeader})
	if want := fmt.Sprintf("<nil> [%d] context canceled", n); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestACursorIsTheServersOwn(t *testing.T) {
	server := newScratchServer(&mcp.ServerOptions{PageSize: 2})
	for _, name := range []string{"a", "b", "c"} {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: anyObject}, nil)
	}
	page, err := connect(t, server).ListTools(t.Context(), nil)
	must(t, err)
	cursor, err := CursorAfter(t.Context(), "b")
	if err != nil || cursor != page.NextCursor {
		t.Errorf("got %q, %v; want %q", cursor, err, page.NextCursor)
	}
}

func TestVetToolReportsWhatAddToolWouldPanicFor(t *testing.T) {
	nested := func(depth int) string {
		return `{"type":"object","default":` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + `}`
	}
	refused := 0
	for _, document := range []string{
		`{"type":"object"}`, `{"type":"array"}`, `{"type":["object"]}`, `{}`, `{"type":"object"`, nested(63), nested(5000),
		`{"type":"object","maximum":1e999}`, `{"type":"object","maximum":` + strings.Repeat("9", 400) + `}`,
		`{"type":"object","maximum":` + strings.Repeat("9", 32) + `}`, `{"type":"object","x-mcp-header":"A"}`,
		`{"type":"object","properties":{"a":{"type":"nonsense","$ref":"#/nowhere"},"b":1}}`,
	} {
		schema := json.RawMessage(document)
		for _, pair := range [][2]json.RawMessage{{schema, anyObject}, {anyObject, schema}} {
			want := safe.Do(func() error {
				newScratchServer(nil).AddTool(&mcp.Tool{Name: "a", InputSchema: pair[0], OutputSchema: pair[1]}, nil)
				return nil
			})
			got := VetTool(mcp.Tool{Name: "a"}, pair[0], pair[1], strings.Contains(string(pair[0]), "x-mcp-header"))
			if (got == nil) != (want == nil) {
				t.Errorf("%.80s, %.80s: got %v, want %v", pair[0], pair[1], got, want)
			}
			if want != nil {
				refused++
			}
		}
	}
	if refused == 0 {
		t.Error("the SDK refused nothing")
	}
}

func TestUnknownFeatureIsInTheSDKsWords(t *testing.T) {
	session := connect(t, newScratchServer(&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{
		Tools: &mcp.ToolCapabilities{}, Prompts: &mcp.PromptCapabilities{},
	}}))
	_, toolErr := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "x"})
	_, promptErr := session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "x"})
	for kind, err := range map[string]error{"tool": toolErr, "prompt": promptErr} {
		got, _ := errors.AsType[*jsonrpc.Error](err)
		if want := UnknownFeature(kind, "x"); !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, want %#v", got, want)
		}
	}
}

func TestPlaceholdersStandOnlyWhileAnIdleServerIsFilled(t *testing.T) {
	if !placeholdersWork() {
		t.Fatal("the SDK no longer takes placeholders, so Register is many times slower")
	}
	const document = `{"type":"object","title":"real"}`
	live := newScratchServer(nil)
	connect(t, live)
	for name, test := range map[string]struct {
		server      *mcp.Server
		usesHeaders bool
		first       string
	}{
		"idle":         {newScratchServer(nil), false, `{"type":"object"}`},
		"with headers": {newScratchServer(nil), true, document},
		"live":         {live, false, document},
	} {
		var filling Filling
		var schema Schema
		schema.SetInput(&filling, "a", json.RawMessage(document), test.usesHeaders)
		filling.Begin(test.server, FollowRequest)
		during, _ := schema.MarshalJSON()
		filling.End()
		filling.Wait()
		after, _ := schema.MarshalJSON()
		if string(during) != test.first || string(after) != document {
			t.Errorf("%s: got %s, then %s", name, during, after)
		}
	}
}

// GrowStack pays only while each request starts on a new goroutine. Its own frame
// must not be optimised away: a stack that grows moves, and its variables with it.
func TestGrowStackGrowsANewGoroutinesStack(t *testing.T) {
	moved := make(chan bool)
	go func() { moved <- movesWithin(1 << 10) }()
	if !<-moved {
		t.Error("the stack did not move")
	}
}

// movesWithin goes deeper until GrowStack has to move the stack. The runtime sizes
// a new stack by the average so far, so the first try may have room to spare.
func movesWithin(tries int) bool {
	var local byte
	before := uintptr(unsafe.Pointer(&local))
	GrowStack()
	if uintptr(unsafe.Pointer(&local)) != before {
		return true
	}
	return tries > 0 && movesWithin(tries-1)
}

// schemaSpy keeps whether each of its readers was the SDK's check of headers.
type schemaSpy struct{ asked []bool }

func (s *schemaSpy) MarshalJSON() ([]byte, error) {
	s.asked = append(s.asked, isSeekingHeaders())
	return objectPlaceholder, nil
}

func TestTheStackTellsWhoIsAsking(t *testing.T) {
	outermost := map[string]bool{}
	asking := func(name string) mcp.Middleware {
		return func(next mcp.MethodHandler) mcp.MethodHandler {
			return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
				outermost[name] = IsOutermost()
				return next(ctx, method, request)
			}
		}
	}
	var spy schemaSpy
	server := newScratchServer(nil)
	server.AddReceivingMiddleware(asking("outer"), asking("inner"))
	server.AddTool(&mcp.Tool{Name: "spy", InputSchema: &spy}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{}, nil
	})
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(site.Close)
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	transport := &mcp.StreamableClientTransport{Endpoint: site.URL}
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: "2026-07-28"})
	must(t, err)
	defer session.Close()

	spy.asked = nil
	_, err = session.ListTools(t.Context(), nil)
	must(t, err)
	if len(spy.asked) == 0 || slices.Contains(spy.asked, true) {
		t.Errorf("in a list, isSeekingHeaders gave %v", spy.asked)
	}
	spy.asked = nil
	_, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "spy"})
	must(t, err)
	if !slices.Equal(spy.asked, []bool{true}) {
		t.Errorf("in a call, isSeekingHeaders gave %v, so calls in 2026-07-28 are slower", spy.asked)
	}
	if !outermost["outer"] || outermost["inner"] {
		t.Errorf("IsOutermost gave %v", outermost)
	}
}
