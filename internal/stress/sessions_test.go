package stress

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// A session, like a task in memory, is known to one replica only, and ends with it.

// onOneReplica runs a script on one replica, in a session if the client's era has them.
// It closes that session at the end.
func onOneReplica(do script) script {
	return untilUndisturbed(func(ctx context.Context, c caller) error {
		if c.surface != olderMCP {
			return do(ctx, c)
		}
		c, err := c.openSession(ctx)
		if err != nil {
			return err
		}
		if err := do(ctx, c); err != nil {
			return err
		}
		return c.check(c.request(ctx, http.MethodDelete, c.mcpPath, nil), "204 No Content")
	})
}

// untilUndisturbed ties a script to a replica. The script begins again if that replica
// is retired, or if the machine is so slow that its session or task may have expired.
// Neither excuses a reply that strays.
func untilUndisturbed(do script) script {
	return func(ctx context.Context, c caller) error {
		c.mcpPath = oneReplicaPath
		for {
			c.replica = c.site.balancer.nextName()
			deadline := time.Now().Add(lifetime())
			attempt, cancel := context.WithDeadline(ctx, deadline)
			err := do(attempt, c)
			cancel()

			switch {
			case err == nil, errors.Is(err, errStray), ctx.Err() != nil:
				return err
			case errors.Is(err, errRetired):
				c.site.cutShort.Add(1)
			case time.Now().Before(deadline):
				return err
			default:
				c.site.tooSlow.Add(1)
			}
			c.nonce = c.site.newNonce() // a handler of the last attempt may still come to its gate
		}
	}
}

// openSession returns c in a new session.
func (c caller) openSession(ctx context.Context) (caller, error) {
	got, err := c.expect(c.mcpRequest(ctx, "initialize", "", object{
		"protocolVersion": "2025-11-25",
		"capabilities":    object{},
		"clientInfo":      object{"name": "stress", "version": "1"},
	}), "serverInfo")
	if err != nil {
		return c, err
	}
	c.session = got.header.Get(sessionHeader)
	if c.session == "" {
		return c, errors.New("initialize opened no session")
	}
	initialized := object{"jsonrpc": "2.0", "method": "notifications/initialized"}
	return c, c.check(c.request(ctx, http.MethodPost, c.mcpPath, initialized), "202 Accepted")
}

// listen opens the stream on which a session hears of changes. The caller closes it.
func (c caller) listen(ctx context.Context) (io.ReadCloser, error) {
	response, err := c.site.transport.RoundTrip(c.request(ctx, http.MethodGet, c.mcpPath, nil))
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	response.Body.Close()
	if response.StatusCode == statusRetired {
		return nil, errRetired
	}
	return nil, fmt.Errorf("listening: got %s", response.Status)
}

// useSession has a stranger try to call in c's session, listen to it and close it. It must then still serve c.
func useSession(ctx context.Context, c caller) error {
	stranger := c.stranger()
	for _, request := range []*http.Request{
		ownEcho(ctx, stranger),
		stranger.request(ctx, http.MethodGet, c.mcpPath, nil),
		stranger.request(ctx, http.MethodDelete, c.mcpPath, nil),
	} {
		if err := stranger.check(request, "403 Forbidden"); err != nil {
			return fmt.Errorf("a stranger's %s: %w", request.Method, err)
		}
	}
	if err := c.check(ownEcho(ctx, c), c.signature()); err != nil {
		return err
	}
	return c.check(httpEcho(ctx, c), c.signature())
}

// abandonSession leaves a session open. Each has goroutines, so one that is never freed is noticed.
var abandonSession = untilUndisturbed(func(ctx context.Context, c caller) error {
	c, err := c.openSession(ctx)
	if err != nil {
		return err
	}
	stream, err := c.listen(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	return c.check(ownEcho(ctx, c), c.signature())
})
