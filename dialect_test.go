package mcproc_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc"
)

// dialectTool serves a procedure, and returns its input schema, what Load logged,
// and a way to call it.
func dialectTool(t *testing.T, p mcproc.Node) (schema, logged string, send func(arguments string) string) {
	t.Helper()
	var log logs
	described := mcproc.Group(mcproc.Router{"p": p}, mcproc.Meta{Description: "A tool"})
	session := serve(t, modern, described, &mcproc.RegistrarOptions{Logger: log.logger()})
	send = func(arguments string) string { return outcome(call(t, session, "p", arguments)) }
	schema = encode(tools(t, session)[0].InputSchema)
	return schema, log.String(), send
}

func dialectLoadError(p mcproc.Node) error {
	return newRegistrar(mcproc.Router{"p": p}, nil).Register(newServer(nil), context.Background())
}

func TestGinNamesDefaultsAndRules(t *testing.T) {
	type in struct {
		ID     int      `uri:"id" binding:"required,gt=0"`
		Page   int      `form:",default=1"`
		Tags   []string `form:"tags[],default=a;b"`
		Sizes  []int    `form:"sizes,default=1|2" collection_format:"pipes"`
		Exact  bool     `form:"exact,default=1"`
		Name   string   `json:"name" form:"n" binding:"omitempty,min=2" validate:"omitempty,max=3"`
		Again  string   `form:"again" binding:"omitempty,nefield=Token"`
		Token  string   `form:"token"`
		Admin  bool     `form:"-"`
		Secret string   `json:"-" form:"secret" binding:"required"`
	}
	schema, logged, send := dialectTool(t, echo[in](mcproc.DialectGin))
	wantEqual(t, logged, "")
	wantContains(t, schema, `"required":["id"]`, `"maxLength":3,"minLength":2`, `"default":["a","b"]`, "token.")
	wantJSON(t, send(`{"id":7}`),
		`{"ID":7,"Page":1,"Tags":["a","b"],"Sizes":[1,2],"Exact":true,"name":"","Again":"","Token":"","Admin":false}`)
	wantContains(t, send(`{"id":7,"again":"x","token":"x"}`), "again: ", " token")
	wantContains(t, send(`{"id":7,"Admin":true}`), "Admin: ")
	wantContains(t, send(`{"id":7,"secret":"x"}`), "secret: ")
}

func TestGinReachesWhatGinDoes(t *testing.T) {
	type item struct {
		A string `json:"a" binding:"required"`
		B string `json:"b" validate:"max=1"`
	}
	type extra struct {
		Note string `json:"note"`
	}
	type in struct {
		Skipped item   `json:"skipped" binding:"-"`
		Undived []item `json:"undived"`
		Dived   []item `json:"dived" binding:"dive"`
		Extra   extra  `json:"extra" binding:"required"`
		Mail    string `json:"mail" binding:"omitempty,email" validate:"omitempty,email"`
	}
	_, _, send := dialectTool(t, taking[in](mcproc.DialectGin))
	wantEqual(t, send(`{"skipped":{},"undived":[{}]}`), "ran")
	wantContains(t, send(`{"dived":[{}]}`), "dived[0].a: is required")
	wantContains(t, send(`{"skipped":{"b":"xx"}}`), "skipped.b: ")
	wantEqual(t, strings.Count(send(`{"mail":"x"}`), "mail: "), 1)
}

func TestGinUsesTheServicesValidatorForItsOwnTag(t *testing.T) {
	type in struct {
		Even  int `json:"even" binding:"even"`
		Small int `json:"small" validate:"max=3"`
	}
	gins := validator.New()
	gins.SetTagName("binding")
	must(t, gins.RegisterValidation("even", func(f validator.FieldLevel) bool { return f.Field().Int()%2 == 0 }))

	_, _, send := dialectTool(t, taking[in](mcproc.DialectGin, mcproc.Validation{Validator: gins}))
	wantEqual(t, send(`{"even":2}`), "ran")
	wantContains(t, send(`{"even":1}`), "even: ")
	wantContains(t, send(`{"small":4}`), "small: ")

	_, logged, _ := dialectTool(t, taking[in](mcproc.Validation{Validator: gins}))
	wantEqual(t, logged, "")
	wantContains(t, dialectLoadError(taking[in](mcproc.DialectGin)), `"even"`, "binding tag")
}

