package mcphttp

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/sdk"
)

// The SDK checks and copies a tool's result once for each level of the message around it,
// which is half of the cost of a call. So the bulk of a result goes around the SDK. It is
// checked and encoded once, here. The SDK encodes the rest, with a marker in its place,
// and the Reply puts the two together. The client gets the same JSON either way.

// leastBulk is the length of text from which that pays.
const leastBulk = 256

// The markers are random and never sent, so no caller can write one into a message.
var (
	textMarker       = "text-" + rand.Text()
	quotedTextMarker = []byte(`"` + textMarker + `"`)
	structuredMarker = json.RawMessage(`"structured-` + rand.Text() + `"`)
)

// bulk is the JSON that the markers stand for.
type bulk struct {
	text       []byte
	structured []byte // empty if the SDK encodes that itself
}

// ServeStateless is [sdk.ServeStateless], and lets [Bypass] work for the request. Only
// without a session is a result sure to be written to the reply of its own request.
func ServeStateless(handler http.Handler, reply *Reply, r *http.Request) {
	reply.statelessHeader = r.Header
	sdk.ServeStateless(handler, reply, r)
}

// Bypass is middleware that takes the bulk of a tool's result around the SDK. It does
// nothing unless it is the outermost, as no other middleware may see a marker.
func Bypass(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		reply := From(ctx)
		if reply == nil || !reply.claim(request) {
			return next(ctx, method, request)
		}
		result, err := next(ctx, method, request)
		toolResult, _ := result.(*mcp.CallToolResult)
		if err != nil || !hasBulk(toolResult) || !sdk.IsOutermost() {
			return result, err
		}
		return reply.takeBulk(toolResult), nil
	}
}

// claim reports whether p is the reply to request, and does so only once. A tool may relay
// its call to another server with the same context and header, and that server's result
// is not written to p.
func (p *Reply) claim(request mcp.Request) bool {
	if !sdk.CameWith(request, p.statelessHeader) {
		return false
	}
	return p.claimed.CompareAndSwap(false, true)
}

func hasBulk(result *mcp.CallToolResult) bool {
	if result == nil || len(result.Content) == 0 {
		return false
	}
	text, _ := result.Content[0].(*mcp.TextContent)
	return text != nil && len(text.Text) >= leastBulk
}

// takeBulk keeps the bulk of a result, and returns a copy with markers.
func (p *Reply) takeBulk(result *mcp.CallToolResult) *mcp.CallToolResult {
	text := *result.Content[0].(*mcp.TextContent)
	structured, _ := result.StructuredContent.(json.RawMessage)
	taken, err := encodeBulk(text.Text, structured)
	if err != nil {
		return result // the SDK will report what is wrong with it
	}
	p.bulk.Store(taken)

	marked := *result
	text.Text = textMarker
	marked.Content = slices.Clone(result.Content)
	marked.Content[0] = &text
	if structured != nil {
		marked.StructuredContent = structuredMarker
	}
	return &marked
}

// likeEncodingJSON has the escapes of encoding/json, and lets pass what that does.
var likeEncodingJSON = []jsontext.Options{
	jsontext.EscapeForHTML(true),
	jsontext.EscapeForJS(true),
	jsontext.PreserveRawStrings(true),
	jsontext.AllowDuplicateNames(true),
	jsontext.AllowInvalidUTF8(true),
}

func encodeBulk(text string, structured json.RawMessage) (*bulk, error) {
	// The encoder writes straight into a buffer that has room, and wants a quarter to spare.
	size := len(text) + strings.Count(text, `"`) + len(structured)
	out := bytes.NewBuffer(make([]byte, 0, size+size/4+leastBulk))
	encoder := jsontext.NewEncoder(out, likeEncodingJSON...)

	if err := encoder.WriteToken(jsontext.String(text)); err != nil {
		return nil, err
	}
	if structured != nil {
		if err := encoder.WriteValue(jsontext.Value(structured)); err != nil {
			return nil, err
		}
	}
	// Each value ends with a newline, and has none inside.
	encodedText, rest, _ := bytes.Cut(out.Bytes(), []byte("\n"))
	return &bulk{text: encodedText, structured: bytes.TrimSuffix(rest, []byte("\n"))}, nil
}

// withBulk returns a message of the SDK's with its markers replaced.
func (p *Reply) withBulk(message []byte) []byte {
	taken := p.bulk.Load()
	if taken == nil {
		return message
	}
	head, rest, isResult := bytes.Cut(message, quotedTextMarker)
	if !isResult {
		return message
	}
	// The SDK writes the text first, but nothing promises that.
	if before, after, found := bytes.Cut(head, structuredMarker); found {
		return slices.Concat(before, taken.structured, after, taken.text, rest)
	}
	// With no second marker, middle is all the rest, and the parts after it are empty.
	middle, tail, _ := bytes.Cut(rest, structuredMarker)
	return slices.Concat(head, taken.text, middle, taken.structured, tail)
}
