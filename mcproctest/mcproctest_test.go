package mcproctest_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

// spy keeps the failures of a test that is meant to fail.
type spy struct {
	testing.TB
	failures string
}

func (s *spy) Errorf(format string, args ...any) { s.failures += fmt.Sprintf(format, args...) }
func (s *spy) Fatalf(format string, args ...any) { s.Errorf(format, args...); runtime.Goexit() }

func wantFailure(t *testing.T, want string, test func(testing.TB)) {
	t.Helper()
	s := &spy{TB: t}
	var running sync.WaitGroup
	running.Go(func() { test(s) })
	if running.Wait(); !strings.Contains(s.failures, want) {
		t.Errorf("want a failure with:\n%s\ngot:\n%s", want, s.failures)
	}
}

func returning[Out any](out Out, opts ...mcproc.Option) mcproc.Node {
	return mcproc.NewProcedure(func(context.Context, struct{}) (Out, error) { return out, nil }, opts...)
}

func connect(t testing.TB, router mcproc.Router, opts *mcproctest.Options) *mcp.ClientSession {
	return mcproctest.Connect(t, mcproc.NewRegistrar(router, nil), opts)
}

func expect[Out any](t *testing.T, session *mcp.ClientSession, tool string, want Out) {
	t.Helper()
	if got, err := mcproctest.Call[Out](t, session, tool, nil); err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: got %v, %v; want %v", tool, got, err, want)
	}
}

func TestCallGivesTheSameOutputInBothEras(t *testing.T) {
	type sum struct {
		Result int `json:"result"`
	}
	for _, version := range []string{mcproctest.Legacy, mcproctest.Modern} {
		session := connect(t, mcproc.Router{
			"big": returning([]int64{1<<53 + 1}), "sum": returning(sum{1}), "text": returning(`{"a":1}`), "any": returning[any](2), "none": returning(struct{}{}),
			"file": returning(mcproc.File{Name: "a b.txt", MIMEType: "text/plain", Body: strings.NewReader("abc")}),
		}, &mcproctest.Options{ProtocolVersion: version})
		expect(t, session, "big", []int64{1<<53 + 1})
		expect(t, session, "sum", sum{1})
		expect(t, session, "text", `{"a":1}`)
		expect(t, session, "any", 2)
		expect(t, session, "none", struct{}{})
		if _, err := mcproctest.Call[sum](t, session, "sum", sum{}); !strings.Contains(fmt.Sprint(err), "result: unknown key") {
			t.Errorf("an error does not print its issues: %v", err)
		}
		file, err := mcproctest.Call[mcproc.File](t, session, "file", nil)
		if content, _ := io.ReadAll(file.Body); err != nil || file.Name != "a b.txt" || string(content) != "abc" {
			t.Errorf("got %v, %q, %v", file, content, err)
		}
	}
}

func TestWhatFailsATest(t *testing.T) {
	router := mcproc.Router{
		"liar": returning(2, mcproc.Schema{Output: json.RawMessage(`{"type":"integer","maximum":1}`)}, mcproc.Validation{Output: new(false)}),
		"asks": returning("", mcproc.Confirm{Message: "Sure?"}),
		"text": returning("a"),
	}
	calling := func(tool string) func(testing.TB) {
		return func(t testing.TB) {
			_, _ = mcproctest.Call[int](t, connect(t, router, &mcproctest.Options{Answers: map[string]any{}}), tool, nil)
		}
	}
	wantFailure(t, "does not fit the advertised schema: the input must be at most 1, got 2", calling("liar"))
	wantFailure(t, `no answer to the question "Sure?"`, calling("asks"))
	wantFailure(t, "cannot unmarshal string", calling("text"))
	wantFailure(t, "the node is nil", func(t testing.TB) { connect(t, mcproc.Router{"a": nil}, nil) })
}

func catalog(summary string) mcproc.Router {
	type in struct {
		ID int `json:"id" validate:"min=1"`
	}
	get := func(context.Context, in) (string, error) { return "", nil }
	return mcproc.Router{
		"note":  mcproc.NewProcedure(get, mcproc.Meta{Description: summary}, mcproc.Tool{}, mcproc.Prompt{}, mcproc.Resource{URITemplate: "note://{id}"}),
		"index": returning("", mcproc.Resource{URI: "note://index"}),
	}
}

// The file is as the first release wrote it. Never regenerate it.
func TestGoldenReadsFormat1(t *testing.T) {
	t.Setenv("MCPROCTEST_UPDATE", "0")
	mcproctest.Golden(t, connect(t, catalog("A note"), nil), "testdata/format1.json")
}

func TestGoldenUpdatesAndShowsDifferences(t *testing.T) {
	file := filepath.Join(t.TempDir(), "new", "catalog.json")
	against := func(router mcproc.Router) func(testing.TB) {
		return func(t testing.TB) { mcproctest.Golden(t, connect(t, router, nil), file) }
	}
	t.Setenv("MCPROCTEST_UPDATE", "0")
	wantFailure(t, "MCPROCTEST_UPDATE=1", against(catalog("old")))
	t.Setenv("MCPROCTEST_UPDATE", "1")
	against(catalog("old"))(t)
	t.Setenv("MCPROCTEST_UPDATE", "0")

	changed := catalog("new")
	delete(changed, "index")
	wantFailure(t, `- tools.note.description: "old"
+ tools.note.description: "new"
- resources.note://index: {`, against(changed))

	written, err := os.ReadFile(file)
	rewrite := func(old, replacement string) {
		if err != nil || os.WriteFile(file, []byte(strings.ReplaceAll(string(written), old, replacement)), 0o600) != nil {
			t.Fatal("cannot rewrite the file", err)
		}
	}
	rewrite("\n", "\r\n")
	against(catalog("old"))(t)
	rewrite(`"format": 1`, `"format": 2`)
	wantFailure(t, "has format 2", against(catalog("old")))
}
