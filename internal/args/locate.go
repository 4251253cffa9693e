package args

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/big"
	"net"
	"net/netip"
	"reflect"
	"regexp"
	"slices"

	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/schema"
	"github.com/mcproc/mcproc/internal/shape"
)

// locate words the values that fit the schema but not their Go type: a number out
// of range, a malformed UUID. The codec's own errors name Go types.
func (d *Decoder) locate(err error) issue.List {
	var issues issue.List
	failures, _ := errors.AsType[codec.Failures](err)
	for _, failure := range failures {
		advice := d.adviceFor(failure)
		if failure.IsKey {
			advice = "as a key, " + advice
		}
		issues.Add(failure.Path, advice)
	}
	if len(issues) == 0 {
		issues.Add(nil, "fits the schema, but is not in a form that this procedure can read")
	}
	return issues
}

// adviceFor says what a type takes. An unmarshaler's own error may hold anything,
// so it is shown only if Explain vouches for it.
func (d *Decoder) adviceFor(failure codec.Failure) string {
	if text, ok := d.opts.Explain(failure.Err); ok {
		return text
	}
	got := excerpt(failure.Literal)
	if form := formOf(failure); form != "" {
		return "must be " + form + ", got " + got
	}
	return "is not a valid value, got " + got + "; see its description in the schema"
}

var standardForms = map[reflect.Type]string{
	reflect.TypeFor[netip.Addr]():     `an IP address such as "192.0.2.1"`,
	reflect.TypeFor[net.IP]():         `an IP address such as "192.0.2.1"`,
	reflect.TypeFor[netip.Prefix]():   `a network such as "192.0.2.0/24"`,
	reflect.TypeFor[netip.AddrPort](): `an IP address and port such as "192.0.2.1:80"`,
	reflect.TypeFor[slog.Level]():     `one of "DEBUG", "INFO", "WARN", "ERROR"`,
	reflect.TypeFor[big.Int]():        "an integer in plain digits, without quotes",
	reflect.TypeFor[regexp.Regexp]():  "a regular expression in RE2 syntax",
}

// formOf describes the values that the shape of a failure takes, or returns "".
func formOf(failure codec.Failure) string {
	s := failure.Shape
	if literals, _ := s.SpelledMembers(); literals != nil {
		var members []string
		for _, literal := range literals {
			members = append(members, string(literal))
		}
		return "one of " + issue.Choices(members)
	}
	switch s.Kind {
	case shape.Converted:
		return "" // only its functions know, and they are never called with made-up values
	case shape.Int:
		shift := 64 - s.Type.Bits()
		return fmt.Sprintf("an integer from %d to %d", int64(math.MinInt64)>>shift, int64(math.MaxInt64)>>shift)
	case shape.Uint:
		return fmt.Sprintf("an integer from 0 to %d", uint64(math.MaxUint64)>>(64-s.Type.Bits()))
	case shape.Float:
		limit := map[int]string{32: "3.4e38", 64: "1.7e308"}[s.Type.Bits()]
		return "a number from -" + limit + " to " + limit
	case shape.Time:
		return timeForm
	case shape.Bytes:
		return base64Form
	case shape.Number:
		return "a number"
	case shape.Bool:
		return typeNames(typeBoolean)
	case shape.String:
		return typeNames(typeString)
	case shape.List:
		return typeNames(typeArray)
	case shape.Map, shape.Struct:
		return typeNames(typeObject)
	}
	if form, ok := standardForms[s.Type]; ok {
		return form
	}
	if schema.IsUUID(s.Type) {
		return `a UUID such as "123e4567-e89b-12d3-a456-426614174000"`
	}
	if form := guideAdvice(failure); form != "" {
		return form
	}
	if examples := examplesOf(s.Type); len(examples) > 0 {
		return "a value such as " + issue.Choices(examples)
	}
	return ""
}

// unconverted tries out made-up values, which no Convert function may see.
var unconverted = codec.New()

// examplesOf returns values that a type writes and reads back. For an integer
// enum, that tends to be its members.
func examplesOf(t reflect.Type) []string {
	const (
		integersTried = 12
		longest       = 80
	)
	zero := reflect.Zero(t)
	candidates := []reflect.Value{zero}
	if zero.CanInt() || zero.CanUint() {
		for n := 1; n < integersTried; n++ {
			candidates = append(candidates, reflect.ValueOf(n).Convert(t))
		}
	}

	uninformative := []string{`""`, "null", "{}"}
	var examples []string
	for _, candidate := range candidates {
		literal, err := roundTrip(candidate)
		example := issue.Clip(string(literal), longest)
		if err == nil && !slices.Contains(uninformative, example) && !slices.Contains(examples, example) {
			examples = append(examples, example)
		}
	}
	return examples
}

// roundTrip returns the JSON of v, or an error unless its type takes that back.
func roundTrip(v reflect.Value) (literal []byte, err error) {
	defer safe.Recover(&err)
	literal, err = unconverted.Marshal(unconverted.Output, v.Interface(), codec.Encoding{})
	if err != nil {
		return nil, err
	}
	return literal, unconverted.Unmarshal(unconverted.Input, literal, reflect.New(v.Type()).Interface())
}
