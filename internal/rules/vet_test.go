package rules

import (
	"reflect"
	"strings"
	"testing"

	"github.com/go-playground/validator/v10"
)

func TestVetFindsFaults(t *testing.T) {
	for want, goType := range map[string]reflect.Type{
		`unknown validate rule "requird"`:      tagged[int]("requird"),
		`unknown validate rule "emial"`:        tagged[[]string]("dive,url|emial"),
		`unknown validate rule "nope"`:         tagged[map[string]int]("dive,keys,nope"),
		`"omitempty" cannot be an alternative`: tagged[string]("email|omitempty"),
		`"min=abc" does not apply to int`:      tagged[*int]("min=abc"),
		`"unique" does not apply to []*[]int`:  tagged[[]*[]int]("unique"),
		`"email" applies to strings`:           tagged[[]string]("email"),
		`"dive" does not apply to string`:      tagged[string]("dive"),
		`"keys" does not apply to []string`:    tagged[[]string]("dive,keys,min=1,endkeys"),
		`are written "dive,keys,...,endkeys"`:  tagged[map[string]int]("keys"),
		`has no field Nope`:                    tagged[int]("gtfield=Nope"),
		`has no field N.Inner`:                 tagged[int]("required_with=N.Inner"),
		`"unique=S" does not apply to int`:     tagged[int]("unique=S"),
		`compares int with string`:             tagged[int]("eqfield=S"),
		`"min=1" cannot run on a nil pointer`:  tagged[*int]("required_if=S a,required_with=N,min=1"),
	} {
		got := errorsOf(NewChecker(nil), reflect.SliceOf(goType))
		if !strings.HasPrefix(got, `field "v": `) || !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestVetPassesSoundRules(t *testing.T) {
	type tree struct {
		Kids    []tree `validate:"dive"`
		Any     any
		Name    string `validate:"nefield=Kids[0].Name,necsfield=Any.Whatever"`
		Skipped struct {
			V int `validate:"nope"`
		} `validate:"-"`
	}
	for _, goType := range []reflect.Type{
		reflect.TypeFor[tree](),
		tagged[int]("nefield=S"),
		tagged[int]("unique=N"),
		tagged[any]("min=1,dive,email"),
		tagged[*int]("required_if=S a,omitempty,min=1"),
		tagged[map[string]float64]("dive,keys,email|url,endkeys,latitude"),
	} {
		if errs, warnings := NewChecker(nil).Vet(goType); len(errs)+len(warnings) > 0 {
			t.Errorf("%v: %v, %v", goType, errs, warnings)
		}
	}
}

func TestVetOfAliases(t *testing.T) {
	v := validator.New()
	v.RegisterAlias("mail", "omitempty,email")
	v.RegisterAlias("typo", "omitempty,emial")
	v.RegisterAlias("ping", "min=1,pong")
	v.RegisterAlias("pong", "email|ping")
	v.RegisterAlias("keyed", "keys,min=1,endkeys")
	c := NewChecker(v)

	for tag, want := range map[string]string{
		"typo":       `unknown validate rule "emial"`,
		"ping":       "stands for itself",
		"dive,keyed": "dive,keys,...,endkeys",
	} {
		if got := errorsOf(c, tagged[map[string]string](tag)); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", tag, got, want)
		}
	}
	errs, warnings := c.Vet(tagged[[]string]("mail"))
	if len(errs) > 0 || len(warnings) != 1 || !strings.Contains(warnings[0].Text, `"email" applies to strings`) {
		t.Errorf("got %v and %q", errs, warnings)
	}
}

func TestVetWarnsOfARuleOnAWrapperThatIsAMap(t *testing.T) {
	for tag, want := range map[string]int{"max=4": 1, "required": 0, "required_with=N": 0, "dive,max=4": 0} {
		errs, warnings := NewChecker(nil).Vet(tagged[map[bool]string](tag))
		if len(errs) > 0 || len(warnings) != want {
			t.Errorf("%s: %v, %v", tag, errs, warnings)
		}
	}
}
