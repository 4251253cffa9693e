package spec_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/mcproc/mcproc/fromhttp/internal/spec"
)

// awkwardSchemas are at the edge of what mcproc.Schema takes.
var awkwardSchemas = []string{
	`{type: integer, minimum: 1e999, maximum: -1e999, enum: [1, 1.0, -0, 0]}`,
	`{type: number, exclusiveMinimum: 1e-999, maximum: 1.7976931348623157e308, multipleOf: 2}`,
	`{type: number, enum: [1e999, 0.10, 0.1]}`,
	`{type: integer, minimum: 5, maximum: 1}`,
	`{type: string, pattern: '^\p{L}(?i)\Qa\E[[:alpha:]]\z', minLength: 9, maxLength: 1, format: uuid}`,
	`{type: string, pattern: '(?P<a>x)\x{10}\012[]a]\pL(?s:.)a{,2}'}`,
	`{oneOf: [{$ref: "#/S"}, {type: string}]}`,
	`{oneOf: [{$ref: "#/S/x"}, {type: string}], x: {anyOf: [{$ref: "#/S"}, {type: integer}]}}`,
	`{properties: {"": {$ref: "#/S"}, $ref: {type: string}, "a\0": true}, required: ["", b, b, 1]}`,
	`{prefixItems: [{$ref: "#/S"}, {}], maxItems: 2, uniqueItems: true}`,
	`{type: [object, array, "null"], additionalProperties: {$ref: "#/S"}, items: {$ref: "#/S"}}`,
	`{allOf: [{$ref: "#/S"}], discriminator: {propertyName: k, mapping: {a: "#/S"}}, not: {const: 1}}`,
	`{anyOf: [{type: "null"}], enum: [], default: &d [1], example: *d}`,
}

// FuzzRead checks that every converted schema loads, since one that does not would fail a whole router.
func FuzzRead(f *testing.F) {
	for _, document := range []string{pets2, pets30, pets31} {
		f.Add([]byte(document))
	}
	for _, schema := range awkwardSchemas {
		f.Add([]byte(usesOfS + "S: " + schema))
	}
	f.Fuzz(func(t *testing.T, document []byte) {
		doc, err := spec.Read(document)
		if err != nil {
			return
		}
		for _, op := range doc.Operations {
			if contract, err := op.Convert(spec.ConvertOptions{Output: true}); err == nil {
				load(t, contract)
			}
		}
	})
}

// usesOfS is the start of a document that uses the schema S in every way.
const usesOfS = `openapi: 3.1.0
paths:
  /a/{b}:
    get:
      parameters: [{name: b, in: path, schema: &s {$ref: "#/S"}}]
      responses: {200: &json {content: {application/json: {schema: *s}}}}
    put: {requestBody: *json}
    post: {requestBody: {content: {multipart/form-data: {schema: *s}}}}
    patch: {requestBody: {content: {application/merge-patch+json: {schema: *s}}}}
`

// keywords are what random schemas are made of. SUB stands for another schema.
var keywords = []string{
	"type: string", "type: integer", "type: object", "type: array", "type: [number, object, 'null']", "type: file",
	"nullable: true", "readOnly: true", "enum: [1, a, null]", "const: 1.5", "minimum: 1", "exclusiveMinimum: true",
	"default: 1", "required: [a, c]", "additionalProperties: false", "maxItems: 2", "discriminator: a",
	"$ref: '#/S'", "$ref: '#/T'", "$ref: '#/S'", "$ref: '#/T'",
	"properties: {a: SUB, b: SUB}", "additionalProperties: SUB", "items: SUB", "prefixItems: [SUB, SUB]",
	"allOf: [SUB, SUB]", "oneOf: [SUB, SUB]", "anyOf: [SUB, SUB]",
}

func randomSchema(random *rand.Rand, levels int) string {
	if levels == 0 {
		return "{}"
	}
	var members []string
	for range 1 + random.IntN(3) {
		member := keywords[random.IntN(len(keywords))]
		for strings.Contains(member, "SUB") {
			member = strings.Replace(member, "SUB", randomSchema(random, levels-1), 1)
		}
		members = append(members, member)
	}
	return "{" + strings.Join(members, ", ") + "}"
}

// Changing bytes seldom makes schemas that refer to each other, so these are made by their grammar.
func TestRandomSchemasLoad(t *testing.T) {
	for seed := range uint64(200) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			schemas := "S: " + randomSchema(random, 3) + "\nT: " + randomSchema(random, 3)
			t.Log(schemas)
			for _, op := range read(t, usesOfS+schemas).Operations {
				contract, err := op.Convert(spec.ConvertOptions{Output: true})
				if err != nil {
					t.Fatal(err)
				}
				load(t, contract)
			}
		})
	}
}
