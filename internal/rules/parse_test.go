package rules

import (
	"strings"
	"testing"

	"github.com/go-playground/validator/v10"
)

func TestAliasesAreExpanded(t *testing.T) {
	v := validator.New()
	for alias, tag := range map[string]string{
		"short": "max=4", "name": "required,short", "names": "min=1,dive,name", "host": "ip|fqdn", "least": "min",
		"email": "len=3",
	} {
		v.RegisterAlias(alias, tag)
	}
	c := NewChecker(v)
	for tag, want := range map[string]string{
		"omitempty,names,alpha":        "omitempty,min=1,dive,required,max=4,alpha",
		"dive,keys,name,endkeys,short": "dive,keys,required,max=4,endkeys,max=4",
		"email":                        "len=3",
		"iscolor":                      "iscolor",
	} {
		if got := strings.Join(c.parse(tag).entries(), ","); got != want {
			t.Errorf("%s: got %s, want %s", tag, got, want)
		}
	}
	for tag, want := range map[string]string{"host|short": "ip|fqdn|max=4", "least=3": "min=3", "email|ip": "email|ip"} {
		if got := c.parse(tag).Rules[0]; !got.sameAs(parseRule(want)) || got.custom {
			t.Errorf("%s: got %v, want %s", tag, got, want)
		}
	}
	if !c.parse("name|ip").Rules[0].custom {
		t.Error("an alias of several entries has no plain meaning as an alternative")
	}
}
