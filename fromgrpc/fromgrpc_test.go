package fromgrpc_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	pb "google.golang.org/grpc/interop/grpc_testing"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromgrpc"
	"github.com/mcproc/mcproc/fromgrpc/internal/prototest"
	"github.com/mcproc/mcproc/intercept"
	"github.com/mcproc/mcproc/mcproctest"
)

const (
	secret = "s3cr3t"
	masked = `{"defined":false,"code":"INTERNAL_SERVER_ERROR","message":"Internal Server Error"}`
)

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantParts(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("missing %q in: %v", part, got)
		}
	}
}

func registrarOf(root mcproc.Node) *mcproc.Registrar {
	return mcproc.NewRegistrar(root, &mcproc.RegistrarOptions{Logger: slog.New(slog.DiscardHandler)})
}

func textFrom(t *testing.T, session *mcp.ClientSession, tool, arguments string) string {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	noError(t, err)
	return result.Content[0].(*mcp.TextContent).Text
}

func textOfCall(t *testing.T, root mcproc.Node, tool, arguments string) string {
	t.Helper()
	return textFrom(t, mcproctest.Connect(t, registrarOf(root), nil), tool, arguments)
}

func replying(reply *pb.SimpleResponse, err error) *service {
	return &service{unary: func(context.Context, *pb.SimpleRequest) (*pb.SimpleResponse, error) { return reply, err }}
}

// sending returns a service whose stream has so many messages, and then ends in err.
func sending(count int, err error) *service {
	s := replying(&pb.SimpleResponse{}, nil)
	s.stream = func(_ context.Context, send func(*pb.StreamingOutputCallResponse) error) error {
		for range count {
			if err := send(&pb.StreamingOutputCallResponse{PeerSocketAddress: "tick"}); err != nil {
				return err
			}
		}
		return err
	}
	return s
}

func TestACallArrivesAndItsReplyIsProtoJSON(t *testing.T) {
	s := &service{unary: func(_ context.Context, in *pb.SimpleRequest) (*pb.SimpleResponse, error) {
		return &pb.SimpleResponse{Username: fmt.Sprint(in.GetResponseSize()), Payload: in.GetPayload()}, nil
	}}
	test := func(t *testing.T, route way) {
		const arguments = `{"response_size":"7","payload":{"type":"compressable","body":"aGk="}}`
		wantParts(t, textOfCall(t, route(t, s, nil), unaryTool, arguments),
			`"payload":{"type":"COMPRESSABLE","body":"aGk="}`, `"username":"7"`, `"oauthScope":""`)
		wantParts(t, textOfCall(t, route(t, s, &fromgrpc.Options{ProtoNames: true}), unaryTool, arguments), `"oauth_scope":""`)
		wantParts(t, textOfCall(t, route(t, s, nil), unaryTool, `{"payload":{"body":"!"}}`), `"path":["payload","body"]`)
		wantParts(t, textOfCall(t, route(t, s, &fromgrpc.Options{MaxResponseBytes: 5}), unaryTool, arguments), "PAYLOAD_TOO_LARGE")
	}
	eachWay(t, test)
	test(t, direct)
}

type tenantKey struct{}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", string(b))
	return http.DefaultTransport.RoundTrip(r)
}

