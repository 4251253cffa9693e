package mcproc_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

const (
	legacy = mcproctest.Legacy
	modern = mcproctest.Modern
	secret = "s3cr3t"
	masked = `{"defined":false,"code":"INTERNAL_SERVER_ERROR","message":"Internal Server Error"}`
)

var quiet = slog.New(slog.DiscardHandler)

type none = struct{}

func inBothEras(t *testing.T, test func(t *testing.T, era string)) {
	t.Helper()
	for _, era := range []string{legacy, modern} {
		t.Run(era, func(t *testing.T) { test(t, era) })
	}
}

func returning[Out any](out Out, opts ...mcproc.Option) *mcproc.Procedure[none, Out] {
	return mcproc.NewProcedure(func(context.Context, none) (Out, error) { return out, nil }, opts...)
}

func failing(err error, opts ...mcproc.Option) *mcproc.Procedure[none, string] {
	return mcproc.NewProcedure(func(context.Context, none) (string, error) { return "", err }, opts...)
}

func echo[T any](opts ...mcproc.Option) *mcproc.Procedure[T, T] {
	return mcproc.NewProcedure(func(_ context.Context, in T) (T, error) { return in, nil }, opts...)
}

func taking[In any](opts ...mcproc.Option) *mcproc.Procedure[In, string] {
	return mcproc.NewProcedure(func(context.Context, In) (string, error) { return "ran", nil }, opts...)
}

// only serves p as the tool "p".
func only(t *testing.T, era string, p mcproc.Node) *mcp.ClientSession {
	t.Helper()
	return serve(t, era, mcproc.Router{"p": p}, nil)
}

func serve(t *testing.T, era string, root mcproc.Node, opts *mcproc.RegistrarOptions) *mcp.ClientSession {
	t.Helper()
	return mcproctest.Connect(t, newRegistrar(root, opts), &mcproctest.Options{ProtocolVersion: era})
}

func newRegistrar(root mcproc.Node, opts *mcproc.RegistrarOptions) *mcproc.Registrar {
	if opts == nil {
		opts = &mcproc.RegistrarOptions{Logger: quiet}
	}
	return mcproc.NewRegistrar(root, opts)
}

func newServer(opts *mcp.ServerOptions) *mcp.Server {
	return mcp.NewServer(&mcp.Implementation{Name: "test", Version: "1"}, opts)
}

func register(t *testing.T, server *mcp.Server, root mcproc.Node, opts *mcproc.RegistrarOptions) *mcp.Server {
	t.Helper()
	must(t, newRegistrar(root, opts).Register(server, context.Background()))
	return server
}

func dial(t *testing.T, era string, server *mcp.Server, opts *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	_, err := server.Connect(context.Background(), serverEnd, nil)
	must(t, err)
	return dialTransport(t, era, clientEnd, opts)
}

func dialTransport(t *testing.T, era string, transport mcp.Transport, opts *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, opts).
		Connect(context.Background(), transport, &mcp.ClientSessionOptions{ProtocolVersion: era})
	must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func call(t *testing.T, session *mcp.ClientSession, tool, arguments string) *mcp.CallToolResult {
	t.Helper()
	params := &mcp.CallToolParams{Name: tool}
	if arguments != "" {
		params.Arguments = json.RawMessage(arguments)
	}
	result, err := session.CallTool(t.Context(), params)
	must(t, err)
	return result
}

func text(result *mcp.CallToolResult) string {
	if len(result.Content) > 0 {
		if content, ok := result.Content[0].(*mcp.TextContent); ok {
			return content.Text
		}
	}
	return ""
}

// outcome is a result's text, an error's code, or the issues of bad input.
func outcome(result *mcp.CallToolResult) string {
	if !result.IsError {
		return text(result)
	}
	var failure struct {
		Code string
		Data struct{ Issues []struct{ Message string } }
	}
	_ = json.Unmarshal([]byte(text(result)), &failure) // other data leaves just the code
	var messages []string
	for _, issue := range failure.Data.Issues {
		messages = append(messages, issue.Message)
	}
	if len(messages) == 0 {
		return failure.Code
	}
	return strings.Join(messages, " | ")
}

func tools(t *testing.T, session *mcp.ClientSession) (listed []*mcp.Tool) {
	t.Helper()
	for tool, err := range session.Tools(t.Context(), nil) {
		must(t, err)
		listed = append(listed, tool)
	}
	return listed
}

func toolNames(t *testing.T, session *mcp.ClientSession) string {
	t.Helper()
	var names []string
	for _, tool := range tools(t, session) {
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		return err.Error()
	}
	return string(data)
}

func sameJSON(a, b string) bool {
	x, errX := jsonschema.UnmarshalJSON(strings.NewReader(a))
	y, errY := jsonschema.UnmarshalJSON(strings.NewReader(b))
	return errX == nil && errY == nil && reflect.DeepEqual(x, y)
}

// wantJSON compares got, which is JSON text or a value to encode, with want.
func wantJSON(t *testing.T, got any, want string) {
	t.Helper()
	encoded, isText := got.(string)
	if !isText {
		encoded = encode(got)
	}
	if !sameJSON(encoded, want) {
		t.Errorf("got  %s\nwant %s", encoded, want)
	}
}

func wantEqual[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func wantContains(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("missing %q in: %v", part, got)
		}
	}
}

func wireError(t *testing.T, err error) *jsonrpc.Error {
	t.Helper()
	wire, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok {
		t.Fatalf("want a JSON-RPC error, got %v", err)
	}
	return wire
}

// fits checks a document with the full validator.
func fits(schema any, document string) error {
	parsed, err := jsonschema.UnmarshalJSON(strings.NewReader(encode(schema)))
	if err != nil {
		return err
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("test:///schema", parsed); err != nil {
		return err
	}
	compiled, err := compiler.Compile("test:///schema")
	if err != nil {
		return err
	}
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(document))
	if err != nil {
		return err
	}
	return compiled.Validate(value)
}

// logs is a logger's output, safe to read while calls run.
type logs struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (l *logs) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buffer.Write(p)
}

func (l *logs) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buffer.String()
}

func (l *logs) logger() *slog.Logger { return slog.New(slog.NewTextHandler(l, nil)) }

type userKey struct{}

func as(user string) context.Context { return context.WithValue(context.Background(), userKey{}, user) }

func userOf(ctx context.Context) string {
	user, _ := ctx.Value(userKey{}).(string)
	return user
}

func whoami(ctx context.Context, _ none) (string, error) { return userOf(ctx), nil }

var adminsOnly = mcproc.Visible(func(ctx context.Context, _ *mcproc.Endpoint) bool { return userOf(ctx) == "admin" })
