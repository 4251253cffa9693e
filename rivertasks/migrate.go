package rivertasks

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/riverqueue/river/rivermigrate"
)

// format is the version of the stored form, which docs/river.md describes.
const format = 1

const createFormatTable = `CREATE TABLE IF NOT EXISTS mcproc_format (version integer NOT NULL)`

const selectFormat = `SELECT coalesce(max(version), 0) FROM mcproc_format`

// format1 makes the tables. It must never change: a later format adds steps of its own.
var format1 = []string{
	// The large columns come last, since SQLite reads a row from its start.
	`CREATE TABLE mcproc_task (
		queue       text NOT NULL,
		id          text NOT NULL,
		stage       text NOT NULL,
		revision    bigint NOT NULL,
		expires_ms  bigint NOT NULL,
		job_id      bigint NOT NULL,
		lease_ms    bigint,
		failures    integer NOT NULL DEFAULT 0,
		user_sha256 {bytes} NOT NULL,
		user_id     {bytes},
		state       {bytes},
		input       {bytes},
		result      {bytes},
		PRIMARY KEY (queue, id)
	)`,
	`CREATE INDEX mcproc_task_unfinished ON mcproc_task (queue, user_sha256, expires_ms) WHERE stage <> 'finished'`,
	`CREATE INDEX mcproc_task_runnable ON mcproc_task (queue, job_id) WHERE stage = 'runnable'`,
	`CREATE INDEX mcproc_task_expiry ON mcproc_task (expires_ms)`,
	`INSERT INTO mcproc_format (version) VALUES (1)`,
}

// Migrate creates or updates River's tables and this package's. Every replica may
// call it at each start, even at the same moment. It refuses a database that a later
// release has given a newer format, and a SQLite handle with the wrong settings.
func (e *Engine) Migrate(ctx context.Context) error {
	if err := e.migrate(ctx); err != nil {
		return fmt.Errorf("rivertasks: setting up the tables: %w", err)
	}
	return nil
}

func (e *Engine) migrate(ctx context.Context) error {
	if err := e.db.checkSettings(ctx); err != nil {
		return err
	}
	if e.db.sqlite {
		// SQLite's lock is taken by a write to this table, so the table comes first.
		if _, err := e.db.handle.ExecContext(ctx, createFormatTable); err != nil {
			return err
		}
	}
	migrator, err := rivermigrate.New(e.driver, &rivermigrate.Config{Logger: quieted(e.logger)})
	if err != nil {
		return err
	}
	// Each step has its own transaction, as Postgres must commit a value of an enum before its use.
	for {
		stepped, err := e.db.transact(ctx, func(tx *sql.Tx) (bool, error) {
			return e.migrateOneStep(ctx, tx, migrator)
		})
		if err != nil || !stepped {
			return err
		}
	}
}

// migrateOneStep takes the next step, and reports false if there was none.
func (e *Engine) migrateOneStep(ctx context.Context, tx *sql.Tx, migrator *rivermigrate.Migrator[*sql.Tx]) (bool, error) {
	stored, err := e.lockFormat(ctx, tx)
	if err != nil {
		return false, err
	}
	if stored > format {
		return false, newerFormat(stored)
	}

	//nolint:staticcheck // deprecated since River's steps cannot share a transaction, which here they do not
	applied, err := migrator.MigrateTx(ctx, tx, rivermigrate.DirectionUp, &rivermigrate.MigrateOpts{MaxSteps: 1})
	if err != nil {
		return false, err
	}
	if len(applied.Versions) > 0 {
		return true, nil
	}

	if stored == format {
		return false, nil
	}
	for _, statement := range format1 {
		if _, err := tx.ExecContext(ctx, e.db.translate(statement)); err != nil {
			return false, err
		}
	}
	return true, nil
}

// lockFormat keeps other replicas from migrating, and returns the stored format, or 0.
func (e *Engine) lockFormat(ctx context.Context, tx *sql.Tx) (stored int, err error) {
	if e.db.sqlite {
		// Like any write, this takes SQLite's lock, though it changes nothing.
		if _, err := tx.ExecContext(ctx, `DELETE FROM mcproc_format WHERE false`); err != nil {
			return 0, err
		}
	} else {
		if err := e.db.lock(ctx, tx, migrationLocks, 0); err != nil {
			return 0, err
		}
		// In Postgres even IF NOT EXISTS is a race without the lock.
		if _, err := tx.ExecContext(ctx, createFormatTable); err != nil {
			return 0, err
		}
	}
	err = tx.QueryRowContext(ctx, selectFormat).Scan(&stored)
	return stored, err
}

// checkFormat refuses a database that Migrate has not brought to our format.
func (e *Engine) checkFormat(ctx context.Context) error {
	var stored int
	if err := e.db.handle.QueryRowContext(ctx, selectFormat).Scan(&stored); err != nil {
		return fmt.Errorf("reading the stored format, which Migrate writes: %w", err)
	}
	if stored > format {
		return newerFormat(stored)
	}
	if stored < format {
		return fmt.Errorf("the tables are not yet in format %d: call Migrate first", format)
	}
	return nil
}

func newerFormat(stored int) error {
	return fmt.Errorf("the tasks are stored in format %d, and this release knows only format %d: upgrade rivertasks", stored, format)
}
