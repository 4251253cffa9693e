package args

import (
	"bytes"
	"fmt"
	"log/slog"
	"math"
	"math/big"
	"net"
	"net/netip"
	"reflect"
	"regexp"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/schema"
	"github.com/mcproc/mcproc/internal/shape"
)

// locate finds the values that fit the schema but not their Go type: a number
// out of range, a malformed UUID. The codec's own error has no path, and names
// Go types, so each leaf is decoded again by itself.
func (d *Decoder) locate(checked []byte) issue.List {
	l := locator{Decoder: d, dec: jsontext.NewDecoder(bytes.NewBuffer(checked))}
	l.visit(d.opts.Shape, false)
	if len(l.issues) == 0 {
		l.issues.Add(nil, "fits the schema, but is not in a form that this procedure can read")
	}
	return l.issues
}

// locator reads JSON that the walker wrote, so reading cannot fail.
type locator struct {
	*Decoder
	dec    *jsontext.Decoder
	path   issue.Path
	issues issue.List
}

func (l *locator) visit(s *shape.Shape, quoted bool) {
	inner, next := s.Deref(), l.dec.PeekKind()
	hasParts := next == '[' && inner.Kind == shape.List || next == '{' && (inner.Kind == shape.Map || inner.Kind == shape.Struct)
	if !hasParts {
		literal, _ := l.dec.ReadValue()
		if _, err := l.decodeAlone(s, quoted, literal); err != nil {
			l.issues.Add(l.path, l.advice(inner, literal, err))
		}
		return
	}
	_, _ = l.dec.ReadToken()
	for i := 0; l.dec.PeekKind() != ']' && l.dec.PeekKind() != '}'; i++ {
		if l.issues.Full() {
			return
		}
		if inner.Kind == shape.List {
			l.path = append(l.path, issue.Index(i))
			l.visit(inner.Elem, false)
		} else {
			l.member(inner)
		}
		l.path = l.path[:len(l.path)-1]
	}
	_, _ = l.dec.ReadToken()
}

func (l *locator) member(s *shape.Shape) {
	token, _ := l.dec.ReadToken()
	name := token.String()
	l.path = append(l.path, issue.Key(name))
	if s.Kind == shape.Map {
		key := appendQuoted(nil, name)
		probe := reflect.New(reflect.MapOf(s.Type.Key(), reflect.TypeFor[*struct{}]()))
		if err := l.opts.Codec.Unmarshal(fmt.Appendf(nil, "{%s:null}", key), probe.Interface()); err != nil {
			l.issues.Add(l.path, "as a key, "+l.advice(s.Key, key, err))
		}
		l.visit(s.Elem, false)
	} else if f := s.Field(name); f != nil {
		l.visit(f.Shape, f.Quoted)
	} else {
		_ = l.dec.SkipValue()
	}
}

// decodeAlone decodes one value as it would be in a field of the given shape.
func (d *Decoder) decodeAlone(s *shape.Shape, quoted bool, literal []byte) (reflect.Value, error) {
	if quoted {
		if inner, err := jsontext.AppendUnquote(nil, literal); err == nil {
			literal = inner
		}
	}
	target := reflect.New(s.Type)
	return target.Elem(), d.opts.Codec.Unmarshal(literal, target.Interface())
}

// advice says what a type takes. An unmarshaler's own error may hold anything,
// so it is shown only if Explain vouches for it.
func (l *locator) advice(s *shape.Shape, literal []byte, err error) string {
	if text, ok := l.opts.Explain(err); ok {
		return text
	}
	if form := l.formOf(s); form != "" {
		return "must be " + form + ", got " + excerpt(literal)
	}
	return "is not a valid value, got " + excerpt(literal) + "; see its description in the schema"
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

func (l *locator) formOf(s *shape.Shape) string {
	switch s.Kind {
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
	if form, ok := standardForms[s.Type]; ok && s.Kind != shape.Converted {
		return form
	}
	if schema.IsUUID(s.Type) && s.Kind != shape.Converted {
		return `a UUID such as "123e4567-e89b-12d3-a456-426614174000"`
	}
	if examples := l.examples(s); len(examples) > 0 {
		return "a value such as " + issue.Choices(examples)
	}
	return ""
}

// examples returns values that the type writes and reads back. For an integer
// enum, that tends to be its members.
func (l *locator) examples(s *shape.Shape) []string {
	candidates := []reflect.Value{reflect.Zero(s.Type)}
	switch {
	case s.Type == reflect.TypeFor[time.Duration]():
		candidates = []reflect.Value{reflect.ValueOf(30 * time.Second), reflect.ValueOf(90 * time.Minute)}
	case candidates[0].CanInt() || candidates[0].CanUint():
		for n := 1; n < 12; n++ {
			candidates = append(candidates, reflect.ValueOf(n).Convert(s.Type))
		}
	}
	var examples []string
	for _, candidate := range candidates {
		var literal []byte
		err := safe.Do(func() (err error) {
			if literal, err = l.opts.Codec.Marshal(candidate.Interface()); err == nil {
				_, err = l.decodeAlone(s, false, literal)
			}
			return err
		})
		if example := issue.Clip(string(literal), 80); err == nil && !slices.Contains(append(examples, `""`, "null", "{}"), example) {
			examples = append(examples, example)
		}
	}
	return examples
}
