package spec_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/mcproc/mcproc/fromhttp/internal/spec"
)

const pets2 = `swagger: 2.0
basePath: /v1/
securityDefinitions: {key: {type: apiKey, in: header, name: X-Key}}
paths:
  /pets/{id}:
    parameters: [{name: id, in: path, type: integer, minimum: 0, exclusiveMinimum: true}]
    put:
      operationId: putPet
      description: |
        One.
        Two.
      parameters: [{name: pet, in: body, required: true, schema: {$ref: "#/definitions/Pet"}}]
definitions:
  Pet: {properties: {name: {type: string, x-nullable: true, description: "A\nname"}}}
`

const pets30 = `openapi: 3.0.3
servers: [{url: "https://pets.example/v1"}]
paths:
  /pets/{id}:
    put:
      operationId: putPet
      description: "One.\nTwo."
      parameters: [{name: id, in: path, schema: {type: integer, minimum: 0, exclusiveMinimum: true}}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}}
components:
  securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}
  schemas: {Pet: {properties: {name: {type: string, nullable: true, description: "A\nname"}}}}
`

const pets31 = `{"openapi": "3.1.0", "servers": [{"url": "/v1"}],
"paths": {"/pets/{id}": {"put": {"operationId": "putPet", "description": "One.\r\nTwo.\r\n",
  "parameters": [{"name": "id", "in": "path", "schema": {"type": "integer", "exclusiveMinimum": 0}}],
  "requestBody": {"required": true, "content": {"application/json": {"schema":
    {"properties": {"name": {"type": ["string", "null"], "description": "A\r\nname"}}}}}}}}},
"components": {"securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}}}}
`

func TestEveryVersionReadsTheSame(t *testing.T) {
	const input = `{"type":"object","properties":{"id":{"type":"integer","exclusiveMinimum":0},"body":{"type":"object",` +
		`"properties":{"name":{"anyOf":[{"type":"string"},{"type":"null"}],"description":"A\nname"}},` +
		`"additionalProperties":false}},"required":["id","body"],"additionalProperties":false}`
	documents := map[string]string{}
	for version, document := range map[string]string{"2.0": pets2, "3.0": pets30, "3.1": pets31} {
		documents[version] = document
		documents[version+" from Windows"] = "\uFEFF" + strings.ReplaceAll(document, "\n", "\r\n")
	}
	for name, document := range documents {
		t.Run(name, func(t *testing.T) {
			doc := read(t, document)
			wantEqual(t, doc.APIKeys, []spec.Place{{In: spec.InHeader, Name: "X-Key"}})
			op := *doc.Operations[0]
			op.Convert = nil
			wantEqual(t, op, spec.Operation{
				ID: "putPet", Method: "PUT", Path: "/pets/{id}", BasePath: "/v1", Description: "One.\nTwo.",
			})
			contract := convert(t, document, spec.ConvertOptions{})
			wantEqual(t, string(contract.Input), input)
			wantEqual(t, *contract.Body, spec.Body{Kind: spec.BodyJSON, MediaType: "application/json"})
		})
	}
}

func TestABrokenDocumentSaysWhere(t *testing.T) {
	for document, want := range map[string]string{
		"<html>":                            "line 1: the document must be an object",
		"paths: {}":                         `neither "openapi" nor "swagger"`,
		"openapi: 4.0.0":                    `at #/openapi: the version must be 2.0, 3.0 or 3.1, got "4.0.0"`,
		"openapi: 3.0.0":                    `no "paths"`,
		"{openapi: 3.0.0, paths: []}":       "at #/paths: must be an object, got a list",
		"{openapi: 3.0.0, paths: {/a: no}}": "at #/paths/~1a: must be an object, got a string",
	} {
		_, err := spec.Read([]byte(document))
		wantError(t, err, want)
	}
}

