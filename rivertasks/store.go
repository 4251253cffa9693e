package rivertasks

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/riverqueue/river"

	"github.com/mcproc/mcproc"
)

// A runJob asks a worker to run a task. The task's row is the truth: it names the one
// job that may run it, and the sweep replaces a job that is lost.
type runJob struct {
	Task string `json:"task"`
}

func (runJob) Kind() string { return "mcproc_task" }

// withNewJob queues a job for a task, and keeps it only if adopt, in the same
// transaction, changes a row to name it.
func (e *Engine) withNewJob(ctx context.Context, id string, adopt func(tx *sql.Tx, jobID int64) (rows int64, err error)) (bool, error) {
	return e.db.transact(ctx, func(tx *sql.Tx) (bool, error) {
		// River's retries need a leader, which we may not have. Each of ours is a new job.
		inserted, err := e.jobs.InsertTx(ctx, tx, runJob{Task: id}, &river.InsertOpts{Queue: e.queue, MaxAttempts: 1})
		if err != nil {
			return false, err
		}
		rows, err := adopt(tx, inserted.Job.ID)
		return rows > 0, err
	})
}

// Create implements [mcproc.TaskEngine].
func (e *Engine) Create(ctx context.Context, task mcproc.TaskRecord, limit int) (created bool, err error) {
	// An id may be longer than Postgres can index.
	user := sha256.Sum256([]byte(task.User))

	created, err = e.withNewJob(ctx, task.ID, func(tx *sql.Tx, jobID int64) (int64, error) {
		// Without the lock, two calls could both count one task fewer than the limit.
		if err := e.db.lock(ctx, tx, userLocks, int32(binary.BigEndian.Uint32(user[:]))); err != nil {
			return 0, err
		}
		return e.db.changeIn(ctx, tx, `
			INSERT INTO mcproc_task (queue, id, stage, revision, expires_ms, job_id, user_sha256, user_id, state, input, result)
			SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11
			WHERE $12 > (
				SELECT count(*) FROM mcproc_task
				WHERE queue = $1 AND user_sha256 = $7 AND stage <> 'finished' AND expires_ms > $13
			)`,
			e.queue, task.ID, string(task.Stage), task.Revision, task.Expires.UnixMilli(), jobID,
			user[:], nullIfEmpty([]byte(task.User)), nullIfEmpty(task.State), nullIfEmpty(task.Input), nullIfEmpty(task.Result),
			limit, time.Now().UnixMilli())
	})
	if err != nil {
		return false, fmt.Errorf("rivertasks: storing a new task: %w", err)
	}
	return created, nil
}

// Get implements [mcproc.TaskEngine].
func (e *Engine) Get(ctx context.Context, id string) (task mcproc.TaskRecord, found bool, err error) {
	if !isStorable(id) {
		return mcproc.TaskRecord{}, false, nil
	}
	var (
		user    []byte
		expires int64
	)
	err = e.db.handle.QueryRowContext(ctx, e.db.translate(`
		SELECT stage, revision, expires_ms, user_id, state, input, result FROM mcproc_task
		WHERE queue = $1 AND id = $2 AND expires_ms > $3`),
		e.queue, id, time.Now().UnixMilli(),
	).Scan(&task.Stage, &task.Revision, &expires, &user, &task.State, &task.Input, &task.Result)
	if errors.Is(err, sql.ErrNoRows) {
		return mcproc.TaskRecord{}, false, nil
	}
	if err != nil {
		return mcproc.TaskRecord{}, false, fmt.Errorf("rivertasks: reading a task: %w", err)
	}
	task.ID = id
	task.User = string(user)
	task.Expires = time.UnixMilli(expires)
	return task, true, nil
}

// Update implements [mcproc.TaskEngine].
func (e *Engine) Update(ctx context.Context, task mcproc.TaskRecord) (updated bool, err error) {
	updated, err = e.update(ctx, task)
	if err != nil {
		return false, fmt.Errorf("rivertasks: updating a task: %w", err)
	}
	return updated, nil
}

func (e *Engine) update(ctx context.Context, task mcproc.TaskRecord) (bool, error) {
	// The input may be large, and changes only to empty, so it is not sent again.
	const (
		set = `
			UPDATE mcproc_task
			SET stage = $1, revision = $2, expires_ms = $3, state = $4, result = $5, input = CASE WHEN $6 THEN input END`
		where = `
			WHERE queue = $7 AND id = $8 AND revision = $9 AND expires_ms > $10`
	)
	args := []any{
		string(task.Stage), task.Revision, task.Expires.UnixMilli(), nullIfEmpty(task.State), nullIfEmpty(task.Result), len(task.Input) > 0,
		e.queue, task.ID, task.Revision - 1, time.Now().UnixMilli(),
	}
	if task.Stage != mcproc.TaskRunnable {
		rows, err := e.db.change(ctx, set+where, args...)
		return rows > 0, err
	}

	// Most updates report on a run, and need neither a job nor a transaction.
	rows, err := e.db.change(ctx, set+where+` AND stage = 'runnable'`, args...)
	if err != nil || rows > 0 {
		return rows > 0, err
	}
	return e.withNewJob(ctx, task.ID, func(tx *sql.Tx, jobID int64) (int64, error) {
		return e.db.changeIn(ctx, tx,
			set+`, job_id = $11, lease_ms = NULL, failures = 0`+where+` AND stage <> 'runnable'`,
			append(args, jobID)...)
	})
}

// nullIfEmpty gives empty bytes one stored form, where drivers would differ.
func nullIfEmpty(data []byte) any {
	if len(data) == 0 {
		return nil
	}
	return data
}

// isStorable reports whether an id could be that of a task. Postgres would fail on some that are not.
func isStorable(id string) bool {
	return utf8.ValidString(id) && !strings.ContainsRune(id, 0)
}
