package main

import (
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/examples/grpc/reminderspb"
	"github.com/mcproc/mcproc/mcproctest"
)

type object = map[string]any

// reminder and list are results as an MCP client sees them.
type (
	reminder struct{ ID, Text, DueTime, Priority string }
	list     struct{ Items []reminder }
)

// bearer is an HTTP transport that sends a token.
type bearer string

func (token bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T) (grpcServer *grpc.Server, url string) {
	t.Helper()
	grpcServer = newGRPCServer(accounts{"ada": "ada-token", "grace": "grace-token"})
	t.Cleanup(grpcServer.Stop)
	handler, err := newMCPHandler(t.Context(), grpcServer)
	must(t, err)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return grpcServer, server.URL
}

func connect(t *testing.T, url string, token bearer) *mcp.ClientSession {
	t.Helper()
	transport := &mcp.StreamableClientTransport{Endpoint: url + "/mcp", HTTPClient: &http.Client{Transport: token}}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	must(t, err)
	t.Cleanup(func() { session.Close() })
	return session
}

func call[Out any](t *testing.T, session *mcp.ClientSession, tool string, args object) Out {
	t.Helper()
	out, err := mcproctest.Call[Out](t, session, tool, args)
	must(t, err)
	return out
}

func refused(t *testing.T, want mcproc.Code, session *mcp.ClientSession, tool string, args object) {
	t.Helper()
	_, err := mcproctest.Call[any](t, session, tool, args)
	if failure, ok := errors.AsType[*mcproc.Error](err); !ok || failure.Code != want {
		t.Errorf("%s %v: got the error %v, want %s", tool, args, err, want)
	}
}

func TestToolsHaveTheComments(t *testing.T) {
	_, url := start(t)
	listed, err := connect(t, url, "ada-token").ListTools(t.Context(), nil)
	must(t, err)

	var names []string
	for _, tool := range listed.Tools {
		names = append(names, tool.Name)
	}
	if want := []string{"Reminders_Add", "Reminders_List", "Reminders_Snooze"}; !slices.Equal(names, want) {
		t.Errorf("got the tools %v, want %v", names, want)
	}
	text, err := json.Marshal(listed)
	must(t, err)
	for _, want := range []string{"Moves a reminder to a later time.", "What to be reminded of.", `"readOnlyHint":true`} {
		if !strings.Contains(string(text), want) {
			t.Errorf("tools/list lacks %s: %s", want, text)
		}
	}
}

func TestAddSnoozeAndList(t *testing.T) {
	_, url := start(t)
	ada := connect(t, url, "ada-token")
	rent := call[reminder](t, ada, "Reminders_Add", object{"text": "Rent", "dueTime": "2026-03-01", "priority": "priority_high"})
	call[reminder](t, ada, "Reminders_Add", object{"text": "Tea", "dueTime": "2026-03-01T01:00:00Z"})
	call[reminder](t, ada, "Reminders_Snooze", object{"id": rent.ID, "delay": "90m"})

	want := []reminder{
		{ID: "2", Text: "Tea", DueTime: "2026-03-01T01:00:00Z", Priority: "PRIORITY_UNSPECIFIED"},
		{ID: "1", Text: "Rent", DueTime: "2026-03-01T01:30:00Z", Priority: "PRIORITY_HIGH"},
	}
	if got := call[list](t, ada, "Reminders_List", nil).Items; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := call[list](t, ada, "Reminders_List", object{"dueBefore": want[1].DueTime}).Items; !slices.Equal(got, want[:1]) {
		t.Errorf("before the second is due, got %v, want %v", got, want[:1])
	}
}

func TestInterceptorsGuardEachTool(t *testing.T) {
	_, url := start(t)
	tea := object{"text": "Tea", "dueTime": "2026-03-01"}
	added := call[reminder](t, connect(t, url, "ada-token"), "Reminders_Add", tea)

	stranger := connect(t, url, "wrong-token")
	refused(t, mcproc.CodeUnauthorized, stranger, "Reminders_Add", tea)
	refused(t, mcproc.CodeUnauthorized, stranger, "Reminders_List", nil)

	grace := connect(t, url, "grace-token")
	refused(t, mcproc.CodeNotFound, grace, "Reminders_Snooze", object{"id": added.ID, "delay": "5m"})
	if got := call[list](t, grace, "Reminders_List", nil).Items; len(got) != 0 {
		t.Errorf("Grace sees Ada's reminders: %v", got)
	}
}

func TestGRPCAndMCPShareTheService(t *testing.T) {
	grpcServer, url := start(t)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	go func() { _ = grpcServer.Serve(listener) }() // a failure shows in the call below
	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	must(t, err)
	t.Cleanup(func() { must(t, conn.Close()) })

	ctx := metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer ada-token")
	_, err = reminderspb.NewRemindersClient(conn).Add(ctx, &reminderspb.Reminder{Text: "Tea", DueTime: timestamppb.Now()})
	must(t, err)
	if got := call[list](t, connect(t, url, "ada-token"), "Reminders_List", nil).Items; len(got) != 1 || got[0].Text != "Tea" {
		t.Errorf("got %v over MCP, want what was added over gRPC", got)
	}
}
