package spec_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcproc/mcproc/fromhttp/internal/spec"
)

func TestEncodings(t *testing.T) {
	in2 := func(members string) string { return version2("parameters: [{name: a, type: array, " + members + "}]") }
	in3 := func(members string) string { return version3("parameters: [{name: a, " + members + "}]") }
	for document, want := range map[string]spec.Encoding{
		in2("in: query"):                                  {Style: spec.StyleForm},
		in2("in: query, collectionFormat: csv"):           {Style: spec.StyleForm},
		in2("in: query, collectionFormat: multi"):         {Style: spec.StyleForm, Explode: true},
		in2("in: query, collectionFormat: ssv"):           {Style: spec.StyleSpaceDelimited},
		in2("in: query, collectionFormat: tsv"):           {Style: spec.StyleTabDelimited},
		in2("in: query, collectionFormat: pipes"):         {Style: spec.StylePipeDelimited},
		in2("in: header, collectionFormat: multi"):        {Style: spec.StyleSimple},
		in3("in: query"):                                  {Style: spec.StyleForm, Explode: true},
		in3("in: query, explode: false"):                  {Style: spec.StyleForm},
		in3("in: query, style: deepObject"):               {Style: spec.StyleDeepObject, Explode: true},
		in3("in: header, style: matrix"):                  {Style: spec.StyleSimple},
		in3("in: query, content: {application/json: {}}"): {Style: spec.StyleJSON},
	} {
		if got := convert(t, document, spec.ConvertOptions{}).Parameters[0].Encoding; got != want {
			t.Errorf("%s: got %+v, want %+v", document, got, want)
		}
	}
}

func TestBodies(t *testing.T) {
	const object = "{schema: {properties: {a: {type: string}}, required: [a]}}"
	const upload = "{schema: {properties: {a: {format: binary}}, required: [a]}}"
	offering := func(content string) string { return version3("requestBody: {content: {" + content + "}}") }
	for _, tt := range []struct {
		document  string
		kind      spec.BodyKind
		mediaType string
		inInput   string
	}{
		{offering("text/xml: {}, application/json: " + object), spec.BodyJSON, "application/json", `"required":["a"]`},
		{offering("'*/*': " + object), spec.BodyJSON, "application/json", `"required":["a"]`},
		{offering("application/merge-patch+json: " + object), spec.BodyJSON, "application/merge-patch+json", `"null"`},
		{offering("text/csv: " + object), spec.BodyText, "text/csv", `"body":{"type":"string"`},
		{offering("image/*: {}"), spec.BodyBinary, "application/octet-stream", "base64"},
		{offering("application/json: {}, multipart/form-data: " + upload), spec.BodyMultipart, "multipart/form-data", "base64"},
		{version2("parameters: [{name: a, in: formData, type: file}]"), spec.BodyMultipart, "multipart/form-data", "base64"},
		{version2("parameters: [{name: a, in: formData}]"), spec.BodyForm, "application/x-www-form-urlencoded", `"a"`},
	} {
		got := convert(t, tt.document, spec.ConvertOptions{})
		if got.Body.Kind != tt.kind || got.Body.MediaType != tt.mediaType || !strings.Contains(string(got.Input), tt.inInput) {
			t.Errorf("%s: got %+v and %s", tt.document, got.Body, got.Input)
		}
		if tt.kind == spec.BodyMultipart && !got.Body.Fields["a"].IsFile {
			t.Errorf("%s: the field is not a file", tt.document)
		}
	}
}

func TestReservedPlacesAreLeftOut(t *testing.T) {
	opts := spec.ConvertOptions{Reserved: func(place spec.Place) bool { return place.Name == "token" }}
	const parameters = `parameters: [{name: token, in: query, required: true}, {name: token, in: header},
  {name: token, in: cookie}, {name: accept, in: header}, {name: Content-Type, in: header}`
	for _, document := range []string{
		version2(parameters + ", {name: token, in: formData, required: true}, {name: a, in: formData}]"),
		version3(parameters + `], requestBody: {content: {multipart/form-data:
  {schema: {properties: {token: {}, a: {}}, required: [token]}}}}`),
	} {
		got := convert(t, document, opts)
		wantEqual(t, got.Parameters, nil)
		wantEqual(t, slices.Collect(maps.Keys(got.Body.Fields)), []string{"a"})
		if strings.Contains(string(got.Input), "token") {
			t.Errorf("the input offers the token: %s", got.Input)
		}
	}
}

func TestKeysAreLegalDistinctAndStable(t *testing.T) {
	declared := []string{
		"{name: id, in: query}", "{name: id, in: header}", "{name: body, in: query}", "{name: $top, in: query}",
		"{name: 'f[a]', in: query}", "{name: f_a, in: query}", "{name: 'Date<', in: query}",
		"{name: 名, in: query}", "{name: 前, in: query}", "{name: " + strings.Repeat("x", 70) + ", in: query}",
	}
	keysOf := func() map[string]spec.Place {
		document := "{swagger: '2.0', paths: {'/{id}': {put: {parameters: [{in: body}, " + strings.Join(declared, ",") + "]}}}}"
		keys := map[string]spec.Place{}
		for _, p := range convert(t, document, spec.ConvertOptions{}).Parameters {
			keys[p.Key] = p.Place
		}
		return keys
	}
	keys := keysOf()
	wantEqual(t, len(keys), len(declared)+1) // with the variable of the path
	legal := regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)
	for key := range keys {
		if !legal.MatchString(key) {
			t.Errorf("clients refuse the key %q", key)
		}
	}
	wantEqual(t, keys["id"].In, spec.InPath)
	for key, name := range map[string]string{
		"id_query": "id", "id_header": "id", "body_query": "body", "top": "$top",
		"f_a": "f_a", "f_a_query": "f[a]", "Date_lt": "Date<",
	} {
		wantEqual(t, keys[key].Name, name)
	}
	slices.Reverse(declared)
	wantEqual(t, keysOf(), keys)
}

func TestOutputIsTheOneShapeOfAllSuccesses(t *testing.T) {
	const list = "{content: {application/json: {schema: {type: array}}}}"
	const object = "{content: {application/json: {schema: {type: object}}}}"
	for responses, want := range map[string]string{
		"200: " + object + ", 201: " + object + ", 404: " + list: `{"type":"object"}`,
		"default: " + list:                                     `{"type":"array","items":{}}`,
		"200: " + object + ", 201: " + list:                    "",
		"200: " + object + ", 204: {}":                         "",
		"200: {content: {text/xml: {schema: {type: object}}}}": "",
	} {
		document := version3("responses: {" + responses + "}")
		wantEqual(t, string(convert(t, document, spec.ConvertOptions{Output: true}).Output), want)
		wantEqual(t, convert(t, document, spec.ConvertOptions{}).Output, nil)
	}
}

func TestAFormThatCanHoldNothingIsNoBody(t *testing.T) {
	got := convert(t, version3(`requestBody: {content: {application/x-www-form-urlencoded:
  {schema: {type: object, properties: {}, additionalProperties: false}}}}`), spec.ConvertOptions{})
	wantEqual(t, got.Body, nil)
	wantEqual(t, string(got.Input), `{"type":"object","properties":{},"additionalProperties":false}`)
}
