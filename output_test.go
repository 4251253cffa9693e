package mcproc_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

const pngHeader = "\x89PNG\r\n\x1a\n"

func file(name, mimeType, content string) mcproc.File {
	return mcproc.File{Name: name, MIMEType: mimeType, Body: strings.NewReader(content)}
}

func events[E any](err error, values ...E) iter.Seq2[E, error] {
	return func(yield func(E, error) bool) {
		for _, value := range values {
			if !yield(value, nil) {
				return
			}
		}
		if err != nil {
			yield(*new(E), err)
		}
	}
}

type readableValue struct{ N int }

func (readableValue) Read([]byte) (int, error) { return 0, io.EOF }

func TestOutputs(t *testing.T) {
	type label string
	type report struct {
		Files []*mcproc.File `json:"report"`
	}
	typedReader := func(ctx context.Context, _ none) (io.Reader, error) {
		mcproc.ResponseHeader(ctx).Set("Content-Type", "text/csv")
		mcproc.ResponseHeader(ctx).Set("Content-Disposition", `attachment; filename="a.csv"`)
		return io.NopCloser(strings.NewReader("a,b")), nil
	}
	const empty = `[]`
	asText := func(text string) string { return `[{"type":"text","text":` + encode(text) + `}]` }
	for name, test := range map[string]struct {
		p                   func() mcproc.Node
		content, structured string
		schema              bool
	}{
		"nothing":      {func() mcproc.Node { return returning(none{}) }, empty, `null`, false},
		"string":       {func() mcproc.Node { return returning(`<"a">`) }, asText(`<"a">`), `"<\"a\">"`, true},
		"named string": {func() mcproc.Node { return returning(label("a")) }, asText("a"), `"a"`, true},
		"bytes":        {func() mcproc.Node { return returning([]byte("a")) }, asText(`"YQ=="`), `"YQ=="`, true},
		"nil slice":    {func() mcproc.Node { return returning([]int(nil)) }, asText("[]"), `[]`, true},
		"nil map":      {func() mcproc.Node { return returning(map[string]int(nil)) }, asText("{}"), `{}`, true},
		"type field":   {func() mcproc.Node { return returning(map[string]string{"type": "image"}) }, asText(`{"type":"image"}`), `{"type":"image"}`, true},
		"not a reader": {func() mcproc.Node { return returning(readableValue{1}) }, asText(`{"N":1}`), `{"N":1}`, true},
		"any value":    {func() mcproc.Node { return returning[any]([]int{1}) }, asText("[1]"), `[1]`, false},
		"any nil":      {func() mcproc.Node { return returning[any](nil) }, empty, `null`, false},
		"any stream":   {func() mcproc.Node { return returning[any](events(nil, 1, 2)) }, asText("2"), `2`, false},
		"optional nil": {func() mcproc.Node { return returning((*contact)(nil), mcproc.Tool{OutputSchema: new(false)}) }, empty, `null`, false},
		"nil file":     {func() mcproc.Node { return returning((*mcproc.File)(nil)) }, empty, `null`, false},
		"stream":       {func() mcproc.Node { return returning(events(nil, "a", "b")) }, asText("b"), `"b"`, true},
		"no events":    {func() mcproc.Node { return returning(events[any](nil)) }, empty, `null`, false},
		"sniffed image": {func() mcproc.Node { return returning(bytes.NewBufferString(pngHeader)) },
			`[{"type":"image","mimeType":"image/png","data":"iVBORw0KGgo="}]`, `null`, false},
		"audio in any": {func() mcproc.Node { return returning[any](new(file("a", "audio/wav", "a"))) },
			`[{"type":"audio","mimeType":"audio/wav","data":"YQ=="}]`, `null`, false},
		"awkward name": {func() mcproc.Node { return returning(file("../a b?#.json", "application/json", "{}")) },
			`[{"type":"resource","resource":{"uri":"file:///..%2Fa%20b%3F%23.json","mimeType":"application/json","text":"{}"}}]`, `null`, false},
		"text that is not UTF-8": {func() mcproc.Node { return returning(file("", "text/plain", "\xff")) },
			`[{"type":"resource","resource":{"uri":"file:///file","mimeType":"text/plain","blob":"/w=="}}]`, `null`, false},
		"typed reader": {func() mcproc.Node { return mcproc.NewProcedure(typedReader) },
			`[{"type":"resource","resource":{"uri":"file:///a.csv","mimeType":"text/csv","text":"a,b"}}]`, `null`, false},
		"files inside": {func() mcproc.Node { return returning(report{[]*mcproc.File{nil, new(file("q3.pdf", "", "a"))}}) },
			`[{"type":"text","text":"{\"report\":[null,{\"uri\":\"file:///report/1/q3.pdf\",\"name\":\"q3.pdf\",\"mimeType\":\"application/pdf\"}]}"},
			{"type":"resource","resource":{"uri":"file:///report/1/q3.pdf","mimeType":"application/pdf","blob":"YQ=="}}]`,
			`{"report":[null,{"uri":"file:///report/1/q3.pdf","name":"q3.pdf","mimeType":"application/pdf"}]}`, false},
		"raw": {func() mcproc.Node {
			return returning(&mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "a"}}, StructuredContent: []int{1}},
				mcproc.Schema{Output: json.RawMessage(`{"type":"array"}`)})
		}, asText("a"), `[1]`, true},
	} {
		t.Run(name, func(t *testing.T) {
			inBothEras(t, func(t *testing.T, era string) {
				session := only(t, era, test.p())
				result, schema, structured := call(t, session, "p", ""), tools(t, session)[0].OutputSchema, test.structured
				if era == legacy && structured != "null" && structured[0] != '{' {
					structured = `{"result":` + structured + `}`
				}
				wantJSON(t, result.Content, test.content)
				wantJSON(t, encode(result.StructuredContent), structured)
				if wantEqual(t, schema != nil, test.schema); schema != nil {
					must(t, fits(schema, structured))
				}
			})
		})
	}
}

