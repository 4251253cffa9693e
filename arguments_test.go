package mcproc_test

import (
	"context"
	"encoding/json"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/mcproc/mcproc"
)

type search struct {
	Limit  int               `json:"limit,omitempty" validate:"omitempty,min=1,max=100"`
	ID     int64             `json:"id,omitempty"`
	Small  uint8             `json:"small,omitempty"`
	Ratio  float32           `json:"ratio,omitempty"`
	On     *bool             `json:"on,omitempty"`
	Head   string            `json:"head,omitempty"`
	Name   string            `json:"name,omitempty" validate:"max=2"`
	Code   string            `json:"code,omitempty" jsonschema:"pattern=^[a-z]{1,3}$"`
	Order  string            `json:"order,omitempty" validate:"omitempty,oneof=asc desc"`
	Case   string            `json:"case,omitempty" validate:"omitempty,oneof=ab AB"`
	Tags   []string          `json:"tags,omitempty" validate:"unique"`
	Lines  []int             `json:"lines,omitempty"`
	Since  time.Time         `json:"since,omitzero"`
	Until  time.Time         `json:"until,omitzero" validate:"omitempty,gtfield=Since"`
	To     []contact         `json:"to,omitempty"`
	Roles  map[int]contact   `json:"roles,omitempty"`
	Labels map[string]string `json:"labels,omitempty" validate:"dive,keys,alpha,endkeys,url"`
	Data   []byte            `json:"data,omitempty" validate:"max=3"`
	Raw    json.RawMessage   `json:"raw,omitempty"`
	Any    any               `json:"any,omitempty" validate:"omitempty,max=99"`
	Free   any               `json:"free,omitempty"`
	Key    uuid.UUID         `json:"key,omitzero"`
	Addr   netip.Addr        `json:"addr,omitzero"`
	Colour colour            `json:"colour,omitzero"`
	Big    int64             `json:"big,omitempty,string"`
	Reason string            `json:"reason,omitempty" validate:"required_if=Order desc"`
	Owner  string            `json:"-" validate:"required"`
}

