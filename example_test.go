package mcproc_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"log"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

type Ref struct {
	ID int `json:"id" validate:"min=1"`
}

type Planet struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
}

var errNoPlanet = mcproc.ErrorType[Ref]{Code: mcproc.CodeNotFound, Message: "Planet not found"}

func getPlanet(_ context.Context, ref Ref) (Planet, error) {
	if ref.ID != 3 {
		return Planet{}, errNoPlanet.New(ref)
	}
	return Planet{3, "Earth"}, nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// connect serves root in memory. The client's user says yes to everything, as Ada.
func connect(ctx context.Context, root mcproc.Node, opts *mcproc.RegistrarOptions) *mcp.ClientSession {
	server := mcp.NewServer(&mcp.Implementation{Name: "example"}, nil)
	check(mcproc.NewRegistrar(root, opts).Register(server, ctx))
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	_, err := server.Connect(ctx, serverEnd, nil)
	check(err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "client"}, &mcp.ClientOptions{
		ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			fmt.Println("asked:", request.Params.Message)
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"name": "Ada"}}, nil
		},
	}).Connect(ctx, clientEnd, nil)
	check(err)
	return session
}

// try calls a procedure as the tool "p" with each of the arguments, and prints
// what a model would read.
func try(ctx context.Context, p mcproc.Node, arguments ...string) {
	session := connect(ctx, mcproc.Router{"p": p}, nil)
	defer session.Close()
	for _, text := range arguments {
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "p", Arguments: json.RawMessage(text)})
		if err != nil {
			fmt.Println(err)
			continue
		}
		switch content := result.Content[0].(type) {
		case *mcp.TextContent:
			fmt.Println(content.Text)
		case *mcp.EmbeddedResource:
			fmt.Println(content.Resource.URI, content.Resource.MIMEType, content.Resource.Text)
		}
	}
}

func Example() {
	ctx := context.Background()
	router := mcproc.Router{"planet": mcproc.Router{
		"get": mcproc.NewProcedure(getPlanet, mcproc.Meta{Method: "GET", Summary: "Get a planet"}),
	}}
	session := connect(ctx, router, nil) // NewRegistrar, Register, and a client
	defer session.Close()

	for tool, err := range session.Tools(ctx, nil) {
		check(err)
		fmt.Println(tool.Name, "-", tool.Title, "- read-only:", tool.Annotations.ReadOnlyHint)
	}
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "planet_get", Arguments: map[string]any{"id": "3"}})
	check(err)
	fmt.Println(result.StructuredContent)
	// Output:
	// planet_get - Get a planet - read-only: true
	// map[id:3 name:Earth]
}

func ExampleRegistrar_Load() {
	ctx := context.Background()
	type Query struct {
		Limit int `json:"limit" validate:"requird"`
	}
	list := func(context.Context, Query) ([]Planet, error) { return nil, nil }
	fmt.Println(mcproc.NewRegistrar(mcproc.Router{"list": mcproc.NewProcedure(list), "get": nil}, nil).Load(ctx))
	// Output:
	// mcproc: get: the node is nil; put a procedure or a router there, or remove the key
	// mcproc: list: input field "limit": unknown validate rule "requird"; correct it, or pass the validator that defines it in Validation.Validator
}

func ExampleRegistrarOptions() {
	ctx := context.Background()
	type draftKey struct{}
	session := connect(ctx, mcproc.Router{
		"chosen":   mcproc.NewProcedure(getPlanet, mcproc.Tool{Name: "get_planet", OpenWorld: new(false)}),
		"unchosen": mcproc.NewProcedure(getPlanet),
		"draft":    mcproc.NewProcedure(getPlanet, mcproc.Tool{}, mcproc.Value(draftKey{}, true)),
	}, &mcproc.RegistrarOptions{
		OptIn:  true,
		Filter: func(e *mcproc.Endpoint) bool { return e.Value(draftKey{}) == nil },
	})
	defer session.Close()
	for tool, err := range session.Tools(ctx, nil) {
		fmt.Println(tool.Name, err)
	}
	// Output: get_planet <nil>
}

func ExampleGroup() {
	ctx := context.Background()
	public := mcproc.Options{mcproc.Meta{Path: "/v1", Tags: []string{"public"}}, errNoPlanet}
	endpoints, err := mcproc.Endpoints(ctx, mcproc.Group(mcproc.Router{
		"get": mcproc.NewProcedure(getPlanet, mcproc.Meta{Path: "/planets/{id}", Tags: []string{"planets"}}),
	}, public))
	check(err)
	fmt.Println(endpoints[0].Meta().Path, endpoints[0].Meta().Tags, endpoints[0].Errors()[0].Code)
	// Output: /v1/planets/{id} [public planets] NOT_FOUND
}

