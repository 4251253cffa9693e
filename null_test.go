package mcproc_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	invopop "github.com/invopop/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/schemadoc"
)

// patchField tells absent from null, as the wrappers of PATCH handlers do.
type patchField[T any] struct {
	Sent  bool
	Value *T
}

func (p *patchField[T]) UnmarshalJSON(data []byte) error {
	p.Sent = true
	return json.Unmarshal(data, &p.Value)
}

func (p patchField[T]) String() string {
	if !p.Sent {
		return "absent"
	}
	return encode(p.Value)
}

type hookedPatch struct{ patchField[int] }

func (hookedPatch) JSONSchema() *invopop.Schema { return &invopop.Schema{Type: "integer"} }

// nullText is like null.String: null and absence are the same to it.
type nullText struct{ text *string }

func (n nullText) MarshalJSON() ([]byte, error)     { return json.Marshal(n.text) }
func (n *nullText) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &n.text) }

// touchy panics on null.
type touchy struct{ text string }

func (t *touchy) UnmarshalJSON(data []byte) error {
	var text *string
	err := json.Unmarshal(data, &text)
	t.text = *text
	return err
}

// printing answers with the input as the handler sees it.
func printing[In any](opts ...mcproc.Option) *mcproc.Procedure[In, string] {
	return mcproc.NewProcedure(func(_ context.Context, in In) (string, error) { return fmt.Sprint(in), nil }, opts...)
}

// wantOutcomes calls the tool "p" with each key of cases.
func wantOutcomes(t *testing.T, session *mcp.ClientSession, cases map[string]string) {
	t.Helper()
	for arguments, want := range cases {
		if got := outcome(call(t, session, "p", arguments)); got != want {
			t.Errorf("sent %s\ngot  %s\nwant %s", arguments, got, want)
		}
	}
}

func advertisedKey(t *testing.T, session *mcp.ClientSession, key string) string {
	t.Helper()
	return string(schemadoc.Parse([]byte(encode(tools(t, session)[0].InputSchema))).Properties().Get(key))
}

func TestNullReachesAPatchWrapper(t *testing.T) {
	type patch struct {
		Tagged patchField[string] `json:"tagged,omitzero" jsonschema:"type=string,maxLength=3,description=When"`
		Hooked hookedPatch        `json:"hooked,omitzero" jsonschema:"default=7"`
		Bare   patchField[bool]   `json:"bare,omitzero"`
	}
	for _, strict := range []bool{false, true} {
		session := only(t, modern, printing[patch](mcproc.Validation{Strict: &strict}))
		wantJSON(t, advertisedKey(t, session, "tagged"),
			`{"description":"When","anyOf":[{"type":"string","maxLength":3},{"type":"null"}]}`)
		wantJSON(t, advertisedKey(t, session, "hooked"), `{"default":7,"anyOf":[{"type":"integer"},{"type":"null"}]}`)
		wantJSON(t, advertisedKey(t, session, "bare"), `{"anyOf":[{"type":"boolean"},{"type":"null"}]}`)
		wantOutcomes(t, session, map[string]string{
			`{}`: `{absent 7 absent}`,
			`{"tagged":null,"hooked":null,"bare":null}`: `{null null null}`,
			`{"tagged":"a","hooked":1,"bare":true}`:     `{"a" 1 true}`,
			`{"tagged":"long"}`:                         `tagged: must have at most 3 characters, got 4`,
		})
	}
	wantOutcomes(t, only(t, modern, printing[patch]()), map[string]string{
		`{"tagged":1,"hooked":"2"}`: `{"1" 2 absent}`,
		`{"hooked":"null"}`:         `{absent null absent}`,
	})
}

type duePatch struct {
	Due patchField[string] `json:"due,omitzero" jsonschema:"type=string"`
}

// extendedPatch has a hook that edits the schema of a wrapper.
type extendedPatch duePatch

func (extendedPatch) JSONSchemaExtend(s *invopop.Schema) { s.Properties.Value("due").Pattern = "^a" }

// aliasedPatch and describedPatch decode themselves.
type (
	aliasedPatch   duePatch
	describedPatch struct{ aliasedPatch }
)

func (p *aliasedPatch) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, (*duePatch)(p)) }
func (aliasedPatch) JSONSchemaAlias() any               { return duePatch{} }
func (describedPatch) JSONSchemaAlias() any             { return nil }

