package shape

// A type that encodes or decodes itself follows no shape, so a policy cannot hold
// inside it. Where its Go type shows that, the type is refused. Where an interface
// hides it, only the JSON that the type writes can tell.

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
)

// guardMarshaler keeps what the policies withhold from passing through the methods
// of s. A client has nothing to guard.
func (set *Set) guardMarshaler(s *Shape) {
	if len(set.Policies) == 0 || set.Client {
		return
	}
	holdsInterface := false
	for t := range typesIn(s.Type) {
		holdsInterface = holdsInterface || t.Kind() == reflect.Interface
		if name, ok := set.firstWithheld(t); ok {
			s.Err = fmt.Errorf("%v %s itself, so Fields[%v] cannot withhold %s; add a Convert for %v to a plain struct",
				s.Type, set.verb(), t, name, s.Type)
			return
		}
	}
	if holdsInterface && s.Kind == Opaque && !set.Input {
		s.Imprints = set.imprints()
	}
}

func (o Options) verb() string {
	if o.decodes() {
		return "unmarshals"
	}
	return "marshals"
}

// firstWithheld returns the Go name of a field that a policy of t withholds in this
// direction. Fields with no key count too, since a method may give them one.
func (o Options) firstWithheld(t reflect.Type) (name string, ok bool) {
	for _, p := range o.Policies[t] {
		for _, index := range p.leaves {
			if o.withholds(p.access(index)) {
				return t.FieldByIndex(index).Name, true
			}
		}
	}
	return "", false
}

// typesIn yields root and each type that it is made of, in private fields too.
func typesIn(root reflect.Type) iter.Seq[reflect.Type] {
	return func(yield func(reflect.Type) bool) {
		seen := map[reflect.Type]bool{root: true}
		for queue := []reflect.Type{root}; len(queue) > 0; queue = queue[1:] {
			if !yield(queue[0]) {
				return
			}
			for _, part := range partsOf(queue[0]) {
				if !seen[part] {
					seen[part] = true
					queue = append(queue, part)
				}
			}
		}
	}
}

func partsOf(t reflect.Type) []reflect.Type {
	var parts []reflect.Type
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Chan:
		parts = append(parts, t.Elem())
	case reflect.Map:
		parts = append(parts, t.Key(), t.Elem())
	case reflect.Func: // a lazy value, or an iterator
		parts = slices.AppendSeq(slices.Collect(t.Ins()), t.Outs())
	case reflect.Struct:
		for field := range t.Fields() {
			parts = append(parts, field.Type)
		}
	}
	return parts
}

// An Imprint is how a struct with withheld fields looks where encoding/json wrote it.
type Imprint struct {
	Type reflect.Type

	withheld []string
	always   []string // the other keys that are never left out
	all      []string
}

func (o Options) imprints() []Imprint {
	var imprints []Imprint
	for _, t := range o.PolicyTypes() {
		imprint := Imprint{Type: t}
		for _, f := range Fields(t) {
			imprint.all = append(imprint.all, f.Name)
			if o.withholds(o.policyAccess(t, f.Go.Index)) {
				imprint.withheld = append(imprint.withheld, f.Name)
			} else if !f.Omittable && !f.BehindPointer() {
				imprint.always = append(imprint.always, f.Name)
			}
		}
		if len(imprint.withheld) > 0 {
			imprints = append(imprints, imprint)
		}
	}
	return imprints
}

// Matches reports whether an object with these keys shows a withheld field. It may
// have further keys, since the struct may be embedded. But if no key is sure to be
// beside the withheld one, a foreign key is all that tells another object apart.
func (i Imprint) Matches(keys []string) bool {
	isPresent := func(key string) bool { return slices.Contains(keys, key) }
	if !slices.ContainsFunc(i.withheld, isPresent) {
		return false
	}
	if len(i.always) == 0 {
		return isSubset(keys, i.all)
	}
	return isSubset(i.always, keys)
}

func isSubset(part, whole []string) bool {
	return !slices.ContainsFunc(part, func(key string) bool { return !slices.Contains(whole, key) })
}
