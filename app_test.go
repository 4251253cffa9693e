package mcproc_test

import (
	"context"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

const appType = "text/html;profile=mcp-app"

func pages(t *testing.T, session *mcp.ClientSession) []*mcp.Resource {
	t.Helper()
	listed, err := session.ListResources(t.Context(), nil)
	must(t, err)
	return listed.Resources
}

func readPage(t *testing.T, session *mcp.ClientSession, uri string) *mcp.ResourceContents {
	t.Helper()
	result, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
	must(t, err)
	return result.Contents[0]
}

func TestAppLinksAToolToItsPage(t *testing.T) {
	root := mcproc.Group(mcproc.Router{"show_it": returning(twoPosts,
		mcproc.App{HTML: "<p>é</p>", Assets: []string{"https://b.example"}, Frames: []string{"https://c.example"}, Border: new(false)},
		mcproc.App{WireMeta: mcp.Meta{"ui": struct {
			Domain string `json:"domain"`
		}{"d.example"}}},
		mcproc.Tool{AppOnly: new(true), WireMeta: mcp.Meta{"ui": mcp.Meta{"own": 1}}},
	)}, mcproc.App{Connect: []string{"https://a.example"}}, mcproc.Tool{WireMeta: mcp.Meta{"ui": map[string]int{"group": 2}, "x": 3}})
	const meta = `{"ui":{"prefersBorder":false,"domain":"d.example","csp":{` +
		`"connectDomains":["https://a.example"],"resourceDomains":["https://b.example"],"frameDomains":["https://c.example"]}}}`

	onEachKindOfServer(t, newRegistrar(root, nil), nil, func(t *testing.T, session *mcp.ClientSession) {
		wantJSON(t, tools(t, session)[0].Meta,
			`{"ui":{"resourceUri":"ui://show_it","visibility":["app"],"own":1,"group":2},"ui/resourceUri":"ui://show_it","x":3}`)
		listed, read := pages(t, session)[0], readPage(t, session, "ui://show_it")
		wantEqual(t, listed.URI+" "+listed.MIMEType, "ui://show_it "+appType)
		wantEqual(t, read.Text+" "+read.MIMEType, "<p>é</p> "+appType)
		wantJSON(t, listed.Meta, meta)
		wantJSON(t, read.Meta, meta)
	})
}

func TestPageIsAsVisibleAsOneOfItsTools(t *testing.T) {
	registrar := newRegistrar(mcproc.Router{
		"a": returning(twoPosts, mcproc.App{URI: "ui://page"}, adminsOnly),
		"b": returning(twoPosts, mcproc.App{URI: "ui://page", HTML: "<p>"}, mcproc.RequireScopes("read")),
	}, nil)
	for _, ctx := range []context.Context{as("admin"), mcproc.WithScopes(as("ann"), "read")} {
		session := mcproctest.Connect(t, registrar, &mcproctest.Options{Context: ctx})
		wantEqual(t, len(pages(t, session)), 1)
		wantEqual(t, readPage(t, session, "ui://page").Text, "<p>")
	}
	stranger := mcproctest.Connect(t, registrar, nil)
	wantEqual(t, len(pages(t, stranger)), 0)
	_, hidden := stranger.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "ui://page"})
	_, absent := stranger.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "ui://none"})
	wantEqual(t, encode(wireError(t, hidden)), strings.ReplaceAll(encode(wireError(t, absent)), "none", "page"))
}

func TestAppMayLinkToAPageThatAProcedureServes(t *testing.T) {
	session := serve(t, modern, mcproc.Router{
		"show": returning(twoPosts, mcproc.App{URI: "ui://made", Border: new(true)}),
		"page": returning("<p>", mcproc.Resource{URI: "ui://made", WireMeta: mcp.Meta{"ui": mcp.Meta{"domain": "d"}}}),
	}, nil)
	read := readPage(t, session, "ui://made")
	wantEqual(t, read.MIMEType, appType)
	wantJSON(t, read.Meta, `{"ui":{"prefersBorder":true,"domain":"d"}}`)
	wantJSON(t, pages(t, session)[0].Meta, encode(read.Meta))
}

func TestPolicyKeepsTheOriginsOfEveryOption(t *testing.T) {
	policy := func(key string) mcp.Meta {
		return mcp.Meta{"ui": mcp.Meta{"csp": mcp.Meta{key: []string{"https://meta.example"}}}}
	}
	origins := []string{"wss://*.a.example", "http://localhost:3000", "http://127.0.0.1:*"}
	session := serve(t, modern, mcproc.Router{
		"own": returning(twoPosts, mcproc.App{HTML: "<p>", Connect: origins},
			mcproc.App{WireMeta: policy("baseUriDomains")}, mcproc.App{WireMeta: policy("frameDomains")}),
		"linked": returning(twoPosts, mcproc.App{Connect: origins, WireMeta: policy("baseUriDomains")}),
		"page":   returning("<p>", mcproc.Resource{URI: "ui://linked", WireMeta: policy("frameDomains")}),
	}, nil)
	for _, uri := range []string{"ui://own", "ui://linked"} {
		wantJSON(t, readPage(t, session, uri).Meta, `{"ui":{"csp":{"connectDomains":`+encode(origins)+
			`,"baseUriDomains":["https://meta.example"],"frameDomains":["https://meta.example"]}}}`)
	}
}

