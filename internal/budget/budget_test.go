package budget_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/mcproc/mcproc/internal/budget"
)

func TestCheckIsExactWhateverMustBeEscaped(t *testing.T) {
	for _, unit := range []string{"a", `"`, `\`, "<", "&", "\x01", "\u2028", "日", "\xff"} {
		text := strings.Repeat(unit, 5000)
		encoded, _ := json.Marshal(text)
		exact := budget.Budget{Limit: int64(len(encoded))}
		short := budget.Budget{Limit: exact.Limit - 1}
		if exact.Check(text, text) != nil || !errors.Is(short.Check(text, text), budget.ErrExceeded) {
			t.Errorf("%q: the limit is not at %d bytes", unit, len(encoded))
		}
	}
}

func TestCheckDoesNotEncodeWhatSurelyFits(t *testing.T) {
	unencodable := make(chan int)
	room := budget.Budget{Limit: 10_000}
	for text, encodes := range map[string]bool{
		"short":                   false,
		strings.Repeat("a", 8000): false,
		strings.Repeat("<", 8000): true,
	} {
		if err := room.Check(unencodable, text); (err != nil) != encodes {
			t.Errorf("%.10s: got %v", text, err)
		}
	}
}

func TestBodiesShareTheLimit(t *testing.T) {
	room := budget.Budget{Limit: 10}
	if data, err := room.Read(t.Context(), strings.NewReader("123456")); err != nil || string(data) != "123456" {
		t.Fatalf("got %q, %v", data, err)
	}
	second := strings.NewReader("1234567890")
	if _, err := room.Read(t.Context(), second); !errors.Is(err, budget.ErrExceeded) || second.Len() != 5 {
		t.Errorf("got %v, with %d bytes unread", err, second.Len())
	}
}

func TestABodyCountsAsItIsEncoded(t *testing.T) {
	for _, content := range []string{strings.Repeat("\xff", 9000), strings.Repeat("<", 2000)} {
		room := budget.Budget{Limit: 11_000}
		if _, err := room.Read(t.Context(), strings.NewReader(content)); err != nil {
			t.Fatal(err)
		}
		if err := room.Check(content); !errors.Is(err, budget.ErrExceeded) {
			t.Errorf("%.3q: got %v", content, err)
		}
	}
}

func TestReadReportsWhyItStopped(t *testing.T) {
	room := budget.Budget{Limit: math.MaxInt64}
	if _, err := room.Read(t.Context(), iotest.ErrReader(io.ErrClosedPipe)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := room.Read(ended, strings.NewReader("a")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
