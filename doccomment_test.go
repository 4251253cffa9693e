package mcproc_test

import (
	"context"
	"reflect"
	"strings"
	"testing"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/openapi"
)

type commented struct {
	Plain     string `json:"plain"`
	Tagged    string `json:"tagged,omitempty" jsonschema:"From the tag"`
	Described string `json:"described,omitempty"`
}

func commentedHandler(context.Context, commented) (string, error) { return "", nil }

// docsOf returns what a generated file holds for commentedHandler and its input.
func docsOf(handler string, fields map[string]string) mcproc.Docs {
	path := reflect.TypeFor[commented]().PkgPath()
	return mcproc.Docs{Comments: map[string]map[string]string{
		path:                {"commentedHandler": handler},
		path + ".commented": fields,
	}}
}

func TestDocsReachEverySurface(t *testing.T) {
	root := mcproc.Group(mcproc.Router{
		"p": mcproc.NewProcedure(commentedHandler, mcproc.Tool{}, mcproc.Prompt{}, mcproc.Resource{URITemplate: "x://{plain}"}),
	}, docsOf("Of the handler.", map[string]string{"Plain": "Of the field, required,minimum=1."}))
	const ofHandler = `"description":"Of the handler."`
	const ofField = `"description":"Of the field, required,minimum=1."`

	inBothEras(t, func(t *testing.T, era string) {
		session := serve(t, era, root, nil)
		wantContains(t, encode(tools(t, session)), ofHandler, ofField)
		prompts, err := session.ListPrompts(t.Context(), nil)
		must(t, err)
		wantContains(t, encode(prompts), ofHandler, ofField)
		templates, err := session.ListResourceTemplates(t.Context(), nil)
		must(t, err)
		wantContains(t, encode(templates), ofHandler)
	})

	document, err := openapi.Document(t.Context(), root, nil)
	must(t, err)
	wantContains(t, strings.ReplaceAll(string(document), `": "`, `":"`), ofHandler, ofField)
}

func TestHandlerCommentIsTheWeakestSource(t *testing.T) {
	for want, option := range map[string]mcproc.Option{
		"From Meta":   mcproc.Meta{Description: "From Meta"},
		"From Tool":   mcproc.Tool{Description: "From Tool"},
		"The comment": mcproc.Meta{Summary: "Only the title"},
	} {
		root := mcproc.Group(mcproc.Router{"p": mcproc.NewProcedure(commentedHandler, docsOf("The comment", nil))}, option)
		wantEqual(t, tools(t, serve(t, modern, root, nil))[0].Description, want)
	}
}

func TestFieldCommentIsTheWeakestSource(t *testing.T) {
	p := mcproc.NewProcedure(commentedHandler,
		mcproc.Fields[commented]{Describe: map[string]string{"Described": "From Fields"}},
		docsOf("", map[string]string{"Tagged": "Weak", "Described": "Weak"}))
	listed := encode(tools(t, only(t, modern, p)))
	wantContains(t, listed, `"description":"From the tag"`, `"description":"From Fields"`)
	wantEqual(t, strings.Contains(listed, "Weak"), false)
}

func TestDocsAddUp(t *testing.T) {
	root := mcproc.Group(mcproc.Router{
		"a": mcproc.NewProcedure(commentedHandler, docsOf("", map[string]string{"Plain": "Inner"})),
		"b": mcproc.NewProcedure(commentedHandler),
	}, docsOf("Handler", map[string]string{"Plain": "Outer", "Described": "Kept"}))
	listed := tools(t, serve(t, modern, root, nil))
	wantContains(t, encode(listed[0]), `"Handler"`, `"Inner"`, `"Kept"`)
	wantContains(t, encode(listed[1]), `"Handler"`, `"Outer"`, `"Kept"`)
}
