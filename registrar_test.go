package mcproc_test

import (
	"context"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"weak"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

func TestToolsAreDerivedFromMetadata(t *testing.T) {
	icon := []mcp.Icon{{Source: "https://example.com/a.png"}}
	for _, test := range []struct {
		node mcproc.Node
		want string
	}{
		{returning(none{}), `{"name":"a_b"}`},
		{returning(none{}, mcproc.Meta{OperationID: "op", Summary: "S"}), `{"name":"op","title":"S","description":"S"}`},
		{returning(none{}, mcproc.Meta{OperationID: "op", Summary: "S", Description: "D"}, mcproc.Tool{Name: "n", Title: "T", Icons: icon}),
			`{"name":"n","title":"T","description":"D","icons":[{"src":"https://example.com/a.png"}]}`},
		{returning(none{}, mcproc.Meta{Method: "query"}), `{"name":"a_b","annotations":{"readOnlyHint":true,"idempotentHint":false}}`},
		{returning(none{}, mcproc.Meta{Method: "Delete"}), `{"name":"a_b","annotations":{"readOnlyHint":false,"idempotentHint":true}}`},
		{returning(none{}, mcproc.Tool{ReadOnly: new(false)}, mcproc.Meta{Method: "GET"}), `{"name":"a_b","annotations":{"readOnlyHint":false,"idempotentHint":false}}`},
		{mcproc.Group(returning(none{}, mcproc.Options{mcproc.Tool{Destructive: new(false), WireMeta: mcp.Meta{"b": 2}}, mcproc.Tool{Idempotent: new(true)}}),
			mcproc.Tool{Destructive: new(true), OpenWorld: new(false), WireMeta: mcp.Meta{"a": 1, "b": 1}}),
			`{"name":"a_b","_meta":{"a":1,"b":2},"annotations":{"readOnlyHint":false,"idempotentHint":true,"destructiveHint":false,"openWorldHint":false}}`},
	} {
		tool := *tools(t, serve(t, modern, mcproc.Router{"a": mcproc.Router{"b": test.node}}, nil))[0]
		tool.InputSchema = nil
		wantJSON(t, tool, `{"inputSchema":null,`+test.want[1:])
	}
}

func TestToolListsMatchTheirGoldenFiles(t *testing.T) {
	router := mcproc.Router{
		"rows":   returning([]contact{}, mcproc.Meta{Method: "GET", Summary: "An array"}),
		"search": echo[search](),
		"text":   echo[string](),
		"tree":   echo[nest](),
		"file":   returning(mcproc.File{}),
	}
	inBothEras(t, func(t *testing.T, era string) {
		mcproctest.Golden(t, serve(t, era, router, nil), "testdata/tools-"+era+".json")
	})
}

func TestWhatIsExposed(t *testing.T) {
	type internalKey struct{}
	router := mcproc.Group(mcproc.Router{
		"plain":    returning(""),
		"tool":     returning("", mcproc.Tool{}),
		"prompt":   returning("", mcproc.Prompt{}),
		"all":      returning("", mcproc.Tool{}, mcproc.Prompt{}, mcproc.Resource{URI: "a://b"}),
		"internal": taking[chan int](mcproc.Tool{}, mcproc.Value(internalKey{}, true)),
	}, mcproc.Tool{Title: "A default"})
	public := func(e *mcproc.Endpoint) bool { return e.Value(internalKey{}) == nil }
	wantEqual(t, toolNames(t, serve(t, modern, router, &mcproc.RegistrarOptions{Filter: public})), "all plain tool")
	wantEqual(t, toolNames(t, serve(t, modern, router, &mcproc.RegistrarOptions{Filter: public, OptIn: true})), "all tool")
}

func TestLoadListsEveryMistakeAndRegistersNothing(t *testing.T) {
	loop := mcproc.Router{}
	loop["again"] = loop
	var selfLoading mcproc.Node
	selfLoading = mcproc.Lazy(func(context.Context) (mcproc.Node, error) { return selfLoading, nil })
	headerInput := field[string](`jsonschema_extras:"x-mcp-header=Region"`)
	mistakes := map[string]struct {
		node mcproc.Node
		want string
	}{
		"b":           {returning("", mcproc.Tool{Name: "a"}), `the tool name "a" is also used by a; set another in Tool.Name`},
		"bad name":    {returning(""), `the tool name "bad name" is outside [A-Za-z0-9_.-]{1,128}`},
		"contract":    {mcproc.NewContract[none, none](), "the contract has no handler"},
		"nil":         {nil, "the node is nil"},
		"nilproc":     {(*mcproc.Procedure[none, none])(nil), "the node is nil"},
		"nillazy":     {mcproc.Lazy(nil), "the node is nil"},
		"niloption":   {returning("", nil, (*mcproc.Meta)(nil)), "an option is nil"},
		"nilguard":    {returning("", mcproc.Visible(nil)), "the function of Visible is nil"},
		"niluse":      {returning("", mcproc.Use(nil)), "an interceptor is nil"},
		"noscopes":    {returning("", mcproc.RequireScopes()), "RequireScopes has no scope"},
		"key":         {returning("", mcproc.Value([]int{}, 1)), "the key of Value is a []int"},
		"lazyloop":    {selfLoading, "the router contains itself"},
		"lazypanic":   {mcproc.Lazy(func(context.Context) (mcproc.Node, error) { panic("boom") }), "loading a lazy node: panic: boom"},
		"group":       {mcproc.Group(mcproc.Router{}, mcproc.Tool{Name: "x"}), `Tool.Name "x" is set on a group`},
		"meta":        {returning("", mcproc.Tool{WireMeta: mcp.Meta{"f": func() {}}}), "Tool.WireMeta is not JSON"},
		"header":      {mcproc.EchoOf(headerInput, nil, adminsOnly), "Visible cannot hide a tool with x-mcp-header"},
		"badheader":   {mcproc.EchoOf(field[[]int](`jsonschema_extras:"x-mcp-header=A"`), nil), "the SDK refuses the tool"},
		"nouri":       {returning("", mcproc.Resource{}), "a Resource needs exactly one of URI and URITemplate"},
		"relative":    {returning("", mcproc.Resource{URI: "notes"}), `the URI "notes" is not an absolute URI`},
		"braces":      {returning("", mcproc.Resource{URI: "a://x/{id}"}), `the URI "a://x/{id}" has variables`},
		"template":    {returning("", mcproc.Resource{URITemplate: "a://{"}), `the URI template "a://{" is not valid`},
		"variable":    {returning("", mcproc.Resource{URITemplate: "a://{id}"}), `the URI variable "id" has no input field`},
		"unbound":     {taking[contact](mcproc.Resource{URI: "a://c"}), `input field "email" is required, but is not in the URI`},
		"unbound2":    {returning("", mcproc.Resource{URI: "a://c"}), `the resource URI "a://c" is also used by unbound`},
		"prompt":      {returning(1, mcproc.Prompt{}), "a prompt cannot return int"},
		"complete":    {returning("", mcproc.Prompt{}, mcproc.Complete("x", func(context.Context, string, map[string]string) ([]string, error) { return nil, nil })), `the argument "x" of Complete is not an input field`},
		"errorstatus": {returning("", mcproc.ErrorType[none]{Code: "X", Status: 200}), "error X has the status 200"},
	}
	router := mcproc.Router{"a": returning(""), "loop": loop}
	for key, mistake := range mistakes {
		router[key] = mistake.node
	}
	server := newServer(nil)
	err := newRegistrar(router, nil).Register(server, t.Context())
	for key, mistake := range mistakes {
		wantContains(t, err, "mcproc: "+key+": "+mistake.want)
	}
	wantContains(t, err, "mcproc: loop.again: the router contains itself")
	wantEqual(t, toolNames(t, dial(t, modern, server, nil)), "")
}

func TestLoadWarnsOfWhatBreaksClients(t *testing.T) {
	var log logs
	must(t, mcproc.NewRegistrar(mcproc.Router{
		"a.b":                   returning(""),
		strings.Repeat("n", 65): returning(""),
		"key":                   mcproc.EchoOf(field[int](`json:"a b"`), nil),
		"cycle":                 taking[node](),
		"flag":                  mcproc.EchoOf(field[bool](`validate:"required"`), nil),
		"writes":                returning("", mcproc.Resource{URI: "a://b"}, mcproc.Meta{Method: "POST"}),
		"opaque":                taking[decimal](),
	}, &mcproc.RegistrarOptions{Logger: log.logger()}).Load(t.Context()))
	wantContains(t, &log, "has a dot", "over 56 characters", "reject a key", "is recursive", "refuses false", "has the method POST", "own UnmarshalJSON")
	wantEqual(t, strings.Count(log.String(), "level=WARN"), 8) // one more: no description
}

func TestLazyNodesLoadOnceAndRetryFailures(t *testing.T) {
	var loads atomic.Int32
	errDown := errors.New("down")
	router := mcproc.Router{"a": mcproc.Lazy(func(context.Context) (mcproc.Node, error) {
		if loads.Add(1) == 1 {
			return nil, errDown
		}
		return returning(""), nil
	})}
	registrar := newRegistrar(router, nil)
	wantEqual(t, loads.Load(), 0)
	wantEqual(t, errors.Is(registrar.Load(t.Context()), errDown), true)
	var racers sync.WaitGroup
	for range 20 {
		racers.Go(func() {
			if err := errors.Join(registrar.Register(newServer(nil), t.Context()), newRegistrar(router, nil).Load(t.Context())); err != nil {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	wantEqual(t, loads.Load(), 2)
}

func TestContractsAndEndpoints(t *testing.T) {
	errGone := mcproc.ErrorType[contact]{Code: mcproc.CodeGone}
	contract := mcproc.NewContract[contact, string](mcproc.Meta{Summary: "S", Tags: []string{"b"}}, errGone)
	implement := func() *mcproc.Procedure[contact, string] {
		return contract.Implement(func(context.Context, contact) (string, error) { return "", nil }, mcproc.Meta{Path: "/x"}, mcproc.RequireScopes("s"))
	}
	first, second := implement(), implement()
	endpoints, err := mcproc.Endpoints(t.Context(), mcproc.Router{"k": mcproc.Group(mcproc.Router{"a": contract, "b": first},
		mcproc.Meta{Path: "/v1/", Tags: []string{"a", "b"}})})
	must(t, err)
	a, b := endpoints[0], endpoints[1]
	wantEqual(t, fmt.Sprint(a.Path(), a.Meta().Path, a.Meta().Tags, a.Implemented(), a.Scopes()), "[k a]/v1/a[a b] false []")
	wantEqual(t, fmt.Sprint(b.Path(), b.Meta().Path, b.Meta().Summary, b.Implemented(), b.Scopes()), "[k b]/v1/xStrue [s]")
	wantEqual(t, fmt.Sprint(a.Is(first), b.Is(contract), b.Is(first), b.Is(second), b.Is(mcproc.Router{}), b.Is(nil)), "true true true false false false")
	spec := b.Errors()[0]
	wantEqual(t, fmt.Sprint(spec.Code, " ", spec.Status, " ", spec.Message), "GONE 410 Gone")
	wantJSON(t, spec.DataSchema, `{"type":"object","properties":{"email":{"type":"string"}},"required":["email"]}`)
	wantEqual(t, a.PublicError(a.Invoke(t.Context(), mcproc.Call{})).Code, mcproc.CodeNotImplemented)
}

func TestRegisteringTwiceOnOneServerFails(t *testing.T) {
	registrar, server := newRegistrar(mcproc.Router{"whoami": mcproc.NewProcedure(whoami)}, nil), newServer(nil)
	must(t, registrar.Register(server, as("ada")))
	wantContains(t, registrar.Register(server, as("bob")), "NewPerRequestHandler", "RegistrarOptions.Context")
	wantEqual(t, text(call(t, dial(t, modern, server, nil), "whoami", "")), "ada")
}

func TestARegistrarKeepsNoServerAlive(t *testing.T) {
	registrar, server := newRegistrar(mcproc.Router{"a": returning("")}, nil), newServer(nil)
	must(t, registrar.Register(server, t.Context()))
	gone := weak.Make(server)
	runtime.GC()
	wantEqual(t, gone.Value(), nil)
	runtime.KeepAlive(registrar)
}

// onToolLists returns middleware that changes each list on its way out.
func onToolLists(change func(*mcp.ListToolsResult)) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, request)
			if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
				change(list)
			}
			return result, err
		}
	}
}

