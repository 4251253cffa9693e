package fromhttp_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp"
	"github.com/mcproc/mcproc/openapi"
)

func namesIn(t *testing.T, paths []string, opts *fromhttp.Options) []string {
	t.Helper()
	return slices.Sorted(maps.Keys(listed(t, connect(t, fromhttp.OpenAPI(mirror, document(strings.Join(paths, ",")), opts)))))
}

func TestNamesAreLegalDistinctAndStable(t *testing.T) {
	paths := []string{
		`"/a":{"get":{"operationId":"repos/get.one"},"put":{"operationId":"repos_get_one"}}`,
		`"/b/{id}/c":{"get":{},"put":{"operationId":"削除"}}`,
		`"/c":{"get":{"operationId":"twice"},"put":{"operationId":"` + strings.Repeat("x", 70) + `"}}`,
		`"/d":{"get":{"operationId":"twice"}}`,
	}
	names := namesIn(t, paths, nil)
	wantEqual(t, len(names), 7)
	wantEqual(t, strings.Join(names[:3], " "), "get_b_id_c put_b_id_c repos_get_one")
	wantEqual(t, len(names[6]), 64)

	slices.Reverse(paths)
	wantEqual(t, slices.Equal(namesIn(t, paths, nil), names), true)
	filtered := namesIn(t, paths, &fromhttp.Options{Filter: func(op fromhttp.Operation) bool { return op.Path == "/d" }})
	wantEqual(t, len(filtered) == 1 && slices.Contains(names, filtered[0]), true)
}

func TestImportedToolsAreLikeAnyOther(t *testing.T) {
	imported := fromhttp.OpenAPI(mirror, document(`"/a":{
		"get":{"operationId":"read","summary":"Read it","description":"All of it.","deprecated":true},
		"put":{"operationId":"write","tags":["admin"]},
		"delete":{"operationId":"remove"}}`), &fromhttp.Options{Each: func(op fromhttp.Operation) mcproc.Option {
		switch {
		case slices.Contains(op.Tags, "admin"):
			return mcproc.RequireScopes("admin")
		case op.Method == "DELETE":
			return mcproc.Confirm{}
		}
		return nil
	}})
	session := connect(t, mcproc.Router{"api": imported, "native": mcproc.NewFunc(func() int { return 1 }, nil)})
	tools := listed(t, session)
	wantEqual(t, strings.Join(slices.Sorted(maps.Keys(tools)), " "), "api_read api_remove native")
	wantEqual(t, tools["api_read"].Description, "Deprecated.\n\nRead it\n\nAll of it.")
	wantEqual(t, tools["api_read"].Annotations.ReadOnlyHint, true)
	wantEqual(t, outcome(call(t, session, "api_write", `{}`)), "UNAUTHORIZED")
	_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "api_remove"})
	wantContains(t, err, "cannot be asked")
}

func TestMistakesComeFromLoad(t *testing.T) {
	for want, node := range map[string]mcproc.Node{
		"the handler is nil": fromhttp.OpenAPI(nil, oneOperation, nil),
		"give only a path":   fromhttp.OpenAPI(mirror, oneOperation, &fromhttp.Options{BasePath: new("https://a.example/v1")}),
		"line 2":             fromhttp.OpenAPI(mirror, []byte("{\n\"openapi\": ]"), nil),
		"variables as {id}":  fromhttp.Route[ticket, ticket](mirror, "GET", "/t/:id", nil),
		"no field for {key}": fromhttp.Route[ticket, ticket](mirror, "GET", "/t/{key}", nil),
		"has no keys":        fromhttp.Route[[]int, ticket](mirror, "GET", "/t", nil),
		"such as GET":        fromhttp.Route[ticket, ticket](mirror, "", "/t", nil),
	} {
		wantContains(t, mcproc.NewRegistrar(mcproc.Router{"p": node}, nil).Load(t.Context()), "mcproc: p: ", want)
	}
}

