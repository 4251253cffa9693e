package mcproc_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mcproc/mcproc"
)

type (
	ticketState string
	urgency     int

	// weekday can be read and printed, but writes itself as a number.
	weekday int

	storageClass string
)

var weekdays = []string{"sun", "mon", "tue"}

func (d weekday) String() string { return weekdays[d] }

func (d *weekday) UnmarshalText(text []byte) error {
	*d = weekday(slices.Index(weekdays, string(text)))
	if *d < 0 {
		return errors.New(secret)
	}
	return nil
}

func (storageClass) Values() []storageClass { return []storageClass{"hot", "cold"} }

var ticketEnums = mcproc.Options{
	mcproc.Enum[ticketState]("open", "closed"),
	mcproc.Enum[urgency](1, 2),
	mcproc.Enum[weekday](1, 2),
}

func TestAnEnumHoldsWhereverItsTypeStands(t *testing.T) {
	const states = `{"type":"string","enum":["open","closed"]}`
	const wrongState = `must be one of "open", "closed", got "x"`
	for _, test := range []struct {
		in                reflect.Type
		schema, good, bad string
		advice            string
	}{
		{field[ticketState](``), states, `"OPEN"`, `"x"`, wrongState},
		{field[*ticketState](``), states, `null`, `"x"`, wrongState},
		{field[[]ticketState](``), `{"type":"array","items":` + states + `}`, `"open"`, `["open","x"]`, wrongState},
		{field[urgency](``), `{"type":"integer","enum":[1,2]}`, `"2"`, `3`, "must be one of 1, 2, got 3"},
		{field[weekday](``), `{"type":"string","enum":["mon","tue"]}`, `"mon"`, `"sun"`, `must be one of "mon", "tue"`},
		{field[ticketState](`validate:"oneof=open x"`), `{"type":"string","enum":["open"]}`, `"open"`, `"x"`, `"open"`},
		{
			field[map[ticketState]bool](``),
			`{"type":"object","additionalProperties":{"type":"boolean"},"propertyNames":` + states + `}`,
			`{"open":true}`, `{"x":true}`, `"open", "closed"`,
		},
	} {
		session := only(t, modern, mcproc.EchoOf(test.in, nil, ticketEnums))
		wantJSON(t, tools(t, session)[0].InputSchema.(map[string]any)["properties"], `{"v":`+test.schema+`}`)
		wantEqual(t, call(t, session, "p", `{"v":`+test.good+`}`).IsError, false)
		wantContains(t, outcome(call(t, session, "p", `{"v":`+test.bad+`}`)), test.advice)

		// A schema that says nothing of the members does not lift them.
		open := mcproc.Schema{Input: json.RawMessage(`{"type":"object"}`)}
		session = only(t, modern, mcproc.EchoOf(test.in, nil, ticketEnums, open))
		wantContains(t, outcome(call(t, session, "p", `{"v":`+test.bad+`}`)), test.advice)
	}
}

func TestAnEnumIsSpelledAsItTravels(t *testing.T) {
	quoted := only(t, modern, mcproc.EchoOf(field[urgency](`json:"v,string"`), nil, ticketEnums))
	wantContains(t, encode(tools(t, quoted)[0].InputSchema), `"enum":["1","2"]`)

	asBangs := mcproc.Convert(
		func(u urgency) (string, error) { return strings.Repeat("!", int(u)), nil },
		func(s string) (urgency, error) { return urgency(len(s)), nil })
	converted := only(t, modern, echo[box[urgency]](ticketEnums, asBangs))
	wantEqual(t, outcome(call(t, converted, "p", `{"v":"!!!"}`)), `v: must be one of "!", "!!", got "!!!"`)
}

func TestAnOutputIsNotHeldToAnEnum(t *testing.T) {
	p := returning(box[ticketState]{"retired"}, ticketEnums, mcproc.Validation{Output: new(true)})
	wantEqual(t, outcome(call(t, only(t, modern, p), "p", "")), `{"v":"retired"}`)
}

func TestAFaultyEnumFailsTheLoad(t *testing.T) {
	for want, p := range map[string]mcproc.Node{
		"would hold for every string": echo[string](mcproc.Enum("a", "b")),
		"has no members":              echo[urgency](mcproc.Enum[urgency]()),
		"which no JSON decodes to":    echo[weekday](mcproc.Enum[weekday](9)),
		"admit no member":             mcproc.EchoOf(field[urgency](`validate:"oneof=7"`), nil, ticketEnums),
	} {
		wantContains(t, newRegistrar(mcproc.Router{"p": p}, nil).Load(t.Context()), want)
	}
}

func TestDiscoveredValuesAreSaidAndNotEnforced(t *testing.T) {
	session := only(t, modern, mcproc.EchoOf(field[[]storageClass](`jsonschema:"Where to keep it"`), nil))
	wantContains(t, tools(t, session)[0].InputSchema, `Where to keep it. Known values: "hot", "cold".`)
	wantEqual(t, outcome(call(t, session, "p", `{"v":["frozen"]}`)), `{"v":["frozen"]}`)
}