func TestToolsAreOrdinarySDKFeatures(t *testing.T) {
	server := newServer(&mcp.ServerOptions{PageSize: 2})
	var seenInside string
	server.AddReceivingMiddleware(onToolLists(func(list *mcp.ListToolsResult) {
		for i, tool := range list.Tools {
			list.Tools[i] = new(*tool)
			seenInside += encode(tool.InputSchema)
		}
	}))
	mcp.AddTool(server, &mcp.Tool{Name: "foreign"}, func(context.Context, *mcp.CallToolRequest, none) (*mcp.CallToolResult, any, error) {
		return nil, nil, nil
	})
	register(t, server, mcproc.Router{"a": echo[[]int](), "gone": returning(""), "hidden": returning("", adminsOnly)}, nil)
	register(t, server, mcproc.Router{"second": returning([]int{1})}, nil)
	server.RemoveTools("gone")
	session := dial(t, legacy, server, nil)
	wantEqual(t, toolNames(t, session), "a foreign second")
	wantContains(t, seenInside, `"required":["input"]`)
	for _, i := range []int{0, 2} {
		wantContains(t, encode(tools(t, session)[i].OutputSchema), `"required":["result"]`)
	}
	_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "gone"})
	wantContains(t, err, "unknown tool")
	_, err = session.ListTools(t.Context(), &mcp.ListToolsParams{Cursor: "nonsense"})
	wantEqual(t, wireError(t, err).Code, -32602)
}

