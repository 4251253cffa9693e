package stress

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	testpb "google.golang.org/grpc/interop/grpc_testing"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromgrpc"
	"github.com/mcproc/mcproc/fromhttp"
)

// The services in this file know their caller only by the header that is forwarded to them.

const httpDocument = `
openapi: 3.1.0
info: {title: Echo, version: "1"}
paths:
  /echo/{nonce}:
    post:
      operationId: echo
      parameters:
        - {name: nonce, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: The signature}
`

func (b *backend) importHTTP() mcproc.Node {
	service := http.NewServeMux()
	service.HandleFunc("POST /echo/{nonce}", func(w http.ResponseWriter, r *http.Request) {
		user := strings.TrimPrefix(r.Header.Get("Authorization"), bearer)
		signed, err := b.sign(r.Context(), user, r.PathValue("nonce"))
		if err != nil {
			return // the caller has left
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(object{"signature": signed})
	})
	return fromhttp.OpenAPI(service, []byte(httpDocument), nil)
}

func httpEcho(ctx context.Context, c caller) *http.Request {
	return c.call(ctx, "http/echo", c.input())
}

// grpcService borrows the test service of grpc-go, so that no code need be generated.
// The nonce travels in the one string that its requests have.
type grpcService struct {
	testpb.UnimplementedTestServiceServer
	backend *backend
}

func grpcInput(c caller) object { return object{"responseStatus": object{"message": c.nonce}} }

func grpcUser(ctx context.Context) string {
	tokens := metadata.ValueFromIncomingContext(ctx, "authorization")
	return strings.TrimPrefix(strings.Join(tokens, ","), bearer)
}

func (s grpcService) UnaryCall(ctx context.Context, in *testpb.SimpleRequest) (*testpb.SimpleResponse, error) {
	signed, err := s.backend.sign(ctx, grpcUser(ctx), in.GetResponseStatus().GetMessage())
	return &testpb.SimpleResponse{Username: signed}, err
}

// StreamingOutputCall sends the signature until it is stopped.
func (grpcService) StreamingOutputCall(in *testpb.StreamingOutputCallRequest, stream testpb.TestService_StreamingOutputCallServer) error {
	signed := signature(grpcUser(stream.Context()), in.GetResponseStatus().GetMessage())
	message := &testpb.StreamingOutputCallResponse{Payload: &testpb.Payload{Body: []byte(signed)}}
	for {
		if err := stream.Send(message); err != nil {
			return err
		}
	}
}

func (b *backend) serveGRPC(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	b.grpcServer = grpc.NewServer()
	testpb.RegisterTestServiceServer(b.grpcServer, grpcService{backend: b})
	served := inBackground(func() error { return b.grpcServer.Serve(listener) })
	t.Cleanup(func() {
		b.grpcServer.Stop()
		_ = served() // it fails if Stop came first
	})

	b.grpcConn, err = grpc.NewClient("passthrough:///"+listener.Addr().String(),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = b.grpcConn.Close() })
}

const streamLimit = 3

func grpcOptions() *fromgrpc.Options {
	return &fromgrpc.Options{
		Headers:     []string{"Authorization"},
		MaxMessages: streamLimit,
		Filter: func(method protoreflect.MethodDescriptor) bool {
			return slices.Contains([]protoreflect.Name{"UnaryCall", "StreamingOutputCall"}, method.Name())
		},
	}
}

func (b *backend) importGRPC() mcproc.Node { return fromgrpc.Server(b.grpcServer, grpcOptions()) }

func (b *backend) importRemoteGRPC() mcproc.Node {
	return fromgrpc.Conn(b.grpcConn, []string{testpb.TestService_ServiceDesc.ServiceName}, grpcOptions())
}

func grpcEcho(ctx context.Context, c caller) *http.Request {
	return c.call(ctx, "grpc/TestService/UnaryCall", grpcInput(c))
}

func remoteEcho(ctx context.Context, c caller) *http.Request {
	return c.call(ctx, "remote/TestService/UnaryCall", grpcInput(c))
}

// cutEndlessGRPCStream calls a tool that must stop its stream at the limit.
func cutEndlessGRPCStream(ctx context.Context, c caller) error {
	got, err := c.expect(c.call(ctx, "grpc/TestService/StreamingOutputCall", grpcInput(c)), `"truncated":true`)
	if err != nil {
		return err
	}
	var result struct {
		StructuredContent struct {
			Items []struct{ Payload struct{ Body []byte } }
		}
	}
	if err := got.decodeResult(&result); err != nil {
		return err
	}
	items := result.StructuredContent.Items
	if len(items) != streamLimit {
		return fmt.Errorf("want %d messages, got %.500q", streamLimit, got.text)
	}
	// Bytes travel as base64, in which expect sees no signature.
	for _, item := range items {
		if string(item.Payload.Body) != c.signature() {
			return fmt.Errorf("%w: %q", errStray, item.Payload.Body)
		}
	}
	return nil
}
