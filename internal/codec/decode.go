package codec

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/shape"
)

// A Failure is a JSON value that its Go type does not take.
type Failure struct {
	Path    issue.Path
	IsKey   bool // the map key at the end of Path is at fault, not its value
	Shape   *shape.Shape
	Literal []byte
	Err     error // may come from the service's own code
}

// Failures is the error for valid JSON that does not fit. It has at most
// [issue.Max] entries.
type Failures []Failure

func (f Failures) Error() string {
	return fmt.Sprintf("decoding %v%s: %v", f[0].Shape.Type, at(f[0].Path), f[0].Err)
}

func (f Failures) Unwrap() error { return f[0].Err }

var (
	errMismatch   = errors.New("the JSON value is of another type")
	errUnsettable = errors.New("an embedded pointer to an unexported struct cannot be set")
	errEnough     = errors.New("too many failures")
)

// Unmarshal decodes data by its shape in set, which is one of c's, into the value
// that target points to. Like encoding/json, it merges into what is there.
func (c *Codec) Unmarshal(set *shape.Set, data []byte, target any) error {
	pointer := reflect.ValueOf(target)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return fmt.Errorf("cannot decode into %T; pass a pointer that is not nil", target)
	}
	if _, err := jsontext.AppendFormat(nil, data, legacy); err != nil {
		return err
	}
	return c.Decode(set.Of(pointer.Type().Elem()), data, pointer.Elem(), false)
}

// Decode reads valid JSON into v, which has the shape s. quoted takes a scalar
// from inside a string. What does not fit is reported as [Failures].
func (c *Codec) Decode(s *shape.Shape, data []byte, v reflect.Value, quoted bool) error {
	return c.decode(context.Background(), s, data, v, quoted)
}

// DecodeUntilDone is like [Codec.Decode], but gives up soon after ctx is done. A
// long list may run an unmarshaler or a conversion for each item, and these may be slow.
func (c *Codec) DecodeUntilDone(ctx context.Context, s *shape.Shape, data []byte, v reflect.Value) error {
	return c.decode(ctx, s, data, v, false)
}

