package args

import "testing"

type account struct {
	ID    int    `json:"id" jsonschema:"readOnly"`
	Admin bool   `json:"admin" jsonschema:"-"`
	Name  string `json:"name,omitempty"`
}

type team struct {
	Lead    *account           `json:"lead"`
	Members []account          `json:"members,omitempty"`
	Roles   map[string]account `json:"roles,omitempty"`
	Parent  *team              `json:"parent"`
	Tag     *struct {
		ID int `json:"id"`
	} `json:"tag"`
}

func TestAReadOnlyKeyIsDropped(t *testing.T) {
	for _, with := range []setup{{}, {strict: true}, {dropUnknown: true}} {
		d := mustLoad[account](t, with)
		wantEqual(t, pass(t, d, `{"id":7,"name":"a"}`, ""), `{"name":"a"}`)
		wantEqual(t, pass(t, d, `{"name":"a","id":{"not":["checked"]}}`, ""), `{"name":"a"}`)
		wantEqual(t, pass(t, d, `{"id":7}`, "id=8&name=a"), `{"name":"a"}`)
	}
}

func TestAHiddenKeyIsUnknown(t *testing.T) {
	d := mustLoad[account](t, setup{})
	wantEqual(t, pass(t, d, `{"admin":true}`, ""), `admin: unknown key; the valid keys are "name"`)
	wantEqual(t, pass(t, d, ``, "admin=true"), `admin: unknown key; the valid keys are "name"`)

	d = mustLoad[account](t, setup{dropUnknown: true})
	wantEqual(t, pass(t, d, `{"admin":true}`, ""), `{}`)
}

func TestAHandWrittenSchemaCannotOfferAWithheldKey(t *testing.T) {
	const (
		keys = `"properties":{"id":{"type":"integer","default":1},"admin":{"default":true},"name":{"type":"string"}},
			"required":["id","admin"]`
		open     = `{"type":"object",` + keys + `}`
		closed   = `{"type":"object",` + keys + `,"additionalProperties":false}`
		composed = `{"type":"object","allOf":[` + open + `,{"required":["name"]}]}`
		either   = `{"oneOf":[{"required":["id"]},{"required":["name"]}]}`
	)
	runSchemaCases[account](t, setup{}, []schemaCase{
		{open, `{}`, `{}`},
		{open, `{"id":"seven"}`, `{}`},
		{open, `{"admin":true}`, `admin: unknown key; leave it out`},
		{closed, `{"admin":true}`, `admin: unknown key; the valid keys are "name"`},
		{closed, `{"admim":true}`, `admim: unknown key; the valid keys are "name"`},
		{closed, `7`, `the input must be an object with the keys "name", got 7`},
		{`{"type":"object"}`, `{"id":7,"admin":true,"other":1}`, `{"other":1}`},
		{`{"unevaluatedProperties":false}`, `{"admin":true}`, `admin: unknown key; leave it out`},

		// The full validator does not ask for them either.
		{composed, `{"id":7,"name":"a"}`, `{"name":"a"}`},
		{composed, `{}`, `name: is required`},
		{composed, `{"name":"a","admin":true}`, `admin: unknown key; leave it out`},
		{either, `{"name":"a"}`, `{"name":"a"}`},
		{`{"dependentRequired":{"name":["admin"]}}`, `{"name":"a"}`, `{"name":"a"}`},
		{`{"dependentSchemas":{"name":{"required":["id"]}}}`, `{"name":"a"}`, `{"name":"a"}`},
		{`{"dependencies":{"name":["id"],"x":{"required":["id"]}}}`, `{"name":"a","x":1}`, `{"name":"a","x":1}`},
		{`{"if":{"required":["name"]},"then":{"required":["id"]}}`, `{"name":"a"}`, `{"name":"a"}`},
		{`{"not":{"required":["id"]}}`, `{"id":7}`, `{}`},
	})
}

func TestWithheldKeysStayOutAtEveryDepth(t *testing.T) {
	const (
		sent = `{"lead":{"id":1},"members":[{"id":2}],"roles":{"a":{"id":3}},"parent":{"lead":{"id":4}},"tag":{"id":5}}`
		want = `{"lead":{},"members":[{}],"roles":{"a":{}},"parent":{"lead":{}},"tag":{"id":5}}`

		ref    = `{"$ref":"#/$defs/identified"}`
		shared = `{"$defs":{"identified":{"required":["id"]}},"allOf":[{"type":"object"},{"properties":{
			"lead":` + ref + `,"members":{"items":` + ref + `},"roles":{"additionalProperties":` + ref + `},
			"parent":{"$ref":"#"},"tag":` + ref + `}}]}`
	)
	runSchemaCases[team](t, setup{}, []schemaCase{
		{``, sent, want},
		{`{}`, sent, want},
		{`{"required":["lead"]}`, sent, want},
		{`{"additionalProperties":{"type":["object","array"]}}`, sent, want},
		{`{"properties":{"members":{"prefixItems":[{"required":["id"]}]}}}`, sent, want},
		{`{"properties":{"roles":{"patternProperties":{"^a":{"required":["id"]}}}}}`, sent, want},
		{`{"additionalProperties":false}`, `{"lead":{}}`, `lead: unknown key; no keys are taken here`},
		{shared, sent, want},
		{shared, `{"tag":{}}`, `tag.id: is required`}, // this Go type does take the key
	})
}
