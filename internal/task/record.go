package task

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// An Engine is the root package's TaskEngine, which says what each method must do.
type Engine interface {
	Create(ctx context.Context, task Record, limit int) (created bool, err error)
	Get(ctx context.Context, id string) (task Record, found bool, err error)
	Update(ctx context.Context, task Record) (updated bool, err error)
}

// A Record is the root package's TaskRecord.
type Record struct {
	ID, User             string
	Stage                Stage
	Revision             int64
	Expires              time.Time
	Input, State, Result []byte
}

// A Stage is what an engine must know of a task's status.
type Stage string

// The stages.
const (
	Runnable Stage = "runnable"
	Waiting  Stage = "waiting"
	Finished Stage = "finished"
)

// version is that of [State]. It rises only for a change that an earlier release would misread.
const version = 1

func (t *Task) stage() Stage {
	switch t.Status {
	case Working:
		return Runnable
	case InputRequired:
		return Waiting
	}
	return Finished
}

func (t *Task) record() (Record, error) {
	state, err := json.Marshal(t.State)
	return Record{
		ID:       t.ID,
		User:     t.User,
		Stage:    t.stage(),
		Revision: t.Revision,
		Expires:  t.Expires,
		Input:    t.Input,
		State:    state,
		Result:   t.Result,
	}, err
}

func (r Record) task() (Task, error) {
	t := Task{ID: r.ID, User: r.User, Revision: r.Revision, Expires: r.Expires, Input: r.Input, Result: r.Result}
	if err := json.Unmarshal(r.State, &t.State); err != nil {
		return Task{}, fmt.Errorf("the stored state of a task is damaged: %w", err)
	}
	if t.Version != version {
		return Task{}, fmt.Errorf("a task was stored in format %d, and this release reads format %d", t.Version, version)
	}
	return t, nil
}
