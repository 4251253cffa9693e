package mcproc

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/paging"
)

// privateScope keeps a shared cache from handing one user's reply to another.
const privateScope = "private"

// listFields are the fields that all list results have, under different names.
type listFields[T any] struct {
	items *[]T
	next  *string
	cache *mcp.Cacheable
	meta  *mcp.Meta
}

// A list is one of the four kinds of list: R is its result, and T an item.
type list[R, T any] struct {
	method  string
	request func(from mcp.Request, cursor string) mcp.Request
	fields  func(*R) listFields[T]
	// identify returns the SDK's key for an item, and its endpoint if it is ours.
	identify func(*registration, T) (string, *Endpoint)
}

// fetch returns a copy of a page from the server's earlier handlers.
func (l list[R, T]) fetch(ctx context.Context, g *registration, request mcp.Request) (*R, error) {
	result, err := g.next(ctx, l.method, request)
	if err != nil {
		return nil, err
	}
	page, _ := any(result).(*R)
	if page == nil {
		return nil, g.listError(ctx, fmt.Errorf("mcproc: middleware answered %s with a %T", l.method, result))
	}
	return new(*page), nil
}

func (l list[R, T]) page(ctx context.Context, g *registration, from mcp.Request, cursor string) (paging.Page[T], error) {
	result, err := l.fetch(ctx, g, l.request(from, cursor))
	if err != nil {
		return paging.Page[T]{}, err
	}
	fields := l.fields(result)
	return paging.Page[T]{Items: *fields.items, Next: *fields.next}, nil
}

// serve returns the page that the caller may see. Its items are a new slice.
func (l list[R, T]) serve(ctx context.Context, g *registration, request mcp.Request) (*R, error) {
	caller, err := (&exchange{registration: g, request: request}).context(ctx)
	if err != nil {
		return nil, g.listError(ctx, err)
	}
	result, err := l.fetch(ctx, g, request)
	if err != nil {
		return nil, err
	}
	fields := l.fields(result)
	page := paging.Page[T]{Items: slices.Clone(*fields.items), Next: *fields.next}
	if g.catalog.guarded {
		page, err = paging.Filter(ctx, page,
			func(cursor string) (paging.Page[T], error) { return l.page(ctx, g, request, cursor) },
			func(item T) bool {
				_, e := l.identify(g, item)
				return e == nil || e.listedFor(caller)
			},
			func(item T) string {
				key, _ := l.identify(g, item)
				return key
			})
	}
	*fields.items, *fields.next, *fields.meta = page.Items, page.Next, maps.Clone(*fields.meta)
	fields.cache.CacheScope = privateScope
	return result, err
}

// has reports whether the server still has a feature. The SDK does not say when
// one is removed, so this asks for its list.
func (l list[R, T]) has(ctx context.Context, g *registration, from mcp.Request, key string) (bool, error) {
	for cursor := ""; ; {
		page, err := l.page(ctx, g, from, cursor)
		found := slices.ContainsFunc(page.Items, func(item T) bool {
			itemKey, _ := l.identify(g, item)
			return itemKey == key
		})
		if cursor = page.Next; found || cursor == "" {
			return found, err
		}
	}
}

func (g *registration) listError(ctx context.Context, err error) error {
	nobody := noEndpoint(g.opts.Logger)
	nobody.logFailure(ctx, Call{Kind: KindTool}, err)
	return nobody.protocolError(math.MaxInt64, err, "") // the limit is on calls, not lists
}

// sameCaller returns a request with other params from the sender of from.
func sameCaller[P mcp.Params](from mcp.Request, params P) *mcp.ServerRequest[P] {
	session, _ := from.GetSession().(*mcp.ServerSession)
	params.SetMeta(metaOf(from))
	return &mcp.ServerRequest[P]{Session: session, Params: params, Extra: from.GetExtra(), ID: from.GetID()}
}

