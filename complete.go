package mcproc

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/schemadoc"
)

// maxSuggestions is the protocol's limit.
const maxSuggestions = 100

// Complete suggests values for an argument of a prompt or a variable of a
// resource template. prefix is what the user has typed, and known holds the other
// arguments so far, unchecked. The first 100 suggestions are sent.
//
// Without Complete, an argument's enum members are offered. Either way the
// request passes the procedure's guards and interceptors, as [KindComplete].
func Complete(argument string, suggest func(ctx context.Context, prefix string, known map[string]string) ([]string, error)) Option {
	return optionFunc(func(c *config) error {
		if suggest == nil {
			return fmt.Errorf("the function of Complete for %q is nil; pass one, or remove the option", argument)
		}
		c.completers = appended(c.completers, completer{argument, suggest})
		return nil
	})
}

type completer struct {
	argument string
	suggest  func(ctx context.Context, prefix string, known map[string]string) ([]string, error)
}

// checkCompleters passes over a group's, which need not fit every procedure.
func (l *loader) checkCompleters(e *Endpoint) {
	own := e.completers[e.inheritedCompleters:]
	if len(own) == 0 || len(e.reflected().mistakes) > 0 {
		return
	}
	properties := schemadoc.Parse(e.argumentsSchema()).Properties()
	for _, c := range own {
		if properties.Get(c.argument) == nil && e.procedure.in.Kind() != reflect.Map {
			l.fail(e, fmt.Errorf("the argument %q of Complete is not an input field; use a field's JSON name", c.argument))
		}
	}
}

// complete stands in for the handler in a completion.
func (e *Endpoint) complete(ctx context.Context, call Call) error {
	request, _ := RequestFromContext(ctx)
	asked, ok := request.(*mcp.CompleteRequest)
	if !ok {
		return errors.New("mcproc: the context of a completion does not come from its MCP request")
	}
	argument := asked.Params.Argument
	for _, c := range slices.Backward(e.completers) {
		if c.argument != argument.Name {
			continue
		}
		known := map[string]string{}
		for name := range call.Params {
			known[name] = call.Params.Get(name)
		}
		suggestions, err := c.suggest(ctx, argument.Value, known)
		if err != nil {
			return err
		}
		return call.Send(ctx, suggestions)
	}
	return call.Send(ctx, slices.DeleteFunc(slices.Clone(e.reflected().decoder.Choices(argument.Name)), func(choice string) bool {
		return !strings.HasPrefix(strings.ToLower(choice), strings.ToLower(argument.Value))
	}))
}

// unknownReference is the reply when nothing on the server completes a request.
// Another registrar on the same server knows it by its message.
const unknownReference = "unknown prompt or resource template"

func (g *registration) complete(ctx context.Context, request *mcp.CompleteRequest) (mcp.Result, error) {
	// Earlier middleware may refuse the request, and the SDK checks its form.
	result, err := g.next(ctx, "completion/complete", request)
	if !g.catalog.completes() {
		return result, err
	}
	if err != nil {
		wire, _ := errors.AsType[*jsonrpc.Error](err)
		if wire == nil || wire.Code != jsonrpc.CodeMethodNotFound && wire.Message != unknownReference {
			return nil, err
		}
		err = &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: unknownReference}
	}
	e, name := g.completionTarget(ctx, request)
	if e == nil {
		return result, err
	}
	call := Call{Kind: KindComplete, Name: name}
	if known := request.Params.Context; known != nil {
		call.Params = paramsOf(known.Arguments)
	}
	own, failure := serve(ctx, g.newExchange(ctx, request, e), call, reply[*mcp.CompleteResult]{render: renderSuggestions})
	switch {
	case failure == nil:
		return own, nil
	case e.hides(failure):
		return result, err
	}
	return nil, e.protocolError(g.opts.MaxResultBytes, failure, "")
}

// completionTarget returns nil unless the request names a feature of ours that
// the server still has.
func (g *registration) completionTarget(ctx context.Context, request *mcp.CompleteRequest) (e *Endpoint, name string) {
	ref, has := request.Params.Ref, promptList.has
	switch {
	case ref == nil:
	case ref.Type == "ref/prompt" && g.catalog.promptsByName[ref.Name] != nil:
		e, name = g.catalog.promptsByName[ref.Name].Endpoint, ref.Name
	case ref.Type == "ref/resource" && g.catalog.templates[ref.URI] != nil:
		e, name, has = g.catalog.templates[ref.URI].Endpoint, ref.URI, templateList.has
	case ref.Type == "ref/resource" && g.catalog.fixed[ref.URI] != nil:
		e, name, has = g.catalog.fixed[ref.URI].Endpoint, ref.URI, resourceList.has
	}
	if e != nil {
		if present, err := has(ctx, g, request, name); present || err != nil {
			return e, name
		}
	}
	return nil, ""
}

func renderSuggestions(_ context.Context, v any, _ http.Header) (*mcp.CompleteResult, error) {
	values, ok := v.([]string)
	if !ok && v != nil {
		return nil, fmt.Errorf("mcproc: a completion sends []string, not %T", v)
	}
	return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{
		Values:  append([]string{}, values[:min(len(values), maxSuggestions)]...),
		Total:   len(values),
		HasMore: len(values) > maxSuggestions,
	}}, nil
}

func (c *catalog) completes() bool { return len(c.prompts)+len(c.templates) > 0 }

// advertiseCompletion adds the capability to a handshake's result. The SDK infers
// it only from ServerOptions, which are fixed before Register.
func (g *registration) advertiseCompletion(result mcp.Result) mcp.Result {
	with := func(original *mcp.ServerCapabilities) *mcp.ServerCapabilities {
		if original == nil || original.Completions != nil || !g.catalog.completes() {
			return original
		}
		capabilities := *original
		capabilities.Completions = &mcp.CompletionCapabilities{}
		return &capabilities
	}
	switch r := result.(type) {
	case *mcp.InitializeResult:
		if r != nil {
			r.Capabilities = with(r.Capabilities)
		}
	case *mcp.DiscoverResult:
		if r != nil {
			r.Capabilities = with(r.Capabilities)
		}
	}
	return result
}
