package mcproc_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

// namingUsers is a service's own authentication, which tells mcproc who calls.
func namingUsers(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok {
			r = r.WithContext(mcproc.WithUser(r.Context(), user))
		}
		next.ServeHTTP(w, r)
	})
}

var namedCaller = mcproc.NewProcedure(func(ctx context.Context, _ none) (string, error) {
	return mcproc.UserFromContext(ctx), nil
})

const callP = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"p"}}`

func openSession(t *testing.T, url string, header ...string) (id string) {
	t.Helper()
	status, replied, body := do(t, post(t.Context(), url, initialize, header...))
	if status != http.StatusOK {
		t.Fatal(status, body)
	}
	return replied.Get("Mcp-Session-Id")
}

func statusIn(t *testing.T, url, id, method, body string, header ...string) int {
	t.Helper()
	request := post(t.Context(), url, body, append(header, "Mcp-Session-Id", id)...)
	request.Method = method
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func bearing(user string) []string { return []string{"Authorization", "Bearer " + user} }

func TestTheUserIsWithUsersElseTheTokens(t *testing.T) {
	handler := mcproc.NewHandler(register(t, newServer(nil), mcproc.Router{"p": namedCaller}, nil), nil)
	renaming := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(w, r.WithContext(mcproc.WithUser(r.Context(), "named")))
	})
	for want, served := range map[string]http.Handler{"": handler, "ada": withTokens(handler), "named": withTokens(renaming)} {
		wantEqual(t, text(call(t, dialHTTP(t, modern, listen(t, served), &identity{user: "ada"}, nil), "p", "")), want)
	}
}

func TestAUserWithNoScopesIsForbiddenNotUnknown(t *testing.T) {
	e := endpointOf(t, returning("", mcproc.RequireScopes("write")))
	wantContains(t, e.Invoke(mcproc.WithUser(t.Context(), "ada"), mcproc.Call{}), "FORBIDDEN")
}

func TestASessionBelongsToItsUser(t *testing.T) {
	server := register(t, newServer(nil), mcproc.Router{"p": namedCaller}, nil)
	url := listen(t, namingUsers(mcproc.NewSessionHandler(server, 0, nil)))
	claimed := openSession(t, url)
	wantEqual(t, statusIn(t, url, claimed, "POST", callP, bearing("ada")...), 200)

	const answer = `{"jsonrpc":"2.0","id":1,"result":{"action":"accept"}}`
	for _, id := range []string{openSession(t, url, bearing("ada")...), claimed} {
		for _, stranger := range [][]string{bearing("bob"), nil} {
			wantEqual(t, statusIn(t, url, id, "POST", callP, stranger...), 403)
			wantEqual(t, statusIn(t, url, id, "POST", answer, stranger...), 403)
			wantEqual(t, statusIn(t, url, id, "GET", "", stranger...), 403)
			wantEqual(t, statusIn(t, url, id, "DELETE", "", stranger...), 403)
		}
		wantEqual(t, statusIn(t, url, id, "POST", callP, bearing("ada")...), 200)
		wantEqual(t, statusIn(t, url, id, "DELETE", "", bearing("ada")...), 204)
		wantEqual(t, statusIn(t, url, id, "POST", callP, bearing("ada")...), 404)
	}
}

func TestAUserWhoIsNamedTooLateIsWarnedOfOnce(t *testing.T) {
	for era, want := range map[string]int{legacy: 1, modern: 0} { // a modern client has no session
		var log logs
		server := register(t, newServer(nil), mcproc.Router{"p": namedCaller}, &mcproc.RegistrarOptions{
			Logger: log.logger(),
			Context: func(ctx context.Context, _ mcp.Request) (context.Context, error) {
				return mcproc.WithUser(ctx, "ada"), nil
			},
		})
		session := dialHTTP(t, era, listen(t, mcproc.NewSessionHandler(server, 0, nil)), &identity{}, nil)
		for range 3 {
			wantEqual(t, text(call(t, session, "p", "")), "ada")
		}
		wantEqual(t, strings.Count(log.String(), "call WithUser in HTTP middleware"), want)
	}
}

func TestAtMaxSessionsTheLongestIdleOneIsClosed(t *testing.T) {
	server := register(t, newServer(nil), mcproc.Router{"p": namedCaller}, nil)
	handler := mcproc.NewSessionHandler(server, 0, &mcproc.HandlerOptions{MaxSessions: 2})
	// With no network, a request has left its session when ServeHTTP returns.
	send := func(body, id string) *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, post(t.Context(), "/", body, "Mcp-Session-Id", id))
		return w
	}
	open := func() string { return send(initialize, "").Header().Get("Mcp-Session-Id") }
	first := open()
	second := open()
	send(callP, first)
	send(callP, "") // which opens none
	third := open()
	wantEqual(t, fmt.Sprint(send(callP, first).Code, send(callP, second).Code, send(callP, third).Code), "200 404 200")
	wantEqual(t, len(slices.Collect(server.Sessions())), 2)
}

func TestWithNoIdleSessionANewOneIsRefused(t *testing.T) {
	started := make(chan none)
	release := make(chan none)
	waiting := mcproc.NewProcedure(func(context.Context, none) (none, error) {
		close(started)
		return <-release, nil
	})
	server := register(t, newServer(nil), mcproc.Router{"p": waiting}, nil)
	url := listen(t, mcproc.NewSessionHandler(server, 0, &mcproc.HandlerOptions{MaxSessions: 1}))
	id := openSession(t, url)
	finished := make(chan int)
	go func() { finished <- statusIn(t, url, id, "POST", callP) }()
	<-started

	status, header, body := do(t, post(t.Context(), url, initialize))
	close(release)
	wantEqual(t, status, 503)
	wantEqual(t, header.Get("Mcp-Session-Id"), "")
	wantContains(t, body, "too many busy sessions")
	wantEqual(t, <-finished, 200)
}

func TestAHandshakeHasALimitOfItsOwn(t *testing.T) {
	padded := func(method string, size int) string {
		return `{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":{"protocolVersion":"2025-11-25","capabilities":{},` +
			`"_meta":{"initialize":"` + strings.Repeat("x", size) + `"}}}`
	}
	eachHandler(t, mcproc.Router{}, nil, func(t *testing.T, build func(*mcproc.HandlerOptions) http.Handler) {
		url := listen(t, build(nil))
		for _, test := range []struct {
			body string
			want int
		}{
			{padded("initialize", 60<<10), 200},
			{padded("initialize", 64<<10), 413},
			{strings.ReplaceAll(padded("initialize", 64<<10), "init", `\u0069nit`), 413},
			{padded("notifications/initialized", 64<<10), 413},
			{padded("ping", 64<<10), 200},
		} {
			status, _, body := do(t, post(t.Context(), url, test.body))
			wantEqual(t, status, test.want)
			wantEqual(t, strings.Contains(body, "limit of 65536 bytes"), test.want == 413)
		}
	})
}

