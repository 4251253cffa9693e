package fromgrpc_test

import (
	"context"
	"testing"

	pb "google.golang.org/grpc/interop/grpc_testing"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromgrpc"
)

func TestAMethodsOwnInterceptorSeesOneSpelling(t *testing.T) {
	seen := make(chan string, 1)
	look := mcproc.Use(func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		checked, err := call.CheckedInput(ctx)
		seen <- string(checked)
		if err != nil {
			return err
		}
		return next(ctx, call)
	})
	opts := &fromgrpc.Options{Each: func(protoreflect.MethodDescriptor) mcproc.Option { return look }}
	router := fromgrpc.Server(replying(&pb.SimpleResponse{Username: "ada"}, nil).grpcServer(), opts)
	wantParts(t, textOfCall(t, router, unaryTool, `{"response_size":7}`), "ada")
	wantParts(t, <-seen, `{"responseSize":7}`)
}
