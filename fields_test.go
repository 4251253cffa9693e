package mcproc_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/openapi"
	"github.com/mcproc/mcproc/rpc"

	"github.com/mcproc/mcproc"
)

type StoredModel struct {
	ID      int    `json:"id"`
	Deleted string `json:"deleted"`
}

type storedUser struct {
	StoredModel
	Name     string `json:"name" jsonschema:"required,description=From the tag"`
	Password string `json:"password"`
	Hash     string `json:"hash" validate:"required"`
}

var storedUserFields = mcproc.Fields[storedUser]{
	Hide:      []string{"Hash", "Deleted"},
	ReadOnly:  []string{"ID"},
	WriteOnly: []string{"Password"},
	Optional:  []string{"Name"},
	Describe:  map[string]string{"Name": "What others see"},
}

func TestFieldsShapeSchemasAndValues(t *testing.T) {
	inBothEras(t, func(t *testing.T, era string) {
		session := only(t, era, echo[storedUser](storedUserFields))
		tool := tools(t, session)[0]
		wantJSON(t, tool.InputSchema, `{"type":"object","additionalProperties":false,"required":["password"],
			"properties":{"name":{"type":"string","description":"What others see"},"password":{"type":"string"}}}`)
		wantJSON(t, tool.OutputSchema, `{"type":"object","required":["id","name"],
			"properties":{"id":{"type":"integer"},"name":{"type":"string","description":"What others see"}}}`)
		wantJSON(t, outcome(call(t, session, "p", `{"id":7,"name":"Ann","password":"x"}`)), `{"id":0,"name":"Ann"}`)
		wantContains(t, outcome(call(t, session, "p", `{"password":"x","hash":"y"}`)), "hash", "unknown")
	})
}

// sentBy returns what a tool sends for out, or the code of its error.
func sentBy[Out any](t *testing.T, out Out, opts ...mcproc.Option) string {
	t.Helper()
	return outcome(call(t, only(t, modern, returning(out, opts...)), "p", ""))
}

// loadLog returns the warnings of a load that succeeds.
func loadLog(t *testing.T, root mcproc.Node) string {
	t.Helper()
	var log logs
	must(t, newRegistrar(root, &mcproc.RegistrarOptions{Logger: log.logger()}).Load(t.Context()))
	return log.String()
}

func wantAbsent(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(got, part) {
			t.Errorf("found %q in: %s", part, got)
		}
	}
}

func goNames(list ...string) []string { return list }

func TestFieldsOfEmbeddedStructs(t *testing.T) {
	type (
		user  = mcproc.Fields[storedUser]
		model = mcproc.Fields[StoredModel]
	)
	stored := storedUser{StoredModel{1, "d"}, "n", "p", "h"}
	for want, options := range map[string]mcproc.Options{
		`{"id":1,"name":"n","password":"p","hash":"h"}`: {model{Hide: goNames("Deleted")}},
		`{"name":"n","password":"p","hash":"h"}`:        {mcproc.Fields[*storedUser]{Hide: goNames("StoredModel")}},
		`{"id":1,"deleted":"d"}`:                        {user{Only: goNames("StoredModel")}},
		`{"id":1,"name":"n"}`:                           {user{Only: goNames("ID", "Name")}},
		`{"id":1}`:                                      {model{Only: goNames("ID")}, user{Only: goNames("ID", "Deleted")}},
		`{"name":"n"}`:                                  {user{Hide: goNames("Hash")}, user{Only: goNames("Name", "Hash")}},
		`{}`:                                            {user{Only: []string{}}},
	} {
		wantJSON(t, sentBy(t, stored, options), want)
	}

	type sameKey struct {
		*StoredModel
		Mask string `json:"deleted"`
	}
	wantJSON(t, sentBy(t, sameKey{&StoredModel{1, secret}, secret}, mcproc.Fields[sameKey]{Hide: goNames("Mask")}), `{"id":1}`)

	type sameName struct {
		StoredModel
		Deleted string `json:"gone"`
	}
	twice := sameName{StoredModel{1, "inner"}, "outer"}
	wantJSON(t, sentBy(t, twice, mcproc.Fields[sameName]{Hide: goNames("Deleted")}), `{"id":1}`)
	wantJSON(t, sentBy(t, twice, mcproc.Fields[sameName]{Only: goNames("Deleted")}), `{"gone":"outer"}`)
}

