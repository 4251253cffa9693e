package mcphttp

import (
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// newSession returns a session whose opening request is still under way.
func newSession(t *testing.T, id, owner string) *session {
	t.Helper()
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	opened, err := server.Connect(t.Context(), &mcp.StreamableServerTransport{SessionID: id}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = opened.Close() })
	return &session{ServerSession: opened, owner: owner, running: 1}
}

func TestOnlyItsOwnerEntersASession(t *testing.T) {
	sessions := &Sessions{Max: -1}
	sessions.add(newSession(t, "owned", "ada"))
	sessions.add(newSession(t, "open", ""))
	for i, step := range []struct {
		id     string
		caller Caller
		want   int
	}{
		{"unknown", Caller{User: "ada"}, http.StatusNotFound},
		{"owned", Caller{User: "bob", Claims: true}, http.StatusForbidden},
		{"owned", Caller{}, http.StatusForbidden},
		{"owned", Caller{User: "ada"}, http.StatusOK},
		{"open", Caller{User: "ada"}, http.StatusOK},
		{"open", Caller{User: "bob", Claims: true}, http.StatusOK},
		{"open", Caller{User: "ada"}, http.StatusForbidden},
	} {
		if _, status := sessions.enter(step.id, step.caller, false); status != step.want {
			t.Errorf("step %d: got %d, want %d", i, status, step.want)
		}
	}
}

func TestOnlyAnIdleSessionMakesRoom(t *testing.T) {
	sessions := &Sessions{Max: 2}
	first := newSession(t, "first", "")
	second := newSession(t, "second", "")
	third := newSession(t, "third", "")
	sessions.add(first)
	sessions.add(second)
	_, admitted := sessions.add(third)
	wantEqual(t, admitted, false)

	sessions.leave(first)
	sessions.leave(second)
	sessions.enter("first", Caller{}, true)
	sessions.enter("second", Caller{}, false) // which only listens
	evicted, admitted := sessions.add(third)
	wantEqual(t, evicted, second)
	wantEqual(t, admitted, true)

	// One that is closed during a request must not come back as idle.
	wantEqual(t, first.Close(), nil)
	sessions.forgetWhenClosed(first)
	sessions.leave(first)
	wantEqual(t, sessions.idle.Len(), 0)
	wantEqual(t, len(sessions.byID), 1)
}
