package mcproc_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mcproc/mcproc"
)

func TestAToolWordsWhatClientsReject(t *testing.T) {
	type input struct {
		Link string `json:"link" validate:"url"`
		Mail string `json:"mail" validate:"email"`
		Word string `json:"word" jsonschema:"pattern=(?i)^[a-z]+$"`
	}
	handWritten := mcproc.Schema{Input: json.RawMessage(`{"type": "object", "properties": {
		"link": {"type": "string", "format": "uri"},
		"mail": {"type": "string", "format": "email"},
		"word": {"type": "string", "pattern": "(?i)^[a-z]+$"}}}`)}
	for _, p := range []mcproc.Node{taking[input](), taking[map[string]any](handWritten)} {
		session := only(t, modern, p)
		advertised := encode(tools(t, session)[0].InputSchema)
		wantContains(t, advertised, "Format: uri.", `"format":"email"`, "RE2 pattern `(?i)^[a-z]+$`")
		wantEqual(t, strings.Count(advertised, `"format":`)+strings.Count(advertised, `"pattern":`), 1)

		const others = `{"link":"https://example.com","mail":"a@example.com",`
		wantEqual(t, outcome(call(t, session, "p", others+`"word":"Ab"}`)), "ran")
		wantContains(t, outcome(call(t, session, "p", others+`"word":"1"}`)), "match the pattern (?i)^[a-z]+$")

		endpoints, err := mcproc.Endpoints(t.Context(), mcproc.Router{"p": p})
		must(t, err)
		whole, err := endpoints[0].Schemas()
		must(t, err)
		wantContains(t, string(whole.Input), `"format":"uri"`, `"pattern":"(?i)^[a-z]+$"`)
	}
}

func TestAnECMAScriptPatternLoadsAndIsEnforced(t *testing.T) {
	schema := json.RawMessage(`{"type":"object","properties":{"a":{"type":"string","pattern":"^x\\u0020y$"}},
		"patternProperties":{"^\\u0062":{"type":"integer"}}}`)
	session := only(t, modern, echo[map[string]any](mcproc.Schema{Input: schema, Output: schema}))
	wantJSON(t, tools(t, session)[0].InputSchema, string(schema))
	wantEqual(t, outcome(call(t, session, "p", `{"a":"x y","b":1}`)), `{"a":"x y","b":1}`)
	wantContains(t, outcome(call(t, session, "p", `{"a":"xy"}`)), `match the pattern ^x\u0020y$`)
	wantContains(t, outcome(call(t, session, "p", `{"b":[]}`)), "integer")
}

func TestOneKindOfWarningIsOneRecord(t *testing.T) {
	type loose struct {
		Value any `json:"value"`
	}
	described := mcproc.Meta{Description: "Does it."}
	union := mcproc.Schema{Input: json.RawMessage(`{"oneOf":[{"required":["a"]},{"required":["b"]}]}`)}
	untyped := mcproc.Schema{Input: json.RawMessage(`{"properties":{"other":{}}}`)}
	var log, branchLog logs
	must(t, mcproc.NewRegistrar(mcproc.Router{
		"bare1": returning(""),
		"bare2": returning(""),
		"bare3": returning("", mcproc.LogTo(branchLog.logger())),
		"fine":  mcproc.Group(mcproc.Router{strings.Repeat("n", 51): returning("")}, described),
		"x": mcproc.Group(mcproc.Router{
			"union1":                taking[map[string]any](union),
			"union2":                taking[map[string]any](union),
			"loose1":                taking[loose](),
			"loose2":                taking[map[string]any](untyped),
			strings.Repeat("a", 55): returning(""),
			strings.Repeat("b", 55): returning(""),
		}, described),
	}, &mcproc.RegistrarOptions{Logger: log.logger()}).Load(t.Context()))

	wantEqual(t, strings.Count(log.String(), "level=WARN"), 4)
	wantContains(t, &log, "no description", "procedure=bare1 count=2 others=[bare2]", "at its root", "others=[x.union2]",
		`\"value\": the key has no type`, "others=[x.loose2(other)]", "over 56 characters", `others="[x.bbb`)
	wantEqual(t, strings.Contains(log.String(), "fine"), false)
	wantContains(t, &branchLog, "no description", "procedure=bare3")
}
