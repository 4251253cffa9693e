package mcproc_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

const searchAndCallers = "call_destructive_tool call_read_tool call_write_tool search_tools"

type issueRef struct {
	Number int64 `json:"number"`
}

func tracker(extra mcproc.Router) mcproc.Router {
	router := mcproc.Router{
		"getIssue":    echo[issueRef](mcproc.Meta{Method: "GET", Summary: "Read one issue"}),
		"createIssue": echo[issueRef](mcproc.Meta{Summary: "Open an issue"}, mcproc.Tool{Destructive: new(false)}),
		"deleteIssue": echo[issueRef](mcproc.Meta{Method: "DELETE", Summary: "Delete an issue"}),
		"listLabels":  returning("labels", mcproc.Meta{Method: "GET", Summary: "List labels", Description: "Each has a colour."}),
	}
	maps.Copy(router, extra)
	return router
}

func searching(root mcproc.Node, search mcproc.Search) *mcproc.Registrar {
	return newRegistrar(root, &mcproc.RegistrarOptions{Logger: quiet, Search: &search})
}

// onEachKindOfServer runs a test on a shared server, in memory and over HTTP, and on one for
// each request. prepare gets each server after Register.
func onEachKindOfServer(t *testing.T, registrar *mcproc.Registrar, prepare func(*mcp.Server), test func(*testing.T, *mcp.ClientSession)) {
	t.Helper()
	build := func(ctx context.Context) (*mcp.Server, error) {
		server := newServer(&mcp.ServerOptions{PageSize: 7})
		err := registrar.Register(server, ctx)
		if prepare != nil {
			prepare(server)
		}
		return server, err
	}
	inBothEras(t, func(t *testing.T, era string) {
		shared, err := build(context.Background())
		must(t, err)
		test(t, dial(t, era, shared, nil))

		web := httptest.NewServer(mcproc.NewPerRequestHandler(func(r *http.Request) (*mcp.Server, error) { return build(r.Context()) }, nil))
		t.Cleanup(web.Close)
		t.Run("NewHandler", func(t *testing.T) {
			server, err := build(context.Background())
			must(t, err)
			web := httptest.NewServer(mcproc.NewHandler(server, nil))
			t.Cleanup(web.Close)
			test(t, dialTransport(t, era, &mcp.StreamableClientTransport{Endpoint: web.URL}, nil))
		})
		t.Run("per request", func(t *testing.T) {
			test(t, dialTransport(t, era, &mcp.StreamableClientTransport{Endpoint: web.URL}, nil))
		})
	})
}

type searchReply struct {
	Tools []struct {
		Name, Description, CallWith string
		InputSchema                 json.RawMessage
	}
	Next string
}

func searchFor(t *testing.T, session *mcp.ClientSession, query string) searchReply {
	t.Helper()
	reply, err := mcproctest.Call[searchReply](t, session, "search_tools", map[string]string{"query": query})
	must(t, err)
	return reply
}

func (r searchReply) names() (names []string) {
	for _, hit := range r.Tools {
		names = append(names, hit.Name)
	}
	return names
}

