package mcproc

import (
	"bytes"
	"cmp"
	"context"
	"encoding"
	"encoding/json"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// readResource serves a URI for which the SDK picked chosen. It picks templates
// by byte order, so a better or a visible one may have been passed over.
func (g *registration) readResource(ctx context.Context, chosen *resource, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	uri := request.Params.URI
	for r, params := range g.catalog.matches(chosen, uri) {
		if r != chosen {
			// If middleware refuses the list, nothing says that r was removed.
			if present, err := templateList.has(ctx, g, request, r.definition.URITemplate); !present && err == nil {
				continue
			}
		}
		renderer := resourceRenderer{resource: r, uri: uri, limit: g.opts.MaxResultBytes}
		call := Call{Kind: KindResource, Name: uri, Params: params}
		result, err := serve(ctx, g.newExchange(ctx, request, r.Endpoint), call, reply[*mcp.ReadResourceResult]{
			render: renderer.render,
			question: func(requests mcp.InputRequestMap, state string) *mcp.ReadResourceResult {
				return &mcp.ReadResourceResult{InputRequests: requests, RequestState: state}
			},
		})
		if err == nil {
			result.CacheScope = cmp.Or(result.CacheScope, privateScope)
			return result, nil
		}
		if !r.hides(err) {
			return nil, r.protocolError(g.opts.MaxResultBytes, err, uri)
		}
	}
	return nil, mcp.ResourceNotFoundError(uri)
}

// matches yields the resources that could serve uri, the best first.
func (c *catalog) matches(chosen *resource, uri string) iter.Seq2[*resource, url.Values] {
	return func(yield func(*resource, url.Values) bool) {
		if chosen.template == nil && !yield(chosen, nil) {
			return
		}
		for _, r := range c.ranked {
			params, ok := r.template.Bind(uri, func(name string) bool { return slices.Contains(r.lists, name) })
			if ok && !yield(r, params) {
				return
			}
		}
	}
}

// resourceRenderer turns outputs into the contents of one URI. It always sets the
// MIME type, or the SDK would fill in that of the template it picked.
type resourceRenderer struct {
	*resource
	uri   string
	limit int64
}

func (r resourceRenderer) render(ctx context.Context, v any, header http.Header) (*mcp.ReadResourceResult, error) {
	budget := &budget{ctx: ctx, limit: r.limit}
	if isNil(v) {
		return nil, NewError(CodeNotFound, "Resource not found")
	}
	if raw, ok := v.(*mcp.ReadResourceResult); ok {
		result := r.copyRaw(raw)
		return result, budget.measure(result)
	}
	if isBytes(reflect.TypeOf(v)) {
		v = File{Body: bytes.NewReader(reflect.ValueOf(v).Bytes())}
	}
	var contents *mcp.ResourceContents
	if f, ok := r.untypedFile(v, header); ok {
		f.MIMEType = cmp.Or(f.MIMEType, r.Endpoint.resource.MIMEType)
		f = f.typed()
		data, err := budget.read(f.Body)
		if err != nil {
			return nil, err
		}
		contents = resourceContents(r.uri, f.MIMEType, data)
	} else {
		data, err := r.Marshal(v, func(_ []string, f File) (any, error) { return budget.read(f.Body) })
		if err != nil {
			return nil, err
		}
		text, isString := textOf(v, string(data))
		contents = &mcp.ResourceContents{URI: r.uri, MIMEType: r.textType(isString), Text: text}
	}
	result := &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}}
	return result, budget.check(result, contents.Text, contents.URI, contents.MIMEType)
}

func (r resourceRenderer) textType(isString bool) string {
	if isString {
		return cmp.Or(r.Endpoint.resource.MIMEType, "text/plain")
	}
	return cmp.Or(r.Endpoint.resource.MIMEType, "application/json")
}

// copyRaw copies what the SDK writes into.
func (r resourceRenderer) copyRaw(raw *mcp.ReadResourceResult) *mcp.ReadResourceResult {
	result := *raw
	result.Meta, result.Contents = maps.Clone(raw.Meta), []*mcp.ResourceContents{}
	for _, original := range raw.Contents {
		if original == nil {
			continue
		}
		contents, usual := *original, "text/plain"
		if contents.Blob != nil {
			usual = "application/octet-stream"
		}
		contents.MIMEType = cmp.Or(contents.MIMEType, r.definition.MIMEType, usual)
		result.Contents = append(result.Contents, &contents)
	}
	return &result
}

// isBytes is false for json.RawMessage, net.IP and their like.
func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem() == reflect.TypeFor[byte]() &&
		!t.Implements(reflect.TypeFor[json.Marshaler]()) && !t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}