func TestARawResultIsNotWrittenTo(t *testing.T) {
	shared := &mcp.CallToolResult{Meta: mcp.Meta{"a": 1}}
	call(t, only(t, modern, returning(shared)), "p", "")
	wantJSON(t, shared, `{"_meta":{"a":1},"content":null}`)
}

func TestNothingCannotFitASchema(t *testing.T) {
	for _, p := range []mcproc.Node{returning((*contact)(nil)), returning(events[int](nil)), returning(iter.Seq2[int, error](nil))} {
		var log logs
		result := call(t, serve(t, modern, mcproc.Router{"p": p}, &mcproc.RegistrarOptions{Logger: log.logger()}), "p", "")
		wantJSON(t, text(result), `{"defined":false,"code":"INTERNAL_SERVER_ERROR","message":"The tool ran, but returned nothing"}`)
		wantEqual(t, strings.Count(log.String(), "Tool{OutputSchema: new(false)}"), 1)
	}
}

// body counts what is done to it.
type body struct {
	io.Reader
	read, closed atomic.Int64
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	b.read.Add(int64(n))
	return n, err
}

func (b *body) Close() error { b.closed.Add(1); return nil }

type zeros struct{}

func (zeros) Read(p []byte) (int, error) { clear(p); return len(p), nil }

