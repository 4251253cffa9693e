package mcproc_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/schemadoc"
)

// pennies is checked in whole pounds, by a type function.
type pennies int64

// trimmed is checked without its spaces, as a Valuer.
type trimmed string

func (s trimmed) ValidatorValue() any { return strings.TrimSpace(string(s)) }

// nullableText is checked as its text or as nil, by a type function. So the rule on
// its field never runs.
type nullableText struct {
	Text string `json:"text,omitempty" validate:"min=9"`
}

// servicesValidator has something of each kind registered.
func servicesValidator(t *testing.T, opts ...validator.Option) *validator.Validate {
	t.Helper()
	v := validator.New(opts...)
	for alias, tag := range map[string]string{
		"mail": "omitempty,email", "small": "max=3", "sized": "min=2,small", "opt": "omitempty", "optsized": "opt,sized",
		"each": "dive,sized", "host": "ip|fqdn", "least": "gte",
	} {
		v.RegisterAlias(alias, tag)
	}
	v.RegisterCustomTypeFunc(func(f reflect.Value) any { return f.Int() / 100 }, pennies(0))
	v.RegisterCustomTypeFunc(func(f reflect.Value) any {
		if f.IsZero() {
			return nil
		}
		return f.Field(0).String()
	}, nullableText{})

	unlessDraft := func(f validator.FieldLevel) bool {
		return !f.Field().IsZero() || reflect.Indirect(f.Parent()).FieldByName("S").String() == "draft"
	}
	must(t, errors.Join(
		v.RegisterValidation("unless_draft", unlessDraft),
		v.RegisterValidation("even_nil", unlessDraft, true),
		v.RegisterValidation("lte", func(f validator.FieldLevel) bool { return f.Field().Kind() != reflect.Bool }),
	))
	return v
}

// withSiblings returns an input whose field V has the rules, and a key "v" that
// may be left out. Its siblings are the string S and the int N.
func withSiblings(v reflect.Type, rules, moreTags string) reflect.Type {
	return reflect.StructOf([]reflect.StructField{
		{Name: "V", Type: v, Tag: reflect.StructTag(`json:"v,omitempty" validate:"` + rules + `" ` + moreTags)},
		{Name: "S", Type: reflect.TypeFor[string](), Tag: `json:"s,omitempty"`},
		{Name: "N", Type: reflect.TypeFor[int](), Tag: `json:"n,omitempty"`},
	})
}

func ruled[T any](rules string) reflect.Type { return withSiblings(reflect.TypeFor[T](), rules, "") }

