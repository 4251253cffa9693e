package task

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"testing"
	"testing/synctest"
	"time"
	"weak"
)

func idleMemory(limit int) *Memory {
	return NewMemory(limit, func(context.Context, string) error { return nil })
}

func runnable(id, user string) Record {
	return Record{ID: id, User: user, Stage: Runnable, Revision: 1, Expires: time.Now().Add(time.Hour)}
}

func finish(t *testing.T, m *Memory, id, user string, size int) {
	t.Helper()
	task := runnable(id, user)
	created, err := m.Create(t.Context(), task, 1)
	task.Stage, task.Revision, task.Result = Finished, 2, make([]byte, size)
	updated, _ := m.Update(t.Context(), task)
	if err != nil || !created || !updated {
		t.Fatalf("task %s: created %v, updated %v, %v", id, created, updated, err)
	}
}

func TestFullMemoryForgetsTheResultsOfWhoeverFilledIt(t *testing.T) {
	const limit = 1 << 20
	m := idleMemory(limit)
	finish(t, m, "modest", "ann", 1000)
	for i := range 100 {
		finish(t, m, fmt.Sprint(i), "bob", 100_000)
		if m.finishedSize > limit {
			t.Fatalf("it holds %d bytes", m.finishedSize)
		}
	}
	for id, want := range map[string]bool{"modest": true, "0": false, "99": true} {
		if _, found, _ := m.Get(t.Context(), id); found != want {
			t.Errorf("task %s: found is %v", id, found)
		}
	}
}

func TestMemoryFullOfUnfinishedTasksRefusesMore(t *testing.T) {
	m := idleMemory(unfinishedOverhead + 100)
	_, first := m.Create(t.Context(), runnable("1", "ann"), 9)
	_, second := m.Create(t.Context(), runnable("2", "bob"), 9)
	if first != nil || !errors.Is(second, errMemoryFull) {
		t.Errorf("got %v, and then %v", first, second)
	}
}

func TestOneUsersArgumentsNeitherFillMemoryNorPushOutAResult(t *testing.T) {
	const limit = 1 << 20
	m := idleMemory(limit)
	finish(t, m, "result", "bob", limit-2*finishedOverhead)
	admitted := 0
	for i := range 20 {
		large := runnable(fmt.Sprint(i), "ann")
		large.Input = make([]byte, limit/10)
		created, err := m.Create(t.Context(), large, 100)
		if err != nil {
			t.Fatal(err)
		}
		if created {
			admitted++
		}
	}
	_, found, _ := m.Get(t.Context(), "result")
	created, _ := m.Create(t.Context(), runnable("next", "bob"), 100)
	if admitted != 2 || !found || !created {
		t.Errorf("ann has %d tasks; bob's result is kept: %v; his next task is taken: %v", admitted, found, created)
	}
}

func TestFinishedTaskLetsGoOfItsInput(t *testing.T) {
	m := idleMemory(MemoryLimit)
	task := runnable("1", "ann")
	task.Input = make([]byte, 1<<10)
	input := weak.Make(&task.Input[0])
	_, _ = m.Create(t.Context(), task, 1)
	task.Stage, task.Revision, task.Input = Finished, 2, nil
	if updated, _ := m.Update(t.Context(), task); !updated {
		t.Fatal("the task was not finished")
	}
	runtime.GC()
	if input.Value() != nil {
		t.Error("the input is still held")
	}
	runtime.KeepAlive(m)
}

func TestExpiredTasksLeaveNothingBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := idleMemory(MemoryLimit)
		finish(t, m, "finished", "ann", 10)
		if _, err := m.Create(t.Context(), runnable("queued", "bob"), 1); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Hour)
		synctest.Wait()
		if size := m.finishedSize + m.unfinishedSize; size != 0 || len(m.entries)+len(m.accounts)+len(m.ranking) != 0 {
			t.Errorf("%d bytes, %d tasks and %d accounts are left", size, len(m.entries), len(m.accounts))
		}
	})
}
