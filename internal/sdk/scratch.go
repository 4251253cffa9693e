package sdk

import (
	"context"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The SDK keeps some of its rules to itself. This file asks a throwaway server
// for the answer, where an imitation could drift from the real thing.

func newScratchServer(opts *mcp.ServerOptions) *mcp.Server {
	return mcp.NewServer(&mcp.Implementation{Name: "scratch"}, opts)
}

// CursorAfter returns the SDK's own cursor for the page that follows a name. The
// format is private, and a cursor of our own would show that a list was filtered.
// If the SDK came to write none, the list would fail.
func CursorAfter(ctx context.Context, name string) (string, error) {
	server := newScratchServer(&mcp.ServerOptions{PageSize: 1})
	server.AddPrompt(&mcp.Prompt{Name: name}, nil)
	server.AddPrompt(&mcp.Prompt{Name: name + "~"}, nil) // so that a second page exists

	page, err := listDirectly[*mcp.ListPromptsResult](ctx, server, "prompts/list", &mcp.ListPromptsParams{})
	if err != nil {
		return "", err
	}
	if page.NextCursor == "" {
		return "", errors.New("mcproc: the SDK wrote no cursor for a full page")
	}
	return page.NextCursor, nil
}

// listDirectly calls a server's own handler, with no client and no handshake.
func listDirectly[R mcp.Result, P mcp.Params](ctx context.Context, server *mcp.Server, method string, params P) (R, error) {
	var none R
	var handle mcp.MethodHandler
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		handle = next
		return next
	})
	transport, _ := mcp.NewInMemoryTransports()
	session, err := server.Connect(ctx, transport, nil)
	if err != nil {
		return none, err
	}
	defer session.Close()

	result, err := handle(ctx, method, &mcp.ServerRequest[P]{Session: session, Params: params})
	if err != nil {
		return none, err
	}
	page, ok := result.(R)
	if !ok {
		return none, fmt.Errorf("mcproc: the SDK answered %s with a %T", method, result)
	}
	return page, nil
}
