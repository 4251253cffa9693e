package stress

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	_ "modernc.org/sqlite"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/openapi"
	"github.com/mcproc/mcproc/rivertasks"
	"github.com/mcproc/mcproc/rpc"
)

const (
	// anyReplicaPath is stateless. It has search, and its tasks are in SQLite.
	anyReplicaPath = "/mcp"
	// oneReplicaPath has sessions, and its tasks are in memory.
	oneReplicaPath = "/sticky"

	maxBodyBytes = 32 << 10
	// No machine crashes here, so SQLite need not wait for the disk.
	sqliteSettings = "?_pragma=busy_timeout(30000)&_pragma=journal_mode(WAL)&_pragma=synchronous(OFF)"
	connections    = 8
)

var (
	handlerOptions = &mcproc.HandlerOptions{MaxBodyBytes: maxBodyBytes}
	discardedLog   = log.New(io.Discard, "", 0)
)

// A replica is all that one process of a service would have.
type replica struct {
	name    string
	address string
	server  *http.Server
	db      *sql.DB
	engine  *rivertasks.Engine

	// These two are the balancer's.
	transport *http.Transport
	onTheWay  sync.WaitGroup
}

// startReplica starts one with a shared MCP server for slot 0, and else one with a server for each request.
func (s *site) startReplica(ctx context.Context, slot int) (*replica, error) {
	r := &replica{name: fmt.Sprint("replica", s.replicasMade.Add(1)), transport: newTransport()}
	if err := r.openEngine(ctx, s.database); err != nil {
		return nil, err
	}
	router := newRouter(s.backend)
	tasks := taskOptions()
	tasks.Engine = r.engine
	tasks.Resume = r.resume
	stored := mcproc.NewRegistrar(router, &mcproc.RegistrarOptions{Tasks: tasks, Search: &mcproc.Search{}})
	inMemory := mcproc.NewRegistrar(router, &mcproc.RegistrarOptions{Tasks: taskOptions()})

	shared, sharedErr := newServer(ctx, stored)
	sticky, stickyErr := newServer(ctx, inMemory)
	rest, restErr := openapi.NewHandler(ctx, router, &openapi.Options{MaxBodyBytes: maxBodyBytes})
	procedures, rpcErr := rpc.NewHandler(ctx, router, &rpc.Options{MaxBodyBytes: maxBodyBytes})
	if err := errors.Join(sharedErr, stickyErr, restErr, rpcErr); err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	if slot == 0 {
		mux.Handle(anyReplicaPath, mcproc.NewHandler(shared, handlerOptions))
	} else {
		mux.Handle(anyReplicaPath, perRequest(stored))
	}
	mux.Handle(oneReplicaPath, mcproc.NewSessionHandler(sticky, lifetime(), handlerOptions))
	mux.Handle("/rest/", http.StripPrefix("/rest", rest))
	mux.Handle("/rpc/", http.StripPrefix("/rpc", procedures))

	if err := r.engine.Start(ctx, stored); err != nil {
		return nil, err
	}
	listening := httptest.NewServer(s.balancer.noteArrivals(authenticate(mux)))
	r.server = listening.Config
	r.address = listening.Listener.Addr().String()
	return r, nil
}

func (r *replica) openEngine(ctx context.Context, file string) (err error) {
	r.db, err = sql.Open("sqlite", file+sqliteSettings)
	if err != nil {
		return err
	}
	r.db.SetMaxOpenConns(connections)
	r.db.SetMaxIdleConns(connections)
	r.engine, err = rivertasks.SQLite(r.db, nil)
	if err != nil {
		return err
	}
	return r.engine.Migrate(ctx)
}

func taskOptions() *mcproc.TaskOptions {
	return &mcproc.TaskOptions{Wait: 20 * time.Millisecond, MaxPerUser: 100 + *clients}
}

func (r *replica) resume(ctx context.Context, user string) (context.Context, error) {
	return context.WithValue(signIn(ctx, user), workerKey{}, r.name), nil
}

func newServer(ctx context.Context, registrar *mcproc.Registrar) (*mcp.Server, error) {
	server := mcp.NewServer(&mcp.Implementation{Name: "stress"}, nil)
	return server, registrar.Register(server, ctx)
}

func perRequest(registrar *mcproc.Registrar) http.Handler {
	return mcproc.NewPerRequestHandler(func(r *http.Request) (*mcp.Server, error) {
		return newServer(r.Context(), registrar)
	}, handlerOptions)
}

// stopServing is a graceful shutdown of the HTTP server.
func (r *replica) stopServing(ctx context.Context) error {
	// Shutdown would wait five seconds for a connection that was dialled and never used.
	r.transport.CloseIdleConnections()
	return r.server.Shutdown(ctx)
}

// stopWorking stops the engine, whose runs are cut off when grace ends, and closes the database.
func (r *replica) stopWorking(ctx, grace context.Context) error {
	// Stop gives up five seconds after grace, which a busy machine may need more than once.
	err := await(ctx, "the workers to stop", func() bool { return r.engine.Stop(grace) == nil })
	return errors.Join(err, r.db.Close())
}

func (r *replica) close(ctx context.Context) error {
	return errors.Join(r.stopServing(ctx), r.stopWorking(ctx, ctx))
}