func through(t *testing.T, session *mcp.ClientSession, class, tool, arguments string) *mcp.CallToolResult {
	t.Helper()
	return call(t, session, "call_"+class+"_tool", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
}

func TestSearchFindsAToolAndSaysHowToCallIt(t *testing.T) {
	onEachKindOfServer(t, searching(tracker(nil), mcproc.Search{Limit: 2}), nil, func(t *testing.T, session *mcp.ClientSession) {
		wantEqual(t, toolNames(t, session), searchAndCallers)
		wantEqual(t, len(encode(tools(t, session))) < 3000, true)

		found := searchFor(t, session, "deleting issues")
		wantEqual(t, len(found.Tools), 2)
		hit := found.Tools[0]
		wantEqual(t, hit.Name+", "+hit.Description+", "+hit.CallWith, "deleteIssue, Delete an issue, call_destructive_tool")
		must(t, fits(hit.InputSchema, `{"number":1}`))
		wantContains(t, found.Next, "callWith")

		const exact = `{"number":9007199254740993}`
		wantEqual(t, text(through(t, session, "destructive", hit.Name, exact)), exact)
		wantEqual(t, text(call(t, session, hit.Name, exact)), exact)

		wantEqual(t, searchFor(t, session, "colours").Tools[0].Description, "List labels\nEach has a colour.")
		for _, query := range []string{"zebra", "", " ", "*", "斑马", "🦓"} {
			nothing := searchFor(t, session, query)
			wantEqual(t, len(nothing.Tools), 0)
			wantContains(t, nothing.Next, "Search again", "issue")
		}
		wantContains(t, outcome(call(t, session, "search_tools", `{}`)), "query: is required")
		wantContains(t, outcome(call(t, session, "search_tools", encode(map[string]string{"query": strings.Repeat("a", 2001)}))), "2000")
	})
}

func TestCallerRefusesAHigherClass(t *testing.T) {
	session := mcproctest.Connect(t, searching(tracker(mcproc.Router{"noHints": echo[issueRef]()}), mcproc.Search{}), nil)
	classes := []string{"read", "write", "destructive"}
	for tool, lowest := range map[string]int{"getIssue": 0, "createIssue": 1, "deleteIssue": 2, "noHints": 2} {
		wantEqual(t, searchFor(t, session, tool).Tools[0].CallWith, "call_"+classes[lowest]+"_tool")
		for i, class := range classes {
			result := through(t, session, class, tool, `{"number":1}`)
			wantEqual(t, result.IsError, i < lowest)
			if result.IsError {
				wantContains(t, text(result), "Call it with call_"+classes[lowest]+"_tool")
			}
		}
	}
	var hints []string
	for _, tool := range tools(t, session) {
		hints = append(hints, fmt.Sprint(tool.Annotations.ReadOnlyHint, encode(tool.Annotations.DestructiveHint)))
	}
	wantEqual(t, strings.Join(hints, " "), "falsetrue truenull falsefalse truenull")
}

func TestCallerTakesArgumentsAsModelsWriteThem(t *testing.T) {
	onEachKindOfServer(t, searching(tracker(nil), mcproc.Search{}), nil, func(t *testing.T, session *mcp.ClientSession) {
		for arguments, want := range map[string]string{
			`{"name":"getIssue","arguments":"{\"number\":\"5\"}"}`:    `{"number":5}`,
			`{"name":" getIssue ","arguments":{"number":5}}`:          `{"number":5}`,
			`"{\"name\":\"listLabels\"}"`:                             "labels",
			`{"name":"listLabels","arguments":null}`:                  "labels",
			`{"name":"listLabels","arguments":""}`:                    "labels",
			`{"name":"getIssue","number":5}`:                          `number: unknown key; the valid keys are "arguments", "name"`,
			`{"name":"getIssue","arguments":{"number":"x"}}`:          "number: must be an integer",
			`{"name":"getIssue","arguments":{"number":1,"number":2}}`: "number",
			`{}`: "name: is required",
		} {
			wantContains(t, outcome(call(t, session, "call_read_tool", arguments)), want)
		}
	})
}

func TestToolsThatStayListed(t *testing.T) {
	type routed struct {
		Region string `json:"region" jsonschema_extras:"x-mcp-header=Region"`
	}
	root := tracker(mcproc.Router{
		"viewIssue":   echo[issueRef](mcproc.App{HTML: "<p>"}),
		"clickIssue":  echo[issueRef](mcproc.Tool{AppOnly: new(true)}),
		"routeIssue":  taking[routed](),
		"exportIssue": echo[issueRef](mcproc.Task{}),
	})
	listed := func(e *mcproc.Endpoint) bool { return e.Meta().Method == "DELETE" }
	onEachKindOfServer(t, searching(root, mcproc.Search{Listed: listed}), nil, func(t *testing.T, session *mcp.ClientSession) {
		wantEqual(t, toolNames(t, session), "call_destructive_tool call_read_tool call_write_tool "+
			"clickIssue deleteIssue routeIssue search_tools task_cancel task_result viewIssue")
		wantEqual(t, fmt.Sprint(slices.Sorted(slices.Values(searchFor(t, session, "issue").names()))), "[createIssue exportIssue getIssue]")
		for _, tool := range tools(t, session) {
			wantContains(t, text(through(t, session, "destructive", tool.Name, `{}`)), "Call it directly")
		}
	})
}

func TestAllBehindACallerSeesTheTarget(t *testing.T) {
	var seen []string
	note := func(who, name string) { seen = append(seen, who+" "+name) }
	server := newServer(nil)
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if call, ok := request.(*mcp.CallToolRequest); ok {
				note("middleware", call.Params.Name)
			}
			return next(ctx, method, request)
		}
	})
	register(t, server, tracker(nil), &mcproc.RegistrarOptions{
		Logger: quiet,
		Search: &mcproc.Search{},
		Context: func(ctx context.Context, request mcp.Request) (context.Context, error) {
			note("Context", request.(*mcp.CallToolRequest).Params.Name)
			return ctx, nil
		},
		Interceptors: []mcproc.Interceptor{func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
			note("interceptor", call.Name+string(call.Input))
			return next(ctx, call)
		}},
	})
	through(t, dial(t, modern, server, nil), "read", "getIssue", `{"number":1}`)
	wantEqual(t, strings.Join(seen, ", "), `middleware getIssue, Context getIssue, interceptor getIssue{"number":1}`)
}

