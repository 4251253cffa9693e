package schema

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/rules"
	"github.com/mcproc/mcproc/internal/shape"
)

// hookSchema is what the JSONSchema methods in these tests return.
var hookSchema *jsonschema.Schema

func setHookSchema(t *testing.T, text string) {
	t.Helper()
	hookSchema = &jsonschema.Schema{}
	if err := json.Unmarshal([]byte(text), hookSchema); err != nil {
		t.Fatal(err)
	}
}

type replaced struct{ A bool }

func (replaced) JSONSchema() *jsonschema.Schema { return hookSchema }

func TestAHooksSchemaIsMadePortable(t *testing.T) {
	const loop = `"type":"array","items":{"$ref":"#/$defs/L"}`
	for hook, want := range map[string]string{
		`{"$id":"urn:a","type":"array"}`:                                          `{"type":"array","items":{}}`,
		`{"properties":{"A":true}}`:                                               `{"properties":{"A":{}}}`,
		`{"title":"T","default":"a","anyOf":[{"type":"string"},{"type":"null"}]}`: `{"title":"T","default":"a","type":"string"}`,
		`{"$ref":"#/$defs/S","description":"D","$defs":{"S":{"type":"string"}}}`:  `{"type":"string","description":"D"}`,
		`{"$ref":"#/$defs/L","$defs":{"L":{` + loop + `}}}`:                       `{` + loop + `,"$defs":{"L":{` + loop + `}}}`,
	} {
		setHookSchema(t, hook)
		wantJSON(t, hook, document(t, inputOf(t, reflect.TypeFor[replaced]())), want)
	}
}

func TestATagDoesNotChangeAHooksOwnSchema(t *testing.T) {
	setHookSchema(t, `{"type":"string","enum":["a"]}`)
	wantJSON(t, "with an enum", propertyV(t, inputOf(t, field[replaced](`jsonschema:"enum=b"`))), `{"type":"string","enum":["b"]}`)
	wantJSON(t, "afterwards", propertyV(t, inputOf(t, field[replaced](``))), `{"type":"string","enum":["a"]}`)
}

func TestAnInheritedHookDescribesOnlyAPart(t *testing.T) {
	type whole struct{ replaced }
	setHookSchema(t, `{"type":"string"}`)
	wantJSON(t, "whole", document(t, inputOf(t, reflect.TypeFor[whole]())),
		`{"type":"object","properties":{"A":{"type":"boolean"}},"required":["A"]}`)
}

func TestAHookWhoseSchemaContainsItselfIsAnError(t *testing.T) {
	hookSchema = &jsonschema.Schema{}
	hookSchema.Not = hookSchema
	wantError(t, errors.Join(inputOf(t, field[replaced](``)).Errors...), "contains itself; use $ref")
}

func TestAPlainOutputTakesOnlyProseFromItsHook(t *testing.T) {
	setHookSchema(t, `{"type":"string","title":"T","properties":{"A":{"description":"D","const":true}}}`)
	wantJSON(t, "replaced", document(t, outputOf(t, reflect.TypeFor[replaced]())),
		`{"type":"object","title":"T","properties":{"A":{"type":"boolean","description":"D"}},"required":["A"]}`)
}

// zeroJSON is what a marshaling writes.
var zeroJSON string

type marshaling struct{ replaced }

func (marshaling) MarshalJSON() ([]byte, error) { return []byte(zeroJSON), nil }

func TestAMarshalersHookIsLoosenedToFitItsOutput(t *testing.T) {
	const textOrNull = `{"anyOf":[{"type":"string"},{"type":"null"}]}`
	for _, test := range []struct{ hook, zero, want string }{
		{`{"type":"string","minLength":1}`, `""`, `{"type":"string"}`},
		{`{"type":"string"}`, `null`, textOrNull},
		{`{"type":"string","title":"T"}`, `0`, `{"title":"T"}`},
		{`{"type":"string"}`, `not JSON`, `{"type":"string"}`},
		{`{"type":"array","items":{"type":"string"}}`, `[]`, `{"type":"array","items":` + textOrNull + `}`},
		{`{"properties":{"a":{"type":"string"}},"required":["a"]}`, `{}`, `{"properties":{"a":` + textOrNull + `}}`},
	} {
		setHookSchema(t, test.hook)
		zeroJSON = test.zero
		wantJSON(t, test, document(t, outputOf(t, reflect.TypeFor[marshaling]())), test.want)
	}
}

type (
	stamp      struct{ Seconds int }
	withAlias  struct{}
	aliasOfOne struct{ At stamp }
)

func (withAlias) JSONSchemaAlias() any { return aliasOfOne{} }

func TestAnAliasKeepsTheConversions(t *testing.T) {
	wire := map[reflect.Type]reflect.Type{reflect.TypeFor[stamp](): reflect.TypeFor[string]()}
	s := shapeOf(t, reflect.TypeFor[withAlias](), shape.Options{Input: true, Wire: wire})
	wantJSON(t, "alias", document(t, Input(s, rules.NewChecker(nil), true)),
		`{"type":"object","properties":{"At":{"type":"string"}},"required":["At"]}`)
}

func TestATypeThatIsItsOwnWireIsNoCycle(t *testing.T) {
	wire := map[reflect.Type]reflect.Type{reflect.TypeFor[*stamp](): reflect.TypeFor[stamp]()}
	s := shapeOf(t, field[stamp](``), shape.Options{Input: true, Wire: wire})
	wantJSON(t, "redacted copy", propertyV(t, Input(s, rules.NewChecker(nil), true)),
		`{"type":"object","properties":{"Seconds":{"type":"integer"}},"required":["Seconds"]}`)
}
