package schemacheck

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// unevaluated applies unevaluatedItems or unevaluatedProperties to a value that
// fits the rest of the schema. Which parts were evaluated is worked out here,
// from the verdicts, so that other schemas pay nothing for it.
func (v *visit) unevaluated() {
	leftovers := leftoverSchema(v.schema, v.value())
	if leftovers == nil || v.value().count == 0 {
		return
	}
	covered := &coverage{evaluated: make([]bool, v.value().count)}
	v.cover(covered)
	for position, part := range v.parts(v.at.value) {
		if !covered.evaluated[position] {
			v.require(leftovers, v.inside(part))
		}
	}
}

// leftoverSchema returns the schema for the parts that nothing else evaluates, or nil.
func leftoverSchema(s *jsonschema.Schema, v *value) *jsonschema.Schema {
	switch v.kind {
	case kindArray:
		return s.UnevaluatedItems
	case kindObject:
		return s.UnevaluatedProperties
	}
	return nil
}

// coverage is the parts of one value that some schema has evaluated.
type coverage struct {
	evaluated []bool     // by position
	counted   []question // the schemas so far, since many ways may lead to one
}

// cover marks the parts that the schema evaluates, itself or through a subschema that the value fits.
func (v *visit) cover(covered *coverage) {
	s := v.schema
	v.coverThrough(covered, s.Ref)
	if refStandsAlone(s) {
		return
	}
	for position, part := range v.parts(v.at.value) {
		if !covered.evaluated[position] {
			covered.evaluated[position] = v.evaluates(position, part)
		}
	}

	v.coverThrough(covered, v.recursiveTarget(), v.dynamicTarget())
	v.coverThrough(covered, s.AllOf...)
	v.coverThrough(covered, s.AnyOf...)
	v.coverThrough(covered, s.OneOf...)
	if s.If != nil && v.fits(s.If, v.at) {
		v.coverThrough(covered, s.If, s.Then)
	} else {
		v.coverThrough(covered, s.Else)
	}
	if v.value().kind == kindObject {
		for _, member := range v.parts(v.at.value) {
			name := v.nameOf(member)
			older, _ := s.Dependencies[name].(*jsonschema.Schema)
			v.coverThrough(covered, s.DependentSchemas[name], older)
		}
	}
}

// coverThrough takes subschemas for the same value, any of which may be nil.
func (v *visit) coverThrough(covered *coverage, subschemas ...*jsonschema.Schema) {
	for _, s := range subschemas {
		q := v.question(s, v.at)
		if s == nil || slices.Contains(covered.counted, q) || !v.fits(s, v.at) {
			continue
		}
		covered.counted = append(covered.counted, q)
		if leftoverSchema(s, v.value()) != nil {
			for position := range covered.evaluated {
				covered.evaluated[position] = true
			}
			continue
		}
		inner := v.enter(s, v.at)
		inner.cover(covered)
		v.leave()
	}
}

// evaluates reports whether one of the schema's own keywords applies to a part.
func (v *visit) evaluates(position int, part valueID) bool {
	s := v.schema
	if v.value().kind == kindObject {
		return s.AdditionalProperties != nil || describes(s, v.nameOf(part))
	}
	prefix, rest := itemSchemas(s)
	if position < len(prefix) || rest != nil || s.AdditionalItems != nil {
		return true
	}
	return s.DraftVersion >= 2020 && s.Contains != nil && v.fits(s.Contains, v.inside(part))
}

// describes reports whether s has a schema for a key, by its name or by a pattern.
func describes(s *jsonschema.Schema, name string) bool {
	for pattern := range s.PatternProperties {
		if pattern.MatchString(name) {
			return true
		}
	}
	return s.Properties[name] != nil
}
