package mcproc

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcproc/mcproc/internal/safe"
)

// A Code names a kind of error. Applications may define their own, whose HTTP
// status is 500 unless the error sets one.
type Code string

// The standard codes, with their HTTP status.
const (
	CodeBadRequest           Code = "BAD_REQUEST"            // 400
	CodeUnauthorized         Code = "UNAUTHORIZED"           // 401
	CodePaymentRequired      Code = "PAYMENT_REQUIRED"       // 402
	CodeForbidden            Code = "FORBIDDEN"              // 403
	CodeNotFound             Code = "NOT_FOUND"              // 404
	CodeMethodNotSupported   Code = "METHOD_NOT_SUPPORTED"   // 405
	CodeNotAcceptable        Code = "NOT_ACCEPTABLE"         // 406
	CodeTimeout              Code = "TIMEOUT"                // 408
	CodeConflict             Code = "CONFLICT"               // 409
	CodeGone                 Code = "GONE"                   // 410
	CodePreconditionFailed   Code = "PRECONDITION_FAILED"    // 412
	CodePayloadTooLarge      Code = "PAYLOAD_TOO_LARGE"      // 413
	CodeUnsupportedMediaType Code = "UNSUPPORTED_MEDIA_TYPE" // 415
	CodeUnprocessableContent Code = "UNPROCESSABLE_CONTENT"  // 422
	CodePreconditionRequired Code = "PRECONDITION_REQUIRED"  // 428
	CodeTooManyRequests      Code = "TOO_MANY_REQUESTS"      // 429
	CodeClientClosedRequest  Code = "CLIENT_CLOSED_REQUEST"  // 499
	CodeInternal             Code = "INTERNAL_SERVER_ERROR"  // 500
	CodeNotImplemented       Code = "NOT_IMPLEMENTED"        // 501
	CodeBadGateway           Code = "BAD_GATEWAY"            // 502
	CodeServiceUnavailable   Code = "SERVICE_UNAVAILABLE"    // 503
	CodeGatewayTimeout       Code = "GATEWAY_TIMEOUT"        // 504
)

var statuses = map[Code]int{
	CodeBadRequest:           400,
	CodeUnauthorized:         401,
	CodePaymentRequired:      402,
	CodeForbidden:            403,
	CodeNotFound:             404,
	CodeMethodNotSupported:   405,
	CodeNotAcceptable:        406,
	CodeTimeout:              408,
	CodeConflict:             409,
	CodeGone:                 410,
	CodePreconditionFailed:   412,
	CodePayloadTooLarge:      413,
	CodeUnsupportedMediaType: 415,
	CodeUnprocessableContent: 422,
	CodePreconditionRequired: 428,
	CodeTooManyRequests:      429,
	CodeClientClosedRequest:  499,
	CodeInternal:             500,
	CodeNotImplemented:       501,
	CodeBadGateway:           502,
	CodeServiceUnavailable:   503,
	CodeGatewayTimeout:       504,
}

// status returns the first of the chosen statuses that means an error, or else
// the code's own.
func (c Code) status(chosen ...int) int {
	for _, status := range append(chosen, statuses[c]) {
		if isErrorStatus(status) {
			return status
		}
	}
	return http.StatusInternalServerError
}

// CodeForStatus returns the standard code that has an HTTP status. For any other
// status from 400 to 499 it is BAD_REQUEST, and for the rest INTERNAL_SERVER_ERROR.
func CodeForStatus(status int) Code {
	for code, own := range statuses {
		if own == status {
			return code
		}
	}
	if isErrorStatus(status) && status < http.StatusInternalServerError {
		return CodeBadRequest
	}
	return CodeInternal
}

func isErrorStatus(status int) bool { return 400 <= status && status <= 599 }

// title turns NOT_FOUND into "Not Found".
func (c Code) title() string {
	words := strings.FieldsFunc(strings.ToLower(string(c)), func(r rune) bool { return r == '_' })
	for i, word := range words {
		first, size := utf8.DecodeRuneInString(word)
		words[i] = string(unicode.ToUpper(first)) + word[size:]
	}
	return strings.Join(words, " ")
}

// An Error is an error that callers may see. It is found through wrapping. Any
// other error reaches them as INTERNAL_SERVER_ERROR, without its text.
type Error struct {
	_ [0]func()

	// Defined is set by the library: the procedure declares this code with this
	// type of data.
	Defined bool `json:"defined"`
	Code    Code `json:"code"`
	// Message defaults to the code in title case.
	Message string `json:"message"`
	Data    any    `json:"data,omitempty"`
	// Status is the HTTP status, from 400 to 599. It defaults to the code's.
	Status int `json:"-"`
	// Err is the cause, which is never sent. It is logged if Status is 500 or more.
	Err error `json:"-"`
}

// NewError returns an error with no data, which needs no declaration.
func NewError(code Code, message string) *Error {
	return &Error{Code: code, Message: cmp.Or(message, code.title())}
}

// Error returns the code, the message and any cause.
func (e *Error) Error() string {
	if e == nil {
		return "nil *mcproc.Error"
	}
	text := string(e.Code) + ": " + e.message()
	if e.Err != nil {
		text += ": " + e.Err.Error()
	}
	return text
}

func (e *Error) message() string { return cmp.Or(e.Message, e.Code.title()) }

// Unwrap returns e.Err.
func (e *Error) Unwrap() error {
	if e == nil {
		return nil
	}
	return e.Err
}

// Is reports whether target is an [ErrorType] that matches e.
func (e *Error) Is(target error) bool {
	t, ok := target.(interface{ matches(*Error) bool })
	return ok && t.matches(e)
}

