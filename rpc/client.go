package rpc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"strings"

	"github.com/mcproc/mcproc"
)

const defaultMaxResponseBytes = 64 << 20

// ClientOptions configure a [Client]. The zero value gives the defaults.
type ClientOptions struct {
	_ [0]func()

	// HTTPClient defaults to [http.DefaultClient].
	HTTPClient *http.Client
	// Header is sent with every call. For one that varies, use a transport on
	// HTTPClient.
	Header http.Header
	// MaxResponseBytes limits a reply, files included, or one event of a stream.
	// The default is 64 MiB.
	MaxResponseBytes int64
}

// A Client calls the procedures of a router tree on a server. It is safe for
// concurrent use.
type Client struct {
	_         [0]func()
	opts      ClientOptions
	baseURL   *url.URL
	endpoints []*mcproc.Endpoint
}

// NewClient returns a client for the handler mounted at baseURL. root may hold
// contracts alone; it gives the routes, conversions and declared errors. opts may
// be nil.
func NewClient(ctx context.Context, baseURL string, root mcproc.Node, opts *ClientOptions) (*Client, error) {
	base, err := url.Parse(baseURL)
	if err != nil || base.Host == "" {
		return nil, errors.New("rpc: the base URL is not absolute; write it like https://example.com/rpc")
	}
	endpoints, err := mcproc.Endpoints(ctx, root)
	if err != nil {
		return nil, err
	}

	own := *cmp.Or(opts, &ClientOptions{})
	own.HTTPClient = cmp.Or(own.HTTPClient, http.DefaultClient)
	own.Header = own.Header.Clone()
	if own.MaxResponseBytes <= 0 {
		own.MaxResponseBytes = defaultMaxResponseBytes
	}
	return &Client{opts: own, baseURL: base, endpoints: endpoints}, nil
}

// Call calls p, which must stand once in the client's router. An error from the
// server is an [*mcproc.Error], which [mcproc.ErrorType.Match] accepts.
//
// If Out is an iterator, Call returns when the stream starts. Range over it
// once, or cancel ctx, to free the connection. Files are read into memory.
func Call[In, Out any](ctx context.Context, c *Client, p *mcproc.Procedure[In, Out], in In) (Out, error) {
	var zero Out
	e, err := c.endpointOf(p)
	if err != nil {
		return zero, err
	}
	response, err := c.post(ctx, e, &in)
	if err != nil {
		return zero, err
	}

	var out Out
	d := decoder{Endpoint: e, limit: c.opts.MaxResponseBytes}
	if err := d.decodeResponse(response, reflect.ValueOf(&out).Elem()); err != nil {
		return zero, err
	}
	return out, nil
}

// endpointOf returns p at its one place in the router, if the client can call it.
func (c *Client) endpointOf(p mcproc.Node) (*mcproc.Endpoint, error) {
	var found *mcproc.Endpoint
	for _, e := range c.endpoints {
		if !e.Is(p) {
			continue
		}
		if found != nil {
			return nil, fmt.Errorf("rpc: the procedure is at both %s and %s; give the client a router that has it once",
				routeOf(found), routeOf(e))
		}
		found = e
	}
	if found == nil {
		return nil, errors.New("rpc: the procedure is not in the client's router")
	}

	received := cmp.Or(found.EventType(), found.OutputType())
	if found.OutputKind() == mcproc.OutputFile && !canHoldFile(received) {
		return nil, fmt.Errorf("rpc: %s: a client cannot make a %v; let the contract return mcproc.File or io.Reader",
			routeOf(found), received)
	}
	return found, nil
}

func (c *Client) post(ctx context.Context, e *mcproc.Endpoint, in any) (*http.Response, error) {
	// Not Marshal, which is for outputs and leaves write-only keys out.
	input, err := e.MarshalInput(in)
	if err != nil {
		return nil, fmt.Errorf("rpc: %s: encoding the input: %w", routeOf(e), err)
	}
	address := c.baseURL.JoinPath(strings.TrimPrefix(routeOf(e), "/")).String()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(enveloped(input)))
	if err != nil {
		return nil, err
	}
	// A clone, so that a transport which adds a value cannot reach other calls.
	maps.Copy(request.Header, c.opts.Header.Clone())
	request.Header.Set("Content-Type", "application/json")
	return c.opts.HTTPClient.Do(request)
}
