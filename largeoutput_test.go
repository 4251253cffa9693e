package mcproc_test

import (
	"context"
	"encoding/json"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

// coldCost returns the bytes that work allocates when every pool is empty.
func coldCost(work func()) int64 {
	runtime.GC()
	runtime.GC()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int64(after.TotalAlloc - before.TotalAlloc)
}

type outputRow struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
}

func TestATooLargeResultIsRefusedCheaply(t *testing.T) {
	const limit = 2 << 20
	long := strings.Repeat("a", 3<<20)
	escapes := strings.Repeat("\x01", limit/2-100)
	rows := slices.Repeat([]outputRow{{1, "a name of some length"}}, 100_000)
	byName := map[string]outputRow{}
	for i, row := range rows {
		byName[strconv.Itoa(i)] = row
	}
	longContent := &mcp.TextContent{Text: long}
	values := map[string]any{
		"string": long, "escapes": escapes, "bytes": []byte(long), "list": rows, "map": byName,
		"key": map[string]int{long: 1}, "marshaler": json.RawMessage(`"` + long + `"`),
	}
	tools := map[string]any{
		"raw text":       &mcp.CallToolResult{Content: []mcp.Content{longContent}},
		"raw parts":      &mcp.CallToolResult{Content: slices.Repeat([]mcp.Content{&mcp.TextContent{Text: "some text"}}, 80_000)},
		"raw image":      &mcp.CallToolResult{Content: []mcp.Content{&mcp.ImageContent{Data: []byte(long)}}},
		"raw structured": &mcp.CallToolResult{StructuredContent: rows},
		"raw meta":       &mcp.CallToolResult{Meta: mcp.Meta{"rows": rows}},
	}
	resources := map[string]any{"raw": &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: long}}}}
	prompts := map[string]any{"string": long, "messages": []*mcp.PromptMessage{{Content: longContent}}}
	for name, value := range values {
		tools[name] = value
		resources[name] = value
	}

	refused := func(kind string, outputs map[string]any, option mcproc.Option, ask func(*mcp.ClientSession) any) {
		for name, output := range outputs {
			t.Run(kind+" "+name, func(t *testing.T) {
				session := serve(t, modern, mcproc.Router{"p": returning(output, option)},
					&mcproc.RegistrarOptions{MaxResultBytes: limit, Logger: quiet})
				var reply any
				cost := coldCost(func() { reply = ask(session) })
				wantContains(t, reply, strconv.Itoa(limit))
				if cost > limit*3/2 {
					t.Errorf("the refusal cost %d bytes", cost)
				}
			})
		}
	}
	callTool := func(session *mcp.ClientSession) any { return text(call(t, session, "p", "")) }
	refused("tool", tools, mcproc.Tool{}, callTool)
	refused("checked", values, mcproc.Schema{Output: json.RawMessage(`{}`)}, callTool)
	refused("resource", resources, mcproc.Resource{URI: "a://b"}, func(session *mcp.ClientSession) any {
		_, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "a://b"})
		return err
	})
	refused("prompt", prompts, mcproc.Prompt{}, func(session *mcp.ClientSession) any {
		_, err := session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "p"})
		return err
	})
}

func TestEncodingCostsInProportion(t *testing.T) {
	endpoints, err := mcproc.Endpoints(t.Context(), mcproc.Router{"p": returning([]outputRow{})})
	must(t, err)
	for _, count := range []int{20_000, 200_000} {
		rows := slices.Repeat([]outputRow{{1, "a name of some length"}}, count)
		var data []byte
		cost := coldCost(func() { data, err = endpoints[0].Marshal(rows, nil) })
		must(t, err)
		if cost > 3*int64(len(data)) {
			t.Errorf("%d bytes of JSON cost %d", len(data), cost)
		}
	}
}

type closeCounter struct{ closed *atomic.Int32 }

func (c closeCounter) Close() error {
	c.closed.Add(1)
	return nil
}

type readFunc func([]byte) (int, error)

func (r readFunc) Read(p []byte) (int, error) { return r(p) }

type privateReader struct{ inner io.Reader }

func (p privateReader) Read(data []byte) (int, error) { return p.inner.Read(data) }

// readableData is data that happens to have a Read method.
type readableData struct{ Title string }

func (readableData) Read([]byte) (int, error) { return 0, io.EOF }

func TestAReaderByValueIsAReader(t *testing.T) {
	var closed atomic.Int32
	body := func() io.Reader { return strings.NewReader("hello") }
	for name, reader := range map[string]any{
		"NopCloser":               io.NopCloser(body()),
		"NopCloser with no extra": io.NopCloser(io.LimitReader(body(), 9)),
		"function":                readFunc(body().Read),
		"private":                 privateReader{body()},
		"pair": struct {
			io.Reader
			io.Closer
		}{body(), closeCounter{&closed}},
	} {
		t.Run(name, func(t *testing.T) {
			wantContains(t, encode(call(t, only(t, modern, returning(reader)), "p", "").Content), `"text":"hello"`)
		})
	}
	wantEqual(t, closed.Load(), 1)
	wantEqual(t, text(call(t, only(t, modern, returning[any](readableData{"t"})), "p", "")), `{"Title":"t"}`)
}

func TestInvalidUTF8DoesNotReachTheWire(t *testing.T) {
	bad := json.RawMessage("{\"a\":\"x\xffy\",\"n\":1234567890123456789}")
	meta := mcp.Meta{"m": bad}
	content := &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "a://b", Meta: meta}}
	server := register(t, newServer(nil), mcproc.Router{
		"value":    returning(bad),
		"raw":      returning(&mcp.CallToolResult{Meta: meta, StructuredContent: bad, Content: []mcp.Content{content}}),
		"prompt":   returning([]*mcp.PromptMessage{{Content: content}}, mcproc.Prompt{}),
		"resource": returning(&mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{content.Resource}}, mcproc.Resource{URI: "a://b"}),
	}, nil)
	session := dial(t, legacy, server, nil)
	// A client would hide the fault, by mending what it decodes.
	var sent logs
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, request)
			_, _ = io.WriteString(&sent, encode(result))
			return result, err
		}
	})
	call(t, session, "value", "")
	call(t, session, "raw", "")
	_, err := session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "prompt"})
	must(t, err)
	_, err = session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "a://b"})
	must(t, err)

	wantEqual(t, utf8.ValidString(sent.String()), true)
	wantEqual(t, strings.Count(sent.String(), "{\"a\":\"x\ufffdy\",\"n\":1234567890123456789}"), 6)
	wantEqual(t, utf8.Valid(content.Resource.Meta["m"].(json.RawMessage)), false) // the handler's own is untouched
}

func TestAnIntegerThatJavaScriptRoundsIsWarnedOfOnce(t *testing.T) {
	var log logs
	router := mcproc.Router{"p": echo[[]outputRow](mcproc.Meta{Description: "Echoes."})}
	session := serve(t, modern, router, &mcproc.RegistrarOptions{Logger: log.logger()})
	call(t, session, "p", `{"input":[{"id":9007199254740992,"name":""}]}`)
	wantEqual(t, log.String(), "")
	for range 2 {
		wantContains(t, text(call(t, session, "p", `{"input":[{"id":1234567890123456789,"name":""}]}`)), "1234567890123456789")
	}
	wantEqual(t, strings.Count(log.String(), "level=WARN"), 1)
	wantContains(t, &log, "procedure=p", "field=[0].id", ",string", "Convert")
}
