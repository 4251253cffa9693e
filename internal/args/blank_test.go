package args

import (
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/mcproc/mcproc/internal/codec"
)

func TestABlankIsAbsentOnlyWhereItWouldBeRefused(t *testing.T) {
	type in struct {
		Text  string     `json:"text,omitempty"`
		Email string     `json:"email,omitempty" validate:"omitempty,email"`
		Count int        `json:"count,omitempty"`
		Limit int        `json:"limit,omitempty" validate:"omitempty,min=1"`
		Addr  netip.Addr `json:"addr,omitzero"`
		Since time.Time  `json:"since,omitzero"`
		Free  any        `json:"free,omitempty"`
	}
	runInputCases(t, mustLoad[in](t, setup{}), []inputCase{
		{`{"text":"","count":0,"addr":"","free":null}`, `{"text":"","count":0,"addr":"","free":null}`},
		{`{"text":null,"email":"","count":"","since":""}`, `{}`},
		{`{"limit":0}`, `{}`},
		{`{"limit":" 0.0 "}`, `{}`},
		{`{"limit":"none"}`, `limit: must be an integer, got "none"`},
	})
	runInputCases(t, mustLoad[in](t, setup{strict: true}), []inputCase{
		{`{"text":null}`, `text: must be a string, got null`},
		{`{"limit":0}`, `limit: must be at least 1, got 0`},
	})
}

func TestConvertSeesOnlyValuesThatSomeoneWrote(t *testing.T) {
	type in struct {
		Every   time.Duration  `json:"every" jsonschema:"default=1m"`
		Timeout *time.Duration `json:"timeout"`
	}
	var seen []string
	d := mustLoad[in](t, setup{conversions: []codec.Conversion{codec.Convert(
		func(d time.Duration) (string, error) { return d.String(), nil },
		func(text string) (time.Duration, error) {
			seen = append(seen, text)
			return time.ParseDuration(text)
		},
	)}})
	if !slices.Equal(seen, []string{"1m"}) {
		t.Errorf("loading decoded %q, want only the default", seen)
	}
	wantEqual(t, pass(t, d, `{"every":"","timeout":""}`, ""), `{"every":"1m"}`)
}

func TestAnEmptyStringThatConvertTakesIsAValue(t *testing.T) {
	type label struct{ text string }
	type in struct {
		Label label `json:"label" jsonschema:"default=none"`
	}
	d := mustLoad[in](t, setup{conversions: []codec.Conversion{codec.Convert(
		func(l label) (string, error) { return l.text, nil },
		func(text string) (label, error) { return label{text}, nil },
	)}})
	wantEqual(t, pass(t, d, `{"label":""}`, ""), `{"label":""}`)
}
