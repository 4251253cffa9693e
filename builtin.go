package mcproc

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A builtinHandler serves a tool that the library itself offers, such as task_result.
// No interceptor runs for one. Its error is sent as any tool's is.
type builtinHandler func(ctx context.Context, reg *registration, t *tool, request *mcp.CallToolRequest) (*mcp.CallToolResult, error)

// loadBuiltin adds the tool that contract describes. fix names the field that renames it.
func (l *loader) loadBuiltin(ctx context.Context, opts *RegistrarOptions, contract Node, fix string, serve builtinHandler) {
	e := builtinEndpoint(ctx, opts, contract, nil)
	e.path = []string{e.tool.Name}
	l.loadTool(e, fix).builtin = serve
}

// builtinEndpoint returns the endpoint of a procedure that stands in no router. Mistakes
// and logs name it by path.
func builtinEndpoint(ctx context.Context, opts *RegistrarOptions, procedure Node, path []string) *Endpoint {
	w := &treeWalk{ctx: ctx}
	w.visit(procedure, path, config{logger: opts.Logger})
	return w.endpoints[0]
}

// builtinInput checks the arguments of such a tool, with the same advice as for any other.
func builtinInput[In any](ctx context.Context, t *tool, arguments json.RawMessage) (*In, error) {
	in, err := t.decode(ctx, Call{Endpoint: t.Endpoint, Input: arguments}, nil)
	return in.Interface().(*In), err
}

func textResult(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}
