package sdk

import (
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// UnknownFeature returns the SDK's own reply to a tool or prompt that it does not
// have, so that a hidden one can answer in the same words. If the SDK came to
// reword it, a hidden feature would still be refused, but could be told from none.
func UnknownFeature(kind, name string) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("unknown %s %q", kind, name)}
}

// IsUnknownFeature reports whether err is that reply.
func IsUnknownFeature(err error, kind, name string) bool {
	wire, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && wire != nil && wire.Message == UnknownFeature(kind, name).Error()
}
