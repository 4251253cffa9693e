package rules

import (
	"reflect"
	"testing"
)

func TestZero(t *testing.T) {
	for goType, want := range map[reflect.Type]Verdict{
		tagged[int]("max=9"):                          Passes,
		tagged[int]("min=1"):                          Fails,
		tagged[int]("omitempty,min=1"):                Skipped,
		tagged[int]("omitnil,min=1"):                  Fails,
		tagged[[]int]("omitnil,min=1"):                Skipped,
		tagged[*int]("max=9"):                         Fails,
		tagged[*int]("required_with=S"):               Skipped,
		tagged[*string]("required_with=S,email"):      Fails,
		tagged[*string]("required_with=S,excludes=!"): Skipped,
		tagged[*int]("gtfield=N"):                     Fails,
		tagged[any]("required"):                       Fails,
		tagged[any]("omitnil,min=1"):                  Skipped,
		tagged[int]("skip_unless=S a,min=1"):          Fails,
		tagged[int]("gtfield=N"):                      Passes,
		tagged[[2]int]("dive,min=1"):                  Fails,
		tagged[[]int]("dive,min=1"):                   Passes,
		tagged[contact]("-"):                          Skipped,
		tagged[contact]("nostructlevel"):              Skipped,
	} {
		if got := NewChecker(nil).Zero(shapeOf(t, goType, true).Field("v")); got != want {
			t.Errorf("%v: got %v, want %v", goType, got, want)
		}
	}
}

func TestSkipsZero(t *testing.T) {
	type result struct{ skips, wouldRefuse bool }
	for goType, want := range map[reflect.Type]result{
		tagged[int]("min=1"):            {},
		tagged[int]("omitempty,max=9"):  {skips: true},
		tagged[int]("omitempty,min=1"):  {skips: true, wouldRefuse: true},
		tagged[*int]("omitempty,min=1"): {},
		tagged[*int]("omitzero,min=1"):  {skips: true, wouldRefuse: true},
	} {
		var got result
		got.skips, got.wouldRefuse = NewChecker(nil).SkipsZero(shapeOf(t, goType, true).Field("v"))
		if got != want {
			t.Errorf("%v: got %+v, want %+v", goType, got, want)
		}
	}
}

func TestRefusalOfZero(t *testing.T) {
	for rules, want := range map[string]string{
		"max=9,min=1":           "min=1",
		"omitempty,min=1":       "",
		"skip_unless=S a,min=1": "min=1",
	} {
		field := shapeOf(t, tagged[int](rules), true).Field("v")
		rule, refused := NewChecker(nil).Refusal(field, reflect.ValueOf(0))
		if rule.Text != want || refused != (want != "") {
			t.Errorf("%s: got %q and %v", rules, rule.Text, refused)
		}
	}
}

func TestOptional(t *testing.T) {
	for tag, want := range map[string]bool{"min=1": false, "omitnil": true, "required_with=S": true, "dive,omitempty": false} {
		if NewChecker(nil).parse(tag).Optional() != want {
			t.Errorf("%s: Optional is not %v", tag, want)
		}
	}
}
