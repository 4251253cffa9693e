package mcproc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/args"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/schemadoc"
)

// Tool exposes a procedure as an MCP tool, and overrides what is derived from
// its [Meta]. On a group it gives defaults, and exposes nothing.
type Tool struct {
	_ [0]func()

	// Name must match [A-Za-z0-9_.-]{1,128}.
	Name        string
	Title       string
	Description string
	Icons       []mcp.Icon

	// The hints merge one by one, and an explicit false wins over the method.
	// Write new(true).
	ReadOnly, Destructive, Idempotent, OpenWorld *bool

	// OutputSchema set to false advertises no output schema, which lets a nil
	// pointer stand for no result.
	OutputSchema *bool
	// WireMeta is the tool's _meta. It merges key by key.
	WireMeta mcp.Meta
}

func (t Tool) apply(c *config) error {
	c.ownTool = true
	override(&c.tool.Name, t.Name)
	override(&c.tool.Title, t.Title)
	override(&c.tool.Description, t.Description)
	overrideList(&c.tool.Icons, cloneIcons(t.Icons))
	overrideFlag(&c.tool.ReadOnly, t.ReadOnly)
	overrideFlag(&c.tool.Destructive, t.Destructive)
	overrideFlag(&c.tool.Idempotent, t.Idempotent)
	overrideFlag(&c.tool.OpenWorld, t.OpenWorld)
	overrideFlag(&c.tool.OutputSchema, t.OutputSchema)
	if len(t.WireMeta) > 0 {
		merged := mcp.Meta{}
		maps.Copy(merged, c.tool.WireMeta)
		maps.Copy(merged, t.WireMeta)
		c.tool.WireMeta = merged
	}
	return nil
}

// resultKey holds a result that is not an object, for older clients.
const resultKey = "result"

// tool is an endpoint as a tool.
type tool struct {
	*Endpoint
	definition mcp.Tool // without its schemas

	input        json.RawMessage
	output       json.RawMessage // nil if none is advertised
	legacyOutput json.RawMessage // set if older clients get the output wrapped

	wrapsInput  bool
	usesHeaders bool // its schema has x-mcp-header
}

func (l *loader) loadTool(e *Endpoint) {
	t := &tool{Endpoint: e, definition: mcp.Tool{Icons: e.tool.Icons, Annotations: e.hints()}}
	def := &t.definition
	def.Name, def.Title, def.Description = e.label(e.tool.Name, e.tool.Title, e.tool.Description)
	l.claimName(e, "tool name", def.Name, "Tool.Name")
	var err error
	if def.Meta, err = plainMeta(e.tool.WireMeta); err != nil {
		l.fail(e, fmt.Errorf("Tool.WireMeta is not JSON: %w", err))
	}
	r := e.reflected()
	if len(r.mistakes) > 0 {
		return
	}
	t.input, t.wrapsInput = e.argumentsSchema(), !r.decoder.TakesObject()
	if wanted := e.tool.OutputSchema; (wanted == nil || *wanted) && !r.holdsFiles {
		t.output = r.output
	}
	if t.output != nil && !schemadoc.IsObject(t.output) {
		t.legacyOutput = schemadoc.Wrap(t.output, resultKey, true, false)
	}
	t.usesHeaders = bytes.Contains(t.input, []byte(`"x-mcp-header"`))
	if t.usesHeaders && len(e.visible) > 0 {
		l.fail(e, errors.New("Visible cannot hide a tool with x-mcp-header, since the SDK checks those headers first; remove one of them"))
	}
	l.fail(e, t.vet())
	l.tools, l.toolsByName[def.Name] = append(l.tools, t), t
}

// argumentsSchema returns the input's schema as an object of arguments.
func (e *Endpoint) argumentsSchema() json.RawMessage {
	r := e.reflected()
	if r.decoder.TakesObject() {
		return r.input
	}
	return schemadoc.Wrap(r.input, args.WrapperKey, !r.decoder.Optional(), !isSet(e.validation.IgnoreUnknown))
}

func (e *Endpoint) hints() *mcp.ToolAnnotations {
	t := e.tool
	if t.ReadOnly == nil && e.meta.reads() {
		t.ReadOnly = new(true)
	}
	if t.Idempotent == nil && e.meta.isIdempotent() {
		t.Idempotent = new(true)
	}
	if t.ReadOnly == nil && t.Idempotent == nil && t.Destructive == nil && t.OpenWorld == nil {
		return nil
	}
	return &mcp.ToolAnnotations{
		ReadOnlyHint: isSet(t.ReadOnly), IdempotentHint: isSet(t.Idempotent),
		DestructiveHint: t.Destructive, OpenWorldHint: t.OpenWorld,
	}
}

// vet has the SDK inspect the real definition, once, so that no later AddTool
// can panic.
func (t *tool) vet() error {
	def := t.definition
	def.InputSchema = t.input
	if t.output != nil {
		def.OutputSchema = t.output
	}
	if err := safe.Do(func() error { scratchServer().AddTool(&def, nil); return nil }); err != nil {
		return fmt.Errorf("the SDK refuses the tool: %w", err)
	}
	return nil
}

func (g *registration) callTool(ctx context.Context, t *tool, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call := Call{Kind: KindTool, Name: t.definition.Name, Input: request.Params.Arguments, needsEvent: t.output != nil}
	if t.wrapsInput {
		call.wrapped = true
		call.Input, call.unwrapError = t.reflected().decoder.Unwrap(call.Input)
	}
	renderer := toolRenderer{tool: t, limit: g.opts.MaxResultBytes, modern: isModern(request)}
	result, err := serve(ctx, g.newExchange(ctx, request, t.Endpoint), call, reply[*mcp.CallToolResult]{
		render:  renderer.render,
		summary: summarize,
		question: func(requests mcp.InputRequestMap, state string) *mcp.CallToolResult {
			return &mcp.CallToolResult{InputRequests: requests, RequestState: state}
		},
	})
	switch {
	case err == nil:
		return result, nil
	case t.hides(err):
		return nil, unknownFeature("tool", request.Params.Name)
	case asProtocolError(err) != nil:
		return nil, err
	}
	_, data := t.errorWithin(g.opts.MaxResultBytes, err)
	// No structured content: clients check that against the schema even on errors.
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: string(data)}}}, nil
}

// unknownFeature is the SDK's own reply to a name that it does not have.
func unknownFeature(what, name string) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("unknown %s %q", what, name)}
}
