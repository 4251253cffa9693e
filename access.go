package mcproc

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"

	"github.com/mcproc/mcproc/internal/safe"
)

type visibilityTest func(context.Context, *Endpoint) bool

// Visible hides a procedure from callers for whom visible returns false, on every
// transport. To them it is not listed, and answers exactly like one that does not
// exist. The test runs before the interceptors; if it panics, it hides.
func Visible(visible func(context.Context, *Endpoint) bool) Option {
	return optionFunc(func(c *config) error {
		if visible == nil {
			return errors.New("the function of Visible is nil; pass one, or remove the option")
		}
		c.visible = appended(c.visible, visible)
		return nil
	})
}

// Visible reports whether the caller in ctx passes all of e's [Visible] tests.
func (e *Endpoint) Visible(ctx context.Context) bool {
	for _, test := range e.visible {
		visible, err := safe.Get(func() bool { return test(ctx, e) })
		if !visible {
			e.logPanic(ctx, Call{}, err)
			return false
		}
	}
	return true
}

// hiddenError is how Invoke refuses a hidden endpoint.
type hiddenError struct{ endpoint *Endpoint }

func (h hiddenError) Error() string { return h.Unwrap().Error() }
func (hiddenError) Unwrap() error   { return NewError(CodeNotFound, "") }

// hides reports whether err is e's own refusal of a caller from whom it is hidden.
// That of another endpoint, which e's handler invoked, is an ordinary NOT_FOUND.
func (e *Endpoint) hides(err error) bool {
	hidden, ok := err.(hiddenError) //nolint:errorlint // Invoke returns it bare
	return ok && hidden.endpoint == e
}

// RequireScopes admits only callers who have all the scopes: those given to
// [WithScopes], or else those of the request's [auth.TokenInfo].
//
// Others do not see the procedure in lists, but can learn that it exists. A call
// gives UNAUTHORIZED if there is no identity, else FORBIDDEN with the scopes. To
// have OAuth clients ask for more, set [HandlerOptions].ResourceMetadataURL.
func RequireScopes(scopes ...string) Option {
	scopes = slices.Clone(scopes)
	return optionFunc(func(c *config) error {
		if len(scopes) == 0 || slices.Contains(scopes, "") {
			return errors.New("RequireScopes has no scope, or an empty one; name the scopes")
		}
		c.scopes = appendedOnce(c.scopes, scopes...)
		return nil
	})
}

// Scopes returns the scopes that a caller of e needs.
func (e *Endpoint) Scopes() []string { return slices.Clone(e.scopes) }

type scopesKey struct{}

// WithScopes says that the caller is known and has exactly these scopes. It is
// for services with their own authentication.
func WithScopes(ctx context.Context, scopes ...string) context.Context {
	return context.WithValue(ctx, scopesKey{}, slices.Clone(scopes))
}

// scopesIn returns the caller's scopes, and whether anyone has said who calls.
func scopesIn(ctx context.Context) (granted []string, known bool) {
	if granted, ok := ctx.Value(scopesKey{}).([]string); ok {
		return granted, true
	}
	if token := auth.TokenInfoFromContext(ctx); token != nil {
		return token.Scopes, true
	}
	return nil, namedUser(ctx) != ""
}

func (e *Endpoint) checkScopes(ctx context.Context) error {
	if len(e.scopes) == 0 {
		return nil
	}
	granted, known := scopesIn(ctx)
	if !known {
		return NewError(CodeUnauthorized, "Authentication is required")
	}
	missing := slices.DeleteFunc(e.Scopes(), func(scope string) bool { return slices.Contains(granted, scope) })
	if len(missing) > 0 {
		return NewError(CodeForbidden, "Missing scopes: "+strings.Join(missing, ", "))
	}
	return nil
}

func (e *Endpoint) canHide() bool { return len(e.visible) > 0 }

func (e *Endpoint) isGuarded() bool { return e.canHide() || len(e.scopes) > 0 }

// listedFor reports whether the caller sees e in a list. A tool stays listed if a
// call of it would get a scope challenge, or no client would ever step up.
func (e *Endpoint) listedFor(ctx context.Context, isTool bool) bool {
	if !e.Visible(ctx) {
		return false
	}
	return e.checkScopes(ctx) == nil || (isTool && canStepUp(ctx))
}
