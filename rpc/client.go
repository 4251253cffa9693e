package rpc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"reflect"
	"slices"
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
	c := &Client{opts: *cmp.Or(opts, &ClientOptions{}), baseURL: base}
	c.opts.HTTPClient, c.opts.Header = cmp.Or(c.opts.HTTPClient, http.DefaultClient), c.opts.Header.Clone()
	if c.opts.MaxResponseBytes <= 0 {
		c.opts.MaxResponseBytes = defaultMaxResponseBytes
	}
	if c.endpoints, err = mcproc.Endpoints(ctx, root); err != nil {
		return nil, err
	}
	return c, nil
}

// Call calls p, which must stand once in the client's router. An error from the
// server is an [*mcproc.Error], which [mcproc.ErrorType.Match] accepts.
//
// If Out is an iterator, Call returns when the first event arrives. Range over it
// once, or cancel ctx, to free the connection. Files are read into memory.
func Call[In, Out any](ctx context.Context, c *Client, p *mcproc.Procedure[In, Out], in In) (Out, error) {
	var out, zero Out
	e, err := c.endpointOf(p)
	if err != nil {
		return zero, err
	}
	response, err := c.post(ctx, e, &in)
	if err != nil {
		return zero, err
	}
	d := decoder{e, c.opts.MaxResponseBytes}
	target := reflect.ValueOf(&out).Elem()
	contentType, params, _ := mime.ParseMediaType(response.Header.Get("Content-Type")) // a bad one fails as JSON below
	if e.EventType() != nil && contentType == "text/event-stream" && response.StatusCode < http.StatusBadRequest {
		target.Set(d.iterator(target.Type(), response.Body))
		return out, nil
	}
	defer response.Body.Close()
	if err := d.decodeResponse(response, params["boundary"], target); err != nil {
		return zero, err
	}
	return out, nil
}

func (c *Client) endpointOf(p mcproc.Node) (*mcproc.Endpoint, error) {
	i := slices.IndexFunc(c.endpoints, func(e *mcproc.Endpoint) bool { return e.Is(p) })
	if i < 0 {
		return nil, errors.New("rpc: the procedure is not in the client's router")
	}
	e := c.endpoints[i]
	for _, other := range c.endpoints[i+1:] {
		if other.Is(p) {
			return nil, fmt.Errorf("rpc: the procedure is at both %s and %s; give the client a router that has it once", routeOf(e), routeOf(other))
		}
	}
	if t := cmp.Or(e.EventType(), e.OutputType()); e.OutputKind() == mcproc.OutputFile && !canHoldFile(t) {
		return nil, fmt.Errorf("rpc: %s: a client cannot make a %v; let the contract return mcproc.File or io.Reader", routeOf(e), t)
	}
	return e, nil
}

func (c *Client) post(ctx context.Context, e *mcproc.Endpoint, in any) (*http.Response, error) {
	input, err := e.Marshal(in, nil)
	if err != nil {
		return nil, fmt.Errorf("rpc: %s: encoding the input: %w", routeOf(e), err)
	}
	address := c.baseURL.JoinPath(strings.TrimPrefix(routeOf(e), "/")).String()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(enveloped(input)))
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, c.opts.Header.Clone())
	request.Header.Set("Content-Type", "application/json")
	return c.opts.HTTPClient.Do(request)
}

// memoryBody is what a client gives for a reader.
type memoryBody struct{ *bytes.Reader }

func (memoryBody) Close() error { return nil }

func canHoldFile(t reflect.Type) bool {
	return !t.Implements(reflect.TypeFor[io.Reader]()) || reflect.TypeFor[memoryBody]().AssignableTo(t)
}