func TestARequestsUserOutranksThatOfASharedServer(t *testing.T) {
	registered := func(ctx context.Context) (*mcp.Server, error) {
		server := newServer(nil)
		return server, newRegistrar(mcproc.Router{"p": namedCaller}, nil).Register(server, mcproc.WithUser(ctx, "initial"))
	}
	shared, err := registered(t.Context())
	must(t, err)
	perRequest := mcproc.NewPerRequestHandler(func(r *http.Request) (*mcp.Server, error) {
		return registered(r.Context())
	}, &mcproc.HandlerOptions{Logger: quiet})

	inBothEras(t, func(t *testing.T, era string) {
		for _, test := range []struct {
			handler http.Handler
			want    string
		}{
			{namingUsers(mcproc.NewHandler(shared, nil)), "ada"},
			{namingUsers(mcproc.NewSessionHandler(shared, 0, nil)), "ada"},
			{withTokens(mcproc.NewHandler(shared, nil)), "ada"},
			{mcproc.NewHandler(shared, nil), "initial"},
			{withTokens(perRequest), "initial"},
		} {
			session := dialHTTP(t, era, listen(t, test.handler), &identity{user: "ada"}, nil)
			wantEqual(t, text(call(t, session, "p", "")), test.want)
		}
		wantEqual(t, text(call(t, dial(t, era, shared, nil), "p", "")), "initial")
	})
}
