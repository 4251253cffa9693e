package codec_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/shape"
)

var plain = codec.New()

// addressed has methods that need an address.
type addressed struct{ N int }

func (a *addressed) MarshalJSON() ([]byte, error) { return fmt.Appendf(nil, "[ %d ]", a.N), nil }
func (a *addressed) IsZero() bool                 { return a.N == 1 }

func (a *addressed) UnmarshalJSON(data []byte) error {
	a.N = len(data)
	return nil
}

// evenIsZero has an IsZero on its value.
type evenIsZero int

func (e evenIsZero) IsZero() bool { return e%2 == 0 }

type (
	Promoted struct {
		A int `json:"a,omitempty"`
		B string
	}
	unexported struct{ C bool }
	embedder   struct {
		*Promoted
		unexported
		B       float32
		Skipped int `json:"-"`
	}
	octet uint8
)

var leafTypes = []reflect.Type{
	reflect.TypeFor[bool](), reflect.TypeFor[int8](), reflect.TypeFor[int64](), reflect.TypeFor[uint16](),
	reflect.TypeFor[float32](), reflect.TypeFor[float64](), reflect.TypeFor[string](), reflect.TypeFor[[]byte](),
	reflect.TypeFor[[]octet](), reflect.TypeFor[json.Number](), reflect.TypeFor[json.RawMessage](),
	reflect.TypeFor[time.Time](), reflect.TypeFor[time.Duration](), reflect.TypeFor[netip.Addr](),
	reflect.TypeFor[slog.Level](), reflect.TypeFor[any](), reflect.TypeFor[addressed](),
	reflect.TypeFor[evenIsZero](), reflect.TypeFor[embedder](),
}

// generator makes random types, and random values of them.
type generator struct{ *rand.Rand }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) typ(depth int) reflect.Type {
	if depth == 0 {
		return pick(g, leafTypes...)
	}
	inner := g.typ(g.IntN(depth))
	key := pick(g, reflect.TypeFor[string](), reflect.TypeFor[int8](), reflect.TypeFor[netip.Addr]())
	return pick(g, reflect.PointerTo(inner), reflect.SliceOf(inner), reflect.ArrayOf(2, inner),
		reflect.MapOf(key, inner), g.record(depth-1))
}

func (g generator) record(depth int) reflect.Type {
	fields := make([]reflect.StructField, 1+g.IntN(4))
	for i := range fields {
		t := g.typ(g.IntN(depth + 1))
		option := pick(g, "", ",omitempty", ",omitzero", ",string")
		if shape.Indirect(t) == reflect.TypeFor[slog.Level]() {
			option = "" // under ",string", encoding/json cannot read what it wrote for such a type
		}
		tag := fmt.Sprintf(`json:"f%d%s"`, i, option)
		fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: t, Tag: reflect.StructTag(tag)}
	}
	return reflect.StructOf(fields)
}

func (g generator) value(t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	if g.IntN(6) == 0 {
		return v
	}
	switch target := v.Addr().Interface().(type) {
	case *time.Time:
		*target = time.Unix(g.Int64N(2e9), g.Int64N(1e9)).UTC()
	case *netip.Addr:
		*target = netip.AddrFrom4([4]byte{192, 0, 2, byte(g.IntN(3))})
	case *json.Number:
		*target = pick[json.Number](g, "1.50", "-2e3")
	case *json.RawMessage:
		*target = json.RawMessage(pick(g, `{ "a" : "\u0041<" }`, "1.0"))
	case *any:
		*target = pick[any](g, 1.5, "<a>", []any{nil, true}, map[string]any{"b": 1, "a": addressed{2}}, &addressed{3})
	default:
		g.fill(v)
	}
	return v
}