func TestBodiesAreClosedExactlyOnce(t *testing.T) {
	withError := func(v any) mcproc.Node {
		return mcproc.NewProcedure(func(context.Context, none) (any, error) { return v, errors.New("failed") })
	}
	dropSend := mcproc.Use(func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		call.Send = func(context.Context, any) error { panic("boom") }
		return next(ctx, call)
	})
	for name, p := range map[string]func(*body) mcproc.Node{
		"reader":               func(b *body) mcproc.Node { return returning[io.ReadCloser](b) },
		"twice in a value":     func(b *body) mcproc.Node { return returning([]mcproc.File{{Body: b}, {Body: b}}) },
		"with an error":        func(b *body) mcproc.Node { return withError(b) },
		"nested with an error": func(b *body) mcproc.Node { return withError(map[string]any{"a": []any{&mcproc.File{Body: b}}}) },
		"after a bad value":    func(b *body) mcproc.Node { return returning([]any{math.NaN(), mcproc.File{Body: b}}) },
		"an early event":       func(b *body) mcproc.Node { return returning(events(nil, mcproc.File{Body: b}, mcproc.File{})) },
		"a panic in Send":      func(b *body) mcproc.Node { return returning(b, dropSend) },
		"a failed read":        func(b *body) mcproc.Node { b.Reader = iotest.ErrReader(io.ErrUnexpectedEOF); return returning(b) },
		"too large":            func(b *body) mcproc.Node { b.Reader = zeros{}; return returning(b) },
	} {
		b := &body{Reader: strings.NewReader("a")}
		call(t, serve(t, modern, mcproc.Router{"p": p(b)}, &mcproc.RegistrarOptions{Logger: quiet, MaxResultBytes: 5000}), "p", "")
		if n := b.closed.Load(); n != 1 {
			t.Errorf("%s: closed %d times", name, n)
		}
	}
}

func TestCancellingUnblocksABody(t *testing.T) {
	reader, writer := io.Pipe()
	ctx, cancel := context.WithCancel(t.Context())
	session := only(t, modern, returning(reader))
	go func() { _, _ = session.CallTool(ctx, &mcp.CallToolParams{Name: "p"}) }()
	_, err := writer.Write([]byte("a"))
	must(t, err)
	cancel()
	for err == nil {
		_, err = writer.Write(nil)
	}
	wantEqual(t, err, io.ErrClosedPipe)
}

func TestResultsOverTheLimitAreRefusedWhole(t *testing.T) {
	const limit = 10_000
	endless := &body{Reader: zeros{}}
	session := serve(t, modern, mcproc.Router{
		"fits":    returning(strings.Repeat("a", 4000)),
		"escaped": returning(strings.Repeat("<", 4000)),
		"base64":  returning(file("a", "image/png", strings.Repeat("a", 9000))),
		"raw":     returning(&mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: strings.Repeat("a", limit)}}}),
		"endless": returning(box[mcproc.File]{mcproc.File{Body: endless}}),
	}, &mcproc.RegistrarOptions{MaxResultBytes: limit})
	wantEqual(t, call(t, session, "fits", "").IsError, false)
	for _, tool := range []string{"escaped", "base64", "raw", "endless"} {
		wantContains(t, text(call(t, session, tool, "")), "PAYLOAD_TOO_LARGE", "Narrow the call")
	}
	wantEqual(t, endless.read.Load(), limit+1)
}

func TestTheLimitIsExactWhateverMustBeEscaped(t *testing.T) {
	for _, unit := range []string{"a", `"`, "<", "\x01", "\u2028", "日"} {
		content := strings.Repeat(unit, 3000)
		for name, p := range map[string]func() mcproc.Node{
			"string": func() mcproc.Node { return returning(content) },
			"value":  func() mcproc.Node { return returning(box[string]{content}) },
			"file":   func() mcproc.Node { return returning(file("a", "text/plain", content)) },
			"nested": func() mcproc.Node { return returning(box[mcproc.File]{file(content, "text/plain", content)}) },
		} {
			within := func(limit int) *mcp.CallToolResult {
				return call(t, serve(t, legacy, mcproc.Router{"p": p()}, &mcproc.RegistrarOptions{MaxResultBytes: int64(limit)}), "p", "")
			}
			if size := len(encode(within(0))); within(size).IsError || !within(size-1).IsError {
				t.Errorf("%s of %q: the limit is not at %d bytes", name, unit, size)
			}
		}
	}
}

