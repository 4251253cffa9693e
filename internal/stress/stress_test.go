// Package stress abuses two replicas behind a proxy, all on loopback, and replaces
// them while the calls run. By default it is short; make stress raises the counts.
//
// It is a module of its own, so that the root needs neither gRPC nor River.
package stress

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"github.com/mcproc/mcproc"
)

var (
	calls   = flag.Int("calls", 300, "the least number of calls to make")
	clients = flag.Int("clients", 10, "how many clients call at once")
	seed    = flag.Uint64("seed", 1, "the seed of the mix")
)

func TestReplicasUnderAbuse(t *testing.T) {
	goroutinesWithNoSite := runtime.NumGoroutine()
	if !t.Run("site", abuseSite) {
		return
	}
	settle(t, "with the site closed", func(now footprint) bool { return now.goroutines <= goroutinesWithNoSite })
}

func abuseSite(t *testing.T) {
	site := newSite(t)
	warmUp(t, site)
	began := measureAtRest(site)
	t.Logf("at first: %v", began)

	// A restart throws away whatever a replica has leaked. So the replicas that are
	// measured serve the whole second half of the calls.
	half := int64(*calls+1) / 2
	load := newLoad(t, site)
	load.runDuring(half, func() { restartInTurn(t, site, load, half) })
	load.run(half)
	load.report()
	if t.Failed() {
		return
	}

	// The allowance is for the runtime, which keeps a record of every goroutine that ran at the peak.
	allowanceKiB := 1024 + 12*uint64(*clients)
	settle(t, "after the calls", func(now footprint) bool {
		site.closeIdleConnections()
		return now.isBackAt(began, allowanceKiB)
	})
	if open := site.backend.openBodies.Load(); open != 0 {
		t.Errorf("%d bodies were not closed exactly once", open)
	}
}

// restartInTurn spreads the restarts over the first span calls. Each replica gets at least one.
func restartInTurn(t *testing.T, site *site, load *load, span int64) {
	const callsPerRestart = 25_000
	restarts := replicaCount + span/callsPerRestart
	for n := range restarts {
		load.awaitCall(n * span / restarts)
		if t.Failed() {
			return
		}
		if err := site.restart(t.Context(), int(n%replicaCount)); err != nil {
			t.Errorf("restart %d: %v", n+1, err)
			return
		}
	}
	t.Logf("%d restarts, during %d calls", restarts, load.begun.Load())
}

// warmUp fills the caches that a first call of each kind fills.
func warmUp(t *testing.T, site *site) {
	for _, k := range allKinds() {
		if k.lingers {
			continue
		}
		if err := k.try(t.Context(), site.newCaller(0, k.surface)); err != nil {
			t.Fatalf("%v: %v", k, err)
		}
	}
}

func TestPerRequestServersLeaveNothingBehind(t *testing.T) {
	registrar := mcproc.NewRegistrar(newRouter(newBackend(t)), &mcproc.RegistrarOptions{Search: &mcproc.Search{}})
	handler := authenticate(perRequest(registrar))
	c := caller{user: userName(0), nonce: noncePrefix, surface: olderMCP, mcpPath: anyReplicaPath}
	serve := func() {
		ctx, cancel := context.WithCancel(t.Context()) // as net/http does
		defer cancel()
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, c.call(ctx, "echo", c.input()))
		if w.Code != http.StatusOK || !strings.Contains(w.Body.String(), c.signature()) {
			t.Fatalf("got %d %s", w.Code, w.Body)
		}
	}
	serve()
	began := measure()
	t.Logf("at first: %v", began)
	const enough = 100_000 // to show a leak of three bytes for each
	servers := min(*calls, enough)
	for range servers {
		serve()
	}
	settle(t, fmt.Sprint("after ", servers, " servers"), func(now footprint) bool { return now.isBackAt(began, 256) })
	runtime.KeepAlive(handler)
}
