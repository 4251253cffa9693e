// Planets is an existing service, the package catalog, that gains MCP, REST and
// RPC from one router. Run it with -h for its flags.
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/examples/planets/catalog"
)

type config struct {
	addr, db, token string
	stdio, sessions bool
}

func main() {
	cfg := config{token: cmp.Or(os.Getenv("PLANETS_TOKEN"), rand.Text())}
	flag.StringVar(&cfg.addr, "addr", "127.0.0.1:8080", "the address to listen on")
	flag.StringVar(&cfg.db, "db", "planets.db", "the SQLite file of planets and tasks, or :memory:")
	flag.BoolVar(&cfg.stdio, "stdio", false, "serve MCP on standard input and output, with the right to write")
	flag.BoolVar(&cfg.sessions, "sessions", false, "keep sessions, so that older MCP clients can confirm a delete")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, cfg, slog.Default())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "planets:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, cfg config, logger *slog.Logger) (err error) {
	planets, err := catalog.Open(ctx, cfg.db)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, planets.Close()) }()

	engine, err := newEngine(ctx, planets.DB(), logger)
	if err != nil {
		return err
	}
	router := newRouter(planets, logger)
	registrar := newRegistrar(router, engine, logger)
	if err := engine.Start(ctx, registrar); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopEngine(ctx, engine)) }()

	if cfg.stdio {
		return serveStdio(ctx, registrar)
	}
	handler, err := newHandler(ctx, router, registrar, cfg, logger)
	if err != nil {
		return err
	}
	return serveHTTP(ctx, handler, cfg)
}

// serveStdio trusts its one caller, who started the process and owns the file.
func serveStdio(ctx context.Context, registrar *mcproc.Registrar) error {
	server, err := newServer(asWriter(ctx), registrar)
	if err != nil {
		return err
	}
	if err := server.Run(ctx, &mcp.StdioTransport{}); ctx.Err() == nil {
		return err
	}
	return nil
}

func serveHTTP(ctx context.Context, handler http.Handler, cfg config) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cfg.addr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with -addr", err)
	}
	fmt.Printf(banner, "http://"+listener.Addr().String(), cfg.token)

	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close() // some call outlasted the grace
	}
	return nil
}

const banner = `Planets is running. Stop it with Ctrl-C.

  MCP        %[1]s/mcp
  REST       %[1]s/api/planets
  RPC        %[1]s/rpc
  Reference  %[1]s/docs/

Anyone may read. To write, send the header below; PLANETS_TOKEN sets the token.

  Authorization: Bearer %[2]s

Connect a client:

  claude mcp add --transport http planets %[1]s/mcp --header "Authorization: Bearer %[2]s"
  npx @modelcontextprotocol/inspector --cli %[1]s/mcp --method tools/list

A host with MCP Apps draws the result of planet_list. So does make view.

For a long call, ask planet_align for a million years. With the header it runs as a
task, which is kept in the database, and so survives a restart.

`