func TestASchemaIsNoStricterThanTheValidator(t *testing.T) {
	type answers = map[string]string
	for _, test := range []struct {
		in      reflect.Type
		schema  string
		answers answers
	}{
		{ruled[*string]("mail"), `{"type":"string","format":"email"}`,
			answers{`{}`: `{}`, `{"v":"x"}`: `v: must be an email address, got "x"`}},
		{ruled[int]("optsized"), `{"type":"integer","minimum":2,"maximum":3}`,
			answers{`{"v":0}`: `{}`, `{"v":4}`: `v: must be at most 3, got 4`}},
		{withSiblings(reflect.TypeFor[int](), "optsized", `jsonschema:"default=2"`),
			`{"type":"integer","maximum":3,"default":2,"description":"Must be at least 2."}`,
			answers{`{}`: `{"v":2}`, `{"v":0}`: `{}`, `{"v":1}`: `v: must be at least 2, got 1`}},
		{ruled[[]int]("each"), `{"type":"array","items":{"type":"integer","minimum":2,"maximum":3}}`, nil},
		{ruled[string]("unless_draft"), `{"type":"string","description":"Must satisfy the rule \"unless_draft\"."}`,
			answers{`{"s":"draft"}`: `{"s":"draft"}`, `{}`: `v: must satisfy the rule "unless_draft", got ""`}},
		{ruled[*int]("even_nil"), `{"type":"integer","description":"Must satisfy the rule \"even_nil\"."}`,
			answers{`{"s":"draft"}`: `{"s":"draft"}`, `{}`: `v: is required`}},
		{ruled[int]("lte=1"), `{"type":"integer","description":"Must satisfy the rule \"lte=1\"."}`,
			answers{`{"v":5}`: `{"v":5}`}},
		{ruled[pennies]("max=100"), `{"type":"integer","description":"Must satisfy the rule \"max=100\"."}`,
			answers{`{"v":500}`: `{"v":500}`, `{"v":50000}`: `v: must be at most 100`}},
		{ruled[[]pennies]("max=1,dive,max=1"),
			`{"type":"array","maxItems":1,"items":{"type":"integer","description":"Must satisfy the rule \"max=1\"."}}`,
			answers{`{"v":[150]}`: `{"v":[150]}`}},
		{ruled[trimmed]("max=1"), `{"type":"string","description":"Must satisfy the rule \"max=1\"."}`,
			answers{`{"v":" a "}`: `{"v":" a "}`}},
		{ruled[[]nullableText](""),
			`{"type":"array","items":{"type":"object","properties":{"text":{"type":"string"}},"additionalProperties":false}}`,
			answers{`{"v":[{"text":"a"}]}`: `{"v":[{"text":"a"}]}`}},
		{ruled[[]int]("omitzero,min=2"),
			`{"type":"array","items":{"type":"integer"},"description":"Must have at least 2 items."}`,
			answers{`{"v":[]}`: `{}`, `{"v":[1]}`: `v: must have at least 2 items, got 1`}},
		{ruled[string]("unique=S"), `{"type":"string","description":"Must differ from s."}`,
			answers{`{"s":"a"}`: `{"s":"a"}`, `{"v":"a","s":"a"}`: `v: must differ from s`}},
		{ruled[any]("omitempty,ne=none"), `{"description":"Must be other than none."}`, answers{
			`{"v":"a"}`: `{"v":"a"}`,
			`{"v":1}`:   `v: holds a value of a type that its rules do not allow; see the descriptions in the schema`,
		}},
	} {
		t.Run(string(test.in.Field(0).Tag), func(t *testing.T) {
			session := only(t, modern, mcproc.EchoOf(test.in, nil, mcproc.Validation{Validator: servicesValidator(t)}))
			schema := schemadoc.Parse([]byte(encode(tools(t, session)[0].InputSchema)))
			wantJSON(t, string(schema.Properties().Get("v")), test.schema)
			wantEqual(t, len(schema.Required()), 0)
			for arguments, want := range test.answers {
				wantEqual(t, outcome(call(t, session, "p", arguments)), want)
			}
		})
	}
}

func TestAnEmptyMemberOfAnOptionalKeyIsTakenButNotAdvertised(t *testing.T) {
	type in struct {
		Plain   string  `json:"plain,omitempty" validate:"oneof='' asc desc"`
		Pointer *string `json:"pointer" validate:"omitnil,oneof=asc ''"`
		Preset  string  `json:"preset" validate:"oneof='' asc" jsonschema:"default=asc"`
		Needed  string  `json:"needed" validate:"oneof='' asc"`
	}
	for _, strict := range []bool{false, true} {
		session := only(t, modern, echo[in](mcproc.Validation{Strict: &strict}))
		wantJSON(t, tools(t, session)[0].InputSchema, `{"type":"object","required":["needed"],"additionalProperties":false,
			"properties":{"plain":{"type":"string","enum":["asc","desc"]},"pointer":{"type":"string","enum":["asc"]},
			"preset":{"type":"string","enum":["asc"],"default":"asc"},"needed":{"type":"string","enum":["","asc"]}}}`)
		got := outcome(call(t, session, "p", `{"plain":"","pointer":"","preset":"","needed":""}`))
		wantEqual(t, got, `{"pointer":"","preset":"","needed":""}`)
	}
}

func TestAZeroStructUnderOmitemptyIsNotChecked(t *testing.T) {
	type place struct {
		ID    int       `json:"id" jsonschema:"readOnly"`
		City  string    `json:"city" validate:"required"`
		Floor *int      `json:"floor"`
		Since time.Time `json:"since,omitzero"`
		Owner contact   `json:"owner"`
	}
	session := only(t, modern, mcproc.EchoOf(ruled[place]("omitempty"), nil))
	zero := encode(place{})
	for sent, want := range map[string]string{
		zero:                                    `{"v":` + zero + `,"n":1}`,
		`{}`:                                    `{"v":` + zero + `,"n":1}`,
		` { "since" : "0001-01-01T00:00:00Z" }`: `{"v":` + zero + `,"n":1}`,
		`{"city":"","floor":0,"owner":{"email":""}}`:         "v.city: must not be empty",
		`{"city":"a","owner":{"email":""}}`:                  `v.owner.email: must be an email address, got ""`,
		`{"city":"a","owner":{"email":"a@b.example"},"x":0}`: "v.x: unknown key",
	} {
		wantContains(t, outcome(call(t, session, "p", `{"v":`+sent+`,"n":1}`)), want)
	}
	checked := only(t, modern, mcproc.EchoOf(ruled[place]("omitnil"), nil))
	wantContains(t, outcome(call(t, checked, "p", `{"v":`+zero+`}`)), "v.city: must")
}

