package mcproc

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
)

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
	text := string(e.Code) + ": " + cmp.Or(e.Message, e.Code.title())
	if e.Err != nil {
		text += ": " + e.Err.Error()
	}
	return text
}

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
	if e.Status = t.Status; t.dataType() != nil {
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
	if data, ok = e.Data.(D); ok || t.dataType() == nil {
		return data, true
	}
	switch e.Data.(type) {
	case nil:
		kind := t.dataType().Kind()
		return data, kind == reflect.Interface || kind == reflect.Pointer
	case json.RawMessage, map[string]any, []any, string, float64, json.Number, bool:
		var decoded D
		if encoded, err := json.Marshal(e.Data); err == nil && json.Unmarshal(encoded, &decoded) == nil {
			return decoded, true
		}
	}
	return data, false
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
	spec := ErrorSpec{Code: t.Code, Status: t.Code.status(t.Status), Message: cmp.Or(t.Message, t.Code.title()), DataType: t.dataType()}
	c.declared = append(slices.DeleteFunc(slices.Clone(c.declared), func(old ErrorSpec) bool {
		return old.Code == spec.Code && old.DataType == spec.DataType
	}), spec)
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