func TestQuestionsAndTasksWorkThroughACaller(t *testing.T) {
	registrar := searching(mcproc.Router{"paint": mcproc.NewProcedure(askColour, mcproc.Confirm{}, mcproc.Task{})}, mcproc.Search{})
	inBothEras(t, func(t *testing.T, era string) {
		answers := map[string]any{"Run paint?": true, "Which colour?": paint{"red"}}
		session := mcproctest.Connect(t, registrar, &mcproctest.Options{ProtocolVersion: era, Answers: answers})
		got, err := mcproctest.Call[string](t, session, "call_destructive_tool", map[string]string{"name": "paint"})
		must(t, err)
		wantEqual(t, got, "red")
	})
}

// A catalog with tools that are hidden or removed must answer, byte for byte, like one without them.
func TestAbsentToolsChangeNothing(t *testing.T) {
	words := strings.Fields("list get delete user repo issue label team key token hook branch")
	random := rand.New(rand.NewPCG(16, 1))
	phrase := func(n int, separator string) string {
		var picked []string
		for range n {
			picked = append(picked, words[random.IntN(len(words))])
		}
		return strings.Join(picked, separator)
	}
	without, hiding, removing := mcproc.Router{}, mcproc.Router{}, mcproc.Router{}
	var absent []string
	for i := range 60 {
		name, p := fmt.Sprint(phrase(2, "_"), i), returning("", mcproc.Meta{Summary: phrase(1+i%5, " ")})
		hiding[name], removing[name] = p, p
		if i%3 == 0 {
			without[name] = p
			continue
		}
		hiding[name] = mcproc.Group(p, adminsOnly)
		absent = append(absent, name)
	}
	queries := []string{absent[0], "zebra"}
	for range 20 {
		queries = append(queries, phrase(2, " "))
	}
	transcript := func(t *testing.T, session *mcp.ClientSession) (all []string) {
		for _, query := range queries {
			all = append(all, text(call(t, session, "search_tools", encode(map[string]string{"query": query}))))
		}
		for _, class := range []string{"read", "destructive"} {
			all = append(all, text(through(t, session, class, absent[0], `{}`)))
		}
		return append(all, toolNames(t, session))
	}
	want := transcript(t, mcproctest.Connect(t, searching(without, mcproc.Search{}), nil))
	compare := func(t *testing.T, session *mcp.ClientSession) {
		// On a server for each request, the first search to meet a removal may only fall short.
		for _, name := range searchFor(t, session, absent[1]).names() {
			wantEqual(t, slices.Contains(absent, name), false)
		}
		for i, got := range transcript(t, session) {
			wantEqual(t, got, want[i])
		}
	}
	onEachKindOfServer(t, searching(hiding, mcproc.Search{}), nil, compare)
	onEachKindOfServer(t, searching(removing, mcproc.Search{}), func(s *mcp.Server) { s.RemoveTools(absent...) }, compare)
}

