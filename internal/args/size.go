package args

// A little JSON can stand for a lot of memory: {} for a large struct, or for many
// defaults. And a short string can stand for a huge number. This file refuses both
// before anything is decoded. It follows the Go type, whatever the schema says.

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/shape"
)

// The decoded input may take this much, or so many times its JSON if that is more.
const (
	decodedBytesAllowed = 64 << 20
	decodedBytesPerByte = 32
)

func (w *walker) decodedLimit() int64 {
	return max(decodedBytesAllowed, decodedBytesPerByte*w.inputBytes)
}

func (w *walker) haltOnSize() {
	w.haltAtRoot(fmt.Sprintf("would take more than %d MiB once decoded (the limit is %d MiB, or %d times its size "+
		"if that is more); send fewer items", w.decodedLimit()>>20, decodedBytesAllowed>>20, decodedBytesPerByte))
}

// costs is what a load works out about the price of decoding a type.
type costs struct {
	// perValue is no less than what any one JSON value makes the codec allocate.
	// It shows most inputs to be small enough without measuring them.
	perValue int64

	parsesNumbers map[*shape.Shape]bool // see [shape.Shape.ParsesNumbers]
	quotesFloats  bool                  // a float is tagged ",string"
}

func costsOf(root *shape.Shape) costs {
	c := costs{parsesNumbers: map[*shape.Shape]bool{}}
	c.add(root, map[*shape.Shape]bool{})
	return c
}

func (c *costs) add(s *shape.Shape, seen map[*shape.Shape]bool) {
	if s == nil || seen[s] {
		return
	}
	seen[s] = true
	c.perValue += ownBytes(s) + itemBytes(s) + firstEntryBytes(s)
	if s.ParsesNumbers() {
		c.parsesNumbers[s] = true
	}
	for _, f := range s.Fields {
		for _, via := range f.Via {
			c.perValue += pointeeBytes(via.Type)
		}
		if f.Quoted && f.Shape.Wire().Kind == shape.Float {
			c.quotesFloats = true
		}
		c.add(f.Shape, seen)
	}
	c.add(s.Key, seen)
	c.add(s.Elem, seen)
	c.add(likelyShape(s), seen)
}

// ownBytes returns what decoding a value allocates, apart from its items and fields.
func ownBytes(s *shape.Shape) int64 {
	switch s.Kind {
	case shape.Pointer:
		return pointeeBytes(s.Type)
	case shape.Converted:
		return int64(s.Elem.Type.Size()) + pointeeBytes(s.Type)
	case shape.Map:
		return itemBytes(s) // each entry is decoded into a spare one
	}
	return 0
}

// pointeeBytes returns the size of what t points to, or 0 if it is no pointer.
func pointeeBytes(t reflect.Type) int64 {
	if t.Kind() != reflect.Pointer {
		return 0
	}
	return int64(t.Elem().Size())
}

// itemBytes returns what each item adds to a slice or a map. Those of an array
// are part of whatever holds it.
func itemBytes(s *shape.Shape) int64 {
	switch {
	case s.Kind == shape.Map:
		return int64(s.Type.Key().Size() + s.Type.Elem().Size())
	case s.Kind == shape.List && s.Type.Kind() == reflect.Slice:
		return int64(s.Type.Elem().Size())
	}
	return 0
}

// firstEntryBytes returns the spare slots that a map gets with its first entry.
func firstEntryBytes(s *shape.Shape) int64 {
	const (
		spareSlots    = 7
		largestInSlot = 128 // the runtime keeps a larger value behind a pointer
	)
	if s.Kind != shape.Map || s.Type.Elem().Size() > largestInSlot {
		return 0
	}
	return spareSlots * itemBytes(s)
}

// likelyShape returns how a type with its own UnmarshalJSON would be decoded
// without it, or nil. Most such methods hand the work to encoding/json.
func likelyShape(s *shape.Shape) *shape.Shape {
	if s.Kind != shape.Opaque {
		return nil
	}
	plain := s.Unaddressed() // which hides the methods of its pointer
	hasParts := plain.Kind == shape.Struct || plain.Kind == shape.List || (plain.Kind == shape.Map && plain.Key.Err == nil)
	if !hasParts {
		return nil
	}
	return plain
}

// measure holds what the walk has written to the limits of this file.
func (w *walker) measure() {
	// Every value in a default takes at least a byte.
	values := w.values + w.defaultBytes
	isSurelySmall := w.costs.perValue <= (w.decodedLimit()-int64(len(w.out))-w.defaultBytes)/max(values, 1)
	hasNumbers := len(w.costs.parsesNumbers) > 0 || w.costs.quotesFloats
	if len(w.out) == 0 || (isSurelySmall && !hasNumbers) {
		return
	}
	m := meter{walker: w, room: w.decodedLimit()}
	w.within(w.out, func() { m.value(w.opts.Shape, false) })
}

