package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/mcproc/mcproc/internal/rules"
	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/shape"
)

func TestInputsFollowTheirTypes(t *testing.T) {
	for goType, want := range map[reflect.Type]string{
		field[*bool](``):         `{"type":"boolean"}`,
		field[int8](``):          `{"type":"integer","minimum":-128,"maximum":127}`,
		field[uint16](``):        `{"type":"integer","minimum":0,"maximum":65535}`,
		field[uint64](``):        `{"type":"integer","minimum":0}`,
		field[json.Number](``):   `{"type":"number"}`,
		field[any](``):           `{}`,
		field[[]byte](``):        `{"type":"string","contentEncoding":"base64"}`,
		field[time.Time](``):     `{"type":"string","format":"date-time","description":"A time with no zone is UTC."}`,
		field[time.Duration](``): `{"type":"integer","description":"In nanoseconds, or a string such as \"30s\"."}`,
		field[uuid.UUID](``):     `{"type":"string","format":"uuid"}`,
		field[[2]float64](``):    `{"type":"array","items":{"type":"number"},"minItems":2,"maxItems":2}`,
		field[map[uint]any](``): `{"type":"object","additionalProperties":{},
			"propertyNames":{"type":"string","pattern":"^(0|[1-9][0-9]*)$"}}`,
		field[bool](`json:"v,string"`): `{"type":"string","enum":["true","false"]}`,
		field[int](`json:"v,string"`):  `{"type":"string","pattern":"^(0|-?[1-9][0-9]*)$"}`,
	} {
		wantJSON(t, goType, propertyV(t, inputOf(t, goType)), want)
	}
}

type byPointer struct{}

func (*byPointer) MarshalText() ([]byte, error) { return nil, nil }

func TestOutputsSayOnlyWhatIsSent(t *testing.T) {
	const textOrNull = `{"anyOf":[{"type":"string"},{"type":"null"}]}`
	for goType, want := range map[reflect.Type]string{
		field[string](`validate:"email" jsonschema:"title=T,enum=a"`): `{"type":"string","title":"T"}`,

		field[**string](``):             textOrNull,
		field[*any](``):                 `{}`,
		field[int](`json:"v,string"`):   `{"type":"string"}`,
		field[*int](`json:"v,string"`):  textOrNull,
		field[[]byPointer](``):          `{"type":"array","items":{"type":"string"}}`,
		field[map[string]byPointer](``): `{"type":"object","additionalProperties":{}}`,
	} {
		wantJSON(t, goType, propertyV(t, outputOf(t, goType)), want)
	}
}

func TestAConvertedTypeHasTheSchemaOfItsWire(t *testing.T) {
	wire := map[reflect.Type]reflect.Type{reflect.TypeFor[time.Duration](): reflect.TypeFor[string]()}
	s := shapeOf(t, field[time.Duration](`validate:"min=1s"`), shape.Options{Input: true, Wire: wire})
	got := propertyV(t, Input(s, rules.NewChecker(nil), false))
	wantJSON(t, "a duration", got, `{"type":"string","description":"Must be at least 1s."}`)
}

type node struct {
	Next *node `json:"next"`
}

func TestOnlyARecursiveTypeIsDefined(t *testing.T) {
	const body = `"type":"object","properties":{"next":{"$ref":"#/$defs/node"}}`
	result := inputOf(t, reflect.TypeFor[node]())
	wantJSON(t, "node", document(t, result), `{`+body+`,"$defs":{"node":{`+body+`}}}`)
}

func TestTwoSchemasOfOneTypeGetTwoNames(t *testing.T) {
	type both struct {
		Ruled   node
		Unruled node `validate:"-"`
	}
	defs := schemadoc.Parse(schemadoc.Parse(document(t, inputOf(t, reflect.TypeFor[both]()))).Get("$defs"))
	if defs.Get("node") == nil || defs.Get("node2") == nil {
		t.Errorf("got %s", defs.JSON())
	}
}

func TestAHugeSchemaIsRefused(t *testing.T) {
	deep := reflect.TypeFor[int]() // of lists, which are never shared
	for range 100 {
		deep = reflect.SliceOf(deep)
	}
	var fields []reflect.StructField
	for i := range 500 {
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: deep})
	}
	wantError(t, errors.Join(outputOf(t, reflect.StructOf(fields)).Errors...), "over 50000 nodes")
}

func TestWarnings(t *testing.T) {
	for want, goType := range map[string]reflect.Type{
		"is recursive":              reflect.TypeFor[node](),
		`"a b": some clients`:       field[int](`json:"a b"`),
		"on a bool refuses false":   field[bool](`validate:"required"`),
		"has its own UnmarshalJSON": reflect.TypeFor[struct{ json.RawMessage }](),
	} {
		if got := inputOf(t, goType).Warnings; len(got) != 1 || !strings.Contains(got[0].Text, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRequiredKeys(t *testing.T) {
	type ruled struct {
		N int `validate:"min=1"`
	}
	type defaulted struct {
		N int `validate:"min=1" jsonschema:"default=1"`
	}
	type withholding struct {
		ruled `jsonschema:"-"`
		ID    int   `validate:"required" jsonschema:"readOnly"`
		Inner ruled `jsonschema:"-"`
	}
	for goType, want := range map[reflect.Type]bool{
		field[int](``):                                             true,
		field[*int](``):                                            false,
		field[int](`json:"v,omitempty"`):                           false,
		field[int](`jsonschema:"nullable"`):                        false,
		field[int](`validate:"omitempty"`):                         false,
		field[int](`jsonschema:"required,default=1"`):              false,
		field[*int](`jsonschema:"required"`):                       true,
		field[*int](`validate:"min=1"`):                            true,
		field[ruled](`json:"v,omitzero"`):                          true,
		field[ruled](`json:"v,omitzero" validate:"-"`):             false,
		field[defaulted](`json:"v,omitzero"`):                      false,
		field[withholding](`json:"v,omitzero"`):                    false,
		field[struct{ W withholding }](`json:"v,omitzero"`):        false,
		field[[1]withholding](`json:"v,omitzero" validate:"dive"`): false,
	} {
		required := schemadoc.Parse(document(t, inputOf(t, goType))).Required()
		if got := len(required) == 1; got != want {
			t.Errorf("%v: required is not %v", goType, want)
		}
	}
}
