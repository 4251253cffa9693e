package rivertasks

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"
)

// A database runs statements that are written once for both SQLite and Postgres.
// They have parameters such as $1, and these words for what differs:
//
//	{bytes}        the type of a column of bytes
//	{now}          the database's clock, in Unix milliseconds
//	{fetched}      when River gave a job to a worker, in the same unit
//	{skip locked}  leaves out the rows that another transaction is changing
type database struct {
	handle *sql.DB
	sqlite bool

	words      *strings.Replacer
	statements sync.Map // from a statement as written to its form for this database

	// SQLite has one writer at a time, and its own way to wait is to sleep and try
	// again, which can starve a lease's renewal. So our writers queue for this slot.
	// It is nil for Postgres.
	writer chan struct{}
}

func newSQLite(handle *sql.DB) *database {
	return &database{handle: handle, sqlite: true, writer: make(chan struct{}, 1), words: strings.NewReplacer(
		"$", "?", // to SQLite $2 is a name, and only ?2 is the second argument
		"{bytes}", "blob",
		"{now}", "CAST(unixepoch('subsec') * 1000 AS integer)",
		"{fetched}", "unixepoch(attempted_at, 'subsec') * 1000",
		"{skip locked}", "",
	)}
}

func newPostgres(handle *sql.DB) *database {
	return &database{handle: handle, words: strings.NewReplacer(
		"{bytes}", "bytea",
		"{now}", "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS bigint)",
		"{fetched}", "extract(epoch FROM attempted_at) * 1000",
		"{skip locked}", "FOR UPDATE SKIP LOCKED",
	)}
}

func (d *database) translate(statement string) string {
	translated, known := d.statements.Load(statement)
	if !known {
		translated = d.words.Replace(statement)
		d.statements.Store(statement, translated)
	}
	return translated.(string)
}

// awaitTurn waits until the caller may write. The caller must then call done.
func (d *database) awaitTurn(ctx context.Context) (done func(), err error) {
	if d.writer == nil {
		return func() {}, nil
	}
	select {
	case d.writer <- struct{}{}:
		return func() { <-d.writer }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// change runs one statement, and returns how many rows it changed.
func (d *database) change(ctx context.Context, statement string, args ...any) (int64, error) {
	done, err := d.awaitTurn(ctx)
	if err != nil {
		return 0, err
	}
	defer done()
	return rowsChanged(d.handle.ExecContext(ctx, d.translate(statement), args...))
}

// changeIn is change within a transaction.
func (d *database) changeIn(ctx context.Context, tx *sql.Tx, statement string, args ...any) (int64, error) {
	return rowsChanged(tx.ExecContext(ctx, d.translate(statement), args...))
}

func rowsChanged(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// transact runs a transaction, and commits it if body reports true.
//
// The first statement must be a write. SQLite waits for its lock only then, unless
// the handle has _txlock=immediate, which we can neither check nor demand.
func (d *database) transact(ctx context.Context, body func(*sql.Tx) (commit bool, err error)) (committed bool, err error) {
	done, err := d.awaitTurn(ctx)
	if err != nil {
		return false, err
	}
	defer done()

	var opts sql.TxOptions
	if !d.sqlite {
		// Whatever the default is, a statement after a lock must see its last holder's work.
		opts.Isolation = sql.LevelReadCommitted
	}
	tx, err := d.handle.BeginTx(ctx, &opts)
	if err != nil {
		return false, err
	}
	defer tx.Rollback() //nolint:errcheck // it fails only if the transaction is over already

	commit, err := body(tx)
	if err != nil || !commit {
		return false, err
	}
	err = tx.Commit()
	return err == nil, err
}

// Postgres's advisory locks are shared with the whole service, so ours have a first key of their own.
const (
	migrationLocks = 0x6d637000
	userLocks      = 0x6d637001
)

// lock makes the transactions that name the same keys take turns. In SQLite all writers do.
func (d *database) lock(ctx context.Context, tx *sql.Tx, class, key int32) error {
	if d.sqlite {
		return nil
	}
	_, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1, $2)`, class, key)
	return err
}

// checkSettings refuses a SQLite handle whose connections would get in each other's way.
func (d *database) checkSettings(ctx context.Context) error {
	if !d.sqlite || d.handle.Stats().MaxOpenConnections == 1 {
		return nil
	}
	var (
		file, journal string
		busyTimeout   int
	)
	err := d.handle.QueryRowContext(ctx, `
		SELECT file, journal_mode, timeout
		FROM pragma_database_list, pragma_journal_mode, pragma_busy_timeout
		WHERE name = 'main'`).Scan(&file, &journal, &busyTimeout)
	if err != nil {
		return fmt.Errorf("reading the settings of SQLite: %w", err)
	}
	if file == "" {
		return errors.New("a SQLite database in memory needs one connection: call db.SetMaxOpenConns(1)")
	}
	if journal != "wal" || busyTimeout == 0 {
		return fmt.Errorf("SQLite has journal_mode=%s and busy_timeout=%d, so its connections would fail with \"database is locked\": "+
			"call db.SetMaxOpenConns(1), or set both for every connection, "+
			"as modernc.org/sqlite does with ?_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)", journal, busyTimeout)
	}
	return nil
}
