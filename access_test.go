package mcproc_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

// everything is a tool, a prompt and a template at once.
func everything(name string, opts ...mcproc.Option) mcproc.Node {
	return planTrip(append(opts, mcproc.Tool{}, template(name+"://{city}/{days}"))...)
}

// transcript is all that a caller can learn about the names.
func transcript(t *testing.T, session *mcp.ClientSession, names []string) (lines []string) {
	t.Helper()
	ctx := t.Context()
	pages := func(list func(cursor string) (string, string)) {
		for page, cursor := list(""); ; page, cursor = list(cursor) {
			if lines = append(lines, page); cursor == "" {
				return
			}
		}
	}
	pages(func(cursor string) (string, string) {
		page, err := session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		return show(page, err), page.NextCursor
	})
	pages(func(cursor string) (string, string) {
		page, err := session.ListPrompts(ctx, &mcp.ListPromptsParams{Cursor: cursor})
		return show(page, err), page.NextCursor
	})
	pages(func(cursor string) (string, string) {
		page, err := session.ListResources(ctx, &mcp.ListResourcesParams{Cursor: cursor})
		return show(page, err), page.NextCursor
	})
	pages(func(cursor string) (string, string) {
		page, err := session.ListResourceTemplates(ctx, &mcp.ListResourceTemplatesParams{Cursor: cursor})
		return show(page, err), page.NextCursor
	})
	for _, name := range names {
		lines = append(lines,
			show(session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: map[string]int{"bad": 1}})),
			show(session.GetPrompt(ctx, &mcp.GetPromptParams{Name: name})),
			read(t, session, name+"://a/b"), read(t, session, "fixed://"+name),
			complete(t, session, name, "pace", ""), complete(t, session, name+"://{city}/{days}", "pace", ""))
	}
	return lines
}

func TestAHiddenProcedureCannotBeToldFromNone(t *testing.T) {
	panics := mcproc.Visible(func(context.Context, *mcproc.Endpoint) bool { panic(secret) })
	for seed := range uint64(12) {
		g, era := generator{rand.New(rand.NewPCG(seed, 2))}, []string{legacy, modern}[seed%2]
		with, without := mcproc.Router{"m": everything("m")}, mcproc.Router{"m": everything("m")}
		names := []string{"a", "b", "c", "d", "n", "o", "p", "q"}
		for _, name := range names {
			pair := mcproc.Router{name: everything(name), name + "_fixed": returning("", mcproc.Resource{URI: "fixed://" + name})}
			hider := pick(g, nil, nil, adminsOnly, panics)
			for key, node := range pair {
				if with[key] = mcproc.Group(node, hider); hider == nil {
					with[key], without[key] = node, node
				}
			}
		}
		opts := &mcp.ServerOptions{PageSize: 1 + g.IntN(3)}
		got := transcript(t, dial(t, era, register(t, newServer(opts), with, nil), nil), names)
		want := transcript(t, dial(t, era, register(t, newServer(opts), without, nil), nil), names)
		for i := range want {
			if i >= len(got) || got[i] != want[i] {
				t.Fatalf("seed %d, reply %d:\ngot  %s\nwant %s", seed, i, got[i], want[i])
			}
		}
	}
}

func TestVisibilityIsPerCallerOnASharedServer(t *testing.T) {
	session := serve(t, legacy, mcproc.Router{"p": returning("ran", adminsOnly)}, &mcproc.RegistrarOptions{Context: userFromMeta})
	for _, user := range []string{"admin", "guest", "admin"} {
		listed, err := session.ListTools(t.Context(), &mcp.ListToolsParams{Meta: mcp.Meta{"user": user}})
		must(t, err)
		_, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "p", Meta: mcp.Meta{"user": user}})
		wantEqual(t, len(listed.Tools) == 1, user == "admin")
		wantEqual(t, err == nil, user == "admin")
	}
}

