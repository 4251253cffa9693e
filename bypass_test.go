package mcproc_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

// The handlers show the SDK a marker for a large result, and a placeholder for a schema.
// These tests check that nobody else is shown one.

type letter struct {
	Body string `json:"body"`
}

var awkwardLetter = letter{Body: strings.Repeat("\"a\" \\ <b>& \r\n\ndata: \x00 é😀 \u2028", 2000)}

// letterRouter has a tool that reports progress, and then returns its input.
func letterRouter() mcproc.Router {
	return mcproc.Router{"p": mcproc.NewProcedure(func(ctx context.Context, in letter) (letter, error) {
		mcproc.Progress(ctx, 1, 2, "half way")
		return in, nil
	})}
}

func wantLetter(t *testing.T, result *mcp.CallToolResult) {
	t.Helper()
	want := encode(awkwardLetter)
	if !sameJSON(text(result), want) {
		t.Errorf("the text is %.100s", text(result))
	}
	if structured := encode(result.StructuredContent); !sameJSON(structured, want) {
		t.Errorf("the structured content is %.100s", structured)
	}
}

func sendLetter(t *testing.T, session *mcp.ClientSession) {
	t.Helper()
	params := &mcp.CallToolParams{Name: "p", Arguments: awkwardLetter}
	params.SetProgressToken("letter")
	result, err := session.CallTool(t.Context(), params)
	must(t, err)
	wantLetter(t, result)
}

func TestALargeResultArrivesWhole(t *testing.T) {
	eachHandler(t, letterRouter(), nil, func(t *testing.T, build func(*mcproc.HandlerOptions) http.Handler) {
		inBothEras(t, func(t *testing.T, era string) {
			for _, asJSON := range []bool{false, true} {
				url := listen(t, build(&mcproc.HandlerOptions{JSONResponse: asJSON}))
				sendLetter(t, dialHTTP(t, era, url, &identity{}, nil))
			}
		})
	})
}

// witness is middleware that sends on what it sees. It runs each call twice, as one
// that retries may.
func witness(results chan<- *mcp.CallToolResult, schemas chan<- string) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, request)
			switch seen := result.(type) {
			case *mcp.CallToolResult:
				results <- seen
				return next(ctx, method, request)
			case *mcp.ListToolsResult:
				schemas <- encode(seen.Tools[0].InputSchema)
			}
			return result, err
		}
	}
}

func TestMiddlewareSeesTheTrueResultAndSchema(t *testing.T) {
	// Each adds the middleware as late as it can.
	for name, build := range map[string]func(*mcp.Server, mcp.Middleware) http.Handler{
		"stateless": func(server *mcp.Server, middleware mcp.Middleware) http.Handler {
			handler := mcproc.NewHandler(server, nil)
			server.AddReceivingMiddleware(middleware)
			return handler
		},
		"sessions": func(server *mcp.Server, middleware mcp.Middleware) http.Handler {
			handler := mcproc.NewSessionHandler(server, 0, nil)
			server.AddReceivingMiddleware(middleware)
			return handler
		},
		"between two handlers": func(server *mcp.Server, middleware mcp.Middleware) http.Handler {
			mcproc.NewHandler(server, nil)
			server.AddReceivingMiddleware(middleware)
			return mcproc.NewHandler(server, nil)
		},
		"per request": func(_ *mcp.Server, middleware mcp.Middleware) http.Handler {
			registrar := newRegistrar(letterRouter(), nil)
			return mcproc.NewPerRequestHandler(func(r *http.Request) (*mcp.Server, error) {
				server := newServer(nil)
				err := registrar.Register(server, r.Context())
				server.AddReceivingMiddleware(middleware)
				return server, err
			}, nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBothEras(t, func(t *testing.T, era string) {
				results := make(chan *mcp.CallToolResult, 1)
				schemas := make(chan string, 1)
				handler := build(register(t, newServer(nil), letterRouter(), nil), witness(results, schemas))
				session := dialHTTP(t, era, listen(t, handler), &identity{}, nil)

				tools(t, session)
				wantContains(t, <-schemas, `"body":{"type":"string"}`)
				sendLetter(t, session)
				wantLetter(t, <-results)
			})
		})
	}
}