func (g generator) fill(v reflect.Value) {
	t := v.Type()
	switch {
	case v.CanInt():
		v.SetInt(pick[int64](g, -1, 1, 2, 100))
	case v.CanUint():
		v.SetUint(g.Uint64N(200))
	case v.CanFloat():
		v.SetFloat(pick(g, 0.1, -2.5, 1e-6, 1e-7, 1.5e-10, 1e20, 1e21, g.NormFloat64()))
	case t.Kind() == reflect.Bool:
		v.SetBool(true)
	case t.Kind() == reflect.String:
		v.SetString(pick(g, "a", "null", "<&>", "日本—\u2028\u2029", "\"\\\n\x01\x7f"))
	case t.Kind() == reflect.Pointer:
		v.Set(g.value(t.Elem()).Addr())
	case t.Kind() == reflect.Array:
		v.Index(0).Set(g.value(t.Elem()))
	case t.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(t, 0, 0))
		for range g.IntN(3) {
			v.Set(reflect.Append(v, g.value(t.Elem())))
		}
	case t.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(t))
		for range g.IntN(4) {
			v.SetMapIndex(g.value(t.Key()), g.value(t.Elem()))
		}
	case t.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				field.Set(g.value(field.Type()))
			}
		}
	}
}

func standardJSON(t *testing.T, v any) string {
	t.Helper()
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		t.Fatal(err)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func TestEncodingAgreesWithEncodingJSON(t *testing.T) {
	for seed := range uint64(1500) {
		g := generator{rand.New(rand.NewPCG(seed, 1))}
		v := g.value(g.record(3))
		want := standardJSON(t, v.Addr().Interface())
		got, err := plain.Marshal(plain.Output, v.Interface(), codec.Encoding{NilAsNull: true})
		if err != nil || string(got) != want {
			t.Fatalf("seed %d: %v\ngot  %s (%v)\nwant %s", seed, v.Type(), got, err, want)
		}
	}
}

// misreadsQuotedNull reports whether encoding/json takes the text "null" under
// ",string" for no value, as it does under GOEXPERIMENT=jsonv2.
func misreadsQuotedNull() bool {
	var probe struct {
		Text string `json:",string"`
	}
	err := json.Unmarshal([]byte(`{"Text":"\"null\""}`), &probe)
	return err != nil || probe.Text != "null"
}

func TestDecodingAgreesWithEncodingJSON(t *testing.T) {
	swaps := [][2]string{{"", ""}, {":1", ":300"}, {":2", ":2.5"}, {"true", "null"}, {`"a"`, "7"}, {"[]", "{}"}, {"{", `{"x":[1],`}}
	var accepted, refused int
	for seed := range uint64(3000) {
		g := generator{rand.New(rand.NewPCG(seed, 2))}
		typ := g.record(3)
		swap := pick(g, swaps...)
		data := []byte(strings.Replace(standardJSON(t, g.value(typ).Addr().Interface()), swap[0], swap[1], 1))

		if misreadsQuotedNull() && bytes.Contains(data, []byte(`"\"null\""`)) {
			continue
		}

		// Both start from the same value, so that merging is compared too.
		existing := func() any { return generator{rand.New(rand.NewPCG(seed, 3))}.value(typ).Addr().Interface() }
		got := existing()
		want := existing()
		err := plain.Unmarshal(plain.ClientOutput, data, got)
		wantErr := json.Unmarshal(data, want)
		switch {
		case (err == nil) != (wantErr == nil):
			t.Fatalf("seed %d: %v\n%s\ngot error %v, want %v", seed, typ, data, err, wantErr)
		case err != nil:
			refused++
		case !reflect.DeepEqual(got, want):
			t.Fatalf("seed %d: %v\n%s\ngot  %+v\nwant %+v", seed, typ, data, got, want)
		default:
			accepted++
		}
	}
	if accepted < 1000 || refused < 100 {
		t.Errorf("the generator is lopsided: %d accepted, %d refused", accepted, refused)
	}
}

func TestEncodingBeyondEncodingJSON(t *testing.T) {
	type unsupported struct {
		C *chan int
		M map[bool]int
	}
	for want, v := range map[string]any{
		`[[],{},""]`:          []any{[]int(nil), map[string]int(nil), []byte(nil)},
		`{"1.5":2,"a":1}`:     map[any]int{"a": 1, 1.5: 2},
		`[{"C":null,"M":{}}]`: []any{unsupported{}},
		"\"a\ufffd\"":         "a\xff",
	} {
		if got, err := plain.Marshal(plain.Output, v, codec.Encoding{}); err != nil || string(got) != want {
			t.Errorf("got %s (%v), want %s", got, err, want)
		}
	}
}

func TestWhatCannotBeEncodedIsAnError(t *testing.T) {
	var self any
	self = &self
	loop := map[string]any{}
	loop["a"] = loop
	loop["b"] = loop
	var deep any
	for range 200_000 {
		deep = new(deep)
	}
	type endless struct{ N int }
	c := codec.New(codec.Convert(
		func(e endless) (any, error) { return endless{e.N + 1}, nil },
		func(any) (endless, error) { return endless{}, nil }))

	for i, test := range []struct {
		value any
		want  string
	}{
		{self, "contains itself"},
		{loop, "contains itself"},
		{deep, "too deeply"},
		{endless{}, "too deeply"},
		{map[string]any{"a": []any{1, math.NaN()}}, "at a[1]: unsupported value: NaN"},
		{[]any{make(chan int)}, "cannot carry chan int"},
		{map[bool]int{true: 1}, "neither a string nor a number"},
		{json.Number("1 "), "not a JSON number"},
		{json.RawMessage("{"), "EOF"},
	} {
		if files, err := c.FindFiles(test.value); len(files) > 0 || err != nil {
			t.Errorf("case %d: found %v (%v), want no file", i, files, err)
		}
		_, err := c.Marshal(c.Output, test.value, codec.Encoding{})
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("case %d: got %v, want %q", i, err, test.want)
		}
	}
}

