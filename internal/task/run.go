package task

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"
)

// A Preparer returns the work for a task that is due, or an error to put it off. ctx, like
// the work's, ends when the task is cancelled or expires, or the worker must stop.
type Preparer func(ctx context.Context, due Task) (Work, error)

// Work is what runs a task once.
type Work struct {
	// Repeatable says that it does no harm to start again after a run was cut off.
	Repeatable bool
	Do         func(ctx context.Context, run *Run) Outcome
}

// An Outcome is how a run ended. One of its first three fields is set.
type Outcome struct {
	Result    json.RawMessage
	Error     json.RawMessage // of JSON-RPC
	Questions map[string]Question

	// IsFailure is true for an Error, and for a Result that is a tool's error.
	IsFailure bool
}

// A Run is one run of a task, under way.
type Run struct {
	// State and Input are as they were when the run began.
	State
	Input json.RawMessage

	store *Store
	id    string
	stop  context.CancelFunc // ends the handler's context

	// mu is held while the run writes, so that it never races with itself.
	mu     sync.Mutex
	latest Task

	// reportMu is never held while the engine works, so that a handler never waits for that.
	reportMu sync.Mutex
	reported Progress
}

// Run runs a task that is due, and stores how that ended. An error means that it must
// be called again later. The end of ctx means that this worker must stop, and says
// nothing about the task.
func (s *Store) Run(ctx context.Context, id string, prepare Preparer) error {
	err := s.run(ctx, id, prepare)
	if errors.Is(err, ErrUnknown) {
		return nil
	}
	return err
}

func (s *Store) run(ctx context.Context, id string, prepare Preparer) error {
	untilFinished, stop := context.WithCancel(ctx)
	defer stop()
	// The watch comes before the read, so that no cancel can fall between the two.
	defer s.watch(id, func(changed Task) {
		if changed.IsFinished() {
			stop()
		}
	})()
	t, err := s.Get(ctx, id)
	if err != nil || t.Status != Working {
		return err
	}
	runCtx, release := context.WithDeadline(untilFinished, t.Expires)
	defer release()

	work, err := prepare(runCtx, t)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if runCtx.Err() != nil {
		return nil // the task was cancelled, or has expired
	}
	if err != nil {
		return err
	}
	// A claim that was broken off might be stored all the same, and would look like a crash.
	t, err = s.Change(context.WithoutCancel(ctx), t, func(t *Task) bool { return t.begin(work.Repeatable) })
	if err != nil || t.Status != Working {
		return err
	}

	run := &Run{State: t.State, Input: t.Input, store: s, id: id, stop: stop, latest: t, reported: t.Progress}
	if s.shared {
		go run.keepInTouch(runCtx)
	}
	outcome := work.Do(runCtx, run)
	stop()
	return run.end(ctx, outcome, work.Repeatable)
}

// owns reports whether t is still this run's to change.
func (r *Run) owns(t *Task) bool {
	return t.Status == Working && t.Running && t.RunNumber == r.RunNumber
}

// write applies step, unless the task is no longer this run's.
func (r *Run) write(ctx context.Context, step func(*Task)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	t, err := r.store.Change(ctx, r.latest, func(t *Task) bool {
		if !r.owns(t) {
			return false
		}
		step(t)
		return true
	})
	if err == nil {
		r.latest = t
	}
	return err
}

// Report sets the task's status message. A shared engine gets it with the next poll.
func (r *Run) Report(done, total float64, message string) {
	if !isFinite(done) {
		return
	}
	if !isFinite(total) || total < 0 {
		total = 0
	}
	progress := Progress{Done: done, Total: total, Message: message}
	if message == "" && total > 0 {
		progress.Message = fmt.Sprintf("%v of %v", done, total)
	}
	r.reportMu.Lock()
	r.reported = progress
	r.reportMu.Unlock()
	if !r.store.shared {
		_ = r.write(context.Background(), r.setProgress) // it fails only for a task that has expired
	}
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

func (r *Run) setProgress(t *Task) { t.Progress = r.lastReport() }

func (r *Run) lastReport() Progress {
	r.reportMu.Lock()
	defer r.reportMu.Unlock()
	return r.reported
}

// keepInTouch stores progress, and stops the handler if another process has taken the
// task from it. While the engine is down the handler goes on.
func (r *Run) keepInTouch(ctx context.Context) {
	for sleep(ctx, pollInterval) {
		t, err := r.store.Get(ctx, r.id)
		lost := errors.Is(err, ErrUnknown) || (err == nil && !r.owns(&t))
		if lost {
			r.stop()
			return
		}
		if err == nil && t.Progress != r.lastReport() {
			_ = r.write(ctx, r.setProgress) // the next round tries again
		}
	}
}

// end stores an outcome. ctx is the worker's.
func (r *Run) end(ctx context.Context, outcome Outcome, repeatable bool) error {
	// A handler that fails while its worker stops was most likely made to.
	cutOff := ctx.Err() != nil && outcome.IsFailure
	err := r.persist(ctx, func(t *Task) {
		switch {
		case cutOff && repeatable:
			t.Running = false // so the next run counts no crash
		case cutOff:
			t.interrupt(mayHaveHadEffect)
		case outcome.Questions != nil:
			t.park(outcome.Questions)
		case outcome.Error != nil:
			t.finish(Failed, outcome.Error)
		default:
			t.finish(Completed, outcome.Result)
		}
	})
	if err == nil && cutOff && repeatable {
		return ctx.Err()
	}
	return err
}

// persist writes through an outage of the engine, since the outcome exists nowhere else.
func (r *Run) persist(ctx context.Context, step func(*Task)) error {
	const longestOutage = 5 * time.Minute
	patience, cancel := context.WithTimeout(ctx, longestOutage)
	defer cancel()
	for {
		err := r.write(context.WithoutCancel(ctx), step)
		if err == nil || errors.Is(err, ErrUnknown) || !sleep(patience, pollInterval) {
			return err
		}
	}
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
