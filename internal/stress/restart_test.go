package stress

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// The clients' calls meet a restart by chance. So each restart also puts work of its
// own on the replica, and holds it there until the shutdown has begun.

// restart replaces the replica in a slot with a new one, and shuts the old one down.
func (s *site) restart(ctx context.Context, slot int) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	old := s.balancer.inSlot(slot)

	unrepeatable, err := s.holdTaskOn(ctx, old, unrepeatableTask, olderMCP)
	if err != nil {
		return err
	}
	defer unrepeatable.gate.remove()
	repeatable, err := s.holdTaskOn(ctx, old, storedTask, extendedMCP)
	if err != nil {
		return err
	}
	defer repeatable.gate.remove()
	callsEnded, err := s.holdCallsOn(ctx, old)
	if err != nil {
		return err
	}
	streamEnded, err := s.listenOn(ctx, old)
	if err != nil {
		return err
	}

	fresh, err := s.startReplica(ctx, slot)
	if err != nil {
		return err
	}
	s.balancer.replace(slot, fresh)
	servingErr := errors.Join(old.stopServing(ctx), callsEnded(), streamEnded())
	return errors.Join(servingErr, stopUnderTasks(ctx, old, unrepeatable, repeatable))
}

// stopUnderTasks stops a replica's workers while they run two tasks. The first is given
// the time to finish. The second is cut off, and another replica must run it again.
func stopUnderTasks(ctx context.Context, old *replica, unrepeatable, repeatable heldTask) error {
	grace, endGrace := context.WithCancel(ctx)
	defer endGrace()
	stopped := inBackground(func() error { return old.stopWorking(ctx, grace) })

	// A request's round trip, in which a Stop that cut off its runs at once would do so.
	pollErr := unrepeatable.owner.check(unrepeatable.owner.readTask(ctx, unrepeatable.id), "still running")
	finishErr := unrepeatable.finish(ctx)
	endGrace()
	if err := errors.Join(pollErr, finishErr, stopped()); err != nil {
		return err
	}
	if workers := unrepeatable.gate.workers(); len(workers) != 1 {
		return fmt.Errorf("a task that must not be repeated ran on %q", workers)
	}

	if err := repeatable.finish(ctx); err != nil {
		return fmt.Errorf("a task that was cut off: %w", err)
	}
	if workers := repeatable.gate.workers(); len(workers) < 2 {
		return fmt.Errorf("a task that was cut off ran only on %q", workers)
	}
	return nil
}

// A heldTask is a stored task whose handler waits at its gate.
type heldTask struct {
	owner caller
	id    string
	gate  *gate
}

func (h heldTask) finish(ctx context.Context) error {
	h.gate.open()
	return h.owner.awaitEnd(ctx, h.id, h.owner.signature())
}

// holdTaskOn returns a task that r has admitted, and is running. Any replica may take
// a new task, so it makes them until r does.
func (s *site) holdTaskOn(ctx context.Context, r *replica, procedure string, over surface) (heldTask, error) {
	for {
		owner := s.newCaller(0, over)
		gate := owner.holdAtGate()
		id, err := owner.tiedTo(r).startHeldTask(ctx, procedure, gate)
		held := heldTask{owner, id, gate}
		if err == nil && gate.workers()[0] == r.name {
			return held, nil
		}
		if err == nil {
			err = held.finish(ctx)
		}
		gate.remove()
		if err != nil {
			return heldTask{}, err
		}
	}
}

// holdCallsOn starts a call on each surface, whose handler returns only once r is shutting down.
func (s *site) holdCallsOn(ctx context.Context, r *replica) (ended func() error, _ error) {
	var outcomes []func() error
	for client, over := range everySurface {
		c := s.newCaller(client, over).tiedTo(r)
		gate := c.holdAtGate()
		r.server.RegisterOnShutdown(gate.remove)
		outcomes = append(outcomes, inBackground(func() error { return c.check(ownEcho(ctx, c), c.signature()) }))
		if err := gate.awaitHandler(ctx); err != nil {
			return nil, err
		}
	}
	return func() error {
		for i, outcome := range outcomes {
			if err := outcome(); err != nil {
				return fmt.Errorf("a call over %s that ran at the shutdown: %w", everySurface[i], err)
			}
		}
		return nil
	}, nil
}

// listenOn opens a stream that never ends by itself, and must not hold up r's shutdown.
func (s *site) listenOn(ctx context.Context, r *replica) (ended func() error, _ error) {
	c := s.newCaller(0, modernMCP).tiedTo(r)
	subscription := c.mcpRequest(ctx, "subscriptions/listen", "", object{"notifications": object{"toolsListChanged": true}})
	subscription.URL.Path = oneReplicaPath // a server for one request has no changes to tell of
	response, err := s.transport.RoundTrip(subscription)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, fmt.Errorf("listening: got %s", response.Status)
	}
	return inBackground(func() error {
		defer response.Body.Close()
		_, _ = io.Copy(io.Discard, response.Body) // the shutdown may break it off
		if s.balancer.isInRotation(r) {
			return errors.New("a stream that listens ended before the shutdown")
		}
		return nil
	}), nil
}

func (c caller) tiedTo(r *replica) caller {
	c.replica = r.name
	return c
}
