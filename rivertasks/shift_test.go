package rivertasks_test

import (
	"context"
	"testing"
	"time"

	"github.com/mcproc/mcproc/rivertasks"
)

func TestStartOutOfTurn(t *testing.T) {
	t.Parallel()
	engine := newEngine(t, openDB(t, newFile(t)+shared), rivertasks.Options{})
	must(t, engine.Stop(t.Context()))
	wantError(t, engine.Start(t.Context(), newHolder()), "Migrate")

	must(t, engine.Migrate(t.Context()))
	wantError(t, engine.Start(t.Context(), nil), "pass the registrar")
	start(t, engine, newHolder())
	wantError(t, engine.Start(t.Context(), newHolder()), "started already")
}

func TestRunHasTheValuesOfStartButNotItsEnd(t *testing.T) {
	t.Parallel()
	type key struct{}
	engine := migrated(t, openDB(t, newFile(t)+shared), rivertasks.Options{})
	ctx, cancel := context.WithCancel(context.WithValue(t.Context(), key{}, "kept"))
	runs := newHolder()
	must(t, engine.Start(ctx, runs))
	t.Cleanup(func() { must(t, engine.Stop(t.Context())) })
	cancel()

	create(t, engine, newTask())
	if run := runs.awaitRun(t); run.Err() != nil || run.Value(key{}) != "kept" {
		t.Errorf("the run's context has the error %v and the value %v", run.Err(), run.Value(key{}))
	}
}

func TestWorkersIsALimit(t *testing.T) {
	t.Parallel()
	engine := migrated(t, openDB(t, newFile(t)+shared), rivertasks.Options{Workers: 2})
	runs := newHolder()
	start(t, engine, runs)
	for range 3 {
		create(t, engine, newTask())
	}
	runs.awaitRun(t)
	runs.awaitRun(t)
	time.Sleep(500 * time.Millisecond)
	if len(runs) != 0 {
		t.Error("two workers began three runs")
	}
}

func TestStopWaitsForARun(t *testing.T) {
	t.Parallel()
	engine := migrated(t, openDB(t, newFile(t)+shared), rivertasks.Options{})
	began := make(chan struct{})
	start(t, engine, runFunc(func(ctx context.Context, id string) error {
		close(began)
		time.Sleep(500 * time.Millisecond)
		return finisher(engine)(ctx, id) // it fails if ctx has ended
	}))
	id := create(t, engine, newTask())

	<-began
	must(t, engine.Stop(t.Context()))
	if task, _, err := engine.Get(t.Context(), id); err != nil || task.Revision != 2 {
		t.Errorf("after Stop the task is %s, with the error %v", task.Stage, err)
	}
}

func TestStopCancelsARunAndTheNextStartRepeatsIt(t *testing.T) {
	t.Parallel()
	// The lease is longer than the test would wait, so it must be given back.
	engine := migrated(t, openDB(t, newFile(t)+shared), rivertasks.Options{Lease: time.Hour})
	runs := newHolder()
	start(t, engine, runs)
	id := create(t, engine, newTask())
	run := runs.awaitRun(t)

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	must(t, engine.Stop(ctx))
	if run.Err() == nil {
		t.Error("Stop returned, and the run goes on")
	}
	start(t, engine, finisher(engine))
	awaitFinished(t, engine, id)
}

func TestStopReportsARunThatIgnoresIt(t *testing.T) {
	t.Parallel()
	engine := migrated(t, openDB(t, newFile(t)+shared), rivertasks.Options{})
	began := make(chan struct{})
	release := make(chan struct{})
	start(t, engine, runFunc(func(context.Context, string) error {
		close(began)
		<-release
		return nil
	}))
	create(t, engine, newTask())

	<-began
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := engine.Stop(ctx)
	close(release)
	wantError(t, err, "a handler ignores its context")
}
