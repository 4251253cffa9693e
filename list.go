package mcproc

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/paging"
	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/sdk"
)

// privateScope keeps a shared cache from handing one user's reply to another.
const privateScope = "private"

// A list is one of the four kinds of list: R is its result, and T an item.
type list[R, T any] struct {
	method  string
	request func(from mcp.Request, cursor string) mcp.Request
	fields  func(*R) listFields[T]
	// identify returns the SDK's key for an item, and its endpoint if it is ours.
	identify func(*registration, T) (string, *Endpoint)
	// omits reports whether an item is listed for nobody. It may be nil.
	omits func(*registration, T) bool
}

// listFields are the fields that all list results have, under different names.
type listFields[T any] struct {
	items *[]T
	next  *string
	cache *mcp.Cacheable
	meta  *mcp.Meta
}

// serve returns the page that the caller may see. Its items are a new slice.
func (l list[R, T]) serve(ctx context.Context, reg *registration, request mcp.Request) (*R, error) {
	// A client that connects during Register must not get half of the features,
	// or placeholders for their schemas.
	reg.filling.Wait()
	caller, err := reg.callerContext(ctx, request, nil)
	if err != nil {
		return nil, reg.listError(ctx, err)
	}
	result, err := l.fetch(ctx, reg, request)
	if err != nil {
		return nil, err
	}
	fields := l.fields(result)
	page := paging.Page[T]{Items: slices.Clone(*fields.items), Next: *fields.next}
	if reg.catalog.guarded || reg.catalog.search != nil {
		page, err = l.pages(ctx, reg, request).Filter(page, func(item T) bool {
			if l.omits != nil && l.omits(reg, item) {
				return false
			}
			_, e := l.identify(reg, item)
			return e == nil || e.listedFor(caller, l.method == "tools/list")
		})
		if err != nil {
			return nil, err
		}
	}
	if tools, ok := any(page.Items).([]*mcp.Tool); ok {
		sdk.ExpectListing(tools)
	}
	*fields.items = page.Items
	*fields.next = page.Next
	*fields.meta = maps.Clone(*fields.meta) // the SDK writes into it
	fields.cache.CacheScope = privateScope
	return result, nil
}

// fetch returns a copy of a page from the server's earlier handlers.
func (l list[R, T]) fetch(ctx context.Context, reg *registration, request mcp.Request) (*R, error) {
	result, err := reg.next(ctx, l.method, request)
	if err != nil {
		return nil, err
	}
	page, _ := any(result).(*R)
	if page == nil {
		return nil, reg.listError(ctx, fmt.Errorf("mcproc: middleware answered %s with a %T", l.method, result))
	}
	return new(*page), nil
}

// pages returns the whole list, as the sender of from would get it unfiltered.
func (l list[R, T]) pages(ctx context.Context, reg *registration, from mcp.Request) paging.List[T] {
	return paging.List[T]{
		Fetch: func(cursor string) (paging.Page[T], error) {
			result, err := l.fetch(ctx, reg, l.request(from, cursor))
			if err != nil {
				return paging.Page[T]{}, err
			}
			fields := l.fields(result)
			return paging.Page[T]{Items: *fields.items, Next: *fields.next}, nil
		},
		CursorAfter: func(item T) (string, error) {
			key, _ := l.identify(reg, item)
			return sdk.CursorAfter(ctx, key)
		},
	}
}

// wasRemoved reports whether the server no longer has a feature. The SDK does not
// say when one is removed, so this asks for its list. If middleware refuses the
// list, nothing says that the feature is gone.
func (l list[R, T]) wasRemoved(ctx context.Context, reg *registration, from mcp.Request, key string) bool {
	for item, err := range l.pages(ctx, reg, from).All() {
		if err != nil {
			return false
		}
		if itemKey, _ := l.identify(reg, item); itemKey == key {
			return false
		}
	}
	return true
}

// withParams returns another request from the sender of from.
func withParams[P mcp.Params](from mcp.Request, params P) *mcp.ServerRequest[P] {
	session, _ := from.GetSession().(*mcp.ServerSession)
	params.SetMeta(metaOf(from))
	return &mcp.ServerRequest[P]{Session: session, Params: params, Extra: from.GetExtra(), ID: from.GetID()}
}

var toolList = list[mcp.ListToolsResult, *mcp.Tool]{
	method: "tools/list",
	request: func(from mcp.Request, cursor string) mcp.Request {
		return withParams(from, &mcp.ListToolsParams{Cursor: cursor})
	},
	fields: func(r *mcp.ListToolsResult) listFields[*mcp.Tool] {
		return listFields[*mcp.Tool]{&r.Tools, &r.NextCursor, &r.Cacheable, &r.Meta}
	},
	identify: func(reg *registration, listed *mcp.Tool) (string, *Endpoint) {
		if t := reg.ownTool(listed); t != nil {
			return t.definition.Name, t.Endpoint
		}
		return listed.Name, nil
	},
	omits: func(reg *registration, listed *mcp.Tool) bool {
		t := reg.ownTool(listed)
		return t != nil && t.unlisted
	},
}

