package openapi_test

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/openapi"
)

// refusing fails with code, after it has set a challenge of its own, if any.
func refusing(code mcproc.Code, own string) mcproc.Node {
	return mcproc.NewProcedure(func(ctx context.Context, _ struct{}) (int, error) {
		if own != "" {
			mcproc.ResponseHeader(ctx).Set("WWW-Authenticate", own)
		}
		return 0, mcproc.NewError(code, "")
	}, at("GET", "/"))
}

func wantChallenge(t *testing.T, handler http.Handler, want string) {
	t.Helper()
	reply := get(handler, &url.URL{Path: "/"})
	if got := strings.Join(reply.Header().Values("WWW-Authenticate"), " | "); got != want {
		t.Errorf("the %d has the challenge %q, want %q", reply.Code, got, want)
	}
}

func TestA401FollowsTheSecurityScheme(t *testing.T) {
	for scheme, want := range map[string]string{
		``:                                  "Bearer",
		`{"type":"http","scheme":"bearer"}`: "Bearer",
		`{"type":"oauth2","flows":{}}`:      "Bearer",
		`{"type":"http","scheme":"basic"}`:  `Basic realm="A  B "`,
		`{"type":"apiKey","in":"header","name":"X-Key"}`: `APIKey in="header", name="X-Key"`,
	} {
		opts := openapi.Options{Title: "A\n\"B\\", SecurityScheme: []byte(scheme)}
		wantChallenge(t, newHandler(t, refusing(mcproc.CodeUnauthorized, ""), opts), want)
	}
	wantChallenge(t, newHandler(t, refusing(mcproc.CodeForbidden, ""), openapi.Options{}), "")
}

func TestTheServicesOwnChallengeStays(t *testing.T) {
	wantChallenge(t, newHandler(t, refusing(mcproc.CodeUnauthorized, "Mine"), openapi.Options{}), "Mine")

	inner := newHandler(t, refusing(mcproc.CodeUnauthorized, ""), openapi.Options{})
	wantChallenge(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("WWW-Authenticate", "Outer")
		inner.ServeHTTP(w, r)
	}), "Outer")
}
