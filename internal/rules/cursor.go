package rules

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/shape"
)

// cursor follows a namespace of Go names, such as To[1].Email, through a value.
type cursor struct {
	shape *shape.Shape // nil inside a type that decodes itself
	value reflect.Value
	owner reflect.Type
	path  issue.Path
	key   reflect.Value // of the last step, if that was into a map
	keys  keyIndexes
}

// follow reports false if the namespace ends in a field that callers cannot set.
func (c *cursor) follow(namespace string) bool {
	for namespace != "" {
		c.deref()
		c.key = reflect.Value{}
		var found bool
		switch kind := c.value.Kind(); {
		case kind == reflect.Struct:
			var f *shape.Field
			if f, namespace, found = c.field(namespace); found && f == nil {
				return c.shape == nil
			}
		case namespace[0] != '[':
		case kind == reflect.Map:
			namespace, found = c.entry(namespace)
		case kind == reflect.Slice || kind == reflect.Array:
			namespace, found = c.item(namespace)
		}
		if !found {
			break
		}
		namespace = strings.TrimPrefix(namespace, ".")
	}
	return true
}

func (c *cursor) deref() {
	for c.value.Kind() == reflect.Pointer || c.value.Kind() == reflect.Interface {
		c.value = c.value.Elem()
	}
	if c.shape != nil {
		c.shape = c.shape.Deref()
		if c.shape.Kind != shape.Struct && c.shape.Kind != shape.List && c.shape.Kind != shape.Map {
			c.shape = nil
		}
	}
}

// field steps into a struct field, through any embedded structs. f is nil if
// the field exists but JSON does not see it.
func (c *cursor) field(namespace string) (f *shape.Field, rest string, found bool) {
	var fields []shape.Field
	if c.shape != nil {
		fields = c.shape.Fields
	} else {
		fields = shape.Fields(c.value.Type())
	}
	var index []int
	for t := c.value.Type(); t.Kind() == reflect.Struct; {
		end := strings.IndexAny(namespace+".", ".[")
		name := namespace[:end]
		step, ok := t.FieldByName(name)
		index = append(index, step.Index...)
		// A struct-level rule may report a field under its JSON name.
		if i := slices.IndexFunc(fields, func(f shape.Field) bool {
			return ok && slices.Equal(f.Go.Index, index) || !ok && f.Name == name
		}); i >= 0 {
			c.enterField(&fields[i])
			return &fields[i], namespace[end:], true
		}
		if !ok || !step.Anonymous {
			return nil, "", ok
		}
		t, namespace = shape.Indirect(step.Type), strings.TrimPrefix(namespace[end:], ".")
	}
	return nil, "", true
}

func (c *cursor) enterField(f *shape.Field) {
	c.value, _ = c.value.FieldByIndexErr(f.Go.Index) // an invalid value ends the walk
	c.shape, c.owner, c.path = f.Shape, f.Owner, append(c.path, issue.Key(f.Name))
}

func (c *cursor) item(namespace string) (rest string, found bool) {
	number, rest, _ := strings.Cut(namespace[1:], "]")
	i, err := strconv.Atoi(number)
	if err != nil || i < 0 || i >= c.value.Len() {
		return "", false
	}
	c.enterElem(c.value.Index(i), issue.Index(i))
	return rest, true
}

// entry steps into a map. A key may hold brackets itself, so the longest key
// that fits is taken.
func (c *cursor) entry(namespace string) (rest string, found bool) {
	index := c.keys.of(c.value)
	for end := len(namespace) - 1; end > 0; end-- {
		if namespace[end] != ']' || !index.lengths[end-1] {
			continue
		}
		if key, ok := index.byText[namespace[1:end]]; ok {
			c.enterElem(c.value.MapIndex(key), issue.Key(keyName(key)))
			c.key = key
			return namespace[end+1:], true
		}
	}
	return "", false
}

func (c *cursor) enterElem(v reflect.Value, step issue.Step) {
	c.value, c.path = v, append(c.path, step)
	if c.shape != nil {
		c.shape = c.shape.Elem
	}
}

// keyIndexes spare a search through a whole map for each failure inside it.
type keyIndexes map[unsafe.Pointer]keyIndex

// keyIndex holds a map's keys as the validator spells them.
type keyIndex struct {
	byText  map[string]reflect.Value
	lengths map[int]bool
}

func (k keyIndexes) of(m reflect.Value) keyIndex {
	index, ok := k[m.UnsafePointer()]
	if !ok {
		index = keyIndex{make(map[string]reflect.Value, m.Len()), map[int]bool{}}
		for key := range m.Seq() {
			text := fmt.Sprint(key)
			index.byText[text], index.lengths[len(text)] = key, true
		}
		k[m.UnsafePointer()] = index
	}
	return index
}
