package tasks

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/rivertasks"
)

// serviceVariable makes the test's program a replica. It holds a service, as JSON.
const serviceVariable = "MCPROC_TEST_SERVICE"

func TestMain(m *testing.M) {
	settings := os.Getenv(serviceVariable)
	if settings == "" {
		os.Exit(m.Run())
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // this ends with the test's process, however that ends
		os.Exit(1)
	}()
	var s service
	if err := json.Unmarshal([]byte(settings), &s); err != nil {
		log.Fatal(err)
	}
	if err := s.serve(); err != nil {
		log.Fatal(err)
	}
}

// A service is the program of one replica, written as a user would write it.
type service struct {
	Name    string
	Workers int // 0: it only admits, reads and cancels tasks
	Lease   time.Duration
	Grace   time.Duration // how long it waits for its runs after SIGTERM

	Driver, Source string
	Dir            string // has the journal and the gate
}

const (
	// journalFile has a line for each event in any replica.
	journalFile = "journal"
	// gateFile lets handlers finish, once it exists.
	gateFile = "gate"
	// A token is this and its user's name.
	tokenPrefix = "secret-token-of-"
)

func (s service) serve() error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	engine, _, err := openEngine(s.Driver, s.Source, &rivertasks.Options{Workers: s.Workers, Lease: s.Lease})
	if err != nil {
		return err
	}
	if err := engine.Migrate(ctx); err != nil {
		return err
	}

	registrar := mcproc.NewRegistrar(s.router(), &mcproc.RegistrarOptions{
		StateKey: []byte("the key that all replicas share."),
		Tasks: &mcproc.TaskOptions{
			Engine: engine,
			Resume: func(ctx context.Context, _ string) (context.Context, error) {
				return mcproc.WithScopes(ctx, "work"), nil
			},
			Wait:       50 * time.Millisecond,
			MaxPerUser: 1000,
		},
	})
	server := mcp.NewServer(&mcp.Implementation{Name: "service", Version: "1"}, nil)
	if err := registrar.Register(server, context.Background()); err != nil {
		return err
	}
	if s.Workers > 0 {
		if err := engine.Start(ctx, registrar); err != nil {
			return err
		}
	}

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	front := &http.Server{Handler: auth.RequireBearerToken(verify, nil)(mcproc.NewHandler(server, nil))}
	go front.Serve(listener) //nolint:errcheck // it returns only after Close
	fmt.Printf("http://%s\n", listener.Addr())

	<-ctx.Done()
	s.note("stopping", "")
	grace, cancel := context.WithTimeout(context.Background(), s.Grace)
	defer cancel()
	return errors.Join(engine.Stop(grace), front.Close())
}

func openEngine(driver, source string, opts *rivertasks.Options) (engine *rivertasks.Engine, closeHandle func(), err error) {
	if driver == "pgxpool" {
		pool, err := pgxpool.New(context.Background(), source)
		if err != nil {
			return nil, nil, err
		}
		engine, err = rivertasks.PostgresPool(pool, opts)
		return engine, pool.Close, err
	}

	db, err := sql.Open(driver, source)
	if err != nil {
		return nil, nil, err
	}
	db.SetMaxOpenConns(10)
	db.SetMaxIdleConns(10)
	construct := rivertasks.Postgres
	if driver == "sqlite" {
		construct = rivertasks.SQLite
	}
	engine, err = construct(db, opts)
	return engine, func() { _ = db.Close() }, err
}

func verify(_ context.Context, token string, _ *http.Request) (*auth.TokenInfo, error) {
	user, valid := strings.CutPrefix(token, tokenPrefix)
	if !valid {
		return nil, auth.ErrInvalidToken
	}
	return &auth.TokenInfo{
		UserID:     user,
		Scopes:     []string{"work"},
		Expiration: time.Now().Add(time.Hour),
		Extra:      map[string]any{"token": token},
	}, nil
}

// The tools.
const (
	charge  = "charge"  // has no hints
	report  = "report"  // is idempotent
	approve = "approve" // asks its user
)

type order struct {
	Key string `json:"key"`
}

type receipt struct {
	Key     string `json:"key"`
	Replica string `json:"replica"`
	User    string `json:"user"`
	Answer  string `json:"answer,omitempty"`
}

type approval struct {
	Note string `json:"note"`
}

func (s service) router() mcproc.Node {
	return mcproc.Group(mcproc.Router{
		charge:  mcproc.NewProcedure(s.work, mcproc.Task{}),
		report:  mcproc.NewProcedure(s.work, mcproc.Task{}, mcproc.Tool{Idempotent: new(true)}),
		approve: mcproc.NewProcedure(s.ask, mcproc.Task{}),
	}, mcproc.RequireScopes("work"), mcproc.Meta{Description: "A long call."})
}

// work waits for the gate to open.
func (s service) work(ctx context.Context, in order) (receipt, error) {
	s.note("began", in.Key)
	mcproc.Progress(ctx, 1, 2, "at the gate of "+s.Name)
	for {
		if _, err := os.Stat(filepath.Join(s.Dir, gateFile)); err == nil {
			s.note("ended", in.Key)
			return receipt{Key: in.Key, Replica: s.Name, User: mcproc.UserFromContext(ctx)}, nil
		}
		select {
		case <-ctx.Done():
			s.note("cancelled", in.Key)
			return receipt{}, ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (s service) ask(ctx context.Context, in order) (receipt, error) {
	s.note("began", in.Key)
	answer, err := mcproc.Ask[approval](ctx, "approval", "Approve "+in.Key+"?")
	return receipt{Key: in.Key, Replica: s.Name, User: mcproc.UserFromContext(ctx), Answer: answer.Note}, err
}

// note adds to the journal. A line is one write, so those of replicas do not mix.
func (s service) note(event, key string) {
	journal, err := os.OpenFile(filepath.Join(s.Dir, journalFile), os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		_, err = fmt.Fprintf(journal, "%s,%s,%s\n", event, key, s.Name)
		err = errors.Join(err, journal.Close())
	}
	if err != nil {
		log.Fatal(err)
	}
}
