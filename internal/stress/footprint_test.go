package stress

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"testing"
	"time"
)

type footprint struct {
	goroutines int
	heapKiB    uint64
}

func (f footprint) String() string {
	return fmt.Sprintf("%d goroutines and %d KiB of heap", f.goroutines, f.heapKiB)
}

func (f footprint) isBackAt(began footprint, allowanceKiB uint64) bool {
	return f.goroutines <= began.goroutines && f.heapKiB <= began.heapKiB+allowanceKiB
}

func measure() footprint {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first only queues cleanups, and ages pools
	runtime.ReadMemStats(&stats)
	return footprint{runtime.NumGoroutine(), stats.HeapAlloc >> 10}
}

// measureAtRest returns the least of several samples. Connections take a moment to
// close, and River's polls have goroutines that come and go.
func measureAtRest(site *site) footprint {
	least := measure()
	for range 8 {
		site.closeIdleConnections()
		time.Sleep(40 * time.Millisecond)
		now := measure()
		least.goroutines = min(least.goroutines, now.goroutines)
		least.heapKiB = min(least.heapKiB, now.heapKiB)
	}
	return least
}

// settle waits for the process to have a footprint that isBack accepts.
func settle(t *testing.T, when string, isBack func(footprint) bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), lifetime()+patience)
	defer cancel()
	var now footprint
	err := await(ctx, "the footprint to return to where it began", func() bool {
		now = measure()
		return isBack(now)
	})
	if err != nil {
		_ = pprof.Lookup("goroutine").WriteTo(t.Output(), 1)
		saveHeapProfile(t)
		t.Fatalf("%s: still %v: %v", when, now, err)
	}
	t.Logf("%s: %v", when, now)
}

// saveHeapProfile leaves a file that outlives the test, since a long run is costly to repeat.
func saveHeapProfile(t *testing.T) {
	file, err := os.CreateTemp("", "mcproc-stress-*.pprof")
	if err == nil {
		err = errors.Join(pprof.WriteHeapProfile(file), file.Close())
	}
	if err != nil {
		t.Log("cannot save a heap profile:", err)
		return
	}
	t.Log("to see what holds the heap: go tool pprof -top", file.Name())
}
