package mcproc_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

// questionsIn calls the tool p as a user who agrees to all but what names Earth. It
// returns the questions, and the outcome.
func questionsIn(t *testing.T, era string, p mcproc.Node, arguments string) string {
	t.Helper()
	var transcript []string
	user := func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		transcript = append(transcript, r.Params.Message)
		if strings.Contains(r.Params.Message, "Earth") {
			return &mcp.ElicitResult{Action: "decline"}, nil
		}
		return &mcp.ElicitResult{Action: "accept"}, nil
	}
	server := register(t, newServer(nil), mcproc.Router{"p": p}, nil)
	result := call(t, dial(t, era, server, &mcp.ClientOptions{ElicitationHandler: user}), "p", arguments)
	return strings.Join(append(transcript, outcome(result)), " ")
}

var namingThePlanet = mcproc.ConfirmWith(func(_ context.Context, in box[string]) (string, error) {
	if in.V == "Vulcan" {
		return "", mcproc.NewError(mcproc.CodeNotFound, "")
	}
	return "Delete " + in.V + "?", nil
})

func TestConfirmWithWordsTheQuestionFromTheInput(t *testing.T) {
	p := taking[box[string]](namingThePlanet)
	inBothEras(t, func(t *testing.T, era string) {
		wantEqual(t, questionsIn(t, era, p, `{"v":"Mars"}`), "Delete Mars? ran")
		wantEqual(t, questionsIn(t, era, p, `{"v":4}`), "Delete 4? ran")
		wantEqual(t, questionsIn(t, era, p, `{"v":"Earth"}`), "Delete Earth? FORBIDDEN")
		wantEqual(t, questionsIn(t, era, p, `{"v":"Vulcan"}`), "NOT_FOUND")
		wantEqual(t, questionsIn(t, era, p, `{}`), "v: is required; send a string")
	})
}

func TestTheLaterWordingWins(t *testing.T) {
	fixed := mcproc.Confirm{Message: "Sure?"}
	for want, options := range map[string]mcproc.Options{
		"Delete Mars? ran": {fixed, namingThePlanet, mcproc.Confirm{}},
		"Sure? ran":        {namingThePlanet, fixed, mcproc.Confirm{IfPossible: new(true)}},
	} {
		wantEqual(t, questionsIn(t, modern, taking[box[string]](options), `{"v":"Mars"}`), want)
	}
}

func TestConfirmWithAnotherInputFailsTheLoad(t *testing.T) {
	err := newRegistrar(mcproc.Router{"p": taking[contact](namingThePlanet)}, nil).Load(t.Context())
	wantContains(t, err, "p: ConfirmWith takes", "mcproc_test.contact")
	err = newRegistrar(mcproc.Router{"p": taking[contact](mcproc.ConfirmWith[contact](nil))}, nil).Load(t.Context())
	wantContains(t, err, "ConfirmWith is nil")
}

func TestIfPossibleServesAClientThatCannotBeAsked(t *testing.T) {
	root := mcproc.Group(mcproc.Router{
		"lenient": returning("ran", mcproc.Confirm{Message: "Sure?"}),
		"strict":  returning("ran", mcproc.Confirm{IfPossible: new(false)}),
	}, mcproc.Confirm{IfPossible: new(true)})
	inBothEras(t, func(t *testing.T, era string) {
		session := serve(t, era, root, nil)
		wantEqual(t, outcome(call(t, session, "lenient", "")), "ran")
		_, err := mcproctest.Call[string](t, session, "strict", nil)
		wantContains(t, err, "PRECONDITION_FAILED", "form elicitation")
	})
}