func TestAnAnyKeepsTheDigitsOfALargeInteger(t *testing.T) {
	var got any
	err := plain.Unmarshal(plain.Input, []byte(`[9007199254740993,9007199254740992,1e999]`), &got)
	want := []any{json.Number("9007199254740993"), 9007199254740992.0, json.Number("1e999")}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v (%v), want %#v", got, err, want)
	}
}

func TestFailuresHavePaths(t *testing.T) {
	var target struct {
		List []int8
		Map  map[uint8]*big.Int
	}
	err := plain.Unmarshal(plain.Input, []byte(`{"List":[1,200],"Map":{"256":1,"2":"x"}}`), &target)
	failures, _ := errors.AsType[codec.Failures](err)
	var got []string
	for _, f := range failures {
		got = append(got, fmt.Sprintf("%v %s %v", f.Path, f.Literal, f.IsKey))
	}
	if want := []string{"List[1] 200 false", `Map.256 "256" true`, `Map.2 "x" false`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	err = plain.Unmarshal(plain.Input, []byte(`{"List":[`+strings.Repeat("200,", 100)+`1]}`), &target)
	if failures, _ := errors.AsType[codec.Failures](err); len(failures) != issue.Max {
		t.Errorf("got %d failures, want %d", len(failures), issue.Max)
	}
}

// streamed hands its value back to the JSON library.
type streamed[T any] struct{ value T }

func (s streamed[T]) MarshalJSONTo(enc *jsontext.Encoder) error {
	return jsonv2.MarshalEncode(enc, s.value)
}

func (s *streamed[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	return jsonv2.UnmarshalDecode(dec, &s.value)
}

func TestShapesHoldInsideStreamingMethods(t *testing.T) {
	type id int
	type account struct {
		ID   id
		Hash string `jsonschema:"-"`
	}
	c := codec.New(codec.Convert(
		func(n id) (string, error) { return strconv.Itoa(int(n)), nil },
		func(text string) (id, error) { return id(len(text)), nil }))

	data, err := c.Marshal(c.Output, streamed[[]any]{[]any{id(1), &account{2, "secret"}, nil}}, codec.Encoding{})
	if want := `["1",{"ID":"2"},null]`; err != nil || string(data) != want {
		t.Errorf("got %s (%v), want %s", data, err, want)
	}
	var got streamed[[]account]
	err = c.Unmarshal(c.Input, []byte(`[{"ID":"abc","Hash":"x"}]`), &got)
	if err != nil || !slices.Equal(got.value, []account{{ID: 3}}) {
		t.Errorf("got %+v (%v)", got, err)
	}
}

func TestEqualConversionsShareACodec(t *testing.T) {
	first := codec.Convert(func(int) (string, error) { return "", nil }, strconv.Atoi)
	last := codec.Convert(func(bool) (string, error) { return "", nil }, strconv.ParseBool)
	both := plain.With(first, last)
	if plain.With(first, last) != both || plain.With(last) == both {
		t.Error("a codec must be shared exactly where the conversions are the same")
	}
}
