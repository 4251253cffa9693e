package main

import (
	"context"
	_ "embed"

	"github.com/gin-gonic/gin"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp"
)

//go:embed swagger.json
var swaggerJSON []byte

// addMCP serves each operation of the document as a tool, at /mcp. A call is a
// request to engine with the caller's X-Token, which the document names as its API key.
func addMCP(ctx context.Context, engine *gin.Engine, users accounts) error {
	router := fromhttp.OpenAPI(engine, swaggerJSON, nil)
	server := mcp.NewServer(&mcp.Implementation{Name: "notes", Version: "1.0.0"}, nil)
	if err := mcproc.NewRegistrar(router, nil).Register(server, ctx); err != nil {
		return err
	}
	// Every call meets requireToken anyway. Here it keeps the list of tools from strangers.
	engine.Any("/mcp", users.requireToken, gin.WrapH(mcproc.NewHandler(server, nil)))
	return nil
}
