package mcproc

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/budget"
	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/sdk"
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
	c.own.prompt = true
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
	called := label{e.prompt.Name, e.prompt.Title, e.prompt.Description}.orFrom(e)
	l.claimName(e, "prompt name", called.name, "Prompt.Name")
	if e.output != OutputAny && !canBePrompt(e.sentType()) {
		l.fail(e, notAPrompt(e.sentType()))
	}
	if len(e.reflected().mistakes) > 0 {
		return
	}
	arguments := schemadoc.Parse(argumentsSchema(e))
	p := &prompt{Endpoint: e, required: arguments.Required(), definition: mcp.Prompt{
		Name:        called.name,
		Title:       called.title,
		Description: called.description,
		Icons:       e.prompt.Icons,
	}}
	for _, member := range arguments.Properties() {
		property := schemadoc.Parse(member.Value)
		p.definition.Arguments = append(p.definition.Arguments, &mcp.PromptArgument{
			Name:        member.Name,
			Title:       property.Text("title"),
			Description: property.Text("description"),
		})
	}
	l.prompts = append(l.prompts, p)
	l.promptsByName[called.name] = p
}

func canBePrompt(t reflect.Type) bool {
	return t.Kind() == reflect.String ||
		t == reflect.TypeFor[[]*mcp.PromptMessage]() ||
		t == reflect.TypeFor[*mcp.GetPromptResult]()
}

func notAPrompt(t reflect.Type) error {
	return fmt.Errorf("a prompt cannot return %v; return a string, []*mcp.PromptMessage or *mcp.GetPromptResult", t)
}

// copyPrompt returns a copy that shares nothing with original, in which the named
// arguments are required.
func copyPrompt(original *mcp.Prompt, required []string) *mcp.Prompt {
	p := *original
	p.Icons = cloneIcons(original.Icons)
	p.Arguments = nil
	for _, argument := range original.Arguments {
		argument = new(*argument)
		if slices.Contains(required, argument.Name) {
			argument.Required = true
		}
		p.Arguments = append(p.Arguments, argument)
	}
	return &p
}

func (reg *registration) addPrompts(server *mcp.Server, prompts []*prompt) {
	for _, p := range prompts {
		get := func(ctx context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			return reg.getPrompt(ctx, p, request)
		}
		server.AddPrompt(copyPrompt(&p.definition, nil), get)
	}
}

func (reg *registration) getPrompt(ctx context.Context, p *prompt, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	call := Call{Kind: KindPrompt, Name: p.definition.Name, Params: paramsOf(request.Params.Arguments)}
	result, err := serve(ctx, reg.newCall(ctx, request, p.Endpoint), call, replyForm[*mcp.GetPromptResult]{
		render: func(_ context.Context, v any, _ http.Header) (*mcp.GetPromptResult, error) {
			return p.render(v, reg.opts.MaxResultBytes)
		},
		question: func(requests mcp.InputRequestMap, state string) *mcp.GetPromptResult {
			return &mcp.GetPromptResult{InputRequests: requests, RequestState: state}
		},
	})
	if p.hides(err) {
		return nil, sdk.UnknownFeature("prompt", request.Params.Name)
	}
	if err != nil {
		return nil, reg.protocolError(p.Endpoint, err)
	}
	return result, nil
}

func (p *prompt) render(v any, limit int64) (*mcp.GetPromptResult, error) {
	result, err := p.resultOf(v, limit)
	if err != nil {
		return nil, err
	}
	result.Messages = slices.Clone(result.Messages)
	for i, message := range result.Messages {
		result.Messages[i], err = acceptableMessage(message)
		if err != nil {
			return nil, err
		}
	}
	room := budget.Budget{Limit: limit}
	return result, p.finishRaw(result, &room)
}

func (p *prompt) resultOf(v any, limit int64) (*mcp.GetPromptResult, error) {
	result := &mcp.GetPromptResult{Description: p.definition.Description}
	switch v := v.(type) {
	case nil:
		return result, nil
	case *mcp.GetPromptResult:
		if v != nil {
			*result = *v
			result.Meta = maps.Clone(v.Meta) // the SDK writes into it
		}
		return result, nil
	case []*mcp.PromptMessage:
		result.Messages = v
		return result, nil
	}
	text, err := p.textOf(v, limit)
	result.Messages = []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}}
	return result, err
}

// textOf returns the text of an output that is a kind of string.
func (p *prompt) textOf(v any, limit int64) (string, error) {
	value := reflect.ValueOf(v)
	if value.Kind() != reflect.String {
		return "", notAPrompt(value.Type())
	}
	if !p.wire.converts(value.Type()) {
		return value.String(), nil
	}
	data, err := p.marshal(v, codec.Encoding{Limit: limit})
	if err != nil {
		return "", err
	}
	text, _ := textOf(v, string(data))
	return text, nil
}

// acceptableMessage returns a message as clients take it, or why they would not.
func acceptableMessage(m *mcp.PromptMessage) (*mcp.PromptMessage, error) {
	if m == nil || isNil(m.Content) {
		return nil, errors.New("mcproc: the prompt has a nil message or nil content, which no client can read")
	}
	switch m.Role {
	case "user", "assistant":
		return m, nil
	case "":
		fromUser := *m
		fromUser.Role = "user"
		return &fromUser, nil
	}
	return nil, fmt.Errorf(`mcproc: clients reject the role %q in a prompt; use "user" or "assistant"`, m.Role)
}
