package args

import (
	"strings"
	"testing"
	"time"

	"github.com/mcproc/mcproc/internal/rules"
	"github.com/mcproc/mcproc/internal/schema"
)

func TestQuotedNullIsAbsence(t *testing.T) {
	type in struct {
		Tags  []string `json:"tags,omitempty"`
		Limit int      `json:"limit" jsonschema:"default=5"`
		Name  string   `json:"name,omitempty"`
		Open  any      `json:"open,omitempty"`
	}
	d := mustLoad[in](t, setup{})
	runInputCases(t, d, []inputCase{
		{`{"tags":"null","limit":"null"}`, `{"limit":5}`},
		{`{"name":"null","open":"null","tags":["null"]}`, `{"name":"null","open":"null","tags":["null"],"limit":5}`},
	})
	wantEqual(t, pass(t, d, "", "tags=null"), `{"tags":["null"],"limit":5}`)
	wantEqual(t, pass(t, d, `{"tags":"null"}`, "limit=1"), `{"limit":1}`)
	wantEqual(t, pass(t, mustLoad[struct{ Tags []string }](t, setup{}), `{"Tags":"null"}`, ""), `{"Tags":["null"]}`)
	wantEqual(t, pass(t, mustLoad[*[]string](t, setup{}), `"null"`, ""), ``)
	wantEqual(t, pass(t, mustLoad[in](t, setup{strict: true}), `{"tags":"null"}`, ""),
		`tags: must be an array of strings, got "null"`)

	const union = `{"type":"object","properties":{"a":{"anyOf":[{"type":"integer"},{"type":"boolean"}]}}}`
	runSchemaCases[any](t, setup{}, []schemaCase{{union, `{"a":"null"}`, `{}`}, {union, `{"a":""}`, `{}`}})
}

func TestAParamInBracketsIsAWord(t *testing.T) {
	type in struct {
		Tags  []string `json:"tags,omitempty"`
		Sizes []int    `json:"sizes,omitempty"`
	}
	d := mustLoad[in](t, setup{})
	for query, want := range map[string]string{
		`tags=[draft]`:        `{"tags":["[draft]"]}`,
		`tags=["a","b"]`:      `{"tags":["a","b"]}`,
		`tags=[draft]&tags=b`: `{"tags":["[draft]","b"]}`,
		`sizes=[1,]`:          `sizes: must be an array of integers, got a string that is not valid JSON: "[1,]"`,
	} {
		wantEqual(t, pass(t, d, "", query), want)
	}
	wantEqual(t, pass(t, mustLoad[[]string](t, setup{}), "", "input=[draft]"), `["[draft]"]`)
	wantEqual(t, pass(t, d, `{"tags":"[draft]"}`, "sizes=1"),
		`tags: must be an array of strings, got a string that is not valid JSON: "[draft]"`)
}

func TestDurations(t *testing.T) {
	type in struct {
		Every time.Duration   `json:"every" jsonschema:"default=1us"`
		Wait  time.Duration   `json:"wait,omitempty" validate:"omitempty,min=1s"`
		Steps []time.Duration `json:"steps,omitempty"`
		Count int64           `json:"count,omitempty"`
	}
	d := mustLoad[in](t, setup{})
	runInputCases(t, d, []inputCase{
		{`{"every":"30s"}`, `{"every":30000000000}`},
		{`{"every":"30"}`, `{"every":30}`},
		{`{"steps":["1h30m"," -1.5us ",2]}`, `{"steps":[5400000000000,-1500,2],"every":1000}`},
		{`{"wait":"0s"}`, `{"every":1000}`},
		{`{"wait":"1ms"}`, `wait: must be at least 1000000000, got 1000000`},
		{`{"every":"2d"}`, `every: must be ` + durationForm + `, got "2d"`},
		{`{"count":"30s"}`, `count: must be an integer, got "30s"`},
	})
	wantEqual(t, pass(t, d, "", "every=1ms"), `{"every":1000000}`)
	wantEqual(t, pass(t, mustLoad[in](t, setup{strict: true}), `{"every":"30s"}`, ""), `every: must be an integer, got "30s"`)

	// Only a schema whose arguments are coerced offers the string, for items too.
	checker := rules.NewChecker(nil)
	wantEqual(t, strings.Count(string(schema.Input(d.opts.Shape, checker, false).JSON), "30s"), 3)
	wantEqual(t, strings.Count(string(schema.StrictInput(d.opts.Shape, checker, false).JSON), "30s"), 0)
}
