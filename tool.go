package mcproc

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/jsontree"
	"github.com/mcproc/mcproc/internal/portable"
	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/sdk"
	"github.com/mcproc/mcproc/internal/warning"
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
	// Structured set to false sends the result as text alone, with no output schema.
	// That is half the bytes, and JavaScript rounds no large integer in it.
	Structured *bool
	// MaxResultBytes takes the place of the registrar's, for this tool.
	MaxResultBytes int64
	// AppOnly asks hosts to keep the tool from the model, for an [App] alone to call.
	// It is not authorization: any client can call the tool.
	AppOnly *bool
	// WireMeta is the tool's _meta. It merges key by key, and so does its key "ui".
	WireMeta mcp.Meta
}

func (t Tool) apply(c *config) error {
	c.own.tool = true
	override(&c.tool.Name, t.Name)
	override(&c.tool.Title, t.Title)
	override(&c.tool.Description, t.Description)
	overrideList(&c.tool.Icons, cloneIcons(t.Icons))
	overrideFlag(&c.tool.ReadOnly, t.ReadOnly)
	overrideFlag(&c.tool.Destructive, t.Destructive)
	overrideFlag(&c.tool.Idempotent, t.Idempotent)
	overrideFlag(&c.tool.OpenWorld, t.OpenWorld)
	overrideFlag(&c.tool.OutputSchema, t.OutputSchema)
	overrideFlag(&c.tool.Structured, t.Structured)
	overrideFlag(&c.tool.AppOnly, t.AppOnly)
	override(&c.tool.MaxResultBytes, t.MaxResultBytes)
	c.tool.WireMeta = mergeMeta(c.tool.WireMeta, t.WireMeta)
	if t.MaxResultBytes < 0 {
		return fmt.Errorf("Tool.MaxResultBytes is %d; give a positive limit, or none", t.MaxResultBytes)
	}
	return nil
}

// tool is an endpoint as a tool.
type tool struct {
	*Endpoint
	definition mcp.Tool // without its schemas

	input        json.RawMessage
	output       json.RawMessage // nil if none is advertised
	legacyOutput json.RawMessage // set if older clients get the output wrapped

	wrapsInput  bool
	usesHeaders bool // its schema has x-mcp-header

	selector *selector      // nil unless it takes the argument of Select
	builtin  builtinHandler // nil for a tool of the user's

	unlisted       bool // it is found by a search
	searchPosition int  // its place in the search's index
}

// largeTool is the size of a tool's schemas, in bytes, that is warned of.
const largeTool = 32 << 10

// loadTool returns nil if e's types have mistakes. fix names the field that renames it.
func (l *loader) loadTool(e *Endpoint, fix string) *tool {
	called := label{e.tool.Name, e.tool.Title, e.tool.Description}.orFrom(e)
	l.claimName(e, "tool name", called.name, fix)
	meta, err := jsontree.Of(e.toolMeta(called.name))
	if err != nil {
		l.fail(e, fmt.Errorf("Tool.WireMeta is not JSON: %w", err))
	}
	if len(e.reflected().mistakes) > 0 {
		return nil
	}
	t := &tool{Endpoint: e, definition: mcp.Tool{
		Name:        called.name,
		Title:       called.title,
		Description: called.description,
		Icons:       e.tool.Icons,
		Annotations: hintsOf(e.tool, e.meta),
		Meta:        meta,
	}}
	l.fail(e, t.setSchemas())
	if called.description == "" {
		l.warn(e, warning.New("the tool has no description, which models choose by and some clients require; "+
			"set Meta.Description or Tool.Description"))
	}
	l.warn(e, portable.Warnings(t.input, e.schema.Input != nil)...)
	if size := len(t.input) + len(t.output); size > largeTool {
		l.warn(e, warning.New("the tool's schemas take %d KB of a model's context; "+
			"hide fields of Go types with Fields, or drop the output's with Tool.OutputSchema", size>>10))
	}
	l.fail(e, t.vet())
	l.tools = append(l.tools, t)
	l.toolsByName[called.name] = t
	return t
}

