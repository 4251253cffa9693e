package page

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantCode(t *testing.T, err error, code mcproc.Code) {
	t.Helper()
	public, ok := errors.AsType[*mcproc.Error](err)
	if !ok || public.Code != code {
		t.Errorf("got the error %v, want %s", err, code)
	}
}

func newServer(t *testing.T, router mcproc.Node) *mcp.Server {
	t.Helper()
	server := mcp.NewServer(&mcp.Implementation{Name: "recipe"}, nil)
	must(t, mcproc.NewRegistrar(router, nil).Register(server, t.Context()))
	return server
}

// listen serves handler on loopback, and returns its URL.
func listen(t *testing.T, handler http.Handler) string {
	site := httptest.NewServer(handler)
	t.Cleanup(site.Close)
	return site.URL
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// asUser returns a transport that sends the user's name as the Authorization header.
func asUser(user, endpoint string) mcp.Transport {
	addHeader := roundTripper(func(r *http.Request) (*http.Response, error) {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", user)
		return http.DefaultTransport.RoundTrip(r)
	})
	return &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: &http.Client{Transport: addHeader}}
}

func connect(t *testing.T, transport mcp.Transport, revision string, opts *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "reader"}, opts)
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	must(t, err)
	t.Cleanup(func() { session.Close() })
	return session
}

func wantTools(t *testing.T, session *mcp.ClientSession, want ...string) {
	t.Helper()
	var names []string
	for tool, err := range session.Tools(t.Context(), nil) {
		must(t, err)
		names = append(names, tool.Name)
	}
	if !slices.Equal(names, want) {
		t.Errorf("got the tools %v, want %v", names, want)
	}
}
