package mcproc_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-playground/validator/v10"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

var errNoContact = mcproc.ErrorType[contact]{Code: mcproc.CodeNotFound, Message: "No contact"}

func TestWhatTheModelReadsOfAnError(t *testing.T) {
	errBusy := mcproc.ErrorType[none]{Code: "TOO_BUSY"}
	for _, test := range []struct {
		err  error
		want string
	}{
		{errNoContact.New(contact{"a"}), `{"defined":true,"code":"NOT_FOUND","message":"No contact","data":{"email":"a"}}`},
		{fmt.Errorf("%s: %w", secret, errNoContact.New(contact{})), `{"defined":true,"code":"NOT_FOUND","message":"No contact","data":{"email":""}}`},
		{&mcproc.Error{Defined: true, Code: mcproc.CodeNotFound, Data: 1, Err: errors.New(secret)}, `{"defined":false,"code":"NOT_FOUND","message":"Not Found","data":1}`},
		{errBusy, `{"defined":true,"code":"TOO_BUSY","message":"Too Busy"}`},
		{mcproc.NewError(mcproc.CodeGone, "<gone>"), `{"defined":false,"code":"GONE","message":"<gone>"}`},
		{errors.New(secret), masked},
		{context.DeadlineExceeded, masked},
		{(*mcproc.Error)(nil), masked},
		{&mcproc.Error{Message: secret}, masked},
		{&mcproc.Error{Code: mcproc.CodeGone, Data: func() {}}, masked},
		{fmt.Errorf("upstream: %w", &jsonrpc.Error{Code: 1, Message: secret}), masked},
		{mcproc.ErrInputRequired, masked},
	} {
		var log logs
		result := call(t, serve(t, modern, mcproc.Router{"p": failing(test.err, errNoContact, errBusy)}, &mcproc.RegistrarOptions{Logger: log.logger()}), "p", "")
		wantEqual(t, text(result), test.want)
		wantEqual(t, result.IsError && result.StructuredContent == nil, true)
		wantEqual(t, strings.Count(log.String(), "level=ERROR") == 1, test.want == masked)
	}
}

func TestABareProtocolErrorPassesThrough(t *testing.T) {
	_, err := only(t, modern, failing(&jsonrpc.Error{Code: -32042, Message: "as it is"})).CallTool(t.Context(), &mcp.CallToolParams{Name: "p"})
	wantJSON(t, wireError(t, err), `{"code":-32042,"message":"as it is"}`)
}

func TestErrorTypesMatch(t *testing.T) {
	for _, test := range []struct {
		err     error
		matches bool
	}{
		{fmt.Errorf("wrapped: %w", errNoContact.New(contact{"a"})), true},
		{&mcproc.Error{Code: mcproc.CodeNotFound, Data: json.RawMessage(`{"email":"a"}`)}, true},
		{&mcproc.Error{Code: mcproc.CodeNotFound, Data: map[string]any{"email": "a"}}, true},
		{&mcproc.Error{Code: mcproc.CodeNotFound, Data: json.RawMessage(`1`)}, false},
		{&mcproc.Error{Code: mcproc.CodeNotFound, Data: box[int]{}}, false},
		{&mcproc.Error{Code: mcproc.CodeGone, Data: contact{"a"}}, false},
		{mcproc.NewError(mcproc.CodeNotFound, ""), false},
		{nil, false},
	} {
		data, ok := errNoContact.Match(test.err)
		if ok != test.matches || errors.Is(test.err, errNoContact) != test.matches || (data.Email == "a") != test.matches {
			t.Errorf("%v: got %v, %v", test.err, data, ok)
		}
	}
}

func TestStatuses(t *testing.T) {
	e := endpointOf(t, returning("", mcproc.ErrorType[none]{Code: "TEAPOT", Status: 418}))
	for want, err := range map[int]error{
		499: mcproc.NewError(mcproc.CodeClientClosedRequest, ""),
		418: mcproc.NewError("TEAPOT", ""),
		500: mcproc.NewError("MINE", ""),
		423: &mcproc.Error{Code: "MINE", Status: 423},
		409: &mcproc.Error{Code: mcproc.CodeConflict, Status: 200},
	} {
		wantEqual(t, e.PublicError(err).Status, want)
	}
}

type bomb struct{}

func (bomb) MarshalJSON() ([]byte, error) { panic(secret) }
func (*bomb) UnmarshalJSON([]byte) error  { panic(secret) }
func (*bomb) Read([]byte) (int, error)    { panic(secret) }

func TestAPanicAnywhereIsMaskedLoggedOnceAndSeen(t *testing.T) {
	rule := validator.New()
	must(t, rule.RegisterValidation("bomb", func(validator.FieldLevel) bool { panic(secret) }))
	var iterator iter.Seq2[int, error] = func(yield func(int, error) bool) { yield(1, nil); panic(secret) }
	for name, p := range map[string]mcproc.Node{
		"handler":     mcproc.NewProcedure(func(context.Context, box[any]) (int, error) { panic(mcproc.NewError(mcproc.CodeGone, secret)) }),
		"iterator":    returning(iterator),
		"interceptor": returning("", mcproc.Use(func(context.Context, mcproc.Call, mcproc.Next) error { panic(secret) })),
		"marshaler":   returning(box[bomb]{}),
		"raw result":  returning(&mcp.CallToolResult{StructuredContent: bomb{}}),
		"error data":  failing(&mcproc.Error{Code: mcproc.CodeGone, Data: bomb{}}),
		"unmarshaler": taking[box[bomb]](),
		"reader":      returning[io.Reader](&bomb{}),
		"rule":        mcproc.EchoOf(field[int](`validate:"bomb"`), nil, mcproc.Validation{Validator: rule}),
		"conversion":  returning(colour(0), mcproc.Convert(func(colour) (int, error) { panic(secret) }, func(int) (colour, error) { return 0, nil })),
	} {
		t.Run(name, func(t *testing.T) {
			var log logs
			var seen error
			session := serve(t, modern, mcproc.Group(mcproc.Router{"p": p, "ok": returning("ok")}, mcproc.Validation{IgnoreUnknown: new(true)}),
				&mcproc.RegistrarOptions{Logger: log.logger(), Interceptors: []mcproc.Interceptor{
					func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
						seen = next(ctx, call)
						return seen
					},
				}})
			wantEqual(t, text(call(t, session, "p", `{"v":1}`)), masked)
			wantEqual(t, seen != nil, true)
			wantEqual(t, strings.Count(log.String(), "level=ERROR"), 1)
			wantContains(t, &log, secret, "errors_test.go", "procedure=p")
			wantEqual(t, text(call(t, session, "ok", "")), "ok")
		})
	}
}

func TestAFailureMidwayIsMasked(t *testing.T) {
	for _, p := range []mcproc.Node{
		returning(events(errors.New(secret), 1)),
		returning(io.MultiReader(strings.NewReader("a"), iotest.ErrReader(errors.New(secret)))),
	} {
		wantEqual(t, text(call(t, only(t, modern, p), "p", "")), masked)
	}
}

func TestAValueThatContainsItselfIsAnError(t *testing.T) {
	loop := map[string]any{}
	loop["a"] = []any{loop}
	wantEqual(t, text(call(t, only(t, modern, returning(loop)), "p", "")), masked)
}
