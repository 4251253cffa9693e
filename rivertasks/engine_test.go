package rivertasks_test

import (
	"context"
	"database/sql"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/enginetest"
	"github.com/mcproc/mcproc/rivertasks"
)

func TestContract(t *testing.T) {
	t.Parallel()
	oneConnection := func(db *sql.DB) *sql.DB {
		db.SetMaxOpenConns(1)
		return db
	}
	handles := map[string]func(*testing.T) *sql.DB{
		"in memory":        func(t *testing.T) *sql.DB { return oneConnection(openDB(t, ":memory:")) },
		"many connections": func(t *testing.T) *sql.DB { return openDB(t, newFile(t)+shared) },
	}
	for name, open := range handles {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			enginetest.Run(t, func(t *testing.T, run func(context.Context, string) error) mcproc.TaskEngine {
				engine := migrated(t, open(t), rivertasks.Options{})
				start(t, engine, runFunc(run))
				return engine
			})
		})
	}
}

func TestBadOptions(t *testing.T) {
	db := openDB(t, newFile(t))
	for _, bad := range []struct {
		opts rivertasks.Options
		says string
	}{
		{rivertasks.Options{Workers: -1}, "Options.Workers is -1"},
		{rivertasks.Options{Workers: 10_001}, "from 1 to 10000"},
		{rivertasks.Options{Lease: 15}, "Options.Lease is 15ns"},
		{rivertasks.Options{Queue: "Billing Reports"}, "Options.Queue"},
		{rivertasks.Options{Queue: strings.Repeat("a", 51)}, "at most 50"},
	} {
		_, err := rivertasks.SQLite(db, &bad.opts)
		wantError(t, err, bad.says)
	}
}

func TestNilHandle(t *testing.T) {
	_, err := rivertasks.SQLite(nil, nil)
	wantError(t, err, "handle is nil")
	_, err = rivertasks.Postgres(nil, nil)
	wantError(t, err, "handle is nil")
	_, err = rivertasks.PostgresPool(nil, nil)
	wantError(t, err, "handle is nil")
}

func TestBadSQLiteSettings(t *testing.T) {
	for source, says := range map[string]string{
		":memory:": "in memory needs one connection",
		newFile(t) + "?_pragma=busy_timeout(500)": "journal_mode=delete and busy_timeout=500",
		newFile(t) + "?_pragma=journal_mode(WAL)": "journal_mode=wal and busy_timeout=0",
	} {
		engine := newEngine(t, openDB(t, source), rivertasks.Options{})
		wantError(t, engine.Migrate(t.Context()), says)
		wantError(t, engine.Start(t.Context(), newHolder()), says)
	}
}

func TestOneConnectionNeedsNoSettings(t *testing.T) {
	t.Parallel()
	db := openDB(t, newFile(t))
	db.SetMaxOpenConns(1)
	engine := migrated(t, db, rivertasks.Options{})
	start(t, engine, finisher(engine))
	awaitFinished(t, engine, create(t, engine, newTask()))
}

func TestReplicasMigrateAtOnce(t *testing.T) {
	t.Parallel()
	source := newFile(t) + shared
	db := openDB(t, source)
	must(t, db.PingContext(t.Context())) // SQLite does not wait for its change to WAL mode

	var group sync.WaitGroup
	for range 4 {
		engine := newEngine(t, openDB(t, source), rivertasks.Options{})
		group.Go(func() {
			if err := engine.Migrate(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if n := count(t, db, "mcproc_format"); n != 1 {
		t.Errorf("the format was written %d times", n)
	}
}

func TestRowAndJobAreStoredTogether(t *testing.T) {
	t.Parallel()
	for _, broken := range []string{"mcproc_task", "river_job"} {
		db := openDB(t, newFile(t)+shared)
		engine := migrated(t, db, rivertasks.Options{})
		execute(t, db, "CREATE TRIGGER broken BEFORE INSERT ON "+broken+" BEGIN SELECT raise(FAIL, 'the disk is full'); END")

		created, err := engine.Create(t.Context(), newTask(), 1)
		wantError(t, err, "the disk is full")
		if left := count(t, db, "mcproc_task") + count(t, db, "river_job"); created || left != 0 {
			t.Errorf("with %s broken, Create reported %v and left %d rows", broken, created, left)
		}
	}
}

func TestQueuesAreApart(t *testing.T) {
	t.Parallel()
	db := openDB(t, newFile(t)+shared)
	billing := migrated(t, db, rivertasks.Options{Queue: strings.Repeat("b", 50)})
	search := migrated(t, db, rivertasks.Options{})
	invoice := create(t, billing, newTask())

	if _, found, err := search.Get(t.Context(), invoice); found || err != nil {
		t.Errorf("Get in another queue = %v, %v", found, err)
	}
	query := newTask()
	if created, err := search.Create(t.Context(), query, 1); !created || err != nil {
		t.Fatalf("Create = %v, %v, but the user's only task is in another queue", created, err)
	}

	start(t, search, runFunc(func(ctx context.Context, id string) error {
		if id == invoice {
			t.Error("a task was run by another queue's worker")
		}
		return finisher(search)(ctx, id)
	}))
	awaitFinished(t, search, query.ID)
	start(t, billing, finisher(billing))
	awaitFinished(t, billing, invoice)
}

func TestNothingIsLeftOfAnExpiredTask(t *testing.T) {
	t.Parallel()
	db := openDB(t, newFile(t)+shared)
	engine := migrated(t, db, rivertasks.Options{})
	lasting := create(t, engine, newTask())
	for range 3 {
		task := newTask()
		task.Expires = time.Now().Add(300 * time.Millisecond)
		create(t, engine, task)
	}

	start(t, engine, finisher(engine))
	await(t, "the expired tasks, the jobs and their notices to go", func() bool {
		return count(t, db, "mcproc_task") == 1 && count(t, db, "river_job") == 0 && count(t, db, "river_notification") == 0
	})
	awaitFinished(t, engine, lasting)
}
