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

	"github.com/mcproc/mcproc/internal/budget"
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
	properties := schemadoc.Parse(argumentsSchema(e)).Properties()
	for _, c := range own {
		if properties.Get(c.argument) == nil && e.procedure.in.Kind() != reflect.Map {
			l.fail(e, fmt.Errorf("the argument %q of Complete is not an input field; use a field's JSON name", c.argument))
		}
	}
}

// complete takes the handler's place in a completion.
func (e *Endpoint) complete(ctx context.Context, call Call) error {
	argument, prefix, ok := abilitiesIn(ctx).completing()
	if !ok {
		return errors.New("mcproc: the context of a completion does not come from its request")
	}
	for _, c := range slices.Backward(e.completers) {
		if c.argument != argument {
			continue
		}
		known := map[string]string{}
		for name := range call.Params {
			known[name] = call.Params.Get(name)
		}
		suggestions, err := c.suggest(ctx, prefix, known)
		if err != nil {
			return err
		}
		return call.Send(ctx, suggestions)
	}
	return call.Send(ctx, startingWith(prefix, e.reflected().decoder.Choices(argument)))
}

func startingWith(prefix string, choices []string) (matches []string) {
	prefix = strings.ToLower(prefix)
	for _, choice := range choices {
		if strings.HasPrefix(strings.ToLower(choice), prefix) {
			matches = append(matches, choice)
		}
	}
	return matches
}

// unknownReference is the reply when nothing on the server completes a request.
// Another registrar on the same server knows it by its message.
const unknownReference = "unknown prompt or resource template"

// complete answers a completion. The SDK has one handler for a whole server, fixed
// before Register, so this is middleware.
func (reg *registration) complete(ctx context.Context, request *mcp.CompleteRequest) (mcp.Result, error) {
	// The rest of the server goes first: its middleware may refuse the request, and
	// the SDK checks its form. What it says stands for all that is not ours.
	otherResult, otherErr := reg.next(ctx, "completion/complete", request)
	if !reg.catalog.completes() {
		return otherResult, otherErr
	}
	if otherErr != nil {
		if !meansNobodyCompletes(otherErr) {
			return nil, otherErr
		}
		otherErr = &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: unknownReference}
	}
	e, name := reg.completionTarget(ctx, request)
	if e == nil {
		return otherResult, otherErr
	}

	call := Call{Kind: KindComplete, Name: name}
	if known := request.Params.Context; known != nil {
		call.Params = paramsOf(known.Arguments)
	}
	result, err := serve(ctx, reg.newCall(ctx, request, e), call, replyForm[*mcp.CompleteResult]{render: reg.renderSuggestions})
	if e.hides(err) {
		return otherResult, otherErr
	}
	if err != nil {
		return nil, reg.protocolError(e, err)
	}
	return result, nil
}

// meansNobodyCompletes tells the lack of a handler from a refusal.
func meansNobodyCompletes(err error) bool {
	wire, _ := errors.AsType[*jsonrpc.Error](err)
	if wire == nil {
		return false
	}
	return wire.Code == jsonrpc.CodeMethodNotFound || wire.Message == unknownReference
}

// completionTarget returns nil unless the request names a feature of ours that
// the server still has.
func (reg *registration) completionTarget(ctx context.Context, request *mcp.CompleteRequest) (e *Endpoint, name string) {
	ref := request.Params.Ref
	if ref == nil {
		return nil, ""
	}
	switch ref.Type {
	case "ref/prompt":
		p := reg.catalog.promptsByName[ref.Name]
		if p != nil && !promptList.wasRemoved(ctx, reg, request, ref.Name) {
			return p.Endpoint, ref.Name
		}
	case "ref/resource":
		template := reg.catalog.templates[ref.URI]
		if template != nil && !templateList.wasRemoved(ctx, reg, request, ref.URI) {
			return template.Endpoint, ref.URI
		}
		fixed := reg.catalog.fixed[ref.URI]
		if fixed != nil && !resourceList.wasRemoved(ctx, reg, request, ref.URI) {
			return fixed.Endpoint, ref.URI
		}
	}
	return nil, ""
}

func (reg *registration) renderSuggestions(_ context.Context, v any, _ http.Header) (*mcp.CompleteResult, error) {
	values, ok := v.([]string)
	if !ok && v != nil {
		return nil, fmt.Errorf("mcproc: a completion sends []string, not %T", v)
	}
	first := values[:min(len(values), maxSuggestions)]
	result := &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{
		Values:  append([]string{}, first...), // never null
		Total:   len(values),
		HasMore: len(values) > maxSuggestions,
	}}
	room := budget.Budget{Limit: reg.opts.MaxResultBytes}
	return result, room.Check(result, first...)
}

func (c *catalog) completes() bool { return len(c.prompts) > 0 || len(c.templates) > 0 }

// advertiseCompletion adds the capability to a handshake's result. The SDK infers
// it only from ServerOptions, which are fixed before Register.
func (reg *registration) advertiseCompletion(result mcp.Result) {
	capabilities := ownCapabilities(result)
	if capabilities != nil && capabilities.Completions == nil && reg.catalog.completes() {
		capabilities.Completions = &mcp.CompletionCapabilities{}
	}
}

// ownCapabilities gives a handshake's result a copy of its capabilities, which it
// returns for editing. For any other result it returns nil.
func ownCapabilities(result mcp.Result) *mcp.ServerCapabilities {
	if isNil(result) {
		return nil
	}
	var field **mcp.ServerCapabilities
	switch handshake := result.(type) {
	case *mcp.InitializeResult:
		field = &handshake.Capabilities
	case *mcp.DiscoverResult:
		field = &handshake.Capabilities
	}
	if field == nil || *field == nil {
		return nil
	}
	*field = new(**field)
	return *field
}
