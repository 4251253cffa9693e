package main

import (
	"context"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/mcproc/mcproc"
)

const (
	writerID   = "writer"
	writeScope = "planets:write"
)

type writerKey struct{}

func asWriter(ctx context.Context) context.Context {
	ctx = context.WithValue(ctx, writerKey{}, true)
	ctx = mcproc.WithUser(ctx, writerID) // so that no reader can use the writer's session or tasks
	return mcproc.WithScopes(ctx, writeScope)
}

func isWriter(ctx context.Context, _ *mcproc.Endpoint) bool { return ctx.Value(writerKey{}) != nil }

// resume does for a stored task what authenticate does for a request. A service with
// accounts would look the user up here, and grant the scopes that they have now.
func resume(ctx context.Context, user string) (context.Context, error) {
	if user != writerID {
		return nil, mcproc.NewError(mcproc.CodeUnauthorized, "The task's user is not known")
	}
	return asWriter(ctx), nil
}

// authenticate lets anyone read, and the bearer of token write.
func authenticate(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		switch {
		case scheme == "":
			next.ServeHTTP(w, r)
		case strings.EqualFold(scheme, "Bearer") && token != "" && subtle.ConstantTimeCompare([]byte(given), []byte(token)) == 1:
			next.ServeHTTP(w, r.WithContext(asWriter(r.Context())))
		default:
			w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token"`)
			http.Error(w, "The bearer token is wrong", http.StatusUnauthorized)
		}
	})
}
