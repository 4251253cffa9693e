package stress

import (
	"context"
	"slices"
	"sync"
)

// A gate holds the handler of one call until its script opens it. So a script acts
// while the handler is known to run, however slow the machine is.
type gate struct {
	opened chan struct{}
	open   func()
	// remove opens the gate, and forgets it.
	remove func()

	mu      sync.Mutex
	waiting int
	runs    []string // for each run so far, the replica whose worker had it, or ""
}

// holdAtGate makes a gate for c's call.
func (c caller) holdAtGate() *gate {
	gates := &c.site.backend.gates
	g := &gate{opened: make(chan struct{})}
	g.open = sync.OnceFunc(func() { close(g.opened) })
	g.remove = func() {
		g.open()
		gates.Delete(c.nonce)
	}
	gates.Store(c.nonce, g)
	return g
}

// pass waits until the gate opens, or ctx ends.
func (g *gate) pass(ctx context.Context) error {
	g.enter(workerIn(ctx))
	defer g.leave()
	select {
	case <-g.opened:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g *gate) enter(worker string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting++
	g.runs = append(g.runs, worker)
}

func (g *gate) leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting--
}

func (g *gate) isEmpty() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.waiting == 0
}

func (g *gate) workers() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.runs)
}

func (g *gate) awaitHandler(ctx context.Context) error {
	return await(ctx, "the handler to run", func() bool { return !g.isEmpty() })
}

// awaitEmpty waits for the handler to give up at a gate that is still closed.
func (g *gate) awaitEmpty(ctx context.Context) error {
	return await(ctx, "the handler's context to end", g.isEmpty)
}
