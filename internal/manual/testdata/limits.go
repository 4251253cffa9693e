package page

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

var (
	router mcproc.Router
	server *mcp.Server
)
