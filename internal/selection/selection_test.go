package selection

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func randomValue(random *rand.Rand, depth int) any {
	switch kind := random.IntN(5); {
	case depth == 0 || kind == 0:
		return []any{nil, 1.5, `a,"}`, true}[random.IntN(4)]
	case kind == 1:
		list := []any{}
		for range random.IntN(3) {
			list = append(list, randomValue(random, depth-1))
		}
		return list
	}
	object := map[string]any{}
	for range random.IntN(4) {
		object[randomKey(random)] = randomValue(random, depth-1)
	}
	return object
}

func randomKey(random *rand.Rand) string { return []string{"a", "b", `é"`, "a.b"}[random.IntN(4)] }

// cut says in the plainest way what Apply must do.
func cut(value any, paths []string) any {
	switch value := value.(type) {
	case []any:
		items := []any{}
		for _, item := range value {
			items = append(items, cut(item, paths))
		}
		return items
	case map[string]any:
		members := map[string]any{}
		for key, member := range value {
			var below []string
			for _, path := range paths {
				if rest, ok := strings.CutPrefix(path, key+"."); ok {
					below = append(below, rest)
					members[key] = cut(member, below)
				}
			}
			if slices.Contains(paths, key) {
				members[key] = member
			}
		}
		return members
	}
	return value
}

func TestApplyAgreesWithThePlainDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 1))
	for range 5000 {
		paths := make([]string, 1+random.IntN(3))
		for i := range paths {
			paths[i] = randomKey(random)
			for range random.IntN(3) {
				paths[i] += "." + randomKey(random)
			}
		}
		value := randomValue(random, 4)
		data, _ := json.MarshalIndent(value, "", " ")
		s, err := NewGuide(nil, false).Select(paths)
		if err != nil {
			t.Fatal(err)
		}
		selected, err := s.Apply(data, new(Trail))
		var got any
		if err != nil || json.Unmarshal(selected, &got) != nil || !reflect.DeepEqual(got, cut(value, paths)) {
			t.Fatalf("%q of %s gave %s, %v", paths, data, selected, err)
		}
	}
}

func TestGuideRulesOutOnlyWhatIsCertain(t *testing.T) {
	const schema = `{"$ref":"#/$defs/Node","$defs":{"Node":{"type":"object","additionalProperties":false,"properties":{
		"children":{"type":"array","items":{"anyOf":[{"$ref":"#/$defs/Node"},{"$ref":"#/$defs/Node"},{"type":"null"}]}},
		"labels":{"type":"object","additionalProperties":{"type":"string"}},
		"open":{"type":["object","null"],"properties":{"known":{"type":"string"}}},
		"anything":{},
		"a.b":{"type":"integer"},
		"x[0]":{"type":"integer"}}}}}`
	guide := NewGuide(json.RawMessage(schema), false)
	for path, allowed := range map[string]bool{
		strings.Repeat("children.", 50) + "labels": true,
		strings.Repeat("children.", 50) + "nope":   false,
		"labels.app.io/name":                       true,
		"open.other":                               true,
		"anything.at.all":                          true,
		"a.b":                                      true,
		"x[0]":                                     true,
		"a":                                        false,
		"a.b.c":                                    false,
	} {
		if _, err := guide.Select([]string{path}); (err == nil) != allowed {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestLoosenDropsWhatAPartCouldBreak(t *testing.T) {
	const schema = `{"required":["required"],"minProperties":1,"properties":{"required":` +
		`{"oneOf":[{"const":{"a":1}},{"enum":["x"]},{"type":"array","uniqueItems":true}]}}}`
	const want = `{"properties":{"required":{"anyOf":[{},{"enum":["x"]},{"type":"array"}]}}}`
	if got := Loosen(json.RawMessage(schema)); string(got) != want {
		t.Errorf("got %s", got)
	}
}
