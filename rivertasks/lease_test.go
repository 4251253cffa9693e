package rivertasks_test

import (
	"context"
	"testing"
	"time"

	"github.com/mcproc/mcproc/rivertasks"
)

func TestLostWorkIsTakenUp(t *testing.T) {
	t.Parallel()
	const fetchedLongAgo = `UPDATE river_job SET state = 'running', attempt = 1, attempted_at = datetime('now', '-1 minute', 'subsec')`
	for name, mishap := range map[string]string{
		"the worker died in the run":      fetchedLongAgo + `; UPDATE mcproc_task SET lease_ms = 1`,
		"the worker died after the fetch": fetchedLongAgo,
		"someone deleted the job":         `DELETE FROM river_job`,
		"someone cancelled the job":       `UPDATE river_job SET state = 'cancelled', finalized_at = datetime('now')`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := openDB(t, newFile(t)+shared)
			engine := migrated(t, db, rivertasks.Options{})
			id := create(t, engine, newTask())
			execute(t, db, mishap)

			start(t, engine, finisher(engine))
			awaitFinished(t, engine, id)
			await(t, "the jobs to go", func() bool { return count(t, db, "river_job") == 0 })
		})
	}
}

func TestRunOutlastsItsLease(t *testing.T) {
	t.Parallel()
	const lease = 6 * time.Second // long enough for a machine under load to renew it
	source := newFile(t) + shared
	db := openDB(t, source)
	runs := newHolder()
	engine := migrated(t, db, rivertasks.Options{Lease: lease})
	start(t, engine, runs)
	start(t, migrated(t, openDB(t, source), rivertasks.Options{Lease: lease}), runs)

	create(t, engine, newTask())
	run := runs.awaitRun(t)
	// A service's own River does much the same to a job that has run for an hour.
	execute(t, db, `DELETE FROM river_job`)

	time.Sleep(lease + 2*time.Second)
	if run.Err() != nil || len(runs) != 0 {
		t.Errorf("the run's context has the error %v, and %d more runs began", run.Err(), len(runs))
	}
}

func TestWorkerThatIsCutOffStopsItsRun(t *testing.T) {
	t.Parallel()
	source := newFile(t) + shared
	db := openDB(t, source)
	db.SetMaxOpenConns(1)
	opts := rivertasks.Options{Lease: 6 * time.Second}
	engine := migrated(t, db, opts)
	runs := newHolder()
	start(t, engine, runs)
	id := create(t, engine, newTask())
	first := runs.awaitRun(t)

	only, err := db.Conn(t.Context())
	must(t, err)
	defer func() { must(t, only.Close()) }()

	other := migrated(t, openDB(t, source), opts)
	start(t, other, runFunc(func(ctx context.Context, id string) error {
		if first.Err() == nil {
			t.Error("a second run began before the first was cancelled")
		}
		return finisher(other)(ctx, id)
	}))
	awaitFinished(t, other, id)
}

func TestRunThatPanicsIsRepeated(t *testing.T) {
	t.Parallel()
	engine := migrated(t, openDB(t, newFile(t)+shared), rivertasks.Options{Lease: time.Second})
	first := make(chan struct{}, 1)
	start(t, engine, runFunc(func(ctx context.Context, id string) error {
		select {
		case first <- struct{}{}:
			panic("on purpose")
		default:
			return finisher(engine)(ctx, id)
		}
	}))
	awaitFinished(t, engine, create(t, engine, newTask()))
}
