package args

import (
	"encoding/json"
	"errors"
	"net/url"
	"reflect"
	"testing"

	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/rules"
	"github.com/mcproc/mcproc/internal/schema"
	"github.com/mcproc/mcproc/internal/shape"
)

// setup is what a test may choose about its decoder.
type setup struct {
	schema      string // hand-written; "" reflects one
	strict      bool
	dropUnknown bool
	conversions []codec.Conversion
}

// load builds the decoder of T as the root package does.
func load[T any](with setup) (*Decoder, error) {
	wire := map[reflect.Type]reflect.Type{}
	for _, conversion := range with.conversions {
		wire[conversion.From] = conversion.Wire
	}
	s, errs := shape.Of(reflect.TypeFor[T](), shape.Options{Input: true, Wire: wire})
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	checker := rules.NewChecker(nil)
	document := json.RawMessage(with.schema)
	if with.schema == "" {
		document = schema.Input(s, checker, with.dropUnknown).Enforced
	}
	d, errs := NewDecoder(document, Options{
		Shape:       s,
		Codec:       codec.New(with.conversions...),
		Rules:       checker,
		Strict:      with.strict,
		DropUnknown: with.dropUnknown,
		HandWritten: with.schema != "",
		Explain:     func(error) (string, bool) { return "", false },
	})
	return d, errors.Join(errs...)
}

func mustLoad[T any](t testing.TB, with setup) *Decoder {
	t.Helper()
	d, err := load[T](with)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// pass returns the checked JSON that the pass writes, or else its issues.
func pass(t *testing.T, d *Decoder, input, query string) string {
	t.Helper()
	params, err := url.ParseQuery(query)
	if err != nil {
		t.Fatal(err)
	}
	w := newWalker(t.Context(), d, !d.opts.Strict)
	defer w.release()
	w.root([]byte(input), params)
	if err := w.issues.Err(); err != nil {
		return err.Error()
	}
	w.restoreNils()
	return string(w.out)
}

// schemaCase is an input under a hand-written schema, and what the pass makes of it.
type schemaCase struct{ schema, input, want string }

// runSchemaCases runs each case with T as the Go type.
func runSchemaCases[T any](t *testing.T, with setup, cases []schemaCase) {
	t.Helper()
	for _, test := range cases {
		with.schema = test.schema
		if got := pass(t, mustLoad[T](t, with), test.input, ""); got != test.want {
			t.Errorf("schema %s\nsent %.200s\ngot  %s\nwant %s", test.schema, test.input, got, test.want)
		}
	}
}

// inputCase is an input, and what the pass makes of it.
type inputCase struct{ input, want string }

func runInputCases(t *testing.T, d *Decoder, cases []inputCase) {
	t.Helper()
	for _, test := range cases {
		if got := pass(t, d, test.input, ""); got != test.want {
			t.Errorf("sent %.200s\ngot  %s\nwant %s", test.input, got, test.want)
		}
	}
}

func wantEqual[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}
