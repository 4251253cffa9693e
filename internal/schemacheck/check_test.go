package schemacheck_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mcproc/mcproc/internal/schemacheck"
)

// pollCounter measures work, since a check asks its context at a fixed pace. It
// ends the check once that has asked too often.
type pollCounter struct {
	context.Context
	polls, limit int
}

func (c *pollCounter) Err() error {
	c.polls++
	if c.polls > c.limit {
		return context.Canceled
	}
	return nil
}

func TestEveryWayToBranchTakesWorkInProportion(t *testing.T) {
	const (
		list  = `{"type":["array","string"],"items":{"$ref":"#"}}`
		short = `{"type":["array","string"],"items":{"$ref":"#"},"maxItems":1}`
		long  = `{"type":"array","items":{"$ref":"#"},"contains":{"const":"never"}}`
	)
	for _, document := range []string{
		`{"oneOf":[` + long + `,` + list + `]}`,
		`{"anyOf":[` + long + `,` + short + `,` + list + `]}`,
		`{"allOf":[` + short + `,` + list + `]}`,
		`{"not":` + long + `,"allOf":[` + list + `]}`,
		`{"if":` + short + `,"then":` + list + `,"else":` + list + `}`,
		`{"type":["array","string"],"contains":{"$ref":"#"},"items":{"$ref":"#"}}`,
		`{"anyOf":[` + short + `,` + list + `],"unevaluatedItems":{"$ref":"#"}}`,
		`{"anyOf":[{"$ref":"#"},` + long + `,` + list + `]}`,
		`{"$dynamicAnchor":"n","oneOf":[` + strings.ReplaceAll(long+`,`+list, `"$ref":"#"`, `"$dynamicRef":"#n"`) + `]}`,
	} {
		const depth = 1000
		compiled := compile(t, document)
		for leaf, wantFit := range map[string]bool{`"x"`: true, `1`: false} {
			data := strings.Repeat("[", depth) + leaf + strings.Repeat("]", depth)
			faults, err := schemacheck.Check(&pollCounter{limit: depth}, compiled, []byte(data))
			if err != nil || wantFit != (len(faults) == 0) {
				t.Errorf("%s around %s: %d faults, %v", document, leaf, len(faults), err)
			}
		}
	}
}

func TestManyWaysToOneDefinitionAreTakenOnce(t *testing.T) {
	const levels = 60
	definitions := []string{fmt.Sprintf(`"d%d":{"properties":{"a":{"const":1}}}`, levels)}
	for i := range levels {
		next := fmt.Sprintf(`{"$ref":"#/$defs/d%d"}`, i+1)
		keyword := []string{"allOf", "anyOf"}[i%2]
		definitions = append(definitions, fmt.Sprintf(`"d%d":{%q:[%s,%s]}`, i, keyword, next, next))
	}
	document := `{"$ref":"#/$defs/d0","unevaluatedProperties":false,"$defs":{` + strings.Join(definitions, ",") + `}}`
	wantFaults(t, document, `{"a":1}`, "")
	wantFaults(t, document, `{"a":2}`, "a const")
	wantFaults(t, document, `{"b":1}`, "b false")
}

func TestACheckEndsWithItsContext(t *testing.T) {
	compiled := compile(t, `{"items":{"not":{"type":"string"}}}`)
	ctx := &pollCounter{limit: 2}
	faults, err := schemacheck.Check(ctx, compiled, []byte("["+strings.Repeat("1,", 100_000)+"1]"))
	if faults != nil || !errors.Is(err, context.Canceled) || ctx.polls != 3 {
		t.Errorf("got %v and %v after %d polls", faults, err, ctx.polls)
	}
}

func TestEquality(t *testing.T) {
	for _, test := range []struct {
		a, b  string
		equal bool
	}{
		{`1`, `1.0`, true},
		{`100`, `1E+2`, true},
		{`0.015`, `15e-3`, true},
		{`0`, `-0.0e9`, true},
		{`"é"`, `"\u00e9"`, true},
		{`{"a":1,"b":[null]}`, `{"b":[null],"a":1.0}`, true},
		{`[1,-1]`, `[-1,1]`, false},
		{`9007199254740993`, `9007199254740992`, false},
		{`1`, `"1"`, false},
		{`0`, `false`, false},
		{`[]`, `{}`, false},
		{`[[1],2]`, `[[1,2]]`, false},
		{`{"a":1,"b":2}`, `{"a":2,"b":1}`, false},
		{`{"a":null}`, `{"b":null}`, false},
	} {
		repeated, different := "", "const"
		if test.equal {
			repeated = "uniqueItems"
			different = ""
		}
		wantFaults(t, `{"uniqueItems":true}`, "["+test.a+","+test.b+"]", repeated)
		wantFaults(t, `{"const":`+test.a+`}`, test.b, different)
	}
}

// Only an output can hold these: the argument pass refuses them first.
func TestWhatAMarshalerMayWrite(t *testing.T) {
	wantFaults(t, `{"type":"integer"}`, `1e999999999`, "")
	wantFaults(t, `{"maximum":5}`, `1e999999999`, "maximum")
	wantFaults(t, `{"uniqueItems":true}`, `[1e999999999,10e999999998]`, "uniqueItems")
	wantFaults(t, `{"properties":{"a":{"const":2}},"maxProperties":1}`, `{"a":1,"a":2}`, "")
	wantFaults(t, `{"const":"\ufffd"}`, "\"\xff\"", "")
}

func TestWhatIsNotJSON(t *testing.T) {
	for _, data := range []string{``, `[`, `[1,]`, `[1}`, `{"a"}`, `{1:2}`, `1 2`, `"\`, strings.Repeat("[", 20_000)} {
		if _, err := schemacheck.Check(t.Context(), compile(t, `{}`), []byte(data)); !errors.Is(err, schemacheck.ErrNotJSON) {
			t.Errorf("%.20s: got %v", data, err)
		}
	}
}

func TestADynamicReferenceFollowsItsScope(t *testing.T) {
	// One list is asked about in two scopes. It is long, so that its verdict is remembered.
	const lists = `{"oneOf":[{"$ref":"numbers"},{"$ref":"strings"}],"$defs":{
		"list":{"$id":"list","items":{"$dynamicRef":"#item"},"$defs":{"item":{"$dynamicAnchor":"item"}}},
		"numbers":{"$id":"numbers","$ref":"list","$defs":{"item":{"$dynamicAnchor":"item","type":"number"}}},
		"strings":{"$id":"strings","$ref":"list","$defs":{"item":{"$dynamicAnchor":"item","type":"string"}}}}}`
	wantFaults(t, lists, "["+strings.Repeat("1,", 200)+"1]", "")
	wantFaults(t, lists, "[null]", "[0] anyOf")

	const tree = `{"$schema":"https://json-schema.org/draft/2019-09/schema","$recursiveAnchor":true,
		"$ref":"tree","maxItems":1,"$defs":{"tree":{"$id":"tree","$recursiveAnchor":true,"items":{"$recursiveRef":"#"}}}}`
	wantFaults(t, tree, "[[1]]", "")
	wantFaults(t, tree, "[[1,2]]", "[0] maxItems")
}
