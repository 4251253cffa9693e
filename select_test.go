package mcproc_test

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

type (
	postOwner struct {
		Login string `json:"login"`
		ID    int64  `json:"id"`
	}
	blogPost struct {
		Title string     `json:"title"`
		Body  string     `json:"body"`
		Owner *postOwner `json:"owner"`
	}
	postPage struct {
		Items []blogPost `json:"items"`
		Total int        `json:"total"`
	}
)

var twoPosts = postPage{Total: 2, Items: []blogPost{{"a", "long", &postOwner{"ann", 1<<62 + 1}}, {Title: "b"}}}

// selected calls the tool p, and holds the result to its advertised schema.
func selected(t *testing.T, session *mcp.ClientSession, arguments string) string {
	t.Helper()
	got, err := mcproctest.Call[json.RawMessage](t, session, "p", json.RawMessage(arguments))
	if err != nil {
		return err.Error()
	}
	return string(got)
}

func TestSelectTakesPathsAsModelsWriteThem(t *testing.T) {
	inBothEras(t, func(t *testing.T, era string) {
		session := only(t, era, returning(twoPosts, mcproc.Select{}, mcproc.Validation{Output: new(true)}))
		must(t, fits(tools(t, session)[0].InputSchema, `{"fields":["total"]}`))
		for _, fields := range []string{
			`["items.owner.id","total"]`,
			`["total","items.owner.id","total"]`,
			`"items.owner.id, total"`,
			`"[\"items.owner.id\",\"total\"]"`,
			`"['items.owner.id', 'total']"`,
			`"[items[].owner.id, total]"`,
			`["items[].owner.id"," total "]`,
			`["$.items[*].owner.id",".total"]`,
			`["items.*.owner.id","total"]`,
		} {
			wantEqual(t, selected(t, session, `{"fields":`+fields+`}`), `{"items":[{"owner":{"id":4611686018427387905}},{"owner":null}],"total":2}`)
		}
		for _, arguments := range []string{`{}`, `null`, `{"fields":null}`, `{"fields":[]}`, `{"fields":""}`, `{"fields":"null"}`, `{"fields":["*"]}`} {
			wantEqual(t, selected(t, session, arguments), encode(twoPosts))
		}
		wantEqual(t, selected(t, session, `"{\"fields\":[\"total\"]}"`), `{"total":2}`)
	})
}

func TestSelectRefusesWhatTheSchemaRulesOut(t *testing.T) {
	handler := func(context.Context, none) (postPage, error) {
		t.Error("the handler ran")
		return twoPosts, nil
	}
	session := only(t, modern, mcproc.NewProcedure(handler, mcproc.Select{}, mcproc.Tool{OutputSchema: new(false)}))
	for fields, want := range map[string]string{
		`["total","items.titel"]`:                   `fields[1]: "items" has no key "titel"; did you mean "title"?`,
		`["author"]`:                                `the result has no key "author"; its keys are "items", "total"`,
		`["total.x"]`:                               `"total" has no keys`,
		`["items[0].title"]`:                        "leave the index out",
		`[{"title":true}]`:                          "must be a list of paths",
		`["total"],"fields":["x"]`:                  "fields",
		encode(strings.Repeat("total,", 201)):       "at most 200 paths",
		encode(strings.Repeat("items.", 100) + "x"): "at most 500 bytes",
	} {
		wantContains(t, outcome(call(t, session, "p", `{"fields":`+fields+`}`)), want)
	}

	guarded := only(t, modern, mcproc.NewProcedure(handler, mcproc.Select{}, mcproc.RequireScopes("read")))
	wantEqual(t, outcome(call(t, guarded, "p", `{"fields":["author"]}`)), "UNAUTHORIZED")
}

func TestSelectTakesNoPartOfBrokenArguments(t *testing.T) {
	type deletion struct {
		DryRun bool `json:"dryRun,omitempty"`
	}
	session := only(t, modern, echo[deletion](mcproc.Select{}))
	for _, broken := range []string{`{"fields":["dryRun"], dryRun: true}`, `{"fields":["dryRun"]`, `{"fields":[]}{"dryRun":true}`} {
		wantContains(t, outcome(call(t, session, "p", encode(broken))), "not valid JSON")
	}
}

// allTexts returns the texts of a result, with a bar between them.
func allTexts(result *mcp.CallToolResult) string {
	var texts []string
	for _, content := range result.Content {
		texts = append(texts, content.(*mcp.TextContent).Text)
	}
	return strings.Join(texts, " | ")
}

