package mcproc_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc"
)

type postalAddress struct {
	Street  string `json:"street,omitempty" validate:"max=5"`
	Country string `json:"country" jsonschema:"default=FR"`
}

// repeating returns a struct with count optional fields of one type: f0, f1 and so on.
func repeating(t reflect.Type, count int) reflect.Type {
	var fields []reflect.StructField
	for i := range count {
		tag := fmt.Sprintf(`json:"f%d,omitzero" jsonschema:"Field %d"`, i, i)
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: t, Tag: reflect.StructTag(tag)})
	}
	return reflect.StructOf(fields)
}

func schemasOf(t *testing.T, p mcproc.Node) (input, output string) {
	t.Helper()
	schemas, err := endpointOf(t, p).Schemas()
	must(t, err)
	return string(schemas.Input), string(schemas.Output)
}

func TestALargeSchemaStatesARepeatedTypeOnce(t *testing.T) {
	address := reflect.TypeFor[*postalAddress]()
	for _, test := range []struct{ fields, inInput, inOutput int }{{10, 10, 10}, {60, 60, 1}, {120, 1, 1}} {
		input, output := schemasOf(t, mcproc.EchoOf(repeating(address, test.fields), nil))
		wantEqual(t, strings.Count(input, `"street":`), test.inInput)
		wantEqual(t, strings.Count(output, `"street":`), test.inOutput)
		wantContains(t, input, `"Field 9"`)
	}
}

func TestASharedTypeIsCheckedAndCoercedAsInline(t *testing.T) {
	var log logs
	p := mcproc.EchoOf(repeating(reflect.TypeFor[*postalAddress](), 120), nil, mcproc.Validation{Output: new(true)})
	session := serve(t, modern, mcproc.Router{"p": p}, &mcproc.RegistrarOptions{Logger: log.logger()})
	wantEqual(t, outcome(call(t, session, "p", `{"f1":null,"f7":"{\"street\":12}"}`)), `{"f7":{"street":"12","country":"FR"}}`)
	wantContains(t, outcome(call(t, session, "p", `{"f7":{"street":"too long"}}`)), "f7.street: must have at most 5")
	wantEqual(t, strings.Contains(log.String(), "recursive"), false)

	byValue := only(t, modern, mcproc.EchoOf(repeating(reflect.TypeFor[postalAddress](), 120), nil))
	wantEqual(t, strings.Count(outcome(call(t, byValue, "p", `{}`)), "FR"), 120)
}

func TestATypeThatDoublesAtEachLevelStaysSmall(t *testing.T) {
	type leaf struct{ Only postalAddress }
	doubling := reflect.TypeFor[leaf]()
	for range 12 {
		doubling = repeating(reflect.PointerTo(doubling), 2)
	}
	input, output := schemasOf(t, mcproc.EchoOf(doubling, nil))
	wantEqual(t, len(input) < 4<<10 && len(output) < 4<<10, true)
	wantEqual(t, strings.Contains(input, "postalAddress"), false) // it stands once, in a type that is shared
}

type editsItsAddress struct{ Home, Work postalAddress }

func (editsItsAddress) JSONSchemaExtend(s *jsonschema.Schema) {
	s.Properties.Value("Work").Properties.Value("street").Description = "At work"
}

func TestAHookStillSeesInsideALargeSchema(t *testing.T) {
	input, _ := schemasOf(t, mcproc.EchoOf(repeating(reflect.TypeFor[editsItsAddress](), 60), nil))
	wantEqual(t, strings.Count(input, "At work"), 1)
}

func TestAToolThatIsStillLargeIsWarnedOf(t *testing.T) {
	for fields, want := range map[int]bool{100: false, 400: true} {
		var log logs
		p := mcproc.EchoOf(repeating(reflect.TypeFor[string](), fields), nil)
		must(t, newRegistrar(mcproc.Router{"p": p}, &mcproc.RegistrarOptions{Logger: log.logger()}).Load(t.Context()))
		wantEqual(t, strings.Contains(log.String(), "Fields, or drop the output's with Tool.OutputSchema"), want)
	}
}
