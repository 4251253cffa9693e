package mcproc_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

func accepting(content map[string]any) func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	return func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: "accept", Content: content}, nil
	}
}

func askTwice(ctx context.Context, _ none) (string, error) {
	who, err := mcproc.Ask[contact](ctx, "who", "Who?")
	if err != nil {
		return "", err
	}
	count, err := mcproc.Ask[box[int]](ctx, "count", "How many?")
	if errors.Is(err, mcproc.ErrDeclined) {
		return who.Email + " declined", nil
	}
	return fmt.Sprint(who.Email, " ", count.V), err
}

func TestAskAndConfirm(t *testing.T) {
	registrar := newRegistrar(mcproc.Router{"p": mcproc.NewProcedure(askTwice, mcproc.Confirm{}, mcproc.Tool{}, mcproc.Prompt{}, mcproc.Resource{URI: "a://b"})}, nil)
	ada := contact{"ada@b.example"}
	inBothEras(t, func(t *testing.T, era string) {
		for want, answers := range map[string]map[string]any{
			"ada@b.example 3":                          {"Run p?": true, "Who?": ada, "How many?": box[int]{3}},
			"ada@b.example declined":                   {"Run p?": true, "Who?": ada, "How many?": false},
			`email: must be an email address, got "x"`: {"Run p?": true, "Who?": contact{"x"}},
			"FORBIDDEN":                                {"Run p?": map[string]bool{"confirm": false}},
		} {
			wantEqual(t, outcome(call(t, mcproctest.Connect(t, registrar, &mcproctest.Options{ProtocolVersion: era, Answers: answers}), "p", "")), want)
		}
		session := mcproctest.Connect(t, registrar, &mcproctest.Options{ProtocolVersion: era, Answers: map[string]any{
			"Run p?": true, "Run a://b?": true, "Who?": ada, "How many?": box[int]{1},
		}})
		wantEqual(t, read(t, session, "a://b"), "text/plain ada@b.example 1")
		wantContains(t, show(session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "p"})), "ada@b.example 1")
	})
}

func TestBadInputIsRefusedBeforeTheUserIsAsked(t *testing.T) {
	session := mcproctest.Connect(t, newRegistrar(mcproc.Router{"p": taking[contact](mcproc.Confirm{})}, nil), &mcproctest.Options{Answers: map[string]any{}})
	wantEqual(t, outcome(call(t, session, "p", `{}`)), "email: is required; send a string")
}

func TestAskRefusesAFormThatIsNotFlat(t *testing.T) {
	var log logs
	p := mcproc.NewProcedure(func(ctx context.Context, _ none) (box[contact], error) {
		return mcproc.Ask[box[contact]](ctx, "k", "?")
	})
	wantEqual(t, text(call(t, serve(t, modern, mcproc.Router{"p": p}, &mcproc.RegistrarOptions{Logger: log.logger()}), "p", "")), masked)
	wantContains(t, &log, "a form holds only")
}

// byHand leaves the rounds of a call to the test.
var byHand = &mcp.ClientOptions{ElicitationHandler: accepting(nil), MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}}

func sayYes(t *testing.T, session *mcp.ClientSession, tool, arguments, state string) (*mcp.CallToolResult, error) {
	return session.CallTool(t.Context(), &mcp.CallToolParams{
		Name: tool, Arguments: json.RawMessage(arguments), RequestState: state,
		InputResponses: mcp.InputResponseMap{"mcproc_confirm": &mcp.ElicitResult{Action: "accept"}},
	})
}

func TestStateIsBoundToItsCallAndSharedByReplicas(t *testing.T) {
	var runs atomic.Int32
	guarded := mcproc.NewProcedure(func(context.Context, map[string]int64) (none, error) { runs.Add(1); return none{}, nil }, mcproc.Confirm{})
	replica := func(key, user string) *mcp.ClientSession {
		server := register(t, newServer(nil), mcproc.Router{"a": guarded, "b": guarded}, &mcproc.RegistrarOptions{StateKey: []byte(key)})
		return dialHTTP(t, modern, listen(t, withTokens(mcproc.NewHandler(server, nil))), &identity{user: user}, byHand)
	}
	const arguments = `{"x":1,"id":9007199254740993}`
	ada := replica("key", "ada")
	state := call(t, ada, "a", arguments).RequestState
	payload, signature, _ := strings.Cut(state, ".")

	for name, attempt := range map[string]func() (*mcp.CallToolResult, error){
		"invented": func() (*mcp.CallToolResult, error) { return sayYes(t, ada, "a", arguments, "invented") },
		"altered":  func() (*mcp.CallToolResult, error) { return sayYes(t, ada, "a", arguments, payload+"A."+signature) },
		"other arguments": func() (*mcp.CallToolResult, error) {
			return sayYes(t, ada, "a", `{"x":1,"id":9007199254740992}`, state)
		},
		"other tool": func() (*mcp.CallToolResult, error) { return sayYes(t, ada, "b", arguments, state) },
		"other user": func() (*mcp.CallToolResult, error) { return sayYes(t, replica("key", "bob"), "a", arguments, state) },
		"no user":    func() (*mcp.CallToolResult, error) { return sayYes(t, replica("key", ""), "a", arguments, state) },
		"other key":  func() (*mcp.CallToolResult, error) { return sayYes(t, replica("", "ada"), "a", arguments, state) },
	} {
		if _, err := attempt(); !strings.Contains(fmt.Sprint(err), "was not issued for this call") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	unasked, err := sayYes(t, ada, "a", arguments, "")
	must(t, err)
	wantEqual(t, unasked.NeedsInput(), true)
	wantEqual(t, runs.Load(), 0)

	_, err = sayYes(t, replica("key", "ada"), "a", `{ "id":9007199254740993, "x":1 }`, state)
	must(t, err)
	wantEqual(t, runs.Load(), 1)
}

func TestStateExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		session := dial(t, modern, register(t, newServer(nil), mcproc.Router{"p": returning("ran", mcproc.Confirm{})}, nil), byHand)
		state := call(t, session, "p", "").RequestState
		time.Sleep(9 * time.Minute)
		wantContains(t, show(sayYes(t, session, "p", "{}", state)), "ran")
		// Coming back with no answer must not buy more time.
		again, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "p", RequestState: state})
		must(t, err)
		time.Sleep(2 * time.Minute)
		wantContains(t, show(sayYes(t, session, "p", "{}", state)), "expired")
		wantContains(t, show(sayYes(t, session, "p", "{}", again.RequestState)), "expired")
	})
}

func TestAskingOverHTTP(t *testing.T) {
	ask := func(era string, handler func(*mcp.Server) http.Handler) string {
		server := register(t, newServer(nil), mcproc.Router{"p": mcproc.NewProcedure(whoami, mcproc.Confirm{})}, nil)
		session := dialHTTP(t, era, listen(t, withUsers(handler(server))), &identity{user: "ada"}, &mcp.ClientOptions{ElicitationHandler: accepting(nil)})
		return text(call(t, session, "p", ""))
	}
	stateless := func(s *mcp.Server) http.Handler { return mcproc.NewHandler(s, nil) }
	sessions := func(s *mcp.Server) http.Handler { return mcproc.NewSessionHandler(s, time.Minute, nil) }
	wantEqual(t, ask(modern, stateless), "ada")
	wantEqual(t, ask(modern, sessions), "ada")
	wantEqual(t, ask(legacy, sessions), "ada")
	wantContains(t, ask(legacy, stateless), "PRECONDITION_FAILED", "needs a session")
}
