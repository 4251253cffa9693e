package fromhttp_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp"
)

type ticket struct {
	ID     int64         `json:"id"`
	Open   bool          `json:"open,omitempty"`
	Title  string        `json:"title"`
	Labels []string      `json:"labels,omitempty" form:"label"`
	Limit  int           `json:"limit,omitempty" jsonschema:"default=20"`
	Due    time.Time     `json:"due,omitzero"`
	Wait   time.Duration `json:"wait,omitempty"`
	At     *place        `json:"at,omitempty"`
	Hash   string        `json:"hash"`
}

var ticketOptions = mcproc.Options{
	mcproc.Fields[ticket]{Hide: []string{"Hash"}, ReadOnly: []string{"ID"}, Optional: []string{"Title"}},
	mcproc.Convert(func(d time.Duration) (string, error) { return d.String(), nil }, time.ParseDuration),
}

func TestARoutePassesOnOnlyWhatWasSent(t *testing.T) {
	for _, test := range []struct{ method, arguments, want string }{
		{"PATCH", `{"id":"7"}`, `PATCH /t/7 {"limit":20}`},
		{"PATCH", `{"id":7,"open":false,"title":"","limit":0}`, `PATCH /t/7 {"limit":0,"open":false,"title":""}`},
		{"PATCH", `{"id":7,"wait":"1s","at":"{\"x\":1}"}`, `PATCH /t/7 {"at":{"x":1,"y":4},"limit":20,"wait":1000000000}`},
		{"get", `{"id":7,"labels":["a","b c"],"open":"false"}`, `GET /t/7?label=a&label=b+c&limit=20&open=false`},
		{"DELETE", `{"id":7,"due":"2026-03-01"}`, `DELETE /t/7?due=2026-03-01T00%3A00%3A00Z&limit=20`},
		{"PUT", `{"id":7,"hash":"x"}`, `hash: unknown key`},
	} {
		route := fromhttp.Route[ticket, string](mirror, test.method, "/t/{id}", nil, ticketOptions)
		wantContains(t, outcome(call(t, connect(t, mcproc.Router{"p": route}), "p", test.arguments)), test.want)
	}
	list := connect(t, mcproc.Router{"p": fromhttp.Route[[]int, string](mirror, "POST", "/t", nil)})
	wantEqual(t, outcome(call(t, list, "p", `{"input":["1",2]}`)), "POST /t [1,2]")
}

func TestARoutesReplyIsDecodedIntoItsOutput(t *testing.T) {
	for want, h := range map[string]struct {
		status int
		body   string
	}{
		`{"id":7,"title":"a","wait":"1s"}`: {200, `{"id":7,"title":"a","wait":1000000000,"hash":"` + secret + `","extra":1}`},
		"INTERNAL_SERVER_ERROR":            {200, "<html>" + secret},
		"NOT_FOUND":                        {404, ""},
	} {
		route := fromhttp.Route[struct{}, ticket](answering(h.status, h.body), "GET", "/t", nil, ticketOptions)
		wantEqual(t, outcome(call(t, connect(t, mcproc.Router{"p": route}), "p", `{}`)), want)
	}
}

func TestARoutesReplyKeepsItsNumbersAndTakesAnyCase(t *testing.T) {
	type out struct {
		Extra  map[string]any
		Amount json.Number
	}
	h := answering(200, `{"extra":{"ids":[9007199254740993]},"AMOUNT":1.10}`)
	session := connect(t, mcproc.Router{"p": fromhttp.Route[struct{}, out](h, "GET", "/", nil)})
	wantEqual(t, outcome(call(t, session, "p", `{}`)), `{"Extra":{"ids":[9007199254740993]},"Amount":1.10}`)
}

func TestAHiddenKeyDoesNotLeaveInARoutesError(t *testing.T) {
	const stored = `{"id":7,"Hash":"` + secret + `"}`
	const conflict = `{"defined":false,"code":"CONFLICT","message":"Conflict"`
	for body, want := range map[string]string{
		stored:                             conflict + `,"data":{"id":7}}`,
		`{"existing":[` + stored + `]}`:    conflict + `,"data":{"existing":[{"id":7}]}}`,
		stored + strings.Repeat(" ", 9000): conflict + `}`,
	} {
		route := fromhttp.Route[struct{}, ticket](answering(409, body), "GET", "/t", nil, ticketOptions)
		wantEqual(t, text(call(t, connect(t, mcproc.Router{"p": route}), "p", `{}`)), want)
	}
}
