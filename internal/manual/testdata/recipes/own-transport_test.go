package page

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"strings"
	"testing"

	"github.com/mcproc/mcproc"
)

type User struct {
	ID   int    `json:"id" validate:"min=1"`
	Hash string `json:"hash"`
}

var errTaken = mcproc.ErrorType[User]{Code: mcproc.CodeConflict, Message: "Taken"}

func getUser(_ context.Context, in User) (User, error) { return User{ID: in.ID, Hash: "secret"}, nil }

func failing(err error) mcproc.Node {
	return mcproc.NewProcedure(func(context.Context, struct{}) (struct{}, error) { return struct{}{}, err }, errTaken)
}

func askForUser(ctx context.Context, _ struct{}) (User, error) {
	return mcproc.Ask[User](ctx, "user", "Who?")
}

func TestReplies(t *testing.T) {
	never := func(context.Context, *mcproc.Endpoint) bool { return false }
	router := mcproc.Router{
		"user":    mcproc.Router{"get": mcproc.NewProcedure(getUser)},
		"hidden":  mcproc.NewProcedure(getUser, mcproc.Visible(never)),
		"guarded": mcproc.NewProcedure(getUser, mcproc.RequireScopes("admin")),
		"confirm": mcproc.NewProcedure(getUser, mcproc.Confirm{}),
		"task":    mcproc.NewProcedure(getUser, mcproc.Task{}),
		"ask":     mcproc.NewProcedure(askForUser),
		"taken":   failing(errTaken.New(User{ID: 1, Hash: "secret"})),
		"broken":  failing(errors.New("the secret database is down")),
		"panic":   mcproc.NewProcedure(func(context.Context, struct{}) (User, error) { panic("secret") }),
		"stream":  mcproc.NewProcedure(func(context.Context, struct{}) (iter.Seq2[User, error], error) { return nil, nil }),
	}
	bus, err := NewBus(t.Context(), mcproc.Group(router, mcproc.Fields[User]{Hide: []string{"Hash"}}))
	must(t, err)

	const (
		user     = `{"output":{"id":1}}`
		notFound = `{"error":{"code":"NOT_FOUND","message":"No such subject"}}`
		masked   = `{"error":{"defined":false,"code":"INTERNAL_SERVER_ERROR","message":"Internal Server Error"}}`
	)
	for _, test := range []struct{ subject, input, want string }{
		{"user.get", `{"id":"1"}`, user},
		{"user.get", `{"id":0}`, "id: must be at least 1"},
		{"user.get", `{"id":`, "BAD_REQUEST"},
		{"unknown", `{}`, notFound},
		{"hidden", `{}`, notFound},
		{"stream", `{}`, notFound},
		{"guarded", `{}`, "Missing scopes: admin"},
		{"confirm", `{"id":1}`, user},
		{"task", `{"id":1}`, user},
		{"ask", `{}`, "PRECONDITION_FAILED"},
		{"taken", `{}`, `{"error":{"defined":true,"code":"CONFLICT","message":"Taken","data":{"id":1}}}`},
		{"broken", `{}`, masked},
		{"panic", `{}`, masked},
	} {
		reply, err := json.Marshal(bus.Handle(mcproc.WithUser(t.Context(), "ada"), test.subject, []byte(test.input)))
		must(t, err)
		if !strings.Contains(string(reply), test.want) {
			t.Errorf("%s %s gave %s, want %s", test.subject, test.input, reply, test.want)
		}
	}

	asTool := mcproc.Call{Kind: mcproc.KindTool, Input: []byte(`{"id":1}`)}
	wantCode(t, bus["confirm"].Invoke(t.Context(), asTool), mcproc.CodePreconditionFailed)
}

func TestAWrongTagFailsAtTheStart(t *testing.T) {
	type input struct {
		Limit int `jsonschema:"minimun=1"`
	}
	list := func(context.Context, input) (string, error) { return "", nil }
	_, err := NewBus(t.Context(), mcproc.Router{"list": mcproc.NewProcedure(list)})
	if err == nil || !strings.Contains(err.Error(), "minimun") {
		t.Errorf("got %v", err)
	}
}