func (c *Codec) decode(ctx context.Context, s *shape.Shape, data []byte, v reflect.Value, quoted bool) error {
	d := decoders.Get().(*decoder)
	d.ctx = ctx
	d.start(c, data)
	err := d.value(s, v, quoted)
	if len(d.failures) > 0 {
		err = d.failures
	}
	d.ctx = nil
	d.start(nil, nil)
	decoders.Put(d)
	return err
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// decoder reads one value. Its methods record what does not fit and go on; they
// return an error only if it must stop.
type decoder struct {
	ctx      context.Context
	codec    *Codec
	data     []byte
	source   bytes.Buffer // which in reads without copying
	in       jsontext.Decoder
	path     issue.Path
	failures Failures
	merging  int // how many interfaces deep it is in values that were there already
}

func (d *decoder) start(c *Codec, data []byte) {
	d.codec = c
	d.data = data
	d.source = *bytes.NewBuffer(data)
	d.in.Reset(&d.source, legacy)
	d.path = d.path[:0]
	d.failures = nil
}

// record notes a failure at the current path, if err is one.
func (d *decoder) record(s *shape.Shape, literal []byte, err error) error {
	if err == nil {
		return nil
	}
	d.failures = append(d.failures, Failure{Path: slices.Clone(d.path), Shape: s, Literal: bytes.Clone(literal), Err: err})
	if len(d.failures) >= issue.Max {
		return errEnough
	}
	return nil
}

// refuse skips the next value, and records why.
func (d *decoder) refuse(s *shape.Shape, why error) error {
	literal, err := d.in.ReadValue()
	if err != nil {
		return err
	}
	return d.record(s, literal, why)
}

func (d *decoder) value(s *shape.Shape, v reflect.Value, quoted bool) error {
	if s.Members == nil || d.in.PeekKind() == 'n' {
		return d.byKind(s, v, quoted)
	}
	start := d.in.InputOffset()
	failed := len(d.failures)
	if err := d.byKind(s, v, quoted); err != nil || len(d.failures) > failed {
		return err
	}
	return d.record(s, d.since(start), checkMember(s, v))
}

func (d *decoder) byKind(s *shape.Shape, v reflect.Value, quoted bool) error {
	if s.Err != nil {
		return d.refuse(s, s.Err)
	}
	switch s.Kind {
	case shape.Pointer:
		return d.pointer(s, v, quoted)
	case shape.Converted:
		return d.converted(s, v, quoted)
	case shape.Any:
		return d.dynamic(s, v)
	case shape.Struct:
		if d.in.PeekKind() == '{' {
			return d.fields(s, v)
		}
	case shape.Map:
		if d.in.PeekKind() == '{' {
			return d.entries(s, v)
		}
	case shape.List:
		if d.in.PeekKind() == '[' {
			return d.items(s.Elem, v)
		}
	case shape.Bytes:
		if d.in.PeekKind() == '[' {
			return d.items(s.Of(s.Type.Elem()), v)
		}
	}
	literal, err := d.in.ReadValue()
	if err != nil {
		return err
	}
	return d.record(s, literal, d.leaf(s, v, literal, quoted))
}

// since returns the value that was read after an offset, less what led up to it.
func (d *decoder) since(offset int64) []byte {
	return bytes.TrimLeft(d.data[offset:d.in.InputOffset()], ",: \t\r\n")
}

func (d *decoder) pointer(s *shape.Shape, v reflect.Value, quoted bool) error {
	if !v.CanSet() && v.IsNil() {
		return d.refuse(s, errUnsettable)
	}
	if d.in.PeekKind() == 'n' {
		v.SetZero()
		return d.in.SkipValue()
	}
	if v.IsNil() {
		v.Set(reflect.New(s.Type.Elem()))
	}
	start := d.in.InputOffset()
	err := d.value(s.Elem, v.Elem(), quoted)
	if quoted && string(d.since(start)) == `"null"` {
		v.SetZero()
	}
	return err
}

func (d *decoder) converted(s *shape.Shape, v reflect.Value, quoted bool) error {
	if isNullable(s.From) && d.in.PeekKind() == 'n' {
		return d.in.SkipValue()
	}
	start := d.in.InputOffset()
	failed := len(d.failures)
	wire := reflect.New(s.Elem.Type).Elem()
	// A wire that was not read whole is no value that the caller sent.
	if err := d.value(s.Elem, wire, quoted); err != nil || len(d.failures) > failed {
		return err
	}
	return d.record(s, d.since(start), d.codec.fromWire(s, wire, v))
}

// dynamic decodes into an interface, or into what a pointer in it points to.
func (d *decoder) dynamic(s *shape.Shape, v reflect.Value) error {
	isNull := d.in.PeekKind() == 'n'
	held := v.Elem()
	holdsPointer := held.Kind() == reflect.Pointer && !held.IsNil()
	// As in encoding/json, null clears the innermost pointer that can be cleared.
	if holdsPointer && (!isNull || held.Elem().Kind() == reflect.Pointer) && d.merging < maxNesting {
		d.merging++
		err := d.value(s.Of(held.Type().Elem()), held.Elem(), false)
		d.merging--
		return err
	}
	if isNull {
		v.SetZero()
		return d.in.SkipValue()
	}
	if s.Type.NumMethod() > 0 {
		return d.refuse(s, errMismatch)
	}
	untyped, err := d.untyped()
	if err == nil {
		v.Set(reflect.ValueOf(untyped))
	}
	return err
}

// begin enters an object or an array, and returns its level in the path.
func (d *decoder) begin() (level int) {
	bracket, _ := d.in.ReadToken() // it has been peeked at
	d.path = append(d.path, issue.Step{IsIndex: bracket.Kind() == '['})
	return len(d.path) - 1
}

func (d *decoder) end() error {
	d.path = d.path[:len(d.path)-1]
	_, err := d.in.ReadToken()
	return err
}

func (d *decoder) fields(s *shape.Shape, v reflect.Value) error {
	level := d.begin()
	next := 0
	for d.in.PeekKind() != '}' {
		key, err := d.in.ReadValue()
		if err != nil {
			return err
		}
		if i := findField(s.Fields, unquote(key), next); i >= 0 {
			next = i + 1
			d.path[level].Key = s.Fields[i].Name
			err = d.field(&s.Fields[i], v)
		} else {
			err = d.in.SkipValue()
		}
		if err != nil {
			return err
		}
	}
	return d.end()
}

// findField returns the index of a name, or -1. It starts at a guess, since keys
// tend to come in the order of their fields.
func findField(fields []shape.Field, name []byte, guess int) int {
	for n := range fields {
		i := guess + n
		if i >= len(fields) {
			i -= len(fields)
		}
		if fields[i].Name == string(name) {
			return i
		}
	}
	return -1
}

// field decodes one field of parent, allocating the embedded pointers above it.
func (d *decoder) field(f *shape.Field, parent reflect.Value) error {
	v := parent
	for _, i := range f.Go.Index {
		if v.Kind() == reflect.Pointer {
			if v.IsNil() && !v.CanSet() {
				return d.refuse(f.Shape, errUnsettable)
			}
			if v.IsNil() {
				v.Set(reflect.New(v.Type().Elem()))
			}
			v = v.Elem()
		}
		v = v.Field(i)
	}
	return d.value(f.Shape, v, f.Quoted)
}

// cancelled looks at the context once in so many items, as that is not free.
func (d *decoder) cancelled(item int) error {
	const itemsBetweenLooks = 32
	if item%itemsBetweenLooks != 0 {
		return nil
	}
	return d.ctx.Err()
}

// items decodes into a slice or an array. An array drops what it has no room for.
func (d *decoder) items(item *shape.Shape, v reflect.Value) error {
	level := d.begin()
	isSlice := v.Kind() == reflect.Slice
	count := 0
	for ; d.in.PeekKind() != ']'; count++ {
		if err := d.cancelled(count); err != nil {
			return err
		}
		if isSlice && count == v.Len() {
			v.Grow(1)
			v.SetLen(count + 1)
		}
		d.path[level].Index = count
		var err error
		if count < v.Len() {
			err = d.value(item, v.Index(count), false)
		} else {
			err = d.in.SkipValue()
		}
		if err != nil {
			return err
		}
	}

	switch {
	case !isSlice:
		for i := count; i < v.Len(); i++ {
			v.Index(i).SetZero()
		}
	case count == 0:
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	default:
		v.SetLen(count)
	}
	return d.end()
}

func (d *decoder) entries(s *shape.Shape, v reflect.Value) error {
	level := d.begin()
	if v.IsNil() {
		v.Set(reflect.MakeMap(s.Type))
	}
	key := reflect.New(s.Type.Key()).Elem()
	value := reflect.New(s.Type.Elem()).Elem()
	for count := 0; d.in.PeekKind() != '}'; count++ {
		if err := d.cancelled(count); err != nil {
			return err
		}
		literal, err := d.in.ReadValue()
		if err != nil {
			return err
		}
		d.path[level].Key = string(unquote(literal))
		key.SetZero()
		value.SetZero()
		keyErr := d.key(s.Key, key, literal, d.path[level].Key)
		if keyErr == nil {
			keyErr = checkMember(s.Key, key)
		}
		if keyErr != nil {
			err = d.record(s.Key, literal, keyErr)
			d.failures[len(d.failures)-1].IsKey = true
		}
		if err == nil {
			err = d.value(s.Elem, value, false)
		}
		if err != nil {
			return err
		}
		if keyErr == nil {
			v.SetMapIndex(key, value)
		}
	}
	return d.end()
}

// key decodes a map key from its literal, whose text is name.
func (d *decoder) key(s *shape.Shape, v reflect.Value, literal []byte, name string) error {
	kind := s.Wire().Kind
	quoted := kind == shape.Int || kind == shape.Uint
	switch {
	case s.Err != nil:
		return s.Err
	case s.Kind == shape.String:
		v.SetString(name)
		return nil
	case s.Kind == shape.Converted:
		return d.codec.Decode(s, literal, v, quoted)
	}
	return d.leaf(s, v, literal, quoted)
}
