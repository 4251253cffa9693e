package rivertasks_test

import (
	"context"
	"database/sql"
	"path/filepath"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/mcproc/mcproc/rivertasks"
)

const shared = "?_pragma=busy_timeout(30000)&_pragma=journal_mode(WAL)&_pragma=synchronous(OFF)"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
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

// migrated returns an engine that is ready, but not started.
func migrated(t *testing.T, db *sql.DB, opts *rivertasks.Options) *rivertasks.Engine {
	t.Helper()
	engine, err := rivertasks.SQLite(db, opts)
	must(t, err)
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
