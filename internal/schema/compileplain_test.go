package schema

import (
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

type members = map[string]any

// schemaDrawer makes parsed documents. A few of their keywords have a value of any kind.
type schemaDrawer struct{ *rand.Rand }

func (d schemaDrawer) pick(choices ...any) any { return choices[d.IntN(len(choices))] }

func (d schemaDrawer) oddValue() any {
	return d.pick(nil, true, "", "int", "(", "#/$defs/none", "#/$defs/a~1b", "#/$defs/a/b", "#/properties/a",
		json.Number("-1"), json.Number("1.5"), json.Number("2.0"), json.Number("1e2"), json.Number("99999999999999999999"),
		[]any{}, []any{"string", "string"}, []any{"a", true}, members{}, members{"a": "b"})
}

func (d schemaDrawer) schema(depth int) any {
	if depth == 0 {
		return d.pick(true, false, members{}, members{"type": "string"})
	}
	inner := func() any { return d.schema(depth - 1) }
	constant := func(choices ...any) func() any { return func() any { return d.pick(choices...) } }
	kinds := []struct {
		keywords []any
		value    func() any
	}{
		{[]any{"type"}, constant("object", "integer", []any{"null", "array"})},
		{[]any{"properties"}, func() any { return members{"a": inner(), "b/~": inner()} }},
		{[]any{"items", "additionalProperties", "propertyNames"}, inner},
		{[]any{"anyOf"}, func() any { return []any{inner(), inner()} }},
		{[]any{"required", "enum", "examples"}, constant([]any{"a", "b"}, []any{})},
		{[]any{"const", "default", "x-mine"}, d.oddValue},
		{[]any{"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"}, constant(json.Number("-0.25"), json.Number("7"))},
		{[]any{"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"}, constant(json.Number("3"))},
		{[]any{"uniqueItems", "deprecated", "readOnly", "writeOnly"}, constant(true, false)},
		{[]any{"title", "description", "format", "contentEncoding", "contentMediaType", "pattern"}, constant("^a+$", "email")},
		{[]any{"$ref"}, constant("#", "#/$defs/Node")},
	}
	s := members{}
	for range 1 + d.IntN(4) {
		kind := kinds[d.IntN(len(kinds))]
		keyword := d.pick(kind.keywords...).(string)
		s[keyword] = kind.value()
		switch d.IntN(30) {
		case 0, 1, 2:
			s[keyword] = d.oddValue()
		case 3:
			s[d.pick("$defs", "$id", "not", "multipleOf").(string)] = d.oddValue()
		}
	}
	return s
}

func TestThePlainCompilerAgreesWithTheGeneralOne(t *testing.T) {
	const documents = 3000
	var compiled, refused int
	for seed := range uint64(documents) {
		d := schemaDrawer{rand.New(rand.NewPCG(seed, 1))}
		document := d.schema(3).(members)
		document["$defs"] = members{"Node": d.schema(1), "a/b": true}

		got := compilePlain(document)
		want, err := compileAny(document)
		if err != nil {
			refused++
		}
		if got == nil {
			continue
		}
		compiled++
		if err == nil {
			err = comparer{}.differ(reflect.ValueOf(got), reflect.ValueOf(want))
		}
		if err != nil {
			text, _ := json.Marshal(document)
			t.Fatalf("seed %d: %s: %v", seed, text, err)
		}
	}
	if compiled < documents/5 || refused < documents/5 {
		t.Errorf("the documents are lopsided: %d are plain, and %d are not valid", compiled, refused)
	}
}

// comparer holds the pairs of schemas that it has met, as references may form a circle.
type comparer map[[2]any]bool

// differ compares the exported fields of two compiled schemas, but for Location.
func (c comparer) differ(got, want reflect.Value) error {
	if got.Kind() == reflect.Pointer && !got.IsNil() && !want.IsNil() {
		pair := [2]any{got.Interface(), want.Interface()}
		if c[pair] {
			return nil
		}
		c[pair] = true
	}
	switch typed := got.Interface().(type) {
	case *jsonschema.Schema:
		if other, ok := want.Interface().(*jsonschema.Schema); ok && typed != nil && other != nil {
			return c.differInFields(reflect.ValueOf(*typed), reflect.ValueOf(*other))
		}
	case *jsonschema.Enum:
		if typed != nil && !want.IsNil() {
			return c.differInFields(got.Elem(), want.Elem())
		}
	case *big.Rat, jsonschema.Regexp:
		got = reflect.ValueOf(fmt.Sprint(got))
		want = reflect.ValueOf(fmt.Sprint(want))
	case []*jsonschema.Schema, map[string]*jsonschema.Schema:
		if got.Len() == want.Len() && got.IsNil() == want.IsNil() {
			return c.differInParts(got, want)
		}
	}
	if !reflect.DeepEqual(got.Interface(), want.Interface()) {
		return fmt.Errorf("got %v, want %v", got, want)
	}
	return nil
}

func (c comparer) differInFields(got, want reflect.Value) error {
	for field, value := range got.Fields() {
		if !field.IsExported() || field.Name == "Location" {
			continue
		}
		if err := c.differ(value, want.FieldByIndex(field.Index)); err != nil {
			return fmt.Errorf("%s: %w", field.Name, err)
		}
	}
	return nil
}

func (c comparer) differInParts(got, want reflect.Value) error {
	for key, part := range got.Seq2() {
		var other reflect.Value
		if want.Kind() == reflect.Map {
			other = want.MapIndex(key)
		} else {
			other = want.Index(int(key.Int()))
		}
		if err := c.differ(part, other); err != nil {
			return fmt.Errorf("%v: %w", key, err)
		}
	}
	return nil
}
