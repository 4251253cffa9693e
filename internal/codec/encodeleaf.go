package codec

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/shape"
)

// longestPiece is how much of a string is written at once. Escapes can make it six
// times as long, and it must still fit what is left of a chunk.
const longestPiece = 1024

func (e *encoder) string(text string, quoted bool) error {
	if !e.fits(len(text)) {
		return ErrTooLarge
	}
	if quoted {
		text = string(appendString(nil, text))
	}
	if len(text) <= longestPiece {
		e.out = appendString(e.out, text)
		return nil
	}

	e.write(`"`)
	for text != "" {
		piece := firstPiece(text)
		text = text[len(piece):]
		if err := e.reserve(len(piece)); err != nil {
			return err
		}
		start := len(e.out)
		e.out = appendString(e.out, piece)
		e.out = append(e.out[:start], e.out[start+1:len(e.out)-1]...) // less its quotes
	}
	e.write(`"`)
	return nil
}

// firstPiece cuts text between two characters.
func firstPiece(text string) string {
	if len(text) <= longestPiece {
		return text
	}
	for end := longestPiece; end > longestPiece-utf8.UTFMax; end-- {
		if utf8.RuneStart(text[end]) {
			return text[:end]
		}
	}
	return text[:longestPiece] // it is invalid here, wherever it is cut
}

// appendString replaces bad UTF-8, and escapes U+2028 and U+2029, as
// encoding/json does.
func appendString(out []byte, text string) []byte {
	const separatorLead = 0xE2 // the first byte of both
	start := len(out)
	out, _ = jsontext.AppendQuote(out, text) // its error only tells of the replacement
	if strings.IndexByte(text, separatorLead) >= 0 {
		out, _ = jsontext.AppendFormat(out[:start], out[start:], jsontext.EscapeForJS(true)) // it is valid
	}
	return out
}

func (e *encoder) scalar(s *shape.Shape, v reflect.Value, quoted bool) error {
	if quoted {
		e.write(`"`)
	}
	start := len(e.out)
	switch s.Kind {
	case shape.Bool:
		e.out = strconv.AppendBool(e.out, v.Bool())
	case shape.Int:
		e.out = strconv.AppendInt(e.out, v.Int(), 10)
	case shape.Uint:
		e.out = strconv.AppendUint(e.out, v.Uint(), 10)
	case shape.Float:
		f := v.Float()
		if math.IsNaN(f) || math.IsInf(f, 0) {
			return fmt.Errorf("unsupported value: %v", f)
		}
		e.out = appendFloat(e.out, f, s.Type.Bits())
	case shape.Number:
		number := cmp.Or(v.String(), "0")
		if !e.fits(len(number)) {
			return ErrTooLarge
		}
		if !isNumber(number) {
			return fmt.Errorf("%q is not a JSON number", number)
		}
		e.write(number)
	}
	if quoted {
		e.write(`"`)
	} else if s.Kind != shape.Float {
		e.watchRounding(e.out[start:])
	}
	return nil
}

// appendFloat writes a number as JavaScript does. jsontext.AppendFloat would
// serve, but Go 1.26 lacks it under GOEXPERIMENT=jsonv2.
func appendFloat(out []byte, f float64, bits int) []byte {
	size := math.Abs(f)
	isPlain := size >= 1e-6 && size < 1e21
	if bits == 32 {
		isPlain = float32(size) >= 1e-6 && float32(size) < 1e21
	}
	if isPlain || f == 0 {
		return strconv.AppendFloat(out, f, 'f', -1, bits)
	}
	return append(out, strings.Replace(strconv.FormatFloat(f, 'e', -1, bits), "e-0", "e-", 1)...)
}

func isNumber(text string) bool {
	literal := jsontext.Value(text)
	return literal.Kind() == '0' && literal.IsValid() && strings.TrimSpace(text) == text
}

func (e *encoder) time(v reflect.Value) error {
	t, _ := reflect.TypeAssert[time.Time](v)
	out, err := t.AppendText(append(e.out, '"'))
	if err != nil {
		return err
	}
	e.out = append(out, '"')
	return nil
}

func (e *encoder) bytes(v reflect.Value) error {
	if e.NilAsNull && v.IsNil() {
		e.write("null")
		return nil
	}
	size := base64.StdEncoding.EncodedLen(v.Len()) + len(`""`)
	if err := e.reserve(size); err != nil {
		return err
	}
	e.out = append(slices.Grow(e.out, size), '"')
	e.out = base64.StdEncoding.AppendEncode(e.out, v.Bytes())
	e.write(`"`)
	return nil
}
