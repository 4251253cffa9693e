package shape

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/mcproc/mcproc/internal/fieldtag"
	"github.com/mcproc/mcproc/internal/warning"
)

// FieldError places a mistake at a dotted path of JSON names.
func FieldError(path string, err error) error {
	if path == "" {
		return fmt.Errorf("type: %w", err)
	}
	return fmt.Errorf("field %q: %w", path, err)
}

// Join extends a dotted path.
func Join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

// fieldFault is a mistake that fails a load, but does not stop a value that is
// first met inside an interface.
type fieldFault struct {
	name string
	err  error
}

func (s *Shape) addFault(name string, err error) {
	s.fieldFaults = append(s.fieldFaults, fieldFault{name, err})
}

// Errors returns an error for each part of s that JSON cannot carry.
func (s *Shape) Errors() []error {
	var errs []error
	s.walk(func(part *Shape, path string) {
		if part.Err != nil {
			errs = append(errs, FieldError(path, part.Err))
		}
		for _, fault := range part.fieldFaults {
			errs = append(errs, FieldError(Join(path, fault.name), fault.err))
		}
	})
	return errs
}

// Warnings returns the tags and conversions that cannot hold, since they lie in a
// type that encodes or decodes itself.
func (s *Shape) Warnings() []warning.Warning {
	var warnings []warning.Warning
	s.walk(func(part *Shape, path string) {
		if part.Kind != Opaque && part.Kind != Text {
			return
		}
		verb := "marshals"
		if part.set.decodes() {
			verb = "unmarshals"
		}
		for _, lapse := range part.set.lapsesIn(part.Type, map[reflect.Type]bool{}) {
			w := warning.New("%v %s itself, so %s may not hold; see to it in that method, or add a Convert for %v",
				part.Type, verb, lapse, part.Type)
			w.Text = FieldError(path, errors.New(w.Text)).Error()
			warnings = append(warnings, w)
		}
	})
	return warnings
}

// lapsesIn names the tags and conversions that would apply inside t.
func (set *Set) lapsesIn(t reflect.Type, seen map[reflect.Type]bool) []string {
	if seen[t] {
		return nil
	}
	isInside := len(seen) > 0
	seen[t] = true
	if isInside && set.Converts(t) {
		return []string{fmt.Sprintf("the Convert of %v", t)}
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return set.lapsesIn(t.Elem(), seen)
	case reflect.Struct:
		return set.lapsesInFields(t, seen)
	}
	return nil
}

func (set *Set) lapsesInFields(t reflect.Type, seen map[reflect.Type]bool) []string {
	// A generic wrapper, such as Optional[T], sends a value that it keeps private.
	isGeneric := strings.Contains(t.Name(), "[")
	var lapses []string
	for field := range t.Fields() {
		mayTravel := field.IsExported() || field.Anonymous || isGeneric
		if !mayTravel || isSkipped(field) {
			continue
		}
		if access := fieldtag.AccessOf(field.Tag); set.hides(access) || set.drops(access) {
			lapses = append(lapses, fmt.Sprintf("the jsonschema tag of %v.%s", t, field.Name))
			continue
		}
		lapses = append(lapses, set.lapsesIn(field.Type, seen)...)
	}
	return lapses
}

// walk visits each part of s at the first path that leads to it. A type that
// JSON cannot carry is visited at every path, as each field needs its own fix.
func (s *Shape) walk(visit func(part *Shape, path string)) {
	seen := map[*Shape]bool{}
	var enter func(part *Shape, path string)
	enter = func(part *Shape, path string) {
		if part == nil || seen[part] {
			return
		}
		seen[part] = part.Kind != Any
		visit(part, path)
		enter(part.Key, path)
		enter(part.Elem, path)
		for i := range part.Fields {
			enter(part.Fields[i].Shape, Join(path, part.Fields[i].Name))
		}
	}
	enter(s, "")
}
