package rules

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
)

// jsonName returns a field's key, or its Go name if it has none.
func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	if name == "" || name == "-" {
		return field.Name
	}
	return name
}

// siblingName turns a path of Go field names into JSON names. A part that owner
// does not have stays as it is.
func (r Rule) siblingName(owner reflect.Type, path string) string {
	parts := strings.Split(path, ".")
	for i, part := range parts {
		if owner == nil || owner.Kind() != reflect.Struct {
			break
		}
		if field, ok := owner.FieldByName(part); ok {
			parts[i] = cmp.Or(r.dialects.Read(field).Key, jsonName(field))
			owner = shape.Indirect(field.Type)
		}
	}
	return strings.Join(parts, ".")
}

// declaredSibling returns the type at a path such as Inner.Items[0].Name in owner.
func declaredSibling(owner reflect.Type, path string) (reflect.Type, bool) {
	t := owner
	for part := range strings.SplitSeq(path, ".") {
		t = shape.Indirect(t)
		if t.Kind() == reflect.Interface {
			break // the rest depends on the value
		}
		if t.Kind() != reflect.Struct {
			return nil, false
		}
		name, _, _ := strings.Cut(part, "[")
		field, ok := t.FieldByName(name)
		if !ok {
			return nil, false
		}
		t = field.Type
		for range strings.Count(part, "[") {
			if isContainer(shape.Indirect(t)) {
				t = shape.Indirect(t).Elem()
			}
		}
	}
	return t, true
}

// keyName returns a map key as JSON spells it.
func keyName(key reflect.Value) string {
	if key.Kind() == reflect.String {
		return key.String()
	}
	if text, ok := marshalText(key); ok {
		return text
	}
	// fmt would prefer a number's String method, which JSON ignores.
	switch {
	case key.CanInt():
		return strconv.FormatInt(key.Int(), 10)
	case key.CanUint():
		return strconv.FormatUint(key.Uint(), 10)
	}
	return fmt.Sprint(key)
}

// marshalText returns what v's MarshalText gives, if it has one that works.
func marshalText(v reflect.Value) (string, bool) {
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
