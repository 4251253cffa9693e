package codec_test

import (
	"encoding/json"
	"errors"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/issue"
)

// rawTokens writes its items through the streaming method.
type rawTokens []jsontext.Value

func (r rawTokens) MarshalJSONTo(enc *jsontext.Encoder) error {
	err := enc.WriteToken(jsontext.BeginArray)
	for i := 0; i < len(r) && err == nil; i++ {
		err = enc.WriteValue(r[i])
	}
	if err != nil {
		return err
	}
	return enc.WriteToken(jsontext.EndArray)
}

func randomText(random *rand.Rand, pieces int) string {
	units := []string{"a", "é", "日", "😀", "\u2028", `"`, "\n", "\x01", "\x80", "\xf0\x9f"}
	var text strings.Builder
	for range pieces {
		text.WriteString(units[random.IntN(len(units))])
	}
	return text.String()
}

func TestLargeValuesAreWholeAndTheLimitIsExact(t *testing.T) {
	type row struct {
		Name  string `json:",omitempty"`
		Count *int
		When  time.Time
		Blob  []byte
		Tags  []any
	}
	random := rand.New(rand.NewPCG(3, 4))
	rows := map[int]row{}
	flags := map[string]bool{}
	var tokens rawTokens
	for i := range 5000 {
		rows[-i] = row{Name: randomText(random, i%9), Count: &i, Blob: make([]byte, i%5), Tags: []any{i, "x"}}
		flags[strconv.Itoa(i)] = true
		tokens = append(tokens, jsontext.Value(`"0123456789abcdef"`))
	}
	padded := json.RawMessage(`[" \" ",` + strings.Repeat(" ", 100_000) + `1]`)
	for i, test := range []struct{ value, same any }{
		{value: randomText(random, 100_000)},
		{value: map[string]string{randomText(random, 5000): randomText(random, 50_000)}},
		{value: [][]byte{make([]byte, 70_000), {1}, make([]byte, 200_000)}},
		{value: rows},
		{value: flags},
		{value: padded},
		{value: tokens, same: json.RawMessage("[" + strings.Repeat(`"0123456789abcdef",`, 4999) + `"0123456789abcdef"]`)},
	} {
		if test.same == nil {
			test.same = test.value
		}
		standard, _ := json.Marshal(test.same)
		want := strings.ReplaceAll(string(standard), `\ufffd`, "\ufffd")
		size := int64(len(want))
		got, err := plain.Marshal(plain.Output, test.value, codec.Encoding{Limit: size})
		if err != nil || string(got) != want {
			t.Errorf("%d: got %d bytes and %v, want %d", i, len(got), err, size)
		}
		for _, limit := range []int64{size - 1, size / 2} {
			if _, err := plain.Marshal(plain.Output, test.value, codec.Encoding{Limit: limit}); !errors.Is(err, codec.ErrTooLarge) {
				t.Errorf("%d: got %v for %d bytes at a limit of %d", i, err, size, limit)
			}
		}
	}
}

func TestInvalidUTF8FromAMarshalerIsReplaced(t *testing.T) {
	const bad = "{\"k\xff\":\"a\xe2\x80b\"}"
	got, err := plain.Marshal(plain.Output, []any{json.RawMessage(bad), rawTokens{jsontext.Value(bad)}}, codec.Encoding{})
	const mended = "{\"k\ufffd\":\"a\ufffd\ufffdb\"}"
	if err != nil || string(got) != "["+mended+",["+mended+"]]" {
		t.Errorf("got %q, %v", got, err)
	}
}

type roundedPaths []string

func (r *roundedPaths) MayBeRounded(path issue.Path) { *r = append(*r, path.String()) }

func TestTheFirstIntegerThatJavaScriptRoundsIsReported(t *testing.T) {
	type quoted struct {
		ID int64 `json:",string"`
	}
	exact := []any{int64(1 << 53), int64(-1 << 53), 1e18, quoted{1 << 60}, map[int64]int{1 << 60: 1}, "1234567890123456789"}
	for _, rounded := range []any{
		int64(1<<53 + 1), int64(-1 << 63), uint64(1<<64 - 1), json.Number("1234567890123456789"), new(big.Int).Lsh(big.NewInt(1), 80),
	} {
		var paths roundedPaths
		value := map[string]any{"a": exact, "b": []any{rounded, rounded}}
		if _, err := plain.Marshal(plain.Output, value, codec.Encoding{Rounding: &paths}); err != nil {
			t.Fatal(err)
		}
		if len(paths) != 1 || paths[0] != "b[0]" {
			t.Errorf("%v: got %q", rounded, paths)
		}
	}
}