func TestMapRulesReplaceTags(t *testing.T) {
	type Page struct {
		Size int `json:"size,omitempty" validate:"min=5"`
	}
	type query struct {
		Page
		Name *string `json:"name" validate:"required,max=1"`
		Age  int     `json:"age,omitempty"`
	}
	v := validator.New()
	v.RegisterStructValidationMapRules(map[string]string{"Page": "-", "Name": "omitempty,max=3", "Age": "gt=17"}, query{})
	session := only(t, modern, taking[query](mcproc.Validation{Validator: v}))
	wantJSON(t, tools(t, session)[0].InputSchema, `{"type":"object","required":["age"],"additionalProperties":false,
		"properties":{"size":{"type":"integer"},"name":{"type":"string","maxLength":3},"age":{"type":"integer","minimum":18}}}`)
	wantEqual(t, outcome(call(t, session, "p", `{"age":18,"name":"ada","size":1}`)), "ran")
}

func TestARuleForStringsOnAnotherTypeIsWarnedOf(t *testing.T) {
	var log logs
	p := mcproc.EchoOf(ruled[netip.Addr]("omitempty,ipv4"), nil)
	session := serve(t, modern, mcproc.Router{"p": p}, &mcproc.RegistrarOptions{Logger: log.logger()})
	if schema := encode(tools(t, session)[0].InputSchema); strings.Contains(schema, "IPv4 address") {
		t.Errorf("no address passes, yet the schema is %s", schema)
	}
	wantContains(t, log.String(), "applies to strings, not to netip.Addr")
	wantContains(t, outcome(call(t, session, "p", `{"v":"192.0.2.1"}`)), `v: must satisfy the rule "ipv4"`)
}

func TestARuleThatReadsAWithheldFieldIsExcused(t *testing.T) {
	type line struct {
		ID  int    `json:"id" jsonschema:"readOnly"`
		SKU string `json:"sku" validate:"alpha"`
	}
	type Party struct {
		Account string `json:"-"`
		Payer   string `json:"payer,omitempty" validate:"eqfield=Account,omitempty,email"`
	}
	type order struct {
		Party
		ID     int      `json:"id" jsonschema:"readOnly"`
		Role   string   `json:"-"`
		Anyone any      `json:"-" validate:"required_if=Note x"`
		First  line     `json:"-"`
		Parent *int     `json:"parent" validate:"eqfield=ID"`
		Main   *line    `json:"main" validate:"omitempty,nefield=First"`
		Lines  []line   `json:"lines,omitempty" validate:"unique=ID,dive"`
		Refs   []string `json:"refs,omitempty" validate:"dive,eqfield=First.SKU|ip,alpha"`
		Free   bool     `json:"free,omitempty" validate:"excluded_unless=Role admin"`
		Note   any      `json:"note,omitempty"`
	}
	session := only(t, modern, taking[order]())
	schema := encode(tools(t, session)[0].InputSchema)
	for _, word := range []string{"Account", "Role", "admin", "First", "same id", "equal"} {
		if strings.Contains(schema, word) {
			t.Errorf("%q is in %s", word, schema)
		}
	}
	for arguments, want := range map[string]string{
		`{}`: "ran",
		`{"parent":7,"payer":"a@b.example","refs":["a"],"main":{"sku":"a"}}`: "ran",
		`{"lines":[{"id":1,"sku":"a"},{"id":2,"sku":"b"}]}`:                  "ran",
		`{"note":1}`: "ran", // the rule on Anyone panics at a number

		// The rules after an excused one still hold, and so does a condition.
		`{"payer":"x"}`:                       `payer: must be an email address, got "x"`,
		`{"lines":[{"sku":"a"},{"sku":"1"}]}`: `lines[1].sku: must be ASCII letters only, got "1"`,
		`{"refs":["a","1"]}`:                  `refs[1]: must be ASCII letters only, got "1"`,
		`{"main":{"sku":"1"}}`:                `main.sku: must be ASCII letters only, got "1"`,
		`{"free":true}`:                       `free: must be left out`,
	} {
		wantEqual(t, outcome(call(t, session, "p", arguments)), want)
	}

	routed := only(t, modern, taking[order](mcproc.Meta{Path: "/orders/{id}"}))
	wantEqual(t, outcome(call(t, routed, "p", `{"id":1,"parent":7}`)), "parent: must equal id, got 7")
}

