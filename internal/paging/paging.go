// Package paging filters the SDK's paged lists so that the gaps do not show.
package paging

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Page is some items, and the cursor of the rest if there are any.
type Page[T any] struct {
	Items []T
	Next  string
}

// Filter returns the page that the server would have sent in place of first if
// it held only the items that keep accepts. key names an item as the SDK does.
func Filter[T any](ctx context.Context, first Page[T], fetch func(cursor string) (Page[T], error),
	keep func(T) bool, key func(T) string,
) (Page[T], error) {
	size := max(len(first.Items), 1) // a page with a cursor is a full one
	kept := make([]T, 0, len(first.Items))
	for page := first; ; {
		for _, item := range page.Items {
			if !keep(item) {
				continue
			}
			if len(kept) == size {
				next, err := cursorAfter(ctx, key(kept[size-1]))
				return Page[T]{kept, next}, err
			}
			kept = append(kept, item)
		}
		if page.Next == "" {
			return Page[T]{Items: kept}, nil
		}
		var err error
		if page, err = fetch(page.Next); err != nil {
			return Page[T]{}, err
		}
	}
}

// cursorAfter has the SDK write its own cursor for a name. The format is
// private, and an imitation could be told from the real thing.
func cursorAfter(ctx context.Context, name string) (string, error) {
	server := mcp.NewServer(&mcp.Implementation{Name: "cursor"}, &mcp.ServerOptions{PageSize: 1})
	server.AddPrompt(&mcp.Prompt{Name: name}, nil)
	server.AddPrompt(&mcp.Prompt{Name: name + "~"}, nil)
	var handle mcp.MethodHandler
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		handle = next
		return next
	})
	transport, _ := mcp.NewInMemoryTransports()
	session, err := server.Connect(ctx, transport, nil)
	if err != nil {
		return "", err
	}
	defer session.Close()
	result, err := handle(ctx, "prompts/list", &mcp.ListPromptsRequest{Session: session})
	if err != nil {
		return "", err
	}
	return result.(*mcp.ListPromptsResult).NextCursor, nil
}
