package stress

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mcproc/mcproc"
)

// ledgers has a tool for each user, which is hidden from the others. Its name has
// the user's, so [caller.vet] notices one that shows.
func (b *backend) ledgers() mcproc.Router {
	router := mcproc.Router{}
	for n := range userCount {
		owner := userName(n)
		isOwner := func(ctx context.Context, _ *mcproc.Endpoint) bool { return userIn(ctx) == owner }
		router[owner] = mcproc.NewProcedure(b.echo, mcproc.Visible(isOwner), ledgerClasses[n%len(ledgerClasses)])
	}
	return router
}

// ledgerClasses differ, so that each of the three callers is needed by someone.
var ledgerClasses = []mcproc.Tool{{ReadOnly: new(true)}, {Destructive: new(false)}, {Destructive: new(true)}}

func ledgerOf(user string) string { return "ledger_" + user }

// searchAndCall does as a model would: it finds its tool, and calls it as the hit says.
func searchAndCall(ctx context.Context, c caller) error {
	got, err := c.expect(c.call(ctx, "search_tools", object{"query": "ledger"}), ledgerOf(c.user))
	if err != nil {
		return err
	}
	var result struct {
		StructuredContent struct {
			Tools []struct{ Name, CallWith string }
		}
	}
	if err := got.decodeResult(&result); err != nil {
		return err
	}
	hits := result.StructuredContent.Tools
	if len(hits) != 1 {
		return fmt.Errorf("want one hit, got %+v", hits)
	}
	return c.check(c.call(ctx, hits[0].CallWith, object{"name": hits[0].Name, "arguments": c.input()}), c.signature())
}

// callHiddenTool tries another user's tool, directly and through a caller.
func callHiddenTool(ctx context.Context, c caller) error {
	hidden := ledgerOf(c.another)
	direct, directErr := c.exchange(c.call(ctx, hidden, c.input()), io.ReadAll)
	through, throughErr := c.exchange(c.call(ctx, "call_destructive_tool", object{"name": hidden, "arguments": c.input()}), io.ReadAll)
	if err := errors.Join(directErr, throughErr); err != nil {
		return err
	}
	if !strings.Contains(direct.text, "unknown tool") || !strings.Contains(through.text, "There is no tool") {
		return fmt.Errorf("want %s to be unknown, got %.500q and %.500q", hidden, direct.text, through.text)
	}
	// A refusal may repeat the name that it was given.
	return c.vet(strings.ReplaceAll(direct.text+through.text, hidden, ""))
}
