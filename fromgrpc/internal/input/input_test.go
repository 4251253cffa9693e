package input

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromgrpc/internal/prototest"
	"github.com/mcproc/mcproc/fromgrpc/internal/registry"
)

var sources = map[string]string{
	"task.proto": `syntax = "proto3"; package t;
		import "google/api/field_behavior.proto";
		import "google/protobuf/any.proto";
		import "google/protobuf/duration.proto";
		import "google/protobuf/field_mask.proto";
		import "google/protobuf/struct.proto";
		import "google/protobuf/timestamp.proto";
		import "google/protobuf/wrappers.proto";
		import "old.proto";
		enum Colour { COLOUR_UNSPECIFIED = 0; RED = 1; BLUE = 2; }
		message Task {
			string display_name = 1;
			string etag = 2 [(google.api.field_behavior) = OUTPUT_ONLY];
			Colour colour = 3;
			repeated Colour colours = 4;
			google.protobuf.Timestamp due = 5;
			google.protobuf.Duration wait = 6;
			google.protobuf.FieldMask mask = 7;
			int64 big = 8;
			google.protobuf.UInt64Value boxed = 9;
			repeated Task sub_tasks = 10;
			map<string, Task> by_name = 11;
			map<int32, string> by_id = 12;
			google.protobuf.Any extra = 13;
			google.protobuf.Struct free = 14;
			oneof owner { string user = 15; string team = 16; }
			bytes blob = 17;
			bytes pin = 18 [debug_redact = true];
			map<int32, bytes> pins = 19 [debug_redact = true];
			Task parent = 20;
			Old old = 21;
			bool done = 22;
			float ratio = 23;
		}`,
	"old.proto": `syntax = "proto2"; package t; message Old { required string old_id = 1; }`,
	"validate.proto": `syntax = "proto2"; package buf.validate;
		message Violations { repeated Violation violations = 1; }
		message Violation {
			optional FieldPath field = 5; optional string rule_id = 2; optional string message = 3; optional bool for_key = 4;
		}
		message FieldPath { repeated FieldPathElement elements = 1; }
		message FieldPathElement {
			optional string field_name = 2;
			oneof subscript { uint64 index = 6; int64 int_key = 8; string string_key = 10; }
		}`,
}

func load(t testing.TB, protoNames bool) (*registry.Registry, protoreflect.MessageDescriptor) {
	t.Helper()
	r, err := registry.New(prototest.Compile(t, sources), protoNames)
	if err != nil {
		t.Fatal(err)
	}
	task, err := r.FindMessageByName("t.Task")
	if err != nil {
		t.Fatal(err)
	}
	return r, task.Descriptor()
}

func messages(issues []mcproc.Issue) string {
	var lines []string
	for _, issue := range issues {
		lines = append(lines, issue.Message)
	}
	return strings.Join(lines, "\n")
}

