package fromgrpc_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromgrpc"
	"github.com/mcproc/mcproc/fromgrpc/internal/prototest"
	"github.com/mcproc/mcproc/fromgrpc/internal/registry"
	"github.com/mcproc/mcproc/mcproctest"
)

const messagesPerCase = 25

func TestRandomMessagesTravelUnchanged(t *testing.T) {
	for seed, syntax := range everySyntax {
		descriptors := prototest.Compile(t, map[string]string{"kinds.proto": syntax.source()})
		for _, protoNames := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/ProtoNames=%t", syntax.name, protoNames), func(t *testing.T) {
				m := newMirror(t, &fromgrpc.Options{Descriptors: descriptors, ProtoNames: protoNames})
				random := randomMessages{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), types: m.types}
				for i := 0; i < messagesPerCase && !t.Failed(); i++ {
					sent := random.message(m.request, 0)
					advertised := protojson.MarshalOptions{UseProtoNames: protoNames, EmitDefaultValues: i%2 == 0}
					arguments := m.write(t, advertised, sent)
					mustFit(t, m.input, arguments)
					m.roundTrip(t, arguments, sent)
					m.mustEncodeAsProtoJSON(t, sent, protoNames)

					// The other forms that protojson has are not advertised, but mean the same.
					other := protojson.MarshalOptions{UseProtoNames: !protoNames, UseEnumNumbers: true, Multiline: true}
					m.roundTrip(t, m.write(t, other, sent), sent)
				}
			})
		}
	}
}

// A mirror is a client of a gRPC server whose one method returns its request.
type mirror struct {
	types         *registry.Registry
	request       protoreflect.MessageDescriptor
	session       *mcp.ClientSession
	input, output *jsonschema.Schema
	arrived       chan proto.Message
}

func newMirror(t *testing.T, opts *fromgrpc.Options) *mirror {
	t.Helper()
	types, err := registry.New(opts.Descriptors, opts.ProtoNames)
	if err != nil {
		t.Fatal(err)
	}
	service, err := types.Service("kinds.Mirror")
	if err != nil {
		t.Fatal(err)
	}
	m := &mirror{types: types, request: service.Methods().Get(0).Input(), arrived: make(chan proto.Message, 1)}

	server := grpc.NewServer()
	t.Cleanup(server.Stop)
	methods := []grpc.MethodDesc{{MethodName: "Echo", Handler: m.echo}}
	server.RegisterService(&grpc.ServiceDesc{ServiceName: "kinds.Mirror", Methods: methods}, nil)
	m.session = mcproctest.Connect(t, mcproc.NewRegistrar(fromgrpc.Server(server, opts), nil), nil)

	listed, err := m.session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	m.input = compileAdvertised(t, listed.Tools[0].InputSchema)
	m.output = compileAdvertised(t, listed.Tools[0].OutputSchema)
	return m
}

//nolint:revive // grpc sets the order of the parameters
func (m *mirror) echo(_ any, _ context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
	request := dynamicpb.NewMessage(m.request)
	if err := decode(request); err != nil {
		return nil, err
	}
	m.arrived <- request
	return request, nil
}

func (m *mirror) write(t *testing.T, options protojson.MarshalOptions, message proto.Message) []byte {
	t.Helper()
	options.Resolver = m.types
	data, err := options.Marshal(message)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// roundTrip checks that arguments reach the service as want, and come back as want.
func (m *mirror) roundTrip(t *testing.T, arguments json.RawMessage, want proto.Message) {
	t.Helper()
	result, err := m.session.CallTool(t.Context(), &mcp.CallToolParams{Name: "Mirror_Echo", Arguments: arguments})
	if err != nil {
		t.Fatalf("%v\nsent %s", err, arguments)
	}
	if result.IsError {
		t.Fatalf("%s\nsent %s", result.Content[0].(*mcp.TextContent).Text, arguments)
	}
	m.mustEqual(t, "the request", <-m.arrived, want)

	reply, err := json.Marshal(result.StructuredContent)
	if err != nil {
		t.Fatal(err)
	}
	mustFit(t, m.output, reply)
	returned := dynamicpb.NewMessage(m.request)
	if err := (protojson.UnmarshalOptions{Resolver: m.types}).Unmarshal(reply, returned); err != nil {
		t.Fatalf("%v\nin the reply %s", err, reply)
	}
	m.mustEqual(t, "the reply", returned, want)
}

// mustEqual compares messages by their text, which unlike proto.Equal tells -0 from 0 and looks inside an Any.
func (m *mirror) mustEncodeAsProtoJSON(t *testing.T, message proto.Message, protoNames bool) {
	t.Helper()
	ours, err := m.types.Encode(message)
	theirs := m.write(t, protojson.MarshalOptions{UseProtoNames: protoNames, EmitDefaultValues: true}, message)
	var got, want bytes.Buffer
	if errors.Join(err, json.Compact(&got, ours), json.Compact(&want, theirs)) != nil || got.String() != want.String() {
		t.Errorf("%v\n got %s\nwant %s", err, &got, &want)
	}
}

func (m *mirror) mustEqual(t *testing.T, what string, got, want proto.Message) {
	t.Helper()
	// The server does not know the extensions, and keeps them as bytes.
	wire, err := proto.Marshal(got)
	if err != nil {
		t.Fatal(err)
	}
	resolved := dynamicpb.NewMessage(m.request)
	if err := (proto.UnmarshalOptions{Resolver: m.types}).Unmarshal(wire, resolved); err != nil {
		t.Fatal(err)
	}
	gotLines := strings.Split(string(m.write(t, protojson.MarshalOptions{Multiline: true}, resolved)), "\n")
	wantLines := strings.Split(string(m.write(t, protojson.MarshalOptions{Multiline: true}, want)), "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("%s has\n%s\nin place of\n%s", what, gotLines[i], strings.Join(wantLines[i:min(i+3, len(wantLines))], "\n"))
		}
	}
}

func compileAdvertised(t *testing.T, advertised any) *jsonschema.Schema {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("urn:advertised", advertised); err != nil {
		t.Fatal(err)
	}
	schema, err := compiler.Compile("urn:advertised")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func mustFit(t *testing.T, schema *jsonschema.Schema, data []byte) {
	t.Helper()
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	if err := schema.Validate(value); err != nil {
		t.Fatal(err)
	}
}
