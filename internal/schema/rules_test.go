package schema

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"
)

func TestRulesBecomeKeywords(t *testing.T) {
	for goType, want := range map[reflect.Type]string{
		field[int](`validate:"min=1,lte=9"`):                   `{"type":"integer","minimum":1,"maximum":9}`,
		field[int](`validate:"required,gt=0,lt=0x10"`):         `{"type":"integer","minimum":1,"maximum":15}`,
		field[float64](`validate:"gt=0,lt=1"`):                 `{"type":"number","exclusiveMinimum":0,"exclusiveMaximum":1}`,
		field[int8](`validate:"gt=-3,lt=999"`):                 `{"type":"integer","minimum":-2,"maximum":127}`,
		field[uint8](`validate:"min=2,max=999"`):               `{"type":"integer","minimum":2,"maximum":255}`,
		field[float64](`validate:"eq=1.5"`):                    `{"type":"number","minimum":1.5,"maximum":1.5}`,
		field[int](`validate:"oneof=1 01 2 2"`):                `{"type":"integer","enum":[1,2]}`,
		field[int](`validate:"oneof=1 2" jsonschema:"enum=2"`): `{"type":"integer","enum":[2]}`,
		field[string](`validate:"required,lt=3,max=9"`):        `{"type":"string","minLength":1,"maxLength":2}`,
		field[string](`validate:"gt=2,min=1"`):                 `{"type":"string","minLength":3}`,
		field[string](`validate:"eq=5"`):                       `{"type":"string","enum":["5"]}`,
		field[*string](`validate:"required,url"`):              `{"type":"string","format":"uri"}`,
		field[[]any](`validate:"required,len=2,unique"`): `{"type":"array","items":{},
			"minItems":2,"maxItems":2,"uniqueItems":true}`,
		field[[]*int](`validate:"dive,omitempty,min=2"`): `{"type":"array",
			"items":{"anyOf":[{"type":"integer","minimum":2},{"type":"null"}]}}`,
		field[time.Duration](`validate:"min=1us"`): `{"type":"integer","minimum":1000,
			"description":"In nanoseconds, or a string such as \"30s\"."}`,
		field[map[string]int](`validate:"min=1,dive,keys,max=2,endkeys,max=9"`): `{"type":"object","minProperties":1,
			"propertyNames":{"type":"string","maxLength":2},"additionalProperties":{"type":"integer","maximum":9}}`,
	} {
		wantJSON(t, goType, propertyV(t, inputOf(t, goType)), want)
	}
}

func TestRulesWithNoTrueKeywordAreWorded(t *testing.T) {
	for goType, want := range map[reflect.Type]string{
		field[int](`validate:"required,ne=3" jsonschema:"A count"`): `{"type":"integer",
			"description":"A count. Must not be 0. Must be other than 3."}`,
		field[float64](`validate:"max=Inf"`): `{"type":"number","description":"Must be at most Inf."}`,
		field[string](`validate:"uuid4"`):    `{"type":"string","format":"uuid","description":"Must be a version 4 UUID."}`,
		field[[]byte](`validate:"max=3"`): `{"type":"string","contentEncoding":"base64",
			"description":"Must have at most 3 bytes."}`,
		field[[]int](`validate:"dive,omitempty,min=2"`): `{"type":"array",
			"items":{"type":"integer","description":"Must be at least 2."}}`,
		field[int](`validate:"skip_unless=V 1,min=2"`): `{"type":"integer","minimum":2,
			"description":"Is required when v is \"1\"."}`,
		field[[]int](`validate:"omitzero,min=2,max=3"`): `{"type":"array","items":{"type":"integer"},"maxItems":3,
			"description":"Must have at least 2 items."}`,
		field[int](`validate:"omitempty,min=2" jsonschema:"required"`): `{"type":"integer",
			"description":"Must be at least 2."}`,
		field[[]json.Number](`validate:"unique"`): `{"type":"array","items":{"type":"number"},
			"description":"Must not have the same value twice."}`,
		field[int](`validate:"structonly,min=2"`): `{"type":"integer"}`,
		field[int](`validate:"number"`):           `{"type":"integer"}`,
	} {
		wantJSON(t, goType, propertyV(t, inputOf(t, goType)), want)
	}
}