func TestPathThatLeadsNowhereGetsAdviceInAnyKindOfResult(t *testing.T) {
	untyped := yielding[any](map[string]int{"a": 1}, map[string]int{"b": 2})
	raw := &mcp.CallToolResult{StructuredContent: map[string]int{"a": 1}, Content: []mcp.Content{&mcp.TextContent{Text: `{"a":1}`}}}
	const nowhere = ` | Nothing in the result has the path %q. The keys at that place are %s.`
	for _, c := range []struct {
		p          mcproc.Node
		path, want string
	}{
		{returning(untyped), "items.b", `{"items":[{},{"b":2}],"truncated":false}`},
		{returning(untyped), "items.c", `{"items":[{},{}],"truncated":false}` + fmt.Sprintf(nowhere, "items.c", `"a"`)},
		{returning[any](untyped), "truncated", `{"items":[{},{}],"truncated":false}`},
		{returning[any](untyped), "a", `{"items":[{},{}],"truncated":false}` + fmt.Sprintf(nowhere, "a", `"items", "truncated"`)},
		{returning(raw), "c", `{}` + fmt.Sprintf(nowhere, "c", `"a"`)},
	} {
		session := only(t, modern, mcproc.Group(c.p, mcproc.Select{}, mcproc.Collect(5)))
		wantEqual(t, allTexts(call(t, session, "p", fmt.Sprintf(`{"fields":[%q]}`, c.path))), c.want)
	}

	for _, schema := range []mcproc.Schema{{}, {Output: json.RawMessage(`{"type":"object"}`)}} {
		session := only(t, modern, returning(untyped, schema, mcproc.Select{}, mcproc.Collect(5)))
		wantContains(t, outcome(call(t, session, "p", `{"fields":["a"]}`)), `the result has no key "a"; its keys are "items", "truncated"`)
	}

	tight := only(t, modern, returning[any](map[string]int{strings.Repeat("k", 50): 1}, mcproc.Select{}, mcproc.Tool{MaxResultBytes: 120}))
	wantEqual(t, allTexts(call(t, tight, "p", `{"fields":["c"]}`)), `{}`)
}

func TestSelectCannotReachAHiddenField(t *testing.T) {
	session := only(t, modern, returning(twoPosts, mcproc.Select{}, mcproc.Fields[blogPost]{Hide: []string{"Body"}}))
	wantContains(t, selected(t, session, `{"fields":["items.body"]}`), `has no key \"body\"; its keys are \"title\", \"owner\"`)
}

func TestSelectHasADefault(t *testing.T) {
	session := only(t, modern, returning(twoPosts, mcproc.Select{Default: []string{"items.title"}}))
	wantContains(t, encode(tools(t, session)[0].InputSchema), "The default is items.title")
	wantEqual(t, selected(t, session, `{}`), `{"items":[{"title":"a"},{"title":"b"}]}`)
	wantEqual(t, selected(t, session, `{"fields":["total"]}`), `{"total":2}`)
	wantEqual(t, selected(t, session, `{"fields":["*"]}`), encode(twoPosts))
}

func TestSelectOnJSONWithNoSchema(t *testing.T) {
	session := only(t, modern, returning[any](json.RawMessage(`[{"id":1,"labels":{"app.io/name":"x","tier":"y"}}]`), mcproc.Select{}))
	wantEqual(t, selected(t, session, `{"fields":["labels.app.io/name"]}`), `[{"labels":{"app.io/name":"x"}}]`)
	wantEqual(t, len(call(t, session, "p", `{"fields":["id"]}`).Content), 1)

	guessed := call(t, session, "p", `{"fields":["id","owner.login"]}`)
	wantEqual(t, text(guessed), `[{"id":1}]`)
	wantContains(t, guessed.Content[1].(*mcp.TextContent).Text, `"owner.login"`, `"id", "labels"`)
}

func TestSelectOnOtherInputsAndOutputs(t *testing.T) {
	posts := func(context.Context, int) (iter.Seq2[blogPost, error], error) {
		return func(yield func(blogPost, error) bool) {
			_ = yield(twoPosts.Items[0], nil) && yield(twoPosts.Items[1], nil)
		}, nil
	}
	raw := &mcp.CallToolResult{StructuredContent: twoPosts, Content: []mcp.Content{&mcp.TextContent{Text: encode(twoPosts)}}}
	inBothEras(t, func(t *testing.T, era string) {
		for _, c := range []struct {
			p               mcproc.Node
			arguments, want string
		}{
			{returning(twoPosts.Items), `{"fields":["title"]}`, `[{"title":"a"},{"title":"b"}]`},
			{returning(twoPosts.Items), `{"fields":["result.title"]}`, `[{"title":"a"},{"title":"b"}]`},
			{mcproc.NewProcedure(posts), `{"input":1,"fields":["title"]}`, `{"title":"b"}`},
			{mcproc.NewProcedure(posts, mcproc.Collect(1)), `{"input":1,"fields":["items.title"]}`, `{"items":[{"title":"a"}],"truncated":true}`},
			{returning(twoPosts, mcproc.Task{}), `{"fields":["total"]}`, `{"total":2}`},
			{returning(twoPosts.Items), `{"fields":"[].title, [].owner.id[]"}`, `[{"title":"a","owner":{"id":4611686018427387905}},{"title":"b","owner":null}]`},
			{returning(raw), `{"fields":["total"]}`, `{"total":2}`},
			{returning(&mcp.CallToolResult{Content: raw.Content}), `{"fields":["total"]}`, `{"total":2}`},
		} {
			session := only(t, era, mcproc.Group(c.p, mcproc.Select{}))
			wantEqual(t, selected(t, session, c.arguments), c.want)
			wantEqual(t, text(call(t, session, "p", c.arguments)), c.want)
		}
	})
	for _, p := range []mcproc.Node{returning("text"), returning(none{}), returning(mcproc.File{}), returning([]int{1})} {
		listed := tools(t, only(t, modern, mcproc.Group(p, mcproc.Select{}, mcproc.Collect(5))))[0]
		wantEqual(t, strings.Contains(encode(listed.InputSchema), "fields"), false)
	}
}