func ExampleLazy() {
	ctx := context.Background()
	try(ctx, mcproc.Lazy(func(context.Context) (mcproc.Node, error) {
		fmt.Println("loading")
		return mcproc.NewProcedure(getPlanet), nil
	}), `{"id":3}`)
	// Output:
	// loading
	// {"id":3,"name":"Earth"}
}

func ExampleNewContract() {
	ctx := context.Background()
	contract := mcproc.NewContract[Ref, Planet](errNoPlanet) // in a package that clients import
	try(ctx, contract.Implement(getPlanet), `{"id":3}`)
	// Output: {"id":3,"name":"Earth"}
}

func ExampleErrorType() {
	ctx := context.Background()
	try(ctx, mcproc.NewProcedure(getPlanet, errNoPlanet), `{"id":42}`)

	_, err := getPlanet(ctx, Ref{42})
	ref, ok := errNoPlanet.Match(err)
	fmt.Println(ref.ID, ok, errors.Is(err, errNoPlanet))
	// Output:
	// {"defined":true,"code":"NOT_FOUND","message":"Planet not found","data":{"id":42}}
	// 42 true true
}

func ExampleLogTo() {
	ctx := context.Background()
	logger := slog.New(slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key != "error" {
			return slog.Attr{}
		}
		return a
	}}))
	fail := func(context.Context, struct{}) (string, error) { return "", errors.New("disk full") }
	try(ctx, mcproc.NewProcedure(fail, mcproc.LogTo(logger)), `{}`)
	// Output:
	// error="disk full"
	// {"defined":false,"code":"INTERNAL_SERVER_ERROR","message":"Internal Server Error"}
}

func ExampleUse() {
	ctx := context.Background()
	notEarth := func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		in, err := call.Decode(ctx)
		if err != nil {
			return err
		}
		if in.(Ref).ID == 3 {
			return mcproc.NewError(mcproc.CodeForbidden, "Earth is off limits")
		}
		return next(ctx, call)
	}
	try(ctx, mcproc.NewProcedure(getPlanet, mcproc.Use(notEarth)), `{"id":3}`)
	// Output: {"defined":false,"code":"FORBIDDEN","message":"Earth is off limits"}
}

func ExampleConvert() {
	ctx := context.Background()
	double := func(_ context.Context, d time.Duration) (time.Duration, error) { return 2 * d, nil }
	durations := mcproc.Convert(func(d time.Duration) (string, error) { return d.String(), nil }, time.ParseDuration)
	try(ctx, mcproc.NewProcedure(double, durations), `{"input":"45m"}`)
	// Output: "1h30m0s"
}

func ExampleSchema() {
	ctx := context.Background()
	odd := mcproc.Schema{Input: json.RawMessage(`{"type":"object","properties":{"id":{"type":"integer","enum":[1,3,5]}}}`)}
	try(ctx, mcproc.NewProcedure(getPlanet, odd), `{"id":2}`)
	// Output: {"defined":false,"code":"BAD_REQUEST","message":"Input validation failed","data":{"issues":[{"path":["id"],"message":"id: must be one of 1, 3, 5, got 2"}]}}
}

func ExampleValidation() {
	ctx := context.Background()
	try(ctx, mcproc.NewProcedure(getPlanet, mcproc.Validation{IgnoreUnknown: new(true)}), `{"id":3,"verbose":true}`)
	// Output: {"id":3,"name":"Earth"}
}

func ExampleFile() {
	ctx := context.Background()
	export := func(context.Context, struct{}) (mcproc.File, error) {
		return mcproc.File{Name: "planets.csv", MIMEType: "text/csv", Body: strings.NewReader("3,Earth")}, nil
	}
	try(ctx, mcproc.NewProcedure(export), `{}`)
	// Output: file:///planets.csv text/csv 3,Earth
}

func ExampleResponseHeader() {
	ctx := context.Background()
	export := func(ctx context.Context, _ struct{}) (io.Reader, error) {
		mcproc.ResponseHeader(ctx).Set("Content-Type", "text/csv")
		return strings.NewReader("3,Earth"), nil
	}
	try(ctx, mcproc.NewProcedure(export), `{}`)
	// Output: file:///file text/csv 3,Earth
}

// The events of an iterator are progress too. A tool's result is the last one.
func ExampleProgress() {
	ctx := context.Background()
	count := func(ctx context.Context, _ struct{}) (iter.Seq2[int, error], error) {
		mcproc.Progress(ctx, 0, 3, "starting")
		return func(yield func(int, error) bool) {
			_ = yield(1, nil) && yield(2, nil) && yield(3, nil)
		}, nil
	}
	try(ctx, mcproc.NewProcedure(count), `{}`)
	// Output: 3
}

