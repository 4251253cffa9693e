// Package interview keeps the questions and answers of one MCP call.
//
// A call that asks its user something ends, and the client repeats it with the
// answer. Any replica may get the next round, so the earlier answers travel with
// the client, as signed state. The SDK checks none of what a client sends back,
// so all of it is verified here.
package interview

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/sdk"
)

// A Round is what one request says of its call, and of the rounds before it.
type Round struct {
	// State is bound to these three.
	Subject   string // such as "tool planet_delete"
	Arguments json.RawMessage
	User      string

	State     string // empty in the first round
	Responses mcp.InputResponseMap
}

// RoundOf reports false for a kind of request that takes no questions.
func RoundOf(request mcp.Request, user string) (Round, bool) {
	round := Round{User: user}
	switch p := request.GetParams().(type) {
	case *mcp.CallToolParamsRaw:
		round.Subject = "tool " + p.Name
		round.Arguments = p.Arguments
		round.State = p.RequestState
		round.Responses = p.InputResponses
	case *mcp.GetPromptParams:
		round.Subject = "prompt " + p.Name
		round.Arguments, _ = json.Marshal(p.Arguments) // strings always encode
		round.State = p.RequestState
		round.Responses = p.InputResponses
	case *mcp.ReadResourceParams:
		round.Subject = "resource " + p.URI
		round.State = p.RequestState
		round.Responses = p.InputResponses
	default:
		return Round{}, false
	}
	return round, true
}

// An Interview is one round under way. It is safe for concurrent use.
type Interview struct {
	signer signer

	mu      sync.Mutex
	state   state
	pending mcp.InputRequestMap
}

// Open verifies a round's state, and takes in its responses. The error is
// [ErrForged] or [ErrExpired] if the client is at fault.
func Open(key []byte, r Round) (*Interview, error) {
	i := &Interview{
		signer:  signer{key: key, call: []string{r.Subject, canonical(r.Arguments), r.User}},
		pending: mcp.InputRequestMap{},
	}
	if r.State == "" {
		return i, nil // any responses are to questions that were never asked
	}
	var err error
	i.state, err = i.signer.open(r.State)
	if err != nil {
		return nil, err
	}
	if err := i.takeIn(r.Responses); err != nil {
		return nil, err
	}
	return i, nil
}

// Resume returns the interview of a task, whose answers the server has kept.
func Resume(answers map[string]json.RawMessage) *Interview {
	return &Interview{state: state{Answers: answers}, pending: mcp.InputRequestMap{}}
}

// Answers returns all that has been answered, for [Resume].
func (i *Interview) Answers() map[string]json.RawMessage {
	i.mu.Lock()
	defer i.mu.Unlock()
	return maps.Clone(i.state.Answers)
}

func (i *Interview) takeIn(responses mcp.InputResponseMap) error {
	if i.state.Answers == nil {
		i.state.Answers = map[string]json.RawMessage{}
	}
	for _, key := range i.state.Asked {
		response, _ := responses[key].(*mcp.ElicitResult)
		if response == nil {
			continue
		}
		var content map[string]any // null, unless the user accepted
		if response.Action == "accept" {
			content = map[string]any{}
			maps.Copy(content, response.Content)
		}
		answer, err := json.Marshal(content)
		if err != nil {
			return err
		}
		i.state.Answers[key] = answer
		i.state.Expires = 0 // only a new answer buys more time
	}
	return nil
}

// canonical orders keys and drops spaces, since a client may encode the arguments
// anew in each round. Numbers stay as written: made canonical, two large IDs could
// become one.
func canonical(arguments json.RawMessage) string {
	if len(arguments) == 0 {
		return "{}"
	}
	value := jsontext.Value(slices.Clone(arguments))
	if value.Format(jsontext.ReorderRawObjects(true)) != nil {
		return string(arguments)
	}
	if string(value) == "null" {
		return "{}"
	}
	return string(value)
}

// Digest returns a short name for a call that is the same in every round, and on
// every replica.
func Digest(endpoint string, input json.RawMessage, params url.Values) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", endpoint, canonical(input), params.Encode()))
	return hex.EncodeToString(sum[:16])
}

// A Status says how far a question has come.
type Status int

// The statuses.
const (
	Unanswered Status = iota
	Accepted
	Declined
)

// Answer returns the status of a question, and the form's content if the user
// accepted it.
func (i *Interview) Answer(key string) (json.RawMessage, Status) {
	i.mu.Lock()
	defer i.mu.Unlock()
	answer, answered := i.state.Answers[key]
	if !answered {
		return nil, Unanswered
	}
	if string(answer) == "null" {
		return nil, Declined
	}
	return answer, Accepted
}

// Ask notes a question for the end of this round.
func (i *Interview) Ask(key, message string, form json.RawMessage) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.pending[key] = &mcp.ElicitParams{Mode: "form", Message: message, RequestedSchema: sdk.Form(slices.Clone(form))}
}

// ErrNothingAsked is returned by [Interview.Close] if no question is pending.
var ErrNothingAsked = errors.New("mcproc: ErrInputRequired was returned, but nothing was asked; return it only from Ask")

// Close returns the questions of this round, and the state for the next.
func (i *Interview) Close() (questions mcp.InputRequestMap, state string, err error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if len(i.pending) == 0 {
		return nil, "", ErrNothingAsked
	}
	if i.state.Expires == 0 {
		i.state.Expires = time.Now().Add(lifetime).Unix()
	}
	i.state.Asked = slices.Sorted(maps.Keys(i.pending))
	state, err = i.signer.seal(i.state)
	return maps.Clone(i.pending), state, err
}
