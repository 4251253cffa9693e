// Package webcall is what the REST and RPC transports share: how they load a
// router, how they spell a route, and how they answer a call that failed.
//
// It is built on the root package, which must not import it.
package webcall

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"slices"
	"strings"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/shape"
)

// Options are the options of a transport that bear on loading.
type Options struct {
	Filter       func(*mcproc.Endpoint) bool
	Interceptors []mcproc.Interceptor
	Logger       *slog.Logger
}

// Load returns the endpoints under root that a transport serves, inside the
// transport's interceptors. The error lists every mistake in the tree.
func Load(ctx context.Context, root mcproc.Node, opts Options) ([]*mcproc.Endpoint, error) {
	group := mcproc.Group(root, mcproc.Use(opts.Interceptors...), mcproc.LogTo(opts.Logger))
	endpoints, err := mcproc.Endpoints(ctx, group)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(endpoints, opts.leavesOut), nil
}

func (o Options) leavesOut(e *mcproc.Endpoint) bool {
	// A type of the SDK means nothing to a caller that does not speak MCP.
	if e.OutputKind() == mcproc.OutputMCP {
		return true
	}
	return o.Filter != nil && !o.Filter(e)
}

// CheckImplemented returns an error if e is a bare contract, which can be
// documented and called from a client, but not served.
func CheckImplemented(e *mcproc.Endpoint) error {
	if e.Implemented() {
		return nil
	}
	return errors.New("the contract has no handler; serve the result of Implement")
}

// Signature returns the shapes of e's input and output.
func Signature(e *mcproc.Endpoint) shape.Signature {
	return e.Value(shape.SignatureKey{}).(shape.Signature)
}

// Name returns e's name in a load error, such as "planet.list".
func Name(e *mcproc.Endpoint) string {
	return strings.Join(e.Path(), ".")
}

// Route returns the URL path of router keys, such as "/planet/list". Each key is
// escaped, so that it stays one segment whatever it holds.
func Route(keys []string) string {
	segments := make([]string, len(keys))
	for i, key := range keys {
		segments[i] = url.PathEscape(key)
	}
	return "/" + strings.Join(segments, "/")
}
