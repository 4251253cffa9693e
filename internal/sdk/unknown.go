package sdk

import (
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// UnknownFeature returns the SDK's own reply to a tool or prompt that it does not
// have, so that a hidden one can answer in the same words. If the SDK came to
// reword it, a hidden feature would still be refused, but could be told from none.
func UnknownFeature(kind, name string) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("unknown %s %q", kind, name)}
}
