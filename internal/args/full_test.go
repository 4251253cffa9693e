package args

import (
	"fmt"
	"strings"
	"testing"
)

// fitting returns the issues that NewFits finds in data, or "".
func fitting(t *testing.T, schema, data string) string {
	t.Helper()
	fits, err := NewFits([]byte(schema))
	if err != nil {
		t.Fatal(err)
	}
	if err := fits(t.Context(), []byte(data)); err != nil {
		return err.Error()
	}
	return ""
}

const draft7 = `"$schema":"http://json-schema.org/draft-07/schema#"`

func TestAdviceForEveryKeyword(t *testing.T) {
	for _, test := range []struct{ schema, good, bad, want string }{
		{`{"type":["string","null"]}`, `null`, `1`, `the input must be a string or null, got 1`},
		{`{"enum":[1,"a",null]}`, `"a"`, `{}`, `the input must be one of 1, "a", null, got an object`},
		{`{"const":[1]}`, `[1]`, `[2]`, `the input must be [1], got an array`},

		{`{"minimum":1.5}`, `1.5`, `1`, `the input must be at least 1.5, got 1`},
		{`{"maximum":2}`, `2`, `3`, `the input must be at most 2, got 3`},
		{`{"exclusiveMinimum":0}`, `1`, `0`, `the input must be more than 0, got 0`},
		{`{"exclusiveMaximum":0}`, `-1`, `0`, `the input must be less than 0, got 0`},
		{`{"multipleOf":0.25}`, `0.5`, `0.3`, `the input must be a multiple of 0.25, got 0.3`},

		{`{"minLength":2}`, `"ab"`, `"日"`, `the input must have at least 2 characters, got 1`},
		{`{"maxLength":1}`, `"日"`, `"ab"`, `the input must have at most 1 character, got 2`},
		{`{"pattern":"^a"}`, `"a"`, `"b"`, `the input must match the pattern ^a, got "b"`},
		{`{` + draft7 + `,"format":"date"}`, `"2026-03-01"`, `"x"`, `the input must be in the format date, got "x"`},

		{`{"minItems":1}`, `[1]`, `[]`, `the input must not be empty`},
		{`{"maxItems":1}`, `[1]`, `[1,2]`, `the input must have at most 1 item, got 2`},
		{`{"uniqueItems":true}`, `[1,2]`, `[1,2,1.0]`,
			`the input must not have the same value twice, but items 0 and 2 are equal`},
		{`{"items":{"type":"null"}}`, `[null]`, `[null,1]`, `[1]: must be null, got 1`},
		{`{"prefixItems":[{}],"items":false}`, `[1]`, `[1,2]`, `[1]: is not allowed; leave it out`},
		{`{"prefixItems":[{}],"unevaluatedItems":false}`, `[1]`, `[1,2]`, `[1]: is not allowed; leave it out`},
		{`{` + draft7 + `,"items":[{}],"additionalItems":false}`, `[1]`, `[1,2,3]`, `the input has 2 items too many`},
		{`{"contains":{"const":1}}`, `[1]`, `[2]`, `the input does not satisfy the keyword "contains" in its schema`},
		{`{"contains":{},"minContains":2}`, `[1,2]`, `[1]`,
			`the input does not satisfy the keyword "minContains" in its schema`},
		{`{"contains":{},"maxContains":1}`, `[1]`, `[1,2]`,
			`the input does not satisfy the keyword "maxContains" in its schema`},

		{`{"minProperties":2}`, `{"a":1,"b":2}`, `{}`, `the input must have at least 2 keys, got 0`},
		{`{"maxProperties":0}`, `{}`, `{"a":1}`, `the input must have at most 0 keys, got 1`},
		{`{"required":["b","a"]}`, `{"a":1,"b":2}`, `{}`, `a: is required; b: is required`},
		{`{"properties":{"0":{"const":1}}}`, `{"0":1}`, `{"0":2}`, `0: must be 1, got 2`},
		{`{"patternProperties":{"^x":{"const":1}}}`, `{"y":2}`, `{"x":2}`, `x: must be 1, got 2`},
		{`{"additionalProperties":false}`, `{}`, `{"a":1}`, `a: unknown key; leave it out`},
		{`{"unevaluatedProperties":false}`, `{}`, `{"a":1}`, `a: is not allowed; leave it out`},
		{`{"propertyNames":{"maxLength":1}}`, `{"a":1}`, `{"ab":1}`, `ab: is not an allowed key`},
		{`{"dependentRequired":{"a":["b"]}}`, `{}`, `{"a":1}`, `b: is required when a is given`},
		{`{` + draft7 + `,"dependencies":{"a":["b"]}}`, `{}`, `{"a":1}`, `b: is required when a is given`},
		{`{"dependentSchemas":{"a":{"required":["b"]}}}`, `{}`, `{"a":1}`, `b: is required`},

		{`{"not":{"const":1}}`, `2`, `1`, `the input must not fit what its schema has under "not", got 1`},
		{`{"if":{"minimum":5},"then":{"maximum":6}}`, `6`, `7`, `the input must be at most 6, got 7`},
		{`{"if":{"minimum":5},"else":{"maximum":1}}`, `6`, `2`, `the input must be at most 1, got 2`},
		{`{"allOf":[{"minimum":1},{"maximum":2}]}`, `2`, `3`, `the input must be at most 2, got 3`},
		{`{"$ref":"#/$defs/a","$defs":{"a":{"const":1}}}`, `1`, `2`, `the input must be 1, got 2`},
		{`{"anyOf":[{"const":1},{"const":2}]}`, `2`, `3`,
			`the input fits none of the alternatives: (must be 1, got 3), (must be 2, got 3)`},
		{`{"items":{"oneOf":[{"required":["a"]},{"required":["b"]}]}}`, `[{"a":1}]`, `[{}]`,
			`[0]: fits none of the alternatives: (a is required), (b is required)`},
		{`{"oneOf":[{"minimum":1},{"minimum":2}]}`, `1`, `2`,
			`the input fits more than one of the alternatives in its schema; send the keys of just one`},

		{`{}`, `1`, `{`, `the input is not valid JSON`},
	} {
		t.Run(test.schema, func(t *testing.T) {
			wantEqual(t, fitting(t, test.schema, test.good), "")
			wantEqual(t, fitting(t, test.schema, test.bad), test.want)
		})
	}
}

