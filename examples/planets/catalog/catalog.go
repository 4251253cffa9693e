// Package catalog is a service that keeps planets in SQLite. It stands for code
// that a team already has, and knows nothing of mcproc.
package catalog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	_ "modernc.org/sqlite" // the driver
)

// Planet is a stored planet.
type Planet struct {
	ID int64 `json:"id"`
	Facts
}

// Facts is what is known of a planet.
type Facts struct {
	Name       string  `json:"name" validate:"required,max=60"`
	Kind       string  `json:"kind" validate:"oneof=terrestrial gas ice dwarf"`
	RadiusKM   float64 `json:"radiusKm" validate:"gt=0,max=1000000"`   // Mean radius in kilometres
	DistanceAU float64 `json:"distanceAu" validate:"gt=0,max=1000000"` // Mean distance from its star, in astronomical units
}

// NotFoundError says that no planet has an ID.
type NotFoundError struct{ ID int64 }

func (e *NotFoundError) Error() string { return fmt.Sprintf("catalog: no planet %d", e.ID) }

// DuplicateError says that a name is taken.
type DuplicateError struct{ Name string }

func (e *DuplicateError) Error() string { return fmt.Sprintf("catalog: %q exists", e.Name) }

// ErrBadCursor says that a cursor did not come from a page.
var ErrBadCursor = errors.New("catalog: bad cursor")

// Service is the catalog.
type Service struct{ db *sql.DB }

// Open opens the database in file, and seeds a new one with the solar system.
func Open(ctx context.Context, file string) (*Service, error) {
	db, err := sql.Open("sqlite", withSettings(file))
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // SQLite has one writer, and ":memory:" is one database a connection
	if err := migrate(ctx, db); err != nil {
		return nil, errors.Join(fmt.Errorf("opening %s: %w", file, err), db.Close())
	}
	return &Service{db}, nil
}

// withSettings lets several processes share the file. The settings are part of the
// name so that every connection gets them: the driver replaces one that is interrupted.
func withSettings(file string) string {
	const settings = "_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_txlock=immediate"
	switch {
	case file == "": // a temporary database, which nobody shares
		return file
	case strings.Contains(file, "?"):
		return file + "&" + settings
	default:
		return file + "?" + settings
	}
}

// DB returns the database, for a program that keeps other tables in it.
func (s *Service) DB() *sql.DB { return s.db }

// Close closes the database.
func (s *Service) Close() error { return s.db.Close() }

func migrate(ctx context.Context, db *sql.DB) error {
	// The transaction keeps two processes that start together from both seeding the file.
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails only after the commit

	var version int
	if err := tx.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version); err != nil || version > 0 {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		CREATE TABLE planets (
			id          INTEGER PRIMARY KEY AUTOINCREMENT,
			name        TEXT NOT NULL UNIQUE COLLATE NOCASE,
			kind        TEXT NOT NULL,
			radius_km   REAL NOT NULL,
			distance_au REAL NOT NULL
		);
		INSERT INTO planets (name, kind, radius_km, distance_au) VALUES
			('Mercury', 'terrestrial', 2440, 0.39), ('Venus', 'terrestrial', 6052, 0.72),
			('Earth', 'terrestrial', 6371, 1.00), ('Mars', 'terrestrial', 3390, 1.52),
			('Jupiter', 'gas', 69911, 5.20), ('Saturn', 'gas', 58232, 9.54),
			('Uranus', 'ice', 25362, 19.19), ('Neptune', 'ice', 24622, 30.07);
		PRAGMA user_version = 1`)
	if err != nil {
		return err
	}
	return tx.Commit()
}
