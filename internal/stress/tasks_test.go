package stress

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// A client with the tasks extension uses its methods here. Any other polls with the two tools.

const noSuchTask = "There is no such task"

// taskNews is what a reply says of a task, to either kind of client.
type taskNews struct {
	TaskID string
	Status string
	Meta   struct {
		Pending struct{ ID string } `json:"mcproc/task"`
	} `json:"_meta"`
}

// runningTask returns the id of the task that a reply says is still running, or "".
func (r reply) runningTask() (string, error) {
	var news taskNews
	if err := r.decodeResult(&news); err != nil {
		return "", err
	}
	if news.Status == "working" {
		return news.TaskID, nil
	}
	return news.Meta.Pending.ID, nil
}

func (c caller) readTask(ctx context.Context, id string) *http.Request {
	if c.surface == extendedMCP {
		return c.mcpRequest(ctx, "tasks/get", id, object{"taskId": id})
	}
	return c.call(ctx, "task_result", object{"id": id})
}

func (c caller) cancelTask(ctx context.Context, id string) *http.Request {
	if c.surface == extendedMCP {
		return c.mcpRequest(ctx, "tasks/cancel", id, object{"taskId": id})
	}
	return c.call(ctx, "task_cancel", object{"id": id})
}

// startHeldTask returns the id of a new task, once its handler waits at the gate.
func (c caller) startHeldTask(ctx context.Context, procedure string, gate *gate) (string, error) {
	got, err := c.expect(c.call(ctx, procedure, c.input()), "")
	if err != nil {
		return "", err
	}
	id, err := got.runningTask()
	if err != nil {
		return "", err
	}
	if id == "" {
		return "", fmt.Errorf("want a task, got %.500q", got.text)
	}
	return id, gate.awaitHandler(ctx)
}

// awaitEnd polls a task until it has ended, with a reply that must contain want.
func (c caller) awaitEnd(ctx context.Context, id, want string) error {
	var last reply
	var pollErr error
	waitErr := await(ctx, "the task "+id+" to end", func() bool {
		last, pollErr = c.expect(c.readTask(ctx, id), "")
		if pollErr != nil {
			return true
		}
		var running string
		running, pollErr = last.runningTask()
		return running != id
	})
	if err := errors.Join(waitErr, pollErr); err != nil {
		return err
	}
	if !strings.Contains(last.text, want) {
		return fmt.Errorf("want the task to end with %q, got %.500q", want, last.text)
	}
	return nil
}

// quickTask runs a task that nothing holds. A client that polls may get its result at once.
func quickTask(procedure string) script {
	return func(ctx context.Context, c caller) error {
		got, err := c.expect(c.call(ctx, procedure, c.input()), "")
		if err != nil || strings.Contains(got.text, c.signature()) {
			return err
		}
		id, err := got.runningTask()
		if err != nil {
			return err
		}
		if id == "" {
			return fmt.Errorf("want a task or its result, got %.500q", got.text)
		}
		return c.awaitEnd(ctx, id, c.signature())
	}
}

// longTask has a stranger try to cancel a task while it runs, and to read its result.
func longTask(procedure string) script {
	return func(ctx context.Context, c caller) error {
		gate := c.holdAtGate()
		defer gate.remove()
		id, err := c.startHeldTask(ctx, procedure, gate)
		if err != nil {
			return err
		}

		stranger := c.stranger()
		if c.session != "" {
			// The session would refuse the stranger before the task could.
			stranger.session = ""
			stranger.surface = modernMCP
		}
		if err := stranger.check(stranger.cancelTask(ctx, id), noSuchTask); err != nil {
			return fmt.Errorf("a stranger cancels: %w", err)
		}
		gate.open()
		if err := c.awaitEnd(ctx, id, c.signature()); err != nil {
			return err
		}
		if err := stranger.check(stranger.readTask(ctx, id), noSuchTask); err != nil {
			return fmt.Errorf("a stranger reads: %w", err)
		}
		return nil
	}
}

// cancelledTask cancels a running task, which must end its handler's context on whichever replica.
func cancelledTask(procedure string) script {
	return func(ctx context.Context, c caller) error {
		gate := c.holdAtGate()
		defer gate.remove()
		id, err := c.startHeldTask(ctx, procedure, gate)
		if err != nil {
			return err
		}
		if err := c.check(c.cancelTask(ctx, id), `"result"`); err != nil {
			return err
		}
		if err := c.awaitEnd(ctx, id, "cancelled"); err != nil {
			return err
		}
		return gate.awaitEmpty(ctx)
	}
}
