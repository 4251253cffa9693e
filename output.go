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

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/media"
	"github.com/mcproc/mcproc/internal/shape"
)

// toolRenderer turns outputs into tool results for one client.
type toolRenderer struct {
	*tool
	limit  int64
	modern bool
}

func (t toolRenderer) render(ctx context.Context, v any, header http.Header) (*mcp.CallToolResult, error) {
	budget := &budget{ctx: ctx, limit: t.limit}
	if raw, ok := v.(mcp.CallToolResult); ok {
		v = &raw
	}
	if raw, ok := v.(*mcp.CallToolResult); ok && raw != nil {
		return t.renderRaw(raw, budget)
	}
	kind := t.kindOfValue(v)
	switch {
	case kind != OutputNone && kind != OutputFile:
		return t.renderValue(v, budget)
	case t.output != nil:
		return nil, returnedNothing()
	case kind == OutputNone:
		return &mcp.CallToolResult{Content: []mcp.Content{}}, nil
	}
	f, _ := t.AsFile(v, header)
	data, err := budget.read(f.Body)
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
	return result, budget.check(result, uri, f.MIMEType)
}

// fileStandIn is what a value holds in the place of a file.
type fileStandIn struct {
	URI      string `json:"uri"`
	Name     string `json:"name"`
	MIMEType string `json:"mimeType"`
}

func (t toolRenderer) renderValue(v any, budget *budget) (*mcp.CallToolResult, error) {
	text := &mcp.TextContent{}
	result := &mcp.CallToolResult{Content: []mcp.Content{text}}
	data, err := t.Marshal(v, func(path []string, f File) (any, error) {
		content, err := budget.read(f.Body)
		uri := fileURI(path, f.Name)
		result.Content = append(result.Content, &mcp.EmbeddedResource{Resource: resourceContents(uri, f.MIMEType, content)})
		return fileStandIn{uri, f.Name, f.MIMEType}, err
	})
	if err != nil {
		return nil, err
	}
	encoded := string(data)
	text.Text, _ = textOf(v, encoded)
	result.StructuredContent = t.structured(data)
	if len(result.Content) > 1 { // each file's URI and type stand a third time
		return result, budget.check(result, text.Text, encoded, encoded)
	}
	return result, budget.check(result, text.Text, encoded)
}

// renderRaw copies the result, since the SDK writes into it.
func (t toolRenderer) renderRaw(raw *mcp.CallToolResult, budget *budget) (*mcp.CallToolResult, error) {
	result := *raw
	result.Meta, result.Content = maps.Clone(raw.Meta), slices.Clone(raw.Content)
	switch {
	case slices.ContainsFunc(raw.Content, func(c mcp.Content) bool { return isNil(c) }):
		return nil, errors.New("mcproc: the result has nil content, which no client can read")
	case raw.StructuredContent != nil && !t.modern:
		data, err := json.Marshal(raw.StructuredContent)
		if err != nil {
			return nil, err
		}
		if t.legacyOutput != nil || data[0] != '{' {
			result.StructuredContent = t.structured(data)
		}
	}
	return &result, budget.measure(&result)
}

// structured wraps what an older client cannot take bare.
func (t toolRenderer) structured(data []byte) json.RawMessage {
	if t.modern || t.legacyOutput == nil && data[0] == '{' {
		return data
	}
	return slices.Concat([]byte(`{"`+resultKey+`":`), data, []byte("}"))
}

// textOf returns a Go string as itself, and any other value as its JSON.
func textOf(v any, data string) (text string, isString bool) {
	if data[0] == '"' && shape.Indirect(reflect.TypeOf(v)).Kind() == reflect.String {
		unquoted, _ := jsontext.AppendUnquote(nil, data) // bad UTF-8 is replaced, as in the JSON
		return string(unquoted), true
	}
	return data, false
}

// summarize words an event for a progress notification.
func summarize(result *mcp.CallToolResult) string {
	const longest = 1000
	if len(result.Content) > 0 {
		if text, ok := result.Content[0].(*mcp.TextContent); ok {
			return issue.Clip(text.Text, longest)
		}
	}
	return ""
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
