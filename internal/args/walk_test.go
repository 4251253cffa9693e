package args

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const (
	integerSchema = `{"type":"integer"}`
	stringsSchema = `{"type":"array","items":{"type":"string"}}`
)

func TestPlainKeywords(t *testing.T) {
	const nullable = `{"anyOf":[{"type":"integer","multipleOf":2},{"type":"null"}]}`
	runSchemaCases[any](t, setup{strict: true}, []schemaCase{
		{integerSchema, `5.0`, `5`},
		{integerSchema, `5.5`, `the input must be a whole number, got 5.5`},
		{integerSchema, `"5"`, `the input must be an integer, got "5"`},
		{integerSchema, `{}`, `the input must be an integer, got an object`},
		{integerSchema, `[]`, `the input must be an integer, got an array`},
		{integerSchema, ``, `the input is required; send an integer`},
		{`{"type":"integer","enum":[1,2]}`, `3`, `the input must be one of 1, 2, got 3`},
		{`{"enum":[1,"a"]}`, `2`, `the input must be one of 1, "a", got 2`},
		{`{"const":"a"}`, `"A"`, `the input must be "a", got "A"`},

		{`{"minimum":1,"maximum":1}`, `1`, `1`},
		{`{"minimum":1}`, `0`, `the input must be at least 1, got 0`},
		{`{"exclusiveMinimum":1}`, `1`, `the input must be more than 1, got 1`},
		{`{"exclusiveMaximum":1}`, `1`, `the input must be less than 1, got 1`},
		// These two are the same float64.
		{`{"maximum":9007199254740992}`, `9007199254740993`,
			`the input must be at most 9007199254740992, got 9007199254740993`},

		{`{"minLength":2,"maxLength":2}`, `"日"`, `the input must have exactly 2 characters, got 1`},
		{`{"pattern":"^a"}`, `"\u0062"`, `the input must match the pattern ^a, got "b"`},
		{`{"maxItems":1}`, `[1,2]`, `the input must have at most 1 item, got 2`},
		{`{"minProperties":1}`, `{}`, `the input must not be empty`},
		{`{"required":["a"]}`, `{}`, `a: is required; send any JSON value`},
		{`{"propertyNames":{"enum":["a"]}}`, `{"A":1}`, `A: as a key, must be "a", got "A"`},
		{`{"properties":{"a":false}}`, `{"a":[1]}`, `a: is not allowed; leave it out`},
		{`{"properties":{"name":{}},"additionalProperties":false}`, `{"nmae":1}`, `nmae: unknown key; did you mean "name"?`},

		{nullable, `null`, `null`},
		{nullable, `3`, `the input must be a multiple of 2, got 3`},
		{`{"$ref":"#"}`, `1`, `the input is not allowed; leave it out`},
	})
}

func TestCoercion(t *testing.T) {
	runSchemaCases[any](t, setup{}, []schemaCase{
		{integerSchema, `" +007 "`, `7`},
		{integerSchema, `"e5"`, `the input must be an integer, got "e5"`},
		{integerSchema, `" "`, `the input must be an integer, got " "`},
		{integerSchema, `true`, `the input must be an integer, got true`},
		{`{"type":"number"}`, `"-.5"`, `-0.5`},
		{`{"type":"boolean"}`, `"On"`, `true`},
		{`{"type":"boolean"}`, `"FALSE"`, `false`},
		{`{"type":"string"}`, `1.50`, `"1.50"`},
		{`{"type":"string"}`, `true`, `the input must be a string, got true`},
		{`{"enum":["asc","desc"]}`, `" ASC"`, `"asc"`},
		{`{"enum":["ab","AB"]}`, `"Ab"`, `the input must be one of "ab", "AB", got "Ab"`},
		{`{"type":"object"}`, `"{\"a\":1}"`, `{"a":1}`},
		{`{"type":"array"}`, `{"a":1}`, `[{"a":1}]`},
		{stringsSchema, `5`, `["5"]`},
		{stringsSchema, `"[\"a\"]"`, `["a"]`},
		{stringsSchema, `"[draft] notes"`, `["[draft] notes"]`},
		{stringsSchema, `"['a']"`, `the input must be an array of strings, got a string that is not valid JSON: "['a']"`},
	})
	runInputCases(t, mustLoad[time.Time](t, setup{}), []inputCase{
		{`"2026-03-01"`, `"2026-03-01T00:00:00Z"`},
		{`"2026-03-01 10:00+0200"`, `"2026-03-01T10:00:00+02:00"`},
		{`20260301`, `the input must be ` + timeForm + `, got 20260301`},
	})
	runInputCases(t, mustLoad[[]byte](t, setup{}), []inputCase{
		{`1234`, `the input must be a base64 string, got 1234`},
	})
}

func TestSyntaxAndLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	runInputCases(t, mustLoad[any](t, setup{}), []inputCase{
		{`{"a":{"b":1,"b":2}}`, `a.b: appears twice; send each key once`},
		{`1 2`, `the input is not valid JSON: there is text after the value`},
		{"\"\xff\"", `the input is not valid JSON: invalid UTF-8 at byte 1`},
		{nested(128), nested(128)},
		{nested(129), `the input is nested more than 128 levels deep; send a flatter value`},
		{`1e400`, `1e400`},
		{`1e401`, `the input must be a number of at most 1000 characters and an exponent of at most 400, got 1e401`},
	})
}

