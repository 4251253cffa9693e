package routercheck

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp"
	"github.com/mcproc/mcproc/mcproctest"
)

type object = map[string]any

var (
	aString    = object{"type": "string"}
	aList      = object{"type": "array", "items": aString}
	aFreeForm  = object{"type": "object", "additionalProperties": aString}
	aFile      = object{"type": "string", "format": "binary"}
	anyReplies = object{"200": object{"description": "Done"}}
)

func objectOf(properties object) object { return object{"type": "object", "properties": properties} }

func parameter(in, name string, schema object) object {
	return object{"in": in, "name": name, "schema": schema, "required": in == "path"}
}

func styled(in, name, style string, explode bool, schema object) object {
	described := parameter(in, name, schema)
	described["style"] = style
	described["explode"] = explode
	return described
}

func bodyOf(mediaType string, schema object) object {
	return object{"content": object{mediaType: object{"schema": schema}}}
}

// An operation is both a route and its entry in the document.
type operation struct {
	id, method, path string
	parameters       []object // a variable of the path that is not here is a string
	body             object
	reply            http.HandlerFunc // nil: 204
}

func (op operation) documentedPath() string { return strings.ReplaceAll(op.path, "...}", "}") }

func (op operation) variables() (names []string) {
	for _, match := range segmentVariable.FindAllStringSubmatch(op.documentedPath(), -1) {
		names = append(names, match[1])
	}
	return names
}

func (op operation) entry() object {
	parameters := append([]object{}, op.parameters...)
	declared := map[any]bool{}
	for _, described := range parameters {
		declared[described["name"]] = true
	}
	for _, name := range op.variables() {
		if !declared[name] {
			parameters = append(parameters, parameter("path", name, aString))
		}
	}
	entry := object{"operationId": op.id, "parameters": parameters, "responses": anyReplies}
	if op.body != nil {
		entry["requestBody"] = op.body
	}
	return entry
}

// documentOf describes operations in OpenAPI 3.0, with an API key in each place that can hold one.
func documentOf(t *testing.T, operations []operation) []byte {
	paths := map[string]object{}
	for _, op := range operations {
		if paths[op.documentedPath()] == nil {
			paths[op.documentedPath()] = object{}
		}
		paths[op.documentedPath()][strings.ToLower(op.method)] = op.entry()
	}
	return toJSON(t, object{
		"openapi": "3.0.3",
		"info":    object{"title": "Test", "version": "1"},
		"paths":   paths,
		"components": object{"securitySchemes": object{
			"header": object{"type": "apiKey", "in": "header", "name": "X-Api-Key"},
			"query":  object{"type": "apiKey", "in": "query", "name": "api_key"},
			"cookie": object{"type": "apiKey", "in": "cookie", "name": "session"},
		}},
	})
}

// An arrival is a request as a route's handler saw it.
type arrival struct {
	*http.Request
	operation string
	variables map[string]string
	body      []byte
}

// A service is a router with operations and an MCP endpoint, and a client of that.
type service struct {
	session *mcp.ClientSession

	mu       sync.Mutex
	arrivals []arrival
}

// route adds operations to routes. Each notes its requests in s.
func (s *service) route(t *testing.T, routes router, operations []operation) {
	for _, op := range operations {
		routes.handle(op.method, op.path, func(w http.ResponseWriter, r *http.Request, variable func(string) string) {
			body, err := io.ReadAll(r.Body)
			if err != nil {
				t.Errorf("reading the body of %s: %v", op.id, err)
			}
			seen := arrival{Request: r.Clone(r.Context()), operation: op.id, variables: map[string]string{}, body: body}
			seen.Body = io.NopCloser(bytes.NewReader(body))
			for _, name := range op.variables() {
				seen.variables[name] = variable(name)
			}
			s.mu.Lock()
			s.arrivals = append(s.arrivals, seen)
			s.mu.Unlock()

			if op.reply == nil {
				w.WriteHeader(http.StatusNoContent)
				return
			}
			op.reply(w, r)
		})
	}
}

