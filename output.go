package mcproc

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/budget"
	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/media"
	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/selection"
	"github.com/mcproc/mcproc/internal/shape"
	"github.com/mcproc/mcproc/internal/stall"
)

// toolRenderer turns outputs into tool results for one client.
type toolRenderer struct {
	*tool
	limit     int64
	modern    bool
	selection *selection.Selection // nil for all of the output
}

// uncutLimit returns the most that an output may take, if what is sent of it may take limit.
func (t *toolRenderer) uncutLimit(limit int64) int64 {
	if t.selection != nil {
		return max(limit, selectableBytes)
	}
	return limit
}

func (t *toolRenderer) render(ctx context.Context, v any, header http.Header) (*mcp.CallToolResult, error) {
	if raw := asRawResult(v); raw != nil {
		return t.renderRaw(ctx, raw)
	}
	kind := t.kindOfValue(v)
	if kind != OutputNone && kind != OutputFile {
		return t.renderValue(ctx, v)
	}
	if t.output != nil {
		return nil, returnedNothing()
	}
	if kind == OutputNone {
		return &mcp.CallToolResult{Content: []mcp.Content{}}, nil
	}
	f, _ := t.AsFile(stall.Within(ctx, v), header)
	return t.renderFile(ctx, f)
}

func asRawResult(v any) *mcp.CallToolResult {
	switch raw := v.(type) {
	case *mcp.CallToolResult:
		return raw
	case mcp.CallToolResult:
		return &raw
	}
	return nil
}

func (t *toolRenderer) renderFile(ctx context.Context, f File) (*mcp.CallToolResult, error) {
	room := budget.Budget{Limit: t.limit}
	data, err := room.Read(ctx, f.Body)
	if err != nil {
		return nil, err
	}
	uri := fileURI(nil, f.Name)
	var content mcp.Content
	switch {
	case media.Is(f.MIMEType, "image"):
		content = &mcp.ImageContent{Data: data, MIMEType: f.MIMEType}
	case media.Is(f.MIMEType, "audio"):
		content = &mcp.AudioContent{Data: data, MIMEType: f.MIMEType}
	default:
		content = &mcp.EmbeddedResource{Resource: resourceContents(uri, f.MIMEType, data)}
	}
	result := &mcp.CallToolResult{Content: []mcp.Content{content}}
	return result, room.Check(result, uri, f.MIMEType)
}

// fileReference is what a value holds in the place of a file. The file itself
// follows as content of its own, under the same URI.
type fileReference struct {
	URI      string `json:"uri"`
	Name     string `json:"name"`
	MIMEType string `json:"mimeType"`
}

func (t *toolRenderer) renderValue(ctx context.Context, v any) (*mcp.CallToolResult, error) {
	var trail *selection.Trail // it stays nil with no selection, to spare an allocation
	if t.selection != nil {
		trail = &selection.Trail{}
	}
	result, _, err := t.embedding(ctx, v, nil, trail)
	if err != nil {
		return nil, err
	}
	t.advise(result, t.selection.Advice(trail))
	return result, nil
}

// advise adds a text to a finished result, if there is room for it.
func (t *toolRenderer) advise(result *mcp.CallToolResult, advice string) {
	if advice == "" {
		return
	}
	plain := result.Content
	result.Content = append(plain, &mcp.TextContent{Text: advice})
	room := budget.Budget{Limit: t.limit}
	if room.Measure(result) != nil {
		result.Content = plain
	}
}

// embedding returns the result of a value, and the value's JSON. Its files are
// embedded under the path root.
func (t *toolRenderer) embedding(
	ctx context.Context, v any, root []string, trail *selection.Trail,
) (*mcp.CallToolResult, []byte, error) {
	room := budget.Budget{Limit: t.limit}
	text := &mcp.TextContent{}
	result := &mcp.CallToolResult{Content: []mcp.Content{text}}
	embed := func(path []string, f File) (any, error) {
		if !t.selection.Reaches(path) {
			return "", nil // it is cut away, so its body is not read
		}
		body, err := room.Read(ctx, f.Body)
		if err != nil {
			return nil, err
		}
		uri := fileURI(slices.Concat(root, path), f.Name)
		result.Content = append(result.Content, &mcp.EmbeddedResource{Resource: resourceContents(uri, f.MIMEType, body)})
		return fileReference{URI: uri, Name: f.Name, MIMEType: f.MIMEType}, nil
	}
	how := codec.Encoding{File: erasedFile(ctx, embed), Limit: t.uncutLimit(t.limit)}
	if t.isStructured() {
		how.Limit = t.uncutLimit(t.limit/2 + 1) // the value is sent twice
		how.Rounding = t.roundingWatcher()
	}
	data, err := t.marshal(v, how)
	if err != nil {
		return nil, nil, err
	}
	data, err = t.selection.Apply(data, trail)
	if err != nil {
		return nil, nil, err
	}
	encoded := string(data)
	text.Text, _ = textOf(v, encoded)
	var asStructured, forFiles string
	if t.isStructured() {
		result.StructuredContent = t.structured(data)
		asStructured = encoded
	}
	if len(result.Content) > 1 {
		forFiles = encoded // each file's URI and type stand once more
	}
	return result, data, room.Check(result, text.Text, asStructured, forFiles)
}

