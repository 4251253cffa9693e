package page

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var (
	ctx         context.Context
	server      *mcp.Server
	metadataURL string
	userFrom    func(context.Context) User
)

type User struct {
	ID      string
	Scopes  []string
	IsAdmin bool
}

var users interface {
	ByToken(ctx context.Context, token string) (User, error)
}

type (
	Ref     struct{}
	Planet  struct{ Name string }
	Address struct{}
	Order   struct{}
)

var planets interface {
	Create(context.Context, Planet) (Planet, error)
	Get(context.Context, Ref) (Planet, error)
	Delete(context.Context, Ref) (struct{}, error)
}