func TestNormalize(t *testing.T) {
	r, task := load(t, false)
	for sent, want := range map[string]string{
		`{"etag":"x", "display_name":"a"}`:                 `{"displayName":"a"}`,
		`{"parent":{"by_name":{"a_b":{"etag":1}}}}`:        `{"parent":{"byName":{"a_b":{}}}}`,
		`{"colours":[1,"2"," red ",2.0,7,"pink"]}`:         `{"colours":["RED","BLUE","RED","BLUE",7,"pink"]}`,
		`{"colours":"red"}`:                                `{"colours":"RED"}`,
		`{"colours":"[\"red\"]"}`:                          `{"colours":["RED"]}`,
		`{"due":"2026-03-01"}`:                             `{"due":"2026-03-01T00:00:00Z"}`,
		`{"due":"2026-03-01 10:00 +0100"}`:                 `{"due":"2026-03-01T10:00:00+01:00"}`,
		`{"due":"2026-03-01T10:00:00.1234567891Z"}`:        `{"due":"2026-03-01T10:00:00.123456789Z"}`,
		`{"wait":"1h30m"}`:                                 `{"wait":"5400s"}`,
		`{"wait":"-250ms"}`:                                `{"wait":"-0.25s"}`,
		`{"wait":"0"}`:                                     `{"wait":"0s"}`,
		`{"mask":"display_name, parent.subTasks"}`:         `{"mask":"displayName,parent.subTasks"}`,
		`{"mask":["display_name","due"]}`:                  `{"mask":"displayName,due"}`,
		`{"mask":{"paths":["display_name"]}}`:              `{"mask":"displayName"}`,
		`{"big":1e3,"boxed":18446744073709551615.0}`:       `{"big":"1000","boxed":"18446744073709551615"}`,
		`{"big":" +010 ","boxed":""}`:                      `{"big":"10"}`,
		`{"parent":" {\"wait\":\"5m\"}"}`:                  `{"parent":{"wait":"300s"}}`,
		`{"extra":{"etag":1,"colour":1,"@type":"t.Task"}}`: `{"extra":{"colour":"RED","@type":"t.Task"}}`,

		`{"extra":{"@type":"t.Task","done":"True","user":5,"colours":1}}`: `{"extra":{"@type":"t.Task","done":true,"user":"5",` +
			`"colours":["RED"]}}`,
		`{"extra":{"@type":"google.protobuf.Duration","value":"1m"}}`: `{"extra":{"@type":"google.protobuf.Duration","value":"60s"}}`,
	} {
		if got := Normalize(r, task, []byte(sent)); string(got) != want {
			t.Errorf("%s\n got %s\nwant %s", sent, got, want)
		}
	}

	r, task = load(t, true)
	if got := Normalize(r, task, []byte(`{"displayName":"a"}`)); string(got) != `{"display_name":"a"}` {
		t.Errorf("with proto names, got %s", got)
	}
}

func TestNormalizeLeavesAlone(t *testing.T) {
	r, task := load(t, false)
	for _, sent := range []string{
		`{ "displayName": "a", "big": "5", "due": "2026-03-01T10:00:00.500Z", "wait": "1.500s", "colour": "RED" }`,
		`{"due":"03/01/2026","wait":5,"big":5.5,"boxed":1e999,"mask":"line_1","unknown":{"display_name":1}}`,
		`{"free":{"display_name":1,"etag":2},"subTasks":null,"colour":null,"mask":null}`,
		`{"mask":{"path":["a"]},"parent":"{\"wait\":\"5m\"","colours":"[red]"}`,
		`{"extra":{"@type":"t.Unknown","etag":1}}`,
		`{"etag":1`, `{"etag":1} x`, `{"etag":1,}`, `{"etag"}`, `{"colours":[1}}`, `null`, `[1]`, ` `,
		strings.Repeat(`{"etag":1,"parent":`, maxDepth) + `{}` + strings.Repeat(`}`, maxDepth),
	} {
		arguments := []byte(sent)
		if got := Normalize(r, task, arguments); string(got) != sent || &got[0] != &arguments[0] {
			t.Errorf("%s became %s", sent, got)
		}
	}
}

func TestDecode(t *testing.T) {
	r, task := load(t, false)
	for sent, clean := range map[string]string{
		`{"big":"5"}`:                  `{"big":5}`,
		`{"wait":"5m","colour":"red"}`: `{"wait":"300s","colour":"RED"}`,
		`{"blob":"aGk"}`:               `{"blob":"aGk="}`,
		`{"blob":"-_8"}`:               `{"blob":"+/8="}`,
		`{"blob":"aGkh\r\n\r\naGk="}`:  `{"blob":"aGkhaGk="}`,

		`{"extra":{"@type":"t.Task","etag":"x"}}`:      `{"extra":{"@type":"t.Task"}}`,
		`{"extra":{"\u0040type":"t.Task","etag":"x"}}`: `{"extra":{"@type":"t.Task"}}`,
	} {
		got := r.NewMessage(task)
		want := r.NewMessage(task)
		if err := (protojson.UnmarshalOptions{Resolver: r}).Unmarshal([]byte(clean), want); err != nil {
			t.Fatal(err)
		}
		if issues := Decode(r, []byte(sent), got); issues != nil || !proto.Equal(got, want) {
			t.Errorf("%s gave %v, %s", sent, got, messages(issues))
		}
	}
}