// overHTTP serves root to a caller who has a token, a tenant and a deadline.
func overHTTP(t *testing.T, root mcproc.Node) *mcp.ClientSession {
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	noError(t, registrarOf(mcproc.Group(root, mcproc.Use(intercept.Timeout(time.Hour)))).Register(server, t.Context()))
	handler := mcproc.NewHandler(server, nil)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), tenantKey{}, "acme")))
	}))
	t.Cleanup(site.Close)
	transport := &mcp.StreamableClientTransport{Endpoint: site.URL, HTTPClient: &http.Client{Transport: bearer("ada")}}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	noError(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// describingTheCaller refuses every call, with all that its interceptor sees.
var describingTheCaller = &service{intercept: func(ctx context.Context, authorization, address string) error {
	_, hasDeadline := ctx.Deadline()
	host, _, _ := strings.Cut(address, ":")
	return status.Errorf(codes.PermissionDenied, "100%% é [%s] %s %v %t", authorization, host, ctx.Value(tenantKey{}), hasDeadline)
}}

func TestTheServicesInterceptorsSeeTheCaller(t *testing.T) {
	eachWay(t, func(t *testing.T, route way) {
		want := "100% é [ada] 127.0.0.1 acme true"
		if strings.HasSuffix(t.Name(), "/Conn") {
			want = "100% é [] bufconn <nil> true" // another service gets no token of ours
		}
		session := overHTTP(t, route(t, describingTheCaller, nil))
		wantParts(t, textFrom(t, session, unaryTool, `{}`), "FORBIDDEN", want)
		wantParts(t, textFrom(t, session, streamTool, `{}`), "FORBIDDEN", want)

		setsToken := func(_ context.Context, header http.Header) error {
			header.Set("Authorization", header.Get("Authorization")+"!")
			return nil
		}
		for want, opts := range map[string]*fromgrpc.Options{
			"[]":     {Headers: []string{}},
			"[ada!]": {Headers: []string{"authorization"}, Prepare: setsToken},
		} {
			wantParts(t, textFrom(t, overHTTP(t, route(t, describingTheCaller, opts)), unaryTool, `{}`), want)
		}
	})
	wantParts(t, textOfCall(t, fromgrpc.Server(describingTheCaller.grpcServer(), nil), unaryTool, `{}`), "[] 192.0.2.1")
}

func TestUnaryGivesAMethodTheContextThatItExpects(t *testing.T) {
	s := &service{unary: func(ctx context.Context, _ *pb.SimpleRequest) (*pb.SimpleResponse, error) {
		name, _ := grpc.Method(ctx)
		if name != "/"+serviceName+"/CacheableUnaryCall" || grpc.SetHeader(ctx, metadata.Pairs("a", "b")) != nil {
			return nil, errors.New(name)
		}
		return nil, fmt.Errorf("%s: %w", secret, describingTheCaller.admitGRPC(ctx))
	}}
	wantParts(t, textFrom(t, overHTTP(t, direct(t, s, nil)), unaryTool, `{}`), `"message":"100% é [ada] 127.0.0.1 acme true"`)
	wantParts(t, textOfCall(t, direct(t, replying(nil, nil), nil), unaryTool, `{}`), `"username":""`)
}

func TestStatusesBecomeCodes(t *testing.T) {
	test := func(t *testing.T, route way) {
		for _, test := range []struct {
			err  error
			want string
		}{
			{status.Error(codes.NotFound, "No such book"), `{"defined":false,"code":"NOT_FOUND","message":"No such book"}`},
			{status.Error(codes.AlreadyExists, ""), `{"defined":false,"code":"CONFLICT","message":"Conflict"}`},
			{status.Error(codes.Unavailable, secret), `{"defined":false,"code":"SERVICE_UNAVAILABLE","message":"Service Unavailable"}`},
			{status.Error(codes.Internal, secret), masked},
			{status.Error(codes.DataLoss, secret), masked},
			{status.Error(99, secret), masked},
			{errors.New(secret), masked},
		} {
			if got := textOfCall(t, route(t, replying(nil, test.err), nil), unaryTool, `{}`); got != test.want {
				t.Errorf("%v: got %s", test.err, got)
			}
		}
	}
	eachWay(t, test)
	test(t, direct)
}

func TestDetailsBecomeData(t *testing.T) {
	detailed, err := status.New(codes.InvalidArgument, "Bad size").WithDetails(
		&errdetails.DebugInfo{Detail: secret},
		&errdetails.ErrorInfo{Reason: "TOO_BIG"},
		&errdetails.BadRequest{FieldViolations: []*errdetails.BadRequest_FieldViolation{
			{Field: "response_status.code", Description: "must be small"},
		}})
	noError(t, err)
	for _, route := range []way{ways["grpc-go"], ways["Conn"], direct} {
		got := textOfCall(t, route(t, replying(nil, detailed.Err()), nil), unaryTool, `{}`)
		wantParts(t, got, `"message":"Bad size"`, `"issues":[{"path":["responseStatus","code"]`, `"reason":"TOO_BIG"`)
		if strings.Contains(got, secret) {
			t.Errorf("got %s", got)
		}
	}
}

func TestAReplyWithNoStatusIsNeverASuccess(t *testing.T) {
	const empty = "\x00\x00\x00\x00\x00"
	for _, test := range []struct {
		httpStatus             int
		body, grpcStatus, want string
	}{
		{200, empty, "0", `"username":""`},
		{200, empty, "", masked},
		{200, "", "0", masked},
		{200, empty + empty, "0", masked},
		{200, empty + "\x00\x00", "0", masked},
		{200, "<html>" + secret, "", masked},
		{404, secret, "", masked},
		{401, secret, "", `{"defined":false,"code":"UNAUTHORIZED","message":"Unauthorized"}`},
	} {
		h := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(test.httpStatus)
			_, _ = w.Write([]byte(test.body))
			w.Header().Set("Grpc-Status", test.grpcStatus)
		})
		wantParts(t, textOfCall(t, fromgrpc.Handler(h, []string{serviceName}, nil), unaryTool, `{}`), test.want)
	}
}

