// Package caller is the MCP side of an acceptance test: a real client, over HTTP
// on loopback.
package caller

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

// Serve serves a router for the length of a test, and returns its URL.
func Serve(t *testing.T, router mcproc.Node) string {
	t.Helper()
	return ServeWith(t, router, nil)
}

// ServeWith is [Serve] with a registrar's options.
func ServeWith(t *testing.T, router mcproc.Node, opts *mcproc.RegistrarOptions) string {
	t.Helper()
	server := mcp.NewServer(&mcp.Implementation{Name: "acceptance", Version: "1"}, nil)
	if err := mcproc.NewRegistrar(router, opts).Register(server, t.Context()); err != nil {
		t.Fatal(err)
	}
	front := httptest.NewServer(mcproc.NewHandler(server, nil))
	t.Cleanup(front.Close)
	return front.URL
}

// Authorization is a transport that sends that header. An empty one is a stranger.
type Authorization string

// RoundTrip implements [http.RoundTripper].
func (value Authorization) RoundTrip(r *http.Request) (*http.Response, error) {
	if value != "" {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", string(value))
	}
	return http.DefaultTransport.RoundTrip(r)
}

// Connect returns the session of an MCP client.
func Connect(t *testing.T, endpoint, revision string, as Authorization) *mcp.ClientSession {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "acceptance", Version: "1"}, nil)
	transport := &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: &http.Client{Transport: as}}
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

// Call returns the result of a call that must succeed.
func Call[Out any](t *testing.T, session *mcp.ClientSession, tool string, args map[string]any) Out {
	t.Helper()
	out, err := mcproctest.Call[Out](t, session, tool, args)
	if err != nil {
		t.Fatalf("%s %v: %v", tool, args, err)
	}
	return out
}

// Refused checks that a call fails with a code, and returns the error's message and data.
func Refused(t *testing.T, want mcproc.Code, session *mcp.ClientSession, tool string, args map[string]any) string {
	t.Helper()
	_, err := mcproctest.Call[any](t, session, tool, args)
	failure, ok := errors.AsType[*mcproc.Error](err)
	if !ok || failure.Code != want {
		t.Fatalf("%s %v: got the error %v, want %s", tool, args, err, want)
	}
	return fmt.Sprintf("%s %s", failure.Message, failure.Data)
}

// Tools returns the tools that a session sees, by name.
func Tools(t *testing.T, session *mcp.ClientSession) map[string]*mcp.Tool {
	t.Helper()
	tools := map[string]*mcp.Tool{}
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		tools[tool.Name] = tool
	}
	return tools
}
