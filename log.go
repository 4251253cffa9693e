package mcproc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/safe"
)

// LogTo sends the errors and panics that are hidden from callers to logger. The
// Logger field of a registrar or transport does this for its whole tree. A nil
// logger changes nothing; the default is [slog.Default].
func LogTo(logger *slog.Logger) Option {
	return optionFunc(func(c *config) error {
		override(&c.logger, logger)
		return nil
	})
}

// LoadLogger returns the logger to which the function of a [Lazy] node should write
// its warnings. Pass the context that the function was given.
//
// It is the logger of the nearest [LogTo] above the node, else that of the registrar
// or transport, else [slog.Default].
func LoadLogger(ctx context.Context) *slog.Logger { return cmp.Or(loggerIn(ctx), slog.Default()) }

func (e *Endpoint) log() *slog.Logger { return cmp.Or(e.logger, slog.Default()) }

// logFailure logs an error whose cause the caller is not told.
func (e *Endpoint) logFailure(ctx context.Context, call Call, err error) {
	if err == nil || e.logPanic(ctx, call, err) {
		return
	}
	if call.Kind.isOnBehalf() && abilitiesIn(ctx).takesAsItIs(err) {
		return
	}
	public := e.PublicError(err)
	if public.Status < http.StatusInternalServerError || public.Err == nil {
		return
	}
	// Making the error public runs its methods, which may have panicked.
	if !e.logPanic(ctx, call, public.Err) {
		e.logError(ctx, call, "mcproc: call failed", public.Err)
	}
}

// logPanic logs a panic the first time that it is seen, and reports whether err
// holds one. It runs at once, as an interceptor may yet swallow the error.
func (e *Endpoint) logPanic(ctx context.Context, call Call, err error) bool {
	if err == nil {
		return false
	}
	// Unwrapping runs the error's methods, which are the user's code.
	recovered, _ := safe.Get(func() *safe.Panic {
		found, _ := errors.AsType[*safe.Panic](err)
		return found
	})
	if recovered == nil {
		return false
	}
	if recovered.Claim() {
		e.logError(ctx, call, "mcproc: call panicked", err, "stack", string(recovered.Stack))
	}
	return true
}

func (e *Endpoint) logError(ctx context.Context, call Call, message string, err error, details ...any) {
	_ = safe.Do(func() error { // the logger is the user's code too
		attributes := []any{"procedure", pathName(e.path), "kind", string(call.Kind), "error", clipped(err)}
		e.log().ErrorContext(ctx, message, append(attributes, details...)...)
		return nil
	})
}

// clipped shortens an error that may quote all of a caller's input.
func clipped(err error) error {
	const longest = 8 << 10
	text := fmt.Sprint(err) // which survives a panic in the Error method
	if len(text) <= longest {
		return err
	}
	return errors.New(issue.Clip(text, longest))
}
