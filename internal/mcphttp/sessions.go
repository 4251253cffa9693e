package mcphttp

import (
	"container/list"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/stall"
)

// SessionHeader names a request's session.
const SessionHeader = "Mcp-Session-Id"

// Sessions knows whose each session is, and holds their number to a limit. The SDK
// has no limit, and knows only the users of tokens.
type Sessions struct {
	// Max is negative for no limit.
	Max int

	mu       sync.Mutex
	byID     map[string]*session
	idle     list.List // of *session, the longest idle first
	lateUser sync.Once
}

type session struct {
	*mcp.ServerSession
	owner   string
	running int           // POSTs under way; a stream that only listens is idle
	resting *list.Element // its place in idle, or nil
}

// A Caller is who sends a request.
type Caller struct {
	User string // empty if unknown
	// Claims says that User takes over a session which has no owner.
	Claims bool
}

// Serve lets a request reach handler, unless its session is another's.
func (s *Sessions) Serve(handler http.Handler, reply *Reply, r *http.Request, caller Caller) {
	if caller.User == "" {
		reply.lateUser = &s.lateUser
	}
	id := r.Header.Get(SessionHeader)
	if id == "" {
		s.serveOpening(handler, reply, r, caller)
		return
	}

	busy := r.Method == http.MethodPost
	current, status := s.enter(id, caller, busy)
	switch status {
	case http.StatusNotFound:
		http.Error(reply, "session not found", status)
	case http.StatusForbidden:
		http.Error(reply, "Forbidden: the session belongs to another user", status)
	default:
		if busy {
			defer s.leave(current)
		}
		handler.ServeHTTP(reply, r)
	}
}

// serveOpening serves a request that may open a session.
func (s *Sessions) serveOpening(handler http.Handler, reply *Reply, r *http.Request, caller Caller) {
	opened := make(chan *session, 1) // from the SDK's goroutine
	reply.openSession = func(fresh *mcp.ServerSession) error {
		if len(opened) > 0 {
			return nil // the server has the middleware twice
		}
		current := &session{ServerSession: fresh, owner: caller.User, running: 1}
		evicted, admitted := s.add(current)
		if !admitted {
			reply.Refuse(http.StatusServiceUnavailable, http.Header{"Retry-After": {"1"}, SessionHeader: nil})
			return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "the server has too many busy sessions; try again"}
		}
		opened <- current
		go s.forgetWhenClosed(current)
		evicted.close()
		return nil
	}
	handler.ServeHTTP(reply, r)
	if len(opened) > 0 {
		s.leave(<-opened)
	}
}

// enter finds a caller's session, and marks it as running if busy is set.
func (s *Sessions) enter(id string, caller Caller, busy bool) (_ *session, status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	current := s.byID[id]
	if current == nil {
		return nil, http.StatusNotFound
	}
	if current.owner == "" && caller.Claims {
		current.owner = caller.User
	}
	if current.owner != "" && current.owner != caller.User {
		return nil, http.StatusForbidden
	}
	if busy {
		current.running++
		s.wake(current)
	}
	return current, http.StatusOK
}

func (s *Sessions) leave(current *session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	current.running--
	if current.running == 0 && s.byID[current.ID()] == current {
		current.resting = s.idle.PushBack(current)
	}
}

// add returns the session that had to make room, or nil.
func (s *Sessions) add(fresh *session) (evicted *session, admitted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Max >= 0 && len(s.byID) >= s.Max {
		if s.idle.Len() == 0 {
			return nil, false
		}
		evicted = s.idle.Front().Value.(*session)
		s.remove(evicted)
	}
	if s.byID == nil {
		s.byID = map[string]*session{}
	}
	s.byID[fresh.ID()] = fresh
	return evicted, true
}

func (s *Sessions) forgetWhenClosed(current *session) {
	_ = current.Wait() // how it ended is the SDK's to log
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remove(current)
}

func (s *Sessions) remove(current *session) {
	s.wake(current)
	if s.byID[current.ID()] == current {
		delete(s.byID, current.ID())
	}
}

// wake takes a session off the idle list.
func (s *Sessions) wake(current *session) {
	if current.resting != nil {
		s.idle.Remove(current.resting)
		current.resting = nil
	}
}

// close does nothing for a nil session. Closing waits for the session's handlers,
// and one that ignores its cancellation must not hold up another client.
func (s *session) close() {
	const patience = time.Second
	if s == nil {
		return
	}
	select {
	case <-stall.Start(s.Close): //nolint:errcheck // the session is gone either way
	case <-time.After(patience):
	}
}

// NoteUser is told of a user who is named after the request has been let in. If
// its session could not be tied to that user, it calls warn, once for a handler.
func (p *Reply) NoteUser(warn func()) {
	if p.lateUser != nil {
		p.lateUser.Do(warn)
	}
}