func TestFieldsHoldInTheWireOfAConversion(t *testing.T) {
	type reference int
	convert := mcproc.Convert(
		func(id reference) (StoredModel, error) { return StoredModel{int(id), secret}, nil },
		func(m StoredModel) (reference, error) { return reference(m.ID + len(m.Deleted)), nil })
	session := only(t, modern, echo[box[reference]](convert, mcproc.Fields[StoredModel]{Hide: goNames("Deleted")}))
	wantJSON(t, outcome(call(t, session, "p", `{"v":{"id":1}}`)), `{"v":{"id":1}}`)
	wantContains(t, outcome(call(t, session, "p", `{"v":{"id":1,"deleted":"x"}}`)), "v.deleted: unknown key")
}

func TestRulesInsideAConvertedTypeFollowFields(t *testing.T) {
	convert := mcproc.Convert(
		func(u storedUser) (string, error) { return u.Name, nil },
		func(name string) (storedUser, error) { return storedUser{Name: name}, nil })
	wantContains(t, outcome(call(t, only(t, modern, taking[box[storedUser]](convert)), "p", `{"v":"a"}`)), "must not be empty")
	session := only(t, modern, taking[box[storedUser]](convert, storedUserFields))
	wantEqual(t, outcome(call(t, session, "p", `{"v":"a"}`)), "ran")
}

func TestOutputRulesSkipAHiddenFieldInsideAnInterface(t *testing.T) {
	checked := mcproc.Validation{Output: new(true)}
	type envelope struct {
		Data any `json:"data" validate:"required"`
	}
	out := envelope{storedUser{Name: "n"}}
	wantEqual(t, sentBy(t, out, checked), "INTERNAL_SERVER_ERROR")
	wantJSON(t, sentBy(t, out, checked, storedUserFields), `{"data":{"id":0,"name":"n"}}`)
}

func TestARouteTakesAKeyThatFieldsMakesReadOnly(t *testing.T) {
	session := only(t, modern, echo[storedUser](storedUserFields, mcproc.Meta{Path: "/users/{id}"}))
	wantJSON(t, outcome(call(t, session, "p", `{"id":7,"password":"x"}`)), `{"id":7,"name":""}`)
}

func TestFieldsHoldInAForm(t *testing.T) {
	var form string
	p := mcproc.NewProcedure(func(ctx context.Context, _ none) (string, error) {
		answer, err := mcproc.Ask[StoredModel](ctx, "k", "Which?")
		return fmt.Sprint(answer), err
	}, mcproc.Fields[StoredModel]{Hide: goNames("Deleted")})
	answer := func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		form = encode(r.Params.RequestedSchema)
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"id": 1, "deleted": "x"}}, nil
	}
	server := register(t, newServer(nil), mcproc.Router{"p": p}, nil)
	session := dial(t, modern, server, &mcp.ClientOptions{ElicitationHandler: answer})
	wantEqual(t, outcome(call(t, session, "p", "")), "{1 }")
	wantContains(t, form, `"id"`)
	wantAbsent(t, form, "deleted")
}

func TestFieldsHoldInARawResultAndLeaveItUnchanged(t *testing.T) {
	meta := func() mcp.Meta { return mcp.Meta{"m": []any{StoredModel{1, secret}}, "plain": 2} }
	raw := &mcp.CallToolResult{
		Meta:              meta(),
		StructuredContent: StoredModel{1, secret},
		Content: []mcp.Content{
			&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "a://b", Text: "c", Meta: meta()}},
		},
	}
	before := encode(raw)
	result := call(t, only(t, legacy, returning(raw, mcproc.Fields[StoredModel]{Hide: goNames("Deleted")})), "p", "")
	wantJSON(t, result, strings.ReplaceAll(before, `,"deleted":"`+secret+`"`, ""))
	wantEqual(t, encode(raw), before)
}

