package schema_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/mcproc/mcproc/fromhttp/internal/schema"
	"github.com/mcproc/mcproc/fromhttp/internal/tree"
)

// write converts the schema under the key S of a YAML document. As an input, it is the argument v.
func write(document string, use schema.Use, isVersion31 bool) (json.RawMessage, error) {
	root, err := tree.Parse([]byte(document))
	if err != nil {
		return nil, err
	}
	converter := schema.NewConverter(root, isVersion31)
	s, err := converter.Convert(root.Get("S"), use)
	if err != nil {
		return nil, err
	}
	if use == schema.ForOutput {
		return converter.Output(s)
	}
	written, _, err := converter.Input([]schema.Property{{Name: "v", Schema: s}})
	return written, err
}

// wantSchema compares a result with YAML, in which the order of keys counts.
func wantSchema(t *testing.T, got json.RawMessage, err error, want string) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := tree.Parse([]byte(want))
	if err != nil {
		t.Fatal(err)
	}
	wantJSON, _ := parsed.AppendJSON(nil, 1<<20)
	if string(got) != string(wantJSON) {
		t.Errorf("got  %s\nwant %s", got, wantJSON)
	}
}

const closed = "additionalProperties: false"

func input(v string) string { return "{type: object, properties: {v: " + v + "}, " + closed + "}" }

func TestPortableForm(t *testing.T) {
	const textOrNull = `{anyOf: [{type: string}, {type: "null"}]}`
	const file = `{type: string, contentEncoding: base64, description: "The bytes, in base64."}`
	for _, tt := range []struct{ name, schema, want string }{
		{"nullable in 2.0", `{type: string, x-nullable: true}`, textOrNull},
		{"nullable in 3.0", `{type: string, nullable: true}`, textOrNull},
		{"nullable in 3.1", `{type: [string, "null"]}`, textOrNull},
		{"nullable by a union", `{oneOf: [{type: "null"}, {type: string}]}`, textOrNull},
		{"a nullable enum", `{enum: [a, null]}`, `{anyOf: [{type: string, enum: [a]}, {type: "null"}]}`},
		{"type file", `{type: file}`, file},
		{"format binary", `{type: string, format: binary, maxLength: 3}`, file},
		{
			"boolean exclusive bounds",
			`{type: number, minimum: 0, exclusiveMinimum: true, maximum: 9, exclusiveMaximum: false}`,
			`{type: number, exclusiveMinimum: 0, maximum: 9}`,
		},
		{"an exclusive flag with no bound", `{type: number, exclusiveMinimum: true}`, `{type: number}`},
		{
			"allOf keeps the strictest",
			`{allOf: [{type: number, minimum: 1, maximum: 5}, {type: integer, minimum: 2, exclusiveMaximum: 5}]}`,
			`{type: integer, minimum: 2, exclusiveMaximum: 5}`,
		},
		{
			"allOf joins keys",
			`{allOf: [{properties: {a: {type: string}}, ` + closed + `},
			  {properties: {a: {minLength: 1}, b: {type: boolean}}, required: [a]}]}`,
			`{type: object, properties: {a: {type: string, minLength: 1}, b: {type: boolean}}, required: [a], ` + closed + `}`,
		},
		{
			"a read-only key is not offered",
			`{properties: {id: {type: integer, readOnly: true}, a: {type: string}}, required: [id, a]}`,
			`{type: object, properties: {a: {type: string}}, required: [a], ` + closed + `}`,
		},
		{"an object with no keys is open", `{type: object}`, `{type: object}`},
		{"a map", `{additionalProperties: {type: integer}}`, `{type: object, additionalProperties: {type: integer}}`},
		{
			"an object that says so is open",
			`{properties: {a: {type: string}}, additionalProperties: true}`, `{type: object, properties: {a: {type: string}}}`,
		},
		{"a default", `{type: integer, default: 5, description: Size}`, `{type: integer, description: "Size. Default: 5."}`},
		{"oneOf", `{oneOf: [{type: string}, {type: integer}]}`, `{anyOf: [{type: string}, {type: integer}]}`},
		{"several types", `{type: [string, integer]}`, `{anyOf: [{type: string}, {type: integer}]}`},
		{
			"a union of constants",
			`{oneOf: [{const: 1, title: Low}, {const: 2, title: High}]}`,
			`{type: integer, enum: [1, 2], description: "1: Low; 2: High."}`,
		},
		{"members of another type", `{type: string, enum: [1, true, "1"]}`, `{type: string, enum: ["1", "true"]}`},
		{"a list has items", `{type: array}`, `{type: array, items: {}}`},
		{"a lookahead", `{type: string, pattern: "(?!a)"}`, "{type: string, description: 'Must match the pattern `(?!a)`.'}"},
		{"a fraction", `{type: number, multipleOf: 0.01}`, `{type: number, description: Must be a multiple of 0.01.}`},
		{"not", `{type: string, not: {const: a}}`, `{type: string, description: 'Must not fit {"const":"a"}.'}`},
		{
			"a reference to itself takes any value",
			`{$ref: "#/S"}`,
			`{anyOf: [{type: string}, {type: number}, {type: boolean}, {type: object}, {type: array, items: {}}]}`,
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			got, err := write("S: "+strings.ReplaceAll(tt.schema, "\t", " "), schema.ForJSON, false)
			wantSchema(t, got, err, input(tt.want))
		})
	}
}

