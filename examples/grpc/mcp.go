package main

import (
	"context"
	_ "embed"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/grpc"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromgrpc"
)

// descriptors holds the comments of reminders.proto, which generated Go code lacks.
// With buf, `buf build -o reminders.binpb` writes such a file.
//
//go:embed reminders.binpb
var descriptors []byte

// newMCPHandler serves each method of grpcServer as a tool, at /mcp. A call passes
// the server's interceptors, with the caller's Authorization header as metadata.
// Anyone who can reach the port can list the tools.
func newMCPHandler(ctx context.Context, grpcServer *grpc.Server) (http.Handler, error) {
	router := fromgrpc.Server(grpcServer, &fromgrpc.Options{Descriptors: descriptors})
	server := mcp.NewServer(&mcp.Implementation{Name: "reminders", Version: "1.0.0"}, nil)
	if err := mcproc.NewRegistrar(router, nil).Register(server, ctx); err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/mcp", mcproc.NewHandler(server, nil))
	return mux, nil
}
