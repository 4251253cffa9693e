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
	"github.com/mcproc/mcproc/internal/observe"
)

// Log writes one record for each call, with its name, kind, duration and code.
// The code is "OK", "INPUT_REQUIRED", "DETACHED", the error's, or "TOOL_ERROR" for a
// raw result with IsError set. A nil logger means [slog.Default].
//
// It never logs arguments or error messages. A resource's URI holds its
// arguments, so its name here is its router path.
//
// The level is Info, Warn for such a result or a status below 500, and else Error.
func Log(logger *slog.Logger) mcproc.Interceptor {
	return func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		start := time.Now()
		toolFailed, err := observe.Run(ctx, call, next)
		level, code := outcome(call.Endpoint, toolFailed, err)
		// The default is looked up for each call, as a program may set it after loading.
		cmp.Or(logger, slog.Default()).LogAttrs(ctx, level, "call",
			slog.String("name", observe.Clip(loggedName(call))),
			slog.String("kind", string(call.Kind)),
			slog.Duration("duration", time.Since(start)),
			slog.String("code", observe.Clip(code)),
		)
		return err
	}
}

func outcome(e *mcproc.Endpoint, toolFailed bool, err error) (level slog.Level, code string) {
	if toolFailed {
		return slog.LevelWarn, "TOOL_ERROR"
	}
	if err == nil {
		return slog.LevelInfo, "OK"
	}
	if errors.Is(err, mcproc.ErrInputRequired) {
		return slog.LevelInfo, "INPUT_REQUIRED"
	}
	if errors.Is(err, mcproc.ErrDetached) {
		return slog.LevelInfo, "DETACHED"
	}
	public := e.PublicError(err)
	if public.Status >= http.StatusInternalServerError {
		return slog.LevelError, string(public.Code)
	}
	return slog.LevelWarn, string(public.Code)
}

func loggedName(call mcproc.Call) string {
	if call.Kind == mcproc.KindResource {
		return strings.Join(call.Endpoint.Path(), "_")
	}
	return call.Name
}
