package mcphttp

import (
	"context"
	"net/http"
	"sync"
)

// Servers are the HTTP servers from which a handler has had requests.
//
// [http.Server.Shutdown] waits for every response to end, and a stream that only
// listens never does. So such a stream is ended when its server shuts down.
type Servers struct {
	shutdowns sync.Map // *http.Server to a context.Context that ends at its Shutdown
}

func (s *Servers) shutdownOf(r *http.Request) context.Context {
	server, ok := r.Context().Value(http.ServerContextKey).(*http.Server)
	if !ok {
		return context.Background()
	}
	if known, ok := s.shutdowns.Load(server); ok {
		return known.(context.Context)
	}
	ctx, cancel := context.WithCancel(context.Background())
	server.RegisterOnShutdown(cancel)
	first, _ := s.shutdowns.LoadOrStore(server, ctx)
	return first.(context.Context)
}

// untilShutdown returns a context that also ends when the server shuts down.
func (p *Reply) untilShutdown(ctx context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	forget := context.AfterFunc(p.shutdown, cancel)
	return ctx, func() {
		forget()
		cancel()
	}
}
