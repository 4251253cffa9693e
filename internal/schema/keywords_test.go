package schema

import (
	"errors"
	"reflect"
	"testing"
)

func TestKeywords(t *testing.T) {
	for goType, want := range map[reflect.Type]string{
		field[string](`jsonschema:"deprecated,writeOnly"`):         `{"type":"string","deprecated":true,"writeOnly":true}`,
		field[string](`jsonschema:"A code,pattern=^a{1,3}$"`):      `{"type":"string","description":"A code","pattern":"^a{1,3}$"}`,
		field[string](`jsonschema:"default=1,example=2"`):          `{"type":"string","default":"1","examples":["2"]}`,
		field[string](`jsonschema:"minimum=0,type=number"`):        `{"type":"number","minimum":0}`,
		field[int](`jsonschema:"enum=1,enum=2,example=x"`):         `{"type":"integer","enum":[1,2],"examples":["x"]}`,
		field[int](`jsonschema_extras:"maximum=5,x-unit=km"`):      `{"type":"integer","maximum":5,"x-unit":"km"}`,
		field[any](`jsonschema:"minimum=1,default=x"`):             `{"minimum":1,"default":"x"}`,
		field[any](`jsonschema:"oneof_type=string;integer"`):       `{"oneOf":[{"type":"string"},{"type":"integer"}]}`,
		field[[]int](`jsonschema:"default=1,default=2"`):           `{"type":"array","items":{"type":"integer"},"default":[1,2]}`,
		field[[]int](`jsonschema:"default=[1],uniqueItems=false"`): `{"type":"array","items":{"type":"integer"},"default":[1]}`,
		field[[]string](`jsonschema:"format=date,uniqueItems"`): `{"type":"array","uniqueItems":true,
			"items":{"type":"string","format":"date"}}`,
	} {
		wantJSON(t, goType, propertyV(t, inputOf(t, goType)), want)
	}
}

func TestKeysAreRequiredInGroups(t *testing.T) {
	type lookup struct {
		A *bool `jsonschema:"oneof_required=pair"`
		B *bool `jsonschema:"oneof_required=pair"`
		C *bool `jsonschema:"oneof_required=single,anyof_required=any"`
	}
	wantJSON(t, "lookup", document(t, inputOf(t, reflect.TypeFor[lookup]())), `{"type":"object",
		"properties":{"A":{"type":"boolean"},"B":{"type":"boolean"},"C":{"type":"boolean"}},
		"oneOf":[{"title":"pair","required":["A","B"]},{"title":"single","required":["C"]}],
		"anyOf":[{"title":"any","required":["C"]}]}`)
}

func TestFaultyTagsAreErrors(t *testing.T) {
	for want, goType := range map[string]reflect.Type{
		`unknown jsonschema keyword "minimun"`:            field[int](`jsonschema:"minimun=1"`),
		`unknown jsonschema keyword "readonly"`:           field[int](`jsonschema:"required,readonly"`),
		`unknown jsonschema keyword "bogus"`:              field[int](`jsonschema:"readOnly,bogus=1"`),
		`"minLength=1": it does not apply`:                field[int](`jsonschema:"minLength=1"`),
		`"default=abc": the value is not of type integer`: field[int](`jsonschema:"default=abc"`),
		`"enum=true": the value is not of type integer`:   field[int](`jsonschema:"enum=true"`),
		`"pattern=(": error parsing regexp`:               field[string](`jsonschema:"pattern=("`),
		`no value in common`:                              field[string](`jsonschema:"enum=a" validate:"oneof=b"`),
	} {
		wantError(t, errors.Join(inputOf(t, goType).Errors...), want)
	}
}
