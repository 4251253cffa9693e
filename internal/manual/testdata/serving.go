package page

import (
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/mcproc/mcproc"
)

var (
	ctx          context.Context
	router       mcproc.Router
	registrar    *mcproc.Registrar
	mux          *http.ServeMux
	authenticate func(http.Handler) http.Handler
	verify       auth.TokenVerifier
	metadataURL  string
	metadata     *oauthex.ProtectedResourceMetadata
)
