package mcproc

import (
	"bytes"
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/safe"
)

// serverTool is one server's own copy of a tool, so that what its middleware
// does to the definition reaches no other server.
type serverTool struct {
	*tool
	owner         *registration
	definition    mcp.Tool
	hints         mcp.ToolAnnotations
	input, output toolSchema
	typeChecked   atomic.Bool // AddTool has seen that the input is an object
}

// toolSchema is a schema as the SDK holds it. Lists know our tools by it, since
// other middleware may copy the mcp.Tool around it.
//
// AddTool encodes and decodes a schema several times, which would be most of the
// cost of a server for each request. The SDK vetted the real one at load, so
// while a server with no sessions is being filled it is shown a tiny stand-in: an
// object for the check of the type, and null for the rest.
type toolSchema struct {
	of       *serverTool
	document json.RawMessage
}

func (s *toolSchema) MarshalJSON() ([]byte, error) {
	switch {
	case !s.of.owner.standingIn.Load() || s.of.usesHeaders:
		return s.document, nil
	case s == &s.of.input && !s.of.typeChecked.Swap(true):
		return objectStandIn, nil
	}
	return nullStandIn, nil
}

var objectStandIn, nullStandIn = []byte(`{"type":"object"}`), []byte("null")

// sdkTakesStandIns guards against a later SDK that inspects schemas in another
// order. Registering is then slower, but still right.
var sdkTakesStandIns = sync.OnceValue(func() bool {
	g := &registration{}
	g.standingIn.Store(true)
	probe := &tool{definition: mcp.Tool{Name: "probe"}, output: nullStandIn}
	return safe.Do(func() error { g.addTools(scratchServer(), []*tool{probe}); return nil }) == nil
})

func scratchServer() *mcp.Server { return mcp.NewServer(&mcp.Implementation{Name: "scratch"}, nil) }

func (g *registration) addTools(server *mcp.Server, tools []*tool) {
	copies := make([]serverTool, len(tools))
	for i, t := range tools {
		own := &copies[i]
		*own = serverTool{tool: t, owner: g, definition: t.definition, input: toolSchema{own, t.input}, output: toolSchema{own, t.output}}
		def := &own.definition
		def.InputSchema, def.Icons, def.Meta = &own.input, cloneIcons(def.Icons), cloneObject(def.Meta)
		if t.output != nil {
			def.OutputSchema = &own.output
		}
		if hints := def.Annotations; hints != nil {
			own.hints, def.Annotations = *hints, &own.hints
			overrideFlag(&own.hints.DestructiveHint, hints.DestructiveHint)
			overrideFlag(&own.hints.OpenWorldHint, hints.OpenWorldHint)
		}
		server.AddTool(def, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return g.callTool(ctx, t, request)
		})
	}
}

// ownTool returns the tool that a listed schema belongs to, or nil.
func (g *registration) ownTool(schema any) *tool {
	if s, ok := schema.(*toolSchema); ok && s.of.owner == g {
		return s.of.tool
	}
	return nil
}

// plainMeta returns meta as plain JSON values, which cloneObject can copy.
func plainMeta(meta mcp.Meta) (plain mcp.Meta, err error) {
	defer safe.Recover(&err)
	data, err := json.Marshal(meta)
	if err != nil {
		return nil, err
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	err = dec.Decode(&plain)
	return plain, err
}

func cloneObject(object map[string]any) map[string]any {
	if object == nil {
		return nil
	}
	clone := make(map[string]any, len(object))
	for key, value := range object {
		clone[key] = cloneJSON(value)
	}
	return clone
}

func cloneJSON(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return cloneObject(value)
	case []any:
		clone := make([]any, len(value))
		for i, item := range value {
			clone[i] = cloneJSON(item)
		}
		return clone
	}
	return value
}