// A bubble fails its test if any goroutine is left in it.
func TestAStreamIsCollectedAndLeavesNoGoroutine(t *testing.T) {
	eachWay(t, func(t *testing.T, route way) {
		synctest.Test(t, func(t *testing.T) {
			for count, want := range map[int]string{0: "0 false", 3: "3 false", 1 << 40: "3 true"} {
				router := route(t, sending(count, nil), &fromgrpc.Options{MaxMessages: 3})
				got, err := mcproctest.Call[struct {
					Items     []any
					Truncated bool
				}](t, mcproctest.Connect(t, registrarOf(router), nil), streamTool, nil)
				noError(t, err)
				wantParts(t, fmt.Sprint(len(got.Items), got.Truncated), want)
			}
			wantParts(t, textOfCall(t, route(t, sending(2, status.Error(codes.Aborted, "")), nil), streamTool, `{}`), "CONFLICT")
		})
	})
}

func TestCancellationReachesTheServiceAndLeavesNoGoroutine(t *testing.T) {
	eachWay(t, func(t *testing.T, route way) {
		synctest.Test(t, func(t *testing.T) {
			ended := make(chan error, 1)
			s := &service{intercept: func(ctx context.Context, _, _ string) error {
				<-ctx.Done()
				ended <- ctx.Err()
				return ctx.Err()
			}}
			session := mcproctest.Connect(t, registrarOf(route(t, s, nil)), nil)
			for _, tool := range []string{unaryTool, streamTool} {
				ctx, cancel := context.WithTimeout(t.Context(), time.Second)
				_, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool})
				cancel()
				wantParts(t, err, "deadline")
				wantParts(t, <-ended, "canceled")
			}
		})
	})
}

func TestAServerOffersItsOwnServices(t *testing.T) {
	var log bytes.Buffer
	logged := mcproc.LogTo(slog.New(slog.NewTextHandler(&log, nil)))
	endpoints, err := mcproc.Endpoints(t.Context(), mcproc.Group(fromgrpc.Server(new(service).grpcServer(), nil), logged))
	noError(t, err)
	var paths [][]string
	for _, e := range endpoints {
		paths = append(paths, e.Path())
	}
	wantParts(t, paths, "[[TestService CacheableUnaryCall] [TestService EmptyCall] [TestService StreamingOutputCall] "+
		"[TestService UnaryCall] [TestService UnimplementedCall]]")
	wantParts(t, &log, "TestService.StreamingInputCall", "TestService.FullDuplexCall")
}