// argumentCases pairs arguments with what the handler gets, or what the model reads.
var argumentCases = [][2]string{
	{``, `{}`},
	{`null`, `{}`},
	{`"{\"limit\":5}"`, `{"limit":5}`},
	{`[]`, `the input must be an object with the keys "addr", "any", "big", "case", "code", "colour", "data", "free", "head", "id", "key", "labels", "limit", "lines", "name", "on", "order", "ratio", "raw", "reason", "roles", "since", "small", "tags", "to", "until", got an array`},

	{`{"limit":"5"}`, `{"limit":5}`},
	{`{"limit":" 5 "}`, `{"limit":5}`},
	{`{"limit":"+05"}`, `{"limit":5}`},
	{`{"limit":7.0}`, `{"limit":7}`},
	{`{"limit":5e0}`, `{"limit":5}`},
	{`{"limit":"0.5e1"}`, `{"limit":5}`},
	{`{"limit":5.5}`, `limit: must be a whole number, got 5.5`},
	{`{"limit":"5px"}`, `limit: must be an integer, got "5px"`},
	{`{"limit":"1,000"}`, `limit: must be an integer, got "1,000"`},
	{`{"limit":"e5"}`, `limit: must be an integer, got "e5"`},
	{`{"limit":true}`, `limit: must be an integer, got true`},
	{`{"limit":500}`, `limit: must be at most 100, got 500`},
	{`{"small":256}`, `small: must be at most 255, got 256`},
	{`{"small":-0}`, `{}`},
	{`{"id":9007199254740993}`, `{"id":9007199254740993}`},
	{`{"id":"9007199254740993.0"}`, `{"id":9007199254740993}`},
	{`{"id":21000000000000000000}`, `id: must be an integer from -9223372036854775808 to 9223372036854775807, got 21000000000000000000`},
	{`{"id":1e400}`, `id: must be an integer from -9223372036854775808 to 9223372036854775807, got 1e400`},
	{`{"ratio":1e39}`, `ratio: must be a number from -3.4e38 to 3.4e38, got 1e39`},
	{`{"free":1e1000001}`, `free: must be a number of at most 1000 characters and an exponent of at most 400, got 1e1000001`},
	{`{"free":[9007199254740993,1.5]}`, `{"free":[9007199254740993,1.5]}`},
	{`{"big":12}`, `{"big":"12"}`},
	{`{"big":"x"}`, `big: must be an integer in a string, such as "-12", got "x"`},

	{`{"on":"False"}`, `{"on":false}`},
	{`{"on":"on"}`, `{"on":true}`},
	{`{"on":"maybe"}`, `on: must be true or false, got "maybe"`},

	{`{"head":123456789012345678901.50}`, `{"head":"123456789012345678901.50"}`},
	{`{"head":"[1]"}`, `{"head":"[1]"}`},
	{`{"head":" null "}`, `{"head":" null "}`},
	{`{"head":["a"]}`, `head: must be a string, got an array`},
	{`{"name":"日本"}`, `{"name":"日本"}`},
	{`{"name":"abc"}`, `name: must have at most 2 characters, got 3`},
	{`{"code":"abcd"}`, `code: must match the pattern ^[a-z]{1,3}$, got "abcd"`},
	{`{"code":"` + strings.Repeat("x", 9999) + `"}`, `code: must match the pattern ^[a-z]{1,3}$, got "` + strings.Repeat("x", 40) + `…"`},
	{`{"order":"ASC"}`, `{"order":"asc"}`},
	{`{"order":"up"}`, `order: must be one of "asc", "desc", got "up"`},
	{`{"case":"Ab"}`, `case: must be one of "ab", "AB", got "Ab"`},
	{`{"order":"desc"}`, `reason: is required when order is "desc"`},

	{`{"tags":"[\"a\"]"}`, `{"tags":["a"]}`},
	{`{"tags":"firing"}`, `{"tags":["firing"]}`},
	{`{"tags":"[draft] x"}`, `{"tags":["[draft] x"]}`},
	{`{"tags":"['a', 'b']"}`, `tags: must be an array of strings, got a string that is not valid JSON: "['a', 'b']"`},
	{`{"tags":["a","b","a"]}`, `tags: must not have the same value twice, but items 0 and 2 are equal`},
	{`{"lines":5}`, `{"lines":[5]}`},
	{`{"lines":"[1,\"2\"]"}`, `{"lines":[1,2]}`},
	{`{"lines":[1,null]}`, `lines[1]: must be an integer, got null`},
	{`{"to":{"email":"a@b.example"}}`, `{"to":[{"email":"a@b.example"}]}`},
	{`{"to":"{\"email\":\"a@b.example\"}"}`, `{"to":[{"email":"a@b.example"}]}`},
	{`{"to":[{"email":"a@b.example"},{"email":"b"}]}`, `to[1].email: must be an email address, got "b"`},
	{`{"to":[{}]}`, `to[0].email: is required; send a string`},
	{`{"roles":{"-1":{"email":"b"}}}`, `roles.-1.email: must be an email address, got "b"`},
	{`{"roles":{"01":{"email":"a@b.example"}}}`, `roles.01: as a key, must be an integer in a string, such as "-12", got "01"`},
	{`{"labels":{"a].b":"https://a.example"}}`, `labels["a].b"]: as a key, must be ASCII letters only`},
	{`{"labels":{"a":"b"}}`, `labels.a: must be an absolute URL such as "https://example.com/a", got "b"`},

	{`{"since":"2026-03-01"}`, `{"since":"2026-03-01T00:00:00Z"}`},
	{`{"since":"2026-03-01 10:00:00"}`, `{"since":"2026-03-01T10:00:00Z"}`},
	{`{"since":"2026-03-01t10:00+0200"}`, `{"since":"2026-03-01T10:00:00+02:00"}`},
	{`{"since":"03/01/2026"}`, `since: must be a date or time such as "2026-03-01" or "2026-03-01T10:00:00Z" (RFC 3339), got "03/01/2026"`},
	{`{"since":"2026-03-02","until":"2026-03-01"}`, `until: must be after since, got "2026-03-01T00:00:00Z"`},
	{`{"data":"YWJj"}`, `{"data":"YWJj"}`},
	{`{"data":"YWJjZA=="}`, `data: must have at most 3 bytes, got 4`},
	{`{"data":"not base64"}`, `data: must be a base64 string, got "not base64"`},
	{`{"data":1234}`, `data: must be a base64 string, got 1234`},
	{`{"key":"7"}`, `key: must be a UUID such as "123e4567-e89b-12d3-a456-426614174000", got "7"`},
	{`{"addr":"here","colour":"pink"}`, `addr: must be an IP address such as "192.0.2.1", got "here" | colour: must be a value such as "red", "green", "blue", got "pink"`},
	{`{"any":true}`, `any: holds a value of a type that its rules do not allow; see the descriptions in the schema`},

	{`{"order":null,"since":"","limit":"","tags":"","key":"","on":null}`, `{}`},
	{`{"order":"","limit":0}`, `{}`},
	{`{"raw":null}`, `{"raw":null}`},

	{`{"haed":"b"}`, `haed: unknown key; did you mean "head"?`},
	{`{"id":1,"ID":99}`, `ID: unknown key; did you mean "id"?`},
	{`{"to":[{"email":"a@b.example","x":1}]}`, `to[0].x: unknown key; the valid keys are "email"`},
	{`{"id":1,"id":99}`, `id: appears twice; send each key once`},
	{`{"free":{"a":1,"\u0061":2}}`, `free.a: appears twice; send each key once`},
	{`{"to":"[{\"email\":\"a\",\"email\":\"b\"}]"}`, `to[0].email: appears twice; send each key once`},
	{"{\"head\":\"\xff\"}", `head: is not valid JSON: invalid UTF-8 at byte 9`},
	{`{"free":` + strings.Repeat("[", 127) + strings.Repeat("]", 127) + `}`, `{"free":` + strings.Repeat("[", 127) + strings.Repeat("]", 127) + `}`},
	{`{"free":` + strings.Repeat("[", 128) + strings.Repeat("]", 128) + `}`, `the input is nested more than 128 levels deep; send a flatter value`},
}

