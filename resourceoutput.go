package mcproc

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"net/http"
	"reflect"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/budget"
	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/jsontree"
)

// resourceRenderer turns outputs into the contents of one URI. It always sets the
// MIME type, or the SDK would fill in that of the template it picked.
type resourceRenderer struct {
	*resource
	uri   string
	limit int64
}

func (r resourceRenderer) render(ctx context.Context, v any, header http.Header) (*mcp.ReadResourceResult, error) {
	if isNil(v) {
		return nil, NewError(CodeNotFound, "Resource not found")
	}
	room := &budget.Budget{Limit: r.limit}
	if raw, ok := v.(*mcp.ReadResourceResult); ok {
		result := r.copyRaw(raw)
		return result, r.finishRaw(result, room)
	}
	if r.isBytes(reflect.TypeOf(v)) {
		content := reflect.ValueOf(v).Bytes()
		if int64(len(content)) > r.limit {
			return nil, budget.ErrExceeded
		}
		v = File{Body: bytes.NewReader(content)}
	}
	var contents *mcp.ResourceContents
	var err error
	if f, ok := r.untypedFile(v, header); ok {
		contents, err = r.fileContents(ctx, f, room)
	} else {
		contents, err = r.valueContents(ctx, v, room)
	}
	if err != nil {
		return nil, err
	}
	result := &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}}
	if r.definition.WireMeta != nil {
		contents.Meta = jsontree.Clone(r.definition.WireMeta)
		return result, room.Measure(result)
	}
	return result, room.Check(result, contents.Text, contents.URI, contents.MIMEType)
}

func (r resourceRenderer) fileContents(ctx context.Context, f File, room *budget.Budget) (*mcp.ResourceContents, error) {
	f.MIMEType = cmp.Or(f.MIMEType, r.statedMIMEType)
	f = f.typed(ctx)
	data, err := room.Read(ctx, f.Body)
	if err != nil {
		return nil, err
	}
	return resourceContents(r.uri, f.MIMEType, data), nil
}

func (r resourceRenderer) valueContents(ctx context.Context, v any, room *budget.Budget) (*mcp.ResourceContents, error) {
	read := func(_ []string, f File) (any, error) { return room.Read(ctx, f.Body) }
	data, err := r.marshal(v, codec.Encoding{File: erasedFile(ctx, read), Limit: r.limit})
	if err != nil {
		return nil, err
	}
	text, isString := textOf(v, string(data))
	usual := "application/json"
	if isString {
		usual = "text/plain"
	}
	return &mcp.ResourceContents{URI: r.uri, MIMEType: cmp.Or(r.statedMIMEType, usual), Text: text}, nil
}

// copyRaw copies what the SDK writes into.
func (r resourceRenderer) copyRaw(raw *mcp.ReadResourceResult) *mcp.ReadResourceResult {
	result := *raw
	result.Meta = maps.Clone(raw.Meta)
	result.Contents = []*mcp.ResourceContents{}
	for _, original := range raw.Contents {
		if original == nil {
			continue
		}
		usual := "text/plain"
		if original.Blob != nil {
			usual = "application/octet-stream"
		}
		contents := *original
		contents.MIMEType = cmp.Or(contents.MIMEType, r.definition.MIMEType, usual)
		contents.Meta = mergeMeta(jsontree.Clone(r.definition.WireMeta), contents.Meta)
		result.Contents = append(result.Contents, &contents)
	}
	return &result
}
