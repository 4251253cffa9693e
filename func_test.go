package mcproc_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/mcproc/mcproc"
)

type appError struct{ Query string }

func (e *appError) Error() string { return e.Query }

type appErrors []string

func (e appErrors) Error() string { return strings.Join(e, ", ") }

func TestNewFuncTakesAnyFunction(t *testing.T) {
	page := func(ctx context.Context, id int64, after *string, tags ...string) (string, error) {
		return fmt.Sprint(id, " ", encode(after), " ", tags), ctx.Err()
	}
	pageKeys := []string{"id", "after", "tags"}
	counting := func(n int) iter.Seq2[int, error] {
		return func(yield func(int, error) bool) { _ = yield(n-1, nil) && yield(n, nil) }
	}
	for _, test := range []struct {
		fn              any
		params          []string
		arguments, want string
	}{
		{page, pageKeys, `{"id":"7"}`, "7 null []"},
		{page, pageKeys, `{"id":7,"after":"a","tags":["x","y"]}`, `7 "a" [x y]`},
		{page, pageKeys, `{"tag":"x"}`, `id: is required; send an integer | tag: unknown key; did you mean "tags"?`},
		{strings.Repeat, []string{"-", "größe"}, `{"-":"ab","größe":2}`, "abab"},
		{func(c contact) string { return c.Email }, nil, `{"email":"a@b.example"}`, "a@b.example"},
		{func(c *contact) string { return c.Email }, nil, `{}`, "email: is required; send a string"},
		{func(contact) {}, []string{"to"}, `{"to":{"email":"x"}}`, `to.email: must be an email address, got "x"`},
		{func() {}, nil, `{}`, ""},
		{func(context.Context) error { return nil }, []string{}, `{}`, ""},
		{func() error { return errors.New(secret) }, nil, `{}`, "INTERNAL_SERVER_ERROR"},
		{func() *appError { return &appError{secret} }, nil, `{}`, "INTERNAL_SERVER_ERROR"},
		{func() (int, *appError) { return 1, nil }, nil, `{}`, "1"},
		{func() appErrors { return appErrors{secret} }, nil, `{}`, "INTERNAL_SERVER_ERROR"},
		{func() (int, appErrors) { return 1, nil }, nil, `{}`, "1"},
		{func() (*appError, error) { return &appError{"logged"}, nil }, nil, `{}`, `{"Query":"logged"}`},
		{func() int { panic(secret) }, nil, `{}`, "INTERNAL_SERVER_ERROR"},
		{counting, []string{"n"}, `{"n":3}`, "3"},
	} {
		wantEqual(t, outcome(call(t, only(t, modern, mcproc.NewFunc(test.fn, test.params)), "p", test.arguments)), test.want)
	}

	node := mcproc.NewFunc(page, pageKeys, mcproc.Meta{Summary: "Turn a page"})
	listed := tools(t, only(t, modern, node))[0]
	wantEqual(t, listed.Description, "Turn a page")
	wantJSON(t, listed.InputSchema, `{"type":"object","additionalProperties":false,"required":["id"],"properties":{
		"id":{"type":"integer"},"after":{"type":"string"},"tags":{"type":"array","items":{"type":"string"}}}}`)
	wantEqual(t, endpointOf(t, node).Is(node), true)
}

func TestAFunctionThatDoesNotFitFailsTheLoad(t *testing.T) {
	for _, test := range []struct {
		fn     any
		params []string
		want   string
	}{
		{nil, nil, "pass a function"},
		{42, nil, "got a int"},
		{(func())(nil), nil, "the function is nil"},
		{func(int) {}, nil, "has 1 parameters beside any context, but params names 0"},
		{func(context.Context, int) {}, []string{"ctx", "id"}, "params names 2"},
		{func(int, context.Context) {}, []string{"id", "ctx"}, "as the first parameter"},
		{func(int, int) {}, []string{"a", "a"}, `"a" twice`},
		{func(int) {}, []string{""}, "cannot be a key"},
		{func(int) {}, []string{"a,string"}, "cannot be a key"},
		{func(chan int) {}, []string{"c"}, `parameter "c": JSON cannot carry chan int; add a Convert for it, or wrap`},
		{func([]fmt.Stringer) {}, []string{"s"}, `parameter "s": JSON cannot be decoded into the interface fmt.Stringer`},
		{func(struct{ C chan int }) {}, []string{"s"}, `field "s.C": JSON cannot carry chan int; add a Convert for it, or tag`},
		{func() chan int { return nil }, nil, `output type: JSON cannot carry chan int; add a Convert for it, or use another`},
		{func() (int, bool) { return 0, false }, nil, "must return (Out, error)"},
		{func() (error, error) { return nil, nil }, nil, "must return (Out, error)"},
	} {
		err := newRegistrar(mcproc.Router{"p": mcproc.NewFunc(test.fn, test.params)}, nil).Load(t.Context())
		wantContains(t, err, "mcproc: p: ", test.want)
	}
}

func TestAnErrorDoesNotPrintTheStructOfParameters(t *testing.T) {
	question := mcproc.ConfirmWith(func(context.Context, int) (string, error) { return "Sure?", nil })
	err := newRegistrar(mcproc.NewFunc(func(int) {}, []string{"id"}, question, mcproc.Tool{Name: "p"}), nil).Load(t.Context())
	wantContains(t, err, "ConfirmWith takes int, but the procedure's input is the named parameters of a function; use Confirm")
}
