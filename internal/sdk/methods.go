package sdk

import (
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/weakset"
)

// The SDK's sessions read their server's table of methods with no lock. To write to it
// while one does would end the process, so a server that has sessions is left alone.
// If the SDK came to take a lock, this would only be more careful than it need be.

var extended struct {
	sync.Mutex
	servers weakset.Set[mcp.Server]
}

// AddMethods has server take methods whose params are a P, for middleware to answer. What
// that passes on gets the error from unanswered. It reports whether the server takes
// them, which is also so if an earlier call added them. There must be one set of methods.
func AddMethods[P any, Params interface {
	*P
	mcp.Params
}](server *mcp.Server, unanswered func() error, methods ...string) bool {
	extended.Lock()
	defer extended.Unlock()
	if extended.servers.Has(server) {
		return true
	}
	if hasSessions(server) {
		return false
	}
	refuse := func(context.Context, *mcp.ServerSession, Params) (*mcp.ResultBase, error) { return nil, unanswered() }
	for _, method := range methods {
		if mcp.AddReceivingCustomMethod(server, method, refuse) != nil {
			return false // the SDK has come to have the method itself
		}
	}
	return extended.servers.Add(server)
}