func ExampleRequestFromContext() {
	ctx := context.Background()
	who := func(ctx context.Context, _ struct{}) (string, error) {
		request, _ := mcproc.RequestFromContext(ctx)
		return request.(*mcp.CallToolRequest).ClientInfo().Name, nil
	}
	try(ctx, mcproc.NewProcedure(who), `{}`)
	// Output: client
}

func ExampleResource() {
	ctx := context.Background()
	session := connect(ctx, mcproc.Router{"planet": mcproc.NewProcedure(getPlanet, mcproc.Resource{URITemplate: "planet://{id}"})}, nil)
	defer session.Close()
	result, err := session.ReadResource(ctx, &mcp.ReadResourceParams{URI: "planet://3"})
	check(err)
	fmt.Println(result.Contents[0].MIMEType, result.Contents[0].Text)
	// Output: application/json {"id":3,"name":"Earth"}
}

func ExamplePrompt() {
	ctx := context.Background()
	type Trip struct {
		Planet string `json:"planet"`
		Days   int    `json:"days"`
	}
	plan := func(_ context.Context, t Trip) (string, error) {
		return fmt.Sprintf("Plan %d days on %s.", t.Days, t.Planet), nil
	}
	planets := mcproc.Complete("planet", func(context.Context, string, map[string]string) ([]string, error) {
		return []string{"Mars", "Mercury"}, nil
	})
	session := connect(ctx, mcproc.Router{"trip": mcproc.NewProcedure(plan, mcproc.Prompt{}, planets)}, nil)
	defer session.Close()

	suggested, err := session.Complete(ctx, &mcp.CompleteParams{
		Ref: &mcp.CompleteReference{Type: "ref/prompt", Name: "trip"}, Argument: mcp.CompleteParamsArgument{Name: "planet", Value: "M"},
	})
	check(err)
	prompt, err := session.GetPrompt(ctx, &mcp.GetPromptParams{Name: "trip", Arguments: map[string]string{"planet": "Mars", "days": "3"}})
	check(err)
	fmt.Println(suggested.Completion.Values, prompt.Messages[0].Content.(*mcp.TextContent).Text)
	// Output: [Mars Mercury] Plan 3 days on Mars.
}

func ExampleVisible() {
	ctx := context.Background()
	type staffKey struct{}
	p := mcproc.NewProcedure(getPlanet, mcproc.Visible(func(ctx context.Context, _ *mcproc.Endpoint) bool { return ctx.Value(staffKey{}) != nil }))
	try(ctx, p, `{"id":3}`)
	try(context.WithValue(ctx, staffKey{}, true), p, `{"id":3}`)
	// Output:
	// calling "tools/call": unknown tool "p"
	// {"id":3,"name":"Earth"}
}

func ExampleRequireScopes() {
	ctx := context.Background()
	p := mcproc.NewProcedure(getPlanet, mcproc.RequireScopes("planets:read"))
	try(mcproc.WithScopes(ctx, "moons:read"), p, `{"id":3}`)
	try(mcproc.WithScopes(ctx, "planets:read"), p, `{"id":3}`)
	// Output:
	// {"defined":false,"code":"FORBIDDEN","message":"Missing scopes: planets:read"}
	// {"id":3,"name":"Earth"}
}

func ExampleAsk() {
	ctx := context.Background()
	type Signature struct {
		Name string `json:"name" validate:"required"`
	}
	sign := func(ctx context.Context, _ struct{}) (string, error) {
		answer, err := mcproc.Ask[Signature](ctx, "signature", "Who signs?")
		if err != nil {
			return "", err // at first ErrInputRequired: the handler will run again
		}
		return "Signed by " + answer.Name, nil
	}
	try(ctx, mcproc.NewProcedure(sign, mcproc.Confirm{Message: "Sign the lease?"}), `{}`)
	// Output:
	// asked: Sign the lease?
	// asked: Who signs?
	// Signed by Ada
}

// A transport of your own needs only this.
func ExampleEndpoint_Invoke() {
	ctx := context.Background()
	endpoints, err := mcproc.Endpoints(ctx, mcproc.Router{"get": mcproc.NewProcedure(getPlanet, errNoPlanet)})
	check(err)
	e := endpoints[0]
	write := func(_ context.Context, v any) error {
		data, err := e.Marshal(v, nil)
		fmt.Printf("%s\n", data)
		return err
	}
	for _, line := range []string{`{"id":3}`, `{"id":4}`} {
		if err := e.Invoke(ctx, mcproc.Call{Kind: "queue", Input: json.RawMessage(line), Send: write}); err != nil {
			check(write(ctx, e.PublicError(err)))
		}
	}
	// Output:
	// {"id":3,"name":"Earth"}
	// {"defined":true,"code":"NOT_FOUND","message":"Planet not found","data":{"id":4}}
}
