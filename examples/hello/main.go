// Hello serves one tool over stdio.
package main

import (
	"context"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

type Greeting struct {
	Name string `json:"name" validate:"required,max=40" jsonschema:"Who to greet"`
}

func greet(_ context.Context, in Greeting) (string, error) {
	return "Hello, " + in.Name + "!", nil
}

func main() {
	ctx := context.Background()
	router := mcproc.Router{
		"greet": mcproc.NewProcedure(greet, mcproc.Meta{Method: "GET", Summary: "Greet someone"}),
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "hello", Version: "1.0.0"}, nil)
	if err := mcproc.NewRegistrar(router, nil).Register(server, ctx); err != nil {
		log.Fatal(err)
	}
	if err := server.Run(ctx, &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