type (
	selfSent struct{ Name, Pin string }
	selfRead struct{ Name, Pin string }
	// privatePage keeps what it sends in a private field.
	privatePage[T any] struct{ items []T }
	textKey            struct{ Pin string }
)

func (s selfSent) MarshalJSON() ([]byte, error)       { return json.Marshal(s.Name + s.Pin) }
func (s *selfRead) UnmarshalJSON(data []byte) error   { return json.Unmarshal(data, &s.Pin) }
func (p privatePage[T]) MarshalJSON() ([]byte, error) { return json.Marshal(p.items) }
func (k textKey) MarshalText() ([]byte, error)        { return []byte(k.Pin), nil }

func TestMistakesInFieldsFailEveryLoad(t *testing.T) {
	type (
		user  = mcproc.Fields[storedUser]
		keyed struct {
			StoredModel `json:"model"`
		}
		rival struct {
			ID int `json:"other"`
		}
		ambiguous struct {
			StoredModel
			rival
		}
	)
	pin := goNames("Pin")
	gone := mcproc.ErrorType[selfSent]{Code: mcproc.CodeGone}
	for want, p := range map[string]mcproc.Node{
		`a JSON key; use the Go name "Hash"`:         returning(0, user{Hide: goNames("hash")}),
		`did you mean "Password"?`:                   returning(0, user{Only: goNames("Pasword")}),
		`Describe names "X.Y", which is not a field`: returning(0, user{Describe: map[string]string{"X.Y": ""}}),
		`use Fields[mcproc_test.StoredModel]`:        returning(0, mcproc.Fields[keyed]{Hide: goNames("ID")}),
		`"ID", which several embedded structs have`:  returning(0, mcproc.Fields[ambiguous]{Only: goNames("ID")}),
		`Fields[[]int] is not a struct`:              returning(0, mcproc.Fields[[]int]{}),

		`selfSent marshals itself`:   returning(selfSent{}, mcproc.Fields[selfSent]{WriteOnly: pin}),
		`selfRead unmarshals itself`: taking[box[selfRead]](mcproc.Fields[selfRead]{ReadOnly: pin}),
		`textKey marshals itself`:    returning(map[textKey]int{}, mcproc.Fields[textKey]{Hide: pin}),
		`cannot withhold Deleted`:    returning(privatePage[*storedUser]{}, mcproc.Fields[StoredModel]{Only: goNames("ID")}),
		`error GONE: data type:`:     returning(0, mcproc.Fields[selfSent]{Hide: pin}, gone),
	} {
		root := mcproc.Router{"p": p}
		_, restErr := openapi.NewHandler(t.Context(), root, nil)
		_, documentErr := openapi.Document(t.Context(), root, nil)
		_, rpcErr := rpc.NewHandler(t.Context(), root, nil)
		for _, err := range []error{newRegistrar(root, nil).Load(t.Context()), restErr, documentErr, rpcErr} {
			wantContains(t, err, "mcproc: p: ", want)
		}
	}
}

func TestAMarshalerMattersOnlyInItsOwnDirection(t *testing.T) {
	pin := goNames("Pin")
	wantJSON(t, sentBy(t, selfRead{"n", secret}, mcproc.Fields[selfRead]{Hide: pin}), `{"Name":"n"}`)
	wantEqual(t, sentBy(t, selfSent{"n", "1"}, mcproc.Fields[selfSent]{ReadOnly: pin}), `"n1"`)
	session := only(t, modern, taking[selfSent](mcproc.Fields[selfSent]{Hide: pin}))
	wantEqual(t, outcome(call(t, session, "p", `{"Name":"n"}`)), "ran")
}

