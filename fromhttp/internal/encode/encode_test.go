package encode

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mcproc/mcproc/fromhttp/internal/spec"
)

// planOf returns the plan of a GET, in a service that has the other paths too.
func planOf(t *testing.T, template string, others ...string) *Plan {
	t.Helper()
	path, err := ParsePath(template)
	if err != nil {
		t.Fatal(err)
	}
	p := &Plan{Method: "GET", Path: path, Contract: &spec.Contract{}, Routes: new(Routes), Reserved: NewReserved(nil, nil)}
	for _, route := range append(others, template) {
		p.Routes.Add("GET", route)
	}
	for _, name := range path.Variables() {
		p.Parameters = append(p.Parameters, spec.Parameter{Key: name, Place: spec.Place{In: spec.InPath, Name: name}})
	}
	return p
}

// wantRequest looks for want in the first issue, or else wants it to be the path, raw path and query.
func wantRequest(t *testing.T, p *Plan, value, want string) {
	t.Helper()
	request, issues := p.Encode(map[string]json.RawMessage{"v": json.RawMessage(value)})
	if len(issues) > 0 {
		if !strings.Contains(issues[0].Message, want) {
			t.Errorf("%s: got the issue %q, want %q", value, issues[0].Message, want)
		}
		return
	}
	if got := strings.Join(strings.Fields(request.Path+" "+request.RawPath+" "+request.Query), " "); got != want {
		t.Errorf("%s: got %q, want %q", value, got, want)
	}
}

func TestAPathTakesOnlyValuesThatStayInIt(t *testing.T) {
	p := planOf(t, "/u/{v}", "/u/me", "/u/{id}/keys", "/u/{id}.json")
	for value, want := range map[string]string{
		`"a%2Fb?"`: "/u/a%2Fb?",
		`[1,2]`:    "/u/1,2",
		`null`:     "is required",
		`""`:       "must not be empty",
		`".."`:     `"." or ".."`,
		`"a/b"`:    `no "/"`,
		`"a\nb"`:   "no control character",
		`"me"`:     "another operation",
		`"a.json"`: "another operation",
	} {
		wantRequest(t, p, value, want)
	}

	p.AllowSlash = map[string]bool{"v": true}
	wantRequest(t, p, `"a/b"`, "/u/a/b /u/a%2Fb")
	wantRequest(t, p, `"a/../b"`, `"." or ".."`)
	wantRequest(t, p, `"a//b"`, "must not be empty")
	wantRequest(t, p, `"a/keys"`, "another operation")
}

func TestAFaultyTemplateIsAnError(t *testing.T) {
	for _, template := range []string{"/{", "/{}", "/{a/b}", "/a?b={c}"} {
		if _, err := ParsePath(template); err == nil {
			t.Errorf("%s was taken", template)
		}
	}
}

func TestAQueryIsWrittenInItsStyle(t *testing.T) {
	exploded := spec.Encoding{Style: spec.StyleForm, Explode: true}
	deep := spec.Encoding{Style: spec.StyleDeepObject}
	for _, test := range []struct {
		how         spec.Encoding
		value, want string
	}{
		{exploded, `["a&b",null,2]`, "/p fixed&v=a%26b&v=2"},
		{exploded, `{"a":1}`, "/p fixed&a=1"},
		{exploded, `{"_METHOD":"DELETE"}`, "reads as something else"},
		{spec.Encoding{Style: spec.StylePipeDelimited}, `["a","b"]`, "/p fixed&v=a%7Cb"},
		{spec.Encoding{Style: spec.StylePipeDelimited}, `["a|b"]`, "parts the items"},
		{spec.Encoding{Style: spec.StyleJSON}, `[1]`, "/p fixed&v=%5B1%5D"},
		{deep, `{"a":[{"b":1}]}`, "/p fixed&v%5Ba%5D%5B0%5D%5Bb%5D=1"},
		{deep, `{"a][b":1}`, `no "[" or "]"`},
		{deep, strings.Repeat(`{"a":`, 9) + "1" + strings.Repeat("}", 9), "8 levels"},
	} {
		p := planOf(t, "/p?fixed")
		p.Parameters = []spec.Parameter{{Key: "v", Place: spec.Place{In: spec.InQuery, Name: "v"}, Encoding: test.how}}
		wantRequest(t, p, test.value, test.want)
	}
}

func TestAReservedPlaceIsKnownInEverySpelling(t *testing.T) {
	reserved := NewReserved([]spec.Place{{In: spec.InQuery, Name: "token"}}, []string{"X-Tenant"})
	for place, want := range map[spec.Place]bool{
		{In: spec.InHeader, Name: "x_tenant"}:            true,
		{In: spec.InHeader, Name: "X_Forwarded_For"}:     true,
		{In: spec.InHeader, Name: "Proxy-Authorization"}: true,
		{In: spec.InForm, Name: "Token[0]"}:              true,
		{In: spec.InHeader, Name: "token"}:               false,
		{In: spec.InQuery, Name: "host"}:                 false,
	} {
		if reserved.Has(place) != want {
			t.Errorf("%v: want %t", place, want)
		}
	}
}
