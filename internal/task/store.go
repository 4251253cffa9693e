package task

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

var (
	// ErrUnknown says that a task never was, or has expired.
	ErrUnknown = errors.New("unknown task")
	// ErrQuota says that a user has too many tasks that are not finished.
	ErrQuota = errors.New("too many unfinished tasks")
)

const (
	// pollInterval is how often a shared engine is asked for what other processes did.
	pollInterval = 500 * time.Millisecond
	// engineTimeout keeps a database that hangs from holding a caller.
	engineTimeout = 15 * time.Second
)

// A Store reads and changes the tasks of one engine. It is safe for concurrent use.
type Store struct {
	engine Engine
	shared bool // other processes may change a task

	mu       sync.Mutex
	watchers map[string][]*watcher // by the task's id
}

// A watcher hears of each change that this process makes to one task.
type watcher struct{ changed func(Task) }

// NewStore returns a store on engine.
func NewStore(engine Engine) *Store {
	_, inMemory := engine.(*Memory)
	return &Store{engine: engine, shared: !inMemory, watchers: map[string][]*watcher{}}
}

// bounded returns the context for one use of the engine.
func (s *Store) bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if !s.shared {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, engineTimeout)
}

// Create stores a new task, unless its user has limit unfinished ones. It goes on if
// ctx is cancelled, since nobody would know then whether the task was stored.
func (s *Store) Create(ctx context.Context, t Task, limit int) error {
	record, err := t.record()
	if err != nil {
		return err
	}
	ctx, cancel := s.bounded(context.WithoutCancel(ctx))
	defer cancel()
	created, err := s.engine.Create(ctx, record, limit)
	if err == nil && !created {
		return ErrQuota
	}
	return err
}

// Get returns a task, or [ErrUnknown].
func (s *Store) Get(ctx context.Context, id string) (Task, error) {
	if !isID(id) {
		return Task{}, ErrUnknown
	}
	ctx, cancel := s.bounded(ctx)
	defer cancel()
	record, found, err := s.engine.Get(ctx, id)
	if err != nil {
		return Task{}, err
	}
	if !found {
		return Task{}, ErrUnknown
	}
	return record.task()
}

// Change applies step to a task that was read earlier, and stores the outcome. If
// another has changed the task meanwhile, it reads it anew and applies step again.
// It returns the task as it then is, also if step reports that it changed nothing.
func (s *Store) Change(ctx context.Context, t Task, step func(*Task) bool) (Task, error) {
	for step(&t) {
		t.Revision++
		t.Updated = now()
		updated, err := s.update(ctx, t)
		if err != nil {
			return Task{}, err
		}
		if updated {
			s.announce(t)
			break
		}
		if err := ctx.Err(); err != nil {
			return Task{}, err
		}
		t, err = s.Get(ctx, t.ID)
		if err != nil {
			return Task{}, err
		}
	}
	return t, nil
}

func (s *Store) update(ctx context.Context, t Task) (bool, error) {
	record, err := t.record()
	if err != nil {
		return false, err
	}
	ctx, cancel := s.bounded(ctx)
	defer cancel()
	return s.engine.Update(ctx, record)
}

// Await returns t once it is no longer Working, or as it was last seen when ctx ends.
// It shows each state in between to seen.
//
// A failure to read is taken for no news. A caller who waits may not have the id yet,
// and would lose the task if it got an error in its place.
func (s *Store) Await(ctx context.Context, t Task, seen func(Task)) (Task, error) {
	news := make(chan struct{}, 1)
	news <- struct{}{} // it may have changed before the watch began
	defer s.watch(t.ID, func(Task) {
		select {
		case news <- struct{}{}:
		default:
		}
	})()
	expiry := time.NewTimer(time.Until(t.Expires))
	defer expiry.Stop()
	var poll <-chan time.Time
	if s.shared {
		poll = time.Tick(pollInterval)
	}

	for t.Status == Working {
		seen(t)
		select {
		case <-ctx.Done():
			return t, nil
		case <-expiry.C:
			return Task{}, ErrUnknown
		case <-news:
		case <-poll:
		}
		latest, err := s.Get(ctx, t.ID)
		if errors.Is(err, ErrUnknown) {
			return Task{}, err
		}
		if err == nil {
			t = latest
		}
	}
	return t, nil
}

// watch calls changed, which must not block, until stop is called.
func (s *Store) watch(id string, changed func(Task)) (stop func()) {
	w := &watcher{changed}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watchers[id] = append(s.watchers[id], w)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.watchers[id] = slices.DeleteFunc(s.watchers[id], func(other *watcher) bool { return other == w })
		if len(s.watchers[id]) == 0 {
			delete(s.watchers, id)
		}
	}
}

func (s *Store) announce(t Task) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range s.watchers[t.ID] {
		w.changed(t)
	}
}