func TestAModernClientWithNoFormsGetsTheProtocolsError(t *testing.T) {
	var seen error
	watching := mcproc.Use(func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		seen = next(ctx, call)
		return seen
	})
	session := serve(t, modern, mcproc.Router{
		"p": returning("", mcproc.Confirm{}, watching, mcproc.Tool{}, mcproc.Prompt{}, mcproc.Resource{URI: "a://b"}),
		"copes": mcproc.NewProcedure(func(ctx context.Context, _ none) (string, error) {
			_, err := mcproc.Ask[contact](ctx, "who", "Who?")
			return "", &mcproc.Error{Code: mcproc.CodeConflict, Err: err}
		}),
	}, nil)
	_, toolErr := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "p"})
	_, promptErr := session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "p"})
	_, readErr := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "a://b"})
	for _, err := range []error{toolErr, promptErr, readErr} {
		wantEqual(t, wireError(t, err).Code, -32021)
		wantContains(t, string(wireError(t, err).Data), `"requiredCapabilities":{"elicitation":{"form":{}}}`)
	}
	wantContains(t, seen, "PRECONDITION_FAILED")
	wantEqual(t, outcome(call(t, session, "copes", "")), "CONFLICT")
}

func TestOneYesCoversOneInnerCall(t *testing.T) {
	inner := endpointOf(t, mcproc.Router{"inner": taking[box[string]](namingThePlanet)})
	deleteAll := mcproc.NewProcedure(func(ctx context.Context, in box[[]string]) (string, error) {
		for _, name := range in.V {
			input := fmt.Appendf(nil, `{"v":%q}`, name)
			if err := inner.Invoke(ctx, mcproc.Call{Kind: mcproc.KindTool, Input: input}); err != nil {
				return "", err
			}
		}
		return "ran", nil
	}, mcproc.Confirm{})
	inBothEras(t, func(t *testing.T, era string) {
		wantEqual(t, questionsIn(t, era, deleteAll, `{"v":["Mars","Venus"]}`), "Run p? Delete Mars? Delete Venus? ran")
		wantEqual(t, questionsIn(t, era, deleteAll, `{"v":["Mars","Earth"]}`), "Run p? Delete Mars? Delete Earth? FORBIDDEN")
		wantEqual(t, questionsIn(t, era, invoking(t, returning("", mcproc.Confirm{}), mcproc.Confirm{}), ""), "Run p? Run inner? ran")
	})
	outside := inner.Invoke(t.Context(), mcproc.Call{Kind: mcproc.KindTool, Input: []byte(`{"v":"Mars"}`)})
	wantContains(t, outside, "PRECONDITION_FAILED")
}

func TestAYesDoesNotCoverAnotherHandlerOfTheSameForm(t *testing.T) {
	archive := func(context.Context, none) (string, error) { return "", nil }
	erase := func(context.Context, none) (string, error) { return "", nil }
	saying := func(question string) mcproc.Option {
		return mcproc.ConfirmWith(func(context.Context, none) (string, error) { return question, nil })
	}
	// They stand in no router, so they have no names to tell them apart.
	steps := []*mcproc.Endpoint{
		endpointOf(t, mcproc.NewProcedure(archive, saying("Archive?"))),
		endpointOf(t, mcproc.NewProcedure(erase, saying("Erase?"))),
	}
	both := mcproc.NewProcedure(func(ctx context.Context, _ none) (string, error) {
		for _, step := range steps {
			if err := step.Invoke(ctx, mcproc.Call{Kind: mcproc.KindTool}); err != nil {
				return "", err
			}
		}
		return "ran", nil
	})
	inBothEras(t, func(t *testing.T, era string) { wantEqual(t, questionsIn(t, era, both, ""), "Archive? Erase? ran") })
}

