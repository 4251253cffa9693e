package mcproc

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/modelcontextprotocol/go-sdk/auth"

	"github.com/mcproc/mcproc/internal/mcphttp"
)

type userKey struct{}

// WithUser names the caller, for a service with its own authentication. Sessions,
// tasks and the signed state of [Ask] and [Confirm] then belong to that user, as
// they do to the UserID of an [auth.TokenInfo]. It grants no scopes: see [WithScopes].
//
// Call it in HTTP middleware. [RegistrarOptions].Context is too late to guard a
// session, and a warning says so. An interceptor is too late for a [Task] as well,
// whose call then fails.
func WithUser(ctx context.Context, id string) context.Context {
	if reply := mcphttp.From(ctx); reply != nil && id != "" {
		reply.NoteUser(func() {
			cmp.Or(reply.Logger, loggerIn(ctx), slog.Default()).WarnContext(ctx,
				"mcproc: WithUser was called after the request had been let into its session, "+
					"so anyone who has the session's id can use it; call WithUser in HTTP middleware")
		})
	}
	return context.WithValue(ctx, userKey{}, id)
}

// UserFromContext returns the id given to [WithUser], else the UserID of the
// caller's token, else "".
func UserFromContext(ctx context.Context) string {
	if id := namedUser(ctx); id != "" {
		return id
	}
	if token := auth.TokenInfoFromContext(ctx); token != nil {
		return token.UserID
	}
	return ""
}

func namedUser(ctx context.Context) string {
	id, _ := ctx.Value(userKey{}).(string)
	return id
}