var toolList = list[mcp.ListToolsResult, *mcp.Tool]{
	method: "tools/list",
	request: func(from mcp.Request, cursor string) mcp.Request {
		return sameCaller(from, &mcp.ListToolsParams{Cursor: cursor})
	},
	fields: func(r *mcp.ListToolsResult) listFields[*mcp.Tool] {
		return listFields[*mcp.Tool]{&r.Tools, &r.NextCursor, &r.Cacheable, &r.Meta}
	},
	identify: func(g *registration, listed *mcp.Tool) (string, *Endpoint) {
		if t := g.ownTool(listed.InputSchema); t != nil {
			return t.definition.Name, t.Endpoint
		}
		return listed.Name, nil
	},
}

var resourceList = list[mcp.ListResourcesResult, *mcp.Resource]{
	method: "resources/list",
	request: func(from mcp.Request, cursor string) mcp.Request {
		return sameCaller(from, &mcp.ListResourcesParams{Cursor: cursor})
	},
	fields: func(r *mcp.ListResourcesResult) listFields[*mcp.Resource] {
		return listFields[*mcp.Resource]{&r.Resources, &r.NextCursor, &r.Cacheable, &r.Meta}
	},
	identify: func(g *registration, listed *mcp.Resource) (string, *Endpoint) {
		return listed.URI, g.catalog.fixed[listed.URI].endpoint()
	},
}

var templateList = list[mcp.ListResourceTemplatesResult, *mcp.ResourceTemplate]{
	method: "resources/templates/list",
	request: func(from mcp.Request, cursor string) mcp.Request {
		return sameCaller(from, &mcp.ListResourceTemplatesParams{Cursor: cursor})
	},
	fields: func(r *mcp.ListResourceTemplatesResult) listFields[*mcp.ResourceTemplate] {
		return listFields[*mcp.ResourceTemplate]{&r.ResourceTemplates, &r.NextCursor, &r.Cacheable, &r.Meta}
	},
	identify: func(g *registration, listed *mcp.ResourceTemplate) (string, *Endpoint) {
		return listed.URITemplate, g.catalog.templates[listed.URITemplate].endpoint()
	},
}

var promptList = list[mcp.ListPromptsResult, *mcp.Prompt]{
	method: "prompts/list",
	request: func(from mcp.Request, cursor string) mcp.Request {
		return sameCaller(from, &mcp.ListPromptsParams{Cursor: cursor})
	},
	fields: func(r *mcp.ListPromptsResult) listFields[*mcp.Prompt] {
		return listFields[*mcp.Prompt]{&r.Prompts, &r.NextCursor, &r.Cacheable, &r.Meta}
	},
	identify: func(g *registration, listed *mcp.Prompt) (string, *Endpoint) {
		if p := g.catalog.promptsByName[listed.Name]; p != nil {
			return listed.Name, p.Endpoint
		}
		return listed.Name, nil
	},
}

// listTools gives older clients the wrapped output schemas. One schema that is
// not an object makes them drop the whole list.
func (g *registration) listTools(ctx context.Context, request mcp.Request) (mcp.Result, error) {
	g.filling.Wait()
	result, err := toolList.serve(ctx, g, request)
	if err != nil || isModern(request) {
		return result, err
	}
	for i, listed := range result.Tools {
		if t := g.ownTool(listed.OutputSchema); t != nil && t.legacyOutput != nil {
			result.Tools[i] = new(*listed)
			result.Tools[i].OutputSchema = slices.Clone(t.legacyOutput)
		}
	}
	return result, nil
}

func (g *registration) listPrompts(ctx context.Context, request mcp.Request) (mcp.Result, error) {
	result, err := promptList.serve(ctx, g, request)
	if err != nil {
		return nil, err
	}
	for i, listed := range result.Prompts {
		if p := g.catalog.promptsByName[listed.Name]; p != nil {
			result.Prompts[i] = copyPrompt(listed, p.required)
		}
	}
	return result, nil
}
