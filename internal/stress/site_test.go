package stress

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"
)

// A site is a balancer before replicas, which share a backend and a SQLite file.
type site struct {
	url       string
	transport *http.Transport // the clients'
	balancer  *balancer
	backend   *backend
	database  string

	replicasMade atomic.Int64
	noncesMade   atomic.Int64
	// These count the scripts that began again. See untilUndisturbed.
	cutShort, tooSlow atomic.Int64
}

func newSite(t *testing.T) *site {
	s := &site{
		transport: newTransport(),
		balancer:  &balancer{},
		backend:   newBackend(t),
		database:  filepath.Join(t.TempDir(), "tasks.db"),
	}
	for slot := range replicaCount {
		r, err := s.startReplica(t.Context(), slot)
		if err != nil {
			t.Fatal(err)
		}
		s.balancer.replace(slot, r)
		t.Cleanup(func() {
			ctx, cancel := context.WithTimeout(context.Background(), patience)
			defer cancel()
			if err := s.balancer.inSlot(slot).close(ctx); err != nil {
				t.Error(err)
			}
		})
	}
	front := httptest.NewServer(s.balancer)
	t.Cleanup(func() {
		s.transport.CloseIdleConnections()
		front.Close()
	})
	s.url = front.URL
	return s
}

func newTransport() *http.Transport { return &http.Transport{MaxIdleConnsPerHost: *clients} }

// newCaller returns a client's caller for one call. Clients share users.
func (s *site) newCaller(client int, over surface) caller {
	return caller{
		site:    s,
		user:    userName(client),
		another: userName(client + 1),
		nonce:   s.newNonce(),
		surface: over,
		mcpPath: anyReplicaPath,
	}
}

// newNonce ends each with a dot, so that none is the start of another.
func (s *site) newNonce() string { return fmt.Sprintf("%s%d.", noncePrefix, s.noncesMade.Add(1)) }

func (s *site) closeIdleConnections() {
	s.transport.CloseIdleConnections()
	for slot := range replicaCount {
		s.balancer.inSlot(slot).transport.CloseIdleConnections()
	}
}