func TestSelectReadsOnlyTheFilesThatItKeeps(t *testing.T) {
	type attachments struct{ Kept, Cut mcproc.File }
	out := []attachments{{
		Kept: mcproc.File{Name: "a.txt", Body: strings.NewReader("kept")},
		Cut:  mcproc.File{Name: "b.txt", MIMEType: "text/plain", Body: iotest.ErrReader(context.Canceled)},
	}}
	result := call(t, only(t, modern, returning(out, mcproc.Select{})), "p", `{"fields":["Kept"]}`)
	wantEqual(t, len(result.Content), 2)
	wantEqual(t, result.Content[1].(*mcp.EmbeddedResource).Resource.Text, "kept")
}

func TestAdviceOnALargeResultNamesFieldsAndWorks(t *testing.T) {
	large := postPage{Items: []blogPost{{Title: "a", Body: strings.Repeat("x", 100_000)}}}
	for _, checked := range []bool{false, true} {
		options := mcproc.Options{mcproc.Tool{MaxResultBytes: 2000}, mcproc.Validation{Output: &checked}}
		session := only(t, modern, returning(large, options, mcproc.Select{}))
		wantContains(t, selected(t, session, `{}`), "PAYLOAD_TOO_LARGE", "2000 bytes", `"fields"`)
		wantContains(t, selected(t, session, `{"fields":["items.body"]}`), "PAYLOAD_TOO_LARGE", "2000 bytes")
		wantEqual(t, selected(t, session, `{"fields":["items.title"]}`), `{"items":[{"title":"a"}]}`)

		wantEqual(t, strings.Contains(selected(t, only(t, modern, returning(large, options)), `{}`), "fields"), false)
	}
}

func TestMistakesWithSelect(t *testing.T) {
	type own struct {
		Fields string `json:"fields"`
	}
	wantContains(t, newRegistrar(mcproc.Router{"p": echo[own](mcproc.Select{})}, nil).Load(t.Context()), "the input has that key")
	wrongDefault := returning(twoPosts, mcproc.Select{Default: []string{"totl"}})
	wantContains(t, newRegistrar(mcproc.Router{"p": wrongDefault}, nil).Load(t.Context()), "Select.Default", `did you mean "total"`)
}

func TestToolsOwnLimitOverridesTheRegistrars(t *testing.T) {
	large := strings.Repeat("x", 5000)
	session := serve(t, legacy, mcproc.Router{
		"usual":  returning(large),
		"raised": returning(large, mcproc.Tool{MaxResultBytes: 20_000}),
		"task":   returning(large, mcproc.Tool{MaxResultBytes: 20_000}, mcproc.Task{}),
		"text":   returning(large, mcproc.Tool{Structured: new(false)}),
	}, &mcproc.RegistrarOptions{Logger: quiet, MaxResultBytes: 6000})
	wantEqual(t, outcome(call(t, session, "usual", "")), "PAYLOAD_TOO_LARGE")
	for _, tool := range []string{"raised", "task", "text"} {
		wantEqual(t, outcome(call(t, session, tool, "")), large)
	}
	wantContains(t, newRegistrar(returning("", mcproc.Tool{MaxResultBytes: -1}), nil).Load(t.Context()), "Tool.MaxResultBytes is -1")
}

func TestRawResultThatIsNotStructuredKeepsItsValue(t *testing.T) {
	for own, want := range map[string]string{"One item": `One item | {"n":1}`, `{ "n": 1 }`: `{ "n": 1 }`} {
		raw := &mcp.CallToolResult{StructuredContent: map[string]int{"n": 1}, Content: []mcp.Content{&mcp.TextContent{Text: own}}}
		wantEqual(t, allTexts(call(t, only(t, modern, returning(raw, mcproc.Tool{Structured: new(false)})), "p", "")), want)
	}
}

func TestToolThatIsNotStructuredSendsTextAlone(t *testing.T) {
	events := func(context.Context, none) (iter.Seq2[int, error], error) {
		return func(yield func(int, error) bool) { yield(1, nil) }, nil
	}
	inBothEras(t, func(t *testing.T, era string) {
		for want, p := range map[string]mcproc.Node{
			encode(twoPosts):                  returning(twoPosts),
			`[1]`:                             returning(&mcp.CallToolResult{StructuredContent: []int{1}}),
			`{"items":[1],"truncated":false}`: mcproc.NewProcedure(events, mcproc.Collect(5)),
		} {
			session := only(t, era, mcproc.Group(p, mcproc.Tool{Structured: new(false)}))
			wantEqual(t, tools(t, session)[0].OutputSchema, nil)
			wantEqual(t, call(t, session, "p", "").StructuredContent, nil)
			wantEqual(t, selected(t, session, `{}`), want)
		}
	})
}
