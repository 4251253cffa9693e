package mcproc_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/schemadoc"
)

type contact struct {
	Email string `json:"email" validate:"email"`
}

// field returns an input whose one field has the JSON name v.
func field[T any](tag string) reflect.Type {
	if !strings.Contains(tag, `json:"`) {
		tag += ` json:"v"`
	}
	return reflect.StructOf([]reflect.StructField{{Name: "V", Type: reflect.TypeFor[T](), Tag: reflect.StructTag(tag)}})
}

func TestTagsGiveSchemas(t *testing.T) {
	const required, optional = true, false
	for _, test := range []struct {
		in       reflect.Type
		required bool
		schema   string
	}{
		{field[bool](`jsonschema:"description=If true, descend"`), required,
			`{"type":"boolean","description":"If true, descend"}`},
		{field[string](`jsonschema:"the city, in English"`), required,
			`{"type":"string","description":"the city, in English"}`},
		{field[string](`jsonschema:"a,b or c, default=a is usual"`), required,
			`{"type":"string","description":"a,b or c, default=a is usual"}`},
		{field[string](`jsonschema:"description=Like a=1,b=2,maxLength=9"`), required,
			`{"type":"string","description":"Like a=1,b=2","maxLength":9}`},
		{field[string](`jsonschema_description:"One, two" jsonschema:"title=T,example=x"`), required,
			`{"type":"string","title":"T","description":"One, two","examples":["x"]}`},
		{field[string](`jsonschema:"pattern=^[a-z]{1,3}$"`), required, `{"type":"string","pattern":"^[a-z]{1,3}$"}`},
		{field[*string](`jsonschema:"required,The name"`), required, `{"type":"string","description":"The name"}`},
		{field[int](`jsonschema:"minimum=1, maximum=5" validate:"max=9,min=2"`), required,
			`{"type":"integer","minimum":2,"maximum":5}`},
		{field[int](`jsonschema_extras:"maximum=5,x-unit=km"`), required, `{"type":"integer","maximum":5,"x-unit":"km"}`},
		{field[[]int](`jsonschema:"enum=1,enum=2,default=1,minItems=1"`), optional,
			`{"type":"array","items":{"type":"integer","enum":[1,2]},"default":[1],"minItems":1}`},
		{field[any](`jsonschema:"oneof_type=string;integer"`), required,
			`{"oneOf":[{"type":"string"},{"type":"integer"}]}`},
		{field[decimal](`jsonschema:"type=number,minimum=0"`), required, `{"anyOf":[{"type":"number","minimum":0},{"type":"null"}]}`},
		{field[int](`json:"v,omitempty" validate:"min=1"`), required, `{"type":"integer","minimum":1}`},
		{field[int](`json:"v,omitempty" validate:"max=9"`), optional, `{"type":"integer","maximum":9}`},
		{field[int](`validate:"omitempty,min=1,max=100" jsonschema:"default=20"`), optional,
			`{"type":"integer","minimum":1,"maximum":100,"default":20}`},
		{field[*int](`validate:"min=1"`), required, `{"type":"integer","minimum":1}`},
		{field[*int](`validate:"omitnil,gt=0,lt=0x10"`), optional,
			`{"type":"integer","minimum":1,"maximum":15}`},
		{field[contact](`json:"v,omitzero"`), required,
			`{"type":"object","properties":{"email":{"type":"string","format":"email"}},"required":["email"],"additionalProperties":false}`},
		{field[contact](`json:"v,omitzero" validate:"-"`), optional,
			`{"type":"object","properties":{"email":{"type":"string"}},"required":["email"],"additionalProperties":false}`},
		{field[*bool](`validate:"required"`), required, `{"type":"boolean"}`},
		{field[int](`validate:"required"`), required, `{"type":"integer","description":"Must not be 0."}`},
		{field[string](`validate:"oneof='new york' paris"`), required, `{"type":"string","enum":["new york","paris"]}`},
		{field[string](`validate:"required,lt=3"`), required, `{"type":"string","minLength":1,"maxLength":2}`},
		{field[string](`validate:"email|e164" jsonschema:"How to reach them"`), required,
			`{"type":"string","description":"How to reach them. Must be an email address, or be a phone number in E.164 form such as \"+14155550100\"."}`},
		{field[string](`validate:"datetime=2006-01-02"`), required, `{"type":"string","format":"date"}`},
		{field[[]string](`validate:"max=3,unique,dive,min=2"`), required,
			`{"type":"array","maxItems":3,"uniqueItems":true,"items":{"type":"string","minLength":2}}`},
		{field[[]string](`validate:"dive,omitempty,min=2"`), required,
			`{"type":"array","items":{"type":"string","description":"Must have at least 2 characters."}}`},
		{field[map[string]uint8](`validate:"min=1,dive,keys,len=2,endkeys,max=9"`), required,
			`{"type":"object","minProperties":1,"propertyNames":{"type":"string","minLength":2,"maxLength":2},"additionalProperties":{"type":"integer","minimum":0,"maximum":9}}`},
		{field[[]byte](`validate:"max=3"`), required,
			`{"type":"string","contentEncoding":"base64","description":"Must have at most 3 bytes."}`},
		{field[time.Duration](`validate:"min=1s"`), required,
			`{"type":"integer","minimum":1000000000,"description":"In nanoseconds, or a string such as \"30s\"."}`},
		{field[colour](`validate:"oneof=0 2"`), required,
			`{"type":"string","description":"Must be one of \"red\", \"blue\"."}`},
	} {
		t.Run(string(test.in.Field(0).Tag), func(t *testing.T) {
			schema := schemadoc.Parse([]byte(encode(tools(t, only(t, modern, mcproc.EchoOf(test.in, nil)))[0].InputSchema)))
			wantJSON(t, string(schema.Properties().Get("v")), test.schema)
			wantEqual(t, len(schema.Required()) == 1, test.required)
		})
	}
}