func (describedPatch) JSONSchema() *invopop.Schema {
	s := &invopop.Schema{Type: "object", Properties: invopop.NewProperties()}
	s.Properties.Set("due", &invopop.Schema{OneOf: []*invopop.Schema{{Type: "string"}, {Type: "null"}}})
	return s
}

func TestNullPassesThroughHooksAndConversions(t *testing.T) {
	type label string
	type converted struct {
		Due label `json:"due,omitzero" jsonschema:"type=string"`
	}
	conversion := mcproc.Convert(
		func(label) (patchField[string], error) { return patchField[string]{}, errors.New("never sent") },
		func(p patchField[string]) (label, error) { return label(p.String()), nil })

	for name, p := range map[string]mcproc.Node{
		"extended":  printing[extendedPatch](),
		"aliased":   printing[aliasedPatch](),
		"described": printing[describedPatch](),
		"converted": printing[converted](conversion),
	} {
		t.Run(name, func(t *testing.T) {
			session := only(t, modern, p)
			must(t, fits(tools(t, session)[0].InputSchema, `{"due":null}`))
			wantContains(t, outcome(call(t, session, "p", `{"due":null}`)), "{null}")
			wantContains(t, outcome(call(t, session, "p", `{"due":"a"}`)), `{"a"}`)
		})
	}
}

func TestNullIsAbsenceWhereGoCannotTell(t *testing.T) {
	type in struct {
		Pointer *patchField[int] `json:"pointer" jsonschema:"type=integer"`
		Limit   *int             `json:"limit" jsonschema:"default=5"`
		Text    nullText         `json:"text" jsonschema:"type=string,default=a"`
		Touchy  touchy           `json:"touchy,omitzero" jsonschema:"type=string"`
	}
	session := only(t, modern, mcproc.NewProcedure(func(_ context.Context, in in) (string, error) {
		return fmt.Sprint(in.Pointer == nil, *in.Limit, encode(in.Text)), nil
	}))
	wantJSON(t, advertisedKey(t, session, "touchy"), `{"type":"string"}`)
	wantOutcomes(t, session, map[string]string{`{"pointer":null,"limit":null,"text":null,"touchy":null}`: `true 5"a"`})
}

type nullTree map[string]*nullTree

func TestNullInAListOrMap(t *testing.T) {
	type in struct {
		List   []*int             `json:"list,omitempty" jsonschema:"enum=1,enum=2"`
		Labels map[string]*string `json:"labels,omitempty"`
		Full   []*int             `json:"full,omitempty" validate:"dive,required"`
		Rows   [][]*int           `json:"rows,omitempty"`
		Tree   nullTree           `json:"tree,omitempty"`
		Unique []*int             `json:"unique,omitempty" validate:"unique"`
	}
	session := only(t, modern, echo[in]())
	wantJSON(t, advertisedKey(t, session, "list"),
		`{"type":"array","items":{"anyOf":[{"type":"integer","enum":[1,2]},{"type":"null"}]}}`)
	wantJSON(t, advertisedKey(t, session, "full"), `{"type":"array","items":{"type":"integer"}}`)
	for _, arguments := range []string{
		`{"list":[1,null]}`, `{"labels":{"a":null}}`, `{"rows":[[null]]}`, `{"tree":{"a":{"b":null}}}`, `{"unique":[1,null]}`,
	} {
		must(t, fits(tools(t, session)[0].InputSchema, arguments))
		wantEqual(t, outcome(call(t, session, "p", arguments)), arguments)
	}
	wantOutcomes(t, session, map[string]string{
		`{"list":["2"]}`:  `{"list":[2]}`,
		`{"full":[null]}`: `full[0]: must be an integer, got null`,
	})
	wantOutcomes(t, only(t, modern, echo[[]*int]()), map[string]string{`{"input":[null]}`: `[null]`})
}

