package mcproc

import (
	"context"
	"errors"
	"net/http"
	"reflect"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/args"
	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
)

// Invoke runs one call: the [Visible] tests, the scopes, the interceptors, the
// input check, [Confirm], and the handler, whose output goes to call.Send.
//
// It recovers panics, and logs what callers may not see. The error is returned
// in full: pass it through [Endpoint.PublicError] before it leaves the process.
// A hidden endpoint gives NOT_FOUND.
func (e *Endpoint) Invoke(ctx context.Context, call Call) error {
	call.Endpoint = e
	if call.Header == nil {
		call.Header = http.Header{}
	}
	if call.ResponseHeader == nil {
		call.ResponseHeader = http.Header{}
	}
	if call.Send == nil {
		call.Send = func(context.Context, any) error { return nil }
	}
	if !e.Visible(ctx) {
		return hiddenError{e}
	}
	err := e.checkScopes(ctx)
	if err == nil {
		err = e.chain(ctx, call)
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
	in, err := e.decode(ctx, call)
	if err != nil {
		return err
	}
	if e.confirm != nil && call.Kind.isMCP() {
		if err := e.askToConfirm(ctx, call); err != nil {
			return err
		}
	}
	out, err := e.procedure.run(ctx, in.Interface())
	// Only MCP can take a stream that the output's type did not announce.
	streams := e.event != nil || e.output == OutputAny && call.Kind.isMCP() && out != nil && shape.EventOf(reflect.TypeOf(out)) != nil
	if streams && err == nil {
		return e.stream(ctx, call, reflect.ValueOf(out))
	}
	return e.deliver(ctx, call, out, err)
}

// decode returns a pointer to the checked input.
func (e *Endpoint) decode(ctx context.Context, call Call) (reflect.Value, error) {
	r, in := e.reflected(), reflect.New(e.procedure.in)
	if len(r.mistakes) > 0 {
		return in, errors.Join(mistakesAt(e.path, r.mistakes)...)
	}
	if call.unwrapError != nil && call.Input == nil {
		return in, invalidInput("Input validation failed", call.unwrapError)
	}
	err := r.decoder.Decode(ctx, call.Input, call.Params, in.Interface())
	if issues, ok := errors.AsType[issue.List](err); ok && call.wrapped {
		err = issues.Under(args.WrapperKey)
	}
	return in, invalidInput("Input validation failed", err)
}

// deliver sends an output or event unless it came with an error, and closes its
// bodies either way.
func (e *Endpoint) deliver(ctx context.Context, call Call, v any, err error) error {
	defer e.closeBodies(ctx, call, v)()
	if err != nil {
		return err
	}
	if r := e.reflected(); r.outputFits != nil {
		if err := e.checkOutput(ctx, r, v); err != nil {
			return err
		}
	}
	// An iterator may recover panics, or yield from another goroutine.
	return safe.Do(func() error { return call.Send(ctx, v) })
}

func (e *Endpoint) stream(ctx context.Context, call Call, events reflect.Value) error {
	if x := exchangeOf(ctx); x != nil && x.endpoint == e {
		x.streaming.Store(true)
	}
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
		}
	}
	// An iterator that stops quietly on cancellation has not finished.
	if err := ctx.Err(); err != nil || sent || !call.needsEvent {
		return err
	}
	return returnedNothing()
}

// logFailure logs an error whose cause the caller is not told.
func (e *Endpoint) logFailure(ctx context.Context, call Call, err error) {
	if err == nil || e.logPanic(ctx, call, err) || call.Kind.isMCP() && asProtocolError(err) != nil {
		return
	}
	public := e.PublicError(err)
	if public.Status >= http.StatusInternalServerError && public.Err != nil && !e.logPanic(ctx, call, public.Err) {
		_ = safe.Do(func() error { // the logger is the user's code too
			e.log().ErrorContext(ctx, "mcproc: call failed", "procedure", pathName(e.path), "kind", string(call.Kind), "error", public.Err)
			return nil
		})
	}
}

// logPanic logs a panic the first time that it is seen, and reports whether err
// holds one. It runs at once, as an interceptor may yet swallow the error.
func (e *Endpoint) logPanic(ctx context.Context, call Call, err error) (panicked bool) {
	if err == nil {
		return false
	}
	_ = safe.Do(func() error { // so are the logger and the error's methods
		var p *safe.Panic
		if p, panicked = errors.AsType[*safe.Panic](err); panicked && p.Claim() {
			e.log().ErrorContext(ctx, "mcproc: call panicked", "procedure", pathName(e.path), "kind", string(call.Kind),
				"error", err, "stack", string(p.Stack))
		}
		return nil
	})
	return panicked
}

// checkOutput holds one output or event to its schema and its rules.
func (e *Endpoint) checkOutput(ctx context.Context, r *reflection, v any) error {
	if raw, ok := v.(*mcp.CallToolResult); ok && raw != nil {
		if raw.IsError || asksForInput(raw.InputRequests, raw.RequestState) {
			return nil
		}
		v = raw.StructuredContent
	} else if e.kindOfValue(v) != OutputValue {
		return nil
	}
	data, err := e.wire.marshalWithoutBodies(v)
	if err != nil {
		return err
	}
	if err = r.outputFits(data); err == nil && r.outputRules != nil {
		value := reflect.New(e.sentType()).Elem()
		value.Set(reflect.ValueOf(v))
		err = r.outputRules.Check(ctx, value)
	}
	if _, panicked := errors.AsType[*safe.Panic](err); err == nil || panicked {
		return err
	}
	// As text: issues in an output are the server's fault, not the caller's.
	return errors.New("mcproc: the output breaks its schema or its rules: " + err.Error())
}
