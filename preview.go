package mcproc

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/task"
)

// This file keeps a server that is made for one request from costing more with more tools.

// requestPreview is what a request asks for, read before its server is made.
type requestPreview struct {
	Method string `json:"method"`
	Params struct {
		Name string `json:"name"`
	} `json:"params"`
	body []byte

	// expired is set once newServer has returned. Handlers inherit its context, and
	// may register servers of their own.
	expired atomic.Bool
}

type previewKey struct{}

// previewOf reads the body, not the headers, since the SDK will act on the body.
// One that is doubtful in any way names nothing, and gets everything.
func previewOf(body []byte) *requestPreview {
	preview := &requestPreview{body: body}
	if json.Unmarshal(body, preview) != nil {
		return new(requestPreview)
	}
	return preview
}

// previewIn returns nil unless a server is being made for ctx's request.
func previewIn(ctx context.Context) *requestPreview {
	preview, _ := ctx.Value(previewKey{}).(*requestPreview)
	if preview == nil || preview.expired.Load() {
		return nil
	}
	return preview
}

// neededFor returns the features that a server made for ctx's request can use.
func (reg *registration) neededFor(ctx context.Context) (needed features) {
	c := reg.catalog
	preview := previewIn(ctx)
	if preview == nil {
		return c.features
	}
	switch preview.Method {
	case "tools/call":
		return features{tools: reg.toolsForCall(ctx, preview)}
	case "tools/list":
		if c.search != nil {
			return features{tools: slices.DeleteFunc(slices.Clone(c.tools), func(t *tool) bool { return t.unlisted })}
		}
	case "prompts/get":
		if p := c.promptsByName[preview.Params.Name]; p != nil {
			needed.prompts = []*prompt{p}
		}
		return needed
	case "resources/read", "completion/complete":
		return features{resources: c.resources, prompts: c.prompts}
	case "ping", "notifications/initialized", "notifications/cancelled", task.MethodGet, task.MethodUpdate, task.MethodCancel:
		return features{}
	}
	return c.features
}

// toolsForCall returns the tool that a call names. A search or a caller needs others too.
func (reg *registration) toolsForCall(ctx context.Context, preview *requestPreview) []*tool {
	c := reg.catalog
	t := c.toolsByName[preview.Params.Name]
	switch {
	case t == nil:
		return nil
	case c.callerNamed(t.definition.Name) != nil:
		target, err := targetOf(ctx, t, preview.call())
		if err != nil || c.toolsByName[target.Params.Name] == nil {
			return nil
		}
		return []*tool{c.toolsByName[target.Params.Name]}
	case c.search != nil && t.definition.Name == c.search.searchTool():
		in, err := builtinInput[searchArguments](ctx, t, preview.call().Params.Arguments)
		if err != nil {
			return []*tool{t}
		}
		reg.candidates = c.search.candidates(in.Query)
		if reg.candidates == nil {
			return c.tools
		}
		return append([]*tool{t}, reg.candidates...)
	}
	return []*tool{t}
}

// call returns a tools/call with just the arguments. Few requests need them this early.
func (p *requestPreview) call() *mcp.CallToolRequest {
	var message struct {
		Params struct {
			Arguments jsontext.Value `json:"arguments"`
		} `json:"params"`
	}
	_ = json.Unmarshal(p.body, &message) // previewOf has read it
	return &mcp.CallToolRequest{Params: &mcp.CallToolParamsRaw{Arguments: []byte(message.Params.Arguments)}}
}
