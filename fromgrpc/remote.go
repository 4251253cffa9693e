package fromgrpc

import (
	"context"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// remote calls a service over a connection.
type remote struct{ conn grpc.ClientConnInterface }

func (t remote) call(ctx context.Context, c *call, receive func(proto.Message) bool) error {
	md, err := c.metadata()
	if err != nil {
		return err
	}
	earlier, _ := metadata.FromOutgoingContext(ctx)
	ctx, cancel := context.WithCancel(metadata.NewOutgoingContext(ctx, metadata.Join(earlier, md)))
	defer cancel() // which ends a stream that is left unread

	limit := int(min(c.MaxResponseBytes, math.MaxInt32))
	if c.isStream() {
		return namingTheLimit(t.stream(ctx, c, receive, limit), limit)
	}
	reply := c.out.New().Interface()
	if err := t.conn.Invoke(ctx, c.path, c.request, reply, grpc.MaxCallRecvMsgSize(limit)); err != nil {
		return namingTheLimit(err, limit)
	}
	receive(c.withExtensions(reply))
	return nil
}

func (t remote) stream(ctx context.Context, c *call, receive func(proto.Message) bool, limit int) error {
	stream, err := t.conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, c.path, grpc.MaxCallRecvMsgSize(limit))
	if err != nil {
		return err
	}
	// After io.EOF, it is RecvMsg that says why.
	if err := stream.SendMsg(c.request); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if err := stream.CloseSend(); err != nil {
		return err
	}
	for {
		reply := c.out.New().Interface()
		err := stream.RecvMsg(reply)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil || !receive(c.withExtensions(reply)) {
			return err
		}
	}
}

// withExtensions reads a reply again if a descriptor set may know extensions in it.
// The connection's codec knows only those that are linked in.
func (c *call) withExtensions(reply proto.Message) proto.Message {
	if len(c.Descriptors) == 0 {
		return reply
	}
	data, err := proto.Marshal(reply)
	again := c.out.New().Interface()
	if err != nil || (proto.UnmarshalOptions{Resolver: c.types}).Unmarshal(data, again) != nil {
		return reply
	}
	return again
}

// namingTheLimit tells our own limit from a service's quota or its limit on requests.
// grpc reports them all under one code, so only the text can tell.
func namingTheLimit(err error, limit int) error {
	s := status.Convert(err)
	namesLimit := strings.HasSuffix(strings.TrimSuffix(s.Message(), ")"), " "+strconv.Itoa(limit))
	isSize := strings.Contains(s.Message(), "larger than max") && namesLimit
	if s.Code() == codes.ResourceExhausted && isSize {
		return errTooLarge
	}
	return err
}
