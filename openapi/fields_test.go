package openapi_test

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/openapi"
)

type account struct {
	ID       int    `json:"id" jsonschema:"readOnly"`
	Name     string `json:"name"`
	Password string `json:"password,omitempty" jsonschema:"writeOnly"`
	Hash     string `json:"hash" jsonschema:"-"`
}

var (
	ada      = account{ID: 1, Name: "Ada", Password: "secret", Hash: "secret"}
	errTaken = mcproc.ErrorType[account]{Code: mcproc.CodeConflict}
)

var sendingAccounts = mcproc.Router{
	"value": giving(func() account { return ada }),
	"any":   giving(func() any { return map[string]any{"all": []*account{&ada}} }),
	"events": giving(func() iter.Seq2[account, error] {
		return func(yield func(account, error) bool) {
			if yield(ada, nil) {
				yield(account{}, errTaken.New(ada))
			}
		}
	}, errTaken),
	"error": mcproc.NewProcedure(func(context.Context, struct{}) (int, error) { return 0, errTaken.New(ada) }, errTaken),
}

// takingAccount answers with what its handler got.
func takingAccount(meta mcproc.Meta) mcproc.Node {
	return mcproc.NewProcedure(func(_ context.Context, in account) (string, error) {
		return fmt.Sprint(in.ID, " ", in.Name, " ", in.Password), nil
	}, meta)
}

var takingAccounts = mcproc.Router{
	"create": takingAccount(at("POST", "/accounts")),
	"find":   takingAccount(at("GET", "/accounts")),
	"update": takingAccount(at("PUT", "/accounts/{id}")),
}

func TestHiddenAndWriteOnlyFieldsAreNotSent(t *testing.T) {
	const (
		public   = `{"id":1,"name":"Ada"}`
		conflict = `{"defined":true,"code":"CONFLICT","message":"Conflict","data":` + public + `}`
	)
	a := serve(t, sendingAccounts)
	for line, want := range map[string]string{
		"POST /value":  "200 " + public,
		"POST /any":    `200 {"all":[` + public + `]}`,
		"POST /error":  "409 " + conflict,
		"POST /events": "200 event: message\ndata: " + public + "\n\nevent: error\ndata: " + conflict,
	} {
		if got, _ := a.send(line); strings.TrimSpace(got) != want {
			t.Errorf("%s:\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestAReadOnlyKeyIsTakenOnlyIfThePathNamesIt(t *testing.T) {
	a := serve(t, takingAccounts)
	for line, want := range map[string]string{
		`POST /accounts {"name":"Ada","password":"pw"}`: `200 "0 Ada pw"`,
		`POST /accounts {"id":9,"name":"Ada"}`:          `200 "0 Ada "`,
		`GET /accounts?id=9&name=Ada`:                   `200 "0 Ada "`,
		`PUT /accounts/7 {"name":"Ada"}`:                `200 "7 Ada "`,
		`PUT /accounts/7 {"id":9,"name":"Ada"}`:         `200 "7 Ada "`,
	} {
		if got, _ := a.send(line); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
	if got, _ := a.send(`POST /accounts {"name":"Ada","hash":"x"}`); !strings.HasPrefix(got, "400 ") {
		t.Errorf("a hidden key gave %s", got)
	}
}

// documentOf returns the document of root with no spacing.
func documentOf(t *testing.T, root mcproc.Node) string {
	t.Helper()
	indented, err := openapi.Document(t.Context(), root, nil)
	if err != nil {
		t.Fatal(err)
	}
	compact, err := json.Marshal(json.RawMessage(indented))
	if err != nil {
		t.Fatal(err)
	}
	return string(compact)
}

func TestTheDocumentHasOnlyKeysThatTravel(t *testing.T) {
	outputs := []string{`"password"`, `"hash"`}
	inputs := []string{`"id"`, `"hash"`}
	for name, test := range map[string]struct {
		node       mcproc.Node
		has, lacks []string
	}{
		"value":  {sendingAccounts["value"], []string{`"id"`, `"name"`}, outputs},
		"events": {sendingAccounts["events"], []string{`"id"`, `"name"`}, outputs},
		"error":  {sendingAccounts["error"], []string{`"id"`, `"name"`}, outputs},
		"body":   {takingAccounts["create"], []string{`"password"`}, inputs},
		"query":  {takingAccounts["find"], []string{`"password"`}, inputs},
		"path": {
			takingAccounts["update"],
			[]string{`{"name":"id","in":"path","required":true,"schema":{"type":"integer"`},
			[]string{`"id":`, `"hash"`, `"readOnly"`}, // generators leave a read-only value out of requests
		},
	} {
		document := documentOf(t, test.node)
		for _, text := range test.has {
			if !strings.Contains(document, text) {
				t.Errorf("%s: the document lacks %s: %s", name, text, document)
			}
		}
		for _, text := range test.lacks {
			if strings.Contains(document, text) {
				t.Errorf("%s: the document has %s: %s", name, text, document)
			}
		}
	}
}