const shelves = `syntax = "proto3";
package shop.%s;
import "google/api/annotations.proto";
message M {}
service Shelf {
  // Finds a book.
  rpc Find(M) returns (M) { option idempotency_level = NO_SIDE_EFFECTS; option (google.api.http) = {post: "/a"}; }
  rpc Read(M) returns (M) { option (google.api.http) = {get: "/a"}; }
  rpc Drop(M) returns (M) { option (google.api.http) = {delete: "/a"}; option deprecated = true; }
  rpc GetOrCreate(M) returns (M);
  rpc Count(M) returns (M) { option idempotency_level = NO_SIDE_EFFECTS; }
  rpc Secret(M) returns (M);
}`

func TestHintsAndWordsComeFromTheDescriptors(t *testing.T) {
	router := fromgrpc.Handler(http.NotFoundHandler(), []string{"shop.v1.Shelf", "shop.v2.Shelf"}, &fromgrpc.Options{
		Descriptors: prototest.Compile(t, map[string]string{"1.proto": fmt.Sprintf(shelves, "v1"), "2.proto": fmt.Sprintf(shelves, "v2")}),
		Filter: func(m protoreflect.MethodDescriptor) bool {
			return m.Name() != "Secret" && m.ParentFile().Package() == "shop.v1"
		},
		Each: func(m protoreflect.MethodDescriptor) mcproc.Option {
			if m.Name() == "Count" {
				return mcproc.Tool{ReadOnly: new(false)}
			}
			return nil
		},
	})
	var got []string
	for tool, err := range mcproctest.Connect(t, registrarOf(router), nil).Tools(t.Context(), nil) {
		noError(t, err)
		hints := "none"
		if tool.Annotations != nil {
			hints = fmt.Sprint(tool.Annotations.ReadOnlyHint, tool.Annotations.IdempotentHint)
		}
		got = append(got, tool.Name+" "+hints+" "+tool.Description)
	}
	wantParts(t, "\n"+strings.Join(got, "\n")+"\n$", `
shop_v1_Shelf_Count false false Calls shop.v1.Shelf.Count.
shop_v1_Shelf_Drop false true Deprecated. Calls shop.v1.Shelf.Drop.
shop_v1_Shelf_Find true false Finds a book.
shop_v1_Shelf_GetOrCreate none Calls shop.v1.Shelf.GetOrCreate.
shop_v1_Shelf_Read true false Calls shop.v1.Shelf.Read.
$`)
}

func TestMistakesComeFromLoad(t *testing.T) {
	hidingBody := mcproc.Fields[pb.Payload]{Hide: []string{"Body"}}
	untyped := func(_ context.Context, in *dynamicpb.Message) (*dynamicpb.Message, error) { return in, nil }
	for _, test := range []struct {
		node mcproc.Node
		want string
	}{
		{fromgrpc.Server(nil, nil), "the server is nil"},
		{fromgrpc.Server(grpc.NewServer(), nil), "register them before"},
		{fromgrpc.Handler(nil, []string{serviceName}, nil), "the handler is nil"},
		{fromgrpc.Handler(http.NotFoundHandler(), []string{"TestService"}, nil), "give its full name"},
		{fromgrpc.Conn(nil, nil, nil), "no service is named"},
		{fromgrpc.Unary(untyped, nil), "is not a generated message"},
		{fromgrpc.Unary(new(service).UnaryCall, nil, hidingBody), "Fields cannot hold for grpc_testing.Payload"},
		{mcproc.Group(fromgrpc.Server(new(service).grpcServer(), nil), hidingBody), "debug_redact"},
	} {
		wantParts(t, registrarOf(mcproc.Router{"p": test.node}).Load(t.Context()), test.want)
	}
}
