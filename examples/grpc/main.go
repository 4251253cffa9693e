// Grpc is an existing gRPC service, a list of reminders for each user, that gains
// MCP with no handler changed. All that it adds is in mcp.go.
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/reflection"

	"github.com/mcproc/mcproc/examples/grpc/reminderspb"
)

//go:generate go run ./protogen -descriptors reminders.binpb reminderspb/reminders.proto

func main() {
	grpcAddr := flag.String("grpc", "127.0.0.1:50051", "the address to serve gRPC on")
	mcpAddr := flag.String("mcp", "127.0.0.1:8080", "the address to serve MCP on")
	flag.Parse()
	token := cmp.Or(os.Getenv("REMINDERS_TOKEN"), rand.Text())

	if err := run(context.Background(), *grpcAddr, *mcpAddr, token); err != nil {
		fmt.Fprintln(os.Stderr, "grpc:", err)
		os.Exit(1)
	}
}

func newGRPCServer(users accounts) *grpc.Server {
	server := grpc.NewServer(grpc.UnaryInterceptor(users.unary), grpc.StreamInterceptor(users.stream))
	reminderspb.RegisterRemindersServer(server, newReminders())
	reflection.Register(server)
	return server
}

func run(ctx context.Context, grpcAddr, mcpAddr, token string) error {
	grpcServer := newGRPCServer(accounts{"ada": token})
	handler, err := newMCPHandler(ctx, grpcServer)
	if err != nil {
		return err
	}
	httpServer := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}

	grpcListener, err := new(net.ListenConfig).Listen(ctx, "tcp", grpcAddr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with -grpc", err)
	}
	mcpListener, err := new(net.ListenConfig).Listen(ctx, "tcp", mcpAddr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with -mcp", err)
	}
	fmt.Printf(banner, grpcListener.Addr(), mcpListener.Addr(), token)

	failed := make(chan error, 2)
	go func() { failed <- grpcServer.Serve(grpcListener) }()
	go func() { failed <- httpServer.Serve(mcpListener) }()
	return <-failed
}

const banner = `Reminders is running. Stop it with Ctrl-C. REMINDERS_TOKEN sets the token.

  grpcurl -plaintext -H "Authorization: Bearer %[3]s" %[1]s reminders.v1.Reminders/List
  claude mcp add --transport http reminders http://%[2]s/mcp --header "Authorization: Bearer %[3]s"

`
