package codec

import (
	"bytes"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/mcproc/mcproc/internal/shape"
)

// Direct is a quicker way than a [Codec] for one type that has no hooks. It
// declines any value for which the two might differ.
type Direct struct {
	typ      reflect.Type
	holdsNil nilTest
}

// nilTest finds a nil slice or map that would be written. A nil test means that
// the type has no place for one.
type nilTest func(reflect.Value) bool

// NewDirect returns nil if the type of s needs a Codec.
func NewDirect(s *shape.Shape) *Direct {
	c := nilCompiler{tests: map[*shape.Shape]nilTest{}}
	if test := c.compile(s); !c.unfit {
		return &Direct{s.Type, test}
	}
	return nil
}

type directEncoder struct {
	buffer bytes.Buffer
	*json.Encoder
}

var directEncoders = sync.Pool{New: func() any {
	e := new(directEncoder)
	e.Encoder = json.NewEncoder(&e.buffer)
	e.SetEscapeHTML(false)
	return e
}}

// Marshal uses encoding/json itself, which takes half the time. It declines a
// value with a nil slice or map, and one that fails.
func (d *Direct) Marshal(v any) ([]byte, bool) {
	if d == nil || reflect.TypeOf(v) != d.typ || d.holdsNil != nil && d.holdsNil(reflect.ValueOf(v)) {
		return nil, false
	}
	e := directEncoders.Get().(*directEncoder)
	if e.Encode(v) != nil {
		return nil, false
	}
	data := e.buffer.Bytes()[:e.buffer.Len()-1] // less the newline
	const largestKept = 64 << 10
	if e.buffer.Cap() <= largestKept {
		data = bytes.Clone(data)
		e.buffer.Reset()
		directEncoders.Put(e)
	}
	return data, true
}

// directDecoding has no hooks to look up, and does not scan its input twice.
var directDecoding = jsonv2.JoinOptions(jsonv1.FormatByteArrayAsArray(true), jsonv1.FormatDurationAsNano(true),
	jsonv1.FormatBytesWithLegacySemantics(true), jsonv1.StringifyWithLegacySemantics(true), jsontext.AllowDuplicateNames(true))

// Unmarshal decodes valid JSON into the zero value that target points to. If it
// declines, that value is zero again.
func (d *Direct) Unmarshal(data []byte, target any) bool {
	if d == nil {
		return false
	}
	if jsonv2.Unmarshal(data, target, directDecoding) != nil {
		reflect.ValueOf(target).Elem().SetZero()
		return false
	}
	return true
}

type nilCompiler struct {
	tests map[*shape.Shape]nilTest
	open  []*shape.Shape
	unfit bool
}

// The two encoders read stranger names differently.
var ordinaryName = regexp.MustCompile(`^[\w$.@-]+$`)

func (c *nilCompiler) compile(s *shape.Shape) nilTest {
	if test, done := c.tests[s]; done {
		return test
	}
	// A value of a recursive type could lead a test in circles.
	if c.unfit = c.unfit || slices.Contains(c.open, s); c.unfit {
		return nil
	}
	c.open = append(c.open, s)
	c.tests[s] = c.testOf(s)
	c.open = c.open[:len(c.open)-1]
	return c.tests[s]
}

func (c *nilCompiler) testOf(s *shape.Shape) nilTest {
	switch s.Kind {
	case shape.Bool, shape.Int, shape.Uint, shape.Float, shape.String, shape.Time:
	case shape.Bytes:
		return reflect.Value.IsNil
	case shape.Pointer:
		if inner := c.compile(s.Elem); inner != nil {
			return func(v reflect.Value) bool { return !v.IsNil() && inner(v.Elem()) }
		}
	case shape.List, shape.Map:
		c.unfit = c.unfit || s.Key != nil && (s.Key.Kind == shape.Converted || s.Key.Kind == shape.Text)
		return containerTest(c.compile(s.Elem))
	case shape.Struct:
		return c.structTest(s)
	default:
		c.unfit = true
	}
	return nil
}

func containerTest(item nilTest) nilTest {
	return func(v reflect.Value) bool {
		if v.Kind() != reflect.Array && v.IsNil() {
			return true
		}
		if item != nil {
			for _, element := range v.Seq2() {
				if item(element) {
					return true
				}
			}
		}
		return false
	}
}

func (c *nilCompiler) structTest(s *shape.Shape) nilTest {
	var tests []nilTest
	for _, f := range s.Fields {
		c.unfit = c.unfit || !ordinaryName.MatchString(f.Name) || strings.ContainsAny(f.Go.Tag.Get("json"), "\\'\"`")
		inner, kind := c.compile(f.Shape), f.Go.Type.Kind()
		if inner == nil {
			continue
		}
		// A type with methods may have an IsZero that keeps it in.
		omitsNil := f.Omittable && (kind == reflect.Slice || kind == reflect.Map) && reflect.PointerTo(f.Go.Type).NumMethod() == 0
		tests = append(tests, func(v reflect.Value) bool {
			field, err := v.FieldByIndexErr(f.Go.Index)
			return err == nil && (!omitsNil || !field.IsNil()) && inner(field)
		})
	}
	if len(tests) == 0 {
		return nil
	}
	return func(v reflect.Value) bool {
		return slices.ContainsFunc(tests, func(test nilTest) bool { return test(v) })
	}
}