func TestABrokenOperationCostsOnlyItself(t *testing.T) {
	doc := read(t, `openapi: 3.0.3
paths:
  /file: {$ref: file.yaml}
  /parameter: {get: {parameters: [{$ref: "common.yaml#/page"}]}}
  /schema: {put: {requestBody: {content: {application/json: {schema: {items: {$ref: pet.json}}}}}}}
  /loop: {put: {requestBody: {$ref: "#/paths/~1loop/put/requestBody"}}}
  /place: {get: {parameters: [{name: a, in: url}]}}
  /{open: {get: {}}
  /reply: {get: {responses: {200: {$ref: reply.yaml}}}}
`)
	wantError(t, doc.Unread[0], "the path /file is left out")
	reasons := []string{
		`at #/paths/~1parameter/get/parameters/0: $ref "common.yaml#/page" is outside`,
		`$ref "pet.json" is outside`, "is a loop", `got "url"`, "the braces of the path",
	}
	for i, want := range reasons {
		_, err := doc.Operations[i].Convert(spec.ConvertOptions{})
		wantError(t, err, want)
	}
	if _, err := doc.Operations[len(reasons)].Convert(spec.ConvertOptions{Output: true}); err != nil {
		t.Errorf("a call needs no description of its reply, but got %v", err)
	}
}

func TestBasePath(t *testing.T) {
	for url, want := range map[string]string{
		"https://a.example":                 "",
		"https://a.example:8443/api/v1/":    "/api/v1",
		"//a.example/api":                   "/api",
		"a.example/api":                     "/api",
		"localhost:8080/api":                "/api",
		"/":                                 "",
		"./api?debug=1":                     "/api",
		"v1.2":                              "/v1.2",
		"{host}/api":                        "/api",
		"{scheme}://{host}:{port}/{prefix}": "/v2",
	} {
		doc := read(t, "{openapi: 3.1.0, servers: [{url: '"+url+"', variables: {prefix: {default: v2}}}, {url: /other}]}")
		if doc.BasePath != want {
			t.Errorf("%s: got %q, want %q", url, doc.BasePath, want)
		}
	}

	doc := read(t, `{openapi: 3.1.0, servers: [{url: /document}], paths: {
  /a: {get: {}}, /b: {servers: [{url: /path}], get: {}, put: {servers: [{url: /operation}]}}}}`)
	for i, want := range []string{"/document", "/path", "/operation"} {
		wantEqual(t, doc.Operations[i].BasePath, want)
	}
}

// manyOperations returns a document in which each operation has a schema that refers to the next one's.
func manyOperations(count int) string {
	var paths, schemas []string
	for i := range count {
		paths = append(paths, fmt.Sprintf(
			`"/p%d":{"put":{"parameters":[{"in":"body","schema":{"$ref":"#/definitions/S%[1]d"}}]}}`, i))
		schemas = append(schemas, fmt.Sprintf(`"S%d":{"description":%q,"properties":{"next":{"$ref":"#/definitions/S%d"}}}`,
			i, strings.Repeat("Words. ", 120), (i+1)%count))
	}
	return `{"swagger":"2.0","paths":{` + strings.Join(paths, ",") + `},"definitions":{` + strings.Join(schemas, ",") + "}}"
}

// bytesToLoad returns what it allocates to read a document and convert its first operations.
func bytesToLoad(t *testing.T, document string, operations int) int {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for _, op := range read(t, document).Operations[:operations] {
		if _, err := op.Convert(spec.ConvertOptions{}); err != nil {
			t.Fatal(err)
		}
	}
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestCostGrowsInProportion(t *testing.T) {
	small := bytesToLoad(t, manyOperations(50), 50)
	large := bytesToLoad(t, manyOperations(500), 500)
	t.Logf("50 operations take %d bytes, and 500 take %d", small, large)
	if large > 12*small {
		t.Error("that is over 12 times as much")
	}
}

func TestOneOperationLoadsWithoutTheRest(t *testing.T) {
	document := manyOperations(4000)
	unconverted := bytesToLoad(t, document, 0)
	one := bytesToLoad(t, document, 1)
	t.Logf("a document of %d bytes takes %d to read, and %d with one operation", len(document), unconverted, one)
	if len(document) < 4e6 || one > 6*len(document) || one-unconverted > 1<<20 {
		t.Error("want at most 6 times a document of 4 MB, of which 1 MiB for the operation")
	}
}
