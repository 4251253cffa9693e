// Package openapicheck holds the OpenAPI document, and real traffic, to an
// independent validator. It is a module of its own so that users do not inherit one.
package openapicheck

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"iter"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/pb33f/libopenapi"
	validator "github.com/pb33f/libopenapi-validator"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/openapi"
)

type (
	ref struct {
		ID int `json:"id" validate:"min=1"`
	}
	note struct {
		ref
		Text    string     `json:"text" validate:"max=5" jsonschema:"What it says"`
		Due     *time.Time `json:"due"`
		Replies []note     `json:"replies,omitempty"`
	}
	query struct {
		Limit int      `json:"limit" validate:"max=100" jsonschema:"default=20"`
		Tags  []string `json:"tags,omitempty"`
		Near  *ref     `json:"near,omitempty"`
	}
	attachment struct {
		File mcproc.File `json:"file"`
	}
)

var errNoNote = mcproc.ErrorType[ref]{Code: mcproc.CodeNotFound, Message: "No such note"}

func text() mcproc.File { return mcproc.File{Name: "a.txt", Body: strings.NewReader("abc")} }

func at(method, path string) mcproc.Meta { return mcproc.Meta{Method: method, Path: path} }

var router = mcproc.Group(mcproc.Router{
	"list": mcproc.NewProcedure(func(context.Context, query) ([]note, error) { return []note{{Replies: []note{{}}}}, nil },
		at("GET", "/notes"), mcproc.Meta{Summary: "List notes", Description: "All <of> them"}),
	"get": mcproc.NewProcedure(func(_ context.Context, in ref) (*note, error) {
		return map[int]*note{1: {}}[in.ID], map[int]error{404: errNoNote.New(in), 500: errors.New("failed")}[in.ID]
	}, at("GET", "/notes/{id}"), errNoNote),
	"put": mcproc.NewProcedure(func(_ context.Context, in note) (note, error) { return in, nil }, at("PUT", "/notes/{id}"), mcproc.Meta{SuccessStatus: 201}),
	"delete": mcproc.NewProcedure(func(context.Context, ref) (struct{}, error) { return struct{}{}, nil },
		at("DELETE", "/notes/{id}"), mcproc.Meta{Deprecated: true}, mcproc.RequireScopes("write")),
	"sum": mcproc.NewProcedure(func(_ context.Context, in []int) (int, error) { return len(in), nil }),
	"own": mcproc.NewProcedure(func(_ context.Context, in map[string]any) (any, error) { return in, nil }, mcproc.Schema{Input: json.RawMessage(
		`{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","properties":{"n":{"$ref":"#/$defs/n"},"more":{"$ref":"#"}},"$defs":{"n":{"type":"integer"}}}`)}),
	"file":   mcproc.NewProcedure(func(context.Context, map[string]string) (mcproc.File, error) { return text(), nil }, at("GET", "/files/{path...}")),
	"nested": mcproc.NewProcedure(func(context.Context, struct{}) (attachment, error) { return attachment{text()}, nil }),
	"watch": mcproc.NewProcedure(func(context.Context, struct{}) (iter.Seq2[ref, error], error) {
		return func(yield func(ref, error) bool) { yield(ref{1}, nil) }, nil
	}),
	"search": mcproc.NewProcedure(func(context.Context, ref) (int, error) { return 0, nil }, at("QUERY", "/search")),
	"hidden": mcproc.NewProcedure(func(context.Context, ref) (int, error) { return 0, nil },
		mcproc.Visible(func(context.Context, *mcproc.Endpoint) bool { return false })),
}, mcproc.Meta{Tags: []string{"notes"}})

var options = &openapi.Options{
	Title: "Notes", Version: "1", SecurityScheme: json.RawMessage(`{"type":"http","scheme":"bearer"}`), Logger: slog.New(slog.DiscardHandler),
}

func document(t *testing.T) []byte {
	t.Helper()
	data, err := openapi.Document(t.Context(), router, options)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func newValidator(t *testing.T) validator.Validator {
	t.Helper()
	parsed, err := libopenapi.NewDocument(document(t))
	if err != nil {
		t.Fatal(err)
	}
	v, errs := validator.NewValidator(parsed)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	return v
}

func TestTheDocumentIsValidAndStable(t *testing.T) {
	if valid, faults := newValidator(t).ValidateDocument(); !valid {
		t.Errorf("%v", faults)
	}
	const golden = "testdata/openapi.json"
	if os.Getenv("MCPROCTEST_UPDATE") == "1" {
		if err := os.WriteFile(golden, document(t), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	for range 10 {
		if got := document(t); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("the document differs from %s (%v); set MCPROCTEST_UPDATE=1 and read the diff", golden, err)
		}
	}
}

func TestTrafficAgreesWithTheDocument(t *testing.T) {
	v := newValidator(t)
	handler, err := openapi.NewHandler(t.Context(), router, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		method, target, body string
		status               int
	}{
		{"GET", "/notes?limit=5&tags=a&tags=b&near[id]=1", "", 200},
		{"GET", "/notes?limit=500", "", 400},
		{"GET", "/notes/1", "", 200},
		{"GET", "/notes/2", "", 204},
		{"GET", "/notes/0", "", 400},
		{"GET", "/notes/404", "", 404},
		{"GET", "/notes/500", "", 500},
		{"PUT", "/notes/1", `{"text":"a","due":"2026-01-01T00:00:00Z","replies":[{"id":2,"text":"b"}]}`, 201},
		{"PUT", "/notes/1", `{"text":"a","replies":[{"id":2,"text":"too long"}]}`, 400},
		{"PUT", "/notes/1", `{}`, 400},
		{"DELETE", "/notes/1", "", 204},
		{"POST", "/sum", `[1,2]`, 200},
		{"POST", "/own", `{"n":1,"more":{"n":2}}`, 200},
		{"POST", "/own", `{"more":{"n":"x"}}`, 400},
		{"GET", "/files/a", "", 200},
		{"POST", "/nested", "", 200},
		{"POST", "/watch", "", 200},
	} {
		request := func() *http.Request {
			r := httptest.NewRequestWithContext(mcproc.WithScopes(t.Context(), "write"), test.method, test.target, strings.NewReader(test.body))
			if r.Header.Set("Authorization", "Bearer a"); test.body != "" {
				r.Header.Set("Content-Type", "application/json")
			}
			return r
		}
		recorder := httptest.NewRecorder()
		handler.ServeHTTP(recorder, request())
		if valid, faults := v.ValidateHttpRequest(request()); recorder.Code != test.status || valid == (test.status == 400) {
			t.Errorf("%v: we answered %d %s, and the validator found %v", test, recorder.Code, recorder.Body, faults)
		}
		if valid, faults := v.ValidateHttpResponse(request(), recorder.Result()); !valid {
			t.Errorf("%v: the response %s has %v", test, recorder.Body, faults)
		}
	}
}
