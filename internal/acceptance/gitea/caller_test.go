package gitea

import (
	"errors"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

type object = map[string]any

// A token is a transport that signs in to Gitea. An empty one is a stranger.
type token string

func (token token) RoundTrip(r *http.Request) (*http.Response, error) {
	if token != "" {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "token "+string(token))
	}
	return http.DefaultTransport.RoundTrip(r)
}

// connect returns the session of an MCP client over HTTP.
func connect(t *testing.T, endpoint, revision string, as token) *mcp.ClientSession {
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

// call returns the result of a call that must succeed.
func call[Out any](t *testing.T, session *mcp.ClientSession, tool string, args object) Out {
	t.Helper()
	out, err := mcproctest.Call[Out](t, session, tool, args)
	if err != nil {
		t.Fatalf("%s %v: %v", tool, args, err)
	}
	return out
}

// refused checks that a call fails with a code.
func refused(t *testing.T, want mcproc.Code, session *mcp.ClientSession, tool string, args object) {
	t.Helper()
	_, err := mcproctest.Call[any](t, session, tool, args)
	failure, ok := errors.AsType[*mcproc.Error](err)
	if !ok || failure.Code != want {
		t.Errorf("%s %v: got the error %v, want %s", tool, args, err, want)
	}
}
