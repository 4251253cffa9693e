package mcproc

import (
	"context"
	"fmt"
	"time"

	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/task"
)

// A TaskEngine stores tasks, and has workers run them. The module rivertasks has
// one for SQLite and Postgres, and package enginetest checks any other.
//
// An engine knows nothing of MCP. Beside its methods, it has two duties:
//
//   - While a task is [TaskRunnable], some worker calls [Registrar.RunTask] for it,
//     and does so again if that returns an error or the worker dies. Two calls for one
//     task must not overlap, since a call that finds the task begun takes that for a
//     crash. The one exception is a call whose task has left TaskRunnable meanwhile.
//   - Once a task has expired, it is unknown to every method, and is soon deleted.
//
// The methods are called concurrently. The interface will never gain another.
type TaskEngine interface {
	// Create stores a new task, which is runnable, and queues its run. It does both
	// or neither. It reports false, and does neither, if the task's user already
	// has limit tasks that are not finished.
	Create(ctx context.Context, task TaskRecord, limit int) (created bool, err error)

	// Get returns a task as the last Create or Update left it.
	Get(ctx context.Context, id string) (task TaskRecord, found bool, err error)

	// Update replaces a stored task whose Revision is one less than task's. If there
	// is none, it reports false and changes nothing. If the task was waiting and is
	// now runnable, the same step queues its next run.
	Update(ctx context.Context, task TaskRecord) (updated bool, err error)
}

// A TaskRecord is a task as a [TaskEngine] keeps it. It holds no token and no header.
//
// An engine must keep Input, State and Result byte for byte. Store them as binary,
// since a database may not take them as text or JSON. Empty and nil are the same.
// Neither the engine nor the registrar changes the bytes of a record that it has
// handed to the other.
type TaskRecord struct {
	_ [0]func()

	// ID is at most 64 ASCII letters and digits. ID and User never change.
	ID string
	// User is the caller's id, which may be any string.
	User  string
	Stage TaskStage
	// Revision is 1 for a new task, and rises by one with each update.
	Revision int64
	// Expires must be kept to the millisecond. An update may bring it forward.
	Expires time.Time

	// Input is the call's arguments. It changes only to empty, when the task finishes.
	Input []byte
	// State is small, and has a version of its own.
	State []byte
	// Result is empty until the task finishes.
	Result []byte
}

// A TaskStage is what a [TaskEngine] must know of how far a task has come.
type TaskStage string

// The stages. There will be no others.
const (
	TaskRunnable TaskStage = "runnable" // queued or running
	TaskWaiting  TaskStage = "waiting"  // for an answer from its user
	TaskFinished TaskStage = "finished" // for good: it has a result, has failed or was cancelled
)

// userEngine is a [TaskEngine] as package task takes it. Its errors and panics become
// errors that are never taken for a refusal of the caller.
type userEngine struct{ engine TaskEngine }

func (u userEngine) Create(ctx context.Context, record task.Record, limit int) (bool, error) {
	var created bool
	err := inEngine(func() (err error) {
		created, err = u.engine.Create(ctx, publicRecord(record), limit)
		return err
	})
	return created, err
}

func (u userEngine) Get(ctx context.Context, id string) (task.Record, bool, error) {
	var record TaskRecord
	var found bool
	err := inEngine(func() (err error) {
		record, found, err = u.engine.Get(ctx, id)
		return err
	})
	return record.internal(), found, err
}

func (u userEngine) Update(ctx context.Context, record task.Record) (bool, error) {
	var updated bool
	err := inEngine(func() (err error) {
		updated, err = u.engine.Update(ctx, publicRecord(record))
		return err
	})
	return updated, err
}

func inEngine(call func() error) error {
	if err := safe.Do(call); err != nil {
		return fmt.Errorf("mcproc: the task engine: %w", err)
	}
	return nil
}

func publicRecord(r task.Record) TaskRecord {
	return TaskRecord{
		ID: r.ID, User: r.User, Stage: TaskStage(r.Stage), Revision: r.Revision, Expires: r.Expires,
		Input: r.Input, State: r.State, Result: r.Result,
	}
}

func (r TaskRecord) internal() task.Record {
	return task.Record{
		ID: r.ID, User: r.User, Stage: task.Stage(r.Stage), Revision: r.Revision, Expires: r.Expires,
		Input: r.Input, State: r.State, Result: r.Result,
	}
}
