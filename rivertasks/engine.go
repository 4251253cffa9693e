// Package rivertasks keeps the tasks of mcproc in SQLite or Postgres, and runs them
// as jobs of River (https://riverqueue.com). A task then survives a restart, and
// any replica can run, read or cancel it.
//
// Make an [Engine] from the service's own database handle, and call [Engine.Migrate].
// Name the engine in the registrar's task options. On each replica that is to run
// tasks, pass the registrar to [Engine.Start], and call [Engine.Stop] before exit.
//
// With the errors left out:
//
//	engine, err := rivertasks.Postgres(db, nil)
//	err = engine.Migrate(ctx)
//	registrar := mcproc.NewRegistrar(router, &mcproc.RegistrarOptions{
//		Tasks: &mcproc.TaskOptions{Engine: engine, Resume: resume},
//	})
//	err = engine.Start(ctx, registrar)
//	defer engine.Stop(shutdownCtx)
//
// A service that has River clients of its own can keep them in the same database.
package rivertasks

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"

	"github.com/mcproc/mcproc"
)

// Options configure an [Engine]. Nil means the defaults.
type Options struct {
	_ [0]func()

	// Workers is how many tasks this replica runs at once. The default is 500.
	// Keep it well above TaskOptions.MaxPerUser, or one user can take every worker.
	Workers int

	// Lease is how long after its worker's death a task is taken up by another.
	// A worker that cannot reach the database for a third of this time may cancel its
	// run. The default is 15 seconds, and the least is one.
	Lease time.Duration

	// Queue keeps apart services that share a database: an engine sees only the tasks
	// of its own queue. It is at most 50 lower-case letters, digits and single
	// underscores or hyphens between them. The default is "default".
	Queue string

	// Logger gets warnings and errors, River's among them. The default is [slog.Default].
	Logger *slog.Logger
}

const (
	defaultWorkers = 500
	defaultLease   = 15 * time.Second
	leastLease     = time.Second
	longestQueue   = 50
)

var queuePattern = regexp.MustCompile(`^[a-z0-9]+([_-][a-z0-9]+)*$`)

// An Engine is a [mcproc.TaskEngine] on a database. It never closes the handle that it was given.
type Engine struct {
	_ [0]func()

	db     *database
	pool   *pgxpool.Pool // nil unless db stands for one
	driver riverdriver.Driver[*sql.Tx]
	jobs   *river.Client[*sql.Tx] // only inserts; each Start makes a client that works

	queue   string // as it is stored, in our table and in River's
	workers int
	lease   time.Duration
	logger  *slog.Logger

	mu      sync.Mutex
	current *shift // nil unless started
}

var _ mcproc.TaskEngine = (*Engine)(nil)

var errNoHandle = errors.New("rivertasks: the database handle is nil")

// SQLite returns an engine on a SQLite database, opened with any driver.
// The handle must have one connection, or else WAL mode and a busy timeout.
// Processes that share a file each need WAL mode and a busy timeout.
func SQLite(db *sql.DB, opts *Options) (*Engine, error) {
	if db == nil {
		return nil, errNoHandle
	}
	return newEngine(newSQLite(db), riversqlite.New(db), opts)
}

// Postgres returns an engine on a Postgres database, opened with any driver.
// Its workers look for new tasks ten times a second.
func Postgres(db *sql.DB, opts *Options) (*Engine, error) {
	if db == nil {
		return nil, errNoHandle
	}
	return newEngine(newPostgres(db), riverdatabasesql.New(db), opts)
}

// PostgresPool is like [Postgres], for a pool of pgx. Once started, the engine also
// has up to three connections outside the pool: one on which it hears of new tasks at
// once, and two on which it renews leases however busy the pool is.
func PostgresPool(pool *pgxpool.Pool, opts *Options) (*Engine, error) {
	if pool == nil {
		return nil, errNoHandle
	}
	db := stdlib.OpenDBFromPool(pool) // it keeps no connection between statements
	e, err := newEngine(newPostgres(db), riverdatabasesql.NewWithPgxListener(db, pool), opts)
	if err != nil {
		return nil, err
	}
	e.pool = pool
	return e, nil
}

func newEngine(db *database, driver riverdriver.Driver[*sql.Tx], opts *Options) (*Engine, error) {
	opts = cmp.Or(opts, &Options{})
	if err := opts.check(); err != nil {
		return nil, fmt.Errorf("rivertasks: %w", err)
	}
	e := &Engine{
		db:     db,
		driver: driver,
		// The prefix keeps our jobs out of the queues that a service's own River works.
		queue:   "mcproc_" + cmp.Or(opts.Queue, "default"),
		workers: cmp.Or(opts.Workers, defaultWorkers),
		lease:   cmp.Or(opts.Lease, defaultLease),
		logger:  cmp.Or(opts.Logger, slog.Default()),
	}

	// River sends one notice of new jobs in each cooldown, so inserting needs it too.
	jobs, err := river.NewClient(driver, &river.Config{Logger: quieted(e.logger), FetchCooldown: fetchCooldown})
	if err != nil {
		return nil, fmt.Errorf("rivertasks: %w", err)
	}
	e.jobs = jobs
	return e, nil
}

func (o *Options) check() error {
	if o.Workers < 0 || o.Workers > river.QueueNumWorkersMax {
		return fmt.Errorf("Options.Workers is %d; it must be from 1 to %d, or 0 for the default", o.Workers, river.QueueNumWorkersMax)
	}
	if o.Lease != 0 && o.Lease < leastLease {
		return fmt.Errorf("Options.Lease is %v; it must be at least %v", o.Lease, leastLease)
	}
	if o.Queue == "" {
		return nil
	}
	if len(o.Queue) > longestQueue || !queuePattern.MatchString(o.Queue) {
		return fmt.Errorf("Options.Queue is %q; it must be a lower-case name such as \"billing_reports\", of at most %d characters", o.Queue, longestQueue)
	}
	return nil
}
