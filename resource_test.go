package mcproc_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

// read returns a resource's type and content, or its error.
func read(t *testing.T, session *mcp.ClientSession, uri string) string {
	t.Helper()
	result, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
	if err != nil {
		return encode(wireError(t, err))
	}
	contents := result.Contents[0]
	if wantEqual(t, contents.URI, uri); contents.Blob != nil {
		return fmt.Sprintf("%s blob %q", contents.MIMEType, contents.Blob)
	}
	return contents.MIMEType + " " + contents.Text
}

func template(uri string) mcproc.Resource { return mcproc.Resource{URITemplate: uri} }

func TestTemplateVariablesBind(t *testing.T) {
	type in struct {
		ID    string   `json:"id,omitempty"`
		Q     string   `json:"q,omitempty"`
		Limit int      `json:"limit,omitempty" validate:"max=9"`
		Path  []string `json:"path,omitempty"`
	}
	for _, test := range [][3]string{
		{"note://{id}", "note://a%20b", `{"id":"a b"}`},
		{"note://{id}", "note://%2541%E6%97%A5,x", `{"id":"%41日,x"}`},
		{"find://all{?q,limit}", "find://all?limit=1&q=a%26b", `{"q":"a&b","limit":1}`},
		{"find://all{?q,limit}", "find://all", `{}`},
		{"find://all{?q}{&limit}", "find://all?q=a&limit=2", `{"q":"a","limit":2}`},
		{"find://all{?path*}", "find://all?path=a&path=b", `{"path":["a","b"]}`},
		{"doc://{+id}{?q}", "doc://a/b+c?q=d", `{"id":"a/b+c","q":"d"}`},
		{"doc://{id}{.q}", "doc://a.json", `{"id":"a","q":"json"}`},
		{"doc://root{/path*}", "doc://root/a/b%2Fc", `{"path":["a","b/c"]}`},
		{"doc://{path}", "doc://a,b%2Cc", `{"path":["a","b,c"]}`},
	} {
		session := only(t, modern, echo[in](template(test[0]), mcproc.Validation{Strict: new(true)}))
		wantEqual(t, read(t, session, test[1]), "application/json "+test[2])
	}
	session := only(t, modern, echo[in](template("find://{id}{?limit}")))
	wantJSON(t, read(t, session, "find://a?limit=10"), `{"code":-32602,"message":"Input validation failed","data":{"defined":false,"code":"BAD_REQUEST",
		"message":"Input validation failed","uri":"find://a?limit=10","data":{"issues":[{"path":["limit"],"message":"limit: must be at most 9, got 10"}]}}}`)
	wantContains(t, read(t, session, "find://a?q=b"), "Resource not found")
	wantContains(t, read(t, session, "find://%ff"), "not valid UTF-8")
}

func TestTheMostSpecificVisibleTemplateWins(t *testing.T) {
	named := func(name, uri string, opts ...mcproc.Option) mcproc.Node {
		return mcproc.NewProcedure(func(context.Context, map[string]string) (string, error) { return name, nil }, append(opts, template(uri))...)
	}
	server := register(t, newServer(nil), mcproc.Router{
		"id":     named("id", "doc://{id}"),
		"json":   named("json", "doc://{id}.json"),
		"rest":   named("rest", "doc://{+rest}", mcproc.Resource{MIMEType: "text/x-rest"}),
		"hidden": named("hidden", "doc://{id}.secret", adminsOnly),
		"fixed":  returning("fixed", mcproc.Resource{URI: "doc://fixed"}, adminsOnly),
	}, nil)
	session := dial(t, modern, server, nil)
	for uri, want := range map[string]string{
		"doc://1.json": "text/plain json", "doc://1": "text/plain id", "doc://a/b": "text/x-rest rest",
		"doc://1.secret": "text/plain id", "doc://fixed": "text/plain id",
	} {
		wantEqual(t, read(t, session, uri), want)
	}
	server.RemoveResourceTemplates("doc://{id}.json")
	wantEqual(t, read(t, session, "doc://2.json"), "text/plain id")
}

