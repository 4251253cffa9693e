package mcproc_test

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc"
)

// handWrittenCases are pairs of a schema and an input.
var handWrittenCases = [][2]string{
	{filterSchema, nestedFilter(2, `"x"`)},
	{filterSchema, nestedFilter(2, `{"op":"xor"}`)},
	{`{"type":"array","uniqueItems":true,"items":{"$ref":"#"}}`, `[[],[[]]]`},
	{`{"anyOf":[{"$ref":"#"},{"type":"null"},{"enum":[1,[1.0],{"a":"b"}]}]}`, `[1]`},
	{`{"anyOf":[{"type":"null"},{"type":"integer","minimum":1,"multipleOf":2}]}`, `"4"`},
	{`{"prefixItems":[{"const":1}],"contains":{"maximum":2.5},"maxContains":2,"unevaluatedItems":false}`, `[1,2e0]`},
	{`{"if":{"required":["a"]},"then":{"properties":{"a":{"pattern":"^x"}}},"else":{"not":{"minProperties":1}},
		"unevaluatedProperties":{"type":"boolean"}}`, `{"a":"x","b":true}`},
	{`{"patternProperties":{"^a":{"maxLength":1}},"additionalProperties":false,"propertyNames":{"minLength":1},
		"dependentRequired":{"a":["ab"]},"dependentSchemas":{"ab":{"maxProperties":2}}}`, `{"a":"é","ab":1}`},
	{`{"properties":{"a":{"type":"integer","default":3},"b":{"enum":["x","y"]}},"required":["b"]}`, `{"b":"x"}`},
	{`{"$schema":"http://json-schema.org/draft-07/schema#","items":[{"format":"date"}],"additionalItems":false}`,
		`["2026-03-01"]`},
	{`{"$dynamicAnchor":"n","allOf":[{"items":{"$dynamicRef":"#n"}},{"maxItems":1}]}`, `[[1,2]]`},
}

// pastTheLimits matches numbers that we may refuse, and that the oracle is slow on.
var pastTheLimits = regexp.MustCompile(`[0-9][eE][+-]?[0-9]{3}|[0-9]{100}`)

// FuzzHandWrittenSchemas checks that no schema and no input cause a panic or an
// internal error, and that the verdict is that of santhosh-tekuri/jsonschema.
func FuzzHandWrittenSchemas(f *testing.F) {
	for _, test := range handWrittenCases {
		f.Add([]byte(test[0]), []byte(test[1]))
	}
	f.Fuzz(func(t *testing.T, document, input []byte) {
		if pastTheLimits.Match(document) {
			return
		}
		endpoints, err := mcproc.Endpoints(t.Context(), mcproc.Group(mcproc.Router{
			"lenient": taking[json.RawMessage](mcproc.Schema{Input: document}),
			"output":  returning(json.RawMessage(input), mcproc.Schema{Output: document}),
			"strict":  taking[json.RawMessage](mcproc.Schema{Input: document}, mcproc.Validation{Strict: new(true)}),
		}, mcproc.LogTo(quiet)))
		must(t, err)
		lenient, output, strict := endpoints[0], endpoints[1], endpoints[2]
		schemas, err := strict.Schemas()
		if err != nil || len(document) == 0 {
			return
		}
		takenStrictly := acceptsOrAdvises(t, strict, input)
		if _, err := lenient.Schemas(); err == nil {
			acceptsOrAdvises(t, lenient, input)
		}
		if !oracleCanJudge(document, input) {
			return
		}

		verdict := fits(schemas.Input, string(input))
		sent := output.Invoke(t.Context(), mcproc.Call{})
		if (sent == nil) != (verdict == nil) {
			t.Fatalf("as an output: %v\nthe oracle: %v", sent, verdict)
		}
		// A default changes the value, and null may stand for no input.
		isCheckedAsSent := !bytes.Contains(schemas.Input, []byte(`"default"`)) && string(bytes.TrimSpace(input)) != "null"
		if isCheckedAsSent && takenStrictly != (verdict == nil) {
			t.Fatalf("taken as an input: %v\nthe oracle: %v", takenStrictly, verdict)
		}
	})
}

// acceptsOrAdvises reports whether e takes input, and fails on any refusal but advice.
func acceptsOrAdvises(t *testing.T, e *mcproc.Endpoint, input []byte) bool {
	t.Helper()
	err := e.Invoke(t.Context(), mcproc.Call{Input: input})
	if err == nil {
		return true
	}
	public := e.PublicError(err)
	issues := strings.Count(encode(public.Data), `{"path":`)
	if public.Code != mcproc.CodeBadRequest || issues < 1 || issues > 20 {
		t.Fatalf("got %v with %d issues", err, issues)
	}
	return false
}

// oracleCanJudge reports whether input is strict JSON, and shallow enough for a
// validator whose cost doubles with each level.
func oracleCanJudge(document, input []byte) bool {
	const mostNested = 7
	nested := bytes.Count(input, []byte("[")) + bytes.Count(input, []byte("{"))
	isCheap := nested <= mostNested && len(document) < 1000 && !pastTheLimits.Match(input)
	return isCheap && jsontext.Value(input).IsValid()
}
