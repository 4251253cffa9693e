package schema

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/mcproc/mcproc/internal/shape"
)

func TestPrune(t *testing.T) {
	type badge struct {
		Pin string `json:"pin"`
	}
	type card struct {
		Pin   string          `json:"pin" jsonschema:"-"`
		Name  string          `json:"name"`
		Badge badge           `json:"badge"`
		Cards []*card         `json:"cards"`
		ByKey map[string]card `json:"byKey"`
	}
	s, _ := shape.Of(reflect.TypeFor[card](), shape.Options{})
	const same = ""
	for _, test := range [][2]string{
		{`{"$defs":{"Unused":{}},"required":["name"]}`, same},
		{`{"not":{"required":["pin"]}}`, same},
		{`{"properties":{"pin":{},"name":{}},"required":["pin"]}`, `{"properties":{"name":{}}}`},
		{`{"examples":[{"pin":"1","cards":[{"pin":"2"}],"badge":{"pin":"3"}}]}`,
			`{"examples":[{"cards":[{}],"badge":{"pin":"3"}}]}`},
		{`{"dependentRequired":{"pin":["name"],"name":["pin"]}}`, `{"dependentRequired":{"name":[]}}`},
		{`{"oneOf":[{"required":["pin"]},{"required":["name"]}]}`, `{"anyOf":[{},{"required":["name"]}]}`},
		{`{"anyOf":[true],"oneOf":[{"required":["pin"]}]}`, `{"anyOf":[true],"allOf":[{"anyOf":[{}]}]}`},
		{`{"properties":{"byKey":{"additionalProperties":{"required":["pin"]}}}}`,
			`{"properties":{"byKey":{"additionalProperties":{}}}}`},
		{`{"required":["pin"],"properties":{"cards":{"items":{"$ref":"#"}}}}`,
			`{"properties":{"cards":{"items":{"$ref":"#"}}}}`},

		// One definition for two Go types, of which one does send the key.
		{`{"allOf":[{"$ref":"#/definitions/P"}],"properties":{"badge":{"$ref":"#/definitions/P"}},
			"definitions":{"P":{"required":["pin"]}}}`,
			`{"allOf":[{"$ref":"#/definitions/P"}],"properties":{"badge":{"$ref":"#/definitions/P_2"}},
			"definitions":{"P":{},"P_2":{"required":["pin"]}}}`},
		{`{"properties":{"pin":{"type":"string"},"name":{"$ref":"#/properties/pin"}}}`,
			`{"properties":{"name":{"$ref":"#/$defs/Part"}},"$defs":{"Part":{"type":"string"}}}`},
		{`{"$id":"a:b","$ref":"a:b#card","$defs":{"C":{"$anchor":"card","required":["pin","name"]}}}`,
			`{"$id":"a:b","$ref":"#/$defs/Part","$defs":{"Part":{"required":["name"]}}}`},
		{`{"required":["pin"],"$ref":"a:b","$defs":{"C":{"$id":"a:b"}}}`, `{"$ref":"a:b","$defs":{"C":{"$id":"a:b"}}}`},
	} {
		written := strings.Join(strings.Fields(test[0]), "")
		want := strings.Join(strings.Fields(test[1]), "")
		if want == same {
			want = written
		}
		got := Prune(json.RawMessage(written), s)
		if string(got) != want {
			t.Errorf("from %s\ngot  %s\nwant %s", written, got, want)
		}
		if _, err := Compile(got); err != nil {
			t.Errorf("%s: %v", got, err)
		}
	}
}