// lookedUp decodes itself from a name, and fills in what the service knows of it.
type lookedUp struct {
	Token  string            `json:"-" validate:"omitempty,len=2"`
	Hash   string            `json:"hash" jsonschema:"-" validate:"omitempty,email"`
	Mail   string            `json:"mail" validate:"omitempty,email"`
	Grants map[string]string `json:"grants" jsonschema:"-" validate:"dive,email"`
}

func lookUp(name string) (lookedUp, error) {
	return map[string]lookedUp{
		"token": {Token: secret}, "hash": {Hash: secret}, "mail": {Mail: secret},
		"grants": {Grants: map[string]string{secret: secret + "!"}},
	}[name], nil
}

func (l *lookedUp) UnmarshalJSON(data []byte) (err error) {
	*l, err = lookUp(strings.Trim(string(data), `"`))
	return err
}

func TestAdviceQuotesOnlyWhatTheCallerSent(t *testing.T) {
	type member lookedUp
	type address string
	type in struct {
		Decoded   *lookedUp `json:"decoded"`
		Converted *member   `json:"converted"`
		Address   address   `json:"address,omitempty" validate:"omitempty,email"`
		Reported  string    `json:"reported,omitempty"`
	}
	v := validator.New()
	v.RegisterStructValidation(func(s validator.StructLevel) {
		if name := s.Current().Interface().(in).Reported; name != "" {
			s.ReportError(secret, name, name, "taken", "")
		}
	}, in{})
	session := only(t, modern, taking[in](
		mcproc.Validation{Validator: v},
		mcproc.Convert(func(member) (string, error) { return "", nil }, func(name string) (member, error) {
			found, err := lookUp(name)
			return member(found), err
		}),
		mcproc.Convert(func(address) (int, error) { return 0, nil }, func(int) (address, error) { return secret, nil }),
	))
	for arguments, want := range map[string]string{
		`{"decoded":"token"}`:     "decoded: must have exactly 2 characters",
		`{"decoded":"hash"}`:      "decoded: must be an email address",
		`{"decoded":"mail"}`:      "decoded.mail: must be an email address",
		`{"decoded":"grants"}`:    "decoded: must be an email address",
		`{"converted":"token"}`:   "converted: must have exactly 2 characters",
		`{"converted":"mail"}`:    "converted: must be an email address",
		`{"converted":"grants"}`:  "converted: must be an email address",
		`{"address":1}`:           "address: must be an email address",
		`{"reported":"Reported"}`: `reported: must satisfy the rule "taken", got "Reported"`,
		`{"reported":"Nowhere"}`:  `the input must satisfy the rule "taken"`,
	} {
		wantEqual(t, outcome(call(t, session, "p", arguments)), want)
	}
}

func TestAHiddenFieldThatAConversionLeavesEmptyRefusesNothing(t *testing.T) {
	type account struct {
		Name string `json:"name" validate:"alpha"`
		Hash string `json:"-" validate:"required"`
	}
	type public struct {
		Name string `json:"name"`
	}
	session := only(t, modern, taking[account](mcproc.Convert(
		func(a account) (public, error) { return public{a.Name}, nil },
		func(p public) (account, error) { return account{Name: p.Name}, nil },
	)))
	wantEqual(t, outcome(call(t, session, "p", `{"name":"ada"}`)), "ran")
	wantEqual(t, outcome(call(t, session, "p", `{"name":"1"}`)), "name: must be ASCII letters only")
}

// invokeWith calls an endpoint with JSON, and discards its output.
func invokeWith(ctx context.Context, e *mcproc.Endpoint, input string) error {
	discard := func(context.Context, any) error { return nil }
	return e.Invoke(ctx, mcproc.Call{Input: json.RawMessage(input), Send: discard})
}
