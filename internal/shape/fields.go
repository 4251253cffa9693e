package shape

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/fieldtag"
)

// addFields decides which fields of a struct travel, and under which keys. The
// read-only keys in routed are taken.
func (set *Set) addFields(s *Shape, routed []string) {
	for _, f := range set.fieldsOf(s.Type) {
		if set.checksInput() && !f.settable() {
			continue
		}
		access := s.AccessOf(s.Type, &f)
		switch {
		case set.hides(access):
			s.Hidden = append(s.Hidden, f.Name)
			s.Unsent = append(s.Unsent, f)
		case set.drops(access) && !slices.Contains(routed, f.Name):
			s.ReadOnly = append(s.ReadOnly, f.Name)
		case set.leavesOut(&f):
			s.Hidden = append(s.Hidden, f.Name)
			s.undecodable = append(s.undecodable, f)
		default:
			set.addField(s, f)
		}
	}
	s.Unsent = append(s.Unsent, set.skippedFiles(s.Type, nil, nil)...)
}

// AccessOf returns all that is said, under the options of s, of the ways that a
// field of struct t travels. t need not have a shape of its own: it may be converted.
func (s *Shape) AccessOf(t reflect.Type, f *Field) fieldtag.Access {
	byTags := f.access().Join(s.set.dialectAccess(f))
	return byTags.Join(s.set.policyAccess(t, f.Go.Index))
}

// withholds reports whether a field with this access does not travel.
func (o Options) withholds(access fieldtag.Access) bool { return o.hides(access) || o.drops(access) }

func (o Options) hides(access fieldtag.Access) bool {
	return access.Hidden || (access.WriteOnly && !o.Input)
}

// drops is false for a client, which cannot know what the server's route takes.
func (o Options) drops(access fieldtag.Access) bool { return access.ReadOnly && o.checksInput() }

func (set *Set) addField(s *Shape, f Field) {
	if err := set.checkEmbedding(s.Type, &f); err != nil {
		s.Err = err
		return
	}
	if f.Owner == set.File && f.Go.Type.Kind() == reflect.Interface {
		s.addFault(f.Name, fmt.Errorf("an embedded %v loses its body; give the field a name", set.File))
	}
	for _, option := range f.options {
		if option == "embed" || strings.HasPrefix(option, "format:") {
			s.addFault(f.Name, fmt.Errorf(
				"the json option %q belongs to encoding/json/v2; remove it, and use Convert to change a format", option))
		}
	}

	f.Parent = s
	set.describe(&f)
	f.Shape = set.fieldShape(&f)
	f.Quoted = slices.Contains(f.options, "string") && quotable(f.Shape)
	literal, _ := jsontext.AppendQuote(nil, f.Name) // bad UTF-8 is replaced
	f.Literal = string(literal)
	s.Fields = append(s.Fields, f)
}

// quotable reports whether ",string" has an effect on a field of shape s.
func quotable(s *Shape) bool {
	if s.Kind == Pointer && s.Type.Name() == "" && s.forwards() {
		s = s.Elem
	}
	if s.Kind == Converted && s.forwards() {
		return quotable(s.Elem)
	}
	return slices.Contains([]Kind{Bool, Int, Uint, Float, Number, String}, s.Kind)
}

// skippedFiles returns the files of struct t that have no key: those that are
// embedded or tagged json:"-". A skipped field of any other type may be private
// state under a lock, and is never read.
func (set *Set) skippedFiles(t reflect.Type, index []int, above []reflect.Type) []Field {
	if set.File == nil || slices.Contains(above, t) {
		return nil
	}
	var files []Field
	for field := range t.Fields() {
		field.Index = slices.Concat(index, field.Index)
		name, _ := parseTag(field.Tag.Get("json"))
		promoted := embeddedStruct(field) != nil && name == ""
		isFile := field.IsExported() && Indirect(field.Type) == set.File
		switch {
		case isFile && (promoted || isSkipped(field)):
			files = append(files, Field{Go: field, Owner: t})
		case promoted:
			files = append(files, set.skippedFiles(embeddedStruct(field), field.Index, append(above, t))...)
		}
	}
	return files
}
