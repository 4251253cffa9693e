package mcproc_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

var watchedURIs = []string{"a://open", "a://fixed", "b://1"}

// watching subscribes to each of watchedURIs, has each change, and unsubscribes.
// It returns every message that the caller got.
func watching(t *testing.T, era, user string, router mcproc.Router, judge func(uri string) error) (wire string) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(&mcp.ServerOptions{
			SubscribeHandler:   func(_ context.Context, r *mcp.SubscribeRequest) error { return judge(r.Params.URI) },
			UnsubscribeHandler: func(_ context.Context, r *mcp.UnsubscribeRequest) error { return judge(r.Params.URI) },
		})
		must(t, newRegistrar(router, nil).Register(server, mcproc.WithScopes(as(user), user)))
		serverEnd, clientEnd := mcp.NewInMemoryTransports()
		_, err := server.Connect(t.Context(), serverEnd, nil)
		must(t, err)
		var log logs
		session := dialTransport(t, era, &mcp.LoggingTransport{Transport: clientEnd, Writer: &log}, nil)

		for _, uri := range watchedURIs {
			_ = session.Subscribe(t.Context(), &mcp.SubscribeParams{URI: uri}) // the log has the reply
			synctest.Wait()
			must(t, server.ResourceUpdated(t.Context(), &mcp.ResourceUpdatedNotificationParams{URI: uri}))
			synctest.Wait()
			_ = session.Unsubscribe(t.Context(), &mcp.UnsubscribeParams{URI: uri})
			synctest.Wait()
		}
		for line := range strings.Lines(log.String()) {
			if strings.HasPrefix(line, "read: ") {
				wire += line
			}
		}
	})
	return wire
}

func watchable(guard mcproc.Option) mcproc.Router {
	return mcproc.Router{
		"open":     returning("", mcproc.Resource{URI: "a://open"}, mcproc.Prompt{}), // so that completion is always advertised
		"fixed":    returning("", mcproc.Resource{URI: "a://fixed"}, guard),
		"template": taking[box[int]](mcproc.Resource{URITemplate: "b://{v}"}, guard),
	}
}

func acceptAll(string) error { return nil }

const updated = "notifications/resources/updated"

func TestAGuardedResourceSendsUpdatesOnlyToThoseWhoMayReadIt(t *testing.T) {
	inBothEras(t, func(t *testing.T, era string) {
		for _, guard := range []mcproc.Option{adminsOnly, mcproc.RequireScopes("admin")} {
			wantEqual(t, strings.Count(watching(t, era, "admin", watchable(guard), acceptAll), updated), 3)
			wantEqual(t, strings.Count(watching(t, era, "guest", watchable(guard), acceptAll), updated), 1)
		}
		wantContains(t, watching(t, era, "guest", watchable(mcproc.RequireScopes("admin")), acceptAll), "Missing scopes: admin")
	})
}

func TestSubscribingToAHiddenResourceIsAnsweredAsForNone(t *testing.T) {
	onlyOpen := mcproc.Router{"open": watchable(adminsOnly)["open"]}
	knowing := func(refuse func(uri string) error, known ...string) func(string) error {
		return func(uri string) error {
			if slices.Contains(known, uri) {
				return nil
			}
			return refuse(uri)
		}
	}
	inBothEras(t, func(t *testing.T, era string) {
		for _, refuse := range []func(string) error{
			mcp.ResourceNotFoundError,
			func(uri string) error { return fmt.Errorf("watching: %w", mcp.ResourceNotFoundError(uri)) },
			func(uri string) error { return errors.New("no such thing as " + uri) },
		} {
			wantEqual(t,
				watching(t, era, "guest", watchable(adminsOnly), knowing(refuse, watchedURIs...)),
				watching(t, era, "guest", onlyOpen, knowing(refuse, "a://open")))
		}

		// The service sends no updates for what does not exist.
		var want string
		for line := range strings.Lines(watching(t, era, "guest", onlyOpen, acceptAll)) {
			if !strings.Contains(line, updated) || strings.Contains(line, "a://open") {
				want += line
			}
		}
		wantEqual(t, watching(t, era, "guest", watchable(adminsOnly), acceptAll), want)
	})
}