func TestNullForARequiredSliceOrMapIsNil(t *testing.T) {
	type in struct {
		List  []int          `json:"list" validate:"unique" jsonschema:"anyof_required=any"`
		Map   map[string]int `json:"map"`
		Bytes []byte         `json:"bytes"`
		Rows  [][]int        `json:"rows"`
	}
	allNil := mcproc.NewProcedure(func(_ context.Context, in in) (bool, error) {
		return in.List == nil && in.Map == nil && in.Bytes == nil && in.Rows[0] == nil, nil
	})
	wantOutcomes(t, only(t, modern, allNil), map[string]string{
		`{"list":null,"map":null,"bytes":null,"rows":[null]}`: "true",
		`{"list":[],"map":null,"bytes":null,"rows":[null]}`:   "false",
	})
	isNil := mcproc.NewProcedure(func(_ context.Context, in []int) (bool, error) { return in == nil, nil })
	wantOutcomes(t, only(t, modern, isNil), map[string]string{`{"input":null}`: "true"})

	wantRefusal := func(p mcproc.Node, want string) {
		t.Helper()
		wantContains(t, outcome(call(t, only(t, modern, p), "p", `{"V":null}`)), want)
	}
	wantRefusal(taking[struct {
		V []int `validate:"required"`
	}](), "V: is required")
	wantRefusal(taking[struct {
		V []int `jsonschema:"minItems=1"`
	}](), "V: must not be empty")
	wantRefusal(taking[struct {
		V *[]int `jsonschema:"required"`
	}](), "got null")
	wantRefusal(taking[struct{ V [2]int }](), "got null")
	wantRefusal(taking[struct{ V []int }](mcproc.Validation{Strict: new(true)}), "got null")
}

func TestNullUnderAHandWrittenSchema(t *testing.T) {
	for property, want := range map[string]string{
		`{"type":["string","null"],"default":"a"}`:                       "{null}",
		`{"oneOf":[{"type":"string"},{"type":"null"}]}`:                  "{null}",
		`{"anyOf":[{"type":"string"},{"type":"array"},{"type":"null"}]}`: "{null}",
		`{"enum":["a",null]}`:                                            "{null}",
		`{"type":"string","nullable":true}`:                              "{null}",
		`{"type":"string","enum":["a"],"nullable":true}`:                 "{null}",
		`{"type":"string"}`:                                              "{absent}",
		`{"anyOf":[{"type":"string"},{"type":"array"}]}`:                 "{absent}",
	} {
		schema := mcproc.Schema{Input: json.RawMessage(`{"properties":{"due":` + property + `}}`)}
		if got := outcome(call(t, only(t, modern, printing[duePatch](schema)), "p", `{"due":null}`)); got != want {
			t.Errorf("%s: got %s, want %s", property, got, want)
		}
	}
}

func TestAFormHasNoNull(t *testing.T) {
	var shown any
	asking := mcproc.NewProcedure(func(ctx context.Context, _ none) (string, error) {
		answer, err := mcproc.Ask[duePatch](ctx, "due", "When?")
		return answer.Due.String(), err
	})
	session := dial(t, modern, register(t, newServer(nil), mcproc.Router{"p": asking}, nil), &mcp.ClientOptions{
		ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			shown = request.Params.RequestedSchema
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"due": "now"}}, nil
		},
	})
	wantEqual(t, outcome(call(t, session, "p", `{}`)), `"now"`)
	wantJSON(t, shown, `{"type":"object","properties":{"due":{"type":"string"}}}`)
}

func TestATypeThatCanBeNullIsOptional(t *testing.T) {
	type in struct {
		Converted sql.NullString   `json:"converted"`
		Text      nullText         `json:"text"`
		Ruled     nullText         `json:"ruled" validate:"required"`
		Tagged    sql.NullString   `json:"tagged" jsonschema:"required"`
		Plain     sql.NullInt64    `json:"plain"`
		Time      time.Time        `json:"time"`
		List      []sql.NullString `json:"list,omitempty"`
	}
	conversions := 0
	conversion := mcproc.Convert(
		func(sql.NullString) (*string, error) { return nil, errors.New("never sent") },
		func(text *string) (sql.NullString, error) {
			conversions++
			return sql.NullString{Valid: text != nil}, nil
		})
	session := only(t, modern, taking[in](conversion))
	required := schemadoc.Parse([]byte(encode(tools(t, session)[0].InputSchema))).Required()
	wantEqual(t, fmt.Sprint(required), "[ruled tagged plain time]")
	wantEqual(t, conversions, 0)

	const rest = `"ruled":"a","tagged":"a","plain":{"Int64":1,"Valid":true},"time":"2027-03-01"`
	wantOutcomes(t, session, map[string]string{`{"converted":null,"list":[null],` + rest + `}`: "ran"})
	wantEqual(t, conversions, 2) // for tagged, and for the item
}
