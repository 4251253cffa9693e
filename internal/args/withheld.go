package args

// A withheld key is one that a struct has but a caller may not set: it is hidden
// or read-only. The Go type decides that, whatever a hand-written schema says.
// The walk writes no such key, so no schema may require one.

import (
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcproc/mcproc/internal/shape"
)

// isWithheld reports whether name is a withheld key of owner, which may be nil.
func isWithheld(owner *shape.Shape, name string) bool {
	if owner == nil {
		return false
	}
	return slices.Contains(owner.Hidden, name) || slices.Contains(owner.ReadOnly, name)
}

// withhold makes the node of a struct keep its withheld keys out.
func (p *planner) withhold(n *node, s *jsonschema.Schema, owner *shape.Shape, path string) {
	// Dropped, so that a model can send back what it read.
	for _, name := range owner.ReadOnly {
		n.addUnlisted(&property{name: name, node: openNode, treatment: dropKey})
	}
	for _, name := range owner.Hidden {
		hidden := &property{name: name, node: openNode, treatment: treatmentOfHidden(s, name)}
		hidden.blanks.null = owner.LeavesOut(name) // that is how Go marshals a nil interface
		n.addUnlisted(hidden)
	}

	// An open schema lets in the fields that it does not describe, and they may
	// have withheld keys of their own.
	extra, _ := otherKeysOf(s)
	for _, f := range owner.Fields {
		if n.byName[f.Name] == nil && p.withheld.occursIn(f.Shape) {
			value := p.node(extra, f.Shape, shape.Join(path, f.Name))
			n.addUnlisted(&property{name: f.Name, node: value, treatment: n.treatmentOfOthers()})
		}
	}
}

// treatmentOfHidden refuses a hidden key where an unknown one is refused. It
// does so too where the schema offers the key, or its value would be lost unseen.
func treatmentOfHidden(s *jsonschema.Schema, name string) treatment {
	for _, part := range partsOf(s) {
		closed := part.AdditionalProperties == false || isFalse(part.UnevaluatedProperties)
		if closed || part.Properties[name] != nil {
			return refuseKey
		}
	}
	return dropKey
}