func TestPagesOfOneTemplateNeedTheSameSettings(t *testing.T) {
	type pageName struct {
		Name string `json:"name"`
	}
	render := func(_ context.Context, in pageName) (string, error) { return in.Name, nil }
	origins := []string{"https://a.example"}
	routerWith := func(originsOfB []string) mcproc.Router {
		return mcproc.Router{
			"a":     returning(twoPosts, mcproc.App{URI: "ui://pages/a", Connect: origins}),
			"b":     returning(twoPosts, mcproc.App{URI: "ui://pages/b", Connect: originsOfB}),
			"pages": mcproc.NewProcedure(render, mcproc.Resource{URITemplate: "ui://pages/{name}"}),
		}
	}
	read := readPage(t, serve(t, modern, routerWith(origins), nil), "ui://pages/b")
	wantEqual(t, read.Text+" "+read.MIMEType, "b "+appType)
	wantJSON(t, read.Meta, `{"ui":{"csp":{"connectDomains":["https://a.example"]}}}`)

	// Or b would be allowed the origins of a.
	wantContains(t, newRegistrar(routerWith(nil), nil).Load(t.Context()), "need the same settings")
}

func TestWarningsOfApps(t *testing.T) {
	warningsOf := func(node mcproc.Node) string {
		var log logs
		described := mcproc.Group(mcproc.Router{"a": node}, mcproc.Meta{Description: "Shows it"})
		must(t, newRegistrar(described, &mcproc.RegistrarOptions{Logger: log.logger()}).Load(t.Context()))
		return log.String()
	}
	page := mcproc.App{HTML: "<!-- a licence -->\n<!DOCTYPE html><title>A</title>"}
	camera := mcp.Meta{"ui": mcp.Meta{"permissions": mcp.Meta{"camera": mcp.Meta{}}}}

	wantContains(t, warningsOf(returning(twoPosts, mcproc.App{URI: "ui://nothing"})), "has a page there")
	wantContains(t, warningsOf(returning(twoPosts, mcproc.App{HTML: "page.html"})), "a whole HTML5 document")
	wantContains(t, warningsOf(returning(twoPosts, page, mcproc.Tool{WireMeta: camera})), "hosts ignore ui.permissions")
	wantContains(t, warningsOf(returning([]int{}, page)), "the output is not an object")

	wantEqual(t, warningsOf(returning(twoPosts, page, mcproc.App{WireMeta: camera})), "")
	wantEqual(t, warningsOf(returning([]int{}, page, mcproc.Tool{Structured: new(false)})), "")
}

func TestMistakesWithApps(t *testing.T) {
	shown := func(app mcproc.App) mcproc.Node { return returning(twoPosts, app) }
	page := mcproc.App{URI: "ui://page", HTML: "<p>", Border: new(true)}
	for _, c := range []struct {
		want  string
		other mcproc.Node
	}{
		{"write it like ui://name", shown(mcproc.App{URI: "https://example.com/page"})},
		{"has another page", shown(mcproc.App{URI: "ui://page", HTML: "<b>"})},
		{"or other settings", shown(mcproc.App{URI: "ui://page", Border: new(false)})},
		{`"ui://page" is also used by b`, returning("", mcproc.Resource{URI: "ui://page"})},
		{"is not an origin", shown(mcproc.App{HTML: "<p>", Connect: []string{"api.example"}})},
		{"is not an origin", shown(mcproc.App{HTML: "<p>", Assets: []string{"https://a.example/lib"}})},
		{"is not an origin", shown(mcproc.App{HTML: "<p>", Frames: []string{"https://a.example; script-src *"}})},
		{"is not an origin", shown(mcproc.App{HTML: "<p>", Connect: []string{"https://a.example https://b.example"}})},
		{"is not an origin", shown(mcproc.App{HTML: "<p>", Connect: []string{""}})},
		{`has the type "text/html"`, mcproc.Router{
			"show": shown(mcproc.App{URI: "ui://made"}),
			"page": returning("", mcproc.Resource{URI: "ui://made", MIMEType: "text/html"}),
		}},
		{"is not JSON", shown(mcproc.App{HTML: "<p>", WireMeta: mcp.Meta{"x": make(chan int)}})},
	} {
		wantContains(t, newRegistrar(mcproc.Router{"a": shown(page), "b": c.other}, nil).Load(t.Context()), c.want)
	}
}