func TestAnOperationThatCannotBeServedIsLeftOutWithAWarning(t *testing.T) {
	var logged bytes.Buffer
	router := fromhttp.OpenAPI(mirror, document(`"/a":{"get":{"operationId":"good"},
		"put":{"operationId":"bad","parameters":[{"$ref":"other.yaml#/id"}]}}`), nil)
	endpoints, err := mcproc.Endpoints(t.Context(), mcproc.Group(router, mcproc.LogTo(slog.New(slog.NewTextHandler(&logged, nil)))))
	must(t, err)
	wantEqual(t, len(endpoints), 1)
	wantContains(t, &logged, "operation=bad", "other.yaml")
}

type (
	place struct {
		X int `json:"x"`
		Y int `json:"y" jsonschema:"default=4"`
	}
	lookup struct {
		ID    int64     `json:"id" validate:"min=1"`
		Tags  []string  `json:"tags,omitempty"`
		Near  *place    `json:"near"`
		Stops []place   `json:"stops,omitempty"`
		Since time.Time `json:"since,omitzero"`
		Sort  string    `json:"sort" validate:"oneof=asc desc" jsonschema:"default=asc"`
	}
)

func TestOurOwnHandlerImportedBehavesLikeItsRouter(t *testing.T) {
	find := func(_ context.Context, in lookup) (lookup, error) {
		switch in.ID {
		case 404:
			return in, mcproc.NewError(mcproc.CodeNotFound, "")
		case 500:
			return in, errors.New(secret)
		}
		return in, nil
	}
	original := mcproc.Router{
		"get":    mcproc.NewProcedure(find, mcproc.Meta{Method: "GET", Path: "/things/{id}"}),
		"put":    mcproc.NewProcedure(find, mcproc.Meta{Method: "PUT", Path: "/things/{id}"}),
		"delete": mcproc.NewProcedure(find, mcproc.Meta{Method: "DELETE", Path: "/things/{id}"}),
	}
	options := &openapi.Options{Logger: quiet}
	handler, err := openapi.NewHandler(t.Context(), original, options)
	must(t, err)
	described, err := openapi.Document(t.Context(), original, options)
	must(t, err)
	native := connect(t, original)
	imported := connect(t, fromhttp.OpenAPI(handler, described, &fromhttp.Options{OutputSchemas: true}))

	for _, test := range []struct{ id, rest string }{
		{`9007199254740993`, `"sort":"DESC","tags":["a,b","c d","é&="]`},
		{`"7"`, `"near":{"x":"1"},"stops":[{"x":1},{"x":2,"y":3}],"since":"2026-03-01T09:00:00+01:00"`},
		{`7`, `"tags":"one"`},
		{`0`, `"sort":"asc"`},
		{`404`, `"sort":"asc"`},
		{`500`, `"sort":"asc"`},
	} {
		flat := `{"id":` + test.id + `,` + test.rest + `}`
		for tool, arguments := range map[string]string{
			"get":    flat,
			"delete": flat,
			"put":    `{"id":` + test.id + `,"body":{` + test.rest + `}}`,
		} {
			wantEqual(t, outcome(call(t, imported, tool, arguments)), outcome(call(t, native, tool, flat)))
		}
	}
}

func TestTheBasePathIsThatOfTheNearestServer(t *testing.T) {
	described := []byte(`{"openapi":"3.1.0","servers":[{"url":"https://api.example/v1"}],"paths":{
		"/a":{"get":{"operationId":"usual"},"put":{"operationId":"own","servers":[{"url":"/uploads"}]}}}}`)
	for want, opts := range map[string]*fromhttp.Options{"GET /v1/a PUT /uploads/a": nil, "GET /a PUT /a": {BasePath: new("")}} {
		session := connect(t, fromhttp.OpenAPI(mirror, described, opts))
		wantEqual(t, outcome(call(t, session, "usual", `{}`))+" "+outcome(call(t, session, "own", `{}`)), want)
	}
}