// partsOf returns s and the schemas that it is composed of, which all describe
// the same value.
func partsOf(s *jsonschema.Schema) []*jsonschema.Schema {
	parts := []*jsonschema.Schema{s}
	for i := 0; i < len(parts); i++ {
		at := parts[i]
		singles := []*jsonschema.Schema{at.Ref, at.Then, at.Else}
		for _, part := range slices.Concat(singles, at.AllOf, at.AnyOf, at.OneOf) {
			if part != nil && !slices.Contains(parts, part) {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// withholding remembers what one load has worked out about withheld keys. The
// zero value is ready for use.
type withholding struct {
	occurs  map[*shape.Shape]bool
	excused map[nodeKey]*jsonschema.Schema
}

// occursIn reports whether there is a withheld key anywhere in goShape, which may be nil.
func (w *withholding) occursIn(goShape *shape.Shape) bool {
	if goShape == nil {
		return false
	}
	if w.occurs == nil {
		w.occurs = map[*shape.Shape]bool{}
	}
	occurs, known := w.occurs[goShape]
	if !known {
		occurs = reachesWithheld(goShape, map[*shape.Shape]bool{})
		w.occurs[goShape] = occurs
	}
	return occurs
}

func reachesWithheld(s *shape.Shape, seen map[*shape.Shape]bool) bool {
	if s == nil || seen[s] {
		return false
	}
	seen[s] = true
	if len(s.Hidden) > 0 || len(s.ReadOnly) > 0 {
		return true
	}
	for _, f := range s.Fields {
		if reachesWithheld(f.Shape, seen) {
			return true
		}
	}
	return reachesWithheld(s.Elem, seen)
}

// excuse returns s for the full validator, with no withheld key required at any
// depth. It works on copies, since a definition may also describe another Go
// type, which does take the key.
//
// What stands under "if" and "not" is left alone: it tests for a key, and does
// not ask for it.
func (w *withholding) excuse(s *jsonschema.Schema, goShape *shape.Shape) *jsonschema.Schema {
	if s == nil || !w.occursIn(goShape) {
		return s
	}
	goShape = goShape.Wire()
	key := nodeKey{s, goShape}
	if excused := w.excused[key]; excused != nil {
		return excused
	}
	if w.excused == nil {
		w.excused = map[nodeKey]*jsonschema.Schema{}
	}
	excused := new(*s)
	w.excused[key] = excused // before its parts, which may lead back to it

	w.excuseKeys(excused, goShape)
	w.excuseParts(excused, goShape)
	w.excuseMembers(excused, goShape)
	w.excuseItems(excused, goShape.Elem)
	return excused
}

// excuseKeys edits the keywords that ask for keys.
func (w *withholding) excuseKeys(s *jsonschema.Schema, owner *shape.Shape) {
	sendable := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return isWithheld(owner, name) })
	}
	s.Required = sendable(s.Required)
	s.DependentRequired = mapValues(s.DependentRequired, sendable)
	s.Dependencies = mapValues(s.Dependencies, func(dependency any) any {
		if names, ok := dependency.([]string); ok {
			return sendable(names)
		}
		return w.excuseIfSchema(dependency, owner)
	})
}

// excuseParts edits the subschemas that describe the same value as s.
func (w *withholding) excuseParts(s *jsonschema.Schema, goShape *shape.Shape) {
	// Branches that a withheld key told apart can both fit once it is excused.
	oneOfIsBlurred := slices.ContainsFunc(s.OneOf, func(branch *jsonschema.Schema) bool {
		return requiresWithheld(branch, goShape)
	})

	s.Ref = w.excuse(s.Ref, goShape)
	s.Then = w.excuse(s.Then, goShape)
	s.Else = w.excuse(s.Else, goShape)
	s.AllOf = w.excuseEach(s.AllOf, goShape)
	s.AnyOf = w.excuseEach(s.AnyOf, goShape)
	s.OneOf = w.excuseEach(s.OneOf, goShape)
	s.DependentSchemas = mapValues(s.DependentSchemas, func(part *jsonschema.Schema) *jsonschema.Schema {
		return w.excuse(part, goShape)
	})

	if oneOfIsBlurred {
		s.AllOf = append(s.AllOf, &jsonschema.Schema{DraftVersion: s.DraftVersion, AnyOf: s.OneOf})
		s.OneOf = nil
	}
}

func requiresWithheld(s *jsonschema.Schema, owner *shape.Shape) bool {
	for _, part := range partsOf(s) {
		if slices.ContainsFunc(part.Required, func(name string) bool { return isWithheld(owner, name) }) {
			return true
		}
	}
	return false
}

// excuseMembers edits the subschemas for an object's values.
func (w *withholding) excuseMembers(s *jsonschema.Schema, owner *shape.Shape) {
	values := mapValuesOf(owner)
	s.Properties = maps.Clone(s.Properties)
	for name, member := range s.Properties {
		valueShape := values
		if f := owner.Field(name); f != nil {
			valueShape = f.Shape
		}
		s.Properties[name] = w.excuse(member, valueShape)
	}
	s.PatternProperties = mapValues(s.PatternProperties, func(member *jsonschema.Schema) *jsonschema.Schema {
		return w.excuse(member, values)
	})
	s.AdditionalProperties = w.excuseIfSchema(s.AdditionalProperties, values)
	s.UnevaluatedProperties = w.excuse(s.UnevaluatedProperties, values)
}

// excuseItems edits the subschemas for an array's items.
func (w *withholding) excuseItems(s *jsonschema.Schema, item *shape.Shape) {
	s.Items = w.excuseIfSchema(s.Items, item)
	s.AdditionalItems = w.excuseIfSchema(s.AdditionalItems, item)
	s.Items2020 = w.excuse(s.Items2020, item)
	s.PrefixItems = w.excuseEach(s.PrefixItems, item)
	s.UnevaluatedItems = w.excuse(s.UnevaluatedItems, item)
	s.Contains = w.excuse(s.Contains, item)
}

func (w *withholding) excuseEach(schemas []*jsonschema.Schema, goShape *shape.Shape) []*jsonschema.Schema {
	excused := slices.Clone(schemas)
	for i, s := range schemas {
		excused[i] = w.excuse(s, goShape)
	}
	return excused
}

// excuseIfSchema handles the keywords that the validator keeps in an any,
// because they have several forms.
func (w *withholding) excuseIfSchema(keyword any, goShape *shape.Shape) any {
	switch keyword := keyword.(type) {
	case *jsonschema.Schema:
		return w.excuse(keyword, goShape)
	case []*jsonschema.Schema:
		return w.excuseEach(keyword, goShape)
	}
	return keyword
}

// mapValues returns a copy of m with each value passed through edit.
func mapValues[K comparable, V any](m map[K]V, edit func(V) V) map[K]V {
	edited := maps.Clone(m)
	for key, value := range m {
		edited[key] = edit(value)
	}
	return edited
}
