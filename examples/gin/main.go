// Gin is an existing Gin service, a list of notes for each user, that gains MCP
// with no handler changed. All that it adds is in mcp.go.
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

	"github.com/gin-gonic/gin"
)

//go:generate go run github.com/swaggo/swag/cmd/swag@v1.16.6 init --quiet --output . --outputTypes json

// main carries swag's description of the API as a whole.
//
//	@title						Notes
//	@version					1.0
//	@BasePath					/api
//	@securityDefinitions.apikey	Token
//	@in							header
//	@name						X-Token
func main() {
	addr := flag.String("addr", "127.0.0.1:8080", "the address to listen on")
	flag.Parse()
	token := cmp.Or(os.Getenv("NOTES_TOKEN"), rand.Text())

	gin.SetMode(gin.ReleaseMode)
	if err := run(context.Background(), *addr, token); err != nil {
		fmt.Fprintln(os.Stderr, "gin:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, addr, token string) error {
	users := accounts{"ada": token}
	engine := newEngine(users)
	if err := addMCP(ctx, engine, users); err != nil {
		return err
	}

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with -addr", err)
	}
	fmt.Printf(banner, "http://"+listener.Addr().String(), token)
	server := &http.Server{Handler: engine, ReadHeaderTimeout: 10 * time.Second}
	return server.Serve(listener)
}

const banner = `Notes is running. Stop it with Ctrl-C. NOTES_TOKEN sets the token.

  curl %[1]s/api/notes --header "X-Token: %[2]s"
  claude mcp add --transport http notes %[1]s/mcp --header "X-Token: %[2]s"

`
