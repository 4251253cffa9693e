package rivertasks

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"
)

// A Runner runs a stored task. A [*mcproc.Registrar] is one: pass the registrar whose
// task options name this engine.
type Runner interface {
	RunTask(ctx context.Context, id string) error
}

const (
	// fetchCooldown is the least time between two fetches of jobs. River's default of
	// 100 ms would delay each task, and allow each worker ten tasks a second.
	fetchCooldown = 2 * time.Millisecond
	// fetchInterval is the most time between them, for when no notice comes.
	fetchInterval = 100 * time.Millisecond
	// cancelGrace is how long Stop waits for the runs that it has cancelled.
	cancelGrace = 5 * time.Second
)

// A shift is an engine's work from a Start to the next Stop.
type shift struct {
	*Engine
	runner   Runner
	renewals *database // where leases are renewed

	open       context.Context // ends when Stop is called
	close      context.CancelFunc
	runs       context.Context // ends when Stop will wait no longer
	cancelRuns context.CancelFunc
	ended      chan struct{} // closed once nothing of the shift runs
}

// Start has this replica run tasks until [Engine.Stop], and returns at once. Each run
// has the values of ctx, but does not end with it.
//
// A replica that never calls Start still admits, reads and cancels tasks.
// Some replica must call it, or no task is run and none is deleted.
func (e *Engine) Start(ctx context.Context, runner Runner) error {
	if err := e.start(ctx, runner); err != nil {
		return fmt.Errorf("rivertasks: starting the workers: %w", err)
	}
	return nil
}

func (e *Engine) start(ctx context.Context, runner Runner) error {
	if runner == nil {
		return errors.New("the runner is nil: pass the registrar")
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.current != nil {
		return errors.New("they have been started already")
	}
	if err := e.db.checkSettings(ctx); err != nil {
		return err
	}
	if err := e.checkFormat(ctx); err != nil {
		return err
	}

	s := &shift{Engine: e, runner: runner, ended: make(chan struct{})}
	client, err := river.NewClient(e.driver, s.riverConfig())
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	renewals, closeRenewals, err := e.openRenewals(ctx)
	if err != nil {
		return err
	}
	s.renewals = renewals
	s.runs, s.cancelRuns = context.WithCancel(ctx)
	s.open, s.close = context.WithCancel(s.runs)

	// The end of this context stops River's fetching. Runs have a context of their own.
	if err := client.Start(s.open); err != nil {
		s.cancelRuns()
		closeRenewals()
		return err
	}
	go func() {
		defer close(s.ended)
		defer closeRenewals()
		s.sweepUntilClosed()
		<-client.Stopped()
	}()
	e.current = s
	return nil
}

func (s *shift) riverConfig() *river.Config {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[runJob]) error {
		s.work(job.Args.Task, job.ID)
		return nil
	}))
	return &river.Config{
		Workers:           workers,
		Queues:            map[string]river.QueueConfig{s.queue: {MaxWorkers: s.workers}},
		FetchCooldown:     fetchCooldown,
		FetchPollInterval: fetchInterval,
		JobTimeout:        -1,
		Logger:            quieted(s.logger),

		// A database has one leader for all of River's clients. As leader we would
		// discard the service's stuck jobs, whose kinds we do not know, delete its
		// finished ones by our rules, and never queue its periodic ones.
		LeaderElectionDisabled: true,
	}
}

// Stop takes no new runs, and waits for those in progress. When ctx ends it cancels
// them, and waits up to five seconds more. It returns an error only if the workers
// have still not stopped by then, and may be called again to wait longer. Tasks that
// were not run are left to other replicas, or to the next Start.
//
// Stop does nothing unless the engine was started. The other methods work after it.
func (e *Engine) Stop(ctx context.Context) error {
	e.mu.Lock()
	s := e.current
	e.mu.Unlock()
	if s == nil {
		return nil
	}
	if err := s.end(ctx); err != nil {
		return err
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	if e.current == s {
		e.current = nil
	}
	return nil
}

func (s *shift) end(ctx context.Context) error {
	s.close()
	select {
	case <-s.ended:
	case <-ctx.Done():
	}

	s.cancelRuns()
	select {
	case <-s.ended:
		return nil
	case <-time.After(cancelGrace):
		return fmt.Errorf("rivertasks: the workers have not stopped %v after their runs were cancelled: "+
			"a handler ignores its context, or the database does not answer", cancelGrace)
	}
}
