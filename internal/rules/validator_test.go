package rules

// These tests fail if the validator changes under validator.go.

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc/internal/safe"
)

func TestTheTagNameIsRead(t *testing.T) {
	v := validator.New()
	v.SetTagName("binding")
	field := reflect.StructField{Type: reflect.TypeFor[string](), Tag: `validate:"email" binding:"required"`}
	if set := NewChecker(v).declared(nil, field); !set.Has("required") || set.Has("email") {
		t.Errorf("got the rules %v", set.Rules)
	}
}

func TestAnUnreadableTagNameFailsTheLoad(t *testing.T) {
	for _, changed := range []any{&struct{ name string }{}, &struct{ tagName []string }{}} {
		c := NewChecker(validator.New())
		c.tagName, c.tagNameErr = readTagName(reflect.ValueOf(changed).Elem())
		if got := errorsOf(c, reflect.TypeFor[contact]()); !strings.Contains(got, "tag name") {
			t.Errorf("%T: Vet gave %q", changed, got)
		}
	}
}

func TestKnowsParsesARuleWithoutRunningIt(t *testing.T) {
	v := validator.New()
	const evenOnNil = true
	err := v.RegisterValidation("mine", func(validator.FieldLevel) bool { panic("ran") }, evenOnNil)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{"mine": true, "required": true, "min=abc": true, "nope": false} {
		if knows(v, text) != want {
			t.Errorf("knows(%q) is not %v", text, want)
		}
	}
}

func TestValidateFnIsTheServicesCode(t *testing.T) {
	if !knows(stock(), "validateFn") || !NewChecker(nil).isCustom("validateFn") {
		t.Error("validateFn must be known, and not count as built in")
	}
}

func TestTryRunsOneTagOnOneValue(t *testing.T) {
	for _, test := range []struct {
		why           string
		value         any
		tag           string
		fails, panics bool
	}{
		{why: "a struct's own tag counts", value: contact{}, tag: "required", fails: true},
		{why: "its fields do not", value: contact{"bad"}, tag: "required"},
		{why: "the owner's fields are found", value: 0, tag: "eqfield=N"},
		{why: "and they are zero", value: 1, tag: "eqfield=N", fails: true},
		{why: "a misfit panics", value: true, tag: "min=1", panics: true},
	} {
		failed, err := NewChecker(nil).try(reflect.ValueOf(test.value), tagged[int](""), test.tag)
		if failed != test.fails || (err != nil) != test.panics {
			t.Errorf("%s: got %v and %v", test.why, failed, err)
		}
	}
}

func TestPanicsOfBuiltInRulesAreBadInput(t *testing.T) {
	type box struct{ Any any }
	for _, input := range []any{
		holding[any](true, "min=1"),
		holding[any](1.0, "ne=none"),
		holding[any](1.0, "ssn"),
		holding[any](1.0, "required_if=V a"),
		holding[any]([]any{}, "eqfield=V.Name"),
		holding([]any{[]any{}}, "unique"),
		holding([]box{{map[string]any{}}}, "unique"),
		holding[any]("text", "dive,required"),
	} {
		if got := check(t, NewChecker(nil), input); got != "v: "+unfit {
			t.Errorf("%v: got %q", input, got)
		}
	}
}

func TestAPanicOfACustomRuleIsTheServersFault(t *testing.T) {
	v := validator.New()
	if err := v.RegisterValidation("mine", func(f validator.FieldLevel) bool { return f.Field().Int() > 0 }); err != nil {
		t.Fatal(err)
	}
	value := reflect.ValueOf(holding[any]("text", "mine"))
	err := NewChecker(v).Plan(shapeOf(t, value.Type(), true)).Check(t.Context(), value)
	panicked, ok := errors.AsType[*safe.Panic](err)
	if !ok || !strings.Contains(string(panicked.Stack), "reflect.Value.Int") {
		t.Errorf("got %v", err)
	}
}

