package fromgrpc

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"reflect"
	"runtime"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// direct calls a method's function, in a context like that which grpc would give it.
type direct func(context.Context, proto.Message) (proto.Message, error)

func (run direct) call(ctx context.Context, c *call, receive func(proto.Message) bool) error {
	md, err := c.metadata()
	if err != nil {
		return err
	}
	ctx = metadata.NewIncomingContext(ctx, md)
	ctx = peer.NewContext(ctx, c.peer())
	ctx = grpc.NewContextWithServerTransportStream(ctx, headerSink(c.path))
	reply, err := run(ctx, c.request)
	if err != nil {
		return err
	}
	if int64(proto.Size(reply)) > c.MaxResponseBytes {
		return errTooLarge
	}
	receive(reply)
	return nil
}

func (c *call) peer() *peer.Peer {
	_, address, state := c.origin()
	parsed, _ := netip.ParseAddrPort(address) // a Unix socket has none
	p := &peer.Peer{Addr: net.TCPAddrFromAddrPort(parsed)}
	if state != nil {
		security := credentials.CommonAuthInfo{SecurityLevel: credentials.PrivacyAndIntegrity}
		p.AuthInfo = credentials.TLSInfo{State: *state, CommonAuthInfo: security}
	}
	return p
}

// headerSink lets grpc.SetHeader and its kin succeed. It is the path of the method.
type headerSink string

func (s headerSink) Method() string             { return string(s) }
func (headerSink) SetHeader(metadata.MD) error  { return nil }
func (headerSink) SendHeader(metadata.MD) error { return nil }
func (headerSink) SetTrailer(metadata.MD) error { return nil }

func generatedType(t reflect.Type) (protoreflect.MessageType, error) {
	if t.Kind() == reflect.Pointer {
		message := reflect.New(t.Elem()).Interface().(proto.Message).ProtoReflect()
		if message.Descriptor() != nil {
			return message.Type(), nil
		}
	}
	return nil, fmt.Errorf("%v is not a generated message, so its fields are not known; use Server", t)
}

// directMethod looks for the method that fn implements, by its name and its types,
// for the sake of its comment and its hints.
func (a *adapter) directMethod(fn any, in, out protoreflect.MessageType) *method {
	m := &method{adapter: a, in: in, out: out}
	name := strings.TrimSuffix(runtime.FuncForPC(reflect.ValueOf(fn).Pointer()).Name(), "-fm")
	name = name[strings.LastIndexByte(name, '.')+1:]

	var matches []protoreflect.MethodDescriptor
	for file := range protoregistry.GlobalFiles.RangeFiles {
		for i := range file.Services().Len() {
			candidate := file.Services().Get(i).Methods().ByName(protoreflect.Name(name))
			isUnary := candidate != nil && !candidate.IsStreamingClient() && !candidate.IsStreamingServer()
			if isUnary && candidate.Input() == in.Descriptor() && candidate.Output() == out.Descriptor() {
				matches = append(matches, candidate)
			}
		}
	}
	if len(matches) == 1 { // of two, either's hints could be wrong
		m.descriptor = matches[0]
	}
	return m
}