func TestOutputSchemasCarryNoRules(t *testing.T) {
	type out struct {
		Email string  `json:"email" validate:"email,min=3" jsonschema:"description=Where to write,enum=a,format=email"`
		Note  *string `json:"note,omitempty" jsonschema:"A note"`
	}
	wantJSON(t, tools(t, only(t, modern, returning(out{})))[0].OutputSchema, `{"type":"object","required":["email"],"properties":{
		"email":{"type":"string","description":"Where to write"},"note":{"anyOf":[{"type":"string"},{"type":"null"}],"description":"A note"}}}`)
}

func TestAHiddenFieldIsNeitherAdvertisedNorTaken(t *testing.T) {
	type in struct {
		Name  string `json:"name"`
		Admin bool   `json:"admin" jsonschema:"-" validate:"required"`
	}
	session := only(t, modern, taking[in]())
	wantJSON(t, tools(t, session)[0].InputSchema,
		`{"type":"object","properties":{"name":{"type":"string"}},"required":["name"],"additionalProperties":false}`)
	wantEqual(t, outcome(call(t, session, "p", `{"name":"ada"}`)), "ran")
	wantContains(t, outcome(call(t, session, "p", `{"name":"ada","admin":true}`)), "admin: unknown key")
}

func TestBadTagsFailTheLoad(t *testing.T) {
	type conditional struct {
		Kind string
		V    *int `json:"v" validate:"required_if=Kind a,min=1"`
	}
	type mismatched struct {
		From string
		V    int `json:"v" validate:"gtfield=From"`
	}
	for want, in := range map[string]reflect.Type{
		`unknown jsonschema keyword "minimun"; did you mean "minimum"?`: field[int](`jsonschema:"minimun=1"`),
		`unknown jsonschema keyword "bogus"`:                            field[int](`jsonschema:"description=A number,bogus=1"`),
		`unknown jsonschema keyword "requird"`:                          field[int](`jsonschema:"requird,minimum=1"`),
		`"minLength=1": it does not apply`:                              field[int](`jsonschema:"minLength=1"`),
		`"minimum=abc": it does not apply`:                              field[int](`jsonschema:"minimum=abc"`),
		`"default=abc": the value is not of type integer`:               field[int](`jsonschema:"default=abc"`),
		`"pattern=(": error parsing regexp`:                             field[string](`jsonschema:"pattern=("`),
		`its default 0 is refused`:                                      field[int](`jsonschema:"default=0" validate:"min=1"`),
		`breaks the validate rule "email"`:                              field[string](`jsonschema:"default=x" validate:"email"`),
		`no value in common`:                                            field[string](`jsonschema:"enum=a" validate:"oneof=b"`),
		`unknown validate rule "requird"`:                               field[int](`validate:"requird"`),
		`unknown validate rule " min=1"`:                                field[int](`validate:"required, min=1"`),
		`unknown validate rule "emial"`:                                 field[[]string](`validate:"dive,url|emial"`),
		`"min=abc" does not apply to int`:                               field[int](`validate:"omitempty,min=abc"`),
		`"oneof=1 2" does not apply to float64`:                         field[float64](`validate:"oneof=1 2"`),
		`"unique" does not apply to [][]int`:                            field[[][]int](`validate:"unique"`),
		`"email" applies to strings`:                                    field[[]string](`validate:"email"`),
		`"dive" does not apply to string`:                               field[string](`validate:"dive,min=1"`),
		`"keys" does not apply to []string`:                             field[[]string](`validate:"dive,keys,min=1,endkeys"`),
		`has no field Nope`:                                             field[int](`validate:"gtfield=Nope"`),
		`compares int with string`:                                      reflect.TypeFor[mismatched](),
		`cannot run on a nil pointer`:                                   reflect.TypeFor[conditional](),
	} {
		for _, wrapped := range []reflect.Type{in, reflect.PointerTo(in), reflect.SliceOf(reflect.PointerTo(in))} {
			outer := reflect.StructOf([]reflect.StructField{{Name: "Outer", Type: wrapped}})
			err := newRegistrar(mcproc.Router{"p": mcproc.EchoOf(outer, nil)}, nil).Load(t.Context())
			wantContains(t, err, `mcproc: p: input field "Outer.v": `, want)
		}
	}
}

