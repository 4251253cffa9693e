package mcphttp

import (
	"context"
	"errors"
	"net/http"
	"runtime"
	"sync"
	"weak"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// [http.Server.Shutdown] waits for every response to end. One that only listens
// never does, nor one that waits for a further request. This file ends those.

// shutdowns maps each server, held weakly, to a context that ends at its Shutdown.
// All handlers share it: a server keeps its hooks for good, and a program may make
// a handler for each request.
var shutdowns sync.Map

func shutdownOf(r *http.Request) context.Context {
	server, ok := r.Context().Value(http.ServerContextKey).(*http.Server)
	if !ok {
		return context.Background()
	}
	key := weak.Make(server)
	if known, ok := shutdowns.Load(key); ok {
		return known.(context.Context)
	}
	ctx, cancel := context.WithCancel(context.Background())
	server.RegisterOnShutdown(cancel)
	runtime.AddCleanup(server, shutdowns.Delete, any(key))
	first, _ := shutdowns.LoadOrStore(key, ctx)
	return first.(context.Context)
}

// listenUntilShutdown returns a context that also ends when the server shuts down.
// So does a write that is blocked then.
func (p *Reply) listenUntilShutdown(ctx context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	forget := context.AfterFunc(p.shutdown, func() {
		p.Interrupt()
		cancel()
	})
	return ctx, func() {
		forget()
		cancel()
	}
}

// AtShutdown calls f when the server begins to shut down, unless stop is called first.
func (p *Reply) AtShutdown(f func()) (stop func() bool) { return context.AfterFunc(p.shutdown, f) }

var errShuttingDown = errors.New("the server is shutting down, and can take no answer; repeat the call")

// AskUntilShutdown is sending middleware. In a session the user's answer comes in
// a request of its own, which a server that is shutting down never takes.
func AskUntilShutdown(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		reply := From(ctx)
		if reply == nil || method != "elicitation/create" {
			return next(ctx, method, request)
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer reply.AtShutdown(cancel)()

		result, err := next(ctx, method, request)
		if err != nil && reply.shutdown.Err() != nil {
			return nil, errShuttingDown
		}
		return result, err
	}
}
