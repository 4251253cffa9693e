package main

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/mcproctest"
)

func TestGreetsOverStdio(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "hello.exe")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	transport := &mcp.CommandTransport{Command: exec.CommandContext(t.Context(), binary)}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	if got, err := mcproctest.Call[string](t, session, "greet", Greeting{"Ada"}); err != nil || got != "Hello, Ada!" {
		t.Errorf("got %q, %v", got, err)
	}
}