// answering connects a client that sends content as it is, where the SDK's own
// would check it first.
func answering(t *testing.T, revision string, p mcproc.Node, content map[string]any) *mcp.ClientSession {
	t.Helper()
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	_, err := register(t, newServer(nil), mcproc.Router{"p": p}, nil).Connect(t.Context(), serverEnd, nil)
	must(t, err)
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{ElicitationHandler: accepting(nil)})
	client.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method == "elicitation/create" {
				return &mcp.ElicitResult{Action: "accept", Content: content}, nil
			}
			return next(ctx, method, request)
		}
	})
	session, err := client.Connect(t.Context(), clientEnd, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func asking[T any]() mcproc.Node {
	return mcproc.NewProcedure(func(ctx context.Context, _ none) (T, error) { return mcproc.Ask[T](ctx, "k", "?") })
}

func TestAWrongAnswerGetsAdvice(t *testing.T) {
	type seats struct {
		N int `json:"n" validate:"gt=0"`
	}
	inBothEras(t, func(t *testing.T, era string) {
		for want, n := range map[string]any{`{"n":2}`: "2", "n: must be at least 1, got 0": 0} {
			wantEqual(t, outcome(call(t, answering(t, era, asking[seats](), map[string]any{"n": n}), "p", "")), want)
		}
	})
}

func TestAFormIsThatOfTheClientsRevision(t *testing.T) {
	type colours struct {
		V []string `json:"v" validate:"dive,oneof=red blue"`
	}
	answer := map[string]any{"v": []string{"red"}}
	wantEqual(t, outcome(call(t, answering(t, legacy, asking[colours](), answer), "p", "")), `{"v":["red"]}`)
	refused := call(t, answering(t, "2025-06-18", asking[colours](), answer), "p", "")
	wantContains(t, text(refused), "PRECONDITION_FAILED", "cannot show a list")
}

func TestStateBelongsToTheUserOfWithUser(t *testing.T) {
	server := register(t, newServer(nil), mcproc.Router{"p": returning("ran", mcproc.Confirm{})}, nil)
	who := &identity{user: "ada"}
	session := dialHTTP(t, modern, listen(t, namingUsers(mcproc.NewHandler(server, nil))), who, byHand)
	state := call(t, session, "p", "").RequestState
	who.become("bob")
	wantContains(t, show(sayYes(t, session, "p", "{}", state)), "was not issued for this call")
	who.become("ada")
	wantContains(t, show(sayYes(t, session, "p", "{}", state)), "ran")
}

func TestEveryReplyIsHeldToTheLimit(t *testing.T) {
	huge := strings.Repeat("x", 3<<20)
	everyRole := mcproc.Options{mcproc.Tool{}, mcproc.Prompt{}, mcproc.Resource{URI: "a://b"}}
	suggesting := func(context.Context, string, map[string]string) ([]string, error) { return []string{huge}, nil }
	server := register(t, newServer(nil), mcproc.Router{
		"message":  failing(&jsonrpc.Error{Code: 7, Message: huge}, everyRole),
		"data":     failing(&jsonrpc.Error{Code: 7, Data: json.RawMessage(`"` + huge + `"`)}),
		"question": returning("", mcproc.Confirm{Message: huge}),
		"suggests": taking[box[string]](mcproc.Prompt{}, mcproc.Complete("v", suggesting)),
		"progress": mcproc.NewProcedure(func(ctx context.Context, _ none) (none, error) {
			mcproc.Progress(ctx, 1, 1, huge)
			return none{}, mcproc.NewError(mcproc.CodePayloadTooLarge, "")
		}),
	}, &mcproc.RegistrarOptions{MaxResultBytes: 1 << 20, Logger: quiet})
	url := listen(t, mcproc.NewHandler(server, nil))
	for _, request := range []*http.Request{
		modernPost(t, url, "tools/call", "message", `"name":"message"`),
		modernPost(t, url, "prompts/get", "message", `"name":"message"`),
		modernPost(t, url, "resources/read", "a://b", `"uri":"a://b"`),
		modernPost(t, url, "tools/call", "data", `"name":"data"`),
		modernPost(t, url, "tools/call", "question", `"name":"question"`),
		modernPost(t, url, "tools/call", "progress", `"name":"progress"`),
		modernPost(t, url, "completion/complete", "",
			`"ref":{"type":"ref/prompt","name":"suggests"},"argument":{"name":"v","value":""}`),
	} {
		_, _, body := do(t, request)
		if len(body) > 10_000 || !strings.Contains(body, "PAYLOAD_TOO_LARGE") {
			t.Errorf("%v: got %d bytes: %.200s", request.Header["Mcp-Name"], len(body), body)
		}
	}
}
