package schemacheck_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

type object = map[string]any

// generator draws schemas and values from so few names and numbers that they often meet.
type generator struct {
	*rand.Rand
	draft int
}

var drafts = map[int]string{
	7:    "http://json-schema.org/draft-07/schema#",
	2019: "https://json-schema.org/draft/2019-09/schema",
	2020: "https://json-schema.org/draft/2020-12/schema",
}

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) key() string { return pick(g, "a", "b", "ab", "é\n") }

func (g generator) number() json.Number {
	return pick[json.Number](g, "0", "-0", "1", "1.0", "-1", "2", "20e-1", "1.5", "0.15e1", "1e2", "9007199254740993")
}

func (g generator) value(depth int) any {
	switch n := g.IntN(10); {
	case depth > 0 && n < 4:
		members := object{}
		for range g.IntN(4) {
			members[g.key()] = g.value(depth - 1)
		}
		return members
	case depth > 0 && n < 7:
		items := make([]any, g.IntN(4))
		for i := range items {
			items[i] = g.value(depth - 1)
		}
		return items
	}
	// The long string makes a verdict costly enough to be remembered.
	return pick[any](g, nil, true, false, g.key(), g.key(), g.number(), g.number(), strings.Repeat("a", 5000))
}

func (g generator) document() object {
	root := g.schema(3)
	root["$schema"] = drafts[g.draft]
	root["definitions"] = object{"x": g.schema(2), "y": g.schema(2)}
	return root
}

func (g generator) schema(depth int) object {
	s := object{}
	for range 1 + g.IntN(3) {
		if depth > 0 && g.IntN(4) > 0 {
			g.addApplicator(s, depth-1)
		} else {
			g.addAssertion(s)
		}
	}
	return s
}

func (g generator) subschema(depth int) any {
	if g.IntN(8) == 0 {
		return g.IntN(2) == 0
	}
	return g.schema(depth)
}

func (g generator) addAssertion(s object) {
	switch g.IntN(12) {
	case 0, 1:
		s["type"] = pick[any](g, "object", "array", "string", "integer", "number", []string{"null", "boolean", "object"})
	case 2:
		s["const"] = g.value(1)
	case 3:
		s["enum"] = []any{g.key(), g.number(), []any{g.value(0)}}
	case 4:
		s[pick(g, "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")] = g.number()
		s["multipleOf"] = pick(g, 0.5, 1, 2)
	case 5:
		s[pick(g, "min", "max")+pick(g, "Length", "Items", "Properties")] = g.IntN(3)
	case 6:
		s[pick(g, "pattern", "format")] = pick(g, "^a", "b$", "ipv4")
	case 7:
		s["required"] = []string{g.key()}
	case 8:
		s[pick(g, "dependentRequired", "dependencies")] = object{g.key(): []string{g.key()}}
	case 9:
		s["uniqueItems"] = true
	default:
		s["$ref"] = pick(g, "#", "#/definitions/x", "#/definitions/y")
	}
}

func (g generator) addApplicator(s object, depth int) {
	switch g.IntN(12) {
	case 0, 1, 2:
		s[pick(g, "allOf", "anyOf", "oneOf")] = []any{g.subschema(depth), g.subschema(depth)}
	case 3:
		s["if"] = g.subschema(depth)
		s[pick(g, "then", "else")] = g.subschema(depth)
	case 4, 5:
		keyword := pick(g, "properties", "properties", "patternProperties", "dependentSchemas", "dependencies")
		s[keyword] = object{g.key(): g.subschema(depth), g.key(): g.subschema(depth)}
	case 6:
		if g.draft == 2020 {
			s["prefixItems"] = []any{g.subschema(depth)}
		} else {
			s["items"] = []any{g.subschema(depth)}
			s[pick(g, "additionalItems", "unevaluatedItems")] = g.subschema(depth)
		}
	case 7:
		s["contains"] = g.subschema(depth)
		s[pick(g, "minContains", "maxContains", "minItems")] = g.IntN(3)
	case 8, 9:
		s[pick(g, "unevaluatedItems", "unevaluatedProperties")] = pick(g, false, g.subschema(depth))
	default:
		s[pick(g, "not", "items", "items", "additionalProperties", "propertyNames")] = g.subschema(depth)
	}
}

func encode(t *testing.T, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestVerdictsAgreeWithTheCompilersOwnValidator(t *testing.T) {
	const schemas, valuesEach = 600, 20
	accepted := 0
	for seed := range uint64(schemas) {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 1))}
		g.draft = pick(g, 7, 2019, 2020, 2020)
		document := encode(t, g.document())
		compiled := compile(t, document)
		for range valuesEach {
			data := encode(t, g.value(3))
			parsed, err := jsonschema.UnmarshalJSON(strings.NewReader(data))
			if err != nil {
				t.Fatal(err)
			}
			want := compiled.Validate(parsed)
			got := faultsIn(t, compiled, data)
			if (got == "") != (want == nil) {
				short := strings.ReplaceAll(document+"\n"+data, "aaaaaaaaaa", "")
				t.Fatalf("seed %d: %s\ngot  %s\nwant %.500v", seed, short, got, want)
			}
			if want == nil {
				accepted++
			}
		}
	}
	if share := float64(accepted) / (schemas * valuesEach); share < 0.25 || share > 0.75 {
		t.Errorf("the generator is lopsided: %.2f of the values fit", share)
	}
}
