package main

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// This file runs the real program, as make run does.

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "planets-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }() // the system clears its temporary files too

	binary = filepath.Join(dir, "planets")
	if output, err := exec.CommandContext(context.Background(), "go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building the program: %v\n%s", err, output))
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// command returns a run of the program that ends with the test, at the latest.
func command(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Env = append(os.Environ(), "PLANETS_TOKEN="+testToken)
	cmd.Stderr = t.Output()
	return cmd
}

// startHTTP starts the program on a free port, and returns its URL.
func startHTTP(t *testing.T, args ...string) (*exec.Cmd, string) {
	t.Helper()
	cmd := command(t, append(args, "-addr", "127.0.0.1:0")...)
	banner, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test has killed it

	for lines := bufio.NewScanner(banner); lines.Scan(); {
		if words := strings.Fields(lines.Text()); len(words) == 2 && words[0] == "MCP" {
			return cmd, strings.TrimSuffix(words[1], "/mcp")
		}
	}
	t.Fatal("the program ended before it printed its address")
	return nil, ""
}

func overHTTP(url string, token bearer) mcp.Transport {
	return &mcp.StreamableClientTransport{Endpoint: url + "/mcp", HTTPClient: &http.Client{Transport: token}}
}

func overStdio(t *testing.T, db string) mcp.Transport {
	return &mcp.CommandTransport{Command: command(t, "-stdio", "-db", db)}
}

// dial connects a client that lacks the tasks extension, as most hosts do.
func dial(t *testing.T, transport mcp.Transport, version string, opts *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, opts)
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	must(t, err)
	t.Cleanup(func() { _ = session.Close() }) // the program may be gone
	return session
}