func TestConvertAppliesEverywhere(t *testing.T) {
	type job struct {
		Every time.Duration            `json:"every" validate:"min=1s" jsonschema:"default=1m0s"`
		Steps map[time.Duration]string `json:"steps,omitempty"`
		Hook  *url.URL                 `json:"hook"`
	}
	errSlow := mcproc.ErrorType[box[time.Duration]]{Code: "SLOW"}
	session := serve(t, modern, mcproc.Group(mcproc.Router{"a": echo[job](), "b": failing(errSlow.New(box[time.Duration]{time.Hour}), errSlow)},
		mcproc.Convert(func(d time.Duration) (string, error) { return d.String(), nil }, time.ParseDuration),
		mcproc.Convert(func(u *url.URL) (string, error) { return u.String(), nil }, func(s string) (*url.URL, error) {
			if !strings.HasPrefix(s, "https:") {
				return nil, mcproc.NewError(mcproc.CodeBadRequest, "must start with https:")
			}
			return url.Parse(s)
		})), nil)
	listed := tools(t, session)[0]
	wantContains(t, encode(listed.InputSchema), `"every":{"default":"1m0s","description":"Must be at least 1s.","type":"string"}`)
	for arguments, want := range map[string]string{
		`{"every":"90m","steps":{"1s":"a"},"hook":"https://a.example"}`: `{"every":"1h30m0s","steps":{"1s":"a"},"hook":"https://a.example"}`,
		`{"every":""}`:        `{"every":"1m0s","hook":null}`,
		`{"every":"1ms"}`:     `every: must be at least 1s, got 1ms`,
		`{"every":"soon"}`:    `every: is not a valid value, got "soon"; see its description in the schema`,
		`{"hook":"ftp://a/"}`: `hook: must start with https:`,
	} {
		result := call(t, session, "a", arguments)
		wantEqual(t, outcome(result), want)
		if !result.IsError {
			must(t, fits(listed.OutputSchema, text(result)))
		}
	}
	wantJSON(t, text(call(t, session, "b", "")), `{"defined":true,"code":"SLOW","message":"Slow","data":{"v":"1h0m0s"}}`)
}

func TestTheStringOptionAppliesToTheWireType(t *testing.T) {
	type cents int
	type price struct {
		V cents `json:"v,string"`
	}
	p := echo[price](mcproc.Convert(
		func(c cents) (float64, error) { return float64(c) / 100, nil },
		func(f float64) (cents, error) { return cents(f * 100), nil },
	))
	wantEqual(t, outcome(call(t, only(t, modern, p), "p", `{"v":1.5}`)), `{"v":"1.5"}`)
}

func TestHandWrittenSchemasAreKeptAndEnforced(t *testing.T) {
	const schema = `{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object",
		"$defs":{"even":{"$anchor":"even","type":"integer","multipleOf":2}},
		"properties":{"n":{"$ref":"#/$defs/even"},"kind":{"const":"a"},"size":{"anyOf":[{"type":"integer"},{"type":"null"}],"default":3},
			"id":{"oneOf":[{"type":"string","minLength":2},{"type":"boolean"}]},"pair":{"type":"array","prefixItems":[{"type":"string"}],"items":false}},
		"if":{"required":["kind"]},"then":{"required":["n"]},"additionalProperties":false,"x-mine":1}`
	session := only(t, modern, echo[map[string]any](mcproc.Schema{Input: json.RawMessage(schema)}))
	wantJSON(t, tools(t, session)[0].InputSchema, schema)
	for arguments, want := range map[string]string{
		`{"n":"4","size":"5"}`: `{"n":4,"size":5}`,
		`{"size":null}`:        `{"size":null}`,
		`{}`:                   `{"size":3}`,
		`{"n":3}`:              `n: must be a multiple of 2, got 3`,
		`{"kind":"a"}`:         `n: is required`,
		`{"kind":"b","n":2}`:   `kind: must be "a", got "b"`,
		`{"id":"x"}`:           `id: fits none of the alternatives: (must have at least 2 characters, got 1), (must be true or false, got "x")`,
		`{"pair":[1]}`:         `pair[0]: must be a string, got 1`,
	} {
		wantEqual(t, outcome(call(t, session, "p", arguments)), want)
	}
}

