package rules

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
)

// report turns the validator's failures inside struct v into issues.
func (r *run) report(s *shape.Shape, v reflect.Value, failures validator.ValidationErrors) {
	if len(failures) > issue.Max {
		// The validator visits maps in random order; the same twenty must win.
		slices.SortStableFunc(failures, func(a, b validator.FieldError) int {
			x, y := a.StructNamespace(), b.StructNamespace()
			return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
		})
	}
	for _, failure := range failures {
		if r.issues.Full() {
			return
		}
		rest := strings.TrimPrefix(failure.StructNamespace(), v.Type().Name()+".")
		at := cursor{shape: s, value: v, path: slices.Clone(r.path)}
		if at.follow(rest, r.hidden) {
			r.issues.Add(at.path, advice(failure, &at))
		}
	}
}

// cursor follows a namespace of Go names, such as To[1].Email, through a value.
type cursor struct {
	shape *shape.Shape // nil inside a type that decodes itself
	value reflect.Value
	owner reflect.Type
	path  issue.Path
	key   reflect.Value // of the last step, if that was into a map
}

// follow reports false if the namespace ends in a field that callers cannot set.
func (c *cursor) follow(namespace string, hidden func(*shape.Field) bool) bool {
	for namespace != "" {
		c.deref()
		c.key = reflect.Value{}
		var found bool
		switch kind := c.value.Kind(); {
		case kind == reflect.Struct:
			var f *shape.Field
			if f, namespace, found = c.field(namespace); found && (f == nil || c.shape != nil && hidden(f)) {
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
	fields := shape.Fields(c.value.Type())
	if c.shape != nil {
		fields = c.shape.Fields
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
	var best reflect.Value
	for key := range c.value.Seq() {
		if after, ok := strings.CutPrefix(namespace, fmt.Sprintf("[%v]", key)); ok && (!found || len(after) < len(rest)) {
			best, rest, found = key, after, true
		}
	}
	if found {
		c.enterElem(c.value.MapIndex(best), issue.Key(keyName(best)))
		c.key = best
	}
	return rest, found
}

func (c *cursor) enterElem(v reflect.Value, step issue.Step) {
	c.value, c.path = v, append(c.path, step)
	if c.shape != nil {
		c.shape = c.shape.Elem
	}
}

func advice(failure validator.FieldError, at *cursor) string {
	rule := parseRule(failure.Tag())
	if len(rule.Either) == 0 {
		if _, named := forms[rule.Name]; !named {
			rule = parseRule(failure.ActualTag()) // what an alias stands for
		}
		if rule.Param = failure.Param(); rule.Param != "" && len(rule.Either) == 0 {
			rule.Text = rule.Name + "=" + rule.Param
		}
	}
	got := reflect.ValueOf(failure.Value())
	if isAbsent(got) && !rule.conditional() {
		return "is required"
	}
	phrase := Phrase(rule, cmp.Or(failure.Type(), reflect.TypeFor[any]()), at.owner)
	if at.key.IsValid() && at.key.CanInterface() && failure.Value() == at.key.Interface() {
		return "as a key, " + phrase
	}
	if rule.conditional() || rule.Name == "required" || rule.Name == "unique" {
		return phrase
	}
	return phrase + describe(rule, got)
}

func isAbsent(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return v.IsNil()
	}
	return !v.IsValid()
}

// describe says what the caller sent, if that can be said briefly.
func describe(rule Rule, v reflect.Value) string {
	_, measures := comparisons[rule.Name]
	if text, ok := marshaledText(v); ok {
		return ", got " + text
	}
	switch {
	case v.Kind() == reflect.String && measures && rule.Name != "eq" && rule.Name != "ne":
		return ", got " + strconv.Itoa(utf8.RuneCountInString(v.String()))
	case v.Kind() == reflect.String:
		return ", got " + issue.Quote(v.String())
	case isContainer(v.Type()) && measures:
		return ", got " + strconv.Itoa(v.Len())
	case isNumeric(v.Type()) || v.Kind() == reflect.Bool:
		return ", got " + issue.Excerpt(fmt.Sprint(v))
	}
	return ""
}

func marshaledText(v reflect.Value) (quoted string, ok bool) {
	text, ok := textOf(v)
	return issue.Quote(text), ok
}

func textOf(v reflect.Value) (string, bool) {
	if !v.CanInterface() {
		return "", false
	}
	marshaler, ok := reflect.TypeAssert[encoding.TextMarshaler](v)
	if !ok {
		return "", false
	}
	var text []byte
	err := safe.Do(func() (err error) {
		text, err = marshaler.MarshalText()
		return err
	})
	return string(text), err == nil
}

// keyName returns a map key as JSON spells it.
func keyName(key reflect.Value) string {
	if key.Kind() == reflect.String {
		return key.String()
	}
	if text, ok := textOf(key); ok {
		return text
	}
	switch {
	case key.CanInt():
		return strconv.FormatInt(key.Int(), 10)
	case key.CanUint():
		return strconv.FormatUint(key.Uint(), 10)
	}
	return fmt.Sprint(key)
}
