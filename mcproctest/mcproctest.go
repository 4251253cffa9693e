// Package mcproctest tests procedures through a real MCP client, on the SDK's
// in-memory transport:
//
//	session := mcproctest.Connect(t, registrar, nil)
//	planet, err := mcproctest.Call[Planet](t, session, "planet_get", map[string]any{"id": 3})
package mcproctest

import (
	"cmp"
	"context"
	"encoding/json"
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
	initial := opts.Context
	if initial == nil {
		initial = context.Background()
	}
	identity := &mcp.Implementation{Name: "mcproctest", Version: "1"}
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

	var clientOptions mcp.ClientOptions
	if opts.Answers != nil {
		clientOptions.ElicitationHandler = func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return answer(t, opts.Answers, request.Params.Message)
		}
	}
	session, err := mcp.NewClient(identity, &clientOptions).Connect(context.Background(), recorder{clientEnd},
		&mcp.ClientSessionOptions{ProtocolVersion: opts.ProtocolVersion})
	if err != nil {
		t.Fatalf("mcproctest: connecting: %v", err)
	}
	t.Cleanup(func() { _ = session.Close() })
	if got := session.InitializeResult().ProtocolVersion; opts.ProtocolVersion != "" && got != opts.ProtocolVersion {
		t.Fatalf("mcproctest: asked for protocol version %q, but got %q", opts.ProtocolVersion, got)
	}
	return session
}

func answer(t testing.TB, answers map[string]any, question string) (*mcp.ElicitResult, error) {
	canned, ok := answers[question]
	switch yes, isBool := canned.(bool); {
	case !ok:
		t.Errorf("mcproctest: Options.Answers has no answer to the question %q", question)
		return nil, errors.New("no answer")
	case isBool && yes:
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{}}, nil
	case isBool || canned == nil:
		return &mcp.ElicitResult{Action: "decline"}, nil
	}
	result := &mcp.ElicitResult{Action: "accept"}
	data, err := json.Marshal(canned)
	if err == nil {
		err = json.Unmarshal(data, &result.Content)
	}
	if err != nil {
		t.Errorf("mcproctest: the answer to %q must be a bool, a struct or a map: %v", question, err)
	}
	return result, err
}