// renderRaw passes on a result that the handler built itself.
func (t *toolRenderer) renderRaw(ctx context.Context, raw *mcp.CallToolResult) (*mcp.CallToolResult, error) {
	if slices.ContainsFunc(raw.Content, func(c mcp.Content) bool { return isNil(c) }) {
		return nil, errors.New("mcproc: the result has nil content, which no client can read")
	}
	// A copy, since the SDK writes into a result.
	result := *raw
	result.Meta = maps.Clone(raw.Meta)
	result.Content = slices.Clone(raw.Content)

	room := budget.Budget{Limit: t.limit}
	var trail selection.Trail
	chosen := t.selection
	if raw.IsError {
		chosen = nil
	}
	selectInTexts(result.Content, chosen, &trail)

	data := json.RawMessage("null")
	if raw.StructuredContent != nil {
		// Left to the SDK, this would miss the conversions and show hidden fields.
		var err error
		data, err = t.marshalStructured(ctx, raw.StructuredContent, &room)
		if err != nil {
			return nil, err
		}
		selected, err := chosen.Apply(data, &trail)
		if err != nil {
			return nil, err
		}
		t.placeStructured(&result, selected)
	}
	asksForInput := raw.InputRequests != nil || raw.RequestState != ""
	if !raw.IsError && !asksForInput {
		if err := t.checkValue(ctx, data, t.uncutLimit(t.limit)); err != nil {
			return nil, err
		}
	}
	if err := t.finishRaw(&result, &room); err != nil {
		return nil, err
	}
	t.advise(&result, chosen.Advice(&trail))
	return &result, nil
}

// selectInTexts cuts each text that is JSON. A raw result repeats its structured content
// there, or has its value there alone.
func selectInTexts(contents []mcp.Content, chosen *selection.Selection, trail *selection.Trail) {
	if chosen == nil {
		return
	}
	for i, content := range contents {
		if !isJSONText(content) {
			continue
		}
		cut := *content.(*mcp.TextContent)
		selected, _ := chosen.Apply([]byte(cut.Text), trail) // it is valid
		cut.Text = string(selected)
		contents[i] = &cut
	}
}

func isJSONText(content mcp.Content) bool {
	text, ok := content.(*mcp.TextContent)
	return ok && json.Valid([]byte(text.Text))
}

// placeStructured puts the encoded structured content into a raw result. With
// Tool.Structured off it becomes a text, unless the handler has made one of it.
func (t *toolRenderer) placeStructured(result *mcp.CallToolResult, data []byte) {
	if t.isStructured() {
		result.StructuredContent = t.structured(data)
		return
	}
	result.StructuredContent = nil
	if !slices.ContainsFunc(result.Content, isJSONText) {
		result.Content = append(result.Content, &mcp.TextContent{Text: string(data)})
	}
}

// finishRaw makes the values in a result of the SDK, such as those in its _meta,
// travel like any output, and holds the result to its budget.
func (e *Endpoint) finishRaw(result any, room *budget.Budget) error {
	if err := e.wire.codec.Reshape(result, room.Limit); err != nil {
		return err
	}
	return room.Measure(result)
}

// marshalStructured encodes the structured content of a result that a handler
// built itself. Nil slices and maps stay null there, as the SDK writes them.
func (t *toolRenderer) marshalStructured(ctx context.Context, v any, room *budget.Budget) ([]byte, error) {
	read := func(_ []string, f any) (any, error) { return room.Read(ctx, stall.Reader(ctx, f.(File).body())) }
	return t.wire.codec.Marshal(t.wire.codec.Output, v, codec.Encoding{
		File:      read,
		NilAsNull: true,
		Limit:     t.uncutLimit(t.limit),
		Rounding:  t.roundingWatcher(),
	})
}

// structured wraps what an older client cannot take bare: anything but an object,
// and an object too if its schema had to be wrapped.
func (t *toolRenderer) structured(data []byte) json.RawMessage {
	if t.modern {
		return data
	}
	if t.legacyOutput == nil && data[0] == '{' {
		return data
	}
	return wrapped(data)
}

func wrapped(data []byte) json.RawMessage {
	return slices.Concat([]byte(`{"`+schemadoc.ResultKey+`":`), data, []byte("}"))
}

// textOf returns a Go string as itself, and any other value as its JSON.
func textOf(v any, data string) (text string, isString bool) {
	if data[0] == '"' && shape.Indirect(reflect.TypeOf(v)).Kind() == reflect.String {
		unquoted, _ := jsontext.AppendUnquote(nil, data) // bad UTF-8 is replaced, as in the JSON
		return string(unquoted), true
	}
	return data, false
}

// longestSummary is in characters.
const longestSummary = 1000

// summarize words an event for a progress notification.
func summarize(result *mcp.CallToolResult) string {
	if len(result.Content) == 0 {
		return ""
	}
	text, ok := result.Content[0].(*mcp.TextContent)
	if !ok {
		return ""
	}
	return issue.Clip(text.Text, longestSummary)
}

func resourceContents(uri, mimeType string, data []byte) *mcp.ResourceContents {
	if media.IsText(mimeType, data) {
		return &mcp.ResourceContents{URI: uri, MIMEType: mimeType, Text: string(data)}
	}
	return &mcp.ResourceContents{URI: uri, MIMEType: mimeType, Blob: data}
}

// fileURI escapes each part, so that no name can act as a path, query or parent.
func fileURI(path []string, name string) string {
	if name != "" || len(path) == 0 {
		path = append(slices.Clip(path), cmp.Or(name, "file"))
	}
	var uri strings.Builder
	uri.WriteString("file://")
	for _, part := range path {
		if part == "." || part == ".." {
			part = "_" + part
		}
		uri.WriteString("/" + url.PathEscape(part))
	}
	return uri.String()
}

func returnedNothing() error {
	return &Error{
		Code:    CodeInternal,
		Message: "The tool ran, but returned nothing",
		Err: errors.New("a nil output or an empty stream cannot fit the output schema; " +
			"return a value or an error, or make the output optional with Tool{OutputSchema: new(false)}"),
	}
}
