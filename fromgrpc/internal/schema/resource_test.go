package schema_test

import (
	"testing"

	"github.com/mcproc/mcproc/fromgrpc/internal/schema"
)

func TestAResourceNameSaysItsForm(t *testing.T) {
	r, md := compile(t, proto3+`import "google/api/resource.proto";`, `
		option (google.api.resource_definition) = {type: "a/Room" pattern: "rooms/{room}"};
		message M {
			option (google.api.resource) = {type: "a/Book" pattern: "shelves/{shelf}/books/{book}" pattern: "books/{book}"};
			string name = 1;
			string room = 2 [(google.api.resource_reference).type = "a/Room"];
			string elsewhere = 3 [(google.api.resource_reference).type = "b/Unknown"];
		}`)
	wantJSON(t, at(t, schema.Input(r, md), "properties"), `{
		"name": {"type":"string","description":"A name of the form shelves/{shelf}/books/{book} or books/{book}."},
		"room": {"type":"string","description":"A name of the form rooms/{room}."},
		"elsewhere": {"type":"string"}}`)
}
