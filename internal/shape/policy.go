package shape

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/mcproc/mcproc/internal/fieldtag"
	"github.com/mcproc/mcproc/internal/issue"
)

// FieldNames are the lists of a Fields option, by Go name.
type FieldNames struct {
	Only      []string
	Hide      []string
	ReadOnly  []string
	WriteOnly []string
	Optional  []string
	Describe  map[string]string
}

// A Policy is what one Fields option says of the fields of a struct.
//
// Embedding can give several fields one Go name, each with a key of its own. A
// name that withholds stands for all of them, so that none is left to leak. Any
// other name stands for the one that Go would select.
type Policy struct {
	Type reflect.Type

	leaves    selection // every field but the embedded structs
	hasOnly   bool
	only      selection
	hide      selection
	readOnly  selection
	writeOnly selection
	optional  selection
	described []description
}

// selection holds fields by their indexes from the policy's type.
type selection [][]int

// covers reports whether the field at index is selected, or promoted from one that is.
func (s selection) covers(index []int) bool {
	return slices.ContainsFunc(s, func(selected []int) bool {
		return len(selected) <= len(index) && slices.Equal(selected, index[:len(selected)])
	})
}

type description struct {
	index []int
	text  string
}

// NewPolicy looks up names in t, which is a struct or points to one. The error
// lists each name that is at fault.
func NewPolicy(t reflect.Type, names FieldNames) (*Policy, error) {
	t = Indirect(t)
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("the type of Fields[%v] is not a struct; name the struct that has the fields", t)
	}
	find := &fieldFinder{root: t, byName: map[string]selection{}}
	find.collect(t, nil, nil)

	p := &Policy{
		Type:      t,
		leaves:    find.leaves,
		hasOnly:   names.Only != nil,
		only:      find.selected("Only", names.Only),
		hide:      find.all("Hide", names.Hide),
		readOnly:  find.all("ReadOnly", names.ReadOnly),
		writeOnly: find.all("WriteOnly", names.WriteOnly),
		optional:  find.selected("Optional", names.Optional),
	}
	for _, name := range slices.Sorted(maps.Keys(names.Describe)) {
		for _, index := range find.selected("Describe", []string{name}) {
			p.described = append(p.described, description{index, names.Describe[name]})
		}
	}
	return p, errors.Join(find.mistakes...)
}

// AddTo puts p in force.
func (p *Policy) AddTo(opts *Options) {
	if opts.Policies == nil {
		opts.Policies = map[reflect.Type][]*Policy{}
	}
	opts.Policies[p.Type] = append(opts.Policies[p.Type], p)
}

// PolicyTypes returns the structs that have a policy, ordered by name.
func (o Options) PolicyTypes() []reflect.Type {
	return slices.SortedFunc(maps.Keys(o.Policies), func(a, b reflect.Type) int {
		return cmp.Compare(a.String(), b.String())
	})
}

func (p *Policy) access(index []int) fieldtag.Access {
	return fieldtag.Access{
		Hidden:    p.hide.covers(index) || (p.hasOnly && !p.only.covers(index)),
		ReadOnly:  p.readOnly.covers(index),
		WriteOnly: p.writeOnly.covers(index),
	}
}

// eachPolicy calls visit with each policy that speaks of the field of struct t at
// index, and with the field's index from that policy's type. Those of embedded
// structs come before that of the struct around them.
func (o Options) eachPolicy(t reflect.Type, index []int, visit func(p *Policy, index []int)) {
	if len(o.Policies) == 0 {
		return
	}
	if len(index) > 1 {
		o.eachPolicy(Indirect(t.Field(index[0]).Type), index[1:], visit)
	}
	for _, p := range o.Policies[t] {
		visit(p, index)
	}
}

// policyAccess returns what the policies say of the field of struct t at index.
func (o Options) policyAccess(t reflect.Type, index []int) fieldtag.Access {
	var joined fieldtag.Access
	o.eachPolicy(t, index, func(p *Policy, index []int) { joined = joined.Join(p.access(index)) })
	return joined
}

// describeByPolicies adds what the policies say of a field that travels.
func (o Options) describeByPolicies(f *Field) {
	o.eachPolicy(f.Parent.Type, f.Go.Index, func(p *Policy, index []int) {
		for _, d := range p.described {
			if slices.Equal(d.index, index) {
				f.Tag.Keywords = append(f.Tag.Keywords, fieldtag.Keyword{Name: "description", Value: d.text})
			}
		}
		if p.optional.covers(index) {
			f.Optional = true
			f.Tag.Keywords = slices.DeleteFunc(f.Tag.Keywords, func(k fieldtag.Keyword) bool { return k.Name == "required" })
		}
		if p.only.covers(index) {
			f.Chosen = true
		}
	})
}

// fieldFinder turns Go names into indexes, and notes those that it cannot.
type fieldFinder struct {
	root     reflect.Type
	byName   map[string]selection
	leaves   selection
	mistakes []error
}

// collect notes the fields of t, which root embeds at index, and those that JSON
// promotes into it.
func (find *fieldFinder) collect(t reflect.Type, index []int, above []reflect.Type) {
	if slices.Contains(above, t) {
		return
	}
	for field := range t.Fields() {
		embedded := embeddedStruct(field)
		at := slices.Concat(index, field.Index)
		if field.IsExported() || embedded != nil {
			find.byName[field.Name] = append(find.byName[field.Name], at)
		}
		if key, _ := parseTag(field.Tag.Get("json")); embedded != nil && (key == "" || isSkipped(field)) {
			find.collect(embedded, at, append(above, t))
		} else {
			find.leaves = append(find.leaves, at)
		}
	}
}

// all returns every field that has one of the names.
func (find *fieldFinder) all(list string, names []string) selection {
	var found selection
	for _, name := range names {
		if find.byName[name] == nil {
			find.fail(list, name, find.whyUnknown(name))
		}
		found = append(found, find.byName[name]...)
	}
	return found
}

// selected returns the shallowest field of each name.
func (find *fieldFinder) selected(list string, names []string) selection {
	var found selection
	for _, name := range names {
		rivals := find.all(list, []string{name})
		slices.SortFunc(rivals, func(a, b []int) int { return len(a) - len(b) })
		switch {
		case len(rivals) > 1 && len(rivals[0]) == len(rivals[1]):
			find.fail(list, name, "several embedded structs have; use a Fields of the one that you mean")
		case len(rivals) > 0:
			found = append(found, rivals[0])
		}
	}
	return found
}

func (find *fieldFinder) fail(list, name, reason string) {
	mistake := fmt.Errorf("in Fields[%v], %s names %q, which %s", find.root, list, name, reason)
	find.mistakes = append(find.mistakes, mistake)
}

func (find *fieldFinder) whyUnknown(name string) string {
	for _, f := range Fields(find.root) {
		if f.Name == name {
			return fmt.Sprintf("is a JSON key; use the Go name %q", f.Go.Name)
		}
	}
	field, exists := find.root.FieldByName(name)
	switch {
	case exists && !field.IsExported():
		return "is unexported, and never travels; remove it"
	case exists:
		owner := Indirect(find.root.FieldByIndex(field.Index[:len(field.Index)-1]).Type)
		return fmt.Sprintf("lies under a key of its own; use Fields[%v]", owner)
	}
	if meant, ok := issue.Nearest(name, slices.Sorted(maps.Keys(find.byName))); ok {
		return fmt.Sprintf("is not a field; did you mean %q?", meant)
	}
	return "is not a field; use a Go field name, and for a field further in, a Fields of its own struct"
}