func TestGinTimeFormats(t *testing.T) {
	type in struct {
		Day   time.Time  `form:"day" time_format:"2006-01-02" time_utc:"1" binding:"required"`
		Until *time.Time `form:"until" time_format:"unixMilli"`
		At    time.Time  `json:"at" time_format:"2006-01-02"`
	}
	p := mcproc.NewProcedure(func(_ context.Context, in in) ([]int64, error) {
		return []int64{in.Day.Unix(), in.Until.Unix()}, nil
	}, mcproc.DialectGin)
	schema, _, send := dialectTool(t, p)
	wantContains(t, schema, `"format":"date"`, `"format":"date-time"`, "Unix time in milliseconds", `"required":["day"]`)
	wantContains(t, send(`{"day":"1970-01-02","until":5000}`), "[86400,5]")
	wantContains(t, send(`{"day":"1970-01-02T00:00:00Z","until":5000}`), "[86400,5]")
	wantContains(t, send(`{"day":"tomorrow"}`), "day: ")
}

func TestDialectNamesThatClash(t *testing.T) {
	type base struct {
		Role string `form:"role"`
	}
	type in struct {
		base
		Role   string `jsonschema:"-"`
		PathID int    `uri:"id"`
		ID     int    `json:"id"`
	}
	schema, logged, send := dialectTool(t, echo[in](mcproc.DialectGin))
	wantContains(t, logged, "PathID", "another field has the key")
	wantJSON(t, send(`{"id":1,"PathID":2}`), `{"PathID":2,"id":1}`)
	wantEqual(t, strings.Contains(strings.ToLower(schema), "role"), false)
}

func TestDialectNamesServeAClient(t *testing.T) {
	type in struct {
		PerPage int `url:"per_page,omitempty"`
	}
	endpoints, err := mcproc.Endpoints(t.Context(), mcproc.Router{"p": echo[in](mcproc.DialectQuery)})
	must(t, err)
	sent, err := endpoints[0].MarshalInput(in{PerPage: 5})
	must(t, err)
	wantJSON(t, string(sent), `{"per_page":5}`)
}

func TestQueryDialect(t *testing.T) {
	type in struct {
		Page  int    `url:"page,omitempty"`
		ID    string `param:"id"`
		Name  string `schema:"name,required"`
		Sizes []int  `schema:"sizes,default:1|2"`
		Skip  string `url:"-"`
		Body  string `json:"body" query:"b"`
	}
	schema, logged, send := dialectTool(t, echo[in](mcproc.DialectQuery))
	wantEqual(t, logged, "")
	wantContains(t, schema, `"required":["name","body"]`)
	wantJSON(t, send(`{"name":"n","body":"b","page":2,"id":"x"}`),
		`{"Page":2,"ID":"x","Name":"n","Sizes":[1,2],"Skip":"","body":"b"}`)
}

func TestOptionalByDefault(t *testing.T) {
	type in struct {
		A string `json:"a"`
		B string `json:"b" validate:"required"`
		C string `json:"c" jsonschema:"required"`
	}
	on := mcproc.Validation{OptionalByDefault: new(true)}
	off := mcproc.Validation{OptionalByDefault: new(false)}
	for _, test := range []struct {
		options mcproc.Options
		want    string
	}{
		{mcproc.Options{on}, `["b","c"]`},
		{mcproc.Options{mcproc.DialectSwag}, `["b","c"]`},
		{mcproc.Options{off, mcproc.DialectGin}, `["a","b","c"]`},
		{mcproc.Options{mcproc.DialectHuma}, `["a","b","c"]`},
	} {
		schema, _, _ := dialectTool(t, taking[in](test.options))
		wantContains(t, schema, `"required":`+test.want)
	}
}