func TestResourceOutputs(t *testing.T) {
	at := mcproc.Resource{URI: "a://b"}
	shared := &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: "raw"}}}
	for want, p := range map[string]mcproc.Node{
		"text/markdown # a":                  returning("# a", at, mcproc.Resource{MIMEType: "text/markdown"}),
		`application/json []`:                returning([]int(nil), at),
		`image/png blob "\x89PNG\r\n\x1a\n"`: returning([]byte(pngHeader), at),
		"text/csv a,b":                       returning(strings.NewReader("a,b"), at, mcproc.Resource{MIMEType: "text/csv"}),
		`audio/wav blob "a"`:                 returning(file("a", "audio/wav", "a"), at, mcproc.Resource{MIMEType: "text/csv"}),
		`application/json {"v":"YQ=="}`:      returning(box[mcproc.File]{file("a", "", "a")}, at),
		"text/plain raw":                     returning(shared, at),
		`{"code":-32602,"message":"Resource not found","data":{"defined":false,"code":"NOT_FOUND","message":"Resource not found","uri":"a://b"}}`: returning((*contact)(nil), at),
		`{"code":-32603,"message":"Internal Server Error","data":` + masked[:len(masked)-1] + `,"uri":"a://b"}}`:                                  failing(errors.New(secret), at),
	} {
		wantEqual(t, read(t, only(t, legacy, p), "a://b"), want)
	}
	wantEqual(t, shared.Contents[0].URI+shared.CacheScope, "")
}

func TestCacheScopeIsPrivate(t *testing.T) {
	server := register(t, newServer(&mcp.ServerOptions{SetCacheable: func(_ context.Context, request mcp.Request, c *mcp.Cacheable) {
		if r, ok := request.(*mcp.ReadResourceRequest); ok && r.Params.URI == "a://server" {
			c.CacheScope = "public"
		}
	}}), mcproc.Router{
		"plain":   returning("", mcproc.Resource{URI: "a://plain"}, mcproc.Tool{}, mcproc.Prompt{}),
		"server":  returning("", mcproc.Resource{URI: "a://server"}),
		"handler": returning(&mcp.ReadResourceResult{Cacheable: mcp.Cacheable{CacheScope: "public"}}, mcproc.Resource{URI: "a://handler"}),
	}, nil)
	session, ctx := dial(t, modern, server, nil), t.Context()
	for uri, want := range map[string]string{"a://plain": "private", "a://server": "public", "a://handler": "public"} {
		result, err := session.ReadResource(ctx, &mcp.ReadResourceParams{URI: uri})
		must(t, err)
		wantEqual(t, result.CacheScope, want)
	}
	for _, list := range []string{
		show(session.ListTools(ctx, nil)), show(session.ListPrompts(ctx, nil)), show(session.ListResources(ctx, nil)), show(session.ListResourceTemplates(ctx, nil)),
	} {
		wantContains(t, list, `"cacheScope":"private"`)
	}
}

// show returns a result or its JSON-RPC error as text.
func show[R any](result R, err error) string {
	if wire, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return encode(wire)
	} else if err != nil {
		return err.Error()
	}
	return encode(result)
}

type trip struct {
	City string `json:"city" jsonschema:"Where to"`
	Days int    `json:"days" validate:"min=1"`
	Pace string `json:"pace,omitempty" validate:"omitempty,oneof=slow Swift fast"`
}

func planTrip(opts ...mcproc.Option) mcproc.Node {
	return mcproc.NewProcedure(func(_ context.Context, in trip) (string, error) { return fmt.Sprint(in), nil },
		append(opts, mcproc.Prompt{}, mcproc.Meta{Summary: "Plan"})...)
}

