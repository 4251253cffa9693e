// This is a user's first program. It prints its tools/list.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

//go:generate go tool mcprocdoc

type Guest struct {
	// Name is what the guest is called.
	Name string `json:"name"`
}

// greet welcomes a guest.
func greet(_ context.Context, guest Guest) (string, error) { return "Hello, " + guest.Name, nil }

func main() {
	ctx := context.Background()
	root := mcproc.Group(mcproc.Router{"greet": mcproc.NewProcedure(greet)}, mcprocDocs)
	server := mcp.NewServer(&mcp.Implementation{Name: "service"}, nil)
	must(mcproc.NewRegistrar(root, nil).Register(server, ctx))

	near, far := mcp.NewInMemoryTransports()
	_, err := server.Connect(ctx, far, nil)
	must(err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "client"}, nil).Connect(ctx, near, nil)
	must(err)
	listed, err := session.ListTools(ctx, nil)
	must(err)
	must(json.NewEncoder(os.Stdout).Encode(listed))
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