type wrappedNull struct{ sql.NullInt64 }

func TestSQLDialect(t *testing.T) {
	type row struct {
		Bio     sql.NullString    `json:"bio" validate:"omitempty,min=2"`
		At      sql.NullTime      `json:"at"`
		Any     sql.Null[[]int]   `json:"any"`
		List    []sql.NullFloat64 `json:"list,omitempty"`
		Pointer *sql.NullBool     `json:"pointer"`
		Wrapped wrappedNull       `json:"wrapped"`
	}
	p := echo[row](mcproc.DialectSQL, mcproc.Validation{Output: new(true)})
	schema, logged, send := dialectTool(t, p)
	wantEqual(t, logged, "")
	wantEqual(t, strings.Contains(schema, "required"), false)
	wantJSON(t, send(`{"bio":null}`), `{"bio":null,"at":null,"any":null,"pointer":null,"wrapped":null}`)
	full := `{"bio":"hi","at":"2020-01-02T03:04:05Z","any":[1],"list":[0,null],"pointer":false,"wrapped":0}`
	wantJSON(t, send(full), full)
	wantContains(t, send(`{"bio":"x"}`), "bio: ", "at least 2")

	_, _, send = dialectTool(t, returning(map[string]any{"n": sql.NullInt32{Int32: 3, Valid: true}}, mcproc.DialectSQL))
	wantJSON(t, send(`{}`), `{"n":3}`)

	own := mcproc.Convert(
		func(sql.NullString) (string, error) { return "mine", nil },
		func(string) (sql.NullString, error) { return sql.NullString{}, nil })
	_, _, send = dialectTool(t, returning(map[string]sql.NullString{"s": {}}, own, mcproc.DialectSQL))
	wantJSON(t, send(`{}`), `{"s":"mine"}`)
}

func TestSQLDialectRequiresByRule(t *testing.T) {
	type in struct {
		Name sql.NullString `json:"name" binding:"required,max=2"`
	}
	schema, _, send := dialectTool(t, taking[in](mcproc.DialectSQL, mcproc.DialectGin))
	wantContains(t, schema, `"required":["name"]`)
	wantEqual(t, send(`{"name":"ab"}`), "ran")
	wantContains(t, send(`{"name":"abc"}`), "name: ", "at most 2")
}

func TestSwagDialect(t *testing.T) {
	type in struct {
		Kind   string          `json:"kind" enums:"a,b" default:"a" example:"b"`
		Sizes  []int           `json:"sizes" minimum:"1" example:"1,2"`
		Note   string          `json:"note" validate:"optional,min=2"`
		Raw    json.RawMessage `json:"raw,omitempty" swaggertype:"array,integer"`
		Secret string          `json:"secret" swaggerignore:"true"`
	}
	schema, logged, send := dialectTool(t, echo[in](mcproc.DialectSwag))
	wantEqual(t, logged, "")
	wantContains(t, schema, `"enum":["a","b"]`, `"examples":[[1,2]]`, `{"items":{"type":"integer"},"type":"array"}`)
	wantJSON(t, send(`{}`), `{"kind":"a","sizes":[],"note":""}`)
	wantContains(t, send(`{"kind":"c","sizes":[0],"note":"x","secret":""}`), "kind: ", "sizes[0]: ", "note: ", "secret: ")
}

