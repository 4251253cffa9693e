package schema

import (
	"encoding/json"
	"testing"
)

func formOf(field, revision string) (json.RawMessage, error) {
	return Form(json.RawMessage(`{"type":"object","title":"T","properties":{"a":`+field+`},"required":["a"]}`), revision)
}

func TestAFormKeepsToItsRevision(t *testing.T) {
	const (
		first  = "2025-06-18"
		latest = "2026-07-28"
		titled = `[{"const":"r","title":"Red"}]`
	)
	for _, test := range []struct{ revision, field, want string }{
		{latest, `{"type":"integer","minimum":-128,"exclusiveMinimum":0}`, `{"type":"integer","minimum":1}`},
		{latest, `{"type":"integer","maximum":3,"exclusiveMaximum":9}`, `{"type":"integer","maximum":3}`},
		{latest, `{"type":"number","exclusiveMinimum":0}`, `{"type":"number","minimum":0,"description":"Must be greater than 0."}`},
		{latest, `{"type":"integer","enum":[1,2]}`, `{"type":"integer","description":"Must be one of 1, 2."}`},
		{
			latest, `{"type":"string","description":"Code","pattern":"^a$","x-b":1}`,
			"{\"type\":\"string\",\"description\":\"Code. Must match the pattern `^a$`.\"}",
		},
		{latest, `{"type":"string","const":"x"}`, `{"type":"string","enum":["x"]}`},
		{latest, `{"title":"A","anyOf":[{"type":"null"},{"type":"boolean"}]}`, `{"type":"boolean","title":"A"}`},
		{latest, `{"type":["null","number"],"default":1}`, `{"type":"number","default":1}`},
		{latest, `{"type":"string","anyOf":` + titled + `}`, `{"type":"string","oneOf":` + titled + `}`},
		{first, `{"type":"string","oneOf":` + titled + `}`, `{"type":"string","enum":["r"],"enumNames":["Red"]}`},
		{first, `{"type":"string","default":"x"}`, `{"type":"string","description":"The default is \"x\"."}`},
		{first, `{"type":"boolean","default":true}`, `{"type":"boolean","default":true}`},
		{richForms, `{"type":"array","items":{"oneOf":` + titled + `}}`, `{"type":"array","items":{"anyOf":` + titled + `}}`},
		{
			richForms, `{"type":"array","maxItems":2,"uniqueItems":true,"items":{"type":"string","enum":["x"],"minLength":1}}`,
			`{"type":"array","maxItems":2,"items":{"type":"string","enum":["x"]},"description":"The choices must be unique."}`,
		},
	} {
		got, err := formOf(test.field, test.revision)
		if err != nil {
			t.Errorf("%s: %v", test.field, err)
			continue
		}
		wantJSON(t, test.field, got, `{"type":"object","properties":{"a":`+test.want+`},"required":["a"]}`)
	}
}

func TestAFormSaysWhatItCannotShow(t *testing.T) {
	_, err := formOf(`{"type":"array","items":{"type":"string","enum":["x"]}}`, "2025-06-18")
	wantError(t, err, `field "a": a form of revision 2025-06-18 cannot show a list`)
	for _, field := range []string{`{}`, `{"type":"object"}`, `{"type":"array","items":{"type":"integer","enum":[1]}}`} {
		_, err = formOf(field, richForms)
		wantError(t, err, "a form holds only")
	}
}