func TestPrompts(t *testing.T) {
	inBothEras(t, func(t *testing.T, era string) {
		messages := []*mcp.PromptMessage{{Role: "assistant", Content: &mcp.TextContent{Text: "a"}}}
		session := serve(t, era, mcproc.Router{
			"a": planTrip(), "list": returning(messages, mcproc.Prompt{}), "raw": returning(&mcp.GetPromptResult{Description: "own"}, mcproc.Prompt{}),
			"panics": mcproc.NewProcedure(func(context.Context, none) (string, error) { panic(secret) }, mcproc.Prompt{}),
		}, nil)
		listed, err := session.ListPrompts(t.Context(), nil)
		must(t, err)
		wantJSON(t, listed.Prompts[0], `{"name":"a","title":"Plan","description":"Plan",
			"arguments":[{"name":"city","description":"Where to","required":true},{"name":"days","required":true},{"name":"pace"}]}`)
		get := func(name string, arguments map[string]string) string {
			return show(session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: name, Arguments: arguments}))
		}
		wantContains(t, get("a", map[string]string{"city": "[1]", "days": "3", "pace": ""}), `{"content":{"type":"text","text":"{[1] 3 }"},"role":"user"}`)
		wantContains(t, get("a", map[string]string{"city": "x"}), `"code":-32602`, "days: is required; send an integer")
		wantContains(t, get("list", nil), `"role":"assistant"`)
		wantContains(t, get("raw", nil), `"description":"own","messages":[]`)
		wantJSON(t, get("panics", nil), `{"code":-32603,"message":"Internal Server Error","data":`+masked+`}`)
	})
}

func TestAPromptHasOnlyRolesThatClientsAccept(t *testing.T) {
	get := func(role mcp.Role) string {
		message := &mcp.PromptMessage{Role: role, Content: &mcp.TextContent{Text: "a"}}
		session := only(t, modern, returning([]*mcp.PromptMessage{message}, mcproc.Prompt{}))
		defer func() { wantEqual(t, message.Role, role) }()
		return show(session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "p"}))
	}
	wantContains(t, get(""), `"role":"user"`)
	wantContains(t, get("system"), masked)
}

func complete(t *testing.T, session *mcp.ClientSession, name, argument, prefix string) string {
	t.Helper()
	ref := &mcp.CompleteReference{Type: "ref/prompt", Name: name}
	if strings.Contains(name, "://") {
		ref = &mcp.CompleteReference{Type: "ref/resource", URI: name}
	}
	result, err := session.Complete(t.Context(), &mcp.CompleteParams{
		Ref: ref, Argument: mcp.CompleteParamsArgument{Name: argument, Value: prefix}, Context: &mcp.CompleteContext{Arguments: map[string]string{"days": "2"}},
	})
	if err != nil {
		return show(result, err)
	}
	return encode(result.Completion)
}

func TestCompletion(t *testing.T) {
	inBothEras(t, func(t *testing.T, era string) {
		var kinds []mcproc.Kind
		cities := mcproc.Complete("city", func(_ context.Context, prefix string, known map[string]string) ([]string, error) {
			if prefix == "panic" {
				panic(secret)
			}
			return append([]string{prefix + known["days"]}, make([]string, 150)...), nil
		})
		server := newServer(nil)
		server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
			return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
				if r, ok := request.(*mcp.CompleteRequest); ok && r.Params.Argument.Value == "refuse" {
					return nil, errors.New("refused earlier")
				}
				return next(ctx, method, request)
			}
		})
		register(t, server, mcproc.Router{"trip": planTrip(cities, template("trip://{city}/{days}{?pace}"))}, &mcproc.RegistrarOptions{
			Logger: quiet, Interceptors: []mcproc.Interceptor{func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
				kinds = append(kinds, call.Kind)
				return next(ctx, call)
			}},
		})
		register(t, server, mcproc.Router{"other": planTrip(), "removed": planTrip()}, nil)
		server.RemovePrompts("removed")
		session := dial(t, era, server, nil)
		wantEqual(t, session.InitializeResult().Capabilities.Completions != nil, true)
		for _, name := range []string{"trip", "other", "trip://{city}/{days}{?pace}"} {
			wantEqual(t, complete(t, session, name, "pace", "s"), `{"total":2,"values":["slow","Swift"]}`)
		}
		wantEqual(t, fmt.Sprint(kinds), "[complete complete]")
		wantEqual(t, complete(t, session, "trip", "days", ""), `{"values":[]}`)
		wantEqual(t, complete(t, session, "trip", "city", "Ro"), `{"hasMore":true,"total":151,"values":["Ro2"`+strings.Repeat(`,""`, 99)+`]}`)
		wantContains(t, complete(t, session, "trip", "city", "panic"), masked)
		wantContains(t, complete(t, session, "trip", "city", "refuse"), "refused earlier")
		wantContains(t, complete(t, session, "removed", "pace", ""), "-32602")
	})
}
