package main

import (
	"context"
	"database/sql"
	"log/slog"
	"runtime"
	"time"

	"github.com/mcproc/mcproc/rivertasks"
)

// newEngine keeps tasks in the catalog's own database, so that they survive a restart.
func newEngine(ctx context.Context, db *sql.DB, logger *slog.Logger) (*rivertasks.Engine, error) {
	engine, err := rivertasks.SQLite(db, &rivertasks.Options{
		Workers: runtime.NumCPU(), // a search keeps one processor busy
		Logger:  logger,
	})
	if err != nil {
		return nil, err
	}
	return engine, engine.Migrate(ctx)
}

// stopEngine gives the running tasks a moment to finish. One that is cut off runs
// again after the next start, since its tool is read-only.
func stopEngine(ctx context.Context, engine *rivertasks.Engine) error {
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	return engine.Stop(grace)
}
