package schema

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/rules"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
)

// admitNulls adds null to an input's schema wherever the handler can tell it
// from absence. It runs on the finished document, so that tags, rules and hooks
// all work on nodes that have one type.
func (b *builder) admitNulls(root *jsonschema.Schema, s *shape.Shape) {
	walk := nullWalk{builder: b, seen: map[described]bool{}}
	walk.visit(root, s, nil)
	// Arguments are always an object. Any other input stands under a key.
	isArguments := root.Type == "object" && len(b.formShapes[s.Wire()]) == 0
	if !isArguments && s.KeepsNull() {
		admitNull(root)
	}
}

// nullWalk walks a schema and its shape side by side.
type nullWalk struct {
	*builder
	seen map[described]bool
}

// visit edits the parts of a value. set holds the value's rules, and may be nil.
func (w nullWalk) visit(schema *jsonschema.Schema, s *shape.Shape, set *rules.Set) {
	if schema == nil || isBoolean(schema) {
		return
	}
	s = s.Wire()
	if w.seen[described{schema, s}] {
		return
	}
	w.seen[described{schema, s}] = true

	w.visit(w.defs[refName(schema)], s, nil) // a definition serves fields with other rules too
	for _, branch := range slices.Concat(schema.AllOf, schema.AnyOf, schema.OneOf) {
		w.visit(branch, s, set)
	}

	switch s.Kind {
	case shape.Struct:
		w.visitFields(schema, s)
	case shape.List, shape.Map:
		w.visitItems(cmp.Or(schema.Items, schema.AdditionalProperties), s.Elem, set)
	case shape.Opaque:
		// A hook that panics was reported when the schema was built.
		if alias, _ := safe.Get(func() *shape.Shape { return aliasOf(s) }); alias != nil {
			w.visit(schema, alias, nil)
		}
		for _, form := range w.formShapes[s] {
			if form != nil {
				w.visit(schema, form, nil)
			}
		}
	}
}

func (w nullWalk) visitFields(object *jsonschema.Schema, s *shape.Shape) {
	for i := range s.Fields {
		f := &s.Fields[i]
		property := propertyOf(object, f.Name)
		if property == nil {
			continue
		}
		w.visit(property, f.Shape, w.checker.OfItems(f))
		if f.Shape.KeepsNull() {
			admitNull(property)
		}
	}
}

func (w nullWalk) visitItems(items *jsonschema.Schema, item *shape.Shape, container *rules.Set) {
	if items == nil {
		return
	}
	var set *rules.Set
	if container != nil {
		set = container.Items
	}
	w.visit(items, item, set)
	if item.KeepsNull() || (item.HasNull() && !refusesNil(set)) {
		admitNull(items)
	}
}

// refusesNil reports whether rules are sure to refuse a nil pointer. The first
// one decides, and of most nothing can be known at load.
func refusesNil(set *rules.Set) bool {
	if set == nil || len(set.Rules) == 0 {
		return false
	}
	first := set.Rules[0]
	_, compares := first.Comparison()
	return compares || first.Name == "required" || first.Name == "oneof"
}

// admitNull turns s into a union of itself and null. What speaks of the key and
// not of its type stays outside, where clients look for it.
func admitNull(s *jsonschema.Schema) {
	// The protocol allows no union for a key that is mirrored in a header.
	_, isMirrored := s.Extras["x-mcp-header"]
	if isMirrored || isBoolean(s) || takesNull(s) {
		return
	}
	inner := *s
	*s = jsonschema.Schema{
		Title:       inner.Title,
		Description: inner.Description,
		Default:     inner.Default,
		Deprecated:  inner.Deprecated,
		WriteOnly:   inner.WriteOnly,
		AnyOf:       []*jsonschema.Schema{&inner, {Type: "null"}},
	}
	inner.Title = ""
	inner.Description = ""
	inner.Default = nil
	inner.Deprecated = false
	inner.WriteOnly = false

	isOnlyUnion := reflect.DeepEqual(inner, jsonschema.Schema{AnyOf: inner.AnyOf})
	if isOnlyUnion {
		s.AnyOf = append(slices.Clip(inner.AnyOf), &jsonschema.Schema{Type: "null"})
	}
}

// takesNull reports whether s is open, or has a branch for null.
func takesNull(s *jsonschema.Schema) bool {
	if s.Type != "" || s.Ref != "" || s.Enum != nil || s.Const != nil {
		return isNull(s)
	}
	union := slices.Concat(s.AnyOf, s.OneOf)
	if len(union) > 0 {
		return slices.ContainsFunc(union, isNull)
	}
	return len(s.AllOf) == 0
}
