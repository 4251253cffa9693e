package mcproc

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/expect"
	"github.com/mcproc/mcproc/internal/progress"
	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/uribind"
	"github.com/mcproc/mcproc/internal/warning"
)

// learnKinds works out which variables of r's template are lists or maps.
func (r *resource) learnKinds() []warning.Warning {
	if r.template == nil {
		return nil
	}
	schema := argumentsSchema(r.Endpoint)
	fields := schemadoc.Parse(schema).Properties()
	arguments := expect.Root(schema)
	r.kinds = map[string]uribind.Kind{}
	for _, variable := range r.template.Variables {
		switch field := arguments.Key(variable); {
		case fields.Get(variable) == nil:
			r.kinds[variable] = uribind.Rest // the input itself is a map
		case field.Only("array"):
			r.kinds[variable] = uribind.List
		case field.Only("object"):
			r.kinds[variable] = uribind.Map
		}
	}
	open := r.template.OpenVariables(r.kinds)
	if len(open) > 1 && r.kinds[open[0]] == uribind.Map {
		return []warning.Warning{warning.New("the URI variables %s could each take any key of the query, "+
			"and the first gets them all; keep the * on only one", strings.Join(open, " and "))}
	}
	return nil
}

// fixedAt returns the resource whose fixed URI is uri, in any spelling, or nil.
func (c *catalog) fixedAt(uri string) *resource {
	if r := c.fixed[uri]; r != nil {
		return r
	}
	return c.fixedByNormal[uribind.Normal(uri)]
}

// respell returns uri as the SDK needs it to find the best of c's resources.
func (c *catalog) respell(uri string) string {
	if !uribind.HasOtherSpellings(uri) {
		return uri
	}
	for r := range c.resourcesAt(uri) {
		if r.template == nil {
			return r.definition.URI
		}
		return r.template.Respell(uri)
	}
	return uri
}

// spelling is a read whose URI the SDK may not know as one of ours.
type spelling struct {
	asked, respelled string
	arrived          atomic.Bool // at one of the registration's resources
}

type spellingKey struct{ reg *registration }

// readAnySpelling lets "r%C3%A9sum%C3%A9" find "résumé", and the reverse. The SDK
// compares bytes, so if it finds nothing it is asked again, in the resource's own
// spelling. That way the read still passes all the server's middleware.
func (reg *registration) readAnySpelling(
	ctx context.Context, method string, request *mcp.ReadResourceRequest,
) (mcp.Result, error) {
	ctx = progress.AcrossRuns(ctx, request)
	if request.Params == nil {
		return reg.next(ctx, method, request) // the SDK refuses it
	}
	asked := request.Params.URI
	respelled := reg.catalog.respell(asked)
	if respelled == asked {
		return reg.next(ctx, method, request)
	}

	read := &spelling{asked: asked, respelled: respelled}
	ctx = context.WithValue(ctx, spellingKey{reg}, read)
	result, firstErr := reg.next(ctx, method, request)
	if read.arrived.Load() || !errors.Is(firstErr, mcp.ResourceNotFoundError(asked)) {
		return result, firstErr
	}

	again := *request
	again.Params = new(*request.Params)
	again.Params.URI = respelled
	result, err := reg.next(ctx, method, &again)
	if err != nil && !read.arrived.Load() {
		return nil, firstErr // which names the caller's own URI
	}
	return result, err
}

// asAsked returns a read that has arrived, with its URI as the caller spelled it.
func (reg *registration) asAsked(ctx context.Context, request *mcp.ReadResourceRequest) *mcp.ReadResourceRequest {
	read, ok := ctx.Value(spellingKey{reg}).(*spelling)
	if !ok {
		return request
	}
	read.arrived.Store(true)
	if request.Params.URI != read.respelled {
		return request
	}
	original := *request
	original.Params = new(*request.Params)
	original.Params.URI = read.asked
	return &original
}
