package mcproc

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"

	"github.com/mcproc/mcproc/internal/mcphttp"
)

// canStepUp reports whether a caller who lacks scopes could get them, by asking
// the authorization server for another token.
func canStepUp(ctx context.Context) bool {
	reply := mcphttp.From(ctx)
	if reply == nil || reply.ResourceMetadataURL == "" {
		return false
	}
	scopesAreGiven := ctx.Value(scopesKey{}) != nil
	return !scopesAreGiven && auth.TokenInfoFromContext(ctx) != nil
}

// challenge turns the HTTP reply into a demand for e's scopes, if the caller lacks
// any and can step up. It reports whether it did.
func (e *Endpoint) challenge(ctx context.Context) bool {
	if e.checkScopes(ctx) == nil || !canStepUp(ctx) {
		return false
	}
	reply := mcphttp.From(ctx)
	// All the scopes, since a client may ask for exactly these and drop the rest.
	demand := fmt.Sprintf(`Bearer error="insufficient_scope", scope=%q, resource_metadata=%q`,
		strings.Join(e.scopes, " "), reply.ResourceMetadataURL)
	header := http.Header{}
	header.Set("WWW-Authenticate", demand)
	return reply.Refuse(http.StatusForbidden, header)
}
