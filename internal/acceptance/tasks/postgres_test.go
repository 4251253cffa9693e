package tasks

import (
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/enginetest"
	"github.com/mcproc/mcproc/rivertasks"
)

// TestPostgresEngine is for what the tests of rivertasks can show only on SQLite.
func TestPostgresEngine(t *testing.T) {
	t.Parallel()
	server := startPostgres(t)
	for _, driver := range postgresDrivers {
		t.Run("Contract/"+driver, func(t *testing.T) {
			t.Parallel()
			keepsTheContract(t, driver, server.newDatabase(t))
		})
	}
	for name, test := range map[string]func(*testing.T, database){
		"ReplicasMigrateAtOnce":  replicasMigrateAtOnce,
		"Format1IsReadAndRun":    format1IsReadAndRun,
		"LostJobIsReplaced":      lostJobIsReplaced,
		"ExpiredTaskIsDeleted":   expiredTaskIsDeleted,
		"LeaseOutlastsABusyPool": leaseOutlastsABusyPool,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, server.newDatabase(t))
		})
	}
}

type runFunc func(ctx context.Context, id string) error

func (run runFunc) RunTask(ctx context.Context, id string) error { return run(ctx, id) }

func newEngine(t *testing.T, driver string, db database, queue string) *rivertasks.Engine {
	t.Helper()
	logger := slog.New(slog.NewTextHandler(t.Output(), nil))
	engine, closeHandle, err := openEngine(driver, db.source, &rivertasks.Options{Queue: queue, Logger: logger})
	must(t, err)
	t.Cleanup(closeHandle)
	return engine
}

func startEngine(t *testing.T, engine *rivertasks.Engine, run runFunc) {
	t.Helper()
	must(t, engine.Migrate(t.Context()))
	must(t, engine.Start(t.Context(), run))
	t.Cleanup(func() { must(t, engine.Stop(t.Context())) }) // that context has ended, so runs are cancelled
}

func createTask(t *testing.T, engine *rivertasks.Engine, ttl time.Duration) {
	t.Helper()
	task := mcproc.TaskRecord{ID: rand.Text(), User: "ada", Stage: mcproc.TaskRunnable, Revision: 1, Expires: time.Now().Add(ttl)}
	created, err := engine.Create(t.Context(), task, 10)
	if err != nil || !created {
		t.Fatalf("Create = %v, %v", created, err)
	}
}

func keepsTheContract(t *testing.T, driver string, db database) {
	enginetest.Run(t, func(t *testing.T, run func(context.Context, string) error) mcproc.TaskEngine {
		engine := newEngine(t, driver, db, randomName()) // each check has a queue of its own
		startEngine(t, engine, run)
		return engine
	})
}

func replicasMigrateAtOnce(t *testing.T, db database) {
	var group sync.WaitGroup
	for i := range 6 {
		engine := newEngine(t, db.drivers[i%len(db.drivers)], db, "")
		group.Go(func() {
			if err := engine.Migrate(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if versions := db.column(t, "SELECT version FROM mcproc_format"); len(versions) != 1 {
		t.Errorf("the stored formats are %v", versions)
	}
}

func lostJobIsReplaced(t *testing.T, db database) {
	engine := newEngine(t, "pgx", db, "")
	must(t, engine.Migrate(t.Context()))
	createTask(t, engine, time.Hour)
	// This is what a worker leaves if it dies between its fetch and its lease.
	_, err := db.handle.ExecContext(t.Context(),
		`UPDATE river_job SET state = 'running', attempt = 1, attempted_at = now() - interval '1 minute'`)
	must(t, err)

	runs := make(chan string, 10)
	startEngine(t, engine, func(_ context.Context, id string) error {
		runs <- id
		return nil
	})
	await(t, "the run", func() bool { return len(runs) > 0 })
	await(t, "the jobs to go", func() bool { return len(db.column(t, "SELECT id FROM river_job")) == 0 })
}

func expiredTaskIsDeleted(t *testing.T, db database) {
	engine := newEngine(t, "pgx", db, "")
	startEngine(t, engine, func(context.Context, string) error { return nil })
	createTask(t, engine, time.Hour)
	createTask(t, engine, 300*time.Millisecond)
	await(t, "one task to go", func() bool { return len(db.column(t, "SELECT id FROM mcproc_task")) == 1 })
}

func leaseOutlastsABusyPool(t *testing.T, db database) {
	const lease = 6 * time.Second
	pool, err := pgxpool.New(t.Context(), db.source+"&pool_max_conns=1")
	must(t, err)
	t.Cleanup(pool.Close)
	engine, err := rivertasks.PostgresPool(pool, &rivertasks.Options{Lease: lease})
	must(t, err)

	outcomes := make(chan error, 10)
	startEngine(t, engine, func(ctx context.Context, _ string) error {
		_, err := pool.Exec(ctx, "SELECT pg_sleep($1)", lease.Seconds())
		outcomes <- err
		return nil
	})
	createTask(t, engine, time.Hour)
	await(t, "the run to end", func() bool { return len(outcomes) > 0 })
	must(t, <-outcomes)
}