func TestHumaDialect(t *testing.T) {
	type body struct {
		ID       int      `json:"id" readOnly:"true"`
		Mail     string   `json:"mail" format:"email" doc:"Where to write"`
		Password string   `json:"password" writeOnly:"true" required:"false"`
		Tags     []string `json:"tags,omitempty" enum:"a,b" maxItems:"2" default:"a, b"`
		Internal string   `json:"internal" hidden:"true"`
	}
	type in struct {
		Org   string `path:"org"`
		Limit int    `query:"limit" maximum:"9"`
		Auth  string `header:"Authorization"`
		Body  body
	}
	p := mcproc.NewProcedure(func(_ context.Context, in in) (body, error) { return in.Body, nil }, mcproc.DialectHuma)
	schema, logged, send := dialectTool(t, p)
	wantEqual(t, logged, "")
	wantContains(t, schema, `"required":["org","Body"]`, `"required":["mail"]`)
	wantJSON(t, send(`{"org":"o","Body":{"id":4,"mail":"a@b","password":"p"}}`), `{"id":0,"mail":"a@b","tags":["a","b"]}`)
	wantContains(t, send(`{"org":"o","Body":{"mail":"nobody"}}`), "Body.mail: must be an email address")
	wantContains(t, send(`{"org":"o","limit":10,"Auth":"x","Body":{"mail":""}}`), "limit: ", "Auth: ", "Body.mail: ")
	wantContains(t, encode(tools(t, only(t, modern, p))[0].OutputSchema), "Where to write")
}

func TestTheLaterDialectAndThenTheOwnTagWin(t *testing.T) {
	type in struct {
		A string `form:"f" query:"q" enums:"x,y" enum:"z"`
		B []int  `json:"b" enum:"1,2" default:"[1]" doc:"Theirs" jsonschema:"enum=3,default=3,description=Ours"`
	}
	schema, _, _ := dialectTool(t, taking[in](mcproc.DialectGin, mcproc.DialectSwag, mcproc.DialectHuma))
	wantContains(t, schema, `"q":{"enum":["z"]`, `"default":[3]`, `"enum":[3]`, `"description":"Ours"`)
	schema, _, _ = dialectTool(t, taking[in](mcproc.DialectHuma, mcproc.DialectSwag, mcproc.DialectGin))
	wantContains(t, schema, `"f":{"enum":["x","y"]`)
}

func TestFaultsInForeignTagsAreWarnings(t *testing.T) {
	type in struct {
		A int       `json:"a" minLength:"2"`
		B int       `json:"b" default:"0" minimum:"1"`
		C string    `form:"c,default=x" binding:"omitempty,email"`
		D int       `json:"d" default:"many" example:"few" multipleOf:"0"`
		E time.Time `json:"e" format:"date" swaggertype:"integer"`
		F int8      `json:"f" default:"300"`
		G time.Time `form:"g" time_format:"15:04" time_location:"Nowhere/Land"`
		H string    `json:"h" enums:"a" validate:"omitempty,oneof=b"`
	}
	_, logged, send := dialectTool(t, taking[in](mcproc.DialectSwag, mcproc.DialectGin))
	wantContains(t, logged, "minLength=2", "default 0", `default \"x`, "default=many", "example=few", "multipleOf=0",
		"format=date", "swaggertype=integer", "default 300", "Nowhere/Land", "its enum is ignored")
	wantEqual(t, send(`{"h":"b"}`), "ran")
}

func TestUnknownDialectFailsTheLoad(t *testing.T) {
	wantContains(t, dialectLoadError(taking[none](mcproc.TagDialect("fiber"))), `"fiber"`, "DialectGin")
}

func TestLoadWarnsOfUnreadTags(t *testing.T) {
	type unread struct {
		A string `json:"a" binding:"required"`
		B string `url:"b"`
		C string `json:"c" default:"x"`
	}
	_, logged, _ := dialectTool(t, taking[unread]())
	wantContains(t, logged, "its binding tag is not read; add the option DialectGin", "DialectQuery", "DialectSwag or DialectHuma")
	_, logged, _ = dialectTool(t, taking[unread](mcproc.DialectGin, mcproc.DialectQuery, mcproc.DialectHuma))
	wantEqual(t, logged, "")

	type harmless struct {
		A string `json:"a" form:"a" url:"a,omitempty" db:"a"`
		B string `json:"b" binding:"required" validate:"required"`
		C string `json:"c" doc:"Theirs" jsonschema:"Ours"`
		D string `json:"-" binding:"required"`
		E string `form:"E" binding:"-" hidden:"false"`
	}
	_, logged, _ = dialectTool(t, echo[harmless]())
	wantEqual(t, logged, "")
}

