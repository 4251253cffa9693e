package mcproc_test

import (
	"context"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

type filteredSearch struct {
	ID     string         `json:"id,omitempty"`
	Filter map[string]int `json:"filter,omitempty"`
	Other  map[string]int `json:"other,omitempty"`
}

func searchAt(template string, opts ...mcproc.Option) mcproc.Node {
	return echo[filteredSearch](append(opts, mcproc.Resource{URITemplate: template})...)
}

func TestAURIIsReadInAnySpelling(t *testing.T) {
	router := mcproc.Router{
		"raw":     searchAt("doc://x/résumé/{id}"),
		"encoded": searchAt("doc://x/caf%c3%a9/{id}"),
		"fixed":   returning("menu", mcproc.Resource{URI: "doc://x/menü"}),
		"map":     searchAt("find://all{?id,filter*}"),
		"whole":   echo[map[string]string](mcproc.Resource{URITemplate: "any://{id}{?rest*}"}),
	}
	inBothEras(t, func(t *testing.T, era string) {
		session := serve(t, era, router, nil)
		for uri, want := range map[string]string{
			"doc://x/résumé/1":           `{"id":"1"}`,
			"doc://x/r%C3%A9sum%C3%A9/1": `{"id":"1"}`,
			"doc://x/r%c3%a9sumé/é%2541": `{"id":"é%41"}`,
			"doc://x/café/1":             `{"id":"1"}`,
			"doc://x/caf%C3%A9/1":        `{"id":"1"}`,
			"doc://x/men%C3%BC":          "menu",
			"find://all?a=1&id=2&b=3":    `{"id":"2","filter":{"a":1,"b":3}}`,
			"find://all":                 `{}`,
			"any://1?a=2":                `{"a":"2","id":"1"}`,
		} {
			result, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
			if err != nil {
				t.Errorf("%s: %v", uri, err)
				continue
			}
			wantEqual(t, result.Contents[0].Text, want)
			wantEqual(t, result.Contents[0].URI, uri)
		}
	})
}

func TestAnotherSpellingOpensNothing(t *testing.T) {
	never := mcproc.Visible(func(context.Context, *mcproc.Endpoint) bool { return false })
	server := newServer(nil)
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if read, ok := request.(*mcp.ReadResourceRequest); ok && strings.HasPrefix(read.Params.URI, "barred://é") {
				return nil, mcp.ResourceNotFoundError(read.Params.URI)
			}
			return next(ctx, method, request)
		}
	})
	router := mcproc.Router{"hidden": searchAt("hidden://é/{id}", never), "barred": searchAt("barred://é/{id}")}
	register(t, server, router, nil)
	session := dial(t, modern, server, nil)
	for _, uri := range []string{"hidden://%C3%A9/1", "barred://%C3%A9/1", "absent://%C3%A9/1"} {
		_, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
		wantJSON(t, wireError(t, err), encode(mcp.ResourceNotFoundError(uri)))
	}
}

func TestAReadThatFindsNothingRunsItsHandlerOnce(t *testing.T) {
	runs := 0
	missing := mcproc.NewProcedure(func(context.Context, filteredSearch) (*string, error) {
		runs++
		return nil, nil
	}, mcproc.Resource{URITemplate: "doc://{id}"})
	_, err := only(t, modern, missing).ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "doc://%c3%a9"})
	wantContains(t, wireError(t, err).Message, "not found")
	wantEqual(t, runs, 1)
}

func TestTheFirstOfTwoMapsTakesTheKeysOfAQuery(t *testing.T) {
	type filters struct {
		A map[string]string `json:"a,omitempty"`
		B map[string]string `json:"b,omitempty"`
	}
	var log logs
	router := mcproc.Router{"p": echo[filters](mcproc.Resource{URITemplate: "find://all{?a*,b*}"})}
	session := serve(t, modern, router, &mcproc.RegistrarOptions{Logger: log.logger()})
	wantContains(t, &log, "a and b could each take any key")

	read, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "find://all?x=1&b=%7B%22y%22%3A%222%22%7D"})
	must(t, err)
	wantEqual(t, read.Contents[0].Text, `{"a":{"x":"1"},"b":{"y":"2"}}`)
}