func TestKeywordsBesideAReferenceCountFromVersion31(t *testing.T) {
	const document = "S: {$ref: '#/T', maxLength: 3, description: Here}\nT: {type: string, description: There}"
	got, err := write(document, schema.ForJSON, false)
	wantSchema(t, got, err, input(`{type: string, description: Here}`))
	got, err = write(document, schema.ForJSON, true)
	wantSchema(t, got, err, input(`{type: string, maxLength: 3, description: Here}`))
}

func TestTextCannotCarryNull(t *testing.T) {
	got, err := write("S: {type: string, nullable: true}", schema.ForText, false)
	wantSchema(t, got, err, input(`{type: string}`))
}

func TestASchemaThatContainsItself(t *testing.T) {
	got, err := write("S: {$ref: '#/Node'}\nNode: {properties: {next: {$ref: '#/Node'}}}", schema.ForJSON, false)
	wantSchema(t, got, err, `{type: object, properties: {v: {$ref: "#/$defs/Node"}}, `+closed+`,
		$defs: {Node: {type: object, properties: {next: {$ref: "#/$defs/Node"}}, `+closed+`}}}`)
}

func TestInheritanceLoop(t *testing.T) {
	const pets = `
Pet: {properties: {name: {type: string}}, oneOf: [{$ref: "#/Cat"}, {$ref: "#/Dog"}]}
Cat: {allOf: [{$ref: "#/Pet"}, {properties: {lives: {type: integer}}}]}
Dog: {allOf: [{$ref: "#/Pet"}, {properties: {barks: {type: boolean}}}]}
`
	const cat = `{type: object, properties: {name: {type: string}, lives: {type: integer}}, ` + closed + `}`
	const dog = `{type: object, properties: {name: {type: string}, barks: {type: boolean}}, ` + closed + `}`
	got, err := write(pets+"S: {$ref: '#/Pet'}", schema.ForJSON, false)
	wantSchema(t, got, err, input("{anyOf: ["+cat+", "+dog+"]}"))
	got, err = write(pets+"S: {$ref: '#/Cat'}", schema.ForJSON, false)
	wantSchema(t, got, err, input(cat))
}

func TestMergePatchRequiresNothingButInLists(t *testing.T) {
	const item = `{type: object, properties: {a: {type: string}}, required: [a], ` + closed + `}`
	got, err := write("S: {properties: {list: {items: "+item+"}}, required: [list]}", schema.ForMergePatch, false)
	wantSchema(t, got, err, input(
		`{type: object, properties: {list: {anyOf: [{type: array, items: `+item+`}, {type: "null"}]}}, `+closed+`}`))
}

func TestOutputIsShapeOnly(t *testing.T) {
	got, err := write(`S: {required: [id], `+closed+`, properties: {
  id: {type: string, readOnly: true, enum: [a], maxLength: 1, default: a}, secret: {writeOnly: true}}}`,
		schema.ForOutput, false)
	wantSchema(t, got, err, `{type: object, properties: {id: {anyOf: [{type: string}, {type: "null"}]}}}`)
}

// chain returns a document in which each level refers to the next, written as NEXT.
func chain(levels int, level string) string {
	var document strings.Builder
	document.WriteString("S: {$ref: '#/L0'}\n")
	for i := range levels {
		next := fmt.Sprintf("{$ref: '#/L%d'}", i+1)
		fmt.Fprintf(&document, "L%d: %s\n", i, strings.ReplaceAll(level, "NEXT", next))
	}
	fmt.Fprintf(&document, "L%d: {type: string}\n", levels)
	return document.String()
}

func TestReferencesThatDoubleStayBounded(t *testing.T) {
	for name, level := range map[string]string{
		"keys":              "{properties: {a: NEXT, b: NEXT}}",
		"allOf":             "{allOf: [NEXT, NEXT]}",
		"oneOf":             "{oneOf: [NEXT, NEXT]}",
		"tuples":            "{prefixItems: [NEXT, NEXT], maxItems: 2}",
		"unions that cross": "{allOf: [NEXT], oneOf: [{minLength: 1}, {maxLength: 9}]}",
	} {
		t.Run(name, func(t *testing.T) {
			got, err := write(chain(60, level), schema.ForJSON, true)
			if err != nil || !json.Valid(got) || len(got) > 256<<10 {
				t.Errorf("got %d bytes and the error %v", len(got), err)
			}
		})
	}
}

func TestABrokenSchemaSaysWhere(t *testing.T) {
	for document, want := range map[string]string{
		"S: {properties: {a/b: {$ref: pet.yaml}}}": `at #/S/properties/a~1b: $ref "pet.yaml" is outside the document`,
		"S: {items: {$ref: '#/Pet'}}":              `at #/S/items: $ref "#/Pet" names nothing`,
		"S: {allOf: [{}, string]}":                 "at #/S/allOf/1: a schema must be an object",
		chain(schema.MaxParts, "NEXT"):             "limit of 256 schemas",
	} {
		if _, err := write(document, schema.ForJSON, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}
