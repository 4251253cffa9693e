// Routed prints the tool that it makes of an HTTP route.
package main

import (
	"context"
	"encoding/json"
	"log"
	"net/http"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp"
)

type Lookup struct {
	// ID is the number on the receipt.
	ID int `json:"id"`
}

type Order struct {
	// Due is what is still to pay.
	Due int `json:"due"`
}

func main() {
	ctx := context.Background()
	router := mcproc.Router{"order": fromhttp.Route[Lookup, Order](http.NewServeMux(), "GET", "/orders/{id}", nil)}
	server := mcp.NewServer(&mcp.Implementation{Name: "routed"}, nil)
	must(mcproc.NewRegistrar(mcproc.Group(router, mcprocDocs), nil).Register(server, ctx))

	near, far := mcp.NewInMemoryTransports()
	_, err := server.Connect(ctx, far, nil)
	must(err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "client"}, nil).Connect(ctx, near, nil)
	must(err)
	listed, err := session.ListTools(ctx, nil)
	must(err)
	must(json.NewEncoder(os.Stdout).Encode(listed.Tools))
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
