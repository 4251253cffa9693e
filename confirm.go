package mcproc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"

	"github.com/mcproc/mcproc/internal/interview"
	"github.com/mcproc/mcproc/internal/shape"
)

// Confirm has the user say yes before the handler runs, over MCP only. A no gives
// FORBIDDEN, and a client that cannot be asked gets PRECONDITION_FAILED.
//
// It guards against a model's mistake. It is not authorization: the client is
// trusted to ask.
type Confirm struct {
	_ [0]func()

	// Message is the question. The default names the procedure.
	Message string
	// IfPossible serves a client that cannot be asked without asking, for hosts
	// that have an approval of their own. Write new(true).
	IfPossible *bool
}

func (confirm Confirm) apply(c *config) error {
	c.confirm.required = true
	overrideFlag(&c.confirm.ifPossible, confirm.IfPossible)
	if confirm.Message != "" {
		c.confirm.wording = wording{text: confirm.Message}
	}
	return nil
}

// ConfirmWith is [Confirm] with a question that is worded from the checked input,
// such as "Delete the planet Mars?". In must be the procedure's. An error from
// message fails the call, and the user is not asked.
func ConfirmWith[In any](message func(context.Context, In) (string, error)) Option {
	return optionFunc(func(c *config) error {
		if message == nil {
			return errors.New("the function of ConfirmWith is nil; pass one, or use Confirm")
		}
		c.confirm.required = true
		c.confirm.wording = wording{
			in:     reflect.TypeFor[In](),
			derive: func(ctx context.Context, in any) (string, error) { return message(ctx, *in.(*In)) },
		}
		return nil
	})
}

// confirmRule is the Confirm and ConfirmWith options, merged.
type confirmRule struct {
	required   bool
	ifPossible *bool
	wording
}

// wording is a fixed text, or else a function of the input.
type wording struct {
	text   string
	in     reflect.Type
	derive func(ctx context.Context, in any) (string, error) // takes a *In
}

// check returns an error if w is worded from another type than in.
func (w wording) check(in reflect.Type) error {
	if w.in == nil || w.in == in {
		return nil
	}
	if shape.HoldsParameters(in) {
		return fmt.Errorf("takes %v, but the procedure's input is the named parameters of a function; "+
			"use Confirm, or a function that takes one struct", w.in)
	}
	return fmt.Errorf("takes %v, but the procedure's input is %v; give both the same type", w.in, in)
}

// confirmation has a field because some clients cannot show an empty form.
type confirmation struct {
	Confirm bool `json:"confirm" jsonschema:"title=Confirm,default=true"`
}

// askToConfirm returns nil if the call needs no yes, or has it. in is a *In.
func (e *Endpoint) askToConfirm(ctx context.Context, call Call, in any) error {
	if !e.confirm.required || !call.Kind.isOnBehalf() {
		return nil
	}
	if isSet(e.confirm.ifPossible) && !abilitiesIn(ctx).canAsk() {
		return nil
	}
	message := func() (text string, err error) {
		text = e.confirm.text
		if e.confirm.derive != nil {
			text, err = e.confirm.derive(ctx, in)
		}
		return cmp.Or(text, "Run "+cmp.Or(call.Name, pathName(e.path))+"?"), err
	}
	answer, err := ask[confirmation](ctx, e.confirmKey(call), message)
	if err != nil {
		return err
	}
	if !answer.Confirm {
		return ErrDeclined
	}
	return nil
}

// confirmKey makes one yes cover one thing. The signed state is bound to the
// transport's own call. A call inside that must be told from it, and from others.
func (e *Endpoint) confirmKey(call Call) string {
	const key = "mcproc_confirm"
	if call.transport().called() == e {
		return key
	}
	// An endpoint that stands in no router has no path. Its handler's name is the same on every replica.
	handler := runtime.FuncForPC(reflect.ValueOf(e.procedure.handler).Pointer()).Name()
	endpoint := fmt.Sprintf("%q %q %q %v %v %q", e.path, call.Name, handler, e.procedure.in, e.procedure.out, e.confirm.text)
	return key + "_" + interview.Digest(endpoint, call.Input, call.Params)
}
