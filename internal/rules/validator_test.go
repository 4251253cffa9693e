package rules

// These tests fail if the validator changes under validator.go.

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc/internal/issue"
)

func TestTheTagNameIsRead(t *testing.T) {
	v := validator.New()
	v.SetTagName("binding")
	field := reflect.StructField{Tag: `validate:"email" binding:"required"`}
	if set := NewChecker(v).Of(field); !set.Has("required") || set.Has("email") {
		t.Errorf("got the rules %v", set.Rules)
	}
}

func TestAnUnreadableTagNameFailsTheLoad(t *testing.T) {
	for _, changed := range []any{struct{ name string }{}, struct{ tagName []string }{}} {
		c := NewChecker(validator.New())
		c.tagName, c.tagNameErr = readTagName(reflect.ValueOf(changed))
		if got := textOf(errors.Join(c.Vet(reflect.TypeFor[contact]())...)); !strings.Contains(got, "tag name") {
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
		if knows(v, parseRule(text)) != want {
			t.Errorf("knows(%q) is not %v", text, want)
		}
	}
}

func TestValidateFnIsTheServicesCode(t *testing.T) {
	rule := parseRule("validateFn")
	if !knows(stock(), rule) || isBuiltIn(rule) {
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

func TestPanicsOverAnInterfaceAreBadInput(t *testing.T) {
	for _, input := range []any{
		holding[any](true, "min=1"),
		holding([]any{[]any{}}, "unique"),
		holding[any]("text", "dive,required"),
	} {
		if got := check(t, NewChecker(nil), input); !strings.Contains(got, "a type that its rules do not allow") {
			t.Errorf("%v: got %q", input, got)
		}
	}
}

func TestAnyOtherPanicIsTheServersFault(t *testing.T) {
	value := reflect.ValueOf(holding[any](1, "min=abc"))
	err := NewChecker(nil).Plan(shapeOf(t, value.Type(), true)).Check(t.Context(), value)
	if _, isIssue := errors.AsType[issue.List](err); err == nil || isIssue {
		t.Errorf("got %v", err)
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
	if len(failures) != 1 || namespaceIn(reflect.TypeFor[mail](), failures[0]) != want {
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
