// Package fromgrpc turns a gRPC or Connect service into procedures, with no protoc
// plugin and no proxy:
//
//	router := fromgrpc.Server(grpcServer, nil)
//
// The router is {Service: {Method: ...}}, so a tool is named Greeter_SayHello. Inputs
// and outputs are a json.RawMessage in the form of protojson. A server stream is an
// iterator, with [mcproc.Collect]. Client and two-way streams are left out, with a
// warning. Mistakes are reported when the tree loads.
package fromgrpc

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"reflect"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mcproc/mcproc"
)

// Options configure a router. The zero value gives the defaults.
type Options struct {
	_ [0]func()

	// Descriptors is a FileDescriptorSet. It gives the comments, which generated code
	// does not keep, and the types that are not linked into the program.
	Descriptors []byte
	// Filter leaves out the methods for which it returns false.
	Filter func(protoreflect.MethodDescriptor) bool
	// Each returns a method's own options, such as a name, hints, scopes or Confirm.
	// It may return nil.
	Each func(protoreflect.MethodDescriptor) mcproc.Option
	// Headers names the headers that are copied from the caller's request into the
	// metadata. Nil means Authorization for a service in this process, and none for
	// [Conn]. A service in this process always gets Forwarded, X-Forwarded-* and X-Real-IP.
	Headers []string
	// Prepare may change each call's metadata last, as to add a token on stdio. An
	// error fails the call.
	Prepare func(context.Context, http.Header) error
	// ProtoNames names keys as the .proto file does, not in lowerCamelCase. Either
	// spelling is taken in an input.
	ProtoNames bool
	// MaxMessages is the most messages of a server stream in a tool's result. The
	// default is 100.
	MaxMessages int
	// MaxResponseBytes limits each message that the service sends. A larger one is
	// PAYLOAD_TOO_LARGE. The default is 16 MiB.
	MaxResponseBytes int64
}

// Server returns a router of the services that s has when the tree loads, but for
// health, reflection and channelz. opts may be nil.
//
// A call goes to s.ServeHTTP in memory. So the service's interceptors run, and see
// the caller's context values. Two things differ from a call over the network:
//
//   - The server's [grpc.Creds] are not asked. If a client certificate is all that
//     guards the service, guard the MCP handler too.
//   - A handler runs on a goroutine of grpc's, where a panic ends the process unless
//     an interceptor of the service recovers it.
func Server(s *grpc.Server, opts *Options) mcproc.Node {
	return lazily(opts, func(ctx context.Context, a *adapter) (mcproc.Node, error) {
		if s == nil {
			return nil, errors.New("the server is nil")
		}
		a.transport = inMemory{s}
		var services []protoreflect.ServiceDescriptor
		for _, name := range slices.Sorted(maps.Keys(s.GetServiceInfo())) {
			if isInfrastructure(name) {
				continue
			}
			service, err := a.types.Service(name)
			if err != nil {
				mcproc.LoadLogger(ctx).WarnContext(ctx, "fromgrpc: a service is left out", "reason", err)
				continue
			}
			services = append(services, service)
		}
		if len(services) == 0 {
			return nil, errors.New("the server has no service to offer; register them before the tree loads")
		}
		return a.router(ctx, services), nil
	})
}

// Handler returns a router of the named services of a Connect handler, or of any
// other that speaks gRPC. Names are in full, such as "shop.v1.Orders". opts may be nil.
//
// A call goes to h in memory, through its middleware and its interceptors.
func Handler(h http.Handler, services []string, opts *Options) mcproc.Node {
	return named(services, opts, func(a *adapter) error {
		if h == nil {
			return errors.New("the handler is nil")
		}
		a.transport = inMemory{h}
		return nil
	})
}

// Conn returns a router of the named services at the other end of a connection. No
// credential of the caller's is sent there unless opts says so. opts may be nil.
func Conn(c grpc.ClientConnInterface, services []string, opts *Options) mcproc.Node {
	return named(services, opts, func(a *adapter) error {
		if c == nil || c == (*grpc.ClientConn)(nil) {
			return errors.New("the connection is nil")
		}
		a.transport = remote{c}
		a.forwarded = a.Headers
		return nil
	})
}

// Unary returns a procedure that calls one method directly. opts may be nil.
//
// No interceptor runs, and so no authentication of the gRPC server's. Guard the
// procedure with options such as [mcproc.RequireScopes].
//
// Its comment, its hints, Filter and Each apply if exactly one linked-in service has
// a method of the function's name and types.
func Unary[In, Out proto.Message](
	method func(context.Context, In) (Out, error), opts *Options, options ...mcproc.Option,
) mcproc.Node {
	options = slices.Clone(options)
	return lazily(opts, func(_ context.Context, a *adapter) (mcproc.Node, error) {
		if method == nil {
			return nil, errors.New("the method is nil")
		}
		in, inErr := generatedType(reflect.TypeFor[In]())
		out, outErr := generatedType(reflect.TypeFor[Out]())
		if err := cmp.Or(inErr, outErr); err != nil {
			return nil, err
		}
		a.transport = direct(func(ctx context.Context, request proto.Message) (proto.Message, error) {
			return method(ctx, request.(In))
		})
		m := a.directMethod(method, in, out)
		if m.descriptor != nil && !a.keeps(m.descriptor) {
			return mcproc.Router{}, nil
		}
		return m.procedure(options), nil
	})
}
