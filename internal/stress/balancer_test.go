package stress

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
)

const (
	replicaCount = 2
	// replicaHeader ties a request to a replica, as a balancer's cookie would.
	replicaHeader = "Replica"
	// statusRetired is the reply if that replica is out of rotation.
	statusRetired = http.StatusGone
	ticketHeader  = "Ticket"
)

var errRetired = errors.New("the replica has been retired")

// A balancer is a round-robin proxy. It repeats no request, so one that a replica loses fails its call.
type balancer struct {
	requests atomic.Int64
	// arrivals maps the ticket of each request to a func() that says that it has reached its replica.
	arrivals sync.Map

	mu    sync.Mutex
	slots [replicaCount]*replica
	turn  int
}

func (b *balancer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Over HTTP/1 the start of a reply closes the request's body. If the proxy were
	// still reading that, it would break off the reply.
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client has left
	}
	r.Body = io.NopCloser(bytes.NewReader(body))

	target := b.send(r.Header.Get(replicaHeader))
	if target == nil {
		w.WriteHeader(statusRetired)
		return
	}
	arrived := sync.OnceFunc(target.onTheWay.Done)
	defer arrived() // in case it never does
	ticket := strconv.FormatInt(b.requests.Add(1), 10)
	b.arrivals.Store(ticket, arrived)
	defer b.arrivals.Delete(ticket)

	proxy := httputil.ReverseProxy{
		Transport:  target.transport,
		BufferPool: &copyBuffers,
		ErrorLog:   discardedLog,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme = "http"
			r.Out.URL.Host = target.address
			r.Out.Header.Set(ticketHeader, ticket)
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, fmt.Sprint(target.name, ": ", err), http.StatusBadGateway)
		},
	}
	proxy.ServeHTTP(w, r)
}

// noteArrivals is middleware for a replica.
func (b *balancer) noteArrivals(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if arrived, ok := b.arrivals.Load(r.Header.Get(ticketHeader)); ok {
			arrived.(func())()
		}
		next.ServeHTTP(w, r)
	})
}

// send counts a request as on its way to the replica of a name, or to the next if that is empty.
// It returns nil if the replica is out of rotation.
func (b *balancer) send(name string) *replica {
	b.mu.Lock()
	defer b.mu.Unlock()
	if name == "" {
		name = b.takeTurn().name
	}
	for _, r := range b.slots {
		if r.name == name {
			r.onTheWay.Add(1)
			return r
		}
	}
	return nil
}

func (b *balancer) nextName() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.takeTurn().name
}

func (b *balancer) takeTurn() *replica {
	b.turn = (b.turn + 1) % replicaCount
	return b.slots[b.turn]
}

func (b *balancer) inSlot(slot int) *replica {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.slots[slot]
}

func (b *balancer) isInRotation(r *replica) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Contains(b.slots[:], r)
}

// replace puts fresh in a slot. It waits until the replica that was there has accepted
// every request that was sent to it, but not until those end. A deployment pauses for
// this, between taking a replica out of rotation and stopping it.
func (b *balancer) replace(slot int, fresh *replica) {
	b.mu.Lock()
	old := b.slots[slot]
	b.slots[slot] = fresh
	b.mu.Unlock()
	if old != nil {
		old.onTheWay.Wait()
	}
}

// bufferPool saves the proxy a buffer for each reply, which would be most of the test's garbage.
type bufferPool struct{ pool sync.Pool }

type copyBuffer = [32 << 10]byte

var copyBuffers = bufferPool{sync.Pool{New: func() any { return new(copyBuffer) }}}

func (p *bufferPool) Get() []byte       { return p.pool.Get().(*copyBuffer)[:] }
func (p *bufferPool) Put(buffer []byte) { p.pool.Put((*copyBuffer)(buffer)) }
