package httpio

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
)

func TestLimit(t *testing.T) {
	for option, want := range map[int64]int64{-1: DefaultMaxBodyBytes, 0: DefaultMaxBodyBytes, 1: 1} {
		if got := Limit(option); got != want {
			t.Errorf("Limit(%d) = %d", option, got)
		}
	}
}

func TestReadJSON(t *testing.T) {
	const json = "application/json"
	text := strings.NewReader
	for name, test := range map[string]struct {
		contentType, site string
		body              io.Reader
		want              string
		status            int
	}{
		"at the limit":          {contentType: json, body: text("12345678"), want: "12345678"},
		"a suffix":              {contentType: "application/ld+json; charset=utf-8", body: text("1"), want: "1"},
		"a byte order mark":     {contentType: json, body: text("\uFEFF1"), want: "1"},
		"nothing":               {},
		"JSON from another":     {contentType: json, site: "cross-site", body: text("1"), want: "1"},
		"nothing from another":  {site: "cross-site", status: 415},
		"no type":               {body: text("1"), status: 415},
		"another type":          {contentType: "text/json", body: text("1"), status: 415},
		"a broken type":         {contentType: "application/json;;", body: text("1"), status: 415},
		"too large":             {contentType: json, body: text("123456789"), status: 413},
		"too large, and unsaid": {contentType: json, body: io.MultiReader(text("123456789")), status: 413},
		"cut off":               {contentType: json, body: iotest.ErrReader(io.ErrUnexpectedEOF), status: 400},
	} {
		r := httptest.NewRequest(http.MethodPost, "/", test.body)
		r.Header.Set("Content-Type", test.contentType)
		r.Header.Set("Sec-Fetch-Site", test.site)
		body, refusal := ReadJSON(httptest.NewRecorder(), r, 8)
		status := 0
		if refusal != nil {
			status = refusal.Status
		}
		if string(body) != test.want || status != test.status {
			t.Errorf("%s: got %q, %+v", name, body, refusal)
		}
	}
}
