package schema_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromgrpc/internal/input"
	"github.com/mcproc/mcproc/fromgrpc/internal/registry"
	"github.com/mcproc/mcproc/fromgrpc/internal/schema"
	"github.com/mcproc/mcproc/mcproctest"
)

var keyKinds = strings.Fields("bool string int32 sint32 sfixed32 uint32 fixed32 int64 sint64 sfixed64 uint64 fixed64")

var wellKnownKinds = strings.Fields(`Any Duration Empty FieldMask Timestamp Struct Value ListValue NullValue
	BoolValue StringValue BytesValue FloatValue DoubleValue Int32Value Int64Value UInt32Value UInt64Value`)

// everyKind returns a message M with each kind of field alone, repeated, in a map and in a oneof.
func everyKind(label, more string) string {
	kinds := append([]string{"float", "double", "bytes", "E", "Leaf"}, keyKinds...)
	for _, name := range wellKnownKinds {
		kinds = append(kinds, "google.protobuf."+name)
	}
	var fields, choices strings.Builder
	for i, kind := range kinds {
		fmt.Fprintf(&fields, "%s %s one_%d = %[3]d;\n", label, kind, 100+i)
		fmt.Fprintf(&fields, "repeated %s list_%d = %[2]d;\n", kind, 200+i)
		fmt.Fprintf(&fields, "map<%s, %s> map_%d = %[3]d;\n", keyKinds[i%len(keyKinds)], kind, 300+i)
		fmt.Fprintf(&choices, "%s choice_%d = %[2]d;\n", kind, 400+i)
	}
	return fmt.Sprintf(`
		enum E { option allow_alias = true; ZERO = 0; ONE = 1; UNO = 1; LOW = -5; }
		message Leaf { %s string type = 1 [json_name = "$ref"]; map<string, Leaf> description = 2; }
		message M { %s oneof choice { %s } %s }`, label, &fields, &choices, more)
}

var syntaxes = map[string]string{
	"proto3": proto3 + imports + everyKind("", `optional double maybe = 1; M again = 2;`),
	"proto2": `syntax = "proto2";` + imports + everyKind("optional", `
		required int64 id = 1;
		optional float ratio = 2 [default = inf];
		repeated group Part = 3 { required E kind = 1; optional bytes data = 2 [default = "\xff"]; }
		extensions 10 to 20;`) + `
		extend M { repeated E marks = 10; optional Leaf leaf = 11; }`,
	"editions": `edition = "2023";` + imports + everyKind("", `
		enum Closed { option features.enum_type = CLOSED; FIRST = 1; }
		Closed closed = 1;
		Leaf leaf = 2 [features.message_encoding = DELIMITED];
		int32 implicit = 3 [features.field_presence = IMPLICIT];
		string needed = 4 [features.field_presence = LEGACY_REQUIRED];`),
}

// echo returns a call of a tool that has a message's schemas, and replies with the message
// that it got. Package mcproc holds both the arguments and the reply to their schemas.
func echo(t *testing.T, r *registry.Registry, md protoreflect.MessageDescriptor) func([]byte) (proto.Message, error) {
	t.Helper()
	received := make(chan json.RawMessage, 1)
	handler := func(_ context.Context, arguments json.RawMessage) (json.RawMessage, error) {
		m := r.NewMessage(md)
		if issues := input.Decode(r, arguments, m); issues != nil {
			return nil, mcproc.InvalidInput(issues...)
		}
		received <- bytes.Clone(arguments)
		return r.Encode(m)
	}
	schemas := mcproc.Schema{Input: schema.Input(r, md), Output: schema.Output(r, md)}
	tool := mcproc.NewProcedure(handler, schemas, mcproc.Meta{Description: "Echoes a message."})
	session := mcproctest.Connect(t, mcproc.NewRegistrar(mcproc.Router{"echo": tool}, nil), nil)
	return func(arguments []byte) (proto.Message, error) {
		if _, err := mcproctest.Call[json.RawMessage](t, session, "echo", json.RawMessage(arguments)); err != nil {
			return nil, err
		}
		m := r.NewMessage(md)
		return m, protojson.UnmarshalOptions{Resolver: r}.Unmarshal(<-received, m)
	}
}

func TestWhatProtojsonWritesFitsAndArrives(t *testing.T) {
	for name, source := range syntaxes {
		for _, protoNames := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/protoNames=%t", name, protoNames), func(t *testing.T) {
				r, md := load(t, map[string]string{"test.proto": source}, protoNames)
				call := echo(t, r, md)
				writer := protojson.MarshalOptions{Resolver: r, UseProtoNames: protoNames}
				for seed := range uint64(12) {
					sent := r.NewMessage(md)
					filler{rand.New(rand.NewPCG(seed, 0)), r}.message(sent.ProtoReflect(), 2)
					writer.EmitDefaultValues = seed%2 == 0
					got, err := call(must(writer.Marshal(sent)))
					if err != nil {
						t.Fatalf("seed %d: %v", seed, err)
					}
					if !proto.Equal(got, sent) {
						t.Fatalf("seed %d:\ngot  %s\nwant %s", seed, writer.Format(got), writer.Format(sent))
					}
				}
			})
		}
	}
}

func TestArgumentsAsModelsWriteThem(t *testing.T) {
	r, md := compile(t, proto3, `enum State { NONE = 0; ACTIVE = 1; }
		message M { double ratio = 1; int64 id = 2; int32 count = 3; State state = 4; repeated float weights = 5; }`)
	call := echo(t, r, md)
	for sent, want := range map[string]string{
		`{"ratio":"5"}`:           `{"ratio":5}`,
		`{"weights":"-1.5e3"}`:    `{"weights":[-1500]}`,
		`{"ratio":null}`:          `{}`,
		`{"id":9007199254740993}`: `{"id":"9007199254740993"}`,
		`{"count":"5"}`:           `{"count":5}`,
		`{"state":"active"}`:      `{"state":"ACTIVE"}`,
		`{"state":null}`:          `{}`,
		`{"state":""}`:            `{}`,
		`{"ratio":""}`:            `{}`,
	} {
		got, err := call(input.Normalize(r, md, []byte(sent)))
		if err != nil {
			t.Errorf("%s: %v", sent, err)
			continue
		}
		wantJSON(t, must(protojson.Marshal(got)), want)
	}
	for sent, advice := range map[string]string{
		`{"state":"gone"}`:     `must be one of \"NONE\", \"ACTIVE\"`,
		`{"ratio":"half"}`:     `ratio: `,
		`{"count":2147483648}`: `count: must be at most 2147483647`,
		`{"id":"x"}`:           `id: must match`,
		`{"cuont":1}`:          `did you mean \"count\"?`,
	} {
		_, err := call(input.Normalize(r, md, []byte(sent)))
		if err == nil || !strings.Contains(err.Error(), advice) {
			t.Errorf("%s: got %v, want advice with %s", sent, err, advice)
		}
	}
}
