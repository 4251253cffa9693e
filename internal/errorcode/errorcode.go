// Package errorcode says how a failure travels over JSON-RPC. The root package
// sends errors by these rules and otelmcproc reports them by the same.
package errorcode

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// JSONRPC returns the JSON-RPC code that an mcproc error code travels as. MCP
// asks for "invalid params" when an argument is wrong or a name or URI is
// unknown, and has only "internal error" for everything else.
//
// The code is a string because the root package, which defines it, imports
// this one.
func JSONRPC(code string) int64 {
	switch code {
	case "BAD_REQUEST", "NOT_FOUND":
		return jsonrpc.CodeInvalidParams
	default:
		return jsonrpc.CodeInternalError
	}
}

// Bare returns err if it is itself a *jsonrpc.Error that can be sent as it is,
// and nil otherwise. A wrapped one does not count: it is more likely an
// upstream server's than the handler's own, so it must be masked.
func Bare(err error) *jsonrpc.Error {
	protocol, _ := err.(*jsonrpc.Error) //nolint:errorlint // a wrapped error must not match
	if protocol == nil {
		return nil
	}
	// The SDK could not encode a response whose data is not JSON.
	if len(protocol.Data) > 0 && !json.Valid(protocol.Data) {
		return nil
	}
	return protocol
}