func TestBadHandWrittenSchemasFailTheLoad(t *testing.T) {
	for schema, want := range map[string]string{
		`{"type":`:       "not valid JSON",
		`true`:           "must be a JSON object",
		`{"type":"int"}`: "schema is not valid",
		`{"properties":{"v":{"$ref":"file:///nowhere/schema.json"}}}`: "no URLLoader",
		`{"properties":{"V":{}}}`:                                     `call it "v" in the schema`,
	} {
		p := taking[box[int]](mcproc.Schema{Input: json.RawMessage(schema)})
		wantContains(t, newRegistrar(mcproc.Router{"p": p}, nil).Load(t.Context()), want)
	}
}

func TestTheServicesOwnValidator(t *testing.T) {
	type in struct {
		Even  int            `json:"even,omitempty" binding:"even"`
		Owner string         `json:"owner,omitempty" binding:"omitempty,mine"`
		Note  sql.NullString `json:"note,omitzero" binding:"omitempty,max=2"`
		Limit int            `json:"limit,omitempty" binding:"max=5"`
	}
	v := validator.New()
	v.SetTagName("binding")
	v.RegisterTagNameFunc(func(reflect.StructField) string { return "renamed" })
	v.RegisterCustomTypeFunc(func(f reflect.Value) any { return f.Interface().(sql.NullString).String }, sql.NullString{})
	v.RegisterStructValidation(func(s validator.StructLevel) {
		if s.Current().Interface().(in).Limit == 4 {
			s.ReportError(4, "limit", "Limit", "lucky", "")
		}
	}, in{})
	must(t, errors.Join(
		v.RegisterValidation("even", func(f validator.FieldLevel) bool { return f.Field().Int()%2 == 0 }),
		v.RegisterValidationCtx("mine", func(ctx context.Context, f validator.FieldLevel) bool { return f.Field().String() == userOf(ctx) })))
	server := newServer(nil)
	must(t, newRegistrar(mcproc.Router{"p": taking[in](mcproc.Validation{Validator: v})}, nil).Register(server, as("ada")))
	session := dial(t, modern, server, nil)
	wantContains(t, encode(tools(t, session)[0].InputSchema), `Must satisfy the rule \"even\".`, `"maximum":5`)
	for arguments, want := range map[string]string{
		`{"even":2,"owner":"ada"}`:               "ran",
		`{"even":3}`:                             `even: must satisfy the rule "even", got 3`,
		`{"owner":"bob"}`:                        `owner: must satisfy the rule "mine", got "bob"`,
		`{"note":{"String":"abc","Valid":true}}`: `note: must have at most 2 characters, got 3`,
		`{"limit":4}`:                            `limit: must satisfy the rule "lucky", got 4`,
	} {
		wantEqual(t, outcome(call(t, session, "p", arguments)), want)
	}
}

func TestOutputValidation(t *testing.T) {
	small := mcproc.Schema{Output: json.RawMessage(`{"type":"integer","maximum":1}`)}
	on := mcproc.Validation{Output: new(true)}
	off := mcproc.Validation{Output: new(false)}
	for i, test := range []struct {
		p    mcproc.Node
		want string
	}{
		{returning([]contact{{"x"}}), `[{"email":"x"}]`},
		{returning([]contact{{"x"}}, on), "INTERNAL_SERVER_ERROR"},
		{returning(contact{"a@b.example"}, on), `{"email":"a@b.example"}`},
		{returning(1, small), "1"},
		{returning(2, small), "INTERNAL_SERVER_ERROR"},
		{returning(2, small, off), "2"},
	} {
		t.Run(strconv.Itoa(i), func(t *testing.T) { wantEqual(t, outcome(call(t, only(t, modern, test.p), "p", "")), test.want) })
	}
}
