package mcproc

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/sdk"
)

// This file has the three callers: the tools through which a model calls what it has found.

// toolClass is how much harm a tool may do. A caller takes its own class, and lower ones.
type toolClass int

const (
	classRead toolClass = iota
	classWrite
	classDestructive
)

// class follows the protocol, in which a tool is destructive unless it says otherwise.
func (t *tool) class() toolClass {
	switch hints := t.definition.Annotations; {
	case hints != nil && hints.ReadOnlyHint:
		return classRead
	case hints != nil && isOff(hints.DestructiveHint):
		return classWrite
	}
	return classDestructive
}

func (s *searcher) callerOf(class toolClass) string {
	return s.Prefix + [...]string{"call_read_tool", "call_write_tool", "call_destructive_tool"}[class]
}

type callerArguments struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

var callerSchema = Schema{Input: json.RawMessage(`{"type":"object","properties":{` +
	`"name":{"type":"string","description":"The name of the tool."},` +
	`"arguments":{"type":"object","description":"Its arguments, by its input schema.","additionalProperties":true}},` +
	`"required":["name"],"additionalProperties":false}`)}

func (l *loader) loadCallers(ctx context.Context, opts *RegistrarOptions) {
	s := l.search
	s.callers = map[string]toolClass{}
	load := func(class toolClass, effect string, definition Tool) {
		definition.Name = s.callerOf(class)
		definition.Description = fmt.Sprintf("Call a tool that %s found, and that %s.", s.searchTool(), effect)
		s.callers[definition.Name] = class
		l.loadBuiltin(ctx, opts, NewContract[callerArguments, *mcp.CallToolResult](definition, callerSchema), "Search.Prefix", bypassedCaller)
	}
	load(classRead, "only reads", Tool{ReadOnly: new(true)})
	load(classWrite, "may add things, but destroys nothing", Tool{Destructive: new(false)})
	load(classDestructive, "may change or delete things", Tool{Destructive: new(true)})
}

// bypassedCaller is the SDK's handler for a caller. Our middleware answers first, so only a
// call that other middleware has renamed gets here.
func bypassedCaller(_ context.Context, _ *registration, _ *tool, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return nil, sdk.UnknownFeature("tool", request.Params.Name)
}

// callerNamed returns nil unless name is that of a caller.
func (c *catalog) callerNamed(name string) *tool {
	if c.search == nil {
		return nil
	}
	if _, isCaller := c.search.callers[name]; !isCaller {
		return nil
	}
	return c.toolsByName[name]
}

// targetOf returns the tools/call that a call of a caller stands for.
func targetOf(ctx context.Context, caller *tool, request *mcp.CallToolRequest) (*mcp.CallToolRequest, error) {
	in, err := builtinInput[callerArguments](ctx, caller, request.Params.Arguments)
	if err != nil {
		return nil, err
	}
	// All else stays: the progress token, the capabilities, and the answers to questions.
	params := *request.Params
	params.Name = strings.Trim(in.Name, " \t\n`'\"")
	params.Arguments = in.Arguments
	target := *request
	target.Params = &params
	return &target, nil
}

// callThrough serves a call of a caller. All that is further in sees only the target.
func (reg *registration) callThrough(ctx context.Context, method string, caller *tool, request *mcp.CallToolRequest) (mcp.Result, error) {
	target, err := targetOf(ctx, caller, request)
	if err != nil {
		return reg.refusal(caller, err)
	}
	if err := reg.vetTarget(ctx, caller, target); err != nil {
		return reg.refusal(caller, err)
	}
	result, err := reg.passCall(ctx, method, target)
	if sdk.IsUnknownFeature(err, "tool", target.Params.Name) {
		return reg.refusal(caller, reg.catalog.search.notFound(target)) // it was removed
	}
	return result, err
}

func (reg *registration) refusal(caller *tool, err error) (mcp.Result, error) {
	result, err := reg.toolFailure(caller.Endpoint, err)
	if err != nil {
		return nil, err
	}
	return result, nil
}

// vetTarget says nothing of a tool before it knows that the caller may see it.
func (reg *registration) vetTarget(ctx context.Context, caller *tool, target *mcp.CallToolRequest) error {
	s := reg.catalog.search
	name := target.Params.Name
	t := reg.catalog.toolsByName[name]
	if t == nil || !reg.isVisible(ctx, t, target) {
		return s.notFound(target)
	}
	if t.unlisted && t.class() <= s.callers[caller.definition.Name] {
		return nil
	}
	if toolList.wasRemoved(ctx, reg, target, name) {
		return s.notFound(target)
	}
	if !t.unlisted {
		return NewError(CodeBadRequest, name+" is in the list of tools. Call it directly.")
	}
	return NewError(CodeBadRequest, fmt.Sprintf("%s may do more than %s allows. Call it with %s.",
		name, caller.definition.Name, s.callerOf(t.class())))
}

func (reg *registration) isVisible(ctx context.Context, t *tool, request *mcp.CallToolRequest) bool {
	if !t.canHide() {
		return true
	}
	ctx = reg.noteRequest(ctx, request)
	caller, err := reg.callerContext(ctx, request, nil)
	if err != nil {
		logRefusal(ctx, t.Endpoint, Call{Kind: KindTool}, err)
		return false
	}
	return t.Visible(caller)
}

func (s *searcher) notFound(target *mcp.CallToolRequest) error {
	return NewError(CodeNotFound, fmt.Sprintf("There is no tool %s. Find its name with %s.", issue.Quote(target.Params.Name), s.searchTool()))
}
