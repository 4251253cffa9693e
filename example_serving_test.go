package mcproc_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/mcproc/mcproc"
)

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

// callOverHTTP calls the tool "get" at /mcp, and prints its text.
func callOverHTTP(handler http.Handler, token bearer) {
	ctx := context.Background()
	site := httptest.NewServer(handler)
	defer site.Close()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "client"}, nil).
		Connect(ctx, &mcp.StreamableClientTransport{Endpoint: site.URL + "/mcp", HTTPClient: &http.Client{Transport: token}}, nil)
	check(err)
	defer session.Close()
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "get", Arguments: Ref{3}})
	check(err)
	fmt.Println(result.Content[0].(*mcp.TextContent).Text)
}

func ExampleNewHandler() {
	server := mcp.NewServer(&mcp.Implementation{Name: "planets"}, nil)
	check(mcproc.NewRegistrar(mcproc.Router{"get": mcproc.NewProcedure(getPlanet)}, nil).Register(server, context.Background()))
	callOverHTTP(mcproc.NewHandler(server, &mcproc.HandlerOptions{AllowedOrigins: []string{"https://app.example.com"}}), "")
	// Output: {"id":3,"name":"Earth"}
}

func ExampleNewSessionHandler() {
	server := mcp.NewServer(&mcp.Implementation{Name: "planets"}, nil)
	check(mcproc.NewRegistrar(mcproc.Router{"get": mcproc.NewProcedure(getPlanet)}, nil).Register(server, context.Background()))
	callOverHTTP(mcproc.NewSessionHandler(server, 10*time.Minute, nil), "")
	// Output: {"id":3,"name":"Earth"}
}

func ExampleNewPerRequestHandler() {
	registrar := mcproc.NewRegistrar(mcproc.Router{"get": mcproc.NewProcedure(getPlanet)}, nil)
	callOverHTTP(mcproc.NewPerRequestHandler(func(r *http.Request) (*mcp.Server, error) {
		server := mcp.NewServer(&mcp.Implementation{Name: "planets"}, nil)
		return server, registrar.Register(server, r.Context())
	}, nil), "")
	// Output: {"id":3,"name":"Earth"}
}

// The SDK's auth package gives OAuth's 401 and its metadata. RequireScopes reads
// the token that it verified.
func ExampleNewHandler_oauth() {
	ctx := context.Background()
	server := mcp.NewServer(&mcp.Implementation{Name: "planets"}, nil)
	router := mcproc.Router{"get": mcproc.NewProcedure(getPlanet, mcproc.RequireScopes("planets:read"))}
	check(mcproc.NewRegistrar(router, nil).Register(server, context.Background()))

	// A real verifier checks the token's signature, issuer and audience.
	verify := func(_ context.Context, token string, _ *http.Request) (*auth.TokenInfo, error) {
		if token != "ada" {
			return nil, auth.ErrInvalidToken
		}
		return &auth.TokenInfo{UserID: "ada", Scopes: []string{"planets:read"}, Expiration: time.Now().Add(time.Hour)}, nil
	}
	const metadataPath = "/.well-known/oauth-protected-resource"
	requireToken := auth.RequireBearerToken(verify, &auth.RequireBearerTokenOptions{ResourceMetadataURL: "https://mcp.example.com" + metadataPath})
	mux := http.NewServeMux()
	mux.Handle("/mcp", requireToken(mcproc.NewHandler(server, nil)))
	mux.Handle(metadataPath, auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
		Resource: "https://mcp.example.com/mcp", AuthorizationServers: []string{"https://login.example.com"},
	}))

	stranger := httptest.NewRecorder()
	mux.ServeHTTP(stranger, httptest.NewRequestWithContext(ctx, "POST", "/mcp", nil))
	fmt.Println(stranger.Code, stranger.Header().Get("WWW-Authenticate"))
	callOverHTTP(mux, "ada")
	// Output:
	// 401 Bearer resource_metadata="https://mcp.example.com/.well-known/oauth-protected-resource"
	// {"id":3,"name":"Earth"}
}
