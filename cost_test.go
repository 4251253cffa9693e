package mcproc_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/mcproc/mcproc"
)

// filterSchema is a recursive union, as imported schemas have them.
const filterSchema = `{"type":"object","properties":{"where":{"$ref":"#/$defs/F"}},"$defs":{"F":{"oneOf":[
	{"type":"object","required":["op","args"],"properties":{"op":{"const":"and"},"args":{"items":{"$ref":"#/$defs/F"}}}},
	{"type":"object","required":["op","args"],"properties":{"op":{"const":"or"},"args":{"items":{"$ref":"#/$defs/F"}}}},
	{"type":"string"}]}}}`

// nestedFilter puts the tag last, so that it cannot spare a branch the way down.
func nestedFilter(depth int, leaf string) string {
	return `{"where":` + strings.Repeat(`{"args":[`, depth) + leaf + strings.Repeat(`],"op":"or"}`, depth) + `}`
}

func TestARecursiveUnionCostsLittle(t *testing.T) {
	asInput := mcproc.Schema{Input: json.RawMessage(filterSchema)}
	asOutput := mcproc.Schema{Output: json.RawMessage(filterSchema)}
	const deepest = 63 // of 128 levels, two for each filter
	for _, depth := range []int{40, deepest} {
		good := nestedFilter(depth, `"x"`)
		bad := nestedFilter(depth, `{}`)
		wantEqual(t, wantCheap(t, taking[map[string]any](asInput), good, 1<<20), "null")
		wantContains(t, wantCheap(t, taking[map[string]any](asInput), bad, 1<<20), "BAD_REQUEST")
		wantEqual(t, wantCheap(t, echo[map[string]any](asOutput), good, 1<<20), "null")
		wantEqual(t, wantCheap(t, echo[map[string]any](asOutput), bad, 1<<20), masked)
	}

	session := only(t, modern, taking[map[string]any](asInput))
	wantEqual(t, outcome(call(t, session, "p", nestedFilter(40, `{"op":"xor","args":[]}`))),
		"where"+strings.Repeat(".args[0]", 40)+`.op: must be one of "and", "or", got "xor"`)
}

func TestRowsThatDifferOnlyInSignsCostLittle(t *testing.T) {
	type input struct {
		Rows [][]int `json:"rows" jsonschema:"uniqueItems"`
	}
	rows := joined(600, func(row int) string {
		return "[" + joined(10, func(bit int) string { return []string{"1", "-1"}[row>>bit&1] }) + "]"
	})
	p := echo[input](mcproc.Validation{Output: new(true)})
	wantEqual(t, wantCheap(t, p, `{"rows":[`+rows+`]}`, 2<<20), "null")
	wantContains(t, wantCheap(t, p, `{"rows":[`+rows+`,[-1.0,1,1,1,1,1,1,1,1,1]]}`, 2<<20), "items 1 and 600 are equal")
}

func TestTheCheckOfAUnionEndsWithItsCall(t *testing.T) {
	wide := []byte(nestedFilter(1, strings.Repeat(`"x",`, 5000)+`"x"`))

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	e := endpointOf(t, taking[map[string]any](mcproc.Schema{Input: json.RawMessage(filterSchema)}))
	_, err := mcproc.Call{Endpoint: e, Input: wide}.Decode(ctx)
	wantEqual(t, errors.Is(err, context.Canceled), true)

	ctx, cancel = context.WithCancel(t.Context())
	defer cancel()
	e = endpointOf(t, mcproc.NewProcedure(func(context.Context, none) (json.RawMessage, error) {
		cancel()
		return wide, nil
	}, mcproc.Schema{Output: json.RawMessage(filterSchema)}))
	wantEqual(t, errors.Is(e.Invoke(ctx, mcproc.Call{}), context.Canceled), true)
}

func joined(count int, part func(i int) string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = part(i)
	}
	return strings.Join(parts, ",")
}

// bytesToServe returns what one call allocates, its reply included. It takes the
// least of a few, since caches fill and pools are emptied at times of their own.
func bytesToServe(t *testing.T, e *mcproc.Endpoint, input string) (allocated uint64, accepted bool) {
	t.Helper()
	call := mcproc.Call{Input: []byte(input), Send: func(_ context.Context, v any) error {
		_, err := e.Marshal(v, nil)
		return err
	}}
	allocated = math.MaxUint64
	for range 3 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := e.Invoke(t.Context(), call)
		reply := encode(e.PublicError(err))
		runtime.ReadMemStats(&after)
		allocated = min(allocated, after.TotalAlloc-before.TotalAlloc)
		accepted = err == nil
		if !accepted && !strings.Contains(reply, "BAD_REQUEST") {
			t.Fatalf("%.200s: %v", input, err)
		}
	}
	return allocated, accepted
}

var underRaceDetector bool

// needsPools skips a test that compares allocations. The race detector makes
// sync.Pool drop a random quarter of what it gets, so make test runs these apart.
func needsPools(t *testing.T) {
	t.Helper()
	if underRaceDetector {
		t.Skip("allocations are random under the race detector")
	}
}

// costTally compares the cost of inputs with that of ten times their size.
type costTally struct{ accepted, refused int }

