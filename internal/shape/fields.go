package shape

import (
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/mcproc/mcproc/internal/fieldtag"
)

// Field is a struct field that encoding/json sees.
type Field struct {
	Name  string
	Go    reflect.StructField   // its Index leads from the outermost struct
	Owner reflect.Type          // the struct that declares it
	Via   []reflect.StructField // the embedded fields above it
	Shape *Shape                // unset in the result of Fields

	Omittable bool // omitempty or omitzero
	Quoted    bool // ",string" is in effect

	named   bool
	options []string
}

// BehindPointer reports whether f is absent while an embedded pointer is nil.
func (f *Field) BehindPointer() bool {
	return slices.ContainsFunc(f.Via, func(via reflect.StructField) bool { return via.Type.Kind() == reflect.Pointer })
}

// settable is false behind an unexported embedded pointer, which no decoder
// can allocate.
func (f *Field) settable() bool {
	return !slices.ContainsFunc(append(slices.Clip(f.Via), f.Go), func(step reflect.StructField) bool {
		return step.Type.Kind() == reflect.Pointer && !step.IsExported()
	})
}

// access joins the tags of f with those of the embedded fields above it.
func (f *Field) access() fieldtag.Access {
	joined := fieldtag.AccessOf(f.Go.Tag)
	for _, via := range f.Via {
		above := fieldtag.AccessOf(via.Tag)
		joined.Hidden = joined.Hidden || above.Hidden
		joined.ReadOnly = joined.ReadOnly || above.ReadOnly
		joined.WriteOnly = joined.WriteOnly || above.WriteOnly
	}
	return joined
}

func (w *walker) fields(s *Shape, path string) {
	for _, f := range Fields(s.Type) {
		at := Join(path, f.Name)
		if w.Input && !f.settable() {
			continue
		}
		access := f.access()
		if access.Hidden || (access.WriteOnly && !w.Input) {
			s.Hidden = append(s.Hidden, f.Name)
			continue
		}
		if access.ReadOnly && w.Input {
			s.ReadOnly = append(s.ReadOnly, f.Name)
			continue
		}
		if f.Owner == w.File && f.Go.Type.Kind() == reflect.Interface {
			w.fail(at, "an embedded %v loses its body; give the field a name", w.File)
			continue
		}
		for _, option := range f.options {
			if option == "embed" || strings.HasPrefix(option, "format:") {
				w.fail(at, "the json option %q belongs to encoding/json/v2; remove it, and use Convert to change a format", option)
			}
		}
		f.Shape = w.shape(f.Go.Type, at)
		f.Quoted = slices.Contains(f.options, "string") && quotable(f.Shape)
		s.Fields = append(s.Fields, f)
	}
}

func quotable(s *Shape) bool {
	if s.Kind == Pointer && s.Type.Name() == "" {
		s = s.Elem
	}
	if s.Kind == Converted {
		return quotable(s.Elem)
	}
	return slices.Contains([]Kind{Bool, Int, Uint, Float, Number, String}, s.Kind)
}

// Fields returns the fields of struct t that win their JSON name, in order.
func Fields(t reflect.Type) []Field {
	rivals := map[string][]Field{}
	for _, f := range candidates(t) {
		rivals[f.Name] = append(rivals[f.Name], f)
	}
	var winners []Field
	for _, group := range rivals {
		// Candidates come level by level, so the first is among the shallowest.
		depth := len(group[0].Via)
		group = slices.DeleteFunc(group, func(f Field) bool { return len(f.Via) > depth })
		if len(group) > 1 {
			group = slices.DeleteFunc(group, func(f Field) bool { return !f.named })
		}
		if len(group) == 1 {
			winners = append(winners, group[0])
		}
	}
	slices.SortFunc(winners, func(a, b Field) int { return slices.Compare(a.Go.Index, b.Go.Index) })
	return winners
}

func candidates(root reflect.Type) []Field {
	type level struct {
		owner  reflect.Type
		via    []reflect.StructField
		index  []int
		repeat bool // a second visit yields rivals, but goes no deeper
	}
	var found []Field
	seen := map[reflect.Type]bool{root: true}
	for queue := []level{{owner: root}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		for field := range at.owner.Fields() {
			tag := field.Tag.Get("json")
			target := field.Type
			if target.Kind() == reflect.Pointer {
				target = target.Elem()
			}
			embedsStruct := field.Anonymous && target.Kind() == reflect.Struct
			if tag == "-" || !field.IsExported() && !embedsStruct {
				continue
			}
			field.Index = slices.Concat(at.index, field.Index)
			name, options := parseTag(tag)
			if embedsStruct && name == "" {
				if !at.repeat {
					queue = append(queue, level{target, append(slices.Clip(at.via), field), field.Index, seen[target]})
				}
				seen[target] = true
				continue
			}
			f := Field{Name: name, Go: field, Owner: at.owner, Via: at.via, named: name != "", options: options}
			f.Omittable = slices.Contains(options, "omitempty") || slices.Contains(options, "omitzero")
			if !f.named {
				f.Name = field.Name
			}
			found = append(found, f)
		}
	}
	return found
}

func parseTag(tag string) (name string, options []string) {
	parts := strings.Split(tag, ",")
	name = parts[0]
	if strings.ContainsAny(name, "\\'\"`") {
		// The codec keeps only a leading identifier of such a name.
		name = name[:strings.IndexFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsNumber(r) })]
		if strings.IndexFunc(name, unicode.IsNumber) == 0 {
			name = ""
		}
	}
	return name, parts[1:]
}
