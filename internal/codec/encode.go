package codec

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/shape"
)

const (
	// maxNesting is the most levels of JSON that encoding/json reads.
	maxNesting = 10_000
	// maxDepth also counts pointers, interfaces and conversions, which can go on
	// for ever within one level.
	maxDepth = 5 * maxNesting
	// watchedDepth is where the encoder starts to pay for finding cycles.
	watchedDepth = 64
)

var (
	errCycle   = errors.New("the value contains itself")
	errTooDeep = errors.New("the value is nested too deeply")
	errFile    = errors.New("the value holds a file, which cannot be sent here")
)

// Encoding adjusts one call of [Codec.Marshal].
type Encoding struct {
	// File returns what stands for the file at a path. If it is nil, a file is an error.
	File func(path []string, file any) (any, error)
	// ErrorData, if set, is given an Envelope and returns what stands for its data.
	ErrorData func(envelope any) any
	// NilAsNull writes nil slices and maps as encoding/json does.
	NilAsNull bool
	// Limit, unless it is 0, is the most bytes to write. Encoding stops soon after
	// it, with [ErrTooLarge].
	Limit int64
	// Rounding, if set, is told of an integer that JavaScript may round.
	Rounding RoundingWatcher
}

// Marshal encodes v by its shape in set, which is one of c's. It does so as if
// by address, so marshalers on pointer receivers run.
func (c *Codec) Marshal(set *shape.Set, v any, how Encoding) ([]byte, error) {
	e := encoders.Get().(*encoder)
	*e = encoder{Encoding: how, codec: c, buffer: buffer{limit: how.Limit, out: e.out}, path: e.path}
	var data []byte
	err := e.root(set.Of(reflect.TypeFor[any]()), v)
	if err == nil && !e.fits(0) {
		err = ErrTooLarge
	}
	if err == nil {
		data = e.join()
	} else {
		err = fmt.Errorf("encoding %T%s: %w", v, at(e.path), err)
	}
	*e = encoder{buffer: buffer{out: e.release()}, path: e.path[:0]}
	encoders.Put(e)
	return data, err
}

// at words a place for an error.
func at(path issue.Path) string {
	const longest = 200
	if len(path) == 0 {
		return ""
	}
	return " at " + issue.Clip(path.String(), longest)
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// encoder writes one value. After an error, path says where it stopped.
type encoder struct {
	Encoding
	buffer
	codec *Codec
	path  issue.Path
	depth int
	open  map[reference]bool // what the encoder is inside of, below watchedDepth
}

// reference identifies what a pointer, map or slice refers to.
type reference struct {
	shape   *shape.Shape
	address unsafe.Pointer
	length  int
}

func referenceTo(s *shape.Shape, v reflect.Value) (reference, bool) {
	switch v.Kind() {
	case reflect.Slice:
		return reference{s, v.UnsafePointer(), v.Len()}, true
	case reflect.Pointer, reflect.Map:
		return reference{s, v.UnsafePointer(), 0}, true
	}
	return reference{}, false
}

// root writes v as if by address, under the same options as peer.
func (e *encoder) root(peer *shape.Shape, v any) error {
	if v == nil {
		e.write("null")
		return nil
	}
	value := reflect.ValueOf(v)
	if value.Kind() != reflect.Pointer {
		value = shape.Addressable(value)
	}
	return e.value(peer.Of(value.Type()), value, false)
}

// value writes v, which has the shape s. quoted puts a scalar inside a string.
func (e *encoder) value(s *shape.Shape, v reflect.Value, quoted bool) error {
	if s.Err != nil {
		return s.Err
	}
	if len(e.out) > chunkFull {
		if err := e.reserve(0); err != nil {
			return err
		}
	}
	switch s.Kind {
	case shape.String:
		return e.string(v.String(), quoted)
	case shape.Bool, shape.Int, shape.Uint, shape.Float, shape.Number:
		return e.scalar(s, v, quoted)
	case shape.Time:
		return e.time(v)
	case shape.Bytes:
		return e.bytes(v)
	}

	e.depth++
	var err error
	if e.depth < watchedDepth {
		err = e.composite(s, v, quoted)
	} else {
		err = e.watched(s, v, quoted)
	}
	e.depth--
	return err
}

// watched is composite for a value that lies deep enough to be part of a cycle.
func (e *encoder) watched(s *shape.Shape, v reflect.Value, quoted bool) error {
	if e.depth > maxDepth || len(e.path) >= maxNesting {
		return errTooDeep
	}
	if ref, ok := referenceTo(s, v); ok {
		if e.open[ref] {
			return errCycle
		}
		if e.open == nil {
			e.open = map[reference]bool{}
		}
		e.open[ref] = true
		defer delete(e.open, ref)
	}
	return e.composite(s, v, quoted)
}

// composite writes a value that may have others inside it.
func (e *encoder) composite(s *shape.Shape, v reflect.Value, quoted bool) error {
	if e.isNull(s, v) {
		e.write("null")
		return nil
	}
	switch s.Kind {
	case shape.Struct:
		return e.fields(s, v)
	case shape.List:
		return e.items(s, v)
	case shape.Map:
		return e.entries(s, v)
	case shape.Pointer:
		return e.value(s.Elem, v.Elem(), quoted)
	case shape.Any:
		return e.value(s.Of(v.Elem().Type()), v.Elem(), false)
	case shape.Converted:
		wire, err := e.codec.toWire(s, v)
		if err != nil {
			return err
		}
		return e.value(s.Elem, wire, quoted)
	case shape.File:
		return e.file(s, v)
	}
	return e.byMethod(s, v)
}

func (e *encoder) isNull(s *shape.Shape, v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return v.IsNil()
	case reflect.Slice, reflect.Map:
		return e.NilAsNull && v.IsNil() && (s.Kind == shape.List || s.Kind == shape.Map)
	}
	return false
}

