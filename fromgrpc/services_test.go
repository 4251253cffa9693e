package fromgrpc_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"testing"

	connectv1 "connectrpc.com/connect"
	connectv2 "connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	pb "google.golang.org/grpc/interop/grpc_testing"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromgrpc"
)

// The tests serve the TestService of grpc's own interoperability suite.
const (
	serviceName = "grpc.testing.TestService"
	unaryPath   = "/" + serviceName + "/UnaryCall"
	streamPath  = "/" + serviceName + "/StreamingOutputCall"
	unaryTool   = "TestService_UnaryCall"
	streamTool  = "TestService_StreamingOutputCall"
)

// service does what a test tells it to, on any framework.
type service struct {
	pb.UnimplementedTestServiceServer
	// intercept is run by the framework's interceptor. It may be nil.
	intercept func(ctx context.Context, authorization, address string) error
	unary     func(context.Context, *pb.SimpleRequest) (*pb.SimpleResponse, error)
	stream    func(ctx context.Context, send func(*pb.StreamingOutputCallResponse) error) error
}

func (s *service) UnaryCall(ctx context.Context, request *pb.SimpleRequest) (*pb.SimpleResponse, error) {
	return s.unary(ctx, request)
}

// CacheableUnaryCall has a name that Unary can find. BenchmarkService has a UnaryCall too.
func (s *service) CacheableUnaryCall(ctx context.Context, request *pb.SimpleRequest) (*pb.SimpleResponse, error) {
	return s.unary(ctx, request)
}

func (s *service) StreamingOutputCall(_ *pb.StreamingOutputCallRequest, out pb.TestService_StreamingOutputCallServer) error {
	return s.stream(out.Context(), out.Send)
}

func (s *service) admit(ctx context.Context, authorization, address string) error {
	if s.intercept == nil {
		return nil
	}
	return s.intercept(ctx, authorization, address)
}

func (s *service) admitGRPC(ctx context.Context) error {
	from, _ := peer.FromContext(ctx)
	authorization := append(metadata.ValueFromIncomingContext(ctx, "authorization"), "")
	return s.admit(ctx, authorization[0], from.Addr.String())
}

func (s *service) grpcServer() *grpc.Server {
	server := grpc.NewServer(
		grpc.UnaryInterceptor(func(ctx context.Context, in any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
			if err := s.admitGRPC(ctx); err != nil {
				return nil, err
			}
			return next(ctx, in)
		}),
		grpc.StreamInterceptor(func(impl any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, next grpc.StreamHandler) error {
			if err := s.admitGRPC(stream.Context()); err != nil {
				return err
			}
			return next(impl, stream)
		}),
	)
	pb.RegisterTestServiceServer(server, s)
	grpc_health_v1.RegisterHealthServer(server, health.NewServer())
	reflection.Register(server)
	return server
}

// v1Interceptor also turns the service's statuses into Connect's errors.
type v1Interceptor struct{ *service }

func v1Error(err error) error {
	if s, ok := status.FromError(err); ok && err != nil {
		return connectv1.NewError(connectv1.Code(s.Code()), errors.New(s.Message()))
	}
	return err
}

func (i v1Interceptor) WrapUnary(next connectv1.UnaryFunc) connectv1.UnaryFunc {
	return func(ctx context.Context, request connectv1.AnyRequest) (connectv1.AnyResponse, error) {
		if err := i.admit(ctx, request.Header().Get("Authorization"), request.Peer().Addr); err != nil {
			return nil, v1Error(err)
		}
		response, err := next(ctx, request)
		return response, v1Error(err)
	}
}

func (i v1Interceptor) WrapStreamingHandler(next connectv1.StreamingHandlerFunc) connectv1.StreamingHandlerFunc {
	return func(ctx context.Context, conn connectv1.StreamingHandlerConn) error {
		if err := i.admit(ctx, conn.RequestHeader().Get("Authorization"), conn.Peer().Addr); err != nil {
			return v1Error(err)
		}
		return v1Error(next(ctx, conn))
	}
}

