package schema_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/mcproc/mcproc/fromgrpc/internal/schema"
)

func TestFieldKinds(t *testing.T) {
	const floatOut = `{"anyOf":[{"type":"number"},{"type":"string","enum":["NaN","Infinity","-Infinity"]}]}`
	const floatIn = `{"anyOf":[{"type":"number"},{"type":"string","pattern":"^(NaN|Infinity|-Infinity|-?[0-9][0-9.eE+-]*)$"}]}`
	tests := []struct{ kind, input, output string }{
		{kind: "string", input: `{"type":"string"}`},
		{kind: "bool", input: `{"type":"boolean"}`},
		{
			"bytes",
			`{"type":"string","contentEncoding":"base64","description":"In base64, also if it is text."}`,
			`{"type":"string","contentEncoding":"base64"}`,
		},
		{"sint32", `{"type":"integer","minimum":-2147483648,"maximum":2147483647}`, `{"type":"integer"}`},
		{"fixed32", `{"type":"integer","minimum":0,"maximum":4294967295}`, `{"type":"integer"}`},
		{kind: "int64", input: `{"type":"string","pattern":"^-?[0-9]+$"}`},
		{kind: "google.protobuf.UInt64Value", input: `{"type":"string","pattern":"^[0-9]+$"}`},
		{"double", floatIn, floatOut},
		{"google.protobuf.FloatValue", floatIn, floatOut},
		{kind: "google.protobuf.Timestamp", input: `{"type":"string","format":"date-time"}`},
		{kind: "google.protobuf.NullValue", input: `{"type":"null"}`},
		{
			"google.protobuf.Value",
			`{"description":"Any JSON value.","anyOf":[{"type":"string"},{"type":"number"},{"type":"boolean"},
				{"type":"object"},{"type":"array","items":{}},{"type":"null"}]}`,
			`{"description":"Any JSON value."}`,
		},
		{kind: "google.protobuf.ListValue", input: `{"type":"array","items":{}}`},
		{kind: "repeated string", input: `{"type":"array","items":{"type":"string"}}`},
		{
			"map<uint64, bool>",
			`{"type":"object","additionalProperties":{"type":"boolean"},
				"propertyNames":{"type":"string","pattern":"^[0-9]+$"}}`,
			`{"type":"object","additionalProperties":{"type":"boolean"}}`,
		},
		{
			"E",
			`{"anyOf":[{"type":"string","enum":["A","B","ALSO_B"]},{"type":"integer"}]}`,
			`{"anyOf":[{"type":"string","enum":["A","B"]},{"type":"integer"}]}`,
		},
	}
	for _, test := range tests {
		t.Run(test.kind, func(t *testing.T) {
			r, md := compile(t, proto3, `enum E { option allow_alias = true; A = 0; B = 1; ALSO_B = 1; }
				message M { `+test.kind+` f = 1; }`)
			wantJSON(t, at(t, schema.Input(r, md), "properties", "f"), test.input)
			wantJSON(t, at(t, schema.Output(r, md), "properties", "f"), cmp.Or(test.output, test.input))
		})
	}
}

func TestBehaviourAndProse(t *testing.T) {
	r, md := compile(t, proto3, `
		// A user
		message M {
			// The name.
			string name = 1 [(google.api.field_behavior) = REQUIRED];
			string id = 2 [(google.api.field_behavior) = OUTPUT_ONLY];
			oneof login {
				string password = 3 [(google.api.field_behavior) = INPUT_ONLY, (google.api.field_behavior) = REQUIRED];
				string token = 4 [debug_redact = true, deprecated = true];
			}
			Home home = 5; // Where they live
		}
		// An address.
		message Home { optional string city = 1 [(google.api.field_behavior) = REQUIRED]; }`)
	wantJSON(t, schema.Input(r, md), `{"type":"object","description":"A user. Set at most one of password, token.",
		"required":["name"],"additionalProperties":false,"properties":{
		"name":{"type":"string","description":"The name."},
		"password":{"type":"string"},
		"token":{"type":"string","description":"Deprecated."},
		"home":{"type":"object","description":"Where they live. An address.",
			"properties":{"city":{"type":"string"}},"additionalProperties":false}}}`)
	wantJSON(t, schema.Output(r, md), `{"type":"object","description":"A user","properties":{
		"name":{"type":"string","description":"The name."},
		"id":{"type":"string"},
		"home":{"type":"object","description":"Where they live. An address.","properties":{"city":{"type":"string"}}}}}`)
}

func TestProto2(t *testing.T) {
	r, md := compile(t, `syntax = "proto2";`, `
		enum E {
			A = 1; // The first.
			B = 2;
		}
		message M {
			optional E e = 1 [default = B];
			optional group Part = 2 { required bool on = 1; }
			extensions 10 to 20;
		}
		extend M { optional string note = 10; }`)
	wantJSON(t, at(t, schema.Input(r, md), "properties"), `{
		"e":{"type":"string","enum":["A","B"],"description":"Default: \"B\". A: The first."},
		"part":{"type":"object","properties":{"on":{"type":"boolean"}},"required":["on"],"additionalProperties":false}}`)
	wantJSON(t, at(t, schema.Input(r, md), "patternProperties"), `{"^\\[note\\]$":{"type":"string"}}`)
	wantJSON(t, at(t, schema.Output(r, md), "properties", "[note]"), `{"type":"string"}`)
}

func TestWellKnownTypeAtTheRoot(t *testing.T) {
	r, md := compile(t, proto3, `message M { google.protobuf.Empty a = 1; google.protobuf.StringValue b = 2; }`)
	wantJSON(t, schema.Input(r, md.Fields().Get(0).Message()), `{"type":"object","properties":{},"additionalProperties":false}`)
	wantJSON(t, schema.Input(r, md.Fields().Get(1).Message()), `{"type":"string"}`)
}

func TestCycleIsRequiredOnlyAtTheTop(t *testing.T) {
	r, md := compile(t, proto3, `message M { M next = 1 [(google.api.field_behavior) = REQUIRED]; }`)
	const body = `"type":"object","properties":{"next":{"$ref":"#/$defs/M"}},"additionalProperties":false`
	wantJSON(t, schema.Input(r, md), `{`+body+`,"required":["next"],"$defs":{"M":{`+body+`}}}`)
}

func TestRepeatsAreSharedOnlyWhenLarge(t *testing.T) {
	for _, depth := range []int{3, 60} {
		source := `message M { L0 top = 1; }`
		for level := range depth {
			source += fmt.Sprintf("message L%d { L%d a = 1; L%[2]d b = 2; }", level, level+1)
		}
		r, md := compile(t, proto3, source+fmt.Sprintf("message L%d {}", depth))
		for _, document := range []string{string(schema.Input(r, md)), string(schema.Output(r, md))} {
			if strings.Contains(document, "$defs") != (depth == 60) || len(document) > 10_000 {
				t.Errorf("at depth %d, got %d bytes: %.200s", depth, len(document), document)
			}
		}
	}
}
