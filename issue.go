package mcproc

import (
	"encoding/json"
	"errors"

	"github.com/mcproc/mcproc/internal/issue"
)

// An Issue is one fault in a caller's input.
type Issue struct {
	_ [0]func()

	// Path leads to the value at fault, by string keys and int indexes.
	Path []any `json:"path"`
	// Message says what to change, and is sent as it is. Start it with the path, as
	// the input check does: "to[0].email: is required".
	Message string `json:"message"`
}

const inputFailed = "Input validation failed"

// InvalidInput returns BAD_REQUEST in the form that the input check gives, with the
// first 20 issues. It is for faults that only a handler or an adapter can see.
func InvalidInput(issues ...Issue) *Error {
	wire := []issue.Wire{}
	for _, i := range issues[:min(len(issues), issue.Max)] {
		wire = append(wire, issue.Wire{Path: append([]any{}, i.Path...), Message: i.Message})
	}
	return withIssues(inputFailed, wire)
}

// invalidInput turns issues into BAD_REQUEST, and passes any other error on.
func invalidInput(message string, err error) error {
	if issues, ok := errors.AsType[issue.List](err); ok {
		return withIssues(message, issues.Wire())
	}
	return err
}

func withIssues(message string, issues []issue.Wire) *Error {
	data, err := newWire(nil).marshalErrorData(map[string][]issue.Wire{"issues": issues})
	if err != nil {
		return &Error{Code: CodeInternal, Err: err}
	}
	return &Error{Code: CodeBadRequest, Message: message, Data: json.RawMessage(data)}
}
