package rules

import (
	"fmt"
	"iter"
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

// isStringer reports whether t has a String method but is no string.
func isStringer(t reflect.Type) bool {
	return t.Kind() != reflect.String && t.Implements(reflect.TypeFor[fmt.Stringer]())
}

// isNilable reports whether the validator can find nil in a t.
func isNilable(t reflect.Type) bool {
	return mayHoldNoValue(t) || t.Kind() == reflect.Slice || t.Kind() == reflect.Map
}

func mayHoldNoValue(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface
}

func isNumeric(t reflect.Type) bool {
	zero := reflect.Zero(t)
	return zero.CanInt() || zero.CanUint() || zero.CanFloat()
}

// layers yields t, and then what each pointer or container in it holds.
func layers(t reflect.Type) iter.Seq[reflect.Type] {
	return func(yield func(reflect.Type) bool) {
		seen := map[reflect.Type]bool{} // type T []T has no end
		for layer := t; !seen[layer] && yield(layer) && hasElem(layer); layer = layer.Elem() {
			seen[layer] = true
		}
	}
}

// innermost returns the type behind all pointers and containers.
func innermost(t reflect.Type) reflect.Type {
	last := t
	for layer := range layers(t) {
		last = layer
	}
	return last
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
