package fromgrpc

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"strings"

	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromgrpc/internal/input"
)

// A transport takes a call to the service.
type transport interface {
	// call passes each reply to receive, until that returns false. It makes no call
	// of receive after it has returned.
	call(ctx context.Context, c *call, receive func(proto.Message) bool) error
}

// errTooLarge means that a reply is over MaxResponseBytes.
var errTooLarge = errors.New("fromgrpc: the reply is over the limit")

// call is one request to a method.
type call struct {
	*method
	request proto.Message
	header  http.Header   // the metadata
	outer   *http.Request // the one that brought the call, or nil
}

type callKey struct{}

// normalize brings the input into the one spelling that its schema has. It goes before
// the method's own interceptors, so that they judge what the service will get.
func (m *method) normalize(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
	call.Input = input.Normalize(m.types, m.in.Descriptor(), call.Input)
	return next(ctx, call)
}

// keepRequest lets the handler see the caller's request. It must be the innermost interceptor.
func keepRequest(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
	return next(context.WithValue(ctx, callKey{}, call.HTTPRequest), call)
}

func (m *method) newCall(ctx context.Context, arguments json.RawMessage) (*call, error) {
	c := &call{method: m, request: m.in.New().Interface(), header: http.Header{}}
	if issues := input.Decode(m.types, arguments, c.request); len(issues) > 0 {
		return nil, mcproc.InvalidInput(issues...)
	}
	c.outer, _ = ctx.Value(callKey{}).(*http.Request)
	c.forward(callersHeader(ctx, c.outer))
	if m.Prepare != nil {
		if err := m.Prepare(ctx, c.header); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (m *method) unary(ctx context.Context, arguments json.RawMessage) (json.RawMessage, error) {
	c, err := m.newCall(ctx, arguments)
	if err != nil {
		return nil, err
	}
	var replies []proto.Message
	err = m.transport.call(ctx, c, func(reply proto.Message) bool {
		replies = append(replies, reply)
		return len(replies) == 1
	})
	switch {
	case err != nil && len(replies) < 2:
		return nil, m.failure(ctx, err)
	case len(replies) != 1:
		return nil, fmt.Errorf("fromgrpc: %s: the service did not send exactly one reply", m.path)
	}
	return m.types.Encode(replies[0])
}

func (m *method) stream(ctx context.Context, arguments json.RawMessage) (iter.Seq2[json.RawMessage, error], error) {
	c, err := m.newCall(ctx, arguments)
	if err != nil {
		return nil, err
	}
	return func(yield func(json.RawMessage, error) bool) {
		wanted := true
		err := m.transport.call(ctx, c, func(reply proto.Message) bool {
			event, err := m.types.Encode(reply)
			wanted = yield(event, err) && err == nil
			return wanted
		})
		if err != nil && wanted {
			yield(nil, m.failure(ctx, err))
		}
	}, nil
}

// failure returns the error of a call as mcproc has it.
func (m *method) failure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err() // whatever the service made of that
	}
	if errors.Is(err, errTooLarge) {
		return mcproc.NewError(mcproc.CodePayloadTooLarge, fmt.Sprintf(
			"The call ran, but the service's reply is over the limit of %d bytes. Narrow the call.", m.MaxResponseBytes))
	}
	return m.publicError(err)
}

// callersHeader returns the header of the request that brought a call, or nil.
func callersHeader(ctx context.Context, outer *http.Request) http.Header {
	if outer != nil {
		return outer.Header
	}
	// Behind the SDK's own HTTP handler, only the header is known.
	if request, ok := mcproc.RequestFromContext(ctx); ok && request.GetExtra() != nil {
		return request.GetExtra().Header
	}
	return nil
}

// forward copies the headers that the options name. A service in this process also
// gets what proxies say of the caller, or one behind a local proxy would look local.
func (c *call) forward(from http.Header) {
	_, isRemote := c.transport.(remote)
	for name, values := range from {
		isNamed := slices.ContainsFunc(c.forwarded, func(wanted string) bool { return strings.EqualFold(wanted, name) })
		isFromProxy := name == "Forwarded" || name == "X-Real-Ip" || strings.HasPrefix(name, "X-Forwarded-")
		if isNamed || (isFromProxy && !isRemote) {
			c.header[name] = slices.Clone(values)
		}
	}
}

// A caller with no HTTP request, as on stdio, has a name and an address that are
// set aside for examples. Services trust loopback.
const (
	noHost    = "mcproc.invalid"
	noAddress = "192.0.2.1:0"
)

// origin returns who the caller is on the network.
func (c *call) origin() (host, address string, state *tls.ConnectionState) {
	if c.outer == nil {
		return noHost, noAddress, nil
	}
	return c.outer.Host, c.outer.RemoteAddr, c.outer.TLS
}

// metadata returns the header as grpc has it, with binary values decoded.
func (c *call) metadata() (metadata.MD, error) {
	md := metadata.MD{}
	for name, values := range c.header {
		for _, value := range values {
			if strings.HasSuffix(strings.ToLower(name), "-bin") {
				decoded, err := decodeBinary(value)
				if err != nil {
					return nil, mcproc.NewError(mcproc.CodeBadRequest, "The header "+name+" must be in base64")
				}
				value = string(decoded)
			}
			md.Append(name, value)
		}
	}
	return md, nil
}

// decodeBinary reads the value of a -bin header, whose padding is optional.
func decodeBinary(value string) ([]byte, error) {
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "="))
}