func TestScopesGuardEveryKindBeforeInterceptorsAndValidation(t *testing.T) {
	intercepted := 0
	registrar := newRegistrar(mcproc.Group(mcproc.Router{"p": everything("p", mcproc.RequireScopes("write"))}, mcproc.RequireScopes("read"),
		mcproc.Use(func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
			intercepted++
			return next(ctx, call)
		})), nil)
	for _, test := range []struct {
		caller context.Context
		want   string
	}{
		{t.Context(), "UNAUTHORIZED"},
		{mcproc.WithScopes(t.Context()), "Missing scopes: read, write"},
		{mcproc.WithScopes(t.Context(), "read", "other"), "Missing scopes: write"},
	} {
		session := mcproctest.Connect(t, registrar, &mcproctest.Options{Context: test.caller})
		lines := transcript(t, session, []string{"p"})
		wantContains(t, fmt.Sprint(lines[:4]), `"tools":[]`, `"prompts":[]`, `"resourceTemplates":[]`)
		for _, i := range []int{4, 5, 6, 8, 9} {
			wantContains(t, lines[i], test.want)
		}
	}
	wantEqual(t, intercepted, 0)
	session := mcproctest.Connect(t, registrar, &mcproctest.Options{Context: mcproc.WithScopes(t.Context(), "write", "read")})
	wantEqual(t, toolNames(t, session), "p")
	wantEqual(t, outcome(call(t, session, "p", `{"city":"a","days":1}`)), "{a 1 }")
}

func TestHidingSurvivesMiddlewareThatRewritesDefinitions(t *testing.T) {
	recoded := func(schema any) any { return json.RawMessage(encode(schema)) }
	edits := map[string]func(*mcp.Tool){
		"input":  func(tool *mcp.Tool) { tool.InputSchema = recoded(tool.InputSchema) },
		"rename": func(tool *mcp.Tool) { tool.Name += "_v2" },
		"whole": func(tool *mcp.Tool) {
			data := encode(tool)
			*tool = mcp.Tool{}
			must(t, json.Unmarshal([]byte(data), tool))
		},
	}
	for name, edit := range edits {
		t.Run(name, func(t *testing.T) {
			server := newServer(nil)
			server.AddReceivingMiddleware(onToolLists(func(list *mcp.ListToolsResult) {
				for i, tool := range list.Tools {
					list.Tools[i] = new(*tool)
					edit(list.Tools[i])
				}
			}))
			early := dial(t, legacy, server, nil)
			register(t, server, mcproc.Router{
				"hidden": returning("", adminsOnly), "scoped": returning("", mcproc.RequireScopes("a")), "open": returning([]int{1}),
			}, nil)
			for _, session := range []*mcp.ClientSession{early, dial(t, legacy, server, nil)} {
				wantEqual(t, strings.TrimSuffix(toolNames(t, session), "_v2"), "open")
				wantContains(t, encode(tools(t, session)[0].OutputSchema), `"required":["result"]`)
			}
		})
	}
}

func TestAnotherRegistrarsToolIsNotHiddenWithItsNamesake(t *testing.T) {
	server := register(t, newServer(nil), mcproc.Router{"p": returning("first", adminsOnly)}, nil)
	register(t, server, mcproc.Router{"p": returning("second")}, nil)
	wantEqual(t, toolNames(t, dial(t, modern, server, nil)), "p")
}

// invoking returns a procedure whose handler invokes inner as a tool.
func invoking(t *testing.T, inner mcproc.Node, opts ...mcproc.Option) mcproc.Node {
	e := endpointOf(t, mcproc.Router{"inner": inner})
	return mcproc.NewProcedure(func(ctx context.Context, _ none) (string, error) {
		return "ran", e.Invoke(ctx, mcproc.Call{Kind: mcproc.KindTool, Name: "inner"})
	}, opts...)
}

func TestAHiddenEndpointDoesNotHideTheToolThatInvokesIt(t *testing.T) {
	wantEqual(t, outcome(call(t, only(t, modern, invoking(t, returning("", adminsOnly))), "p", "")), "NOT_FOUND")
}
