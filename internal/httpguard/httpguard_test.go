package httpguard

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func admit(g Guard, method, host string, header http.Header) (bool, *httptest.ResponseRecorder) {
	r := httptest.NewRequest(method, "/", nil)
	r.Host = host
	r.Header = header
	w := httptest.NewRecorder()
	return g.Admit(w, r), w
}

func TestHosts(t *testing.T) {
	g := Guard{Hosts: []string{"api.example", "one.example:8080", "[::1]"}}
	for host, want := range map[string]bool{
		"api.example":       true,
		"API.example:9":     true,
		"one.example:8080":  true,
		"[::1]:80":          true,
		"one.example:9":     false,
		"api.example.other": false,
		"":                  false,
	} {
		got, w := admit(g, http.MethodPost, host, nil)
		if refused := w.Code == http.StatusForbidden; got != want || refused == want {
			t.Errorf("%q: admitted %v, status %d", host, got, w.Code)
		}
	}
}

func TestOrigins(t *testing.T) {
	const listed = "https://app.example"
	g := Guard{Origins: []string{"https://App.example/"}}
	for _, test := range []struct {
		origins []string
		want    bool
		cors    string
	}{
		{nil, true, ""},
		{[]string{listed}, true, listed},
		{[]string{"https://own.example"}, true, ""},
		{[]string{"https://own.example:9"}, false, ""},
		{[]string{"http://app.example"}, false, ""},
		{[]string{listed, listed}, false, ""},
		{[]string{"null"}, false, ""},
		{[]string{"://"}, false, ""},
	} {
		got, w := admit(g, http.MethodPost, "own.example", http.Header{"Origin": test.origins})
		if refused := w.Code == http.StatusForbidden; got != test.want || refused == test.want {
			t.Errorf("%q: admitted %v, status %d", test.origins, got, w.Code)
		}
		if w.Header().Get("Access-Control-Allow-Origin") != test.cors || w.Header().Get("Vary") != "Origin" {
			t.Errorf("%q: the headers are %v", test.origins, w.Header())
		}
	}
}

func TestPreflightIsAnsweredInFull(t *testing.T) {
	goOn, w := admit(Guard{Origins: []string{"https://app.example"}}, http.MethodOptions, "own.example", http.Header{
		"Origin":                         {"https://app.example"},
		"Access-Control-Request-Headers": {"mcp-param-region"},
	})
	if goOn || w.Code != http.StatusNoContent || w.Header().Get("Access-Control-Allow-Headers") != "mcp-param-region" {
		t.Errorf("went on: %v, status %d, headers %v", goOn, w.Code, w.Header())
	}
}
