package schema_test

import (
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mcproc/mcproc/fromgrpc/internal/registry"
	"github.com/mcproc/mcproc/fromgrpc/internal/schema"
)

// validateProto has the names of those of protovalidate's rules that these tests use.
const validateProto = `syntax = "proto2";
package buf.validate;
import "google/protobuf/descriptor.proto";
import "google/protobuf/duration.proto";
extend google.protobuf.FieldOptions { optional Field field = 1159; }
extend google.protobuf.OneofOptions { optional Choice oneof = 1159; }
extend google.protobuf.MessageOptions { optional Message message = 1159; }
enum Ignore { IGNORE_UNSPECIFIED = 0; IGNORE_IF_ZERO_VALUE = 1; IGNORE_ALWAYS = 3; }
message Cel { optional string message = 1; optional string expression = 2; }
message Choice { repeated string fields = 1; optional bool required = 2; }
message Message { repeated Cel cel = 1; repeated Choice oneof = 2; }
message Field {
	optional bool required = 1;
	optional Ignore ignore = 2;
	repeated Cel cel = 3;
	oneof type {
		Text string = 4; Text bytes = 5; Int32 int32 = 6; Int32 enum = 7; Int64 int64 = 8; Float float = 9;
		Many repeated = 10; Many map = 11; Span duration = 12;
	}
}
message Text {
	optional uint64 min_len = 1; optional uint64 max_len = 2; optional string pattern = 3; optional string prefix = 4;
	repeated string in = 5; repeated string not_in = 6;
	oneof well_known { bool email = 7; bool ip = 8; }
	extensions 1000 to max;
}
extend Text { optional bool is_slug = 1000; }
message Int32 {
	optional int32 gt = 1; optional int32 lte = 2; repeated int32 in = 3; repeated int32 not_in = 4;
	optional bool defined_only = 5;
}
message Int64 { optional int64 gte = 1; optional int64 lt = 2; }
message Float { optional float gt = 1; optional float lte = 2; optional bool finite = 3; }
message Span { optional google.protobuf.Duration lte = 1; }
message Many {
	optional uint64 min_items = 1; optional bool unique = 2; optional Field items = 3;
	optional uint64 max_pairs = 4; optional Field keys = 5; optional Field values = 6;
}`

func compileWithRules(t *testing.T, body string) (*registry.Registry, protoreflect.MessageDescriptor) {
	t.Helper()
	source := proto3 + imports + `import "validate.proto";` + body
	return load(t, map[string]string{"validate.proto": validateProto, "test.proto": source}, false)
}

