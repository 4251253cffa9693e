// Package intercept has the interceptors that most services need. Each works on
// every transport, and covers streams.
//
// None counts [mcproc.ErrInputRequired] or [mcproc.ErrDetached] as a failure. A call
// that asks the user a question passes through them once for each round, and a task
// once more for each run.
package intercept

import (
	"context"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/observe"
)

// OnError passes each failure to f, and fails the call with what f returns. So f
// can observe an error, or map it. If f returns nil the error stays as it was: a
// failed call has no output to succeed with.
func OnError(f func(context.Context, mcproc.Call, error) error) mcproc.Interceptor {
	if f == nil {
		return nil // reported at load
	}
	return func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		err := next(ctx, call)
		if !observe.IsFailure(err) {
			return err
		}
		if mapped := f(ctx, call, err); mapped != nil {
			return mapped
		}
		return err
	}
}