func TestDecodeMasksThatProtojsonRefuses(t *testing.T) {
	r, task := load(t, false)
	for mask, want := range map[string]string{
		`"*"`:                            `paths:"*"`,
		`"address_line_1, displayName"`:  `paths:"address_line_1" paths:"display_name"`,
		`["sub_tasks.*.due","by_id.12"]`: `paths:"sub_tasks.*.due" paths:"by_id.12"`,
	} {
		sent := fmt.Sprintf(`{"mask":"m1","subTasks":[{"mask":%[1]s},{"mask":""}],"byName":{"a":{"parent":{"mask":%[1]s}}}}`, mask)
		text := fmt.Sprintf(`mask{paths:"m1"} sub_tasks{mask{%[1]s}} sub_tasks{mask{}}
			by_name{key:"a" value{parent{mask{%[1]s}}}}`, want)
		wanted := r.NewMessage(task)
		if err := prototext.Unmarshal([]byte(text), wanted); err != nil {
			t.Fatal(err)
		}
		got := r.NewMessage(task)
		if issues := Decode(r, Normalize(r, task, []byte(sent)), got); issues != nil || !proto.Equal(got, wanted) {
			t.Errorf("%s gave %v, %s", mask, got, messages(issues))
		}
	}
}

func TestDecodeAdvice(t *testing.T) {
	r, task := load(t, false)
	const base64 = `must be a string in base64, such as "aGk=" for "hi"`
	const url = `the URL of a type that the service knows, such as "type.googleapis.com/google.protobuf.StringValue"`
	for _, c := range [][2]string{
		{`{"user":"a","team":"b"}`, `team: cannot be sent with "user"; send only one of "user", "team"`},
		{`{"user":null,"team":"b","extra":{ },"blob":"!"}`, `blob: ` + base64 + `, got "!"`},
		{`{"subTasks":[{"due":"soon"}]}`,
			`subTasks[0].due: must be a date and time in the years 1 to 9999, such as "2026-03-01T10:00:00Z", got "soon"`},
		{`{"byName":{"a.b":{"wait":"5"}}}`,
			`byName["a.b"].wait: must be a duration of at most 10,000 years, such as "1.5s" or "1h30m", got "5"`},
		{`{"mask":"a b"}`, `mask: must be field names with commas between them, such as "title,author.displayName", got "a b"`},
		{`{"boxed":"-1"}`, `boxed: must be a whole number from 0 to 18446744073709551615, got "-1"`},
		{`{"ratio":1e39}`, `ratio: must be a number from -3.4e38 to 3.4e38, got 1e39`},
		{`{"colour":"pink"}`, `colour: must be one of "COLOUR_UNSPECIFIED", "RED", "BLUE", got "pink"`},
		{`{"byId":{"x":""}}`, `byId.x: the key must be a whole number from -2147483648 to 2147483647`},
		{`{"byId":{"1":"","01":""}}`, `byId.01: the key is sent twice; send it once`},
		{`{"blob":"bar"}`, `blob: ` + base64 + `, got "bar"`},
		{`{"subTasks":[{"blob":"orange"}]}`, `subTasks[0].blob: ` + base64 + `, got "orange"`},
		{`{"extra":{"@type":"google.protobuf.BytesValue","value":"bar"}}`, `extra.value: ` + base64 + `, got "bar"`},
		{`{"pin":"hunter2!"}`, `pin: ` + base64},
		{`{"pins":{"1234":"hunter2!"}}`, `pins: ` + base64},
		{`{"parent":"{\"pin\":\"hunter2"}`, `parent: must be an object, got a string`},
		{`{"old":{}}`, `old.oldId: is required`},
		{`{"extra":{"@type":"t.Nope"}}`, `extra.@type: must be ` + url + `, got "t.Nope"`},
		{`{"extra":{"a":1}}`, `extra.@type: is required; send ` + url},
		{`{"extra":{"@type":"t.Old","id":1}}`, `extra.id: unknown key; valid keys are "oldId"`},
		{`{"extra":{"@type":"t.Old","oldId":"","old_id":""}}`, `extra.oldId: is sent twice; send it once`},
		{`{"extra":{"@type":"google.protobuf.Duration"}}`, `extra.value: is required`},
		{strings.Repeat(`{"parent":`, maxDepth) + `{"extra":{"@type":"t.Task"}}` + strings.Repeat(`}`, maxDepth),
			`the input must be JSON with at most 128 levels of nesting`},
	} {
		if got := messages(Decode(r, []byte(c[0]), r.NewMessage(task))); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}

	flood := `{"colours":[` + strings.Repeat(`"x",`, 99) + `"x"]}`
	issues := Decode(r, []byte(flood), r.NewMessage(task))
	if len(issues) != maxIssues || !reflect.DeepEqual(issues[3].Path, []any{"colours", 3}) {
		t.Errorf("a flood gave %v", issues)
	}
}

