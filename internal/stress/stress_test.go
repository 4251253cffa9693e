// Package stress abuses two replicas behind a proxy, all on loopback. By default
// it is short; make stress raises the counts.
package stress

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	calls   = flag.Int("calls", 600, "how many calls to make, and how many servers to leave behind")
	clients = flag.Int("clients", 20, "how many clients call at once")
	seed    = flag.Uint64("seed", 1, "the seed of the mix")
)

var quiet = slog.New(slog.DiscardHandler)

type footprint struct {
	goroutines int
	heapKiB    uint64
}

func measure() footprint {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first only queues cleanups, and ages pools
	runtime.ReadMemStats(&stats)
	return footprint{runtime.NumGoroutine(), stats.HeapAlloc >> 10}
}

// settle waits for the process to return to where it began. The allowance is for
// the runtime, which keeps a record of every goroutine that ran at the peak.
func settle(t *testing.T, began footprint, allowanceKiB uint64) {
	t.Helper()
	now := measure()
	for tries := 0; now.goroutines > began.goroutines || now.heapKiB > began.heapKiB+allowanceKiB; now = measure() {
		if tries++; tries > 300 {
			_ = pprof.Lookup("goroutine").WriteTo(t.Output(), 1)
			t.Fatalf("began at %+v, and is still at %+v", began, now)
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Logf("began at %+v, ended at %+v", began, now)
}

func TestReplicasUnderAbuse(t *testing.T) {
	site := newSite(t)
	site.warmUp(t)
	began := measure()

	var next atomic.Int64
	var counts sync.Map
	var running sync.WaitGroup
	for n := range *clients {
		running.Go(func() {
			random := rand.New(rand.NewPCG(*seed, uint64(n)))
			for id := next.Add(1); id <= int64(*calls) && !t.Failed(); id = next.Add(1) {
				c := caller{site: site, user: fmt.Sprint("user", n%7), nonce: fmt.Sprint("nonce", id, "."), surface: surfaces[random.IntN(len(surfaces))]}
				action := pickAction(random)
				if err := action.do(t.Context(), c); err != nil {
					t.Errorf("%s over %s: %v", action.name, c.surface, err)
				}
				count, _ := counts.LoadOrStore(action.name, new(atomic.Int64))
				count.(*atomic.Int64).Add(1)
			}
		})
	}
	running.Wait()
	for name, count := range counts.Range {
		t.Logf("%-12s %d", name, count.(*atomic.Int64).Load())
	}
	site.closeIdle()
	settle(t, began, 1024+uint64(*clients)*12)
	if open := site.openBodies.Load(); open != 0 {
		t.Errorf("%d bodies were not closed exactly once", open)
	}
}

func TestPerRequestServersLeaveNothingBehind(t *testing.T) {
	handler := perRequest(newRegistrar(newRouter(new(atomic.Int64))))
	serve := func() {
		w := httptest.NewRecorder()
		c := caller{user: "ada", nonce: "n", surface: "mcp"}
		ctx, cancel := context.WithCancel(t.Context()) // as net/http does
		defer cancel()
		authenticate(handler).ServeHTTP(w, c.request(ctx, "echo", ""))
		if w.Code != http.StatusOK || !strings.Contains(w.Body.String(), "ada n") {
			t.Fatalf("got %d %s", w.Code, w.Body)
		}
	}
	serve()
	began := measure()
	for range *calls {
		serve()
	}
	settle(t, began, 256)
	runtime.KeepAlive(handler)
}
