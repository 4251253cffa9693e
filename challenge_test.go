package mcproc_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/mcproc/mcproc"
)

var scopedTools = mcproc.Router{
	"write":  returning("written", mcproc.RequireScopes("read", "write"), mcproc.Tool{}, mcproc.Prompt{}),
	"hidden": returning("", mcproc.RequireScopes("admin"), adminsOnly),
	"denies": failing(mcproc.NewError(mcproc.CodeForbidden, ""), mcproc.RequireScopes("read")),
}

// authorizationServer grants whatever is asked. A code is the scopes that it stands
// for, and so is a token, with commas between them.
func authorizationServer(t *testing.T) (issuer string) {
	t.Helper()
	mux := http.NewServeMux()
	issuer = listen(t, mux)
	send := func(w http.ResponseWriter, v any) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(v)
	}
	mux.HandleFunc("/.well-known/oauth-authorization-server", func(w http.ResponseWriter, _ *http.Request) {
		send(w, oauthex.AuthServerMeta{
			Issuer:                        issuer,
			AuthorizationEndpoint:         issuer + "/authorize",
			TokenEndpoint:                 issuer + "/token",
			CodeChallengeMethodsSupported: []string{"S256"},
		})
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		send(w, map[string]string{"token_type": "Bearer", "access_token": strings.ReplaceAll(r.FormValue("code"), " ", ",")})
	})
	return issuer
}

// protectedServer serves a handler behind tokens of the authorization server.
func protectedServer(t *testing.T, build func(*mcproc.HandlerOptions) http.Handler) (endpoint string) {
	t.Helper()
	mux := http.NewServeMux()
	base := listen(t, mux)
	metadataURL := base + "/metadata"
	mux.Handle("/metadata", auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
		Resource:             base + "/mcp",
		AuthorizationServers: []string{authorizationServer(t)},
		ScopesSupported:      []string{"read"},
	}))
	verify := func(_ context.Context, token string, _ *http.Request) (*auth.TokenInfo, error) {
		return &auth.TokenInfo{UserID: "ada", Scopes: strings.Split(token, ",")}, nil
	}
	requireToken := auth.RequireBearerToken(verify,
		&auth.RequireBearerTokenOptions{ResourceMetadataURL: metadataURL, AllowMissingExpiration: true})
	mux.Handle("/mcp", requireToken(build(&mcproc.HandlerOptions{ResourceMetadataURL: metadataURL})))
	return base + "/mcp"
}

// consentingClient returns the SDK's OAuth client, and the scopes of each consent.
func consentingClient(t *testing.T) (auth.OAuthHandler, *[]string) {
	t.Helper()
	consents := new([]string)
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		PreregisteredClient: &oauthex.ClientCredentials{ClientID: "test"},
		RedirectURL:         "http://127.0.0.1/callback",
		AuthorizationCodeFetcher: func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			page, err := url.Parse(args.URL)
			if err != nil {
				return nil, err
			}
			scopes := strings.Join(slices.Sorted(strings.FieldsSeq(page.Query().Get("scope"))), " ")
			*consents = append(*consents, scopes)
			return &auth.AuthorizationResult{Code: scopes, State: page.Query().Get("state")}, nil
		},
	})
	must(t, err)
	return handler, consents
}

func TestTheSDKsOAuthClientStepsUp(t *testing.T) {
	eachHandler(t, scopedTools, nil, func(t *testing.T, build func(*mcproc.HandlerOptions) http.Handler) {
		inBothEras(t, func(t *testing.T, era string) {
			client, consents := consentingClient(t)
			transport := &mcp.StreamableClientTransport{Endpoint: protectedServer(t, build), OAuthHandler: client}
			session := dialTransport(t, era, transport, nil)
			wantEqual(t, toolNames(t, session), "denies write")
			wantEqual(t, outcome(call(t, session, "denies", "")), "FORBIDDEN")
			_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "hidden"})
			wantContains(t, err, `unknown tool "hidden"`)
			wantJSON(t, consents, `["read"]`)

			wantEqual(t, text(call(t, session, "write", "")), "written")
			wantJSON(t, consents, `["read","read write"]`)
		})
	})
}

func TestTheChallengeIsOnlyForToolsAndTheScopesOfAToken(t *testing.T) {
	const metadata = "https://mcp.example/metadata"
	for _, jsonResponse := range []bool{false, true} {
		options := &mcproc.HandlerOptions{ResourceMetadataURL: metadata, JSONResponse: jsonResponse}
		handler := mcproc.NewHandler(register(t, newServer(nil), scopedTools, nil), options)
		byToken := listen(t, withTokens(handler))
		byService := listen(t, withTokens(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			handler.ServeHTTP(w, r.WithContext(mcproc.WithScopes(r.Context(), "read")))
		})))
		send := func(url, method string) (int, http.Header, string) {
			return do(t, post(t.Context(), url, `{"jsonrpc":"2.0","id":1,"method":"`+method+`","params":{"name":"write"}}`,
				bearing("read")...))
		}

		status, header, body := send(byToken, "tools/call")
		wantEqual(t, status, 403)
		wantEqual(t, header.Get("WWW-Authenticate"),
			`Bearer error="insufficient_scope", scope="read write", resource_metadata="`+metadata+`"`)
		wantEqual(t, json.Valid([]byte(body)), true)

		for url, method := range map[string]string{byToken: "prompts/get", byService: "tools/call"} {
			status, _, body = send(url, method)
			wantEqual(t, status, 200)
			wantContains(t, body, "Missing scopes: write")
		}
		wantEqual(t, toolNames(t, dialHTTP(t, modern, byService, &identity{user: "read"}, nil)), "denies")

		// A client that cannot step up gets the error, and keeps its connection.
		session := dialHTTP(t, legacy, byToken, &identity{user: "read"}, nil)
		_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "write"})
		wantContains(t, err, "Missing scopes: write")
		wantEqual(t, toolNames(t, session), "denies write")
	}
}
