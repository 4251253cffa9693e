package args

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"net/url"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/mcproc/mcproc/internal/codec"
)

// spent is what one call of Decode gave, and what it allocated.
type spent[T any] struct {
	value T
	err   error
	bytes uint64
}

func decodeCounting[T any](t *testing.T, with setup, input string, params url.Values) spent[T] {
	t.Helper()
	d := mustLoad[T](t, with)
	data := []byte(input)
	var result spent[T]
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	result.err = d.Decode(t.Context(), data, params, &result.value)
	runtime.ReadMemStats(&after)
	result.bytes = after.TotalAlloc - before.TotalAlloc
	return result
}

func (s spent[T]) wantRefused(t *testing.T, advice string, maxBytes uint64) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(s.err), advice) || s.bytes > maxBytes {
		t.Errorf("%T: got %.200v after %d bytes, want %q within %d", s.value, s.err, s.bytes, advice, maxBytes)
	}
}

func (s spent[T]) wantAccepted(t *testing.T) T {
	t.Helper()
	if s.err != nil {
		t.Fatalf("%T: %.200v", s.value, s.err)
	}
	return s.value
}

func listOf(item string, count int) string {
	return "[" + strings.Repeat(item+",", count-1) + item + "]"
}

func objectOf(value string, count int) string {
	members := make([]string, count)
	for i := range members {
		members[i] = fmt.Sprintf(`"%d":%s`, i, value)
	}
	return "{" + strings.Join(members, ",") + "}"
}

// cents reads its text with math/big, but keeps no big number.
type cents int64

func (c *cents) UnmarshalText(text []byte) error {
	amount, ok := new(big.Rat).SetString(string(text))
	if !ok {
		return errors.New("no amount")
	}
	*c = cents(amount.Num().Int64() * 100)
	return nil
}

// commitHash has text that can look like a number.
type commitHash uint64

func (h *commitHash) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(string(text), 16, 64)
	*h = commitHash(n)
	return err
}

// tidied hands its JSON to encoding/json.
type tidied[T any] struct {
	V    T
	Note string
}

func (v *tidied[T]) UnmarshalJSON(data []byte) error {
	type plain tidied[T]
	return json.Unmarshal(data, (*plain)(v))
}

func TestQuotedNumbersKeepToTheLimit(t *testing.T) {
	const (
		advice = "an exponent of at most 400"
		little = 64 << 10
		huge   = `"1e999999"`
	)
	type quoted struct {
		Float  float64     `json:"float,string,omitempty"`
		Number json.Number `json:"number,string,omitempty"`
	}
	fromText := setup{conversions: []codec.Conversion{codec.Convert(nil, func(string) (big.Float, error) {
		return big.Float{}, nil
	})}}
	decodeCounting[[]big.Rat](t, setup{}, listOf(huge, 10), nil).wantRefused(t, "[0]: must be a number of", little)
	decodeCounting[[]*big.Rat](t, setup{schema: `{}`}, listOf(huge, 10), nil).wantRefused(t, advice, little)
	decodeCounting[[]big.Rat](t, setup{}, "", url.Values{"input": {"1e999999"}}).wantRefused(t, advice, little)
	decodeCounting[[]big.Float](t, fromText, huge, nil).wantRefused(t, advice, little)
	decodeCounting[map[cents]int](t, setup{}, `{`+huge+`:1}`, nil).wantRefused(t, advice, little)
	decodeCounting[quoted](t, setup{}, `{"float":"1e-999"}`, nil).wantRefused(t, advice, little)
	decodeCounting[quoted](t, setup{}, `{"number":`+huge+`}`, nil).wantRefused(t, advice, little)
	decodeCounting[tidied[[]big.Rat]](t, setup{}, `{"v":[`+huge+`]}`, nil).wantRefused(t, advice, little)
	decodeCounting[int](t, setup{}, `"`+strings.Repeat("1", 3000)+`"`, nil).wantRefused(t, advice, little)

	decodeCounting[[]big.Rat](t, setup{}, `["1e400","1/3","0x1e999"]`, nil).wantAccepted(t)
	decodeCounting[map[string]any](t, setup{}, `{`+huge+`:`+huge+`}`, nil).wantAccepted(t)
	decodeCounting[commitHash](t, setup{}, `"123e4567"`, nil).wantAccepted(t)
	decodeCounting[tidied[big.Rat]](t, setup{}, `{"V":"1","Note":`+huge+`}`, nil).wantAccepted(t)
}

