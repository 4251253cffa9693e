package schemadoc

import (
	"encoding/json"
	"fmt"
	"testing"
)

func wantText[T string | []byte | json.RawMessage](t *testing.T, got T, want string) {
	t.Helper()
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestEditsKeepOrderAndDigits(t *testing.T) {
	const text = `{"z":9007199254740993,"a":1.50}`
	object := Parse([]byte(text))
	wantText(t, object.With("z", String("x")).JSON(), `{"z":"x","a":1.50}`)
	wantText(t, object.With("b", List()).JSON(), `{"z":9007199254740993,"a":1.50,"b":[]}`)
	wantText(t, object.Without("z").JSON(), `{"a":1.50}`)
	wantText(t, object.JSON(), text)
}

func TestParseGivesNilForAnythingButAnObject(t *testing.T) {
	for _, text := range []string{``, `true`, `[]`, `{"a":}`, `{"a":1,"a":2}`} {
		if object := Parse([]byte(text)); object != nil {
			t.Errorf("%s gave %s", text, object.JSON())
		}
	}
}

func TestReadingKeywords(t *testing.T) {
	schema := []byte(`{"type":"object","properties":{"a":{}},"required":["a"]}`)
	object := Parse(schema)
	wantText(t, object.Text("required"), "")
	wantText(t, object.Properties().Get("a"), "{}")
	wantText(t, fmt.Sprint(object.Required()), "[a]")
	wantText(t, fmt.Sprint(IsObject(schema), IsObject([]byte(`{"type":["object"]}`))), "true false")
}

func TestRewriteRefsEntersOnlySchemas(t *testing.T) {
	for _, test := range []struct{ schema, want string }{
		{`{"anyOf":[{"$ref":"#"},true]}`, `{"anyOf":[{"$ref":"#/x"},true]}`},
		{`{"properties":{"const":{"$ref":"#/a"}}}`, `{"properties":{"const":{"$ref":"#/a/x"}}}`},
		{`{"$defs":{"a":{"$ref":"#"}}}`, `{"$defs":{"a":{"$ref":"#/x"}}}`},
		{`{"const":{"$ref":"#"}}`, `{"const":{"$ref":"#"}}`},
		{`{"$ref":"#anchor"}`, `{"$ref":"#anchor"}`},
	} {
		wantText(t, RewriteRefs([]byte(test.schema), func(ref string) string { return ref + "/x" }), test.want)
	}
}

func TestWrapKeepsReferencesTrue(t *testing.T) {
	wantText(t, Wrap([]byte(`{"items":{"$ref":"#"}}`), "v", true, false),
		`{"type":"object","properties":{"v":{"items":{"$ref":"#/properties/v"}}},"required":["v"]}`)
	wantText(t, Wrap([]byte(`{"$defs":{"a":{}},"$ref":"#/$defs/a"}`), "v", false, true),
		`{"type":"object","properties":{"v":{"$ref":"#/$defs/a"}},"additionalProperties":false,"$defs":{"a":{}}}`)
}

func TestIndentedLeavesHTMLAlone(t *testing.T) {
	got, err := Indented(json.RawMessage(`{"a":"<b>"}`))
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, got, "{\n  \"a\": \"<b>\"\n}\n")
}
