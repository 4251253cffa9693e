package openapi_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/openapi"
)

// compactDocument returns the compact document of p, which stands at /p.
func compactDocument(t *testing.T, p mcproc.Node) string {
	t.Helper()
	indented, err := openapi.Document(t.Context(), mcproc.Router{"p": p}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, indented); err != nil {
		t.Fatal(err)
	}
	return compact.String()
}

func TestEvery204IsDocumented(t *testing.T) {
	nullable := mcproc.Convert(
		func(sql.NullString) (*string, error) { return nil, nil },
		func(*string) (sql.NullString, error) { return sql.NullString{}, nil })
	for name, p := range map[string]mcproc.Node{
		"nothing":   giving(func() struct{} { return struct{}{} }),
		"pointer":   giving(func() *point { return nil }),
		"any":       giving(func() any { return nil }),
		"marshaler": giving(func() json.RawMessage { return nil }),
		"converted": giving(func() sql.NullString { return sql.NullString{} }, nullable),
		"list":      giving(func() []int { return nil }),
		"map":       giving(func() map[string]int { return nil }),
		"bytes":     giving(func() []byte { return nil }),
		"file":      giving(func() mcproc.File { return mcproc.File{} }),
		"stream":    giving(counting(0, nil)),
	} {
		reply, _ := serve(t, mcproc.Router{"p": p}).send("POST /p")
		if documented := strings.Contains(compactDocument(t, p), `"204":`); documented != strings.HasPrefix(reply, "204") {
			t.Errorf("%s: the reply is %q, and 204 is documented: %v", name, reply, documented)
		}
	}
}

type widths struct {
	Int    int                `json:"int"`
	Narrow *int16             `json:"narrow"`
	Huge   []uint64           `json:"huge"`
	Single map[string]float32 `json:"single"`
	Double float64            `json:"double"`
	More   []widths           `json:"more"`
}

func TestNumbersHaveFormats(t *testing.T) {
	document := compactDocument(t, echo[widths]())
	// Input and output each stand once inline, and once as a component.
	for _, format := range []string{"int64", "int32", "uint64", "float", "double"} {
		if count := strings.Count(document, `"format":"`+format+`"`); count != 4 {
			t.Errorf("%s stands %d times in %s", format, count, document)
		}
	}
}

func TestAnOlderDraftKeepsItsMeaning(t *testing.T) {
	const draft7 = `"$schema":"http://json-schema.org/draft-07/schema#",`
	for schema, bodies := range map[string][]string{
		draft7 + `"properties":{"a":{"items":[{"type":"string"}],"additionalItems":false},
			"b":{"$ref":"#/properties/a/items/0"}}`: {
			`{"a":["x"],"b":"y"}`, `{"a":[1]}`, `{"a":["x","y"]}`, `{"b":1}`,
		},
		draft7 + `"dependencies":{"a":["b"],"c":{"required":["d"]}}`: {`{"a":1,"b":1}`, `{"a":1}`, `{"c":1}`},
		draft7 + `"properties":{"a":{"$ref":"#/definitions/n%3Cx~1y%3E","maximum":1}},
			"definitions":{"n<x/y>":{"minimum":0}}`: {
			`{"a":5}`, `{"a":-1}`,
		},
		draft7 + `"$id":"https://example.com/s",
			"properties":{"a":{"$ref":"#n"},"b":{"$ref":"https://example.com/s#/definitions/n"}},
			"definitions":{"n":{"$id":"#n","type":"integer"}}`: {`{"a":1,"b":1}`, `{"a":[]}`, `{"b":[]}`},
		`"$schema":"http://json-schema.org/draft-04/schema#","properties":{"a":{"minimum":0,"exclusiveMinimum":true}}`: {
			`{"a":1}`, `{"a":0}`,
		},
	} {
		p := echo[map[string]any](mcproc.Schema{Input: []byte("{" + schema + "}")}, mcproc.Validation{Strict: new(true)})
		documented := bodySchema(t, compactDocument(t, p))
		a := serve(t, mcproc.Router{"p": p})
		for i, body := range bodies {
			isValid := i == 0
			reply, _ := a.send("POST /p " + body)
			err := documented.Validate(parse(t, body))
			if strings.HasPrefix(reply, "200") != isValid || (err == nil) != isValid {
				t.Errorf("%s under %s: the handler gave %s, and the document %v", body, schema, reply, err)
			}
		}
	}
}

// bodySchema compiles the body of POST /p as draft 2020-12.
func bodySchema(t *testing.T, document string) *jsonschema.Schema {
	t.Helper()
	if strings.Contains(document, `"dependencies"`) {
		t.Errorf("this validator reads a keyword that 2020-12 lacks: %s", document)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("test:///document", parse(t, document)); err != nil {
		t.Fatal(err)
	}
	schema, err := compiler.Compile("test:///document#/paths/~1p/post/requestBody/content/application~1json/schema")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func parse(t *testing.T, text string) any {
	t.Helper()
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestAQueryWhoseSchemaIsAReferenceHasParameters(t *testing.T) {
	const schema = `{"$ref":"#/$defs/q","$defs":{"q":{"type":"object","properties":{"x":{"type":"integer"}}}}}`
	p := echo[point](at("GET", "/p"), mcproc.Schema{Input: []byte(schema)})
	if document := compactDocument(t, p); !strings.Contains(document, `{"name":"x","in":"query"`) {
		t.Errorf("got %s", document)
	}
	serve(t, mcproc.Router{"p": p}).expect("GET /p?x=1", `200 {"x":1}`)
}
