package stress

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A load is the clients, and a count of what they have done.
type load struct {
	t     *testing.T
	site  *site
	kinds []kind
	// lottery has each index of kinds as often as its weight says.
	lottery []int

	begun     atomic.Int64
	succeeded []atomic.Int64 // for each of kinds
}

func newLoad(t *testing.T, site *site) *load {
	l := &load{t: t, site: site, kinds: allKinds()}
	l.succeeded = make([]atomic.Int64, len(l.kinds))
	for i, k := range l.kinds {
		for range k.weight {
			l.lottery = append(l.lottery, i)
		}
	}
	return l
}

// run makes count more calls.
func (l *load) run(count int64) {
	var left atomic.Int64
	left.Store(count)
	l.runWhile(func() bool { return left.Add(-1) >= 0 })
}

// runDuring makes count more calls, and goes on for as long as event does.
func (l *load) runDuring(count int64, event func()) {
	var left atomic.Int64
	left.Store(count)
	var isOver atomic.Bool
	var running sync.WaitGroup
	running.Go(func() {
		l.runWhile(func() bool {
			if left.Add(-1) >= 0 {
				return true
			}
			time.Sleep(100 * time.Millisecond) // at full speed, the extra calls would drag out a short run
			return !isOver.Load()
		})
	})
	event()
	isOver.Store(true)
	running.Wait()
}

func (l *load) runWhile(goOn func() bool) {
	var running sync.WaitGroup
	for client := range *clients {
		running.Go(func() {
			for goOn() && !l.t.Failed() {
				l.makeCall(client)
			}
		})
	}
	running.Wait()
}

func (l *load) makeCall(client int) {
	i := l.pick(l.begun.Add(1) - 1)
	k := l.kinds[i]
	c := l.site.newCaller(client, k.surface)
	if err := k.try(l.t.Context(), c); err != nil {
		l.t.Errorf("%v, by %s: %v", k, c.signature(), err)
		return
	}
	l.succeeded[i].Add(1)
}

// pick returns the kind of a call. The first calls take each in turn, so that even
// a short run has the rare ones.
func (l *load) pick(call int64) int {
	if call < int64(len(l.kinds)) {
		return int(call)
	}
	random := rand.New(rand.NewPCG(*seed, uint64(call)))
	return l.lottery[random.IntN(len(l.lottery))]
}

// awaitCall returns once count calls have begun, or the clients have stopped at a failure.
func (l *load) awaitCall(count int64) {
	for l.begun.Load() < count && !l.t.Failed() {
		time.Sleep(10 * time.Millisecond)
	}
}

// report logs the counts, and fails if some kind of call never succeeded.
func (l *load) report() {
	stoppedEarly := l.t.Failed()
	byAction := map[string]int64{}
	for i, k := range l.kinds {
		count := l.succeeded[i].Load()
		byAction[k.name] += count
		if count == 0 && !stoppedEarly {
			l.t.Errorf("%v never succeeded; it takes %d calls to try every kind", k, len(l.kinds))
		}
	}
	for _, a := range actions {
		l.t.Logf("%-28s %7d", a.name, byAction[a.name])
	}
	l.t.Logf("%d calls, in %d requests", l.begun.Load(), l.site.balancer.requests.Load())
	l.t.Logf("of the calls tied to one replica, %d began again for its restart, and %d for taking over %v",
		l.site.cutShort.Load(), l.site.tooSlow.Load(), lifetime())
}