func TestOptionalByDefaultSparesParametersAndFields(t *testing.T) {
	type filter struct {
		Name string `form:"name"`
		Role string `form:"role" binding:"required"`
	}
	find := func(_ int, by filter) string { return by.Name + by.Role }
	hidden := mcproc.Fields[filter]{Hide: []string{"Role"}}
	schema, _, send := dialectTool(t, mcproc.NewFunc(find, []string{"id", "by"}, mcproc.DialectGin, hidden))
	wantContains(t, schema, `"required":["id","by"]`)
	wantEqual(t, send(`{"id":1,"by":{"name":"n"}}`), "n")
	wantContains(t, send(`{"id":1,"by":{"role":"admin"}}`), "by.role: ")
}

func TestFieldsHoldInsideASQLNull(t *testing.T) {
	type user struct {
		Name string `json:"name"`
		Hash string `json:"hash"`
	}
	out := map[string]any{"u": sql.Null[user]{V: user{"ann", secret}, Valid: true}}
	_, _, send := dialectTool(t, returning(out, mcproc.DialectSQL, mcproc.Fields[user]{Hide: []string{"Hash"}}))
	wantJSON(t, send(`{}`), `{"u":{"name":"ann"}}`)
}

func TestRulesOnASQLNullBecomeKeywords(t *testing.T) {
	type author struct {
		Age  sql.NullInt64  `json:"age" validate:"omitempty,max=9"`
		Role sql.NullString `json:"role" validate:"omitempty,oneof=poet critic"`
		Bio  sql.NullString `json:"bio" validate:"required"`
	}
	session := only(t, modern, taking[author](mcproc.DialectSQL))
	wantJSON(t, tools(t, session)[0].InputSchema, `{"type":"object","additionalProperties":false,"required":["bio"],"properties":{
		"age":{"type":"integer","maximum":9},"role":{"type":"string","enum":["poet","critic"]},"bio":{"type":"string"}}}`)
	wantEqual(t, outcome(call(t, session, "p", `{"bio":"","age":null,"role":null}`)), "ran")
	wantEqual(t, outcome(call(t, session, "p", `{"bio":"b","age":10}`)), "age: must be at most 9, got 10")
}

func TestASQLNullIsJudgedAsAPointerIs(t *testing.T) {
	type fields[Text, Number any] struct {
		A Text     `json:"a" validate:"omitempty,min=2"`
		B Text     `json:"b" validate:"omitempty,oneof=x yy"`
		C Number   `json:"c" validate:"omitempty,min=1"`
		D []Number `json:"d,omitempty" validate:"dive,omitempty,min=1"`
		E Text     `json:"e" validate:"omitzero,min=2"`
		F Text     `json:"f" validate:"omitempty,email"`
	}
	nulls := only(t, modern, taking[fields[sql.NullString, sql.NullInt64]](mcproc.DialectSQL))
	pointers := only(t, modern, taking[fields[*string, *int64]]())
	wantJSON(t, tools(t, nulls)[0].InputSchema, encode(tools(t, pointers)[0].InputSchema))
	for _, key := range []string{"a", "b", "c", "d", "e", "f"} {
		for _, value := range []string{`null`, `""`, `"x"`, `"yy"`, `0`, `1`, `[null,1]`, `[0]`} {
			arguments := `{"` + key + `":` + value + `}`
			if got, want := call(t, nulls, "p", arguments), call(t, pointers, "p", arguments); got.IsError != want.IsError {
				t.Errorf("%s: got %s, want %s", arguments, outcome(got), outcome(want))
			}
		}
	}
}
