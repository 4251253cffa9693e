package enginetest

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcproc/mcproc"
)

// oddUsers are ids that a database might refuse, cut short or take for one another.
func oddUsers() []string {
	var long strings.Builder // random, so that it does not compress to fit an index
	for range 400 {
		long.WriteString(rand.Text())
	}
	return []string{
		"", "ada", "Ada", "ada ", "ada\x00", "ada\x00b", "\xff", "\xfe", "\ufffd", "'; --", "%", "1", "1.0",
		long.String() + "a", long.String() + "b",
	}
}

func keepsEveryByte(t *trial) {
	t.start(hold)
	contents := [][]byte{
		nil, {}, {0}, []byte("\xff\x00\xfe"), []byte(`{"b": "\u0000",  "a": 1.0}`), []byte(`\x41`),
		bytes.Repeat([]byte("large\x00"), 200_000),
	}
	for i, user := range oddUsers() {
		task := newTask(user)
		task.ID = fmt.Sprintf("%.26sz%037d", task.ID, i) // 64 characters
		task.Input = contents[i%len(contents)]
		task.State = contents[(i+1)%len(contents)]
		t.wantStored(t.create(task))

		task = next(task, mcproc.TaskWaiting)
		task.State = contents[(i+2)%len(contents)]
		t.wantStored(t.update(task))

		task = next(task, mcproc.TaskFinished)
		task.Result = contents[(i+3)%len(contents)]
		task.Expires = task.Expires.Add(-time.Minute - time.Millisecond)
		t.wantStored(t.update(task))
	}
}

func unknownTask(t *trial) {
	t.start(hold)
	known := newTask("ada")
	known.ID = "Known1"
	t.create(known)

	for _, id := range []string{"other", "known1", "Known", "Known11"} {
		t.wantUnknown(id)
		task := next(known, mcproc.TaskRunnable)
		task.ID = id
		t.wantUpdate(task, false)
		t.wantUnknown(id)
	}
	t.wantStored(known)
}

func updateNeedsTheNextRevision(t *trial) {
	t.start(hold)
	stages := []mcproc.TaskStage{mcproc.TaskRunnable, mcproc.TaskWaiting, mcproc.TaskFinished}
	task := t.create(newTask("ada"))

	for _, stage := range []mcproc.TaskStage{mcproc.TaskRunnable, mcproc.TaskWaiting, mcproc.TaskWaiting, mcproc.TaskRunnable} {
		task = t.update(next(task, stage))
		for _, wrongStage := range stages {
			for _, step := range []int64{-1, 0, 2} {
				wrong := next(task, wrongStage)
				wrong.Revision = task.Revision + step
				wrong.State = []byte("wrong")
				t.wantUpdate(wrong, false)
			}
		}
		t.wantStored(task)
	}
}

func oneUpdateWins(t *trial) {
	t.start(hold)
	task := t.create(newTask("ada"))

	for _, stage := range []mcproc.TaskStage{mcproc.TaskRunnable, mcproc.TaskWaiting, mcproc.TaskRunnable, mcproc.TaskFinished} {
		rival := func(i int) mcproc.TaskRecord {
			changed := next(task, stage)
			changed.State = fmt.Append(nil, "rival ", i)
			return changed
		}
		winners := t.race(16, func(i int) (bool, error) { return t.engine.Update(t.Context(), rival(i)) })
		if len(winners) != 1 {
			t.Fatalf("%d updates to one revision succeeded, want 1", len(winners))
		}
		task = rival(winners[0])
		t.wantStored(task)
	}
}

func limitCountsUnfinishedTasks(t *trial) {
	t.start(hold)
	first := t.create(newTask("ada"))
	t.wantCreate(newTask("ada"), 2, true)

	refused := newTask("ada")
	t.wantCreate(refused, 2, false)
	first = t.update(next(first, mcproc.TaskWaiting))
	t.wantCreate(refused, 2, false)

	t.update(next(first, mcproc.TaskFinished))
	t.wantCreate(newTask("ada"), 2, true)
	t.wantCreate(refused, 2, false)

	time.Sleep(lull)
	t.wantUnknown(refused.ID)
	t.wantRuns(refused.ID, 0)
}

func limitIsForEachUser(t *trial) {
	t.start(hold)
	for _, user := range oddUsers() {
		t.wantCreate(newTask(user), 1, true)
		t.wantCreate(newTask(user), 1, false)
	}
}

func limitIsExact(t *trial) {
	t.start(hold)
	const limit = 3
	for round := range 5 {
		tasks := make([]mcproc.TaskRecord, 20)
		for i := range tasks {
			tasks[i] = newTask(fmt.Sprint("user ", round))
		}
		winners := t.race(len(tasks), func(i int) (bool, error) { return t.engine.Create(t.Context(), tasks[i], limit) })
		if len(winners) != limit {
			t.Fatalf("%d of %d tasks were created at once, want the limit of %d", len(winners), len(tasks), limit)
		}
		for i, task := range tasks {
			if slices.Contains(winners, i) {
				t.wantStored(task)
			} else {
				t.wantUnknown(task.ID)
			}
		}
	}
}

func expiredTaskIsUnknown(t *trial) {
	t.start(hold)
	lasting := t.create(newTask("grace"))

	brief := newTask("ada")
	brief.Expires = time.Now().Add(lull)
	expiring := []mcproc.TaskRecord{t.create(brief)}
	for _, stage := range []mcproc.TaskStage{mcproc.TaskRunnable, mcproc.TaskWaiting, mcproc.TaskFinished} {
		task := next(t.create(newTask("ada")), stage)
		task.Expires = time.Now().Add(lull)
		expiring = append(expiring, t.update(task))
	}

	time.Sleep(lull + 10*time.Millisecond)
	for _, task := range expiring {
		revived := next(task, mcproc.TaskFinished)
		revived.Expires = lasting.Expires
		t.wantUpdate(revived, false)
		t.wantUnknown(task.ID)
	}
	t.wantStored(lasting)

	// An engine may keep its counts by a timer, which can be late.
	t.await("expired tasks to leave their user's count", func() bool {
		created, err := t.engine.Create(t.Context(), newTask("ada"), 1)
		if err != nil {
			t.Fatal(err)
		}
		return created
	})
}