func TestHugeNumbersInAnyForm(t *testing.T) {
	digits := strings.Repeat("7", maxNumberLength+1)
	for text, want := range map[string]bool{
		"1e400": false, "-1.5E-400": false, "0x1e999": false, "e999": false, "1e": false, "a1e999": false, "1e999x": false,
		"1e401": true, "+.1e-401": true, "1_0e9_9_9": true, "0x1p9999": true, "0b1e999": true, "EUR 1e999": true,
		"1e99999999999999999999": true, digits: true, "1/" + digits: true, digits + "x": true,
	} {
		if got := holdsHugeNumber([]byte(text)); got != want {
			t.Errorf("%.30s: got %v", text, got)
		}
	}
}

// Embedding is exported, so that it can be embedded by pointer.
type Embedding struct {
	ID     int           `json:"id,omitempty"`
	Vector [1536]float32 `json:"vector,omitzero"`
}

func TestTheDecodedSizeIsCheckedFirst(t *testing.T) {
	const (
		advice = "more than 64 MiB once decoded"
		count  = 20_000
		little = 12 << 20 // of the 120 MiB that they would take; the race detector adds to it
	)
	type handle int
	type embedder struct{ *Embedding }
	byWire := setup{conversions: []codec.Conversion{codec.Convert(nil, func(Embedding) (handle, error) { return 0, nil })}}
	empties := listOf("{}", count)

	decodeCounting[[]Embedding](t, setup{}, empties, nil).wantRefused(t, advice, little)
	decodeCounting[[]Embedding](t, setup{schema: `{}`}, listOf("null", count), nil).wantRefused(t, advice, little)
	decodeCounting[[]*Embedding](t, setup{}, empties, nil).wantRefused(t, advice, little)
	decodeCounting[[][1]Embedding](t, setup{}, empties, nil).wantRefused(t, advice, little)
	decodeCounting[map[string]Embedding](t, setup{}, objectOf("{}", count), nil).wantRefused(t, advice, little)
	decodeCounting[[]map[string]Embedding](t, setup{}, empties, nil).wantRefused(t, advice, little)
	decodeCounting[[]embedder](t, setup{}, listOf(`{"id":1}`, count), nil).wantRefused(t, advice, little)
	decodeCounting[[]handle](t, byWire, empties, nil).wantRefused(t, advice, little)
	decodeCounting[tidied[[]Embedding]](t, setup{}, `{"V":`+empties+`}`, nil).wantRefused(t, advice, little)

	// These leave the large part nil.
	wantEqual(t, len(decodeCounting[[]embedder](t, setup{}, empties, nil).wantAccepted(t)), count)
	wantEqual(t, len(decodeCounting[[]*Embedding](t, setup{}, listOf("null", count), nil).wantAccepted(t)), count)
}

func TestALargeInputMayDecodeToMore(t *testing.T) {
	items := listOf("{}", 11_000) // a little over 64 MiB
	decodeCounting[[]*Embedding](t, setup{}, items, nil).wantRefused(t, "once decoded", 1<<20)
	decodeCounting[[]*Embedding](t, setup{}, "["+strings.Repeat(" ", 3<<20)+items[1:], nil).wantAccepted(t)
}

func TestDefaultsCountTowardsTheSize(t *testing.T) {
	type note struct {
		Text string `json:"text"`
	}
	text := strings.Repeat("a", 1000)
	with := setup{schema: `{"type":"array","items":{"type":"object","not":{"maxProperties":0},
		"properties":{"text":{"default":"` + text + `"}}}}`}
	decodeCounting[[]note](t, with, listOf("{}", 100_000), nil).wantRefused(t, "once decoded", 32<<20)

	// More defaults than one walk writes.
	notes := decodeCounting[[]note](t, with, listOf("{}", 2000), nil).wantAccepted(t)
	wantEqual(t, len(notes), 2000)
	wantEqual(t, notes[1999].Text, text)
}

