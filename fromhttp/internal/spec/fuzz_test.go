package spec_test

import (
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
		f.Add([]byte(`openapi: 3.1.0
paths:
  /a/{b}:
    get: {parameters: [{name: b, in: path, schema: &s {$ref: "#/S"}}], responses: {200: &j {content: {a/json: {schema: *s}}}}}
    put: {requestBody: *j}
    post: {requestBody: {content: {multipart/form-data: {schema: *s}}}}
S: ` + schema))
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
