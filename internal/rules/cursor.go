package rules

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/shape"
)

// cursor follows a namespace of Go names, such as To[1].Email, through a value,
// and collects the JSON path on the way.
type cursor struct {
	shape *shape.Shape // nil inside a type that decodes itself, or is converted
	start *shape.Shape // where it set out; it knows the options in force
	value reflect.Value
	path  issue.Path
	keys  keyIndexes

	field  *shape.Field  // the last that was entered
	parent reflect.Value // the struct that declares it
	dives  int           // the lists and maps that were entered since
	key    reflect.Value // of the last step, if that was into a map

	// A converted value is the service's own, and the caller knows only its wire
	// type. Inside one, the path goes on only while that has the same keys.
	converted bool
	unsent    bool         // a field on the way is marked as one that no caller sends
	wire      *shape.Shape // nil once the two have parted

	secret bool // the path has ended, at a step that a caller may not be told of
	lost   bool // the namespace goes on, to nothing that is here
}

// outcome is how one step of a cursor ends.
type outcome int

const (
	moved    outcome = iota
	lost             // the namespace names nothing here
	withheld         // it names a field that does not travel
)

// follow returns a cursor that has gone as far as it can. It reports whether a
// caller could mend a failure there, which is so unless the namespace leads into a
// field that does not travel.
func (c cursor) follow(namespace string) (at cursor, mendable bool) {
	c.start = cmp.Or(c.start, c.shape)
	c.path = slices.Clip(c.path) // other cursors start from it too
	for namespace != "" {
		rest, result := c.step(namespace)
		if result != moved {
			c.lost = true
			// A type that decodes itself may fill any field from what the caller sent.
			return c, result == lost || c.shape == nil
		}
		namespace = strings.TrimPrefix(rest, ".")
	}
	return c, true
}

// isKey reports whether a failed value is the key of the last step. The validator
// gives a key and its value one namespace, so only the value tells them apart.
func (c *cursor) isKey(failed any) bool {
	return c.key.IsValid() && c.key.CanInterface() && failed == c.key.Interface()
}

// owner returns the struct that declares the last field, or nil.
func (c *cursor) owner() reflect.Type {
	if c.field == nil {
		return nil
	}
	return c.field.Owner
}

func (c *cursor) step(namespace string) (rest string, result outcome) {
	c.deref()
	c.key = reflect.Value{}
	kind := c.value.Kind()
	if kind == reflect.Struct {
		return c.member(namespace)
	}
	if namespace[0] != '[' {
		return "", lost
	}
	switch kind {
	case reflect.Map:
		return c.entry(namespace)
	case reflect.Slice, reflect.Array:
		return c.item(namespace)
	}
	return "", lost
}

// deref moves behind pointers and interfaces.
func (c *cursor) deref() {
	for c.value.Kind() == reflect.Pointer || c.value.Kind() == reflect.Interface {
		c.value = c.value.Elem()
	}
	if c.shape == nil {
		return
	}
	c.shape = c.shape.Deref()
	if c.shape.Kind == shape.Converted {
		c.converted = true
		c.wire = c.shape
	}
	if c.shape.Kind == shape.Any && c.value.IsValid() {
		// Decoding puts no struct in an interface, so any in there is an output's.
		// What JSON cannot carry is for the encoder to report.
		c.shape = c.shape.Of(c.value.Type())
	}
	if !slices.Contains([]shape.Kind{shape.Struct, shape.List, shape.Map}, c.shape.Kind) {
		c.shape = nil
	}
}

// member steps into a struct field. The namespace names the embedded structs
// above it, which JSON does not.
func (c *cursor) member(namespace string) (rest string, result outcome) {
	fields := c.fields()
	var index []int
	for t := c.value.Type(); t.Kind() == reflect.Struct; {
		name, rest := cutName(namespace)
		goField, ok := t.FieldByName(name)
		if !ok {
			return rest, c.fieldByKey(fields, name)
		}
		index = append(index, goField.Index...)
		c.unsent = c.unsent || (c.converted && c.isUnsent(fields, index))

		f := fieldAt(fields, index)
		if f == nil {
			return "", withheld
		}
		if len(f.Go.Index) == len(index) {
			c.enterField(f)
			return rest, moved
		}
		t = shape.Indirect(goField.Type)
		namespace = strings.TrimPrefix(rest, ".")
	}
	return "", lost
}

// fieldByKey steps into a field by its JSON name, under which a rule for the
// whole struct may report it.
func (c *cursor) fieldByKey(fields []shape.Field, key string) outcome {
	if i := slices.IndexFunc(fields, func(f shape.Field) bool { return f.Name == key }); i >= 0 {
		c.enterField(&fields[i])
		return moved
	}
	if c.shape == nil {
		return lost
	}
	if slices.Contains(c.shape.Hidden, key) || slices.Contains(c.shape.ReadOnly, key) {
		return withheld
	}
	return lost
}

