// Package observe is what logs and spans have in common.
package observe

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/issue"
)

// maxText is the most characters of one text that a record keeps.
const maxText = 256

// Clip shortens a text that a caller may have chosen. A record outlives its call,
// so it must not hold megabytes.
func Clip(text string) string { return issue.Clip(text, maxText) }

// IsFailure is false for the errors by which a call is only put off.
func IsFailure(err error) bool {
	return err != nil && !errors.Is(err, mcproc.ErrInputRequired) && !errors.Is(err, mcproc.ErrDetached)
}

// Run calls next. toolFailed reports that a tool gave a result with IsError set,
// which is a failure that comes with no error.
func Run(ctx context.Context, call mcproc.Call, next mcproc.Next) (toolFailed bool, err error) {
	if call.Kind != mcproc.KindTool && call.Kind != mcproc.KindTask {
		return false, next(ctx, call)
	}
	var failed atomic.Bool // a handler may outlive its call, and send from another goroutine
	send := call.Send
	call.Send = func(ctx context.Context, v any) error {
		failed.Store(isErrorResult(v)) // of a stream, the last event is the result
		return send(ctx, v)
	}
	err = next(ctx, call)
	return err == nil && failed.Load(), err
}

func isErrorResult(v any) bool {
	switch result := v.(type) {
	case *mcp.CallToolResult:
		return result != nil && result.IsError
	case mcp.CallToolResult:
		return result.IsError
	}
	return false
}
