package main

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

type object = map[string]any

// withToken is an HTTP transport that sends a token.
type withToken string

func (token withToken) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("X-Token", string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func start(t *testing.T) (url string) {
	t.Helper()
	gin.SetMode(gin.TestMode)
	users := accounts{"ada": "ada's token", "grace": "grace's token"}
	engine := newEngine(users)
	if err := addMCP(t.Context(), engine, users); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(engine)
	t.Cleanup(server.Close)
	return server.URL
}

func dial(t *testing.T, url string, token withToken) (*mcp.ClientSession, error) {
	transport := &mcp.StreamableClientTransport{Endpoint: url + "/mcp", HTTPClient: &http.Client{Transport: token}}
	return mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
}

func connect(t *testing.T, url string, token withToken) *mcp.ClientSession {
	t.Helper()
	session, err := dial(t, url, token)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

func call[Out any](t *testing.T, session *mcp.ClientSession, tool string, args object) Out {
	t.Helper()
	out, err := mcproctest.Call[Out](t, session, tool, args)
	if err != nil {
		t.Fatalf("%s: %v", tool, err)
	}
	return out
}

func wantFailure(t *testing.T, session *mcp.ClientSession, tool string, args object, code mcproc.Code) {
	t.Helper()
	_, err := mcproctest.Call[any](t, session, tool, args)
	if failure, ok := errors.AsType[*mcproc.Error](err); !ok || failure.Code != code {
		t.Errorf("%s: got %v, want %s", tool, err, code)
	}
}

func TestEachUserKeepsTheirOwnNotes(t *testing.T) {
	url := start(t)
	ada := connect(t, url, "ada's token")
	grace := connect(t, url, "grace's token")

	draft := Draft{Title: "Engines", Text: "They weave patterns.", Tags: []string{"maths & looms"}}
	note := call[Note](t, ada, "createNote", object{"body": draft})
	call[Note](t, ada, "createNote", object{"body": Draft{Title: "Untagged"}})
	byID := object{"id": note.ID}

	if got := call[Note](t, ada, "getNote", byID); !reflect.DeepEqual(got.Draft, draft) {
		t.Errorf("read %+v, want %+v", got.Draft, draft)
	}
	if got := call[[]Note](t, ada, "listNotes", object{"tag": "maths & looms"}); len(got) != 1 || got[0].ID != note.ID {
		t.Errorf("the tag finds %+v", got)
	}

	if got := call[[]Note](t, grace, "listNotes", nil); len(got) != 0 {
		t.Errorf("another user sees %+v", got)
	}
	wantFailure(t, grace, "getNote", byID, mcproc.CodeNotFound)
	wantFailure(t, grace, "deleteNote", byID, mcproc.CodeNotFound)

	call[string](t, ada, "deleteNote", byID)
	wantFailure(t, ada, "getNote", byID, mcproc.CodeNotFound)
}

func TestTheRulesOfBindingTagsReachTheTools(t *testing.T) {
	url := start(t)
	session := connect(t, url, "ada's token")
	_, err := mcproctest.Call[Note](t, session, "createNote", object{"body": Draft{Title: strings.Repeat("a", 81)}})
	if err == nil || !strings.Contains(err.Error(), "body.title") {
		t.Errorf("got %v, want advice on body.title", err)
	}
}

func TestAStrangerCannotConnect(t *testing.T) {
	url := start(t)
	session, err := dial(t, url, "a guess")
	if err == nil {
		session.Close()
		t.Fatal("connected with a wrong token")
	}
}

func TestTheDocumentHasEveryRoute(t *testing.T) {
	var document struct {
		BasePath string
		Paths    map[string]map[string]json.RawMessage
	}
	if err := json.Unmarshal(swaggerJSON, &document); err != nil {
		t.Fatal(err)
	}
	var documented, served []string
	inGinSyntax := strings.NewReplacer("{", ":", "}", "")
	for path, methods := range document.Paths {
		for method := range methods {
			documented = append(documented, strings.ToUpper(method)+" "+document.BasePath+inGinSyntax.Replace(path))
		}
	}
	for _, route := range newEngine(nil).Routes() {
		served = append(served, route.Method+" "+route.Path)
	}
	slices.Sort(documented)
	slices.Sort(served)
	if !slices.Equal(documented, served) {
		t.Errorf("swagger.json has %q, and the service %q; run go generate", documented, served)
	}
}
