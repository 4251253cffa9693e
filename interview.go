package mcproc

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/state"
)

// interview is the questions and answers of one call. The SDK checks none of
// what a client sends back, so all of it is verified here, on first use.
type interview struct {
	mu      sync.Mutex
	opened  bool
	refusal error
	binding []string
	state   state.State
	pending mcp.InputRequestMap
}

// round is what a request says of its call and of earlier rounds.
type round struct {
	subject      string
	arguments    json.RawMessage
	token        string
	responses    mcp.InputResponseMap
	capabilities *mcp.ClientCapabilities
}

func roundOf(request mcp.Request) (round, bool) {
	switch r := request.(type) {
	case *mcp.CallToolRequest:
		p := r.Params
		return round{"tool " + p.Name, p.Arguments, p.RequestState, p.InputResponses, r.ClientCapabilities()}, true
	case *mcp.GetPromptRequest:
		p := r.Params
		arguments, _ := json.Marshal(p.Arguments) // strings always encode
		return round{"prompt " + p.Name, arguments, p.RequestState, p.InputResponses, r.ClientCapabilities()}, true
	case *mcp.ReadResourceRequest:
		p := r.Params
		return round{"resource " + p.URI, nil, p.RequestState, p.InputResponses, r.ClientCapabilities()}, true
	}
	return round{}, false
}

// ask returns the content of the answer under key, or notes the question.
func (x *exchange) ask(ctx context.Context, key, message string, form json.RawMessage) (json.RawMessage, error) {
	r, ok := roundOf(x.request)
	if !ok {
		return nil, cannotAsk("this kind of request takes no questions")
	}
	i := &x.interview
	i.mu.Lock()
	defer i.mu.Unlock()
	if !i.opened {
		i.opened, i.refusal = true, i.open(ctx, x.stateKey, r)
	}
	answer, answered := i.state.Answers[key]
	switch {
	case i.refusal != nil:
		return nil, i.refusal
	case string(answer) == "null":
		return nil, ErrDeclined
	case answered:
		return answer, nil
	case r.capabilities == nil && !isModern(x.request) && isHTTP(x.request.GetExtra()):
		return nil, cannotAsk("a client older than " + modernRevision + " needs a session for elicitation, and this server keeps none")
	case !showsForms(r.capabilities):
		return nil, cannotAsk("the client does not support form elicitation")
	}
	i.pending[key] = &mcp.ElicitParams{Mode: "form", Message: message, RequestedSchema: slices.Clone(form)}
	return nil, ErrInputRequired
}

func showsForms(c *mcp.ClientCapabilities) bool {
	return c != nil && c.Elicitation != nil && (c.Elicitation.Form != nil || c.Elicitation.URL == nil)
}

func (i *interview) open(ctx context.Context, key []byte, r round) (err error) {
	user := ""
	if token := auth.TokenInfoFromContext(ctx); token != nil {
		user = token.UserID
	}
	i.binding, i.pending = []string{r.subject, canonical(r.arguments), user}, mcp.InputRequestMap{}
	if r.token == "" {
		return nil // any responses are to questions never asked
	}
	if i.state, err = state.Open(key, i.binding, r.token); err != nil {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error() + "; repeat the call without it"}
	}
	if i.state.Answers == nil {
		i.state.Answers = map[string]json.RawMessage{}
	}
	for _, asked := range i.state.Asked {
		response, _ := r.responses[asked].(*mcp.ElicitResult)
		if response == nil {
			continue
		}
		var content map[string]any // null, unless the user accepted
		if response.Action == "accept" {
			content = map[string]any{}
			maps.Copy(content, response.Content)
		}
		if i.state.Answers[asked], err = json.Marshal(content); err != nil {
			return err
		}
		i.state.Expires = 0 // only a new answer buys more time
	}
	return nil
}

// canonical orders keys and drops spaces. Numbers stay as written: made
// canonical, two large IDs could become one.
func canonical(arguments json.RawMessage) string {
	value := jsontext.Value(slices.Clone(arguments))
	if err := value.Format(jsontext.ReorderRawObjects(true)); len(arguments) == 0 || string(value) == "null" {
		return "{}"
	} else if err != nil {
		return string(arguments)
	}
	return string(value)
}

// questions returns what the handler asked, and the state to carry to its next run.
func (x *exchange) questions() (mcp.InputRequestMap, string, error) {
	i := &x.interview
	i.mu.Lock()
	defer i.mu.Unlock()
	if len(i.pending) == 0 {
		return nil, "", errors.New("mcproc: ErrInputRequired was returned, but nothing was asked; return it only from Ask")
	}
	if i.state.Expires == 0 {
		i.state.Expires = time.Now().Add(state.Lifetime).Unix()
	}
	i.state.Asked = slices.Sorted(maps.Keys(i.pending))
	token, err := state.Seal(x.stateKey, i.binding, i.state)
	return maps.Clone(i.pending), token, err
}