func TestIssuesOfBadRequest(t *testing.T) {
	r, task := load(t, false)
	for field, want := range map[string]string{
		`parent.display_name`:          `["parent","displayName"]`,
		`sub_tasks[3].displayName`:     `["subTasks",3,"displayName"]`,
		`sub_tasks.display_name`:       `["subTasks","displayName"]`,
		`by_name["a.b]"].display_name`: `["byName","a.b]","displayName"]`,
		`by_name['a_b'].by_id[3]`:      `["byName","a_b","byId","3"]`,
		`by_name.sub_tasks.by_id`:      `["byName","sub_tasks","byId"]`,
		`nope.display_name`:            `["nope","display_name"]`,
		``:                             `null`,
	} {
		violation := &errdetails.BadRequest_FieldViolation{Field: field, Description: "is taken"}
		issues := Issues(r, task, &errdetails.BadRequest{FieldViolations: []*errdetails.BadRequest_FieldViolation{violation}})
		if got, _ := json.Marshal(issues[0].Path); string(got) != want || !strings.HasSuffix(issues[0].Message, "is taken") {
			t.Errorf("%s gave %s, %q; want %s", field, got, issues[0].Message, want)
		}
	}
	if issues := Issues(r, task, &errdetails.DebugInfo{Detail: "x"}); issues != nil {
		t.Errorf("another detail gave %v", issues)
	}
}

func TestIssuesOfProtovalidate(t *testing.T) {
	r, task := load(t, false)
	violations, err := r.FindMessageByName("buf.validate.Violations")
	if err != nil {
		t.Fatal(err)
	}
	detail := violations.New().Interface()
	err = protojson.Unmarshal([]byte(`{"violations":[
		{"field":{"elements":[{"fieldName":"sub_tasks","index":0},{"fieldName":"display_name"}]},"message":"is too short"},
		{"field":{"elements":[{"fieldName":"by_id","intKey":-1}]},"message":"must be positive","forKey":true},
		{"ruleId":"task.dates"}]}`), detail)
	if err != nil {
		t.Fatal(err)
	}
	const want = "subTasks[0].displayName: is too short\nbyId.-1: the key is not valid: must be positive\ntask.dates"
	if got := messages(Issues(r, task, detail)); got != want {
		t.Errorf("got %s", got)
	}
}

// FuzzDecode checks that normalizing keeps JSON valid, and that a refusal finds its cause.
func FuzzDecode(f *testing.F) {
	r, task := load(f, false)
	f.Add(`{"extra":{"@type":"t.Task","mask":["a_b"],"colours":"[1]"},"by_id":{"1":""},"big":1e3,"due":"2026-03-01"}`)
	f.Add(`{"parent":"{\"wait\":\"5m\",\"mask\":\"*\"}","mask":{"paths":"a"},"old":{"old_id":""},"free":{"a":[null]}}`)
	f.Fuzz(func(t *testing.T, sent string) {
		normal := Normalize(r, task, []byte(sent))
		if json.Valid([]byte(sent)) != json.Valid(normal) {
			t.Fatalf("%s became %s", sent, normal)
		}
		// Repeated keys never get as far as Decode.
		advice := messages(Decode(r, normal, r.NewMessage(task)))
		if jsontext.Value(normal).IsValid() && advice == "the input is not a valid t.Task" {
			t.Fatalf("no cause was found in %s", normal)
		}
	})
}

func BenchmarkNormalize(b *testing.B) {
	r, task := load(b, false)
	arguments := []byte(`{"displayName":"Write the manual","colour":"RED","big":"5","done":true}`)
	b.ReportAllocs()
	for b.Loop() {
		Normalize(r, task, arguments)
	}
}
