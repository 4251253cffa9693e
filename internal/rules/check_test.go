package rules

import (
	"reflect"
	"strings"
	"testing"

	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc/internal/issue"
)

func TestCheckGivesAdviceAtJSONPaths(t *testing.T) {
	type embeds struct{ contact }
	const notEmail = `must be an email address, got "x"`
	for _, test := range []struct {
		input any
		want  string
	}{
		{holding(5, ""), ""},
		{holding(5, "max=9"), ""},
		{holding(5, "max=4"), "v: must be at most 4, got 5"},
		{holding("é", "min=2"), "v: must have at least 2 characters, got 1"},
		{holding("a", "eq=b"), `v: must be exactly "b", got "a"`},
		{holding([]int{1}, "len=2"), "v: must have exactly 2 items, got 1"},
		{holding([]int{1, 1}, "unique"), "v: must not have the same value twice"},
		{holding(colour(1), "oneof=0"), `v: must be one of "red", got "green"`},
		{holding("x", "ip|email"), `v: must be an IP address, or be an email address, got "x"`},
		{holding[*int](nil, "min=1"), "v: is required"},
		{holding[*int](nil, "required_without=S"), "v: is required when s is not given"},
		{holding(map[uint]int{7: 1}, "dive,keys,max=5,endkeys"), "v.7: as a key, must be at most 5"},
		{holding(map[string]int{"a": 1, "a]": 0}, "dive,min=1"), `v["a]"]: must be at least 1, got 0`},
		{holding[any]([]any{"x"}, "dive,email"), "v[0]: " + notEmail},
		{embeds{contact{"x"}}, "email: " + notEmail},

		// A struct is checked once, with or without dive, unless a tag says not to.
		{[]*contact{nil, {"x"}}, "[1].email: " + notEmail},
		{holding([]contact{{"x"}}, "dive"), "v[0].email: " + notEmail},
		{holding(map[int][]contact{3: {{"x"}}}, "dive"), "v.3[0].email: " + notEmail},
		{holding([]contact{{"x"}}, "-"), ""},
		{holding([]contact{{"x"}}, "dive,structonly"), ""},
	} {
		if got := check(t, NewChecker(nil), test.input); got != test.want {
			t.Errorf("%#v: got %q, want %q", test.input, got, test.want)
		}
	}
}

func TestAnAliasIsWordedAsWhatItStandsFor(t *testing.T) {
	v := validator.New()
	v.RegisterAlias("small", "max=4")
	if got := check(t, NewChecker(v), holding(5, "small")); got != "v: must be at most 4, got 5" {
		t.Errorf("got %q", got)
	}
}

func TestOfAFloodTheFirstIssuesAreKept(t *testing.T) {
	flood := map[int]int{}
	for i := range 200 {
		flood[i] = 0
	}
	got := check(t, NewChecker(nil), holding(flood, "dive,required"))
	if strings.Count(got, "must") != issue.Max || !strings.Contains(got, "v.19:") || strings.Contains(got, "v.20:") {
		t.Errorf("got %q", got)
	}
}

func TestDives(t *testing.T) {
	for rules, want := range map[string]bool{"min=1": false, "dive": true} {
		if NewChecker(nil).Plan(shapeOf(t, tagged[[]int](rules), true)).Dives() != want {
			t.Errorf("%s: Dives is not %v", rules, want)
		}
	}
}

type record struct {
	ID     int     `json:"id" jsonschema:"readOnly" validate:"required"`
	Hash   string  `json:"hash" jsonschema:"-" validate:"len=60"`
	Owner  contact `json:"owner" jsonschema:"-"`
	Unseen string  `json:"-" validate:"required"`
	Name   string  `json:"name" validate:"required"`
}

// Audit is exported so that it can be embedded by pointer.
type Audit struct {
	By string `json:"by" validate:"required"`
}

func TestRulesOnWithheldFieldsRefuseNothing(t *testing.T) {
	type embeds struct{ record }
	type hidesEmbedded struct {
		*Audit `jsonschema:"-" validate:"required"`
		Name   string `json:"name" validate:"required"`
	}
	v := validator.New()
	v.RegisterStructValidation(func(s validator.StructLevel) {
		for _, name := range []string{"id", "ID", "hash"} {
			s.ReportError(0, name, name, "mine", "")
		}
	}, record{})

	// The one field that a caller can send is the only one reported.
	for _, test := range []struct {
		input any
		path  string
	}{
		{record{}, "name"},
		{embeds{}, "name"},
		{hidesEmbedded{}, "name"},
		{hidesEmbedded{Audit: &Audit{}}, "name"},
		{holding(&record{}, ""), "v.name"},
		{holding([]record{{}}, ""), "v[0].name"},
		{holding([]record{{}}, "dive"), "v[0].name"},
		{holding(map[string]embeds{"k": {}}, "dive"), "v.k.name"},
	} {
		for _, c := range []*Checker{NewChecker(nil), NewChecker(v)} {
			if got := check(t, c, test.input); got != test.path+": must not be empty" {
				t.Errorf("%T: got %q", test.input, got)
			}
		}
	}
}

func TestRulesOnWriteOnlyFieldsRefuseNoOutput(t *testing.T) {
	type login struct {
		Password string `json:"password" jsonschema:"writeOnly" validate:"required"`
		Name     string `json:"name" validate:"required"`
	}
	for _, output := range []any{holding(login{}, "omitnil"), holding[any](&login{}, "omitnil")} {
		value := reflect.ValueOf(output)
		err := NewChecker(nil).Plan(shapeOf(t, value.Type(), false)).Check(t.Context(), value)
		if got := textOf(err); got != "v.name: must not be empty" {
			t.Errorf("%T: got %q", output, got)
		}
	}
}

type selfDecoding struct {
	Parsed int `json:"-" validate:"required"`
}

func (*selfDecoding) UnmarshalJSON([]byte) error { return nil }

func TestATypeThatDecodesItselfAnswersForEveryField(t *testing.T) {
	if got := check(t, NewChecker(nil), holding(selfDecoding{}, "")); got != "v: must not be 0" {
		t.Errorf("got %q", got)
	}
}
