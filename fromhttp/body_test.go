package fromhttp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcproc/mcproc/fromhttp"
)

// posting returns a document whose one operation, post, takes a body. components are schemas by name.
func posting(mediaType, schema, components string) []byte {
	return fmt.Appendf(nil, `
openapi: 3.0.3
paths: {/p: {post: {operationId: post, requestBody: {content: {%s: {schema: %s}}}}}}
C: {%s}`, mediaType, schema, components)
}

const (
	asJSON = "application/json"
	asForm = "application/x-www-form-urlencoded"
)

func TestAReadOnlyKeyIsDroppedAndAMisspeltOneRefused(t *testing.T) {
	const (
		keys       = `id: {type: integer, readOnly: true}, name: {type: string}`
		components = `Pet: {properties: {` + keys + `, young: {type: array, items: {$ref: '#/C/Pet'}}}}`
		pet        = `{$ref: '#/C/Pet'}`
		open       = `{additionalProperties: true, properties: {` + keys + `}}`
	)
	for _, test := range []struct{ mediaType, schema, body, want string }{
		{asJSON, pet, `{"id":1,"name":"a"}`, `POST /p {"name":"a"}`},
		{asJSON, pet, `{"young":[{"name":"b","id":{"x":2}},{"\u0069d":3}]}`, `POST /p {"young":[{"name":"b"},{}]}`},
		{asJSON, pet, `{"id":1,"nmae":"a"}`, `nmae`},
		{asJSON, open, `{"id":1,"other":{"id":2}}`, `POST /p {"other":{"id":2}}`},
		{asJSON, open, `"{\"id\":1,\"name\":\"a\"}"`, `POST /p {"name":"a"}`},
		{asJSON, `{additionalProperties: ` + pet + `}`, `{"id":{"id":1}}`, `POST /p {"id":{}}`},
		{asJSON, `{oneOf: [` + pet + `, {properties: {b: {type: string}}}]}`, `{"id":1,"name":"a"}`, `POST /p {"name":"a"}`},
		{asJSON, `{oneOf: [` + pet + `, {properties: {id: {type: integer}}}]}`, `{"id":1}`, `POST /p {"id":1}`},
		{asForm, pet, `{"id":1,"name":"a"}`, `POST /p name=a`},
		{asForm, pet, `{"id":1,"nmae":"a"}`, `nmae`},
	} {
		session := connect(t, fromhttp.OpenAPI(mirror, posting(test.mediaType, test.schema, components), nil))
		result := call(t, session, "post", `{"body":`+test.body+`}`)
		wantContains(t, outcome(result), test.want)
		wantEqual(t, result.IsError, !strings.HasPrefix(test.want, "POST"))
	}
}

func TestUnionsAndEnumsTakeWhatTheDocumentDoes(t *testing.T) {
	const (
		components = `Base: {properties: {a: {type: string}}}, Other: {properties: {b: {type: string}}}`
		sharedBase = `{allOf: [{$ref: '#/C/Base'}], anyOf: [{$ref: '#/C/Base'}, {$ref: '#/C/Other'}]}`
		unionForm  = `{required: [a], properties: {a: {type: string}}, oneOf: [{$ref: '#/C/Base'}, {$ref: '#/C/Other'}]}`
	)
	for _, test := range []struct{ mediaType, schema, body, want string }{
		{asJSON, sharedBase, `{"a":"1","b":"2"}`, `POST /p {"a":"1","b":"2"}`},
		{asJSON, `{enum: [1, auto]}`, `"auto"`, `POST /p "auto"`},
		{asJSON, `{enum: [1, auto]}`, `"1"`, `must be "auto", got "1"`},
		{asJSON, `{enum: [1, auto]}`, `1`, `POST /p 1`},
		{asForm, unionForm, `{"a":"1"}`, `POST /p a=1`},
		{asForm, unionForm, `{"b":"2"}`, `required`},
	} {
		session := connect(t, fromhttp.OpenAPI(mirror, posting(test.mediaType, test.schema, components), nil))
		wantContains(t, outcome(call(t, session, "post", `{"body":`+test.body+`}`)), test.want)
	}
}

func TestAScalarKeepsItsRulesPastTheBudget(t *testing.T) {
	var keys strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&keys, "key_with_a_long_name_%d: {type: integer, maximum: 9}, ", i)
	}
	session := connect(t, fromhttp.OpenAPI(mirror, posting(asJSON, "{properties: {"+keys.String()+"}}", ""), nil))
	wantContains(t, outcome(call(t, session, "post", `{"body":{"key_with_a_long_name_1":10}}`)), "at most 9")
}

// The first is the largest float, as a generator rounds it.
func TestANumberThatNoFloatHoldsDoesNotFailTheLoad(t *testing.T) {
	for _, schema := range []string{`{type: number, maximum: 1.79769313486232e308}`, `{type: number, enum: [7, 1e999]}`} {
		session := connect(t, fromhttp.OpenAPI(mirror, posting(asJSON, schema, ""), nil))
		wantEqual(t, outcome(call(t, session, "post", `{"body":7}`)), "POST /p 7")
	}
}
