package expect

import "testing"

const document = `{
	"$schema": "http://json-schema.org/draft-07/schema#",
	"type": "object",
	"properties": {
		"list": {"anyOf": [{"$ref": "#/definitions/list"}, {"type": "null"}]},
		"pair": {"type": "array", "items": [{"type": "string"}], "additionalItems": {"$ref": "#"}},
		"either": {"type": ["string", "array"]},
		"open": {}
	},
	"patternProperties": {"^is": {"type": "boolean"}},
	"additionalProperties": {"type": "number"},
	"definitions": {"list": {"type": "array", "items": {"type": "integer"}}}
}`

func TestOnly(t *testing.T) {
	root := Root([]byte(document))
	for name, test := range map[string]struct {
		place Place
		want  string
	}{
		"through a union and a reference": {root.Key("list"), "array"},
		"an item":                         {root.Key("list").Item(5), "integer"},
		"in a tuple":                      {root.Key("pair").Item(0), "string"},
		"after a tuple, and round again":  {root.Key("pair").Item(1).Key("list"), "array"},
		"by pattern":                      {root.Key("isNew"), "boolean"},
		"any other key":                   {root.Key("other"), "number"},
		"two types":                       {root.Key("either"), ""},
		"no type":                         {root.Key("open").Key("a"), ""},
	} {
		for _, typeName := range []string{"array", "object", "integer", "number", "string", "boolean"} {
			if got := test.place.Only(typeName); got != (typeName == test.want) {
				t.Errorf("%s: Only(%s) is %v", name, typeName, got)
			}
		}
	}
}

func TestIsFlat(t *testing.T) {
	root := Root([]byte(document))
	for key, want := range map[string]bool{"list": true, "pair": false, "open": false} {
		if got := root.Key(key).IsFlat(); got != want {
			t.Errorf("%s: got %v", key, got)
		}
	}
}