func TestNoWordOfARemovedToolIsSuggested(t *testing.T) {
	inBothEras(t, func(t *testing.T, era string) {
		registrar := searching(tracker(mcproc.Router{"launchRocket": returning("")}), mcproc.Search{})
		web := httptest.NewServer(mcproc.NewPerRequestHandler(func(r *http.Request) (*mcp.Server, error) {
			server := newServer(nil)
			defer server.RemoveTools("launchRocket")
			return server, registrar.Register(server, r.Context())
		}, nil))
		t.Cleanup(web.Close)
		advice := searchFor(t, dialTransport(t, era, &mcp.StreamableClientTransport{Endpoint: web.URL}, nil), "zebra").Next
		wantContains(t, advice, "issue")
		wantEqual(t, strings.Contains(advice, "rocket"), false)
	})
}

func TestSearchKeepsToScopesAndToTheContextHook(t *testing.T) {
	root := tracker(mcproc.Router{"purge": returning("", mcproc.RequireScopes("admin")), "hidden": returning("", adminsOnly)})
	session := mcproctest.Connect(t, searching(root, mcproc.Search{}), &mcproctest.Options{Context: mcproc.WithScopes(t.Context())})
	wantEqual(t, len(searchFor(t, session, "purge").Tools), 0)
	wantEqual(t, outcome(through(t, session, "destructive", "purge", `{}`)), "FORBIDDEN")

	refused := serve(t, modern, root, &mcproc.RegistrarOptions{
		Logger:  quiet,
		Search:  &mcproc.Search{},
		Context: func(context.Context, mcp.Request) (context.Context, error) { return nil, errors.New(secret) },
	})
	wantEqual(t, text(call(t, refused, "search_tools", `{"query":"issue"}`)), masked)
	wantEqual(t, text(through(t, refused, "read", "getIssue", `{}`)), masked)
	wantEqual(t, outcome(through(t, refused, "read", "hidden", `{}`)), "NOT_FOUND")
}

func TestCallerReachesNoToolOfAnothers(t *testing.T) {
	server := register(t, newServer(nil), mcproc.Router{"foreign": returning("ran")}, nil)
	must(t, searching(tracker(nil), mcproc.Search{}).Register(server, t.Context()))
	session := dial(t, modern, server, nil)
	wantContains(t, toolNames(t, session), "foreign")
	wantEqual(t, outcome(through(t, session, "read", "foreign", `{}`)), "NOT_FOUND")
}

func TestSearchGivesAsManyHitsAsFit(t *testing.T) {
	long := mcproc.Meta{Description: strings.Repeat("word ", 200)}
	root := mcproc.Router{"a": returning("", long), "b": returning("", long), "c": returning("", long)}
	within := func(limit int64) *mcp.ClientSession {
		return serve(t, modern, root, &mcproc.RegistrarOptions{Search: &mcproc.Search{}, MaxResultBytes: limit})
	}
	for limit, hits := range map[int64]string{3000: "[a]", 6000: "[a b]", 9000: "[a b c]"} {
		wantEqual(t, fmt.Sprint(searchFor(t, within(limit), "word").names()), hits)
	}
	wantEqual(t, outcome(call(t, within(1000), "search_tools", `{"query":"word"}`)), "PAYLOAD_TOO_LARGE")
}

func TestMistakesWithSearch(t *testing.T) {
	clashing := tracker(mcproc.Router{"search_tools": returning("")})
	wantContains(t, searching(clashing, mcproc.Search{}).Load(t.Context()), "set another in Search.Prefix")
	wantContains(t, toolNames(t, mcproctest.Connect(t, searching(clashing, mcproc.Search{Prefix: "x_"}), nil)), "x_call_read_tool", "x_search_tools")
	wantContains(t, searching(tracker(nil), mcproc.Search{Limit: -1}).Load(t.Context()), "Search.Limit is -1")
	wantContains(t, searching(tracker(nil), mcproc.Search{Listed: func(*mcproc.Endpoint) bool { panic("oops") }}).Load(t.Context()), "oops")
}
