package enginetest

import (
	"bytes"
	"context"
	"strings"
	"sync"
	"time"

	"github.com/mcproc/mcproc"
)

// A fault is a mistake that the author of an engine might make.
type fault string

const (
	storesText         fault = "stores its state as text"
	roundsExpiry       fault = "keeps an expiry to the second"
	keepsInput         fault = "keeps the input of a finished task"
	updateInserts      fault = "stores an unknown task on an update"
	takesLaterRevision fault = "takes any later revision"
	updateIsTwoSteps   fault = "checks a revision, and writes later"
	countsFinished     fault = "counts finished tasks"
	skipsWaiting       fault = "does not count waiting tasks"
	foldsUsers         fault = "ignores the case of a user's id"
	createIsTwoSteps   fault = "counts tasks, and writes later"
	keepsExpired       fault = "knows expired tasks"
	countsExpired      fault = "counts expired tasks"
	runsTwice          fault = "queues a new task twice"
	borrowsContext     fault = "runs a task in its creator's context"
	neverRetries       fault = "does not repeat a failed run"
	queuesOnProgress   fault = "queues a run on each update"
	ignoresAnswer      fault = "queues no run for an answer"
	dropsEarlyAnswer   fault = "queues no run while another has yet to return"
)

// sample is an engine that is correct but for its fault, if it has one.
type sample struct {
	fault fault
	run   func(context.Context, string) error

	mu      sync.Mutex
	tasks   map[string]mcproc.TaskRecord
	running map[string]int
}

func (s *sample) Create(ctx context.Context, task mcproc.TaskRecord, limit int) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.count(task.User) >= limit {
		return false, nil
	}
	if s.fault == createIsTwoSteps {
		s.letOthersIn()
	}
	s.store(task)

	if s.fault != borrowsContext {
		ctx = context.Background()
	}
	s.queue(ctx, task.ID)
	if s.fault == runsTwice {
		s.queue(ctx, task.ID)
	}
	return true, nil
}

func (s *sample) Get(_ context.Context, id string) (mcproc.TaskRecord, bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	task, found := s.find(id)
	return task, found, nil
}

func (s *sample) Update(_ context.Context, task mcproc.TaskRecord) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	old, found := s.find(task.ID)
	if !found && s.fault == updateInserts {
		s.store(task)
		return true, nil
	}
	follows := task.Revision == old.Revision+1
	if s.fault == takesLaterRevision {
		follows = task.Revision > old.Revision
	}
	if !found || !follows {
		return false, nil
	}

	if s.fault == updateIsTwoSteps {
		s.letOthersIn()
	}
	if s.fault == keepsInput {
		task.Input = old.Input
	}
	s.store(task)
	if task.Stage == mcproc.TaskRunnable && s.needsRun(old) {
		s.queue(context.Background(), task.ID)
	}
	return true, nil
}

// needsRun reports whether to queue a run for a task that an update leaves runnable.
func (s *sample) needsRun(old mcproc.TaskRecord) bool {
	switch s.fault {
	case queuesOnProgress:
		return true
	case ignoresAnswer:
		return false
	case dropsEarlyAnswer:
		return s.running[old.ID] == 0
	}
	return old.Stage == mcproc.TaskWaiting
}

func (s *sample) count(user string) (n int) {
	for id, task := range s.tasks {
		_, known := s.find(id)
		if !known && s.fault != countsExpired {
			continue
		}
		if task.Stage == mcproc.TaskFinished && s.fault != countsFinished {
			continue
		}
		if task.Stage == mcproc.TaskWaiting && s.fault == skipsWaiting {
			continue
		}
		if task.User == user || (s.fault == foldsUsers && strings.EqualFold(task.User, user)) {
			n++
		}
	}
	return n
}

func (s *sample) find(id string) (mcproc.TaskRecord, bool) {
	task, found := s.tasks[id]
	if s.fault == keepsExpired {
		return task, found
	}
	return task, found && time.Now().Before(task.Expires)
}

func (s *sample) store(task mcproc.TaskRecord) {
	switch s.fault {
	case storesText:
		task.State = bytes.ToValidUTF8(task.State, []byte("?"))
	case roundsExpiry:
		task.Expires = task.Expires.Truncate(time.Second)
	}
	s.tasks[task.ID] = task
}

func (s *sample) queue(ctx context.Context, id string) {
	s.running[id]++
	go func() {
		for s.run(ctx, id) != nil && s.fault != neverRetries {
			time.Sleep(time.Millisecond)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.running[id]--
	}()
}

// letOthersIn is the gap between two statements that are not in one transaction.
func (s *sample) letOthersIn() {
	s.mu.Unlock()
	defer s.mu.Lock()
	time.Sleep(200 * time.Millisecond)
}
