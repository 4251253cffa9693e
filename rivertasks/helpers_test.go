package rivertasks_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/rivertasks"
)

// shared are the settings of a file that has several connections.
const shared = "?_pragma=busy_timeout(30000)&_pragma=journal_mode(WAL)&_pragma=synchronous(OFF)"

// patience is the wait for what must happen, on a machine under load.
const patience = 45 * time.Second

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want one that says %q", err, text)
	}
}

func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for !happened() {
		if time.Now().After(deadline) {
			t.Fatalf("waited %v for %s", patience, what)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func newFile(t *testing.T) string { return filepath.Join(t.TempDir(), "tasks.db") }

func openDB(t *testing.T, source string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", source)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func execute(t *testing.T, db *sql.DB, statement string) {
	t.Helper()
	_, err := db.ExecContext(t.Context(), statement)
	must(t, err)
}

// count returns the number of rows in a table, which a WHERE clause may follow.
func count(t *testing.T, db *sql.DB, rows string) (n int) {
	t.Helper()
	must(t, db.QueryRowContext(t.Context(), "SELECT count(*) FROM "+rows).Scan(&n))
	return n
}

func testLogger(t *testing.T) *slog.Logger {
	return slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
}

func newEngine(t *testing.T, db *sql.DB, opts rivertasks.Options) *rivertasks.Engine {
	t.Helper()
	opts.Logger = testLogger(t)
	engine, err := rivertasks.SQLite(db, &opts)
	must(t, err)
	return engine
}

// migrated returns an engine that is ready, but not started.
func migrated(t *testing.T, db *sql.DB, opts rivertasks.Options) *rivertasks.Engine {
	t.Helper()
	engine := newEngine(t, db, opts)
	must(t, engine.Migrate(t.Context()))
	return engine
}

type runFunc func(ctx context.Context, id string) error

func (run runFunc) RunTask(ctx context.Context, id string) error { return run(ctx, id) }

func start(t *testing.T, engine *rivertasks.Engine, runner rivertasks.Runner) {
	t.Helper()
	must(t, engine.Start(t.Context(), runner))
	t.Cleanup(func() { must(t, engine.Stop(t.Context())) }) // that context has ended, so runs are cancelled
}

func newTask() mcproc.TaskRecord {
	return mcproc.TaskRecord{ID: rand.Text(), User: "ada", Stage: mcproc.TaskRunnable, Revision: 1, Expires: time.Now().Add(time.Hour)}
}

func create(t *testing.T, engine *rivertasks.Engine, task mcproc.TaskRecord) (id string) {
	t.Helper()
	created, err := engine.Create(t.Context(), task, 1000)
	if err != nil || !created {
		t.Fatalf("Create = %v, %v", created, err)
	}
	return task.ID
}

// finisher returns a runner that finishes each task.
func finisher(engine *rivertasks.Engine) runFunc {
	return func(ctx context.Context, id string) error {
		task, _, err := engine.Get(ctx, id)
		if err != nil {
			return err
		}
		task.Revision++
		task.Stage = mcproc.TaskFinished
		_, err = engine.Update(ctx, task)
		return err
	}
}

func awaitFinished(t *testing.T, engine *rivertasks.Engine, id string) {
	t.Helper()
	await(t, "the task to finish", func() bool {
		task, _, err := engine.Get(t.Context(), id)
		must(t, err)
		return task.Stage == mcproc.TaskFinished
	})
}

// A holder is a runner whose runs last until their context ends.
type holder chan context.Context

func newHolder() holder { return make(holder, 100) }

func (h holder) RunTask(ctx context.Context, _ string) error {
	h <- ctx
	<-ctx.Done()
	return ctx.Err()
}

// awaitRun returns the context of the next run to begin.
func (h holder) awaitRun(t *testing.T) context.Context {
	t.Helper()
	await(t, "a run to begin", func() bool { return len(h) > 0 })
	return <-h
}
