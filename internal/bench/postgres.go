package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mcproc/mcproc/internal/acceptance/program"
)

const postgresVersion = "18.6"

// startPostgres returns a pool on a new server on loopback. Unlike that of the
// acceptance tests, it has the default settings, so each commit waits for the disk.
func startPostgres(life *lifetime) *pgxpool.Pool {
	home := program.NewHome(life)
	bin := program.Install(life, "postgresql", postgresVersion)
	if os.Geteuid() == 0 {
		// Postgres then runs as nobody, who may be unable to enter the checkout.
		prefix := filepath.Join(home.Dir, "postgresql")
		check(os.CopyFS(prefix, os.DirFS(filepath.Dir(bin))))
		check(exec.CommandContext(life.Context(), "chown", "-R", "-h", home.User, prefix).Run())
		bin = filepath.Join(prefix, "bin")
	}

	password := rand.Text()
	home.Run(filepath.Join(bin, "initdb"), "--pgdata", "data", "--username", "postgres", "--no-sync",
		"--auth", "scram-sha-256", "--pwfile", home.Write("password", []byte(password), 0o600))

	port := program.FreePort(life)
	pool, err := pgxpool.New(life.Context(),
		fmt.Sprintf("postgres://postgres:%s@127.0.0.1:%d/postgres?sslmode=disable&pool_max_conns=%d", password, port, clients))
	check(err)
	home.Start(func() error { return pool.Ping(life.Context()) }, filepath.Join(bin, "postgres"),
		"-D", "data", "-p", strconv.Itoa(port), "-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories=")
	life.Cleanup(pool.Close)
	return pool
}