func (v1Interceptor) WrapStreamingClient(next connectv1.StreamingClientFunc) connectv1.StreamingClientFunc {
	return next
}

func (s *service) connectV1() http.Handler {
	type out = connectv1.ServerStream[pb.StreamingOutputCallResponse]
	stream := func(ctx context.Context, _ *pb.StreamingOutputCallRequest, out *out) error {
		return s.stream(ctx, out.Send)
	}
	intercepted := connectv1.WithInterceptors(v1Interceptor{s})
	mux := http.NewServeMux()
	mux.Handle(unaryPath, connectv1.NewUnaryHandlerSimple(unaryPath, s.UnaryCall, intercepted))
	mux.Handle(streamPath, connectv1.NewServerStreamHandlerSimple(streamPath, stream, intercepted))
	return mux
}

func (s *service) connectV2() http.Handler {
	server := connectv2.NewServer(func(next connectv2.ServerFunc) connectv2.ServerFunc {
		return func(ctx context.Context, spec connectv2.Spec, stream connectv2.ServerStream) error {
			info, _ := connectv2.CallInfoForServerContext(ctx)
			err := s.admit(ctx, info.RequestHeader().Get("Authorization"), info.PeerAddr)
			if err == nil {
				err = next(ctx, spec, stream)
			}
			if failed, ok := status.FromError(err); ok && err != nil {
				return connectv2.NewError(connectv2.Code(failed.Code()), failed.Message())
			}
			return err
		}
	})
	server.Register(connectv2.Method{
		Spec: connectv2.Spec{Procedure: unaryPath},
		Handler: func(ctx context.Context, _ connectv2.Spec, stream connectv2.ServerStream) error {
			request := new(pb.SimpleRequest)
			if err := stream.Receive(request); err != nil {
				return err
			}
			reply, err := s.unary(ctx, request)
			if err != nil {
				return err
			}
			return stream.Send(reply)
		},
	}, connectv2.Method{
		Spec: connectv2.Spec{Procedure: streamPath, StreamType: connectv2.StreamTypeServer},
		Handler: func(ctx context.Context, _ connectv2.Spec, stream connectv2.ServerStream) error {
			return s.stream(ctx, func(reply *pb.StreamingOutputCallResponse) error { return stream.Send(reply) })
		},
	})
	mux := http.NewServeMux()
	connecthttp.Mount(mux, server)
	return mux
}

func (s *service) connection(t *testing.T) *grpc.ClientConn {
	listener := bufconn.Listen(1 << 16)
	server := s.grpcServer()
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	conn, err := grpc.NewClient("passthrough:///in-memory",
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()))
	noError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// A way is one of those in which a service becomes a router.
type way func(t *testing.T, s *service, opts *fromgrpc.Options) mcproc.Node

var ways = map[string]way{
	"grpc-go": func(_ *testing.T, s *service, opts *fromgrpc.Options) mcproc.Node {
		return fromgrpc.Server(s.grpcServer(), opts)
	},
	"Connect v1": func(_ *testing.T, s *service, opts *fromgrpc.Options) mcproc.Node {
		return fromgrpc.Handler(s.connectV1(), []string{serviceName}, opts)
	},
	"Connect v2": func(_ *testing.T, s *service, opts *fromgrpc.Options) mcproc.Node {
		return fromgrpc.Handler(s.connectV2(), []string{serviceName}, opts)
	},
	"Conn": func(t *testing.T, s *service, opts *fromgrpc.Options) mcproc.Node {
		return fromgrpc.Conn(s.connection(t), []string{serviceName}, opts)
	},
}

func direct(_ *testing.T, s *service, opts *fromgrpc.Options) mcproc.Node {
	return mcproc.Router{unaryTool: fromgrpc.Unary(s.CacheableUnaryCall, opts)}
}

func eachWay(t *testing.T, test func(*testing.T, way)) {
	for name, route := range ways {
		t.Run(name, func(t *testing.T) { test(t, route) })
	}
}
