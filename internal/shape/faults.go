package shape

import (
	"errors"
	"fmt"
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
			errs = append(errs, s.errorAt(path, part.Err))
		}
		for _, fault := range part.fieldFaults {
			errs = append(errs, FieldError(Join(path, fault.name), fault.err))
		}
	})
	return errs
}

// errorAt places the error of a part of s. A parameter has no tag, and nor has the
// whole of an input or output, so they get other advice than a field.
func (s *Shape) errorAt(path string, err error) error {
	uncarried, isUncarried := errors.AsType[uncarriedError](err)
	f := s.Field(path)
	switch {
	case isUncarried && path == "":
		return FieldError(path, fmt.Errorf("%s; add a Convert for it, or use another type", string(uncarried)))
	case isUncarried && f != nil && f.IsParameter():
		return fmt.Errorf("parameter %q: %s; add a Convert for it, or wrap the function in one that supplies it",
			path, string(uncarried))
	}
	return FieldError(path, err)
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
