package sdk

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A Form is the schema of a question whose answer we check ourselves.
type Form []byte

// MarshalJSON returns f.
func (f Form) MarshalJSON() ([]byte, error) { return f, nil }

// LeaveAnswersUnchecked is sending middleware. When the SDK asks an older client,
// it holds the answer to the form, and fails the whole call with an internal error
// where we would give advice. It skips that if by then the question has no schema.
//
// If the SDK came to check a copy, a wrong answer would be refused all the same.
func LeaveAnswersUnchecked(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if params, ok := request.GetParams().(*mcp.ElicitParams); ok && params != nil {
			if _, ours := params.RequestedSchema.(Form); ours {
				params.RequestedSchema = nil
			}
		}
		return result, err
	}
}
