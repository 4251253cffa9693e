package schema

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/invopop/jsonschema"
)

// This fails if invopop gains a field that marshal writes in another way.
func TestMarshalWritesEveryKeywordAsInvopopDoes(t *testing.T) {
	leaf := &jsonschema.Schema{Type: "string"}
	properties := jsonschema.NewProperties()
	properties.Set("z", leaf)
	properties.Set("a", jsonschema.FalseSchema)
	samples := []any{
		"a \"text\"", jsonschema.ID("urn:a"), true, json.Number("1.50"), new(uint64(0)), []string{"b", "a"}, []any{1, nil},
		leaf, []*jsonschema.Schema{leaf, jsonschema.TrueSchema}, properties,
		map[string]*jsonschema.Schema{"b": leaf, "a": leaf}, map[string][]string{"a": {"b"}}, map[string]any{"x-b": 1, "x-a": leaf},
	}
	full := &jsonschema.Schema{}
	for field, value := range reflect.ValueOf(full).Elem().Fields() {
		for _, sample := range samples {
			if field.IsExported() && reflect.TypeOf(sample).AssignableTo(field.Type) {
				value.Set(reflect.ValueOf(sample))
			}
		}
		if field.IsExported() && value.IsZero() {
			t.Errorf("no sample fits %s", field.Name)
		}
	}

	want, _ := json.Marshal(full)
	if got, err := marshal(full); string(got) != string(want) || err != nil {
		t.Errorf("got  %s, %v\nwant %s", got, err, want)
	}
}

func TestMarshalMendsWhatInvopopWrites(t *testing.T) {
	got, err := marshal(&jsonschema.Schema{Items: &jsonschema.Schema{}, AnyOf: []*jsonschema.Schema{nil}, Title: "<b>", Default: "&"})
	if want := `{"anyOf":[{}],"items":{},"title":"<b>","default":"&"}`; string(got) != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
	_, err = marshal(&jsonschema.Schema{Title: "a", Extras: map[string]any{"title": "b"}})
	wantError(t, err, "duplicate")
}