func TestNothingPastAMaximumIsWalked(t *testing.T) {
	type item struct {
		Size int `json:"size" jsonschema:"default=20"`
	}
	type in struct {
		List []item          `json:"list,omitempty" validate:"max=100"`
		Map  map[string]item `json:"map,omitempty" validate:"max=100"`
	}
	for input, advice := range map[string]string{
		`{"list":` + listOf("{}", 130_000) + `}`: "list: must have at most 100 items, got 1101 or more",
		`{"list":` + listOf("{}", 101) + `}`:     "list: must have at most 100 items, got 101",
		`{"map":` + objectOf("{}", 40_000) + `}`: "map: must have at most 100 keys, got 1101 or more",
		`{"map":` + objectOf("{}", 101) + `}`:    "map: must have at most 100 keys, got 101",
	} {
		result := decodeCounting[in](t, setup{}, input, nil)
		result.wantRefused(t, advice, 512<<10)
		wantEqual(t, fmt.Sprint(result.err), advice)
	}
	decodeCounting[in](t, setup{}, `{"list":`+listOf("{}", 100)+`,"map":`+objectOf("{}", 100)+`}`, nil).wantAccepted(t)
}

func TestNothingIsBuiltBelowAKeyThatIsNotTaken(t *testing.T) {
	type in struct {
		Name  string         `json:"name,omitempty"`
		Page  struct{}       `json:"page,omitzero"`
		Sizes map[string]int `json:"sizes,omitempty"`
	}
	const keys = 1000
	brackets := strings.Repeat("[]", 120)
	flood := func(format string) url.Values {
		params := url.Values{}
		for i := range keys {
			params.Set(fmt.Sprintf(format, i)+brackets, "1")
		}
		return params
	}
	sent := uint64(keys * len(brackets))
	for format, advice := range map[string]string{
		"k%d":       "k0: unknown key",
		"page[%d]":  "page.0: unknown key",
		"name[%d]":  "name: must be a string, got an object",
		"sizes[%d]": "sizes.0: must be an integer, got an object",
	} {
		decodeCounting[in](t, setup{}, "", flood(format)).wantRefused(t, advice, sent)
	}
	dropped := decodeCounting[in](t, setup{dropUnknown: true}, "", flood("k%d"))
	dropped.wantAccepted(t)
	wantEqual(t, dropped.bytes < sent, true)

	tooDeep := url.Values{"a" + strings.Repeat("[a]", 100_000): {"1"}}
	decodeCounting[map[string]any](t, setup{}, "", tooDeep).wantRefused(t, "more than 128 levels", 1<<20)
}

func TestJSONInStringsIsNotCopiedForEachLevel(t *testing.T) {
	type link struct {
		Next *link  `json:"next"`
		Text string `json:"text,omitempty"`
	}
	// These escapes grow by a few bytes a level, where the short ones would double.
	escaper := strings.NewReplacer(`\`, `\u005c`, `"`, `\u0022`)
	nested := func(depth, textBytes int) string {
		document := `{"text":"` + strings.Repeat("a", textBytes) + `"}`
		for range depth {
			document = `{"next":"` + escaper.Replace(document) + `"}`
		}
		return document
	}
	decodeCounting[link](t, setup{}, nested(100, 1<<20), nil).wantRefused(t, "JSON in strings that nest", 16<<20)
	decodeCounting[link](t, setup{}, nested(4, 1<<20), nil).wantAccepted(t)
	decodeCounting[link](t, setup{}, nested(20, 1), nil).wantAccepted(t)
}

func TestWorkStopsWithTheCall(t *testing.T) {
	type id int
	const count = 100_000
	input := []byte(listOf(`"name"`, count))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	lookups := 0
	d := mustLoad[[]id](t, setup{conversions: []codec.Conversion{codec.Convert(nil, func(string) (id, error) {
		lookups++
		cancel()
		return 0, nil
	})}})

	wantEqual(t, d.Decode(ctx, input, nil, new([]id)), context.Canceled)
	wantEqual(t, 0 < lookups && lookups < 200, true)

	w := newWalker(ctx, d, true)
	w.check(input, nil)
	wantEqual(t, w.err(), context.Canceled)
	wantEqual(t, w.values < 1000, true)
}
