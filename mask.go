package mcproc

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/schemadoc"
)

// PublicError returns what a caller may be told of err, with every field filled
// in, or nil for nil. [Endpoint.Marshal] gives its JSON, which leaves Err out.
func (e *Endpoint) PublicError(err error) *Error {
	if err == nil {
		return nil
	}
	public, failure := safe.Get(func() Error { return classify(err) })
	if failure == nil && public.Data != nil {
		failure = safe.Do(func() error {
			_, err := e.wire.marshalErrorData(public.Data)
			return err
		})
	}
	if failure != nil {
		public = Error{Code: CodeInternal, Err: fmt.Errorf("mcproc: the error %s cannot be sent: %w", public.Code, failure)}
	}
	var spec ErrorSpec
	if i := slices.IndexFunc(e.declared, func(s ErrorSpec) bool { return s.describes(&public) }); i >= 0 {
		spec = e.declared[i]
	}
	public.Defined, public.Status = spec.Code != "", public.Code.status(public.Status, spec.Status)
	public.Message = cmp.Or(public.Message, public.Code.title())
	return &public
}

func classify(err error) Error {
	switch coded, _ := errors.AsType[*Error](err); {
	case coded != nil && coded.Code != "":
		return *coded
	case errors.Is(err, ErrDeclined):
		return Error{Code: CodeForbidden, Message: "The user declined. Do not try again unless they ask.", Err: err}
	case errors.Is(err, ErrInputRequired):
		return Error{Code: CodePreconditionRequired, Message: "The user's answer is required", Err: err}
	}
	return Error{Code: CodeInternal, Err: err}
}

// noEndpoint masks and logs the errors that belong to no procedure.
func noEndpoint(logger *slog.Logger) *Endpoint {
	return &Endpoint{config: config{logger: logger}, wire: newWire(nil)}
}

// errorJSON returns a public error as callers read it.
func (e *Endpoint) errorJSON(public *Error) []byte {
	data, err := e.Marshal(public, nil)
	if err != nil { // the data was encoded a moment ago, but by the user's code
		return e.errorJSON(NewError(CodeInternal, ""))
	}
	return data
}

// asProtocolError returns err if it is a bare *jsonrpc.Error. A wrapped one is
// more likely an upstream server's, and is masked.
func asProtocolError(err error) *jsonrpc.Error {
	protocol, _ := err.(*jsonrpc.Error) //nolint:errorlint // see above
	if protocol == nil || len(protocol.Data) > 0 && !json.Valid(protocol.Data) {
		return nil
	}
	return protocol
}

// protocolError is how all but tools fail. uri is set for a resource.
func (e *Endpoint) protocolError(limit int64, err error, uri string) error {
	if protocol := asProtocolError(err); protocol != nil {
		return protocol
	}
	public, data := e.errorWithin(limit, err)
	wire := &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: public.Message, Data: data}
	if public.Code == CodeBadRequest || public.Code == CodeNotFound {
		wire.Code = jsonrpc.CodeInvalidParams
	}
	if uri != "" {
		wire.Data = schemadoc.Parse(wire.Data).With("uri", schemadoc.String(uri)).JSON()
	}
	return wire
}

func publicMessage(err error) (string, bool) {
	if coded, _ := errors.AsType[*Error](err); coded != nil {
		return cmp.Or(coded.Message, coded.Code.title()), true
	}
	return "", false
}

// invalidInput turns issues into BAD_REQUEST, and passes any other error on.
func invalidInput(message string, err error) error {
	issues, ok := errors.AsType[issue.List](err)
	if !ok {
		return err
	}
	data, err := newWire(nil).marshalErrorData(map[string][]issue.Wire{"issues": issues.Wire()})
	if err != nil {
		return err
	}
	return &Error{Code: CodeBadRequest, Message: message, Data: json.RawMessage(data)}
}
