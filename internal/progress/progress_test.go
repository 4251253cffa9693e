package progress_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/progress"
)

// requestWith returns a request that has a progress token, and what is sent for it.
func requestWith(t *testing.T, token any) (mcp.Request, *[]string) {
	t.Helper()
	sent := new([]string)
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	server.AddSendingMiddleware(func(mcp.MethodHandler) mcp.MethodHandler {
		return func(_ context.Context, _ string, request mcp.Request) (mcp.Result, error) {
			p := request.GetParams().(*mcp.ProgressNotificationParams)
			*sent = append(*sent, fmt.Sprintf("%v/%v%s", p.Progress, p.Total, p.Message))
			return nil, nil
		}
	})
	transport, _ := mcp.NewInMemoryTransports()
	session, err := server.Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return &mcp.CallToolRequest{Session: session, Params: &mcp.CallToolParamsRaw{Meta: mcp.Meta{"progressToken": token}}}, sent
}

func TestProgressOnlyRisesAndStopsAtTheEnd(t *testing.T) {
	request, sent := requestWith(t, "token")
	ctx := progress.AcrossRuns(t.Context(), request)
	first := progress.NewReporter(ctx, request)
	first.Report(t.Context(), 0, 4, " start")
	first.Report(t.Context(), 2, math.Inf(1), "")
	first.Report(t.Context(), 2, 4, "")
	first.Report(t.Context(), math.NaN(), 4, "")
	first.End()
	first.Report(t.Context(), 9, 9, "")

	second := progress.NewReporter(ctx, request)
	second.Report(t.Context(), 1, 4, "")
	second.Report(t.Context(), 3, -1, "")

	if want := []string{"0/4 start", "2/0", "3/0"}; !slices.Equal(*sent, want) {
		t.Errorf("got %q, want %q", *sent, want)
	}
}

func TestOnlyAStringOrANumberAsksForProgress(t *testing.T) {
	for _, test := range []struct {
		token any
		want  int
	}{{"a", 1}, {0.0, 1}, {nil, 0}, {true, 0}, {[]any{}, 0}, {map[string]any{}, 0}} {
		request, sent := requestWith(t, test.token)
		reporter := progress.NewReporter(t.Context(), request)
		reporter.Report(t.Context(), 1, 1, "")
		reporter.End()
		if len(*sent) != test.want {
			t.Errorf("%#v: got %q", test.token, *sent)
		}
	}
}
