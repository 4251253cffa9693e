package task

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// database is an engine that several stores share, and that can be down.
type database struct {
	*Memory
	down atomic.Bool
}

func newDatabase() *database {
	return &database{Memory: NewMemory(MemoryLimit, func(context.Context, string) error { return nil })}
}

func (d *database) Update(ctx context.Context, task Record) (bool, error) {
	if d.down.Load() {
		return false, errors.New("down")
	}
	return d.Memory.Update(ctx, task)
}

func create(t *testing.T, s *Store) Task {
	t.Helper()
	made := New("tool", "ann", json.RawMessage(`{"password":"x"}`), time.Hour)
	if err := s.Create(t.Context(), made, 100); err != nil {
		t.Fatal(err)
	}
	return made
}

func read(t *testing.T, s *Store, id string) Task {
	t.Helper()
	found, err := s.Get(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func run(t *testing.T, s *Store, id string, work Work) {
	if err := s.Run(t.Context(), id, func(context.Context, Task) (Work, error) { return work, nil }); err != nil {
		t.Error(err)
	}
}

func result(text string) Outcome { return Outcome{Result: json.RawMessage(text)} }

func TestCrashedRunIsRepeatedOnlyIfThatIsSafe(t *testing.T) {
	for repeatable, wantRuns := range map[bool]int{false: 1, true: 1 + maxRepeats} {
		synctest.Test(t, func(t *testing.T) {
			s := NewStore(newDatabase())
			id := create(t, s).ID
			runs := 0
			crash := Work{Repeatable: repeatable, Do: func(context.Context, *Run) Outcome {
				runs++
				runtime.Goexit()
				return Outcome{}
			}}
			for range 10 {
				go run(t, s, id, crash)
				synctest.Wait()
			}
			if got := read(t, s, id); runs != wantRuns || got.Status != Failed || !got.Interrupted {
				t.Errorf("repeatable %v: %d runs, and %+v", repeatable, runs, got.State)
			}
		})
	}
}

func TestStaleRunIsStoppedAndWritesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDatabase()
		first, second := NewStore(db), NewStore(db)
		id := create(t, first).ID
		stopped := make(chan struct{})
		go run(t, first, id, Work{Repeatable: true, Do: func(ctx context.Context, _ *Run) Outcome {
			<-ctx.Done()
			close(stopped)
			return result(`"stale"`)
		}})
		synctest.Wait()
		run(t, second, id, Work{Repeatable: true, Do: func(context.Context, *Run) Outcome {
			<-stopped
			synctest.Wait()
			return result(`"fresh"`)
		}})
		if got := read(t, first, id); string(got.Result) != `"fresh"` || got.Input != nil {
			t.Errorf("result %s, input %s", got.Result, got.Input)
		}
	})
}

func TestResultOutlastsAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDatabase()
		s := NewStore(db)
		id := create(t, s).ID
		run(t, s, id, Work{Do: func(context.Context, *Run) Outcome {
			db.down.Store(true)
			time.AfterFunc(time.Minute, func() { db.down.Store(false) })
			return result(`"kept"`)
		}})
		if got := read(t, s, id); string(got.Result) != `"kept"` {
			t.Errorf("result %s", got.Result)
		}
	})
}

func TestAnotherProcessSeesProgressAndTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDatabase()
		worker, reader := NewStore(db), NewStore(db)
		made := create(t, reader)
		go run(t, worker, made.ID, Work{Do: func(_ context.Context, r *Run) Outcome {
			r.Report(1, 4, "")
			time.Sleep(time.Minute)
			return result(`1`)
		}})
		var message string
		got, err := reader.Await(t.Context(), made, func(seen Task) { message = seen.Progress.Message })
		if err != nil || got.Status != Completed || message != "1 of 4" {
			t.Errorf("status %s, message %q, error %v", got.Status, message, err)
		}
	})
}

func TestTaskRunsAgainOnlyWithItsLastAnswer(t *testing.T) {
	s := NewStore(newDatabase())
	id := create(t, s).ID
	run(t, s, id, Work{Do: func(context.Context, *Run) Outcome {
		return Outcome{Questions: map[string]Question{"a": {}, "b": {}}}
	}})
	// Both answers start from one reading, as two replicas' would.
	parked := read(t, s, id)
	for i, want := range []Status{InputRequired, Working} {
		answer := map[string]json.RawMessage{"ab"[i : i+1]: json.RawMessage(`{}`)}
		got, err := s.Change(t.Context(), parked, func(t *Task) bool { return t.Answer(answer) })
		if err != nil || got.Status != want || len(got.Answers) != i+1 {
			t.Errorf("after answer %d: %+v, %v", i+1, got.State, err)
		}
	}
}