func TestMiddlewareOnOneServerReachesNoOther(t *testing.T) {
	registrar := newRegistrar(mcproc.Router{"a": returning("", mcproc.Tool{
		Destructive: new(true), Icons: []mcp.Icon{{Source: "a:b", Sizes: []string{"1x1"}}}, WireMeta: mcp.Meta{"ui": map[string]any{"k": []int{1}}},
	})}, nil)
	list := func(middleware ...mcp.Middleware) string {
		server := newServer(nil)
		must(t, registrar.Register(server, t.Context()))
		server.AddReceivingMiddleware(middleware...)
		return encode(tools(t, dial(t, modern, server, nil)))
	}
	before := list()
	wantContains(t, list(onToolLists(func(list *mcp.ListToolsResult) {
		tool := list.Tools[0]
		tool.Title, tool.Annotations.Title, *tool.Annotations.DestructiveHint, tool.Icons[0].Sizes[0] = "changed", "changed", false, "changed"
		tool.Meta["ui"].(map[string]any)["k"].([]any)[0] = "changed"
	})), "changed")
	wantEqual(t, list(), before)
}

func TestRegisteringOnALiveServerNotifiesItsClients(t *testing.T) {
	changed := make(chan none, 1)
	server := newServer(&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}}})
	session := dial(t, legacy, server, &mcp.ClientOptions{ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed <- none{} }})
	register(t, server, mcproc.Router{"a": taking[contact]()}, nil)
	select {
	case <-changed:
	case <-time.After(time.Minute):
		t.Fatal("no notification")
	}
	wantContains(t, encode(tools(t, session)[0].InputSchema), "email")
}

// A worker or a search tool must be able to call the core as MCP does, through
// its abilities alone.
func TestTheCoreDoesNotImportMCP(t *testing.T) {
	for _, name := range []string{
		"procedure.go", "router.go", "option.go", "endpoint.go", "invoke.go", "interceptor.go", "abilities.go",
		"access.go", "ask.go", "progress.go", "errors.go", "log.go", "reflect.go", "marshal.go", "file.go",
	} {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		must(t, err)
		for _, imported := range file.Imports {
			if path := imported.Path.Value; strings.HasSuffix(path, `/mcp"`) || strings.HasSuffix(path, `/jsonrpc"`) {
				t.Errorf("%s imports %s", name, path)
			}
		}
	}
}
