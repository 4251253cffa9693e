package uribind

import (
	"fmt"
	"testing"
)

func mustParse(t *testing.T, text string) *Template {
	t.Helper()
	template, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return template
}

var kinds = map[string]Kind{"list": List, "map": Map, "rest": Rest}

func TestBind(t *testing.T) {
	const noMatch = "no match"
	for _, test := range []struct{ template, uri, want string }{
		{"x://a/{id}", "x://a/b%2F%2541", "map[id:[b/%41]]"},
		{"x://a/{id}", "x://a/b/c", noMatch},
		{"x://a/{+path}", "x://a/b/c", "map[path:[b/c]]"},
		{"x://a/{x,y}", "x://a/1,2", "map[x:[1] y:[2]]"},
		{"x://a/{id:3}{#part}", "x://a/abc#top", "map[id:[abc] part:[top]]"},
		{"x://a/{name}{.ext}", "x://a/notes.txt", "map[ext:[txt] name:[notes]]"},
		{"x://a/{list}", "x://a/1,2%2C3", "map[list:[1 2,3]]"},
		{"x://a{/list*}", "x://a/1/2", "map[list:[1 2]]"},
		{"x://a{;x,y}", "x://a;x=1;y=2", "map[x:[1] y:[2]]"},
		{"x://a{?x,y}", "x://a?y=2&x=1", "map[x:[1] y:[2]]"},
		{"x://a{?x}{&y}", "x://a?y=2&x=1", "map[x:[1] y:[2]]"},
		{"x://a{?x,y}", "x://a", "map[]"},
		{"x://a{?x,y}", "x://a?admin=1", noMatch},
		{"x://é/{id}", "x://%C3%a9/é", "map[id:[é]]"},
		{"x://%c3%A9/{id}", "x://é/1", "map[id:[1]]"},
		{"x://a/{id}", "x://%61/1", noMatch},
		{"x://{x}A{y}", "x://1A2%3a", "map[x:[1] y:[2:]]"},
		{"x://a{?x,map*}", "x://a?k=1&x=2&map=3&%5B%5D=", `map[map:[{"[]":"","k":"1","map":"3"}] x:[2]]`},
		{"x://a{?map*}", "x://a?k=1&k=2", `map[map:[{"k":["1","2"]}]]`},
		{"x://a{?map*}", "x://a?map=%7B%7D", "map[map:[{}]]"},
		{"x://a{?map*}", "x://a?k=%FF", noMatch},
		{"x://a{?map}", "x://a?map=k,1,l,%2C", `map[map:[{"k":"1","l":","}]]`},
		{"x://a{?map}", "x://a?k=1", noMatch},
		{"x://a{/map*}", "x://a/k=1/l=2", `map[map:[{"k":"1","l":"2"}]]`},
		{"x://{id}{?rest*}", "x://1?k=2", "map[id:[1] k:[2]]"},
		{"x://{id}{?rest*}", "x://1?id=2", noMatch},
		{"x://{id}{?rest*}", "x://1?id%5B%5D=2", noMatch},
	} {
		values, ok := mustParse(t, test.template).Bind(test.uri, kinds)
		got := fmt.Sprint(values)
		if !ok {
			got = noMatch
		}
		if got != test.want {
			t.Errorf("%s on %s gave %s, want %s", test.template, test.uri, got, test.want)
		}
	}
}

func TestParseRefusesAMalformedTemplate(t *testing.T) {
	if _, err := Parse("x://a/{id"); err == nil {
		t.Error("an open brace was accepted")
	}
}

func TestCompareRanksTheMostSpecificFirst(t *testing.T) {
	ranked := []string{"x://a/{id}/raw", "x://a/{id}", "x://a/{+path}"}
	for i := range len(ranked) - 1 {
		if Compare(mustParse(t, ranked[i]), mustParse(t, ranked[i+1])) >= 0 {
			t.Errorf("%s does not come before %s", ranked[i], ranked[i+1])
		}
	}
}
