package codec

import (
	"reflect"

	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
)

// FindFiles returns the files in an output. The error is a panic in an IsZero
// method, and comes with the files that were found before it.
//
// It goes where the encoder goes. It also enters a hidden field or a converted
// value, but only along types that declare a file. It never enters a type that
// marshals itself, whose state may be under a lock.
func (c *Codec) FindFiles(v any) ([]any, error) {
	if v == nil {
		return nil, nil
	}
	s := c.Output.Of(reflect.TypeOf(v))
	if c.prospectOf(s) == nowhere {
		return nil, nil
	}
	f := search{codec: c}
	err := safe.Do(func() error {
		f.visit(s, shape.Addressable(reflect.ValueOf(v)), inInterface) // the encoder gives it an address too
		return nil
	})
	return f.found, err
}

// prospect says how surely the values of a shape have a place for a file.
type prospect int

const (
	nowhere prospect = iota
	inInterface
	declared
)

func (c *Codec) prospectOf(s *shape.Shape) prospect {
	if known, ok := c.prospects.Load(s); ok {
		return known.(prospect)
	}
	p := nowhere
	switch {
	case reaches(s, declared, map[*shape.Shape]bool{}):
		p = declared
	case reaches(s, inInterface, map[*shape.Shape]bool{}):
		p = inInterface
	}
	c.prospects.Store(s, p)
	return p
}

// reaches reports whether a search of s can come to a file, or to an interface.
func reaches(s *shape.Shape, goal prospect, seen map[*shape.Shape]bool) bool {
	if s == nil || seen[s] {
		return false
	}
	seen[s] = true
	switch {
	case s.Kind == shape.File:
		return true
	case s.Kind == shape.Any:
		return goal == inInterface && s.Type.Kind() == reflect.Interface
	case s.Kind == shape.Converted:
		return goal == declared && reaches(s.Unconverted(), goal, seen)
	case s.NeedsAddress:
		return reaches(s.Unaddressed(), goal, seen)
	}
	found := reaches(s.Elem, goal, seen)
	for i := range s.Fields {
		found = found || reaches(s.Fields[i].Shape, goal, seen)
	}
	if goal == declared {
		for i := range s.Unsent {
			found = found || reaches(s.Of(s.Unsent[i].Go.Type), goal, seen)
		}
	}
	return found
}

type search struct {
	codec *Codec
	found []any
	seen  map[reference]prospect // the least that a visit has needed
	depth int
}

// visit searches v if its shape has at least the needed prospect.
func (f *search) visit(s *shape.Shape, v reflect.Value, needed prospect) {
	if f.codec.prospectOf(s) < needed || f.depth > maxDepth || isNil(v) || f.revisits(s, v, needed) {
		return
	}
	f.depth++
	switch s.Kind {
	case shape.File:
		f.found = append(f.found, v.Interface())
	case shape.Any:
		f.visit(s.Of(v.Elem().Type()), v.Elem(), needed)
	case shape.Pointer:
		f.visit(s.Elem, v.Elem(), needed)
	case shape.Converted:
		f.visit(s.Unconverted(), v, declared)
	case shape.List:
		for i := range v.Len() {
			f.visit(s.Elem, v.Index(i), needed)
		}
	case shape.Map:
		for next := v.MapRange(); next.Next(); {
			f.visit(s.Elem, next.Value(), needed)
		}
	case shape.Struct:
		f.fields(s, v, needed)
	case shape.Opaque, shape.Text:
		if !v.CanAddr() { // so the encoder cannot call its marshaler
			f.visit(s.Unaddressed(), v, needed)
		}
	}
	f.depth--
}

func (f *search) fields(s *shape.Shape, v reflect.Value, needed prospect) {
	for i := range s.Fields {
		field := &s.Fields[i]
		value, present := field.In(v)
		if !present || f.codec.prospectOf(field.Shape) < needed {
			continue
		}
		if field.Omits(value) {
			f.visit(field.Shape, value, declared)
		} else {
			f.visit(field.Shape, value, needed)
		}
	}
	for i := range s.Unsent {
		if value, present := s.Unsent[i].In(v); present {
			f.visit(s.Of(value.Type()), value, declared)
		}
	}
}

// revisits keeps a value that contains itself from being searched for ever.
func (f *search) revisits(s *shape.Shape, v reflect.Value, needed prospect) bool {
	ref, ok := referenceTo(s, v)
	if !ok {
		return false
	}
	if f.seen == nil {
		f.seen = map[reference]prospect{}
	}
	if earlier, seen := f.seen[ref]; seen && earlier <= needed {
		return true
	}
	f.seen[ref] = needed
	return false
}