func TestTheSameTwentyIssuesWin(t *testing.T) {
	var members, want []string
	for key := 10; key < 60; key++ {
		members = append(members, fmt.Sprintf(`"%d":1`, key))
		want = append(want, fmt.Sprintf("%d: must be null, got 1", key))
	}
	got := fitting(t, `{"additionalProperties":{"type":"null"}}`, "{"+strings.Join(members, ",")+"}")
	wantEqual(t, got, strings.Join(want[:20], "; "))
}

func TestDecodeRunsTheFullValidatorOnTheCoercedValue(t *testing.T) {
	const schema = `{"type":"object","properties":{"sizes":{"type":"array","items":{"type":"integer","multipleOf":2}}}}`
	type in struct {
		Sizes []int `json:"sizes"`
	}
	d := mustLoad[in](t, setup{schema: schema})

	var got in
	wantEqual(t, d.Decode(t.Context(), []byte(`{"sizes":"4"}`), nil, &got), nil)
	wantEqual(t, fmt.Sprint(got.Sizes), "[4]")

	err := d.Decode(t.Context(), []byte(`{"sizes":[2,"3"]}`), nil, &got)
	wantEqual(t, fmt.Sprint(err), "sizes[1]: must be a multiple of 2, got 3")
}

func TestAdviceLeadsToTheBranchThatWasMeant(t *testing.T) {
	const filter = `{"oneOf":[{"$ref":"#/$defs/group"},{"$ref":"#/$defs/not"},{"$ref":"#/$defs/test"},{"type":"string"}],
		"$defs":{
		"base":{"type":"object","required":["op"],"properties":{"version":{"const":1}}},
		"notTag":{"const":"not"},
		"group":{"$ref":"#/$defs/base","required":["args"],"unevaluatedProperties":false,
			"properties":{"op":{"enum":["and","or"]},"args":{"type":"array","items":{"$ref":"#"}}}},
		"not":{"allOf":[{"$ref":"#/$defs/base"},
			{"required":["arg"],"properties":{"op":{"$ref":"#/$defs/notTag"},"arg":{"$ref":"#"}}}]},
		"test":{"$ref":"#/$defs/base","required":["field"],
			"properties":{"op":{"const":"is"},"field":{"type":"string"},"mode":{"enum":["exact","loose"]}}}}}`
	const byKey = `{"anyOf":[{"type":"null"},
		{"required":["all"],"properties":{"all":{"items":{"$ref":"#"}}}},
		{"required":["size"],"properties":{"size":{"minimum":1}}}]}`
	const alike = `{"anyOf":[{"properties":{"a":{"type":"string"}}},{"properties":{"a":{"type":"null"}}}]}`

	for _, test := range []struct{ schema, input, want string }{
		{filter, `{"op":"and","args":["a",{"op":"not","arg":{"op":"is","field":"b"}}]}`, ``},
		{filter, `{"op":"and","args":["a",{"op":"not","arg":{"op":"is","field":1}}]}`,
			`args[1].arg.field: must be a string, got 1`},
		{filter, `{"op":"or","args":[{"op":"is"},{"op":"not"}]}`, `args[0].field: is required; args[1].arg: is required`},
		{filter, `{"op":"or","args":[{"op":"xor","version":1,"args":[]}]}`,
			`args[0].op: must be one of "and", "or", "not", "is", got "xor"`},
		{filter, `{"op":"is","field":"a","mode":"vague"}`, `mode: must be one of "exact", "loose", got "vague"`},
		{filter, `{"op":"not","args":[],"field":"a"}`, `arg: is required`},
		{filter, `{"op":"or","args":[],"extra":1}`, `extra: is not allowed; leave it out`},
		{filter, `{"args":[]}`, `op: is required`},
		{filter, `{"op":"not","arg":5}`,
			`arg: fits none of the alternatives: (must be an object, got 5), (must be a string, got 5)`},
		{byKey, `{"all":[null,{"all":[{"size":0}]}]}`, `all[1].all[0].size: must be at least 1, got 0`},
		{byKey, `{"all":[{}]}`, `all[0]: fits none of the alternatives: (all is required), (size is required)`},
		{alike, `{"a":1}`, `a: fits none of the alternatives: (must be a string, got 1), (must be null, got 1)`},
	} {
		t.Run(test.input, func(t *testing.T) { wantEqual(t, fitting(t, test.schema, test.input), test.want) })
	}
}

func TestTheOutermostFullCheckCoversThoseInside(t *testing.T) {
	const schema = `{"type":"array","uniqueItems":true,"items":{"$ref":"#"}}`
	d := mustLoad[[]any](t, setup{schema: schema})
	var got []any
	wantEqual(t, d.Decode(t.Context(), []byte(`[[],[[],[[]]]]`), nil, &got), nil)
	err := d.Decode(t.Context(), []byte(`[[],[[[],[]]]]`), nil, &got)
	wantEqual(t, fmt.Sprint(err), "[1][0]: must not have the same value twice, but items 0 and 1 are equal")
}