func TestArguments(t *testing.T) {
	session := only(t, modern, echo[search]())
	for _, test := range argumentCases {
		if got := outcome(call(t, session, "p", test[0])); got != test[1] {
			t.Errorf("sent %.200s\ngot  %s\nwant %s", test[0], got, test[1])
		}
	}
}

func TestIssuesCarryPathsInAStableOrder(t *testing.T) {
	session := only(t, modern, echo[search]())
	for _, arguments := range []string{`{"to":[{},3],"limit":-1}`, `{"limit":-1,"to":[{},3]}`} {
		result := call(t, session, "p", arguments)
		wantEqual(t, result.StructuredContent, nil)
		wantJSON(t, text(result), `{"defined":false,"code":"BAD_REQUEST","message":"Input validation failed","data":{"issues":[
			{"path":["limit"],"message":"limit: must be at least 1, got -1"},
			{"path":["to",0,"email"],"message":"to[0].email: is required; send a string"},
			{"path":["to",1],"message":"to[1]: must be an object with the keys \"email\", got 3"}]}}`)
	}
}

func TestDefaults(t *testing.T) {
	type paging struct {
		Limit int `json:"limit" validate:"min=1" jsonschema:"default=20"`
	}
	type in struct {
		State  string    `json:"state" validate:"omitempty,alpha" jsonschema:"default=open"`
		Deep   bool      `json:"deep" jsonschema:"default=true"`
		Since  time.Time `json:"since" jsonschema:"default=2026-01-01T00:00:00Z"`
		Paging paging    `json:"paging,omitzero"`
	}
	session := only(t, modern, echo[in]())
	const all = `{"state":"open","deep":true,"since":"2026-01-01T00:00:00Z","paging":{"limit":20}}`
	for _, arguments := range []string{`{}`, `{"state":null,"since":""}`, `{"state":"","paging":{}}`} {
		wantEqual(t, outcome(call(t, session, "p", arguments)), all)
	}
	wantContains(t, outcome(call(t, session, "p", `{"deep":false}`)), `"deep":false`)
}

func TestRequiredPointersAcceptTheirZero(t *testing.T) {
	session := only(t, modern, mcproc.EchoOf(field[*bool](`validate:"required"`), nil))
	wantEqual(t, outcome(call(t, session, "p", `{"v":false}`)), `{"v":false}`)
	wantEqual(t, outcome(call(t, session, "p", `{"v":null}`)), `v: must be true or false, got null`)
}

func TestAJSONSchemaBoundHoldsWithoutValidate(t *testing.T) {
	session := only(t, modern, mcproc.EchoOf(field[int](`jsonschema:"minimum=1"`), nil))
	wantEqual(t, outcome(call(t, session, "p", `{"v":0}`)), `v: must be at least 1, got 0`)
}

