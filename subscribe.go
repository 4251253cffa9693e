package mcproc

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The SDK lets anyone subscribe to any URI that the service's SubscribeHandler
// accepts. To a caller from whom a resource is hidden, it must answer like one that
// does not exist, and only that handler knows how such a one answers. So it is
// asked about a URI that does not exist: the hidden one with decoySuffix after it.
// No update is ever sent for that, and the suffix is taken out of every reply.
var decoySuffix = "-" + rand.Text()

func (reg *registration) subscribe(ctx context.Context, method string, request *mcp.SubscribeRequest) (mcp.Result, error) {
	uris, err := reg.subscribable(ctx, request, request.Params.URI)
	if err != nil {
		return nil, err
	}
	params := *request.Params
	params.URI = uris[0]
	return reg.passOn(ctx, method, withParams(request, &params))
}

func (reg *registration) unsubscribe(ctx context.Context, method string, request *mcp.UnsubscribeRequest) (mcp.Result, error) {
	// The caller may have subscribed while they still had access.
	result, err := reg.next(ctx, method, request)
	uris, refusal := reg.subscribable(ctx, request, request.Params.URI)
	if refusal != nil || uris[0] == request.Params.URI {
		return result, err
	}
	params := *request.Params
	params.URI = uris[0]
	return reg.passOn(ctx, method, withParams(request, &params))
}

// listen is how clients subscribe from 2026-07-28 on.
func (reg *registration) listen(ctx context.Context, method string, request *mcp.SubscriptionsListenRequest) (mcp.Result, error) {
	if request.Params == nil || request.Params.Notifications == nil {
		return reg.next(ctx, method, request) // the SDK refuses it
	}
	wanted := *request.Params.Notifications
	var err error
	wanted.ResourceSubscriptions, err = reg.subscribable(ctx, request, wanted.ResourceSubscriptions...)
	if err != nil {
		return nil, err
	}
	params := *request.Params
	params.Notifications = &wanted
	return reg.passOn(ctx, method, withParams(request, &params))
}

// subscribable returns uris with a decoy for each that is hidden from the caller.
// The error is for one whose scopes the caller lacks.
func (reg *registration) subscribable(ctx context.Context, request mcp.Request, uris ...string) ([]string, error) {
	if !reg.catalog.guarded {
		return uris, nil
	}
	caller, unidentified := reg.callerContext(ctx, request, nil)
	uris = slices.Clone(uris)
	for i, uri := range uris {
		hidden := false
		for r := range reg.catalog.resourcesAt(uri) {
			hidden = r.canHide() && (unidentified != nil || !r.Visible(caller))
			if hidden {
				continue // as a read goes on to the next match
			}
			if len(r.scopes) == 0 {
				break
			}
			if unidentified != nil {
				return nil, reg.listError(ctx, unidentified)
			}
			if err := r.checkScopes(caller); err != nil {
				return nil, reg.resourceError(r.Endpoint, err, uri)
			}
			break
		}
		if hidden {
			uris[i] += decoySuffix
		}
	}
	return uris, nil
}

// passOn calls the server's earlier handlers, and takes any decoy out of their error.
func (reg *registration) passOn(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
	result, err := reg.next(ctx, method, request)
	if err == nil {
		return result, nil
	}
	// The error as the SDK would send it: only a bare one keeps its data.
	sent := jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
	if coded, ok := errors.AsType[*jsonrpc.Error](err); ok {
		sent.Code = coded.Code
		if err == error(coded) { //nolint:errorlint // see above
			sent.Data = coded.Data
		}
	}
	if !strings.Contains(sent.Message+string(sent.Data), decoySuffix) {
		return nil, err
	}
	sent.Message = withoutDecoy(sent.Message)
	sent.Data = []byte(withoutDecoy(string(sent.Data)))
	return nil, &sent
}

// acknowledgeAsAsked is sending middleware. The SDK repeats the URIs of a listen
// when it acknowledges it, and the client must find those that it sent.
func acknowledgeAsAsked(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if ack, ok := request.GetParams().(*mcp.SubscriptionsAcknowledgedParams); ok && ack != nil {
			uris := slices.Clone(ack.Notifications.ResourceSubscriptions) // the SDK still needs its own
			for i, uri := range uris {
				uris[i] = withoutDecoy(uri)
			}
			ack.Notifications.ResourceSubscriptions = uris
		}
		return next(ctx, method, request)
	}
}

func withoutDecoy(text string) string { return strings.ReplaceAll(text, decoySuffix, "") }