// mount serves operations, and at /mcp the tools that are made of them.
func mount(t *testing.T, routes router, opts *fromhttp.Options, operations ...operation) *service {
	t.Helper()
	s := &service{}
	s.route(t, routes, operations)
	endpoint := endpointFor(t, fromhttp.OpenAPI(routes, documentOf(t, operations), opts))
	routes.handle("POST", "/mcp", func(w http.ResponseWriter, r *http.Request, _ func(string) string) {
		endpoint.ServeHTTP(w, r)
	})
	return s
}

// start is mount, and connects a client that sends no header of its own.
func start(t *testing.T, routes router, opts *fromhttp.Options, operations ...operation) *service {
	t.Helper()
	s := mount(t, routes, opts, operations...)
	s.session = connect(t, listen(t, routes), nil)
	return s
}

// take returns the requests that have arrived since it was last called.
func (s *service) take() []arrival {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := s.arrivals
	s.arrivals = nil
	return taken
}

// send makes a call that must succeed, and returns its one request.
func (s *service) send(t *testing.T, tool string, args object) arrival {
	t.Helper()
	call[*mcp.CallToolResult](t, s.session, tool, args)
	arrivals := s.take()
	if len(arrivals) != 1 || arrivals[0].operation != tool {
		t.Fatalf("a call of %s arrived as %+v", tool, arrivals)
	}
	return arrivals[0]
}

func quietRegistrar(tools mcproc.Node) *mcproc.Registrar {
	return mcproc.NewRegistrar(tools, &mcproc.RegistrarOptions{Logger: slog.New(slog.DiscardHandler)})
}

func connectInMemory(t *testing.T, tools mcproc.Node) *mcp.ClientSession {
	return mcproctest.Connect(t, quietRegistrar(tools), nil)
}

func endpointFor(t *testing.T, tools mcproc.Node) http.Handler {
	t.Helper()
	server := mcp.NewServer(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	if err := quietRegistrar(tools).Register(server, t.Context()); err != nil {
		t.Fatal(err)
	}
	return mcproc.NewHandler(server, &mcproc.HandlerOptions{AllowedHosts: []string{"127.0.0.1", publicHost}})
}

// publicHost is only ever a Host header: every connection is to a test's own server.
const publicHost = "api.example.com"

func listen(t *testing.T, h http.Handler) *httptest.Server {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server
}

// withHeaders is an HTTP transport that adds headers, Host among them.
type withHeaders struct {
	header http.Header
	next   http.RoundTripper
}

func (w withHeaders) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	maps.Copy(r.Header, w.header)
	if host := w.header.Get("Host"); host != "" {
		r.Host = host
	}
	return w.next.RoundTrip(r)
}

func connect(t *testing.T, server *httptest.Server, header http.Header) *mcp.ClientSession {
	t.Helper()
	transport := &mcp.StreamableClientTransport{
		Endpoint:   server.URL + "/mcp",
		HTTPClient: &http.Client{Transport: withHeaders{header, server.Client().Transport}},
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

func call[Out any](t *testing.T, session *mcp.ClientSession, tool string, args any) Out {
	t.Helper()
	out, err := mcproctest.Call[Out](t, session, tool, args)
	if err != nil {
		t.Fatalf("%s %v: %v", tool, args, err)
	}
	return out
}

// failure makes a call that must fail as a tool.
func failure(t *testing.T, session *mcp.ClientSession, tool string, args any) *mcproc.Error {
	t.Helper()
	out, err := mcproctest.Call[any](t, session, tool, args)
	failed, ok := errors.AsType[*mcproc.Error](err)
	if !ok {
		t.Fatalf("%s %v: got %v, %v; want a tool's error", tool, args, out, err)
	}
	return failed
}

func toJSON(t *testing.T, value any) []byte {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}
