package schema

import (
	"encoding/json"
	"testing"

	"github.com/mcproc/mcproc/internal/shape"
)

func TestHandWritten(t *testing.T) {
	for _, test := range []struct {
		kind          shape.Kind
		written, want string
	}{
		{shape.Struct, `{"x-mine":1}`, `{"x-mine":1,"type":"object"}`},
		{shape.Any, `{"minimum":1}`, `{"minimum":1}`},
		{shape.Any, `{"properties":{"a":true,"b":false}}`, `{"type":"object","properties":{"a":{},"b":false}}`},
	} {
		got, err := HandWritten(json.RawMessage(test.written), &shape.Shape{Kind: test.kind})
		if err != nil {
			t.Error(err)
		}
		wantJSON(t, test.written, got, test.want)
	}
	for written, want := range map[string]string{`{"type":`: "not valid JSON", `true`: "must be a JSON object"} {
		_, err := HandWritten(json.RawMessage(written), &shape.Shape{})
		wantError(t, err, want)
	}
}

func TestCompileRefuses(t *testing.T) {
	for schema, want := range map[string]string{
		`{`:                               "schema is not valid",
		`{"type":"int"}`:                  "schema is not valid",
		`{"$ref":"file:///nowhere.json"}`: "no URLLoader",
	} {
		_, err := Compile(json.RawMessage(schema))
		wantError(t, err, want)
	}
}

func TestForm(t *testing.T) {
	const choices = `"c":{"type":"array","items":{"type":"string","enum":["x"]}}`
	got, err := Form(json.RawMessage(`{"type":"object","additionalProperties":false,"properties":{
		"a":{"type":"string","format":"email"},"b":{"type":"string","format":"uuid"},`+choices+`}}`), "2026-07-28")
	if err != nil {
		t.Error(err)
	}
	wantJSON(t, "a form", got, `{"type":"object","properties":{
		"a":{"type":"string","format":"email"},"b":{"type":"string","description":"Format: uuid."},`+choices+`}}`)

	_, err = Form(json.RawMessage(`{"type":"string"}`), "2026-07-28")
	wantError(t, err, "must be a struct")
	_, err = Form(json.RawMessage(`{"type":"object","properties":{"a":{"type":"array","items":{"type":"string"}}}}`), richForms)
	wantError(t, err, `field "a": a form holds only`)
}
