package rivertasks_test

import (
	"context"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/mcproc/mcproc/rivertasks"
)

type emailJob struct{}

func (emailJob) Kind() string { return "email" }

func TestBesideAServicesOwnRiver(t *testing.T) {
	t.Parallel()
	db := openDB(t, newFile(t)+shared)
	migrator, err := rivermigrate.New(riversqlite.New(db), &rivermigrate.Config{Logger: testLogger(t)})
	must(t, err)
	_, err = migrator.Migrate(t.Context(), rivermigrate.DirectionUp, nil)
	must(t, err)

	// The engine starts first, and so would be the leader if it stood for that.
	engine := migrated(t, db, rivertasks.Options{})
	start(t, engine, finisher(engine))
	awaitFinished(t, engine, create(t, engine, newTask()))

	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[emailJob]) error { return nil }))
	// Only the leader queues a periodic job.
	daily := river.NewPeriodicJob(river.PeriodicInterval(24*time.Hour),
		func() (river.JobArgs, *river.InsertOpts) { return emailJob{}, nil },
		&river.PeriodicJobOpts{RunOnStart: true})
	own, err := river.NewClient(riversqlite.New(db), &river.Config{
		Workers:      workers,
		Queues:       map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 1}},
		PeriodicJobs: []*river.PeriodicJob{daily},
		Logger:       testLogger(t),
	})
	must(t, err)
	must(t, own.Start(t.Context()))
	t.Cleanup(func() { <-own.Stopped() })

	const sent = "river_job WHERE kind = 'email' AND state = 'completed'"
	await(t, "the service's periodic job", func() bool { return count(t, db, sent) == 1 })
	awaitFinished(t, engine, create(t, engine, newTask()))
	await(t, "the engine to delete its jobs", func() bool { return count(t, db, "river_job WHERE kind <> 'email'") == 0 })
	if count(t, db, sent) != 1 {
		t.Error("the engine deleted a job of the service's")
	}
}
