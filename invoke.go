package mcproc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"

	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
	"github.com/mcproc/mcproc/internal/streamstart"
)

// Invoke runs one call: the [Visible] tests, the scopes, the interceptors, the
// input check, [Confirm], and the handler, whose output goes to call.Send.
//
// It recovers panics, and logs what callers may not see. The error is returned
// in full: pass it through [Endpoint.PublicError] before it leaves the process.
// A hidden endpoint gives NOT_FOUND.
func (e *Endpoint) Invoke(ctx context.Context, call Call) error {
	call.Endpoint = e
	call.fillIn()
	ctx = call.withAbilities(ctx)
	if !e.Visible(ctx) {
		return hiddenError{e}
	}
	err := e.checkScopes(ctx)
	if err == nil {
		err = e.chain(ctx, e.withOutputCheck(call))
	}
	e.logFailure(ctx, call, err)
	return err
}

// handle is the end of the interceptor chain.
func (e *Endpoint) handle(ctx context.Context, call Call) error {
	if call.Kind == KindComplete {
		return e.complete(ctx, call)
	}
	if !e.Implemented() {
		return &Error{Code: CodeNotImplemented, Err: errNoHandler}
	}
	in, err := e.decode(ctx, call, nil)
	if err != nil {
		return err
	}
	if err := e.admit(ctx, call, in.Interface()); err != nil {
		return err
	}
	out, err := e.procedure.run(ctx, in.Interface())
	if err == nil && e.isStream(call, out) {
		return e.stream(ctx, call, reflect.ValueOf(out))
	}
	return e.deliver(ctx, call, out, err)
}

// admit returns nil if the handler is to run here and now. in is a *In.
func (e *Endpoint) admit(ctx context.Context, call Call, in any) error {
	if !e.task.detachesItself() {
		return e.askToConfirm(ctx, call, in)
	}
	// This comes first, so that no user says yes to a call that is then refused.
	if err := call.transport().whyNotDetachable(ctx); err != nil {
		return err
	}
	if err := e.askToConfirm(ctx, call, in); err != nil {
		return err
	}
	return call.transport().detach(ctx)
}

// decode returns a pointer to the checked input. It stores the JSON that this was
// decoded from in *checked, unless that is nil.
func (e *Endpoint) decode(ctx context.Context, call Call, checked *json.RawMessage) (reflect.Value, error) {
	in := reflect.New(e.procedure.in)
	r := e.reflected()
	if len(r.mistakes) > 0 {
		return in, errors.Join(mistakesAt(e.path, r.mistakes)...)
	}
	// The transport's fault with the input has waited until here, so that the
	// guards came first. An interceptor may have set another input meanwhile.
	key, err := call.transport().inputKey()
	if err != nil && call.Input == nil {
		return in, invalidInput(inputFailed, err)
	}
	err = r.decoder.DecodeKeeping(ctx, call.Input, call.Params, in.Interface(), checked)
	if issues, ok := errors.AsType[issue.List](err); ok && key != "" {
		err = issues.Under(key)
	}
	return in, invalidInput(inputFailed, err)
}

func (e *Endpoint) isStream(call Call, out any) bool {
	if e.event != nil {
		return true
	}
	// An iterator may also hide in an interface. REST and RPC cannot take that:
	// their clients must know beforehand that a stream is coming.
	if e.output != OutputAny || out == nil || !call.Kind.isOnBehalf() {
		return false
	}
	return shape.EventOf(reflect.TypeOf(out)) != nil
}

func (e *Endpoint) stream(ctx context.Context, call Call, events reflect.Value) error {
	call.transport().beginStream()
	streamstart.Announce(ctx, call.ResponseHeader)
	sent := false
	if !events.IsNil() {
		for event, failure := range events.Seq2() {
			err, _ := reflect.TypeAssert[error](failure)
			if err == nil {
				err = ctx.Err()
			}
			if err := e.deliver(ctx, call, event.Interface(), err); err != nil {
				return err
			}
			sent = true
			if call.transport().hasEnough() {
				break
			}
		}
	}
	// An iterator that stops quietly on cancellation has not finished.
	if err := ctx.Err(); err != nil {
		return err
	}
	if !sent {
		return call.transport().emptyStreamError()
	}
	return nil
}

// deliver sends an output or event unless it came with an error, and closes its
// bodies either way.
func (e *Endpoint) deliver(ctx context.Context, call Call, v any, err error) error {
	defer e.closeBodies(ctx, call, v)()
	if err != nil {
		return err
	}
	// A panic must not pass through an iterator, which may swallow it, or may be
	// yielding from a goroutine of its own.
	return safe.Do(func() error { return call.Send(ctx, v) })
}

// withOutputCheck puts the check of outputs right before the transport, where it
// also sees what an interceptor sends.
func (e *Endpoint) withOutputCheck(call Call) Call {
	if call.Kind == KindComplete || e.reflected().outputFits == nil {
		return call
	}
	send := call.Send
	transport := call.transport()
	limit := transport.resultLimit()
	call.Send = func(ctx context.Context, v any) error {
		err := e.checkOutput(ctx, v, limit)
		if limit > 0 && errors.Is(err, codec.ErrTooLarge) {
			return transport.tooLarge()
		}
		if err != nil {
			return err
		}
		return send(ctx, v)
	}
	return call
}

func (e *Endpoint) checkOutput(ctx context.Context, v any, limit int64) error {
	switch kind := e.kindOfValue(v); {
	case kind == OutputValue:
		return e.checkValue(ctx, v, limit)
	case kind == OutputFile && e.output == OutputValue:
		return fmt.Errorf("mcproc: the output breaks its schema: it is a %T, not JSON", v)
	}
	return nil
}

// checkValue holds a JSON output to the schema and the rules, if e checks them.
// One that is over the transport's limit gives codec.ErrTooLarge, and is not checked.
func (e *Endpoint) checkValue(ctx context.Context, v any, limit int64) (err error) {
	defer safe.Recover(&err)
	r := e.reflected()
	if r.outputFits == nil {
		return nil
	}
	data, err := e.wire.marshalWithoutBodies(v, limit)
	if err != nil {
		return err
	}
	err = r.outputFits(ctx, data)
	if err != nil && errors.Is(err, ctx.Err()) {
		return err
	}
	if err == nil && r.outputRules != nil {
		if value, ok := e.asSentType(v, data); ok {
			err = r.outputRules.Check(ctx, value)
		}
	}
	if _, panicked := errors.AsType[*safe.Panic](err); err == nil || panicked {
		return err
	}
	// As text: issues in an output are the server's fault, not the caller's.
	return errors.New("mcproc: the output breaks its schema or its rules: " + err.Error())
}

// asSentType returns an output as the type that has the rules. An interceptor may
// send another type that looks the same, which is then read back from its JSON.
func (e *Endpoint) asSentType(v any, data []byte) (reflect.Value, bool) {
	pointer := reflect.New(e.sentType())
	if reflect.TypeOf(v) == e.sentType() {
		pointer.Elem().Set(reflect.ValueOf(v))
		return pointer.Elem(), true
	}
	return pointer.Elem(), e.Unmarshal(data, pointer.Interface()) == nil
}

// fillIn spares interceptors and handlers a check for nil.
func (c *Call) fillIn() {
	if c.Header == nil {
		c.Header = http.Header{}
	}
	if c.ResponseHeader == nil {
		c.ResponseHeader = http.Header{}
	}
	if c.Send == nil {
		c.Send = func(context.Context, any) error { return nil }
	}
}
