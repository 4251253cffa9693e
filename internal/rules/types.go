package rules

import (
	"fmt"
	"reflect"
	"time"

	"github.com/mcproc/mcproc/internal/shape"
)

func isContainer(t reflect.Type) bool {
	return t.Kind() == reflect.Slice || t.Kind() == reflect.Array || t.Kind() == reflect.Map
}

// hasElem reports whether t is a pointer or a container.
func hasElem(t reflect.Type) bool { return t.Kind() == reflect.Pointer || isContainer(t) }

// isRecord reports whether the validator looks at t's fields.
func isRecord(t reflect.Type) bool { return t.Kind() == reflect.Struct && !isTime(t) }

func isTime(t reflect.Type) bool { return t.ConvertibleTo(reflect.TypeFor[time.Time]()) }

func isText(t reflect.Type) bool {
	return t.Kind() == reflect.String || t.Implements(reflect.TypeFor[fmt.Stringer]())
}

func isNumeric(t reflect.Type) bool {
	zero := reflect.Zero(t)
	return zero.CanInt() || zero.CanUint() || zero.CanFloat()
}

// innermost returns the type behind all pointers and containers.
func innermost(t reflect.Type) reflect.Type {
	seen := map[reflect.Type]bool{} // type T []T has no end
	for hasElem(t) && !seen[t] {
		seen[t] = true
		t = t.Elem()
	}
	return t
}

// fieldVisitor returns whether to enter the field's type. path is in JSON names.
type fieldVisitor func(owner reflect.Type, field reflect.StructField, path string) (enter bool)

// eachField visits the fields that the validator can reach from root, whether
// or not JSON sees them. It enters each type once.
func eachField(root reflect.Type, visit fieldVisitor) {
	walkFields(root, "", map[reflect.Type]bool{}, visit)
}

func walkFields(t reflect.Type, path string, seen map[reflect.Type]bool, visit fieldVisitor) {
	if seen[t] {
		return
	}
	seen[t] = true
	if hasElem(t) {
		walkFields(t.Elem(), path, seen, visit)
	}
	if !isRecord(t) {
		return
	}
	for field := range t.Fields() {
		if !field.IsExported() && !field.Anonymous {
			continue
		}
		fieldPath := path
		if !field.Anonymous {
			fieldPath = shape.Join(path, jsonName(field))
		}
		if visit(t, field, fieldPath) {
			walkFields(field.Type, fieldPath, seen, visit)
		}
	}
}
