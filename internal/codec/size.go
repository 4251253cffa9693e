package codec

import (
	"encoding/base64"
	"reflect"

	"github.com/mcproc/mcproc/internal/shape"
)

// mapSurelyTooLarge spares the encoder from sorting the entries of a large map only
// to stop among them. Sorting can take more memory than the JSON would.
func (e *encoder) mapSurelyTooLarge(s *shape.Shape, v reflect.Value) bool {
	const (
		sortingBytes = 256 // a generous guess at what one entry costs
		levels       = 4   // how far to look into each value
	)
	if e.fits(v.Len() * sortingBytes) {
		return false
	}
	key := reflect.New(s.Type.Key()).Elem()
	value := reflect.New(s.Type.Elem()).Elem()
	size := 0
	for next := v.MapRange(); next.Next() && e.fits(size); {
		key.SetIterKey(next)
		value.SetIterValue(next)
		size += leastKeySize(s.Key, key) + len(":") + leastSize(s.Elem, value, levels) + len(",")
	}
	return !e.fits(size)
}

func leastKeySize(s *shape.Shape, key reflect.Value) int {
	if s.Kind == shape.Int || s.Kind == shape.Uint {
		return len(`""`) + leastSize(s, key, 0)
	}
	return leastSize(s, key, 0)
}

// leastSize returns a size that the JSON of v is sure to reach. It calls no
// marshaler and no conversion.
func leastSize(s *shape.Shape, v reflect.Value, levels int) int {
	switch {
	case s.Err != nil || isNil(v):
		return 1
	case s.Kind == shape.String:
		return v.Len() + len(`""`)
	case s.Kind == shape.Bytes:
		return base64.StdEncoding.EncodedLen(v.Len()) + len(`""`)
	case s.Kind == shape.Bool:
		return len("true")
	case s.Kind == shape.Int:
		return digits(v.Int())
	case s.Kind == shape.Uint:
		return digits(v.Uint())
	case s.Kind == shape.Time:
		return len(`"2006-01-02T15:04:05Z"`)
	case levels == 0:
		return 1
	}
	return leastCompositeSize(s, v, levels-1)
}

func leastCompositeSize(s *shape.Shape, v reflect.Value, levels int) int {
	size := 1 // the first bracket; each part pays for a comma or the last one
	switch s.Kind {
	case shape.Pointer:
		return leastSize(s.Elem, v.Elem(), levels)
	case shape.Any:
		return leastSize(s.Of(v.Elem().Type()), v.Elem(), levels)
	case shape.Map:
		size += v.Len() * len(`"":0,`)
	case shape.List:
		const enough = 1 << 20 // lists that share their items can be all but endless
		for i := 0; i < v.Len() && size < enough; i++ {
			size += leastSize(s.Elem, v.Index(i), levels) + len(",")
		}
	case shape.Struct:
		for i := range s.Fields {
			f := &s.Fields[i]
			if field, present := f.In(v); present && !f.Omits(field) {
				size += len(f.Literal) + len(":") + leastSize(f.Shape, field, levels) + len(",")
			}
		}
	}
	return size
}

func digits[N int64 | uint64](n N) int {
	count := 1
	for n /= 10; n != 0; n /= 10 {
		count++
	}
	return count
}

// compactSize returns the size of valid JSON without the white space between its tokens.
func compactSize(data []byte) (size int) {
	inString := false
	escaped := false
	for _, c := range data {
		switch {
		case escaped:
			escaped = false
		case c == '\\':
			escaped = true
		case c == '"':
			inString = !inString
		case c <= ' ' && !inString:
			continue
		}
		size++
	}
	return size
}

// limitedWriter gathers what the JSON library writes, and stops it at the limit.
type limitedWriter struct{ buffer }

func (w *limitedWriter) Write(p []byte) (int, error) {
	if err := w.reserve(len(p)); err != nil {
		return 0, err
	}
	w.out = append(w.out, p...)
	return len(p), nil
}
