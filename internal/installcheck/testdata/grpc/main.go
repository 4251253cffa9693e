// This is a user's gRPC service. It prints the result of one call over MCP.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/grpc"
	testpb "google.golang.org/grpc/interop/grpc_testing"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromgrpc"
)

// service borrows its generated code from grpc-go, so that none is kept here.
type service struct {
	testpb.UnimplementedTestServiceServer
}

func (service) UnaryCall(_ context.Context, in *testpb.SimpleRequest) (*testpb.SimpleResponse, error) {
	return &testpb.SimpleResponse{Username: "Hello, " + in.GetResponseStatus().GetMessage()}, nil
}

func main() {
	ctx := context.Background()
	grpcServer := grpc.NewServer()
	testpb.RegisterTestServiceServer(grpcServer, service{})
	server := mcp.NewServer(&mcp.Implementation{Name: "service"}, nil)
	must(mcproc.NewRegistrar(fromgrpc.Server(grpcServer, nil), nil).Register(server, ctx))

	near, far := mcp.NewInMemoryTransports()
	_, err := server.Connect(ctx, far, nil)
	must(err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "client"}, nil).Connect(ctx, near, nil)
	must(err)
	result, err := session.CallTool(ctx, &mcp.CallToolParams{
		Name:      "TestService_UnaryCall",
		Arguments: json.RawMessage(`{"responseStatus": {"message": "Ada"}}`),
	})
	must(err)
	must(json.NewEncoder(os.Stdout).Encode(result))
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
