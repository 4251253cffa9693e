package tasks

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "github.com/lib/pq"
	_ "modernc.org/sqlite"

	"github.com/mcproc/mcproc/internal/acceptance/program"
)

const postgresVersion = "18.6"

// A database is an empty one, for one test.
type database struct {
	source string
	// drivers are the ways to open it. Replicas take turns among them.
	drivers []string
	// handle is the test's own.
	handle *sql.DB
	// listTables is a query for the names of all its tables.
	listTables string
}

func newSQLite(t *testing.T) database {
	source := filepath.Join(t.TempDir(), "tasks.db") + "?_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)"
	return database{
		source:     source,
		drivers:    []string{"sqlite"},
		handle:     open(t, "sqlite", source),
		listTables: `SELECT name FROM sqlite_schema WHERE type = 'table'`,
	}
}

func open(t *testing.T, driver, source string) *sql.DB {
	t.Helper()
	db, err := sql.Open(driver, source)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	db.SetMaxIdleConns(0) // Postgres would wait for them to close before it stops
	must(t, db.PingContext(t.Context()))
	return db
}

// column returns the first column of a query's rows.
func (d database) column(t *testing.T, query string) (values []string) {
	t.Helper()
	for _, row := range d.rows(t, query) {
		values = append(values, row[0])
	}
	return values
}

func (d database) rows(t *testing.T, query string) (all [][]string) {
	t.Helper()
	rows, err := d.handle.QueryContext(t.Context(), query)
	must(t, err)
	defer rows.Close()
	names, err := rows.Columns()
	must(t, err)

	for rows.Next() {
		cells := make([]any, len(names))
		for i := range cells {
			cells[i] = new(sql.NullString)
		}
		must(t, rows.Scan(cells...))
		var row []string
		for _, cell := range cells {
			row = append(row, cell.(*sql.NullString).String)
		}
		all = append(all, row)
	}
	must(t, rows.Err())
	return all
}

// contents returns all that is stored, in any table.
func (d database) contents(t *testing.T) string {
	t.Helper()
	var all strings.Builder
	for _, table := range d.column(t, d.listTables) {
		fmt.Fprintln(&all, table, d.rows(t, "SELECT * FROM "+table))
	}
	return all.String()
}

// postgres is a server, which runs until its test ends.
type postgres struct {
	home     *program.Home
	bin      string
	port     int
	password string
}

func startPostgres(t *testing.T) *postgres {
	t.Helper()
	p := &postgres{home: program.NewHome(t), port: program.FreePort(t), password: rand.Text()}
	p.bin = program.Install(t, "postgresql", postgresVersion)
	if os.Geteuid() == 0 {
		p.bin = copyInstallation(t, p.bin, p.home)
	}
	passwordFile := p.home.Write("password", []byte(p.password), 0o600)
	p.home.Run(filepath.Join(p.bin, "initdb"), "--pgdata", "data", "--username", "postgres",
		"--auth", "scram-sha-256", "--pwfile", passwordFile, "--encoding", "UTF8", "--no-sync")
	p.start(t)
	return p
}

// copyInstallation returns the programs' folder in a copy of all their files. Postgres will
// not run as root, and the account that runs it may be unable to enter the checkout.
func copyInstallation(t *testing.T, bin string, home *program.Home) string {
	t.Helper()
	prefix := filepath.Join(home.Dir, "postgresql")
	must(t, os.CopyFS(prefix, os.DirFS(filepath.Dir(bin))))
	must(t, exec.CommandContext(t.Context(), "chown", "-R", "-h", home.User, prefix).Run())
	return filepath.Join(prefix, "bin")
}

func (p *postgres) start(t *testing.T) {
	t.Helper()
	db, err := sql.Open("pgx", p.source("postgres"))
	must(t, err)
	defer func() { must(t, db.Close()) }()
	p.home.Start(func() error { return db.PingContext(t.Context()) }, filepath.Join(p.bin, "postgres"),
		"-D", "data", "-p", strconv.Itoa(p.port), "-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories=",
		"-c", "max_connections=300", "-c", "fsync=off")
}

// crash ends the server at once, with no checkpoint.
func (p *postgres) crash() {
	p.home.Run(filepath.Join(p.bin, "pg_ctl"), "stop", "--pgdata", "data", "--mode", "immediate")
}

func (p *postgres) source(name string) string {
	return fmt.Sprintf("postgres://postgres:%s@127.0.0.1:%d/%s?sslmode=disable", p.password, p.port, name)
}

func (p *postgres) newDatabase(t *testing.T) database {
	t.Helper()
	name := randomName()
	_, err := open(t, "pgx", p.source("postgres")).ExecContext(t.Context(), "CREATE DATABASE "+name)
	must(t, err)
	return database{
		source:     p.source(name),
		drivers:    postgresDrivers,
		handle:     open(t, "pgx", p.source(name)),
		listTables: `SELECT tablename FROM pg_tables WHERE schemaname = 'public'`,
	}
}

// postgresDrivers are a pool of pgx, and database/sql on pgx and on lib/pq.
var postgresDrivers = []string{"pgxpool", "pgx", "postgres"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func randomName() string { return "test_" + strings.ToLower(rand.Text()) }
