package probe

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/internal/shape"
)

// wrapperForms returns the forms of a type such as Optional[T] or Set[T], which
// is written as a T or a list of them. It returns nil for any other.
func wrapperForms(t reflect.Type) []Form {
	for _, inner := range typeArguments(t) {
		sample := sampleOf(inner)
		if sample == "" {
			// No sample can show it, but a wrapper takes null, and no object in place of a scalar.
			s := subject{t: t}
			if s.try("null").err == nil && s.try("{}").err != nil && s.try("[]").err != nil {
				return []Form{{Inner: inner}}
			}
			continue
		}

		var forms []Form
		if stores(t, sample, inner) {
			forms = append(forms, Form{Inner: inner})
		}
		isOpen := shape.Indirect(inner).Kind() == reflect.Interface || takesAnything(subject{t: inner})
		if stores(t, "["+sample+"]", inner) && (forms == nil || !isOpen) {
			forms = append(forms, Form{Type: Array, Elem: inner})
		}
		if forms != nil {
			return forms
		}
	}
	return nil
}

// heldComposite returns the struct, list or map that a struct is a wrapper of,
// though it has no type parameter. It returns nil if there is none.
func heldComposite(t reflect.Type) reflect.Type {
	const mostFields = 3 // the value, and flags for "set" and "null"
	if t.Kind() != reflect.Struct || t.NumField() > mostFields {
		return nil
	}
	for field := range t.Fields() {
		sample := sampleOf(field.Type)
		isComposite := kindOf(sample) == Array || kindOf(sample) == Object
		if isComposite && shape.Indirect(field.Type) != t && stores(t, sample, field.Type) {
			return field.Type
		}
	}
	return nil
}

// stores reports whether a type keeps a sample as a value of the inner type.
func stores(t reflect.Type, sample string, inner reflect.Type) bool {
	result := subject{t: t}.try(sample)
	return result.read && holds(result.value, inner, deepestSample)
}

// holds reports whether there is a value of a type in v that is not zero.
func holds(v reflect.Value, t reflect.Type, depth int) bool {
	if !v.IsValid() || depth < 0 {
		return false
	}
	if v.Type() == t {
		return !v.IsZero()
	}
	var parts []reflect.Value
	switch v.Kind() {
	case reflect.Pointer:
		parts = append(parts, v.Elem())
	case reflect.Struct:
		for _, part := range v.Fields() {
			parts = append(parts, part)
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			parts = append(parts, v.Index(i))
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			parts = append(parts, key, value)
		}
	}
	return slices.ContainsFunc(parts, func(part reflect.Value) bool { return holds(part, t, depth-1) })
}

// typeArguments returns the types inside t that may be its one type argument.
// Reflection gives only the argument's name.
func typeArguments(t reflect.Type) []reflect.Type {
	_, arguments, isGeneric := strings.Cut(t.Name(), "[")
	if !isGeneric {
		return nil
	}
	wanted := unqualified(strings.TrimSuffix(arguments, "]"))

	var found []reflect.Type
	inside := []reflect.Type{t}
	for i := 0; i < len(inside); i++ {
		if i > 0 && unqualified(inside[i].String()) == wanted {
			found = append(found, inside[i])
			continue
		}
		for _, part := range partsOf(inside[i]) {
			if !slices.Contains(inside, part) {
				inside = append(inside, part)
			}
		}
	}
	return found
}

func partsOf(t reflect.Type) []reflect.Type {
	var parts []reflect.Type
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array:
		parts = append(parts, t.Elem())
	case reflect.Map:
		parts = append(parts, t.Key(), t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			parts = append(parts, field.Type)
		}
	}
	return parts
}

// qualifier matches the package before a name, and the number after that of a
// type which a function declares. A type argument is spelled with both.
var qualifier = regexp.MustCompile(`[^\[\]*,; (){}]*\.|·\d+`)

func unqualified(name string) string { return qualifier.ReplaceAllString(name, "") }
