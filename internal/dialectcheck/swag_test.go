package dialectcheck

import (
	"encoding/json"
	"io"
	"log"
	"reflect"
	"testing"

	"github.com/swaggo/swag"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/dialectcheck/swagged"
)

type document struct {
	Required   []string
	Properties map[string]object
}

func TestWeSayAllThatSwagDoes(t *testing.T) {
	parser := swag.New(swag.SetDebugger(log.New(io.Discard, "", 0)))
	must(t, parser.ParseAPI("swagged", "swagged.go", 1))
	var theirs, ours document
	must(t, json.Unmarshal(encode(t, parser.GetSwagger().Definitions["swagged.Account"]), &theirs))

	schemas, err := load(t, mcproc.NewFunc(func(swagged.Account) {}, nil, mcproc.DialectSwag, mcproc.DialectGin)).Schemas()
	must(t, err)
	must(t, json.Unmarshal(schemas.Input, &ours))

	if len(theirs.Required) != 2 || !reflect.DeepEqual(asSet(theirs.Required), asSet(ours.Required)) {
		t.Errorf("swag requires %v, and we require %v", theirs.Required, ours.Required)
	}
	for key, property := range theirs.Properties {
		if property["readOnly"] == true {
			delete(theirs.Properties, key) // a caller is not told of it
			continue
		}
		wantKeywords(t, key, ours.Properties[key], property)
	}
	if len(ours.Properties) != len(theirs.Properties) {
		t.Errorf("swag has %d keys, and we have %d", len(theirs.Properties), len(ours.Properties))
	}
}

// wantKeywords checks that our schema has each keyword of swag's.
func wantKeywords(t *testing.T, path string, ours, theirs object) {
	t.Helper()
	if branches, orNull := ours["anyOf"].([]any); orNull {
		ours = branches[0].(object)
	}
	for name, want := range theirs {
		got := ours[name]
		switch name {
		case "items", "additionalProperties":
			inner, _ := got.(object)
			wantKeywords(t, path+"."+name, inner, want.(object))
			continue
		case "example":
			got = ours["examples"]
			want = of(want)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %s is %v, and swag has %v", path, name, got, want)
		}
	}
}

func asSet(keys []string) map[string]bool {
	set := map[string]bool{}
	for _, key := range keys {
		set[key] = true
	}
	return set
}