func (c *costTally) wantProportion(t *testing.T, e *mcproc.Endpoint, size int, input func(size int) string) {
	t.Helper()
	small := input(size)
	large := input(10 * size)
	smallCost, _ := bytesToServe(t, e, small)
	largeCost, accepted := bytesToServe(t, e, large)

	// A pool serves a small input for nothing, and keeps no buffer for a large one.
	buffers := 16 * len(large)
	growth := max(10, float64(len(large))/float64(len(small)))
	if float64(largeCost) > 2*growth*float64(smallCost)+float64(buffers) {
		schemas, _ := e.Schemas()
		t.Errorf("%d bytes allocate %d, and %d bytes %d\ninput  %.300s\nschema %s",
			len(small), smallCost, len(large), largeCost, small, schemas.Input)
	}
	if accepted {
		c.accepted++
	} else {
		c.refused++
	}
}

func (c *costTally) wantBalance(t *testing.T) {
	t.Helper()
	if min(c.accepted, c.refused)*5 < c.accepted+c.refused {
		t.Errorf("the generator is lopsided: %d accepted, %d refused", c.accepted, c.refused)
	}
}

func TestCostIsInProportionForRandomTypes(t *testing.T) {
	needsPools(t)
	var tally costTally
	for seed := range uint64(60) {
		g := generator{rand.New(rand.NewPCG(seed, 3))}
		record := g.record(2)
		field := reflect.StructField{Name: "All", Type: reflect.SliceOf(record)}
		field.Tag = `json:"all" ` + pick[reflect.StructTag](g, ``, `validate:"dive"`, `jsonschema:"uniqueItems"`)
		isMap := g.IntN(3) == 0
		if isMap {
			field.Type = reflect.MapOf(reflect.TypeFor[string](), record)
			field.Tag = `json:"all" validate:"dive"`
		}
		checks := mcproc.Validation{Output: new(g.IntN(2) == 0), IgnoreUnknown: new(g.IntN(4) == 0)}
		e := endpointOf(t, mcproc.EchoOf(reflect.StructOf([]reflect.StructField{field}), nil, checks))

		for range 3 {
			value := reflect.New(record)
			g.fill(value.Elem())
			item := marshalPlainly(t, value.Interface())
			last := pick(g, item, item, g.garble(item))
			tally.wantProportion(t, e, 30, func(size int) string {
				if isMap {
					members := joined(size, func(i int) string { return fmt.Sprintf(`"k%03d":%s`, i, item) })
					return `{"all":{` + members + `,"last":` + last + `}}`
				}
				return `{"all":[` + strings.Repeat(item+",", size) + last + `]}`
			})
		}
	}
	tally.wantBalance(t)
}

// recursiveSchema returns a random schema that admits every tree of
// {"args":[...],"op":"or"} with distinct strings for leaves, and no boolean as a leaf.
func (g generator) recursiveSchema() string {
	node := func(op string) string {
		args := pick(g, `"items":{"$ref":"#"}`, `"items":{"$ref":"#"},"uniqueItems":true`,
			`"prefixItems":[{"$ref":"#"}],"unevaluatedItems":{"$ref":"#"}`, `"items":{"$ref":"#"},"contains":{"$ref":"#"}`)
		others := pick(g, ``, `,"additionalProperties":false`, `,"unevaluatedProperties":false`, `,"required":["op"]`)
		return `{"type":["object","string"],"properties":{"args":{` + args + `},"op":` + op + `}` + others + `}`
	}
	// A pattern is no tag, so the advice must try each branch.
	unfitting := func() string {
		return `{"type":"object","allOf":[` + node(pick(g, `{"const":"and"}`, `{"pattern":"^a"}`)) + `]}`
	}
	var fitting func(depth int) string
	fitting = func(depth int) string {
		if depth == 0 {
			return node(pick(g, `{"const":"or"}`, `{"enum":["or","nor"]}`, `{"pattern":"^o"}`))
		}
		inner := fitting(depth - 1)
		return pick(g,
			`{"oneOf":[`+unfitting()+`,`+inner+`]}`,
			`{"anyOf":[`+unfitting()+`,`+inner+`,`+fitting(0)+`],"unevaluatedProperties":false}`,
			`{"allOf":[`+inner+`,`+fitting(0)+`]}`,
			`{"not":`+unfitting()+`,"allOf":[`+inner+`]}`,
			`{"if":`+unfitting()+`,"then":false,"else":`+inner+`}`,
			`{"if":`+fitting(0)+`,"then":`+inner+`,"else":`+fitting(0)+`}`,
			`{"properties":{"args":{"items":{"$ref":"#"}}},"type":["object","string"],"dependentSchemas":{"op":`+inner+`}}`,
		)
	}
	return fitting(g.IntN(3))
}

func TestCostIsInProportionForRandomSchemas(t *testing.T) {
	needsPools(t)
	var tally costTally
	for seed := range uint64(40) {
		g := generator{rand.New(rand.NewPCG(seed, 4))}
		document := json.RawMessage(g.recursiveSchema())
		e := endpointOf(t, echo[any](mcproc.Schema{Input: document, Output: document}))
		for _, leaf := range []string{`"leaf"`, `true`} {
			tree := func(depth, width int) string {
				leaves := joined(width, func(i int) string { return fmt.Sprintf(`"%03d"`, i) })
				return strings.Repeat(`{"args":[`+leaves+",", depth) + leaf + strings.Repeat(`],"op":"or"}`, depth)
			}
			tally.wantProportion(t, e, 6, func(size int) string { return tree(size, 3) })
			tally.wantProportion(t, e, 20, func(size int) string { return tree(3, size) })
		}
	}
	wantEqual(t, tally, costTally{accepted: 80, refused: 80})
}
