package mcproc

import (
	"bytes"
	"context"
	"encoding/json"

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
}

// toolSchema is a schema as the SDK holds it. Lists know our tools by it, since
// other middleware may copy the mcp.Tool around it.
//
// AddTool encodes and decodes a schema several times, which would be most of the
// cost of a server for each request. The SDK vetted the real one at load, so
// while a server with no sessions is being filled it is shown a tiny stand-in.
type toolSchema struct {
	of       *serverTool
	document json.RawMessage
}

func (s *toolSchema) MarshalJSON() ([]byte, error) {
	switch {
	case s.of.owner.settled.Load():
		return s.document, nil
	case s == &s.of.output:
		return []byte("true"), nil
	case s.of.usesHeaders:
		return s.document, nil
	}
	return []byte(`{"type":"object"}`), nil
}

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
