package uribind

import (
	"encoding/json"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yosida95/uritemplate/v3"
)

// FuzzURITemplate binds any URI to any template, and reads back what a template
// expands to.
func FuzzURITemplate(f *testing.F) {
	f.Add("doc://x/résumé/{id}{?list,map*}", "doc://x/r%c3%a9sum%C3%A9/é?list=a,b&k=v", "a,b", "é/%41")
	f.Add("{+x}{#map}", "a/b#k,v", "[]", "")
	f.Add("x://{x}{.y}{/list*}{;rest*}", "x://a.b/c/d;e=f", "=", "&")
	f.Fuzz(func(t *testing.T, text, uri, first, second string) {
		checkSpellingsAgree(t, text, uri)
		if utf8.ValidString(first) && utf8.ValidString(second) {
			checkRoundTrip(t, first, second)
		}
	})
}

func checkSpellingsAgree(t *testing.T, text, uri string) {
	template, err := Parse(text)
	if err != nil {
		return
	}
	values, ok := template.Bind(uri, kinds)
	if !ok {
		return
	}
	respelled := template.Respell(uri)
	if !uritemplate.MustNew(text).Regexp().MatchString(respelled) {
		t.Errorf("the SDK does not match %q, respelled from %q, to %q", respelled, uri, text)
	}
	if again, _ := template.Bind(respelled, kinds); !reflect.DeepEqual(again, values) {
		t.Errorf("%q gave %q, but %q gave %q", uri, values, respelled, again)
	}
}

func checkRoundTrip(t *testing.T, first, second string) {
	key := "k" + first // which no variable is called
	uri := fmt.Sprintf("doc://x/r%%C3%%A9sum%%C3%%A9/%[1]s?list=%[1]s,%[2]s&%[3]s=%[2]s",
		escape(first), escape(second), escape(key))
	values, ok := mustParse(t, "doc://x/résumé/{id}{?list,map*}").Bind(uri, kinds)
	var members map[string]string
	if err := json.Unmarshal([]byte(values.Get("map")), &members); err != nil || !ok {
		t.Fatalf("%q gave %q", uri, values)
	}
	if values.Get("id") != first || !slices.Equal(values["list"], []string{first, second}) || members[key] != second {
		t.Errorf("%q gave %q", uri, values)
	}
}

// escape leaves only unreserved characters, as an expansion does.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
