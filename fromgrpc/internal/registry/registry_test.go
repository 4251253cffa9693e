package registry_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/mcproc/mcproc/fromgrpc/internal/prototest"
	"github.com/mcproc/mcproc/fromgrpc/internal/registry"
)

const vault = `syntax = "proto2";
package vault;
import "google/api/field_behavior.proto";
import "google/protobuf/any.proto";

// Keeps keys.
// buf:lint:ignore SERVICE_SUFFIX
service Vault { rpc Get(Key) returns (Key); }

message Key {
  optional string key_name = 1;
  repeated string pass_words = 2 [(google.api.field_behavior) = INPUT_ONLY];
  optional string pin = 3 [debug_redact = true];
  repeated Key list = 4;
  map<string, Key> by_name = 5;
  optional google.protobuf.Any held = 6;
  extensions 100 to 200;
}
extend Key {
  optional string seed = 100 [debug_redact = true];
  optional Key spare = 101;
}`

func TestNoSecretIsEncodedAtAnyDepth(t *testing.T) {
	const secrets = `"keyName":"kept","passWords":["s3cr3t"],"pin":"s3cr3t","[vault.seed]":"s3cr3t"`
	const inAny = `{"@type":"a/vault.Key",` + secrets + `}`
	message := `{` + secrets + `,"list":[{` + secrets + `}],"byName":{"pin":{` + secrets + `,"held":` + inAny + `}},
		"[vault.spare]":{` + secrets + `},"held":{"@type":"a/google.protobuf.Any","value":` + inAny + `}}`
	for key, protoNames := range map[string]bool{"keyName": false, "key_name": true} {
		r, err := registry.New(prototest.Compile(t, map[string]string{"vault.proto": vault}), protoNames)
		if err != nil {
			t.Fatal(err)
		}
		service, err := r.Service("/vault.Vault/")
		if err != nil || r.Comment(service) != "Keeps keys." {
			t.Fatalf("got %v, and the comment %q", err, r.Comment(service))
		}
		m := r.NewMessage(service.Methods().Get(0).Input())
		if err := (protojson.UnmarshalOptions{Resolver: r}).Unmarshal([]byte(message), m); err != nil {
			t.Fatal(err)
		}
		encoded, err := r.Encode(m)
		var compact bytes.Buffer
		if err != nil || json.Compact(&compact, encoded) != nil {
			t.Fatal(err, string(encoded))
		}
		got := compact.String()
		if strings.Contains(got, "s3cr3t") || strings.Contains(got, "pass") || strings.Count(got, `"`+key+`":"kept"`) != 6 {
			t.Errorf("got %s", got)
		}
	}
}

func TestAFaultySetSaysWhatToDo(t *testing.T) {
	_, err := registry.New([]byte(vault), false)
	if !strings.Contains(fmt.Sprint(err), "not a FileDescriptorSet") {
		t.Errorf("got %v", err)
	}
}
