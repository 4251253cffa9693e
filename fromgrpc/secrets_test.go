package fromgrpc_test

import (
	"context"
	"strings"
	"testing"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/codes"
	pb "google.golang.org/grpc/interop/grpc_testing"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromgrpc"
)

// answering returns a procedure with a fixed outcome.
func answering[Out proto.Message](reply Out, err error) mcproc.Node {
	return mcproc.Router{"p": fromgrpc.Unary(func(context.Context, *pb.Empty) (Out, error) { return reply, err }, nil)}
}

func TestAStatusInsideAnotherMessageKeepsItsSecrets(t *testing.T) {
	stack := &errdetails.DebugInfo{Detail: secret}
	packed, err := anypb.New(stack)
	noError(t, err)
	missing, err := status.New(codes.NotFound, "No shelf").WithDetails(stack)
	noError(t, err)
	outer, err := status.New(codes.Aborted, "Some failed").WithDetails(
		missing.Proto(), packed, status.New(codes.Internal, secret).Proto(), status.New(codes.Unavailable, secret).Proto())
	noError(t, err)

	for _, test := range []struct {
		node mcproc.Node
		want string
	}{
		{answering(&pb.Empty{}, outer.Err()), "No shelf"},
		{answering(missing.Proto(), nil), "No shelf"},
		{answering(packed, nil), "{}"},
	} {
		got := textOfCall(t, test.node, "p", `{}`)
		wantParts(t, got, test.want)
		if strings.Contains(got, secret) {
			t.Errorf("got %s", got)
		}
	}
}

func TestFieldsIsRefusedJustWhereItCannotHold(t *testing.T) {
	type cached struct {
		*structpb.Value
		Key string
	}
	type wrapped struct {
		proto.Message
		Key string
	}
	member := mcproc.Fields[structpb.Value_StringValue]{Hide: []string{"StringValue"}}
	values := answering(&structpb.Struct{}, nil)
	for name, test := range map[string]struct {
		node      mcproc.Node
		fields    mcproc.Option
		isRefused bool
	}{
		"a oneof's member":          {values, member, true},
		"a oneof's member in Any":   {answering(&statuspb.Status{}, nil), member, true},
		"a member that is not used": {answering(&pb.Empty{}, nil), member, false},
		"an embedded message":       {values, mcproc.Fields[cached]{Hide: []string{"Key"}}, false},
		"an embedded interface":     {values, mcproc.Fields[wrapped]{Hide: []string{"Key"}}, false},
		"a dynamic message":         {values, mcproc.Fields[dynamicpb.Message]{}, false},
	} {
		err := registrarOf(mcproc.Group(test.node, test.fields)).Load(t.Context())
		if isRefused := err != nil && strings.Contains(err.Error(), "Fields cannot hold"); isRefused != test.isRefused {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
