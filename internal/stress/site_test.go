package stress

import (
	"context"
	"errors"
	"io"
	"iter"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/intercept"
	"github.com/mcproc/mcproc/openapi"
	"github.com/mcproc/mcproc/rpc"
)

const (
	secret       = "s3cr3t"
	maxBodyBytes = 32 << 10
)

type userKey struct{}

func authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), userKey{}, r.Header.Get("User"))))
	})
}

type input struct {
	Nonce   string `json:"nonce"`
	Padding string `json:"padding,omitempty"`
}

// signature is what ties a reply to its caller and its call.
func signature(ctx context.Context, in input) string {
	return ctx.Value(userKey{}).(string) + " " + in.Nonce
}

type countedBody struct {
	io.Reader
	open *atomic.Int64
}

func (b countedBody) Close() error { b.open.Add(-1); return nil }

func newRouter(openBodies *atomic.Int64) mcproc.Node {
	return mcproc.Group(mcproc.Router{
		"echo":  mcproc.NewProcedure(func(ctx context.Context, in input) (string, error) { return signature(ctx, in), nil }),
		"panic": mcproc.NewProcedure(func(context.Context, input) (string, error) { panic(secret) }),
		"wait":  mcproc.NewProcedure(func(ctx context.Context, _ input) (string, error) { <-ctx.Done(); return "", ctx.Err() }),
		"endless": mcproc.NewProcedure(func(ctx context.Context, in input) (iter.Seq2[string, error], error) {
			return func(yield func(string, error) bool) {
				for yield(signature(ctx, in), nil) {
					time.Sleep(time.Millisecond)
				}
			}, nil
		}),
		"file": mcproc.NewProcedure(func(ctx context.Context, in input) (mcproc.File, error) {
			openBodies.Add(1)
			content := strings.NewReader(strings.Repeat(".", 64<<10) + signature(ctx, in))
			return mcproc.File{MIMEType: "text/plain", Body: countedBody{content, openBodies}}, nil
		}),
		// The timeout outlasts the test: only a client's leaving may end a call.
	}, mcproc.LogTo(quiet), mcproc.Use(intercept.Log(quiet), intercept.Timeout(time.Hour)))
}

func newRegistrar(router mcproc.Node) *mcproc.Registrar { return mcproc.NewRegistrar(router, nil) }

func newServer(ctx context.Context, registrar *mcproc.Registrar) (*mcp.Server, error) {
	server := mcp.NewServer(&mcp.Implementation{Name: "stress"}, nil)
	return server, registrar.Register(server, ctx)
}

var handlerOptions = &mcproc.HandlerOptions{MaxBodyBytes: maxBodyBytes}

func perRequest(registrar *mcproc.Registrar) http.Handler {
	return mcproc.NewPerRequestHandler(func(r *http.Request) (*mcp.Server, error) { return newServer(r.Context(), registrar) }, handlerOptions)
}

// site is a round-robin proxy before two replicas: one with a shared MCP server,
// and one with a server for each request.
type site struct {
	url        string
	transport  *http.Transport
	openBodies atomic.Int64
}

func newSite(t *testing.T) *site {
	s := &site{transport: &http.Transport{MaxIdleConnsPerHost: *clients}}
	router := newRouter(&s.openBodies)
	shared, sharedErr := newServer(context.Background(), newRegistrar(router))
	rest, restErr := openapi.NewHandler(t.Context(), router, &openapi.Options{MaxBodyBytes: maxBodyBytes})
	procedures, rpcErr := rpc.NewHandler(t.Context(), router, &rpc.Options{MaxBodyBytes: maxBodyBytes})
	if err := errors.Join(sharedErr, restErr, rpcErr); err != nil {
		t.Fatal(err)
	}
	listen := func(handler http.Handler) *httptest.Server {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server
	}
	var replicas []string
	for _, mcpHandler := range []http.Handler{mcproc.NewHandler(shared, handlerOptions), perRequest(newRegistrar(router))} {
		mux := http.NewServeMux()
		mux.Handle("/mcp", mcpHandler)
		mux.Handle("/rest/", http.StripPrefix("/rest", rest))
		mux.Handle("/rpc/", http.StripPrefix("/rpc", procedures))
		replicas = append(replicas, listen(authenticate(mux)).Listener.Addr().String())
	}
	var turn atomic.Uint64
	s.url = listen(&httputil.ReverseProxy{
		Transport: s.transport, ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", replicas[turn.Add(1)%2]
		},
	}).URL
	return s
}

// warmUp fills the caches that a first call of each kind fills.
func (s *site) warmUp(t *testing.T) {
	for _, action := range actions {
		for _, surface := range append(surfaces, surfaces...) {
			if err := action.do(t.Context(), caller{s, "warm", "up", surface}); err != nil {
				t.Fatalf("%s over %s: %v", action.name, surface, err)
			}
		}
	}
	for range 5 {
		time.Sleep(100 * time.Millisecond) // for abandoned calls to end
		s.closeIdle()
	}
}

func (s *site) closeIdle() { s.transport.CloseIdleConnections() }
