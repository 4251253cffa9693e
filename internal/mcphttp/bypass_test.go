package mcphttp

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// answering returns the SDK's handler for a server whose one tool gives result.
func answering(result *mcp.CallToolResult, asJSON bool, middleware ...mcp.Middleware) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	server.AddReceivingMiddleware(middleware...)
	server.AddTool(&mcp.Tool{Name: "a", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) { return new(*result), nil })
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: asJSON})
}

func toolCall(ctx context.Context, accept string) *http.Request {
	const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a"}}`
	r := httptest.NewRequestWithContext(ctx, http.MethodPost, "/", strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", accept)
	return r
}

// exchange returns the body of a reply, and whether its bulk went around the SDK.
func exchange(handler http.Handler, r *http.Request) (body string, bypassed bool) {
	w := httptest.NewRecorder()
	Serve(w, r, func(reply *Reply, r *http.Request) {
		ServeStateless(handler, reply, r)
		bypassed = reply.bulk.Load() != nil
	})
	return w.Body.String(), bypassed
}

var longText = strings.Repeat("a \"quote\", a \\, <b>&, \n\r\t\x00\x7f, é😀, \u2028\u2029 and data: ", 10)

func resultOf(text string, structured any, more ...mcp.Content) *mcp.CallToolResult {
	first := &mcp.TextContent{Text: text, Meta: mcp.Meta{"k": "v"}}
	return &mcp.CallToolResult{Content: append([]mcp.Content{first}, more...), StructuredContent: structured}
}

func TestABypassedResultHasTheSDKsOwnBytes(t *testing.T) {
	for name, test := range map[string]struct {
		result   *mcp.CallToolResult
		bypassed bool
	}{
		"text alone":      {resultOf(longText, nil), true},
		"more content":    {resultOf(longText, json.RawMessage(`[]`), &mcp.TextContent{Text: longText}), true},
		"loose JSON":      {resultOf(longText, json.RawMessage("{ \"a\":\n1.0e1, \"a\": \"\\u0041<\u2028\\ud800\" }\n")), true},
		"a Go value":      {resultOf(longText, map[string]int{"a": 1}), true},
		"many chunks":     {resultOf(strings.Repeat(longText, 500), json.RawMessage(`null`)), true},
		"a short text":    {resultOf("short", json.RawMessage(`{}`)), false},
		"JSON that fails": {resultOf(longText, json.RawMessage(`{"a":1},"isError":true`)), false},
	} {
		t.Run(name, func(t *testing.T) {
			for _, asJSON := range []bool{true, false} {
				for _, accept := range []string{usualAccept, "application/json", "text/event-stream"} {
					want, _ := exchange(answering(test.result, asJSON), toolCall(t.Context(), accept))
					got, bypassed := exchange(answering(test.result, asJSON, Bypass), toolCall(t.Context(), accept))
					wantEqual(t, got, want)
					wantEqual(t, bypassed, test.bypassed)
				}
			}
		})
	}
}

func TestBadUTF8InABypassedTextIsReplaced(t *testing.T) {
	got, _ := exchange(answering(resultOf("\xff"+longText, nil), true, Bypass), toolCall(t.Context(), usualAccept))
	wantEqual(t, strings.Contains(got, "\"text\":\"\ufffda "), true)
}

func TestNoMiddlewareSeesAMarker(t *testing.T) {
	var seen string
	outer := func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, request)
			seen = result.(*mcp.CallToolResult).Content[0].(*mcp.TextContent).Text
			return result, err
		}
	}
	_, bypassed := exchange(answering(resultOf(longText, nil), true, outer, Bypass), toolCall(t.Context(), usualAccept))
	wantEqual(t, seen, longText)
	wantEqual(t, bypassed, false)
}

func TestAResultIsNotTakenIntoTheReplyOfAnotherRequest(t *testing.T) {
	inner := answering(resultOf(longText, nil), true, Bypass)
	innerReply := httptest.NewRecorder()
	relaying := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		inner.ServeHTTP(innerReply, toolCall(r.Context(), usualAccept))
	})
	_, bypassed := exchange(relaying, toolCall(t.Context(), usualAccept))
	wantEqual(t, bypassed, false)
	wantEqual(t, strings.Contains(innerReply.Body.String(), "a \\\"quote"), true)
}

func TestMarkersAreReplacedInEitherOrder(t *testing.T) {
	var reply Reply
	reply.bulk.Store(&bulk{text: []byte(`"T"`), structured: []byte(`{}`)})
	message := "[" + string(structuredMarker) + "," + string(quotedTextMarker) + "]"
	wantEqual(t, string(reply.withBulk([]byte(message))), `[{},"T"]`)
}

func TestACallThatAToolRelaysWithItsOwnHeaderGetsNoMarker(t *testing.T) {
	inner := answering(resultOf(longText, nil), true, Bypass)
	innerReply := httptest.NewRecorder()
	relaying := func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			relayed := toolCall(ctx, usualAccept)
			relayed.Header = request.GetExtra().Header
			inner.ServeHTTP(innerReply, relayed)
			return next(ctx, method, request)
		}
	}
	outer := answering(resultOf("outer "+longText, nil), true, Bypass, relaying)
	body, _ := exchange(outer, toolCall(t.Context(), usualAccept))
	wantEqual(t, strings.Contains(body, `"text":"outer a \"quote`), true)
	wantEqual(t, strings.Contains(innerReply.Body.String(), `"text":"a \"quote`), true)
}

func TestOnlyTheOuterOfTwoBypassesTakesAResult(t *testing.T) {
	result := resultOf(longText, json.RawMessage(`{"a":1}`))
	want, _ := exchange(answering(result, true), toolCall(t.Context(), usualAccept))
	got, bypassed := exchange(answering(result, true, Bypass, Bypass), toolCall(t.Context(), usualAccept))
	wantEqual(t, got, want)
	wantEqual(t, bypassed, true)
}