func (c *cursor) fields() []shape.Field {
	if c.shape == nil {
		return shape.Fields(c.value.Type())
	}
	return c.shape.Fields
}

// cutName splits a namespace after its first field name.
func cutName(namespace string) (name, rest string) {
	end := strings.IndexAny(namespace, ".[")
	if end < 0 {
		return namespace, ""
	}
	return namespace[:end], namespace[end:]
}

// fieldAt returns the field with an index, or the first that is promoted from it,
// or nil.
func fieldAt(fields []shape.Field, index []int) *shape.Field {
	for i := range fields {
		if liesAt(&fields[i], index) {
			return &fields[i]
		}
	}
	return nil
}

func liesAt(f *shape.Field, index []int) bool {
	return len(f.Go.Index) >= len(index) && slices.Equal(f.Go.Index[:len(index)], index)
}

func (c *cursor) enterField(f *shape.Field) {
	if c.shape == nil && c.start.AccessOf(c.value.Type(), f).Hidden {
		c.secret = true
	}
	c.parent = c.value
	if owner, err := c.value.FieldByIndexErr(f.Go.Index[:len(f.Go.Index)-1]); err == nil && owner.CanInterface() {
		c.parent = reflect.Indirect(owner)
	}
	c.value, _ = c.value.FieldByIndexErr(f.Go.Index) // an invalid value ends the walk
	c.shape = f.Shape
	c.field = f
	c.dives = 0
	c.extendPath(issue.Key(f.Name))
}

// isUnsent reports whether no caller may send the field at index. For an embedded
// struct, that goes for all the fields that are promoted from it.
func (c *cursor) isUnsent(fields []shape.Field, index []int) bool {
	for i := range fields {
		access := c.start.AccessOf(c.value.Type(), &fields[i])
		if liesAt(&fields[i], index) && !access.Hidden && !access.ReadOnly {
			return false
		}
	}
	return true
}

func (c *cursor) extendPath(step issue.Step) {
	if c.converted && !c.secret {
		c.wire = wireAt(c.wire.Wire(), step)
		c.secret = c.wire == nil
	}
	if !c.secret {
		c.path = append(c.path, step)
	}
}

// wireAt returns the shape one step into s, or nil. It enters no map: a key there
// is data, which need not be what the caller sent.
func wireAt(s *shape.Shape, step issue.Step) *shape.Shape {
	if step.IsIndex && s.Kind == shape.List {
		return s.Elem
	}
	if f := s.Field(step.Key); f != nil && !step.IsIndex {
		return f.Shape
	}
	return nil
}

// item steps into a list.
func (c *cursor) item(namespace string) (rest string, result outcome) {
	number, rest, _ := strings.Cut(namespace[1:], "]")
	i, err := strconv.Atoi(number)
	if err != nil || i < 0 || i >= c.value.Len() {
		return "", lost
	}
	c.enterElem(c.value.Index(i), issue.Index(i))
	return rest, moved
}

// entry steps into a map. A key may hold brackets itself, so the longest key
// that fits is taken.
func (c *cursor) entry(namespace string) (rest string, result outcome) {
	index := c.keys.of(c.value)
	for end := len(namespace) - 1; end > 0; end-- {
		text := namespace[1:end]
		if namespace[end] != ']' || !index.lengths[len(text)] {
			continue
		}
		if key, ok := index.byText[text]; ok {
			c.enterElem(c.value.MapIndex(key), issue.Key(keyName(key)))
			c.key = key
			return namespace[end+1:], moved
		}
	}
	return "", lost
}

func (c *cursor) enterElem(v reflect.Value, step issue.Step) {
	c.value = v
	c.dives++
	c.extendPath(step)
	if c.shape != nil {
		c.shape = c.shape.Elem
	}
}

// keyIndexes spare a search through a whole map for each failure inside it.
type keyIndexes map[unsafe.Pointer]keyIndex

// keyIndex holds a map's keys as the validator spells them.
type keyIndex struct {
	byText  map[string]reflect.Value
	lengths map[int]bool // spares hashing a long key once for each bracket in it
}

func (k keyIndexes) of(m reflect.Value) keyIndex {
	if index, ok := k[m.UnsafePointer()]; ok {
		return index
	}
	index := keyIndex{byText: make(map[string]reflect.Value, m.Len()), lengths: map[int]bool{}}
	for key := range m.Seq() {
		text := keyInNamespace(key)
		index.byText[text] = key
		index.lengths[len(text)] = true
	}
	k[m.UnsafePointer()] = index
	return index
}