// begin starts an object or an array, and returns its level in the path.
func (e *encoder) begin(bracket byte) (level int) {
	e.out = append(e.out, bracket)
	e.path = append(e.path, issue.Step{IsIndex: bracket == '['})
	return len(e.path) - 1
}

func (e *encoder) end(bracket byte) {
	e.out = append(e.out, bracket)
	e.path = e.path[:len(e.path)-1]
}

func (e *encoder) fields(s *shape.Shape, v reflect.Value) error {
	level := e.begin('{')
	isFirst := true
	for i := range s.Fields {
		f := &s.Fields[i]
		field, present := f.In(v)
		if !present || (f.Omittable && f.Omits(field)) {
			continue
		}
		if !isFirst {
			e.write(",")
		}
		isFirst = false
		e.write(f.Literal)
		e.write(":")
		e.path[level].Key = f.Name
		if e.isErrorData(f) {
			envelope := reflect.Indirect(v.FieldByIndex(f.Go.Index[:len(f.Go.Index)-1]))
			data := e.ErrorData(envelope.Interface())
			field = reflect.ValueOf(&data).Elem()
		}
		if err := e.value(f.Shape, field, f.Quoted); err != nil {
			return err
		}
	}
	e.end('}')
	return nil
}

func (e *encoder) isErrorData(f *shape.Field) bool {
	return e.ErrorData != nil && f.Shape.Kind == shape.Any && f.Owner == e.codec.types.Envelope
}

func (e *encoder) items(s *shape.Shape, v reflect.Value) error {
	level := e.begin('[')
	for i := range v.Len() {
		if i > 0 {
			e.write(",")
		}
		e.path[level].Index = i
		if err := e.value(s.Elem, v.Index(i), false); err != nil {
			return err
		}
	}
	e.end(']')
	return nil
}

func (e *encoder) entries(s *shape.Shape, v reflect.Value) error {
	type entry struct {
		name  string
		value reflect.Value
	}
	if e.mapSurelyTooLarge(s, v) {
		return ErrTooLarge
	}
	entries := make([]entry, 0, v.Len())
	key := reflect.New(s.Type.Key()).Elem()
	for next := v.MapRange(); next.Next(); {
		key.SetIterKey(next)
		name, err := e.keyName(s.Key, key)
		if err != nil {
			return err
		}
		entries = append(entries, entry{name, next.Value()})
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })

	level := e.begin('{')
	for i, entry := range entries {
		if i > 0 {
			e.write(",")
		}
		if err := e.string(entry.name, false); err != nil {
			return err
		}
		e.write(":")
		e.path[level].Key = entry.name
		if err := e.value(s.Elem, entry.value, false); err != nil {
			return err
		}
	}
	e.end('}')
	return nil
}

// keyName returns the text of a map key.
func (e *encoder) keyName(s *shape.Shape, key reflect.Value) (string, error) {
	switch {
	case s.Err != nil:
		// No schema describes such keys, but a map[any]any from YAML can be written.
		s = s.Of(s.Type)
	case s.Kind != shape.Converted && key.Kind() == reflect.String:
		return key.String(), nil // encoding/json ignores its text methods
	case s.Kind == shape.Text && isNil(key):
		return "", nil
	case s.Kind == shape.Text:
		text, err := marshalText(key.Interface())
		return string(text), err
	}

	watcher := e.Rounding
	e.Rounding = nil // a key is a string, whatever its digits
	literal, err := e.capture(func() error { return e.value(s, key, false) })
	e.Rounding = watcher
	if err != nil {
		return "", err
	}
	switch jsontext.Value(literal).Kind() {
	case '0':
		return string(literal), nil
	case '"':
		return string(unquote(literal)), nil
	}
	return "", fmt.Errorf("a map key of type %v is neither a string nor a number", s.Type)
}

func (e *encoder) file(s *shape.Shape, v reflect.Value) error {
	if e.File == nil {
		return errFile
	}
	var path []string
	for _, step := range e.path {
		if step.IsIndex {
			path = append(path, strconv.Itoa(step.Index))
		} else {
			path = append(path, step.Key)
		}
	}
	replacement, err := e.File(path, v.Interface())
	if err != nil {
		return err
	}
	return e.root(s, replacement)
}
