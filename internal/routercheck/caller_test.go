package routercheck

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync"
	"testing"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp"
	"github.com/mcproc/mcproc/mcproctest"
)

var whoami = operation{id: "whoami", method: "GET", path: "/whoami"}

// visitsKey holds the paths on which the middleware has run for one call.
type visitsKey struct{}

func noteVisit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		visits, _ := r.Context().Value(visitsKey{}).(string)
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), visitsKey{}, visits+r.URL.Path+" ")))
	})
}

func TestMiddlewareRunsAgainInTheCallersContext(t *testing.T) {
	onEachRouter(t, noteVisit, func(t *testing.T, routes router) {
		seen := start(t, routes, nil, whoami).send(t, "whoami", nil)
		equal[any](t, "visits", seen.Context().Value(visitsKey{}), "/mcp /whoami ")
	})
}

func TestTheRequestHasTheCallersHostAddressAndTLS(t *testing.T) {
	const address = "203.0.113.7:4711"
	onEachRouter(t, passOn, func(t *testing.T, routes router) {
		s := mount(t, routes, nil, whoami)
		server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			r.RemoteAddr = address // so that it cannot be taken for an invented loopback address
			routes.ServeHTTP(w, r)
		}))
		t.Cleanup(server.Close)
		s.session = connect(t, server, http.Header{"Host": {publicHost}})

		seen := s.send(t, "whoami", nil)
		equal(t, "Host", seen.Host, publicHost)
		equal(t, "address", seen.RemoteAddr, address)
		equal(t, "RequestURI", seen.RequestURI, "/whoami")
		if seen.TLS == nil || !seen.TLS.HandshakeComplete {
			t.Errorf("the TLS state is %+v", seen.TLS)
		}
	})
}

func TestWhichHeadersAreForwarded(t *testing.T) {
	ofProxies := http.Header{
		"Forwarded":         {"for=203.0.113.7"},
		"X-Forwarded-For":   {"203.0.113.7", "198.51.100.2"},
		"X-Forwarded-Proto": {"https"},
		"X-Real-Ip":         {"203.0.113.7"},
	}
	others := http.Header{
		"Authorization":          {"Bearer ada"},
		"X-Api-Key":              {"key"},
		"Cookie":                 {"session=ada"},
		"X-Tenant":               {"acme"},
		"X-Http-Method-Override": {"DELETE"},
	}
	sent := others.Clone()
	for name, values := range ofProxies {
		sent[name] = values
	}
	for _, test := range []struct {
		name          string
		headers, want []string
	}{
		{"by default", nil, []string{"Authorization", "X-Api-Key"}},
		{"none", []string{}, nil},
		{"named", []string{"x-tenant", "Cookie"}, []string{"X-Tenant", "Cookie"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			onEachRouter(t, passOn, func(t *testing.T, routes router) {
				s := mount(t, routes, &fromhttp.Options{Headers: test.headers}, whoami)
				s.session = connect(t, listen(t, routes), sent)
				seen := s.send(t, "whoami", nil)

				want := ofProxies.Clone()
				for _, name := range test.want {
					want[name] = sent[name]
				}
				for name := range sent {
					equal(t, name, seen.Header[name], want[name])
				}
			})
		})
	}
}

// requireKey guards every route but MCP's.
func requireKey(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/mcp" && r.Header.Get("X-Api-Key") == "" {
			http.Error(w, "no key", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func TestMiddlewareCanRefuseACall(t *testing.T) {
	onEachRouter(t, requireKey, func(t *testing.T, routes router) {
		s := start(t, routes, nil, whoami)
		equal(t, "code", failure(t, s.session, "whoami", nil).Code, mcproc.CodeUnauthorized)
		equal(t, "requests", len(s.take()), 0)
	})
}

func TestACallerWithNoHTTPRequestDoesNotLookLocal(t *testing.T) {
	opts := &fromhttp.Options{Prepare: func(r *http.Request) error {
		r.Header.Set("X-Api-Key", "from the environment")
		return nil
	}}
	onEachRouter(t, requireKey, func(t *testing.T, routes router) {
		s := &service{}
		s.route(t, routes, []operation{whoami})
		tools := fromhttp.OpenAPI(routes, documentOf(t, []operation{whoami}), opts)
		s.session = connectInMemory(t, tools)
		address := netip.MustParseAddrPort(s.send(t, "whoami", nil).RemoteAddr).Addr()
		if address.IsLoopback() || address.IsPrivate() || address.IsUnspecified() {
			t.Errorf("the caller seems to be at %s", address)
		}
	})
}

func TestCallersAtOnceKeepTheirOwnCredentials(t *testing.T) {
	tellKey := whoami
	tellKey.reply = func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		_, _ = fmt.Fprint(w, r.Header.Get("X-Api-Key"))
	}
	onEachRouter(t, requireKey, func(t *testing.T, routes router) {
		mount(t, routes, nil, tellKey)
		server := listen(t, routes)
		var callers sync.WaitGroup
		for _, key := range []string{"ada", "grace", "edsger", "barbara"} {
			session := connect(t, server, http.Header{"X-Api-Key": {key}})
			callers.Go(func() {
				for range 20 {
					if got, err := mcproctest.Call[string](t, session, "whoami", nil); got != key {
						t.Errorf("%s was served as %q (%v)", key, got, err)
					}
				}
			})
		}
		callers.Wait()
	})
}