func TestFieldRules(t *testing.T) {
	const (
		required = true
		optional = false
	)
	tests := []struct {
		kind, rules string
		required    bool
		want        string
	}{
		{"string", `string: {min_len: 2, max_len: 5}`, required, `{"type":"string","minLength":2,"maxLength":5}`},
		{"optional string", `string: {min_len: 2}`, optional, `{"type":"string","minLength":2}`},
		{"string", `required: true`, required, `{"type":"string","minLength":1}`},
		{"optional string", `required: true`, required, `{"type":"string"}`},
		{"bool", `required: true`, required, `{"type":"boolean","description":"Must not be false."}`},
		{"string", `string: {pattern: "^a*$"}`, optional, `{"type":"string","pattern":"^a*$"}`},
		{"string", `string: {pattern: "("}`, optional, `{"type":"string","description":"Must match the RE2 pattern (."}`},
		{"string", `string: {in: ["a", "b"]}`, required, `{"type":"string","enum":["a","b"]}`},
		{"string", `string: {not_in: ["a"]}`, optional, `{"type":"string","description":"Must not be \"a\"."}`},
		{"string", `string: {prefix: "x/"}`, required, `{"type":"string","description":"Must start with \"x/\"."}`},
		{"string", `string: {email: true}`, required, `{"type":"string","format":"email"}`},
		{"string", `string: {email: false}`, optional, `{"type":"string"}`},
		{"string", `string: {ip: true}`, required, `{"type":"string","description":"Format: ip."}`},
		{
			"string", `string: {[buf.validate.is_slug]: true}`, optional,
			`{"type":"string","description":"Must satisfy the rule is_slug."}`,
		},
		{
			"string", `ignore: IGNORE_IF_ZERO_VALUE, string: {min_len: 2}`, optional,
			`{"type":"string","description":"Must have at least 2 characters. It may also be empty."}`,
		},
		{"string", `ignore: IGNORE_ALWAYS, required: true, string: {min_len: 2}`, optional, `{"type":"string"}`},
		{"string", `int32: {gt: 1}`, optional, `{"type":"string"}`},
		{
			"string", `cel: {message: "must be odd"} cel: {expression: "this !=  'x'"}`, optional,
			"{\"type\":\"string\",\"description\":\"Rule: must be odd. Must satisfy the CEL rule `this != 'x'`.\"}",
		},
		{
			"bytes", `bytes: {max_len: 4}`, optional,
			`{"type":"string","contentEncoding":"base64","description":"In base64, also if it is text. Must have at most 4 bytes."}`,
		},
		{"int32", `int32: {gt: 0, lte: 9}`, required, `{"type":"integer","minimum":1,"maximum":9}`},
		{"google.protobuf.Int32Value", `int32: {gt: 0, lte: 9}`, optional, `{"type":"integer","minimum":1,"maximum":9}`},
		{
			"int32", `int32: {gt: 9, lte: 0}`, optional,
			`{"type":"integer","minimum":-2147483648,"maximum":2147483647,
				"description":"Must be at most 0 or greater than 9."}`,
		},
		{
			"int64", `int64: {gte: 9007199254740993}`, required,
			`{"type":"string","pattern":"^-?[0-9]+$","description":"Must be at least 9007199254740993."}`,
		},
		{"float", `float: {gt: -1, lte: 0.1}`, optional, `{"type":"number","exclusiveMinimum":-1,"maximum":0.1}`},
		{"float", `float: {finite: true}`, optional, `{"type":"number"}`},
		{
			"float", `float: {gt: 0}`, required,
			`{"anyOf":[{"type":"number","exclusiveMinimum":0},{"type":"string","pattern":"^(Infinity|-?[0-9][0-9.eE+-]*)$"}]}`,
		},
		{"E", `enum: {defined_only: true}`, optional, `{"type":"string","enum":["NONE","A","B"]}`},
		{"E", `enum: {in: [1]}`, required, `{"type":"string","enum":["A"]}`},
		{"E", `enum: {not_in: [0]}`, required, `{"anyOf":[{"type":"string","enum":["A","B"]},{"type":"integer"}]}`},
		{
			"repeated string", `repeated: {min_items: 1, unique: true, items: {string: {max_len: 3}}}`, required,
			`{"type":"array","minItems":1,"uniqueItems":true,"items":{"type":"string","maxLength":3}}`,
		},
		{
			"map<string, string>",
			`map: {max_pairs: 2, keys: {string: {min_len: 1}}, values: {string: {email: true}}}`, optional,
			`{"type":"object","maxProperties":2,"propertyNames":{"type":"string","minLength":1},
				"additionalProperties":{"type":"string","format":"email"}}`,
		},
		{
			"google.protobuf.Duration", `duration: {lte: {seconds: 90}}`, optional,
			`{"type":"string","pattern":"^-?[0-9]+(\\.[0-9]{1,9})?s$",
				"description":"A duration in seconds, such as \"1.5s\". Must be at most 90s."}`,
		},
	}
	for _, test := range tests {
		t.Run(test.kind+" "+test.rules, func(t *testing.T) {
			r, md := compileWithRules(t, `enum E { NONE = 0; A = 1; B = 2; }
				message M { `+test.kind+` f = 1 [(buf.validate.field) = {`+test.rules+`}]; }`)
			document := schema.Input(r, md)
			wantJSON(t, at(t, document, "properties", "f"), test.want)
			if got := at(t, document, "required") != nil; got != test.required {
				t.Errorf("required is %t, want %t", got, test.required)
			}
		})
	}
}

func TestWhereRulesHold(t *testing.T) {
	r, md := compileWithRules(t, `
		message Book { string title = 1 [(buf.validate.field).string.min_len = 1]; }
		message M { Book checked = 1; Book patch = 2 [(buf.validate.field).ignore = IGNORE_ALWAYS]; }`)
	wantJSON(t, at(t, schema.Input(r, md), "properties"), `{
		"checked":{"type":"object","additionalProperties":false,"properties":{"title":{"type":"string","minLength":1}}},
		"patch":{"type":"object","additionalProperties":false,"properties":{"title":{"type":"string"}}}}`)
	wantJSON(t, at(t, schema.Output(r, md), "properties", "checked", "properties", "title"), `{"type":"string"}`)
}

func TestMessageRules(t *testing.T) {
	r, md := compileWithRules(t, `message M {
		option (buf.validate.message) = {oneof: {fields: ["by_name", "by_id"]}, cel: {message: "a and b must differ."}};
		string by_name = 1 [(buf.validate.field).string.min_len = 1];
		string by_id = 2;
		oneof side { option (buf.validate.oneof).required = true; string a = 3; string b = 4; }
	}`)
	wantJSON(t, schema.Input(r, md), `{"type":"object","additionalProperties":false,
		"description":"Set exactly one of a, b. Set at most one of byName, byId. Rule: a and b must differ.",
		"properties":{
			"byName":{"type":"string","description":"Must have at least 1 character. It may also be empty."},
			"byId":{"type":"string"},"a":{"type":"string"},"b":{"type":"string"}}}`)
}
