// Taskfixture serves tasks that end only when their client says so, so that no test
// depends on time. It serves on loopback and prints its URL, or with -stdio on stdio.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

type (
	none  = struct{}
	named struct {
		Name string `json:"name"`
	}
)

// A job is held until its client releases or cancels it.
type job struct {
	started  chan none
	released chan none
	stopped  chan none // its handler has seen the cancel
}

var jobs sync.Map // of *job, by name

func jobNamed(name string) *job {
	found, _ := jobs.LoadOrStore(name, &job{started: make(chan none), released: make(chan none), stopped: make(chan none)})
	return found.(*job)
}

// hold returns a list, since the revisions differ in how they send one.
func hold(ctx context.Context, in named) ([]string, error) {
	held := jobNamed(in.Name)
	mcproc.Progress(ctx, 1, 2, "Halfway")
	close(held.started)
	select {
	case <-held.released:
		return []string{in.Name}, nil
	case <-ctx.Done():
		close(held.stopped)
		return nil, ctx.Err()
	}
}

func release(_ context.Context, in named) (none, error) {
	close(jobNamed(in.Name).released)
	return none{}, nil
}

func awaitStart(ctx context.Context, in named) (string, error) {
	return "Started", await(ctx, jobNamed(in.Name).started)
}

func awaitStop(ctx context.Context, in named) (string, error) {
	return "Stopped", await(ctx, jobNamed(in.Name).stopped)
}

func await(ctx context.Context, event <-chan none) error {
	select {
	case <-event:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// introduce asks one question before it becomes a task, and one after.
func introduce(ctx context.Context, _ none) (string, error) {
	host, err := mcproc.Ask[named](ctx, "host", "Who is the host?")
	if err != nil {
		return "", err
	}
	if err := mcproc.Detach(ctx); err != nil {
		return "", err
	}
	guest, err := mcproc.Ask[named](ctx, "guest", "Who is the guest?")
	if err != nil {
		return "", err
	}
	return host.Name + " meets " + guest.Name, nil
}

func failing(err error) mcproc.Node {
	return mcproc.NewProcedure(func(context.Context, none) (none, error) { return none{}, err }, mcproc.Task{})
}

func main() {
	overStdio := flag.Bool("stdio", false, "serve on standard input and output")
	flag.Parse()

	router := mcproc.Router{
		"hold":             mcproc.NewProcedure(hold, mcproc.Task{}),
		"release":          mcproc.NewProcedure(release),
		"await_start":      mcproc.NewProcedure(awaitStart),
		"await_stop":       mcproc.NewProcedure(awaitStop),
		"introduce":        mcproc.NewProcedure(introduce, mcproc.Task{Manual: new(true)}),
		"fail_as_tool":     failing(mcproc.NewError(mcproc.CodeConflict, "The job failed")),
		"fail_as_protocol": failing(&jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "The job broke down"}),
	}
	described := mcproc.Group(router, mcproc.Meta{Description: "A fixture for the clients of tasks"})
	registrar := mcproc.NewRegistrar(described, &mcproc.RegistrarOptions{Tasks: &mcproc.TaskOptions{Wait: 50 * time.Millisecond}})

	ctx := context.Background()
	server := mcp.NewServer(&mcp.Implementation{Name: "mcproc-tasks", Version: "1.0.0"}, nil)
	if err := registrar.Register(server, ctx); err != nil {
		log.Fatal(err)
	}
	if *overStdio {
		if err := server.Run(ctx, &mcp.StdioTransport{}); err != nil {
			log.Fatal(err)
		}
		return
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s/mcp\n", listener.Addr())
	// A 1.x client can be asked a question only in a session.
	handler := mcproc.NewSessionHandler(server, time.Minute, nil)
	log.Fatal((&http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}).Serve(listener))
}
