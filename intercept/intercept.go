// Package intercept has the interceptors that most services need. Each works on
// every transport, and covers streams.
//
// None counts [mcproc.ErrInputRequired] as a failure. A call that asks the user a
// question passes through them once for each round.
package intercept

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/mcproc/mcproc"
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
		if err == nil || errors.Is(err, mcproc.ErrInputRequired) {
			return err
		}
		if mapped := f(ctx, call, err); mapped != nil {
			return mapped
		}
		return err
	}
}

// Log writes one record for each call, with its name, kind, duration and code.
// The code is "OK", "INPUT_REQUIRED" or the error's. A nil logger means
// [slog.Default].
//
// It never logs arguments or error messages. A resource's URI holds its
// arguments, so its name here is its router path.
//
// The level is Info, Warn for a status below 500, and else Error.
func Log(logger *slog.Logger) mcproc.Interceptor {
	return func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		start := time.Now()
		err := next(ctx, call)
		level, code := slog.LevelInfo, "OK"
		if errors.Is(err, mcproc.ErrInputRequired) {
			code = "INPUT_REQUIRED"
		} else if err != nil {
			public := call.Endpoint.PublicError(err)
			if level, code = slog.LevelWarn, string(public.Code); public.Status >= http.StatusInternalServerError {
				level = slog.LevelError
			}
		}
		name := call.Name
		if call.Kind == mcproc.KindResource {
			name = strings.Join(call.Endpoint.Path(), "_")
		}
		cmp.Or(logger, slog.Default()).LogAttrs(ctx, level, "call", slog.String("name", name), slog.String("kind", string(call.Kind)),
			slog.Duration("duration", time.Since(start)), slog.String("code", code))
		return err
	}
}
