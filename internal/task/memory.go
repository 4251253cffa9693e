package task

import (
	"container/heap"
	"container/list"
	"context"
	"errors"
	"sync"
	"time"
)

// MemoryLimit is the most bytes that the unfinished tasks of a [Memory] take by default.
// The finished ones may take as many again.
const MemoryLimit = 256 << 20

// What a task takes beside its bytes. One that is not finished holds its call's
// context, and may have a goroutine.
const (
	finishedOverhead   = 1 << 10
	unfinishedOverhead = 16 << 10
)

// userShare is how many users it takes to fill the room for unfinished tasks with arguments.
const userShare = 4

var errMemoryFull = errors.New("unfinished tasks fill the memory that tasks may take; set TaskOptions.Engine")

// Memory is the engine whose tasks end with the process. Each run has a goroutine of its
// own, and a context with the values of Create's.
//
// Finished and unfinished tasks each have their own room, so a new task never pushes out
// a result. When results fill theirs, it forgets some early: the oldest of the user
// whose results take most room.
type Memory struct {
	run   func(ctx context.Context, id string) error
	limit int

	mu             sync.Mutex
	unfinishedSize int
	finishedSize   int
	entries        map[string]*entry
	accounts       map[string]*account
	ranking        ranking
}

type entry struct {
	Record
	origin context.Context // nil once the task is finished
	expiry *time.Timer
	queued *list.Element // its place among its user's finished tasks, or nil
}

// account is one user's tasks.
type account struct {
	unfinished   int
	inputSize    int       // of the unfinished tasks
	finished     list.List // of *entry, oldest first
	finishedSize int
	rank         int // its index in the ranking
}

// NewMemory returns an engine that calls run for each task that is due.
func NewMemory(limit int, run func(ctx context.Context, id string) error) *Memory {
	return &Memory{run: run, limit: limit, entries: map[string]*entry{}, accounts: map[string]*account{}}
}

// Create implements [Engine].
func (m *Memory) Create(ctx context.Context, task Record, limit int) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.isOverQuota(task, limit) {
		return false, nil
	}
	if m.unfinishedSize+sizeOf(task) > m.limit {
		return false, errMemoryFull
	}
	id := task.ID // the timer must not hold the record, whose input is dropped at its end
	e := &entry{Record: task, origin: context.WithoutCancel(ctx)}
	e.expiry = time.AfterFunc(time.Until(task.Expires), func() { m.expire(id) })
	m.add(e)
	go m.work(e.origin, id)
	return true, nil
}

// Get implements [Engine].
func (m *Memory) Get(_ context.Context, id string) (Record, bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.find(id)
	if e == nil {
		return Record{}, false, nil
	}
	return e.Record, true, nil
}

// Update implements [Engine].
func (m *Memory) Update(_ context.Context, task Record) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.find(task.ID)
	if e == nil || e.Revision != task.Revision-1 {
		return false, nil
	}
	if e.Stage == Waiting && task.Stage == Runnable {
		go m.work(e.origin, task.ID)
	}
	if !e.Expires.Equal(task.Expires) {
		e.expiry.Reset(time.Until(task.Expires))
	}
	m.remove(e)
	if task.Stage == Finished {
		m.makeRoom(sizeOf(task))
	}
	e.Record = task
	m.add(e)
	return true, nil
}

func (m *Memory) work(ctx context.Context, id string) {
	for m.run(ctx, id) != nil {
		time.Sleep(pollInterval)
		if task, _, _ := m.Get(ctx, id); task.Stage != Runnable {
			return
		}
	}
}

// isOverQuota lets a user's first task pass at any size, as waiting would not help it.
func (m *Memory) isOverQuota(task Record, limit int) bool {
	a := m.accounts[task.User]
	if a == nil || a.unfinished == 0 {
		return limit < 1
	}
	// Only the input counts here, or a large limit could never be reached.
	return a.unfinished >= limit || a.inputSize+len(task.Input) > m.limit/userShare
}

// find does not rely on the timer, which may be late.
func (m *Memory) find(id string) *entry {
	e := m.entries[id]
	if e == nil || !time.Now().Before(e.Expires) {
		return nil
	}
	return e
}

func (m *Memory) expire(id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if e := m.entries[id]; e != nil {
		m.remove(e)
	}
}

// makeRoom forgets finished tasks until one of size fits, or none is left.
func (m *Memory) makeRoom(size int) {
	for m.finishedSize > 0 && m.finishedSize+size > m.limit {
		oldest := m.ranking[0].finished.Front().Value.(*entry)
		oldest.expiry.Stop()
		m.remove(oldest)
	}
}

func sizeOf(task Record) int {
	size := len(task.User) + len(task.Input) + len(task.State) + len(task.Result)
	if task.Stage == Finished {
		return size + finishedOverhead
	}
	return size + unfinishedOverhead
}

func (m *Memory) add(e *entry) {
	m.entries[e.ID] = e
	a := m.accounts[e.User]
	if a == nil {
		a = &account{}
		m.accounts[e.User] = a
		heap.Push(&m.ranking, a)
	}
	if e.Stage != Finished {
		a.unfinished++
		a.inputSize += len(e.Input)
		m.unfinishedSize += sizeOf(e.Record)
		return
	}
	e.origin = nil
	e.queued = a.finished.PushBack(e)
	a.finishedSize += sizeOf(e.Record)
	m.finishedSize += sizeOf(e.Record)
	heap.Fix(&m.ranking, a.rank)
}

func (m *Memory) remove(e *entry) {
	delete(m.entries, e.ID)
	a := m.accounts[e.User]
	if e.Stage == Finished {
		a.finished.Remove(e.queued)
		a.finishedSize -= sizeOf(e.Record)
		m.finishedSize -= sizeOf(e.Record)
		heap.Fix(&m.ranking, a.rank)
	} else {
		a.unfinished--
		a.inputSize -= len(e.Input)
		m.unfinishedSize -= sizeOf(e.Record)
	}
	if a.unfinished == 0 && a.finished.Len() == 0 {
		heap.Remove(&m.ranking, a.rank)
		delete(m.accounts, e.User)
	}
}

// ranking is a heap, topped by the account whose finished tasks take most room.
type ranking []*account

func (r ranking) Len() int           { return len(r) }
func (r ranking) Less(i, j int) bool { return r[i].finishedSize > r[j].finishedSize }

func (r ranking) Swap(i, j int) {
	r[i], r[j] = r[j], r[i]
	r[i].rank = i
	r[j].rank = j
}

func (r *ranking) Push(pushed any) {
	a := pushed.(*account)
	a.rank = len(*r)
	*r = append(*r, a)
}

func (r *ranking) Pop() any {
	last := len(*r) - 1
	a := (*r)[last]
	(*r)[last] = nil
	*r = (*r)[:last]
	return a
}