// meter reads checked JSON beside its shape.
type meter struct {
	*walker
	room int64 // the bytes that may still be spent
}

func (m *meter) spend(bytes int64) {
	m.room -= bytes
	if m.room < 0 {
		m.haltOnSize()
	}
}

// value measures the next value. s is nil where the Go type is not known. With
// numeric, the strings in such a value may be read as numbers.
func (m *meter) value(s *shape.Shape, numeric bool) {
	m.pollContext()
	scalar, ok := m.next()
	if !ok || string(scalar) == null {
		return
	}
	for s != nil && (s.Kind == shape.Pointer || s.Kind == shape.Converted) {
		m.spend(ownBytes(s))
		numeric = numeric || m.costs.parsesNumbers[s]
		s = s.Elem
	}
	numeric = numeric || m.costs.parsesNumbers[s]
	if scalar != nil {
		m.text(scalar, numeric)
		return
	}

	if s != nil && s.Kind == shape.Opaque {
		s = likelyShape(s)
	}
	switch {
	case m.dec.PeekKind() == '[':
		m.items(ofKind(s, shape.List), numeric)
	case ofKind(s, shape.Struct) != nil:
		m.fields(s, numeric)
	default:
		m.entries(ofKind(s, shape.Map), numeric)
	}
}

// ofKind returns s if it is of that kind, and else nil.
func ofKind(s *shape.Shape, kind shape.Kind) *shape.Shape {
	if s == nil || s.Kind != kind {
		return nil
	}
	return s
}

// text measures a scalar or a key, if it is a string.
func (m *meter) text(literal []byte, numeric bool) {
	if typeOfScalar(literal) != typeString {
		return
	}
	m.spend(int64(len(literal)))
	if numeric && holdsHugeNumber(m.unquote(literal)) {
		m.haltOnNumber(literal)
	}
}

// items measures an array. list may be nil.
func (m *meter) items(list *shape.Shape, numeric bool) {
	m.delimiter()
	for i := 0; !m.stopped() && m.dec.PeekKind() != ']'; i++ {
		if list != nil {
			m.spend(itemBytes(list))
		}
		m.enter(issue.Index(i))
		m.value(elemOf(list), numeric)
		m.leave()
	}
	m.finish()
}

// entries measures an object that is no struct. dictionary may be nil.
func (m *meter) entries(dictionary *shape.Shape, numeric bool) {
	m.delimiter()
	var each int64
	keysAreNumeric := false
	if dictionary != nil {
		m.spend(ownBytes(dictionary))
		if m.dec.PeekKind() != '}' {
			m.spend(firstEntryBytes(dictionary))
		}
		each = itemBytes(dictionary)
		keysAreNumeric = m.costs.parsesNumbers[dictionary.Key] || m.costs.parsesNumbers[dictionary.Key.Wire()]
	}
	for !m.stopped() && m.dec.PeekKind() != '}' {
		key, _ := m.next()
		m.spend(each)
		m.enter(issue.Key(string(m.unquote(key))))
		m.text(key, keysAreNumeric)
		m.value(elemOf(dictionary), numeric)
		m.leave()
	}
	m.finish()
}

// fields measures an object that is decoded into a struct.
func (m *meter) fields(s *shape.Shape, numeric bool) {
	m.delimiter()
	var embedded []reflect.Type // the embedded pointers that a field has filled
	for !m.stopped() && m.dec.PeekKind() != '}' {
		key, _ := m.next()
		name := m.unquote(key)
		f := fieldNamed(s, name)
		if f == nil {
			m.enter(issue.Key(string(name)))
			m.value(nil, numeric)
			m.leave()
			continue
		}
		for _, via := range f.Via {
			if via.Type.Kind() == reflect.Pointer && !slices.Contains(embedded, via.Type) {
				embedded = append(embedded, via.Type)
				m.spend(pointeeBytes(via.Type))
			}
		}
		m.enter(issue.Key(f.Name))
		m.value(f.Shape, f.Quoted && f.Shape.Wire().Kind == shape.Float)
		m.leave()
	}
	m.finish()
}

// fieldNamed returns the field for a key, or nil. Failing an exact match it
// ignores case, as encoding/json does inside a type that decodes itself.
func fieldNamed(s *shape.Shape, name []byte) *shape.Field {
	var folded *shape.Field
	for i := range s.Fields {
		f := &s.Fields[i]
		if f.Name == string(name) {
			return f
		}
		if folded == nil && strings.EqualFold(f.Name, string(name)) {
			folded = f
		}
	}
	return folded
}

// finish reads the end of an array or an object.
func (m *meter) finish() {
	if !m.stopped() {
		m.delimiter()
	}
}