func TestAnErrorOverTheLimitIsRefusedWhole(t *testing.T) {
	sized := func(n int) mcproc.Node {
		return failing(&mcproc.Error{Code: mcproc.CodeConflict, Data: strings.Repeat("a", n)}, mcproc.Tool{}, mcproc.Prompt{})
	}
	session := serve(t, modern, mcproc.Router{"small": sized(50_000), "large": sized(2 << 20)}, &mcproc.RegistrarOptions{MaxResultBytes: 100})
	wantEqual(t, outcome(call(t, session, "small", "")), "CONFLICT")
	wantContains(t, text(call(t, session, "large", "")), `"PAYLOAD_TOO_LARGE"`, "failed with CONFLICT")
	_, err := session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "large"})
	wantContains(t, err, "failed with CONFLICT")
}

// progressOf calls the tool p, and returns the notifications that came before a
// later one sent by hand, since the SDK handles them in order.
func progressOf(t *testing.T, era string, p mcproc.Node, token any, afterwards func()) string {
	t.Helper()
	var mu sync.Mutex
	var seen []string
	flushed := make(chan none)
	server := register(t, newServer(nil), mcproc.Router{"p": p}, nil)
	session := dial(t, era, server, &mcp.ClientOptions{
		ElicitationHandler: accepting(nil),
		ProgressNotificationHandler: func(_ context.Context, n *mcp.ProgressNotificationClientRequest) {
			mu.Lock()
			defer mu.Unlock()
			if n.Params.ProgressToken == "flush" {
				close(flushed)
				return
			}
			seen = append(seen, fmt.Sprintf("%v/%v %s", n.Params.Progress, n.Params.Total, n.Params.Message))
		},
	})
	params := &mcp.CallToolParams{Name: "p"}
	if token != nil {
		params.SetProgressToken(token)
	}
	_, err := session.CallTool(t.Context(), params)
	must(t, err)
	afterwards()
	for serverSession := range server.Sessions() {
		must(t, serverSession.NotifyProgress(t.Context(), &mcp.ProgressNotificationParams{ProgressToken: "flush"}))
	}
	<-flushed
	return strings.Join(seen, ", ")
}

func TestProgress(t *testing.T) {
	inBothEras(t, func(t *testing.T, era string) {
		var leaked context.Context
		reports := mcproc.NewProcedure(func(ctx context.Context, _ none) (none, error) {
			for _, done := range []float64{0, 2, 1, 2, math.NaN(), 3} {
				mcproc.Progress(ctx, done, 3, "m")
			}
			leaked = context.WithoutCancel(ctx)
			return none{}, nil
		})
		late := func() { mcproc.Progress(leaked, 9, 9, "late") }
		wantEqual(t, progressOf(t, era, reports, 7, late), "0/3 m, 2/3 m, 3/3 m")
		wantEqual(t, progressOf(t, era, reports, nil, late), "")
		wantEqual(t, progressOf(t, era, returning(events(nil, contact{"a"}, contact{"b"})), "t", late), `1/0 {"email":"a"}, 2/0 {"email":"b"}`)
		wantEqual(t, progressOf(t, era, returning("no stream"), "t", late), "")
	})
}

func TestProgressKeepsRisingWhenTheSDKRunsAHandlerAgain(t *testing.T) {
	p := mcproc.NewProcedure(func(ctx context.Context, _ none) (none, error) {
		mcproc.Progress(ctx, 1, 2, "a")
		_, err := mcproc.Ask[none](ctx, "k", "Go on?")
		if err == nil {
			mcproc.Progress(ctx, 2, 2, "b")
		}
		return none{}, err
	})
	wantEqual(t, progressOf(t, legacy, p, "t", func() {}), "1/2 a, 2/2 b")
}
