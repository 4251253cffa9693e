package intercept_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/intercept"
)

// logOf returns what Log writes for one call of a handler that gives out and err.
func logOf(t *testing.T, call mcproc.Call, out any, err error) string {
	t.Helper()
	var log strings.Builder
	logged := mcproc.Use(intercept.Log(slog.New(slog.NewTextHandler(&log, nil))))
	p := mcproc.NewProcedure(func(context.Context, struct{}) (any, error) { return out, err }, logged)
	endpoints, loadErr := mcproc.Endpoints(t.Context(), mcproc.Router{"p": p})
	if loadErr != nil {
		t.Fatal(loadErr)
	}
	if got := endpoints[0].Invoke(t.Context(), call); (got == nil) != (err == nil) {
		t.Fatalf("the call gave %v", got)
	}
	return log.String()
}

func TestLogWarnsOfARawResultWithIsError(t *testing.T) {
	for _, test := range []struct {
		out         any
		level, code string
	}{
		{&mcp.CallToolResult{IsError: true}, "WARN", "TOOL_ERROR"},
		{mcp.CallToolResult{IsError: true}, "WARN", "TOOL_ERROR"},
		{&mcp.CallToolResult{}, "INFO", "OK"},
		{(*mcp.CallToolResult)(nil), "INFO", "OK"},
	} {
		got := logOf(t, mcproc.Call{Kind: mcproc.KindTool}, test.out, nil)
		if !strings.Contains(got, "level="+test.level) || !strings.Contains(got, "code="+test.code) {
			t.Errorf("%+v gave %s", test.out, got)
		}
	}
}

func TestLogClipsACallersText(t *testing.T) {
	long := strings.Repeat("a", 1<<20)
	failure := &mcproc.Error{Code: mcproc.Code(long), Status: 400, Message: long}
	got := logOf(t, mcproc.Call{Kind: "queue", Name: long}, nil, failure)
	if len(got) > 1000 || !strings.Contains(got, "name=aaa") {
		t.Errorf("the record has %d bytes: %.1000s", len(got), got)
	}
}