func TestTheRegistryIsRead(t *testing.T) {
	v := validator.New()
	v.RegisterAlias("small", "max=4")
	v.RegisterCustomTypeFunc(func(reflect.Value) any { return nil }, colour(0))
	v.RegisterStructValidationMapRules(map[string]string{"Email": "small"}, contact{})
	c := NewChecker(v)

	rules := c.Of(shapeOf(t, reflect.TypeFor[contact](), true).Field("email")).Rules
	if len(rules) != 1 || rules[0].Text != "max=4" {
		t.Errorf("got the rules %v", rules)
	}
	if !c.standsIn(reflect.TypeFor[*colour]()) || c.standsIn(reflect.TypeFor[contact]()) {
		t.Error("type functions are misread")
	}
	for name, want := range map[string]bool{"required_if": true, "required": false} {
		if c.resolve(parseRule(name)).runsOnNil != want {
			t.Errorf("%s: runsOnNil is not %v", name, want)
		}
	}
}

func TestOnlyARuleThatWasReplacedIsCustom(t *testing.T) {
	v := validator.New()
	err := errors.Join(
		v.RegisterValidation("max", func(validator.FieldLevel) bool { return true }),
		v.RegisterValidationCtx("email", func(context.Context, validator.FieldLevel) bool { return true }),
	)
	if err != nil {
		t.Fatal(err)
	}
	c := NewChecker(v)
	for key := range c.functions.Seq() {
		name := key.String()
		if want := name == "max" || name == "email" || name == "validateFn"; c.isCustom(name) != want {
			t.Errorf("isCustom(%q) is not %v", name, want)
		}
	}
	// These two have one wrapper, so only what it captures tells them apart.
	lower, _ := c.function("gt")
	upper, _ := c.function("lt")
	if lower.isSameAs(upper) {
		t.Error("gt is taken for lt")
	}
}

func TestAnUnreadableRegistryAdvertisesNothing(t *testing.T) {
	type renamed struct {
		aliases     map[string]string
		rules       map[reflect.Type]map[string]string
		customFuncs map[reflect.Type]validator.CustomTypeFunc
		validations map[string]validator.FuncCtx
	}
	for _, changed := range []any{&struct{}{}, &renamed{nil, nil, nil, nil}} {
		c := NewChecker(validator.New())
		c.registry, c.readable = readRegistry(reflect.ValueOf(changed).Elem())
		field := fieldV(t, tagged[int]("required,min=2"))
		set := c.Of(field)
		if set.Has("min") || !set.Optional() || c.Zero(field) == Fails {
			t.Errorf("%T: got the rules %v", changed, set.Rules)
		}
		if got := check(t, c, holding(1, "required,min=2")); !strings.HasPrefix(got, "v: must") {
			t.Errorf("%T: the check gave %q", changed, got)
		}
	}
}

func TestNamespacesAreInGoNames(t *testing.T) {
	type Base struct {
		To map[colour][]contact `validate:"dive,dive"`
	}
	type mail struct{ Base }
	v := validator.New()
	v.RegisterTagNameFunc(func(reflect.StructField) string { return "renamed" })

	failures, _ := errors.AsType[validator.ValidationErrors](v.Struct(mail{Base{map[colour][]contact{1: {{}}}}}))
	want := "Base.To[" + keyInNamespace(reflect.ValueOf(colour(1))) + "][0].Email"
	if len(failures) != 1 || namespaceIn(reflect.TypeFor[mail](), failures[0].StructNamespace()) != want {
		t.Errorf("got %v, want a failure at %s", failures, want)
	}
}

type wrapped struct{ text string }

func (w wrapped) ValidatorValue() any { return w.text }

func TestAValuerStandsInForItself(t *testing.T) {
	if !NewChecker(nil).standsIn(reflect.TypeFor[wrapped]()) {
		t.Error("a Valuer is not recognised")
	}
	if got := check(t, NewChecker(nil), holding(wrapped{"abc"}, "max=2")); !strings.Contains(got, "got 3") {
		t.Errorf("got %q", got)
	}
}
