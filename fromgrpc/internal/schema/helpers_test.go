package schema_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mcproc/mcproc/fromgrpc/internal/prototest"
	"github.com/mcproc/mcproc/fromgrpc/internal/registry"
)

const proto3 = `syntax = "proto3";`

const imports = `
import "google/api/field_behavior.proto";
import "google/protobuf/any.proto";
import "google/protobuf/duration.proto";
import "google/protobuf/empty.proto";
import "google/protobuf/field_mask.proto";
import "google/protobuf/struct.proto";
import "google/protobuf/timestamp.proto";
import "google/protobuf/wrappers.proto";
`

// compile returns the message M of a file with a header and a body.
func compile(t *testing.T, header, body string) (*registry.Registry, protoreflect.MessageDescriptor) {
	t.Helper()
	return load(t, map[string]string{"test.proto": header + imports + body}, false)
}

func load(t *testing.T, sources map[string]string, protoNames bool) (*registry.Registry, protoreflect.MessageDescriptor) {
	t.Helper()
	r, err := registry.New(prototest.Compile(t, sources), protoNames)
	if err != nil {
		t.Fatal(err)
	}
	found, err := r.FindMessageByName("M")
	if err != nil {
		t.Fatal(err)
	}
	return r, found.Descriptor()
}

// at returns the part of a document under a path of keys, or nil.
func at(t *testing.T, document json.RawMessage, path ...string) json.RawMessage {
	t.Helper()
	for _, key := range path {
		var members map[string]json.RawMessage
		if err := json.Unmarshal(document, &members); err != nil {
			t.Fatalf("no %q in %s: %v", key, document, err)
		}
		document = members[key]
	}
	return document
}

func wantJSON(t *testing.T, got json.RawMessage, want string) {
	t.Helper()
	var gotValue, wantValue any
	if err := json.Unmarshal([]byte(want), &wantValue); err != nil {
		t.Fatalf("%s: %v", want, err)
	}
	if err := json.Unmarshal(got, &gotValue); err != nil || !reflect.DeepEqual(gotValue, wantValue) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
