package rules

import (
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
	value reflect.Value
	owner reflect.Type // the struct that declares the last field
	path  issue.Path
	key   reflect.Value // of the last step, if that was into a map
	keys  keyIndexes
}

// outcome is how one step of a cursor ends.
type outcome int

const (
	moved    outcome = iota
	lost             // the namespace names nothing here
	withheld         // it names a field that does not travel
)

// follow goes as far as it can. It reports whether a caller could mend a failure
// there, which is so unless the namespace leads into a field that does not travel.
func (c *cursor) follow(namespace string) (mendable bool) {
	for namespace != "" {
		rest, result := c.step(namespace)
		switch result {
		case lost:
			return true
		case withheld:
			// A type that decodes itself may fill any field from what the caller sent.
			return c.shape == nil
		}
		namespace = strings.TrimPrefix(rest, ".")
	}
	return true
}

func (c *cursor) step(namespace string) (rest string, result outcome) {
	c.deref()
	c.key = reflect.Value{}
	kind := c.value.Kind()
	if kind == reflect.Struct {
		return c.field(namespace)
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
	if c.shape.Kind == shape.Any && c.value.IsValid() {
		// Decoding puts no struct in an interface, so any in there is an output's.
		// What JSON cannot carry is for the encoder to report.
		c.shape, _ = shape.Of(c.value.Type(), shape.Options{})
	}
	if !slices.Contains([]shape.Kind{shape.Struct, shape.List, shape.Map}, c.shape.Kind) {
		c.shape = nil
	}
}

// field steps into a struct field. The namespace names the embedded structs
// above it, which JSON does not.
func (c *cursor) field(namespace string) (rest string, result outcome) {
	fields := c.fields()
	var index []int
	for t := c.value.Type(); t.Kind() == reflect.Struct; {
		name, rest := cutName(namespace)
		goField, ok := t.FieldByName(name)
		if !ok {
			return rest, c.fieldByKey(fields, name)
		}
		index = append(index, goField.Index...)

		// This finds the field itself, or the first that is promoted from it.
		i := slices.IndexFunc(fields, func(f shape.Field) bool { return hasPrefix(f.Go.Index, index) })
		if i < 0 {
			return "", withheld
		}
		if len(fields[i].Go.Index) == len(index) {
			c.enterField(&fields[i])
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

func hasPrefix(index, prefix []int) bool {
	return len(index) >= len(prefix) && slices.Equal(index[:len(prefix)], prefix)
}

func (c *cursor) enterField(f *shape.Field) {
	c.value, _ = c.value.FieldByIndexErr(f.Go.Index) // an invalid value ends the walk
	c.shape = f.Shape
	c.owner = f.Owner
	c.path = append(c.path, issue.Key(f.Name))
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
	c.path = append(c.path, step)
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