var resourceList = list[mcp.ListResourcesResult, *mcp.Resource]{
	method: "resources/list",
	request: func(from mcp.Request, cursor string) mcp.Request {
		return withParams(from, &mcp.ListResourcesParams{Cursor: cursor})
	},
	fields: func(r *mcp.ListResourcesResult) listFields[*mcp.Resource] {
		return listFields[*mcp.Resource]{&r.Resources, &r.NextCursor, &r.Cacheable, &r.Meta}
	},
	identify: func(reg *registration, listed *mcp.Resource) (string, *Endpoint) {
		return listed.URI, reg.catalog.fixed[listed.URI].endpoint()
	},
}

var templateList = list[mcp.ListResourceTemplatesResult, *mcp.ResourceTemplate]{
	method: "resources/templates/list",
	request: func(from mcp.Request, cursor string) mcp.Request {
		return withParams(from, &mcp.ListResourceTemplatesParams{Cursor: cursor})
	},
	fields: func(r *mcp.ListResourceTemplatesResult) listFields[*mcp.ResourceTemplate] {
		return listFields[*mcp.ResourceTemplate]{&r.ResourceTemplates, &r.NextCursor, &r.Cacheable, &r.Meta}
	},
	identify: func(reg *registration, listed *mcp.ResourceTemplate) (string, *Endpoint) {
		return listed.URITemplate, reg.catalog.templates[listed.URITemplate].endpoint()
	},
}

var promptList = list[mcp.ListPromptsResult, *mcp.Prompt]{
	method: "prompts/list",
	request: func(from mcp.Request, cursor string) mcp.Request {
		return withParams(from, &mcp.ListPromptsParams{Cursor: cursor})
	},
	fields: func(r *mcp.ListPromptsResult) listFields[*mcp.Prompt] {
		return listFields[*mcp.Prompt]{&r.Prompts, &r.NextCursor, &r.Cacheable, &r.Meta}
	},
	identify: func(reg *registration, listed *mcp.Prompt) (string, *Endpoint) {
		if p := reg.catalog.promptsByName[listed.Name]; p != nil {
			return listed.Name, p.Endpoint
		}
		return listed.Name, nil
	},
}

// ownTool returns the tool of ours that a listed definition stands for, or nil.
//
// Other middleware may have copied and edited the definition. A schema of ours
// says whose tool it is, also under another name. With none, the name decides: a
// stranger's tool may then be hidden with ours, but ours is never shown.
func (reg *registration) ownTool(listed *mcp.Tool) *tool {
	for _, schema := range [...]any{listed.InputSchema, listed.OutputSchema} {
		ours, ok := schema.(*sdk.Schema)
		if !ok {
			continue
		}
		filling, name := ours.Origin()
		if filling != &reg.filling {
			return nil // another registrar's
		}
		return reg.catalog.toolsByName[name]
	}
	return reg.catalog.toolsByName[listed.Name]
}

// listTools gives older clients the wrapped output schemas. One schema that is
// not an object makes them drop the whole list.
func (reg *registration) listTools(ctx context.Context, request mcp.Request) (mcp.Result, error) {
	result, err := toolList.serve(ctx, reg, request)
	if err != nil {
		return nil, err
	}
	if isModern(request) {
		return result, nil
	}
	for i, listed := range result.Tools {
		t := reg.ownTool(listed)
		if t != nil && t.legacyOutput != nil && needsWrapping(listed.OutputSchema) {
			result.Tools[i] = new(*listed)
			result.Tools[i].OutputSchema = slices.Clone(t.legacyOutput)
		}
	}
	return result, nil
}

// needsWrapping is false if other middleware has dropped a tool's output schema,
// or put an object in its place.
func needsWrapping(schema any) bool {
	if _, untouched := schema.(*sdk.Schema); untouched {
		return true
	}
	encoded, err := json.Marshal(schema)
	return schema != nil && err == nil && !schemadoc.IsObject(encoded)
}

// listPrompts marks the required arguments, which the SDK's own copy does not.
func (reg *registration) listPrompts(ctx context.Context, request mcp.Request) (mcp.Result, error) {
	result, err := promptList.serve(ctx, reg, request)
	if err != nil {
		return nil, err
	}
	for i, listed := range result.Prompts {
		if p := reg.catalog.promptsByName[listed.Name]; p != nil {
			result.Prompts[i] = copyPrompt(listed, p.required)
		}
	}
	return result, nil
}