// An ErrorType is a kind of error whose data is a D; struct{} means none. As an
// [Option] it declares the error, which documents it and marks it as defined.
type ErrorType[D any] struct {
	_ [0]func()

	Code Code
	// Message defaults to the code in title case.
	Message string
	// Status is the HTTP status, from 400 to 599. It defaults to the code's.
	Status int
}

// New returns an error of this type.
func (t ErrorType[D]) New(data D) *Error {
	e := NewError(t.Code, t.Message)
	e.Status = t.Status
	if t.dataType() != nil {
		e.Data = data
	}
	return e
}

// Match returns the data of the [*Error] in err, if it has t's code and its data
// is a D, or arrived as JSON that decodes to one. errors.Is(err, t) works too.
func (t ErrorType[D]) Match(err error) (data D, ok bool) {
	e, _ := errors.AsType[*Error](err)
	if e == nil || e.Code != t.Code {
		return data, false
	}
	data, ok = e.Data.(D)
	if ok || t.dataType() == nil {
		return data, true
	}
	switch e.Data.(type) {
	case nil:
		kind := t.dataType().Kind()
		return data, kind == reflect.Interface || kind == reflect.Pointer
	case json.RawMessage, map[string]any, []any, string, float64, json.Number, bool:
		return recode[D](e.Data)
	}
	return data, false
}

// recode reads data that a client decoded as plain JSON values into a D.
func recode[D any](plain any) (D, bool) {
	var data, zero D
	encoded, err := json.Marshal(plain)
	if err != nil || json.Unmarshal(encoded, &data) != nil {
		return zero, false
	}
	return data, true
}

// Error makes t usable as the target of [errors.Is].
func (t ErrorType[D]) Error() string { return t.Unwrap().Error() }

// Unwrap returns an error of this type with zero data, so a handler may return t.
func (t ErrorType[D]) Unwrap() error {
	var zero D
	return t.New(zero)
}

func (t ErrorType[D]) matches(e *Error) bool {
	_, ok := t.Match(e)
	return ok
}

func (ErrorType[D]) dataType() reflect.Type {
	if t := reflect.TypeFor[D](); t != reflect.TypeFor[struct{}]() {
		return t
	}
	return nil
}

func (t ErrorType[D]) apply(c *config) error {
	switch {
	case t.Code == "":
		return errors.New("an ErrorType has no Code; give it one")
	case t.Status != 0 && !isErrorStatus(t.Status):
		return fmt.Errorf("error %s has the status %d; use one from 400 to 599", t.Code, t.Status)
	}
	spec := ErrorSpec{
		Code:     t.Code,
		Status:   t.Code.status(t.Status),
		Message:  cmp.Or(t.Message, t.Code.title()),
		DataType: t.dataType(),
	}
	// It takes the place of the same error on a group.
	others := slices.DeleteFunc(slices.Clone(c.declared), func(old ErrorSpec) bool {
		return old.Code == spec.Code && old.DataType == spec.DataType
	})
	c.declared = append(others, spec)
	return nil
}

// An ErrorSpec is an error that an endpoint declares.
type ErrorSpec struct {
	_ [0]func()

	Code    Code
	Status  int
	Message string
	// DataType and DataSchema are nil for an error with no data.
	DataType   reflect.Type
	DataSchema json.RawMessage
}

func (s ErrorSpec) describes(e *Error) bool {
	switch {
	case s.Code != e.Code:
		return false
	case s.DataType == nil:
		return e.Data == nil
	case e.Data == nil:
		return s.DataType.Kind() == reflect.Interface
	}
	return reflect.TypeOf(e.Data).AssignableTo(s.DataType)
}

// Errors returns the errors that e declares, outermost first. Like
// [Endpoint.Schemas], which reports any fault in them, it reflects e's types.
func (e *Endpoint) Errors() []ErrorSpec {
	specs := slices.Clone(e.reflected().declared)
	for i := range specs {
		specs[i].DataSchema = slices.Clone(specs[i].DataSchema)
	}
	return specs
}

// PublicError returns what a caller may be told of err, with every field filled
// in, or nil for nil. [Endpoint.Marshal] gives its JSON, which leaves Err out.
func (e *Endpoint) PublicError(err error) *Error {
	if err == nil {
		return nil
	}
	var public Error
	// The error's methods and its data's marshalers are the user's code.
	failure := safe.Do(func() error {
		public = classify(err)
		if public.Data == nil {
			return nil
		}
		_, err := e.wire.marshalErrorData(public.Data)
		return err
	})
	if failure != nil {
		public = Error{Code: CodeInternal, Err: fmt.Errorf("mcproc: the error %s cannot be sent: %w", public.Code, failure)}
	}
	spec, declared := e.declaration(&public)
	public.Defined = declared
	public.Status = public.Code.status(public.Status, spec.Status)
	public.Message = public.message()
	return &public
}

func (e *Endpoint) declaration(public *Error) (ErrorSpec, bool) {
	for _, spec := range e.declared {
		if spec.describes(public) {
			return spec, true
		}
	}
	return ErrorSpec{}, false
}

// classify finds the *Error in err. Any other error becomes the cause of one.
func classify(err error) Error {
	coded, _ := errors.AsType[*Error](err)
	switch {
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

// publicMessage returns the text of err if a caller may read it.
func publicMessage(err error) (string, bool) {
	coded, _ := errors.AsType[*Error](err)
	if coded == nil {
		return "", false
	}
	return coded.message(), true
}
