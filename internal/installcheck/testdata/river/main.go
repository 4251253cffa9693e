// This is a user's service with a long call, which it keeps in SQLite. It prints
// the result of one call over MCP.
package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"log"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	_ "modernc.org/sqlite"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/rivertasks"
)

type workerKey struct{}

func report(ctx context.Context, _ struct{}) (string, error) {
	if ctx.Value(workerKey{}) == nil {
		return "Built inline", nil
	}
	return "Built in a worker for " + mcproc.UserFromContext(ctx), nil
}

func main() {
	ctx := context.Background()
	db, err := sql.Open("sqlite", "tasks.db?_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)")
	must(err)
	engine, err := rivertasks.SQLite(db, nil)
	must(err)
	must(engine.Migrate(ctx))

	router := mcproc.Router{"report": mcproc.NewProcedure(report, mcproc.Task{}, mcproc.Meta{Description: "Builds a report."})}
	registrar := mcproc.NewRegistrar(router, &mcproc.RegistrarOptions{Tasks: &mcproc.TaskOptions{
		Engine: engine,
		Resume: func(ctx context.Context, _ string) (context.Context, error) {
			return context.WithValue(ctx, workerKey{}, true), nil
		},
	}})
	server := mcp.NewServer(&mcp.Implementation{Name: "service"}, nil)
	must(registrar.Register(server, mcproc.WithUser(ctx, "ada")))
	must(engine.Start(ctx, registrar))

	near, far := mcp.NewInMemoryTransports()
	_, err = server.Connect(ctx, far, nil)
	must(err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "client"}, nil).Connect(ctx, near, nil)
	must(err)
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "report"})
	must(err)
	must(json.NewEncoder(os.Stdout).Encode(result))
	must(engine.Stop(ctx))
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
