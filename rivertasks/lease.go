package rivertasks

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
)

// River cannot tell a long job from a dead worker, so a run holds a lease on its
// task's row. The lease is by the database's clock, and the worker's limits are
// spans of its own, so the clocks of replicas need not agree.
const (
	renewalsPerLease = 6
	// A run is cancelled after this many of those intervals with no renewal.
	// The rest of the lease is its time to return before another may start.
	intervalsOfTrust = 4

	firstRetry   = 100 * time.Millisecond
	slowestRetry = 30 * time.Second
)

// A lease is one job's hold on a task.
type lease struct {
	*shift
	task  string
	jobID int64
}

// openRenewals returns the database on which a shift renews its leases.
//
// A pool of pgx may have only four connections by default. Busy handlers would keep
// renewals waiting for one until every run was cancelled, so those get a pool of their
// own. A sql.DB cannot be copied in this way, but has no limit by default.
func (e *Engine) openRenewals(ctx context.Context) (renewals *database, closeRenewals func(), err error) {
	if e.pool == nil {
		return e.db, func() {}, nil
	}
	config := e.pool.Config() // a copy, with the service's hooks
	config.MaxConns = 2
	config.MinConns = 0
	config.MinIdleConns = 0
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, nil, err
	}
	db := stdlib.OpenDBFromPool(pool)
	return newPostgres(db), func() {
		_ = db.Close() // it holds no connection, so it has nothing to report
		pool.Close()
	}, nil
}

// work runs a task for a job. Whenever it leaves the task runnable, the sweep queues another job.
func (s *shift) work(task string, jobID int64) {
	if s.open.Err() != nil {
		return
	}
	// The lease is kept up even while a cancelled run returns.
	upkeep, endUpkeep := context.WithCancel(context.WithoutCancel(s.runs))
	defer endUpkeep()
	run, cancelRun := context.WithCancel(s.runs)
	defer cancelRun()

	l := lease{shift: s, task: task, jobID: jobID}
	distrust := time.AfterFunc(l.trust(), cancelRun)
	defer distrust.Stop()
	if !l.take(run) {
		return
	}

	renewed := make(chan struct{})
	go func() {
		defer close(renewed)
		l.keep(upkeep, distrust)
	}()
	err := s.runner.RunTask(run, task)
	endUpkeep()
	<-renewed
	if err == nil {
		return
	}

	if s.runs.Err() == nil {
		s.logger.WarnContext(run, "rivertasks: a task will be tried again", "task", task, "error", err)
	}
	l.giveBack(context.WithoutCancel(run))
}

func (l lease) interval() time.Duration { return l.lease / renewalsPerLease }

// trust is how long a run may go on after it asked for the last renewal that succeeded.
func (l lease) trust() time.Duration { return l.interval() * intervalsOfTrust }

// take reports whether the job is the one to run the task. That is so at most once.
func (l lease) take(ctx context.Context) bool {
	rows, err := l.db.change(ctx, `
		UPDATE mcproc_task SET lease_ms = {now} + $1
		WHERE queue = $2 AND id = $3 AND job_id = $4 AND lease_ms IS NULL AND stage = 'runnable' AND expires_ms > $5`,
		l.lease.Milliseconds(), l.queue, l.task, l.jobID, time.Now().UnixMilli())
	if err != nil && l.runs.Err() == nil {
		l.logger.WarnContext(ctx, "rivertasks: cannot begin a task, which will be tried again", "task", l.task, "error", err)
	}
	return rows > 0 && ctx.Err() == nil
}

// keep renews the lease until ctx ends. Each renewal puts off the timer that cancels the run.
func (l lease) keep(ctx context.Context, distrust *time.Timer) {
	ticker := time.NewTicker(l.interval())
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}

		asked := time.Now()
		held, err := l.renew(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			l.logger.WarnContext(ctx, "rivertasks: cannot renew the lease of a running task", "task", l.task, "error", err)
		case held:
			distrust.Reset(l.trust() - time.Since(asked))
		default: // the task is gone, or has another job
			distrust.Reset(0)
			return
		}
	}
}

func (l lease) renew(ctx context.Context) (held bool, err error) {
	// A dead connection must leave time to try another.
	ctx, cancel := context.WithTimeout(ctx, l.trust()/2)
	defer cancel()
	rows, err := l.renewals.change(ctx, `
		UPDATE mcproc_task SET lease_ms = {now} + $1
		WHERE queue = $2 AND id = $3 AND job_id = $4`,
		l.lease.Milliseconds(), l.queue, l.task, l.jobID)
	return rows > 0, err
}

// giveBack has the lease end when the next try is due. Each failure doubles that wait.
func (l lease) giveBack(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, l.interval())
	defer cancel()
	// Nine doublings would pass slowestRetry.
	_, err := l.db.change(ctx, `
		UPDATE mcproc_task
		SET failures = failures + 1, lease_ms = {now} + CASE WHEN failures < 9 THEN $1 * (1 << failures) ELSE $2 END
		WHERE queue = $3 AND id = $4 AND job_id = $5`,
		firstRetry.Milliseconds(), slowestRetry.Milliseconds(), l.queue, l.task, l.jobID)
	if err != nil {
		l.logger.WarnContext(ctx, "rivertasks: cannot give a task back, so it waits for its lease to end", "task", l.task, "error", err)
	}
}