func TestAMarshalerThatIsMetAtRunTimeIsMasked(t *testing.T) {
	hide := mcproc.Options{mcproc.Fields[selfSent]{Hide: goNames("Pin")}, mcproc.Fields[StoredModel]{Hide: goNames("Deleted")}}
	for _, out := range []any{
		selfSent{"n", secret},
		privatePage[StoredModel]{[]StoredModel{{1, secret}}},
		privatePage[any]{[]any{StoredModel{1, secret}}},
		privatePage[any]{[]any{box[storedUser]{storedUser{StoredModel: StoredModel{1, secret}}}}},
		&mcp.CallToolResult{Meta: mcp.Meta{"m": selfSent{"n", secret}}},
	} {
		wantEqual(t, sentBy(t, out, hide), "INTERNAL_SERVER_ERROR")
	}
	others := privatePage[any]{[]any{map[string]any{"deleted": "id", "in": map[string]int{"id": 1}}}}
	wantJSON(t, sentBy(t, others, hide), `[{"deleted":"id","in":{"id":1}}]`)
}

func TestAHandWrittenSchemaLosesWithheldKeys(t *testing.T) {
	document := json.RawMessage(`{"type":"object","properties":{"v":{"$ref":"#/$defs/User"}},"$defs":{"User":{"type":"object",
		"properties":{"id":{},"name":{},"password":{},"hash":{"$ref":"#/$defs/Hash"}},
		"required":["id","name","password","hash"]},"Hash":{"type":"string"}}}`)
	session := only(t, modern, echo[box[storedUser]](storedUserFields, mcproc.Schema{Input: document, Output: document}))
	tool := tools(t, session)[0]
	const around = `{"type":"object","properties":{"v":{"$ref":"#/$defs/User"}},"$defs":{"User":{"type":"object",%s}}}`
	wantJSON(t, tool.InputSchema, fmt.Sprintf(around, `"properties":{"name":{},"password":{}},"required":["name","password"]`))
	wantJSON(t, tool.OutputSchema, fmt.Sprintf(around, `"properties":{"id":{},"name":{}},"required":["id","name"]`))
	wantJSON(t, outcome(call(t, session, "p", `{"v":{"id":7,"name":"n","password":"p"}}`)), `{"v":{"id":0,"name":"n"}}`)
}

func TestAdviceDoesNotQuoteAWriteOnlyValue(t *testing.T) {
	type login struct {
		Password string `json:"password,omitempty" validate:"omitempty,containsany=!"`
		Codes    []int  `json:"codes,omitempty" jsonschema:"writeOnly"`
		Age      int    `json:"age,omitempty"`
	}
	session := only(t, modern, taking[box[[]*login]](mcproc.Fields[login]{WriteOnly: goNames("Password")}))
	for _, key := range []string{"password", "codes"} {
		advice := outcome(call(t, session, "p", `{"v":[{"`+key+`":"`+secret+`"}]}`))
		wantContains(t, advice, "v[0]."+key, "must ")
		wantAbsent(t, advice, secret)
	}
	wantContains(t, outcome(call(t, session, "p", `{"v":[{"age":"old"}]}`)), `got "old"`)
}

func TestAdviceDoesNotQuoteBrokenJSONThatMayHoldAWriteOnlyValue(t *testing.T) {
	type login struct{ Password string }
	type logins struct {
		One  *login
		Many []login `json:",omitempty"`
		Age  *int
	}
	session := only(t, modern, taking[logins](mcproc.Fields[login]{WriteOnly: []string{"Password"}}))
	const wanted = `must be an object with the keys "Password", got a string`
	for arguments, want := range map[string]string{
		`{"One":"{\"Password\":\"s3cr3t\""}`:   "One: " + wanted + " that is not valid JSON",
		`{"Many":"[{\"Password\":\"s3cr3t\""}`: "Many[0]: " + wanted,
		`{"Age":"old"}`:                        `Age: must be an integer, got "old"`,
	} {
		wantEqual(t, outcome(call(t, session, "p", arguments)), want)
	}
}
