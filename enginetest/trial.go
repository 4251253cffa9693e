package enginetest

import (
	"bytes"
	"context"
	"crypto/rand"
	"sync"
	"testing"
	"time"

	"github.com/mcproc/mcproc"
)

// patience is the wait for what must happen. It is long, for machines under load.
// Our own tests shorten it for engines that they know will never do that.
var patience = 30 * time.Second

const (
	// lull is the wait for what must not happen.
	lull    = 500 * time.Millisecond
	noLimit = 1 << 30
)

// A trial is one check of one engine.
type trial struct {
	*testing.T
	open   func(*testing.T, func(context.Context, string) error) mcproc.TaskEngine
	engine mcproc.TaskEngine

	mu   sync.Mutex
	runs map[string]int // calls of run so far, by task
}

// start opens the engine, whose workers will call run. The context of a run also ends with the test.
func (t *trial) start(run func(ctx context.Context, id string) error) {
	t.runs = map[string]int{}
	t.engine = t.open(t.T, func(ctx context.Context, id string) error {
		t.mu.Lock()
		t.runs[id]++
		t.mu.Unlock()

		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(t.Context(), cancel)()
		err := run(ctx, id)
		if t.Context().Err() != nil {
			return nil // an engine that cannot be stopped would try again for good
		}
		return err
	})
}

// hold is a run that leaves its task alone until the test ends.
func hold(ctx context.Context, _ string) error {
	<-ctx.Done()
	return ctx.Err()
}

// finish is a run that finishes its task.
func (t *trial) finish(ctx context.Context, id string) error {
	return t.move(ctx, id, mcproc.TaskFinished)
}

// move takes a runnable task to a stage. It is for runs, which must not end the test.
func (t *trial) move(ctx context.Context, id string, stage mcproc.TaskStage) error {
	task, found, err := t.engine.Get(ctx, id)
	if err != nil || !found || task.Stage != mcproc.TaskRunnable {
		return err
	}
	_, err = t.engine.Update(ctx, next(task, stage))
	return err
}

func (t *trial) runsOf(id string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.runs[id]
}

func newTask(user string) mcproc.TaskRecord {
	return mcproc.TaskRecord{
		ID:       rand.Text(),
		User:     user,
		Stage:    mcproc.TaskRunnable,
		Revision: 1,
		Expires:  time.Now().Add(time.Hour).Truncate(time.Millisecond),
		Input:    []byte("input"),
		State:    []byte("state"),
	}
}

// next returns the next revision of a task.
func next(task mcproc.TaskRecord, stage mcproc.TaskStage) mcproc.TaskRecord {
	task.Revision++
	task.Stage = stage
	if stage == mcproc.TaskFinished {
		task.Input = nil
		task.Result = []byte("result")
	}
	return task
}

func (t *trial) wantCreate(task mcproc.TaskRecord, limit int, want bool) {
	t.Helper()
	created, err := t.engine.Create(t.Context(), task, limit)
	if err != nil || created != want {
		t.Fatalf("Create for the user %.40q with the limit %d = %v, %v; want %v", task.User, limit, created, err, want)
	}
}

func (t *trial) create(task mcproc.TaskRecord) mcproc.TaskRecord {
	t.Helper()
	t.wantCreate(task, noLimit, true)
	return task
}

func (t *trial) wantUpdate(task mcproc.TaskRecord, want bool) {
	t.Helper()
	updated, err := t.engine.Update(t.Context(), task)
	if err != nil || updated != want {
		t.Fatalf("Update to revision %d, %s = %v, %v; want %v", task.Revision, task.Stage, updated, err, want)
	}
}

func (t *trial) update(task mcproc.TaskRecord) mcproc.TaskRecord {
	t.Helper()
	t.wantUpdate(task, true)
	return task
}

func (t *trial) get(id string) mcproc.TaskRecord {
	t.Helper()
	task, found, err := t.engine.Get(t.Context(), id)
	if err != nil || !found {
		t.Fatalf("Get of a stored task = %v, %v; want it found", found, err)
	}
	return task
}

func (t *trial) wantUnknown(id string) {
	t.Helper()
	if _, found, err := t.engine.Get(t.Context(), id); err != nil || found {
		t.Fatalf("Get(%q) = %v, %v; want it not found, and no error", id, found, err)
	}
}

func (t *trial) wantStored(want mcproc.TaskRecord) {
	t.Helper()
	got := t.get(want.ID)
	if got.ID != want.ID || got.Stage != want.Stage || got.Revision != want.Revision {
		t.Fatalf("Get gave %s, %s, revision %d; want %s, %s, revision %d", got.ID, got.Stage, got.Revision, want.ID, want.Stage, want.Revision)
	}
	if got.Expires.UnixMilli() != want.Expires.UnixMilli() {
		t.Fatalf("Get gave Expires %v, want %v", got.Expires, want.Expires)
	}
	t.wantBytes("User", []byte(got.User), []byte(want.User))
	t.wantBytes("Input", got.Input, want.Input)
	t.wantBytes("State", got.State, want.State)
	t.wantBytes("Result", got.Result, want.Result)
}

func (t *trial) wantBytes(field string, got, want []byte) {
	t.Helper()
	if !bytes.Equal(got, want) {
		t.Fatalf("Get gave %s %.40q (%d bytes), want %.40q (%d bytes)", field, got, len(got), want, len(want))
	}
}

func (t *trial) wantRuns(id string, want int) {
	t.Helper()
	if got := t.runsOf(id); got != want {
		t.Fatalf("the task was run %d times, want %d", got, want)
	}
}

func (t *trial) await(what string, happened func() bool) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for !happened() {
		if time.Now().After(deadline) {
			t.Fatalf("waited %v for %s", patience, what)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func (t *trial) awaitStage(id string, stage mcproc.TaskStage) mcproc.TaskRecord {
	t.Helper()
	t.await("the task to be "+string(stage), func() bool { return t.get(id).Stage == stage })
	return t.get(id)
}

// race calls attempt n times at once, and returns the numbers of the calls that reported true.
func (t *trial) race(n int, attempt func(i int) (bool, error)) (winners []int) {
	t.Helper()
	won := make([]bool, n)
	errs := make([]error, n)
	begin := make(chan struct{})
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() {
			<-begin
			won[i], errs[i] = attempt(i)
		})
	}
	close(begin)
	group.Wait()

	for i := range n {
		if errs[i] != nil {
			t.Fatalf("one of %d calls at once failed: %v", n, errs[i])
		}
		if won[i] {
			winners = append(winners, i)
		}
	}
	return winners
}
