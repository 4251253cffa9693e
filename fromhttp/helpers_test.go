package fromhttp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

const secret = "s3cr3t"

var quiet = slog.New(slog.DiscardHandler)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantEqual[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func wantContains(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("missing %q in: %v", part, got)
		}
	}
}

// document returns an OpenAPI 3.0 document. paths are the members of that key.
func document(paths string) []byte {
	return []byte(`{"openapi":"3.0.3","info":{"title":"t","version":"1"},"paths":{` + paths + `},
		"components":{"securitySchemes":{
			"header":{"type":"apiKey","in":"header","name":"X-Api-Key"},
			"query":{"type":"apiKey","in":"query","name":"token"},
			"cookie":{"type":"apiKey","in":"cookie","name":"session"}}}}`)
}

// mirror answers with what it was asked, as text.
var mirror = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	parts := []string{r.Method, r.RequestURI, r.Header.Get("X-Tag"), r.Header.Get("Cookie"), string(body)}
	w.Header().Set("Content-Type", "text/plain")
	_, _ = io.WriteString(w, strings.Join(strings.Fields(strings.Join(parts, " ")), " "))
})

func connect(t *testing.T, root mcproc.Node) *mcp.ClientSession {
	t.Helper()
	return mcproctest.Connect(t, mcproc.NewRegistrar(root, &mcproc.RegistrarOptions{Logger: quiet}), nil)
}

func call(t *testing.T, session *mcp.ClientSession, tool, arguments string) *mcp.CallToolResult {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	must(t, err)
	return result
}

func text(result *mcp.CallToolResult) string {
	for _, content := range result.Content {
		if content, ok := content.(*mcp.TextContent); ok {
			return content.Text
		}
	}
	return ""
}

// outcome is a result's text, the first issue of bad input, or an error's code.
func outcome(result *mcp.CallToolResult) string {
	var failure struct {
		Code string
		Data struct{ Issues []mcproc.Issue }
	}
	_ = json.Unmarshal([]byte(text(result)), &failure) // other data leaves just the code
	switch {
	case !result.IsError:
		return text(result)
	case len(failure.Data.Issues) > 0:
		return failure.Data.Issues[0].Message
	}
	return failure.Code
}

func listed(t *testing.T, session *mcp.ClientSession) map[string]*mcp.Tool {
	t.Helper()
	tools := map[string]*mcp.Tool{}
	for tool, err := range session.Tools(context.Background(), nil) {
		must(t, err)
		tools[tool.Name] = tool
	}
	return tools
}
