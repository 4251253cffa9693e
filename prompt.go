package mcproc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/schemadoc"
)

// Prompt exposes a procedure as an MCP prompt, whose arguments are its input's
// fields. On a group it gives defaults, and exposes nothing.
//
// The output must be a string, which is one message from the user, a
// []*mcp.PromptMessage or an *mcp.GetPromptResult.
type Prompt struct {
	_ [0]func()

	Name        string
	Title       string
	Description string
	Icons       []mcp.Icon
}

func (p Prompt) apply(c *config) error {
	c.ownPrompt = true
	override(&c.prompt.Name, p.Name)
	override(&c.prompt.Title, p.Title)
	override(&c.prompt.Description, p.Description)
	overrideList(&c.prompt.Icons, cloneIcons(p.Icons))
	return nil
}

// prompt is an endpoint as a prompt.
type prompt struct {
	*Endpoint
	// definition has no required arguments: the SDK would check them before our
	// guards run, and give a hidden prompt away. Lists restore them.
	definition mcp.Prompt
	required   []string
}

func (l *loader) loadPrompt(e *Endpoint) {
	p := &prompt{Endpoint: e, definition: mcp.Prompt{Icons: e.prompt.Icons}}
	def := &p.definition
	def.Name, def.Title, def.Description = e.label(e.prompt.Name, e.prompt.Title, e.prompt.Description)
	l.claimName(e, "prompt name", def.Name, "Prompt.Name")
	if t := e.sentType(); t.Kind() != reflect.String && e.output != OutputAny &&
		t != reflect.TypeFor[[]*mcp.PromptMessage]() && t != reflect.TypeFor[*mcp.GetPromptResult]() {
		l.fail(e, notAPrompt(t))
	}
	if len(e.reflected().mistakes) > 0 {
		return
	}
	arguments := schemadoc.Parse(e.argumentsSchema())
	for _, member := range arguments.Properties() {
		property := schemadoc.Parse(member.Value)
		def.Arguments = append(def.Arguments, &mcp.PromptArgument{
			Name: member.Name, Title: property.Text("title"), Description: property.Text("description"),
		})
	}
	p.required = arguments.Required()
	l.prompts, l.promptsByName[def.Name] = append(l.prompts, p), p
}

func notAPrompt(t reflect.Type) error {
	return fmt.Errorf("a prompt cannot return %v; return a string, []*mcp.PromptMessage or *mcp.GetPromptResult", t)
}

func copyPrompt(original *mcp.Prompt, required []string) *mcp.Prompt {
	p := *original
	p.Icons, p.Arguments = cloneIcons(p.Icons), nil
	for _, argument := range original.Arguments {
		argument = new(*argument)
		argument.Required = argument.Required || slices.Contains(required, argument.Name)
		p.Arguments = append(p.Arguments, argument)
	}
	return &p
}

func (g *registration) addPrompts(server *mcp.Server, prompts []*prompt) {
	for _, p := range prompts {
		server.AddPrompt(copyPrompt(&p.definition, nil), func(ctx context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			return g.getPrompt(ctx, p, request)
		})
	}
}

func (g *registration) getPrompt(ctx context.Context, p *prompt, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	call := Call{Kind: KindPrompt, Name: p.definition.Name, Params: paramsOf(request.Params.Arguments)}
	result, err := serve(ctx, g.newExchange(ctx, request, p.Endpoint), call, reply[*mcp.GetPromptResult]{
		render: func(_ context.Context, v any, _ http.Header) (*mcp.GetPromptResult, error) {
			result, err := p.render(v)
			return result, cmp.Or(err, (&budget{limit: g.opts.MaxResultBytes}).measure(result))
		},
		question: func(requests mcp.InputRequestMap, state string) *mcp.GetPromptResult {
			return &mcp.GetPromptResult{InputRequests: requests, RequestState: state}
		},
	})
	switch {
	case err == nil:
		return result, nil
	case p.hides(err):
		return nil, unknownFeature("prompt", request.Params.Name)
	}
	return nil, p.protocolError(g.opts.MaxResultBytes, err, "")
}

func (p *prompt) render(v any) (*mcp.GetPromptResult, error) {
	result := &mcp.GetPromptResult{Description: p.definition.Description}
	switch v := v.(type) {
	case nil:
	case *mcp.GetPromptResult:
		if v != nil {
			*result = *v
			result.Meta = maps.Clone(v.Meta) // the SDK writes into it
		}
	case []*mcp.PromptMessage:
		result.Messages = v
	default:
		text := reflect.ValueOf(v)
		if text.Kind() != reflect.String {
			return nil, notAPrompt(text.Type())
		}
		result.Messages = []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text.String()}}}
	}
	result.Messages = slices.Clone(result.Messages)
	for i, m := range result.Messages {
		switch {
		case m == nil || isNil(m.Content):
			return nil, errors.New("mcproc: the prompt has a nil message or nil content, which no client can read")
		case m.Role == "":
			result.Messages[i] = new(*m)
			result.Messages[i].Role = "user"
		case m.Role != "user" && m.Role != "assistant":
			return nil, fmt.Errorf(`mcproc: clients reject the role %q in a prompt; use "user" or "assistant"`, m.Role)
		}
	}
	return result, nil
}
