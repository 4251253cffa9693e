package mcproc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/mcproc/mcproc/internal/args"
	"github.com/mcproc/mcproc/internal/schema"
)

var (
	// ErrInputRequired is returned by [Ask] while the user has yet to answer. The
	// handler returns it, and runs again when the answer comes. It is not a failure.
	ErrInputRequired = errors.New("mcproc: input required")

	// ErrDeclined is returned by [Ask] if the user declined or dismissed the
	// question. If the handler returns it, the caller gets FORBIDDEN.
	ErrDeclined = errors.New("mcproc: the user declined")
)

// Ask asks the user a question, through the MCP client. The client shows message and
// a form with the fields of T, which must be a flat struct. Each question of one call
// needs a key of its own.
//
// At first it returns [ErrInputRequired], which the handler must return. The
// handler then runs again from the top, so ask before any side effect. This time
// Ask returns the checked answer, or [ErrDeclined].
//
// Earlier answers travel with the client, signed with the registrar's StateKey
// and bound to the procedure, its arguments and the user. They expire after
// ten minutes; until then they can be replayed. In the run of a [Task], the task
// keeps the answers, and waits for one until it expires.
//
// If the client cannot be asked, or the call is not over MCP, the error is
// PRECONDITION_FAILED.
func Ask[T any](ctx context.Context, key, message string) (T, error) {
	return ask[T](ctx, key, func() (string, error) { return message, nil })
}

func ask[T any](ctx context.Context, key string, message func() (string, error)) (T, error) {
	var answer, zero T
	transport := abilitiesIn(ctx)
	if transport.called() == nil {
		return zero, errNobodyToAsk()
	}
	f := transport.called().formFor(reflect.TypeFor[T]())
	if f.err != nil {
		return zero, f.err
	}
	content, err := transport.ask(ctx, question{key: key, message: message, schema: f.schema})
	if err != nil {
		return zero, err
	}
	if err := f.decoder.Decode(ctx, content, nil, &answer); err != nil {
		return zero, invalidInput("The user's answer failed validation", err)
	}
	return answer, nil
}

// form is the schema and the decoder of one type of answer.
type form struct {
	schema  json.RawMessage
	decoder *args.Decoder
	err     error
}

func (e *Endpoint) formFor(t reflect.Type) *form {
	if f, ok := e.forms.Load(t); ok {
		return f.(*form)
	}
	// A client may add keys of its own to an answer.
	var r reflection
	e.reflectArguments(&r, e.wire.codec.Input.Of(t), nil, Validation{
		Validator:         e.validation.Validator,
		IgnoreUnknown:     new(true),
		OptionalByDefault: new(false), // a dialect must not let a question go unanswered
	})
	f := &form{schema: r.input, decoder: r.decoder, err: errors.Join(r.mistakes...)}
	if f.err == nil {
		_, f.err = schema.Form(r.input, modernRevision) // if this cannot show it, none can
	}
	if f.err != nil {
		f.err = fmt.Errorf("mcproc: Ask[%v]: %w", t, f.err)
	}
	e.forms.Store(t, f)
	return f
}

func errNobodyToAsk() error { return cannotAsk("it is not an MCP call") }

func cannotAsk(reason string) *Error {
	return NewError(CodePreconditionFailed, "This call needs an answer from the user, who cannot be asked: "+reason)
}