func TestParams(t *testing.T) {
	type in struct {
		ID     int               `json:"id,omitempty"`
		Sizes  []int             `json:"sizes,omitempty"`
		Labels map[string]string `json:"labels,omitempty"`
	}
	object := mustLoad[in](t, setup{strict: true})
	list := mustLoad[[]int](t, setup{strict: true})
	for _, test := range []struct {
		decoder            *Decoder
		input, query, want string
	}{
		{object, `{"id":1,"sizes":[2]}`, "id=3", `{"id":3,"sizes":[2]}`},
		{object, `{"sizes":"2"}`, "id=3", `sizes: must be an array of integers, got "2"`},
		{object, ``, "sizes[]=3&sizes=1&sizes=2", `{"sizes":[1,2,3]}`},
		{object, ``, "sizes[1]=5&sizes[0]=4", `{"sizes":[4,5]}`},
		{object, ``, "sizes[1]=5", `sizes[0]: must be an integer, got an object`},
		{object, ``, "labels[0]=a&id=1", `{"id":1,"labels":{"0":"a"}}`},
		{object, ``, "id=%FF", `id: is not valid UTF-8`},
		{list, `[9]`, "input=1&input=2", `[1,2]`},
	} {
		t.Run(test.query, func(t *testing.T) { wantEqual(t, pass(t, test.decoder, test.input, test.query), test.want) })
	}
}

func TestParamsThatHaveNoJSONFormAreRefused(t *testing.T) {
	d := mustLoad[[]int](t, setup{})
	for query, want := range map[string]string{
		"input=1&input[0]=2": "is given both as a value and with keys in brackets; send one form",
		"other=1":            `goes under the key "input", and there are no others`,
	} {
		if got := pass(t, d, "", query); !strings.Contains(got, want) {
			t.Errorf("%s gave %s, want %s", query, got, want)
		}
	}
}

func TestAParamInTwoFormsIsOneIssue(t *testing.T) {
	d := mustLoad[struct {
		ID int `json:"id"`
	}](t, setup{})
	wantEqual(t, pass(t, d, "", "id=1&id[a]=2"), "id: is given both as a value and with keys in brackets; send one form")
}

func TestAnAbsentStructGetsItsFieldsDefaults(t *testing.T) {
	type paging struct {
		Limit int `json:"limit" jsonschema:"default=20"`
	}
	type in struct {
		Paging   paging  `json:"paging,omitzero"`
		Optional *paging `json:"optional"`
	}
	wantEqual(t, pass(t, mustLoad[in](t, setup{}), `{}`, ""), `{"paging":{"limit":20}}`)
}

func TestMistakesInASchemaAreFoundAtLoad(t *testing.T) {
	type in struct {
		Size int8 `json:"size" validate:"ne=3"`
	}
	for property, want := range map[string]string{
		`"Size":{}`:                        `call it "size" in the schema`,
		`"size":{"default":0,"minimum":1}`: `its default 0 is refused (the input must be at least 1, got 0)`,
		`"size":{"default":300}`:           `its default 300 is refused`,
		`"size":{"default":3}`:             `it breaks the validate rule "ne=3"`,
	} {
		_, err := load[in](setup{schema: `{"properties":{` + property + `}}`})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gave %v, want %s", property, err, want)
		}
	}
}

func TestDecodeNamesValuesThatTheGoTypeRefuses(t *testing.T) {
	type in struct {
		Sizes []int8            `json:"sizes"`
		Names map[uint8]float32 `json:"names"`
		Data  []byte            `json:"data"`
	}
	d := mustLoad[in](t, setup{schema: `{"type":"object"}`})
	for input, want := range map[string]string{
		`{"other":1,"sizes":[1,300]}`: `sizes[1]: must be an integer from -128 to 127, got 300`,
		`{"names":{"300":1}}`:         `names.300: as a key, must be an integer from 0 to 255, got "300"`,
		`{"names":{"1":1e39}}`:        `names.1: must be a number from -3.4e38 to 3.4e38, got 1e39`,
		`{"data":"?"}`:                `data: must be a base64 string, got "?"`,
	} {
		wantEqual(t, fmt.Sprint(d.Decode(t.Context(), []byte(input), nil, new(in))), want)
	}
}

func TestUnwrapTakesOnlyTheWrapperKey(t *testing.T) {
	d := mustLoad[[]int](t, setup{})
	input, err := d.Unwrap([]byte(`{"input":[1]}`))
	wantEqual(t, err, nil)
	wantEqual(t, string(input), `[1]`)

	_, err = d.Unwrap([]byte(`{"inptu":[1]}`))
	wantEqual(t, fmt.Sprint(err), `inptu: unknown key; did you mean "input"?`)
}

func TestChoicesLeaveOutWithheldKeys(t *testing.T) {
	const schema = `{"type":"object","properties":{"admin":{"type":"boolean"},"name":{"enum":["a","b"]}}}`
	d := mustLoad[account](t, setup{schema: schema})
	wantEqual(t, fmt.Sprint(d.Choices("name")), "[a b]")
	wantEqual(t, len(d.Choices("admin")), 0)
}
