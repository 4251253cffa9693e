package page

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var (
	ctx     context.Context
	server  *mcp.Server
	planets interface {
		Get(context.Context, Ref) (Planet, error)
	}
)

type (
	Ref    struct{}
	Planet struct{}
)