func (t *tool) setSchemas() (err error) {
	r := t.reflected()
	t.input = portable.ToolInput(argumentsSchema(t.Endpoint))
	t.wrapsInput = !r.decoder.TakesObject()
	t.usesHeaders = bytes.Contains(t.input, []byte(`"x-mcp-header"`))

	// A tool that polls may send a text in place of its output.
	if !isOff(t.tool.OutputSchema) && t.isStructured() && !t.task.polls() {
		t.output = t.resultSchema()
	}
	if t.selects {
		err = t.addSelect()
	}
	if t.output != nil && !schemadoc.IsObject(t.output) {
		t.legacyOutput = schemadoc.Wrap(t.output, schemadoc.ResultKey, true, false)
	}
	return err
}

// resultSchema describes what t sends, whether or not it is advertised. It may be nil.
func (t *tool) resultSchema() json.RawMessage {
	r := t.reflected()
	// The schema has a file as base64, and a tool sends a reference in its place.
	if r.holdsFiles || r.output == nil {
		return nil
	}
	schema := portable.ToolOutput(r.output)
	if t.collectsEvents() {
		return collectedSchema(schema)
	}
	return schema
}

func (t *tool) isStructured() bool { return !isOff(t.tool.Structured) }

// hintsOf returns nil if nothing is known of a tool's effects.
func hintsOf(t Tool, meta Meta) *mcp.ToolAnnotations {
	if t.ReadOnly == nil && meta.reads() {
		t.ReadOnly = new(true)
	}
	if t.Idempotent == nil && meta.isIdempotent() {
		t.Idempotent = new(true)
	}
	if cmp.Or(t.ReadOnly, t.Idempotent, t.Destructive, t.OpenWorld) == nil {
		return nil
	}
	return &mcp.ToolAnnotations{
		ReadOnlyHint:    isSet(t.ReadOnly),
		IdempotentHint:  isSet(t.Idempotent),
		DestructiveHint: t.Destructive,
		OpenWorldHint:   t.OpenWorld,
	}
}

func (t *tool) vet() error {
	if t.usesHeaders && t.canHide() {
		return errors.New("Visible cannot hide a tool with x-mcp-header, since the SDK checks those headers first; " +
			"remove one of them")
	}
	if t.collectsEvents() && t.OutputKind() == OutputMCP {
		return errors.New("Collect cannot gather results of the SDK; yield plain values, or remove Collect from this procedure")
	}
	if err := sdk.VetTool(t.definition, t.input, t.output, t.usesHeaders); err != nil {
		return fmt.Errorf("the SDK refuses the tool: %w", err)
	}
	return nil
}

// toolCopy is one server's own copy of a tool's definition, so that what its
// middleware does to it reaches no other server.
type toolCopy struct {
	definition    mcp.Tool
	hints         mcp.ToolAnnotations
	input, output sdk.Schema
}

func (c *toolCopy) fill(t *tool, filling *sdk.Filling) {
	c.definition = t.definition
	c.definition.Icons = cloneIcons(t.definition.Icons)
	c.definition.Meta = jsontree.Clone(t.definition.Meta)
	if hints := t.definition.Annotations; hints != nil {
		c.hints = *hints
		overrideFlag(&c.hints.DestructiveHint, hints.DestructiveHint)
		overrideFlag(&c.hints.OpenWorldHint, hints.OpenWorldHint)
		c.definition.Annotations = &c.hints
	}
	c.input.SetInput(filling, t.definition.Name, t.input, t.usesHeaders)
	c.definition.InputSchema = &c.input
	if t.output != nil {
		c.output.SetOutput(filling, t.definition.Name, t.output)
		c.definition.OutputSchema = &c.output
	}
}

func (reg *registration) addTools(server *mcp.Server, tools []*tool) {
	copies := make([]toolCopy, len(tools)) // one allocation, as this may run for each request
	for i, t := range tools {
		copies[i].fill(t, &reg.filling)
		server.AddTool(&copies[i].definition, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return reg.callTool(ctx, t, request)
		})
	}
}
