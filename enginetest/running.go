package enginetest

import (
	"context"
	"errors"
	"time"

	"github.com/mcproc/mcproc"
)

func eachTaskRunsOnce(t *trial) {
	t.start(t.finish)
	tasks := make([]mcproc.TaskRecord, 50)
	for i := range tasks {
		tasks[i] = newTask("ada")
	}
	t.race(len(tasks), func(i int) (bool, error) { return t.engine.Create(t.Context(), tasks[i], noLimit) })

	for _, task := range tasks {
		t.awaitStage(task.ID, mcproc.TaskFinished)
	}
	time.Sleep(lull)
	for _, task := range tasks {
		t.wantRuns(task.ID, 1)
	}
}

func runOutlivesItsCreator(t *trial) {
	request, endRequest := context.WithCancel(t.Context())
	defer endRequest()
	t.start(func(ctx context.Context, id string) error {
		<-request.Done()
		if ctx.Err() != nil && t.Context().Err() == nil {
			t.Error("the context of a run ended with that of Create")
		}
		return t.finish(t.Context(), id)
	})

	task := newTask("ada")
	if _, err := t.engine.Create(request, task, noLimit); err != nil {
		t.Fatal(err)
	}
	endRequest()
	t.awaitStage(task.ID, mcproc.TaskFinished)
}

func failedRunIsRepeated(t *trial) {
	const failures = 2
	t.start(func(ctx context.Context, id string) error {
		if t.runsOf(id) <= failures {
			return errors.New("a failure on purpose")
		}
		return t.finish(ctx, id)
	})

	task := t.create(newTask("ada"))
	t.awaitStage(task.ID, mcproc.TaskFinished)
	t.wantRuns(task.ID, failures+1)
}

func runsDoNotOverlap(t *trial) {
	t.start(hold)
	task := t.create(newTask("ada"))
	t.await("the run to begin", func() bool { return t.runsOf(task.ID) > 0 })

	// Neither a report of progress nor a refused update may queue a run.
	for range 3 {
		task = t.update(next(task, mcproc.TaskRunnable))
		t.wantUpdate(task, false)
	}
	time.Sleep(3 * lull)
	t.wantRuns(task.ID, 1)
}

func answerQueuesTheNextRun(t *trial) {
	const questions = 2
	t.start(func(ctx context.Context, id string) error {
		if t.runsOf(id) <= questions {
			return t.move(ctx, id, mcproc.TaskWaiting)
		}
		return t.finish(ctx, id)
	})

	id := t.create(newTask("ada")).ID
	for asked := 1; asked <= questions; asked++ {
		// A part of the answer leaves the task waiting.
		task := t.update(next(t.awaitStage(id, mcproc.TaskWaiting), mcproc.TaskWaiting))
		time.Sleep(lull)
		t.wantRuns(id, asked)
		t.update(next(task, mcproc.TaskRunnable))
	}
	t.awaitStage(id, mcproc.TaskFinished)
	t.wantRuns(id, questions+1)
}

// An engine may start the next run at once or after the first returns, but must not forget it.
func answerBeforeTheRunReturns(t *trial) {
	answered, markAnswered := context.WithCancel(t.Context())
	defer markAnswered()
	t.start(func(ctx context.Context, id string) error {
		if t.runsOf(id) > 1 {
			return t.finish(ctx, id)
		}
		err := t.move(ctx, id, mcproc.TaskWaiting)
		<-answered.Done()
		return err
	})

	id := t.create(newTask("ada")).ID
	t.update(next(t.awaitStage(id, mcproc.TaskWaiting), mcproc.TaskRunnable))
	markAnswered()
	t.awaitStage(id, mcproc.TaskFinished)
	time.Sleep(lull)
	t.wantRuns(id, 2)
}
