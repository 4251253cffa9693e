package portable

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestToolInput(t *testing.T) {
	const worded = "Must match the RE2 pattern `(?i)a`."
	for schema, want := range map[string]string{
		`{"format":"uri","description":"A link"}`:   `{"description":"A link. Format: uri."}`,
		`{"items":{"format":"int64"}}`:              `{"items":{"description":"Format: int64."}}`,
		`{"$defs":{"a":{"pattern":"(?i)a"}}}`:       `{"$defs":{"a":{"description":"` + worded + `"}}}`,
		`{"oneOf":[{"pattern":"(?i)a"},{}]}`:        `{"anyOf":[{"description":"` + worded + `"},{}]}`,
		`{"oneOf":[{"items":{"format":"x"}}]}`:      `{"oneOf":[{"items":{"description":"Format: x."}}]}`,
		`{"not":{"pattern":"(?i)a"}}`:               `{"description":"Must not fit {\"pattern\":\"(?i)a\"}."}`,
		`{"if":{"format":"uri"},"then":false}`:      `{"description":"Must fit {\"if\":{\"format\":\"uri\"},\"then\":false}."}`,
		`{"default":{"format":"uri"}}`:              "",
		`{"format":"uuid","pattern":"^a\\u0020$"}`:  "",
		`{"properties":{"format":{"const":"csv"}}}`: "",

		`{"patternProperties":{"(?i)a":{},"b":{}},"additionalProperties":false}`: `{"patternProperties":{"b":{}},` +
			"\"description\":\"A key that matches the RE2 pattern `(?i)a` takes {}.\"}",
	} {
		if want == "" {
			want = schema
		}
		if got := ToolInput(json.RawMessage(schema)); string(got) != want {
			t.Errorf("%s\ngot  %s\nwant %s", schema, got, want)
		}
	}
}

func TestASchemaWithNothingToWordIsNotCopied(t *testing.T) {
	schema := json.RawMessage(`{"properties":{"a":{"format":"date-time"},"b":{"pattern":"^a+$"}}}`)
	if got := ToolInput(schema); &got[0] != &schema[0] {
		t.Error("it was rewritten")
	}
}

func TestWarnings(t *testing.T) {
	for schema, want := range map[string]string{
		`{"type":"object","oneOf":[{"required":["a"]}]}`:                                 "at its root",
		`{"properties":{"a":{"anyOf":[{"type":"string"}]},"b":{"enum":[1]}}}`:            "",
		`{"properties":{"a":{"type":"object","default":{"properties":{"b":{}}}}}}`:       "",
		`{"properties":{"a":true,"b":false}}`:                                            `"a": the key has no type`,
		`{"properties":{"type":{"description":"d"}}}`:                                    `"type": the key has no type`,
		`{"properties":{"a":{"items":{"properties":{"properties":{}}},"type":"array"}}}`: `"a.properties": the key has no type`,
		`{"$defs":{"d":{"properties":{"a b":{"type":"string"}}}}}`:                       `"a b": some clients reject a key`,
	} {
		got := Warnings(json.RawMessage(schema), true)
		if want == "" && len(got) == 0 {
			continue
		}
		if want == "" || len(got) != 1 || !strings.Contains(got[0].Text, want) {
			t.Errorf("%s: got %v, want %q", schema, got, want)
		}
	}
}

func TestAnOutputKeepsItsFormats(t *testing.T) {
	got := ToolOutput(json.RawMessage(`{"format":"uri","pattern":"\\Aa"}`))
	if want := "{\"format\":\"uri\",\"description\":\"Must match the RE2 pattern `\\\\Aa`.\"}"; string(got) != want {
		t.Errorf("got %s", got)
	}
}
