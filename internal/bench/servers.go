package main

import (
	"context"
	"encoding/json"
	"net/http"

	peer "github.com/mark3labs/mcp-go/mcp"
	peerserver "github.com/mark3labs/mcp-go/server"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

var (
	identity = &mcp.Implementation{Name: "bench", Version: "1"}
	asJSON   = &mcproc.HandlerOptions{JSONResponse: true}
)

const description = "Search the catalog"

var described = mcproc.Meta{Description: description}

func sdkHandler(server func() *mcp.Server) http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server() },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
}

func sharing(server *mcp.Server) http.Handler {
	return sdkHandler(func() *mcp.Server { return server })
}

// floor is the least that the SDK can do: it checks nothing, and returns bytes
// that were encoded beforehand. It has our input schema, which the SDK reads on
// each modern call.
func floor() http.Handler {
	endpoints, err := mcproc.Endpoints(context.Background(), mcproc.NewProcedure(search))
	check(err)
	schemas, err := endpoints[0].Schemas()
	check(err)
	text := encode(twentyRows)
	structured := json.RawMessage(text)
	answer := func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{
			Content:           []mcp.Content{&mcp.TextContent{Text: text}},
			StructuredContent: structured,
		}, nil
	}
	server := mcp.NewServer(identity, nil)
	server.AddTool(&mcp.Tool{Name: toolName(0), InputSchema: schemas.Input}, answer)
	return sharing(server)
}

// ours returns a maker of servers with n tools, the last of which is store.
func ours(n int) func(context.Context) *mcp.Server {
	router := mcproc.Router{"store": mcproc.NewProcedure(store, described)}
	for i := range n - 1 {
		router[toolName(i)] = mcproc.NewProcedure(search, described)
	}
	return serversOf(mcproc.NewRegistrar(router, nil))
}

func serversOf(registrar *mcproc.Registrar) func(context.Context) *mcp.Server {
	return func(ctx context.Context) *mcp.Server {
		server := mcp.NewServer(identity, nil)
		check(registrar.Register(server, ctx))
		return server
	}
}

func oursShared(n int) http.Handler { return mcproc.NewHandler(ours(n)(context.Background()), asJSON) }

// oursRebuilt registers every tool for each request, behind the SDK's own handler.
func oursRebuilt(n int) http.Handler {
	newServer := ours(n)
	return sdkHandler(func() *mcp.Server { return newServer(context.Background()) })
}

func oursPerRequest(n int) http.Handler { return serverPerRequest(ours(n)) }

func serverPerRequest(newServer func(context.Context) *mcp.Server) http.Handler {
	forRequest := func(r *http.Request) (*mcp.Server, error) { return newServer(r.Context()), nil }
	return mcproc.NewPerRequestHandler(forRequest, asJSON)
}

func typed[In, Out any](handler func(context.Context, In) (Out, error)) mcp.ToolHandlerFor[In, Out] {
	return func(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, Out, error) {
		out, err := handler(ctx, in)
		return nil, out, err
	}
}

func addTool(n int) func() *mcp.Server {
	cache := mcp.NewSchemaCache()
	return func() *mcp.Server {
		server := mcp.NewServer(identity, &mcp.ServerOptions{SchemaCache: cache})
		mcp.AddTool(server, &mcp.Tool{Name: "store"}, typed(store))
		for i := range n - 1 {
			mcp.AddTool(server, &mcp.Tool{Name: toolName(i), Description: description}, typed(search))
		}
		return server
	}
}

func mcpGo(n int) http.Handler {
	server := peerserver.NewMCPServer("bench", "1", peerserver.WithInputSchemaValidation())
	storeTool := peer.NewTool("store", peer.WithInputSchema[table](), peer.WithOutputSchema[count]())
	server.AddTool(storeTool, structured(store))
	for i := range n - 1 {
		searchTool := peer.NewTool(toolName(i),
			peer.WithDescription(description), peer.WithInputSchema[query](), peer.WithOutputSchema[table]())
		server.AddTool(searchTool, structured(search))
	}
	return peerserver.NewStreamableHTTPServer(server, peerserver.WithStateLess(true))
}

func structured[In, Out any](handler func(context.Context, In) (Out, error)) peerserver.ToolHandlerFunc {
	return peer.NewStructuredToolHandler(func(ctx context.Context, _ peer.CallToolRequest, in In) (Out, error) {
		return handler(ctx, in)
	})
}
