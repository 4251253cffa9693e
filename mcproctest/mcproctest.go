// Package mcproctest tests procedures through a real MCP client, on the SDK's
// in-memory transport:
//
//	session := mcproctest.Connect(t, registrar, nil)
//	planet, err := mcproctest.Call[Planet](t, session, "planet_get", map[string]any{"id": 3})
package mcproctest

import (
	"cmp"
	"context"
	"errors"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

// The two eras of the protocol, for [Options].ProtocolVersion.
const (
	Legacy = "2025-11-25" // has a handshake, and structured content is an object
	Modern = "2026-07-28"
)

// Options configure [Connect]. The zero value gives the defaults.
type Options struct {
	_ [0]func()

	// ProtocolVersion is the revision that the client speaks. The default is the
	// SDK's newest.
	ProtocolVersion string
	// Context is the initial context of every call, as in
	// [mcproc.Registrar.Register]. Put the caller's identity here.
	Context context.Context
	// Answers holds the user's answer to each question, by its message: true to
	// say yes, false to decline, or a struct or map that fills in the form. Any
	// other question fails the test. If Answers is nil, the client cannot be asked.
	Answers map[string]any
}

// Connect registers registrar on a new server, and returns a client's session
// with it, which is closed when the test ends. opts may be nil. A mistake in the
// router fails the test.
func Connect(t testing.TB, registrar *mcproc.Registrar, opts *Options) *mcp.ClientSession {
	t.Helper()
	opts = cmp.Or(opts, &Options{})
	clientEnd := startServer(t, registrar, opts)

	var clientOptions mcp.ClientOptions
	// The SDK declares that a client can be asked if it has this handler.
	if opts.Answers != nil {
		clientOptions.ElicitationHandler = func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return answer(t, opts.Answers, r.Params.Message)
		}
	}
	client := mcp.NewClient(identity, &clientOptions)
	follower := taskFollower{answer: func(question string) (*mcp.ElicitResult, error) { return answer(t, opts.Answers, question) }}
	if err := follower.addTo(client); err != nil {
		t.Fatalf("mcproctest: %v", err)
	}
	sessionOptions := &mcp.ClientSessionOptions{ProtocolVersion: opts.ProtocolVersion}
	session, err := client.Connect(context.Background(), recorder{clientEnd}, sessionOptions)
	if err != nil {
		t.Fatalf("mcproctest: connecting: %v", err)
	}
	t.Cleanup(func() { _ = session.Close() })

	// A server answers a version that it does not know with one that it does.
	got := session.InitializeResult().ProtocolVersion
	if opts.ProtocolVersion != "" && got != opts.ProtocolVersion {
		t.Fatalf("mcproctest: asked for protocol version %q, but got %q", opts.ProtocolVersion, got)
	}
	return session
}

// identity names both the client and the server.
var identity = &mcp.Implementation{Name: "mcproctest", Version: "1"}

// startServer returns the client's end of a transport to a new server.
func startServer(t testing.TB, registrar *mcproc.Registrar, opts *Options) mcp.Transport {
	t.Helper()
	initial := opts.Context
	if initial == nil {
		initial = context.Background()
	}
	server := mcp.NewServer(identity, nil)
	if err := registrar.Register(server, initial); err != nil {
		t.Fatalf("mcproctest: %v", err)
	}
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	served, err := server.Connect(context.Background(), serverEnd, nil)
	if err != nil {
		t.Fatalf("mcproctest: starting the server: %v", err)
	}
	t.Cleanup(func() { _ = served.Close() })
	return clientEnd
}

// answer plays the user. It runs on the client's goroutine, where t.Fatalf must
// not be called.
func answer(t testing.TB, answers map[string]any, question string) (*mcp.ElicitResult, error) {
	canned, ok := answers[question]
	if !ok {
		t.Errorf("mcproctest: Options.Answers has no answer to the question %q", question)
		return nil, errors.New("no answer")
	}
	switch canned {
	case true:
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{}}, nil
	case false, nil:
		return &mcp.ElicitResult{Action: "decline"}, nil
	}

	// Through JSON, since the SDK takes a filled form only as a map.
	result := &mcp.ElicitResult{Action: "accept"}
	err := recode(canned, &result.Content)
	if err != nil {
		t.Errorf("mcproctest: the answer to %q must be a bool, a struct or a map: %v", question, err)
	}
	return result, err
}