func TestStrict(t *testing.T) {
	session := only(t, modern, echo[search](mcproc.Validation{Strict: new(true)}))
	wantEqual(t, outcome(call(t, session, "p", `{"limit":5.0}`)), `{"limit":5}`)
	for _, arguments := range []string{
		`{"limit":"5"}`, `{"limit":0}`, `{"limit":null}`, `{"on":"true"}`, `{"head":1}`, `{"tags":"a"}`, `{"order":"ASC"}`, `{"since":"2026-03-01"}`,
	} {
		if result := call(t, session, "p", arguments); !result.IsError {
			t.Errorf("%s was accepted as %s", arguments, text(result))
		}
	}
}

func TestIgnoreUnknown(t *testing.T) {
	session := only(t, modern, echo[search](mcproc.Validation{IgnoreUnknown: new(true)}))
	const arguments = `{"id":1,"ID":99,"x":{"y":[]},"to":[{"email":"a@b.example","z":1}]}`
	wantEqual(t, outcome(call(t, session, "p", arguments)), `{"id":1,"to":[{"email":"a@b.example"}]}`)
	must(t, fits(tools(t, session)[0].InputSchema, arguments))
}

func TestAnInputThatIsNotAnObject(t *testing.T) {
	session := serve(t, modern, mcproc.Router{"list": echo[[]contact](), "optional": taking[*int]()}, nil)
	for arguments, want := range map[string]string{
		`{"input":[{"email":"a@b.example"}]}`: `[{"email":"a@b.example"}]`,
		`{"input":[{"email":"a"}]}`:           `input[0].email: must be an email address, got "a"`,
		`{"inptu":[]}`:                        `inptu: unknown key; did you mean "input"?`,
		`{}`:                                  `input: is required; send an array of objects`,
	} {
		wantEqual(t, outcome(call(t, session, "list", arguments)), want)
	}
	for _, arguments := range []string{``, `{"input":null}`, `{"input":""}`, `{"input":"3"}`} {
		wantEqual(t, outcome(call(t, session, "optional", arguments)), "ran")
	}
}

func TestACallerCannotSetAHiddenOrReadOnlyField(t *testing.T) {
	type account struct {
		ID    int    `json:"id" jsonschema:"readOnly"`
		Admin bool   `json:"admin" jsonschema:"-"`
		Name  string `json:"name"`
	}
	handWritten := mcproc.Schema{Input: json.RawMessage(
		`{"properties":{"id":{"default":1},"admin":{"default":true},"name":{}},"required":["id"]}`)}
	for _, opts := range [][]mcproc.Option{nil, {handWritten}} {
		var got account
		session := only(t, modern, mcproc.NewProcedure(func(_ context.Context, in account) (string, error) {
			got = in
			return "ran", nil
		}, opts...))
		wantEqual(t, outcome(call(t, session, "p", `{"id":7,"name":"a"}`)), "ran")
		wantEqual(t, got, account{Name: "a"})
		wantContains(t, outcome(call(t, session, "p", `{"admin":true,"name":"a"}`)), "admin: unknown key")
	}
}

func endpointOf(t testing.TB, p mcproc.Node) *mcproc.Endpoint {
	t.Helper()
	endpoints, err := mcproc.Endpoints(t.Context(), mcproc.Group(p, mcproc.LogTo(quiet)))
	if err == nil {
		_, err = endpoints[0].Schemas()
	}
	if err != nil {
		t.Fatal(err)
	}
	return endpoints[0]
}

// FuzzArguments checks that any input is either refused with issues, or reaches
// the handler as a value that a second pass leaves alone.
func FuzzArguments(f *testing.F) {
	for _, test := range argumentCases {
		f.Add([]byte(test[0]), "")
	}
	f.Add([]byte(`{"id":1}`), "id=2&to[0][email]=a@b.example&tags[]=a&labels[a]=https://a.example")
	e := endpointOf(f, echo[search]())
	f.Fuzz(func(t *testing.T, input []byte, query string) {
		params, _ := url.ParseQuery(query)
		first, err := mcproc.Call{Endpoint: e, Input: input, Params: params}.Decode(t.Context())
		if err != nil {
			public := e.PublicError(err)
			issues := strings.Count(encode(public.Data), `{"path":`)
			if public.Code != mcproc.CodeBadRequest || issues < 1 || issues > 20 {
				t.Fatalf("got %v with %d issues", err, issues)
			}
			return
		}
		clean, err := e.Marshal(first, nil)
		must(t, err)
		second, err := mcproc.Call{Endpoint: e, Input: clean}.Decode(t.Context())
		if err != nil || encode(first) != encode(second) {
			t.Fatalf("%s came back as %s: %s", clean, encode(second), encode(e.PublicError(err)))
		}
	})
}
