package rpc_test

import (
	"context"
	"fmt"
	"io"
	"iter"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/rpc"
)

type (
	account struct {
		ID       int    `json:"id" jsonschema:"readOnly"`
		Name     string `json:"name"`
		Password string `json:"password,omitempty" jsonschema:"writeOnly"`
		Hash     string `json:"hash" jsonschema:"-"`
	}
	profile struct {
		Account account     `json:"account"`
		Photo   mcproc.File `json:"photo"`
	}
)

var (
	ada       = account{ID: 1, Name: "Ada", Password: "secret", Hash: "secret"}
	publicAda = account{ID: 1, Name: "Ada"}
	errTaken  = mcproc.ErrorType[account]{Code: mcproc.CodeConflict}

	sendValue = mcproc.NewProcedure(func(context.Context, struct{}) (account, error) { return ada, nil })
	sendError = mcproc.NewProcedure(func(context.Context, struct{}) (int, error) { return 0, errTaken.New(ada) }, errTaken)
	sendFile  = mcproc.NewProcedure(func(context.Context, struct{}) (profile, error) {
		return profile{ada, mcproc.File{Body: strings.NewReader("photo")}}, nil
	})
	sendEvents = mcproc.NewProcedure(func(context.Context, struct{}) (iter.Seq2[account, error], error) {
		return func(yield func(account, error) bool) {
			if yield(ada, nil) {
				yield(account{}, errTaken.New(ada))
			}
		}, nil
	}, errTaken)

	createAccount = mcproc.NewProcedure(describeAccount)
	updateAccount = mcproc.NewProcedure(describeAccount, mcproc.Meta{Method: "PUT", Path: "/accounts/{id}"})
)

// describeAccount answers with what it got.
func describeAccount(_ context.Context, in account) (string, error) {
	return fmt.Sprint(in.ID, "|", in.Name, "|", in.Password, "|", in.Hash), nil
}

// serveAccounts returns a Go client, and a function that posts and gives the raw reply.
func serveAccounts(t *testing.T, dialect rpc.Dialect) (*rpc.Client, func(route, body string) string) {
	t.Helper()
	router := mcproc.Router{
		"value": sendValue, "error": sendError, "file": sendFile, "events": sendEvents,
		"create": createAccount, "update": updateAccount,
	}
	handler, err := rpc.NewHandler(t.Context(), router, &rpc.Options{Dialect: dialect})
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := rpc.NewClient(t.Context(), server.URL, router, nil)
	if err != nil {
		t.Fatal(err)
	}
	return client, func(route, body string) string {
		response, err := server.Client().Post(server.URL+route, "application/json", strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		reply, err := io.ReadAll(response.Body)
		if err != nil {
			t.Fatal(err)
		}
		return string(reply)
	}
}

func TestHiddenAndWriteOnlyFieldsAreNotSent(t *testing.T) {
	for _, dialect := range []rpc.Dialect{rpc.V1, rpc.V2} {
		_, post := serveAccounts(t, dialect)
		for route, accounts := range map[string]int{"/value": 1, "/error": 1, "/file": 1, "/events": 2} {
			reply := post(route, "")
			if strings.Count(reply, `{"id":1,"name":"Ada"}`) != accounts || strings.Contains(reply, "secret") {
				t.Errorf("dialect %d, %s: got %s", dialect, route, reply)
			}
		}
	}
}

func TestAReadOnlyKeyIsTakenOnlyIfThePathNamesIt(t *testing.T) {
	_, post := serveAccounts(t, rpc.V1)
	for route, want := range map[string]string{"/create": `{"json":"0|Ada||"}`, "/update": `{"json":"9|Ada||"}`} {
		if got := post(route, `{"json":{"id":9,"name":"Ada"}}`); got != want {
			t.Errorf("%s: got %s, want %s", route, got, want)
		}
	}
}

func TestTheClientSendsWriteOnlyKeys(t *testing.T) {
	client, _ := serveAccounts(t, rpc.V1)
	if got, err := rpc.Call(t.Context(), client, createAccount, ada); got != "0|Ada|secret|" || err != nil {
		t.Errorf("create: got %q, %v", got, err)
	}
	if got, err := rpc.Call(t.Context(), client, updateAccount, ada); got != "1|Ada|secret|" || err != nil {
		t.Errorf("update: got %q, %v", got, err)
	}
}

func TestTheClientReadsReadOnlyKeys(t *testing.T) {
	client, _ := serveAccounts(t, rpc.V1)
	if got, err := rpc.Call(t.Context(), client, sendValue, struct{}{}); got != publicAda || err != nil {
		t.Errorf("a value: got %+v, %v", got, err)
	}
	if got, err := rpc.Call(t.Context(), client, sendFile, struct{}{}); got.Account != publicAda || err != nil {
		t.Errorf("beside a file: got %+v, %v", got, err)
	}

	events, err := rpc.Call(t.Context(), client, sendEvents, struct{}{})
	if err != nil {
		t.Fatal(err)
	}
	var got []account
	for event, err := range events {
		if err != nil {
			event, _ = errTaken.Match(err)
		}
		got = append(got, event)
	}
	if len(got) != 2 || got[0] != publicAda || got[1] != publicAda {
		t.Errorf("an event and an error's data: got %+v", got)
	}
}
