package rivertasks

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// The sweep does for our queue what River's leader does for others. Every started
// replica sweeps, and two that meet do no harm.
const (
	sweepInterval = time.Second
	sweepLimit    = 30 * time.Second
	sweepBatch    = 500 // rows in one statement, so that none holds a lock for long
)

func (s *shift) sweepUntilClosed() {
	for {
		if err := s.sweep(s.open); err != nil && s.open.Err() == nil {
			s.logger.WarnContext(s.open, "rivertasks: cannot look after the stored tasks", "error", err)
		}
		select {
		case <-s.open.Done():
			return
		case <-time.After(sweepInterval):
		}
	}
}

func (e *Engine) sweep(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, sweepLimit)
	defer cancel()
	return errors.Join(e.requeueOrphans(ctx), e.deleteExpiredTasks(ctx), e.deleteSpentJobs(ctx), e.deleteOldNotices(ctx))
}

// An orphan is a runnable task that no worker has, and that none is about to get.
type orphan struct {
	task  string
	jobID int64
}

// requeueOrphans gives each orphan a new job, which also shuts out its old one.
func (e *Engine) requeueOrphans(ctx context.Context) error {
	for {
		orphans, err := e.findOrphans(ctx)
		if err != nil {
			return err
		}
		for _, o := range orphans {
			_, err := e.withNewJob(ctx, o.task, func(tx *sql.Tx, jobID int64) (int64, error) {
				// Since it was found, its worker may have taken or renewed the lease.
				return e.db.changeIn(ctx, tx, `
					UPDATE mcproc_task SET job_id = $1, lease_ms = NULL
					WHERE queue = $2 AND id = $3 AND job_id = $4 AND stage = 'runnable' AND coalesce(lease_ms, 0) < {now}`,
					jobID, e.queue, o.task, o.jobID)
			})
			if err != nil {
				return err
			}
		}
		if len(orphans) < sweepBatch {
			return nil
		}
	}
}

// findOrphans finds the tasks whose lease has ended, and those whose job never took
// one: its worker died or stopped just after the fetch, or someone removed the job.
func (e *Engine) findOrphans(ctx context.Context) ([]orphan, error) {
	rows, err := e.db.handle.QueryContext(ctx, e.db.translate(`
		SELECT id, job_id FROM mcproc_task AS task
		WHERE queue = $1 AND stage = 'runnable' AND expires_ms > $2 AND (
			lease_ms < {now}
			OR (lease_ms IS NULL AND NOT EXISTS (
				SELECT 1 FROM river_job AS job
				WHERE job.id = task.job_id
				AND (job.state = 'available' OR (job.state = 'running' AND {fetched} > {now} - $3))
			))
		)
		ORDER BY job_id LIMIT $4`),
		e.queue, time.Now().UnixMilli(), e.lease.Milliseconds(), sweepBatch)
	if err != nil {
		return nil, err
	}
	defer rows.Close()

	var orphans []orphan
	for rows.Next() {
		var o orphan
		if err := rows.Scan(&o.task, &o.jobID); err != nil {
			return nil, err
		}
		orphans = append(orphans, o)
	}
	return orphans, rows.Err()
}

func (e *Engine) deleteExpiredTasks(ctx context.Context) error {
	return e.deleteInBatches(ctx, `
		DELETE FROM mcproc_task WHERE queue = $2 AND id IN (
			SELECT id FROM mcproc_task WHERE queue = $2 AND expires_ms <= $3
			LIMIT $1 {skip locked}
		)`, e.queue, time.Now().UnixMilli())
}

// deleteSpentJobs deletes our jobs that are over, and those that dead workers left running.
func (e *Engine) deleteSpentJobs(ctx context.Context) error {
	// The states are listed so that River's index serves, however many jobs the service has.
	return e.deleteInBatches(ctx, `
		DELETE FROM river_job WHERE id IN (
			SELECT id FROM river_job AS job
			WHERE state IN ('cancelled', 'completed', 'discarded', 'retryable', 'running') AND queue = $2
			AND (state <> 'running' OR ({fetched} < {now} - $3 AND NOT EXISTS (
				SELECT 1 FROM mcproc_task AS task
				WHERE task.queue = $2 AND task.job_id = job.id AND task.stage = 'runnable'
			)))
			LIMIT $1 {skip locked}
		)`, e.queue, e.lease.Milliseconds())
}

// deleteOldNotices deletes our rows from the table that River has in SQLite in place of NOTIFY.
func (e *Engine) deleteOldNotices(ctx context.Context) error {
	if !e.db.sqlite {
		return nil
	}
	return e.deleteInBatches(ctx, `
		DELETE FROM river_notification WHERE id IN (
			SELECT id FROM river_notification
			WHERE created_at < datetime('now', '-2 seconds') AND topic = 'river_insert' AND payload ->> 'queue' = $2
			LIMIT $1
		)`, e.queue)
}

// deleteInBatches repeats a statement, whose $1 is the size of a batch, until it has deleted all.
func (e *Engine) deleteInBatches(ctx context.Context, statement string, args ...any) error {
	args = append([]any{sweepBatch}, args...)
	for {
		rows, err := e.db.change(ctx, statement, args...)
		if err != nil || rows < sweepBatch {
			return err
		}
	}
}
