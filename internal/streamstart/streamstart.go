// Package streamstart tells REST and RPC that a handler has returned its
// iterator. They see a call only through its events, and the first may be long
// in coming.
package streamstart

import (
	"context"
	"net/http"
)

type listenerKey struct{}

// Notify returns a context in which [Announce] calls listener.
func Notify(ctx context.Context, listener func(responseHeader http.Header)) context.Context {
	return context.WithValue(ctx, listenerKey{}, listener)
}

// Announce says that a stream begins, with the header that its handler has set.
func Announce(ctx context.Context, responseHeader http.Header) {
	if listener, ok := ctx.Value(listenerKey{}).(func(http.Header)); ok {
		listener(responseHeader)
	}
}
