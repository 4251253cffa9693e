package main

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/swaggest/swgui"
	"github.com/swaggest/swgui/v5emb"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/openapi"
	"github.com/mcproc/mcproc/rpc"
)

func newRegistrar(router mcproc.Node, engine mcproc.TaskEngine, logger *slog.Logger) *mcproc.Registrar {
	return mcproc.NewRegistrar(router, &mcproc.RegistrarOptions{
		OptIn:  true,
		Tasks:  &mcproc.TaskOptions{Engine: engine, Resume: resume},
		Logger: logger,
	})
}

func newServer(ctx context.Context, registrar *mcproc.Registrar) (*mcp.Server, error) {
	server := mcp.NewServer(&mcp.Implementation{Name: "planets", Version: "1.0.0"}, nil)
	return server, registrar.Register(server, ctx)
}

func newMCPHandler(ctx context.Context, registrar *mcproc.Registrar, sessions bool) (http.Handler, error) {
	if sessions {
		shared, err := newServer(context.WithoutCancel(ctx), registrar)
		return mcproc.NewSessionHandler(shared, 0, nil), err
	}
	return mcproc.NewPerRequestHandler(func(r *http.Request) (*mcp.Server, error) {
		return newServer(r.Context(), registrar)
	}, nil), registrar.Load(ctx)
}

// newHandler serves one router on every surface.
func newHandler(ctx context.Context, router mcproc.Node, registrar *mcproc.Registrar, cfg config, logger *slog.Logger) (http.Handler, error) {
	restOptions := &openapi.Options{
		Title: "Planets", Version: "1.0.0", Servers: []string{"/api"}, Logger: logger,
		SecurityScheme: json.RawMessage(`{"type":"http","scheme":"bearer"}`),
	}
	mcpHandler, mcpErr := newMCPHandler(ctx, registrar, cfg.sessions)
	restHandler, restErr := openapi.NewHandler(ctx, router, restOptions)
	rpcHandler, rpcErr := rpc.NewHandler(ctx, router, &rpc.Options{Logger: logger})
	if err := errors.Join(mcpErr, restErr, rpcErr); err != nil {
		return nil, err
	}

	mux := http.NewServeMux()
	mux.Handle("/mcp", mcpHandler)
	mux.Handle("/api/", http.StripPrefix("/api", restHandler))
	mux.Handle("/rpc/", http.StripPrefix("/rpc", rpcHandler))
	mux.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, r *http.Request) {
		document, err := openapi.Document(r.Context(), router, restOptions) // as this caller may see it
		if err != nil {
			logger.Error("making the OpenAPI document", "error", err)
			http.Error(w, "Internal Server Error", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(document) // the client may be gone
	})
	mux.Handle("GET /docs/", v5emb.NewHandlerWithConfig(swgui.Config{
		Title: "Planets", SwaggerJSON: "/openapi.json", BasePath: "/docs/",
		SettingsUI: map[string]string{"validatorUrl": "null"}, // or the page would call swagger.io
	}))
	mux.Handle("GET /{$}", http.RedirectHandler("/docs/", http.StatusFound))
	return authenticate(cfg.token, mux), nil
}
