package schema

import (
	"maps"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/fieldtag"
	"github.com/mcproc/mcproc/internal/shape"
)

// withhold takes the keys that a shape withholds out of the schema that a hook
// gave for it, at every depth. A hook that was written for other readers, or
// that reflects its own type, may list them.
func (b *builder) withhold(schema *jsonschema.Schema, s *shape.Shape) *jsonschema.Schema {
	if s.Routed {
		schema = b.inline(schema) // the same type further in takes fewer keys
		unmarkRouted(schema, s)
	}
	eachWithheld(schema, s, b.defs, removeKey)
	return schema
}

// lendWithheld gives each withheld key a blank property, for withhold to take
// out again. JSONSchemaExtend serves inputs and outputs alike, so it may well
// look up a read-only or write-only key, and would panic on finding none.
func lendWithheld(schema *jsonschema.Schema, s *shape.Shape) {
	eachWithheld(schema, s, nil, func(node *jsonschema.Schema, key string) {
		if node.Properties != nil && propertyOf(node, key) == nil {
			node.Properties.Set(key, &jsonschema.Schema{})
		}
	})
}

// unmarkRouted clears readOnly on the keys that are taken because the route
// names them. A client would leave them out.
func unmarkRouted(schema *jsonschema.Schema, s *shape.Shape) {
	for _, f := range s.Fields {
		property := propertyOf(schema, f.Name)
		if property != nil && fieldtag.AccessOf(f.Go.Tag).ReadOnly {
			property.ReadOnly = false
		}
	}
}

// keyFunc is given a key that is withheld from the struct which node describes.
type keyFunc func(node *jsonschema.Schema, key string)

// eachWithheld walks a schema and its shape side by side, and follows references
// into defs.
func eachWithheld(schema *jsonschema.Schema, s *shape.Shape, defs jsonschema.Definitions, f keyFunc) {
	w := pairWalk{defs: defs, each: f, seen: map[described]bool{}}
	w.visit(schema, s)
}

type pairWalk struct {
	defs jsonschema.Definitions
	each keyFunc
	seen map[described]bool
}

// described pairs a schema with the shape that it speaks of.
type described struct {
	schema *jsonschema.Schema
	shape  *shape.Shape
}

func (w pairWalk) visit(schema *jsonschema.Schema, s *shape.Shape) {
	if schema == nil || isBoolean(schema) {
		return
	}
	s = s.Wire()
	if w.seen[described{schema, s}] {
		return
	}
	w.seen[described{schema, s}] = true

	for _, key := range withheldKeys(s) {
		w.each(schema, key)
	}

	// These speak of the same value.
	same := []*jsonschema.Schema{w.defs[refName(schema)], schema.Then, schema.Else}
	same = slices.AppendSeq(same, maps.Values(schema.DependentSchemas))
	for _, other := range slices.Concat(same, schema.AllOf, schema.AnyOf, schema.OneOf) {
		w.visit(other, s)
	}

	// And these, of its parts.
	for _, f := range s.Fields {
		w.visit(propertyOf(schema, f.Name), f.Shape)
	}
	if s.Elem != nil {
		for _, elem := range elemSchemas(schema) {
			w.visit(elem, s.Elem)
		}
	}
}

func withheldKeys(s *shape.Shape) []string { return slices.Concat(s.Hidden, s.ReadOnly) }

// elemSchemas returns what the schema of a list or map says of its values.
func elemSchemas(s *jsonschema.Schema) []*jsonschema.Schema {
	elems := append([]*jsonschema.Schema{s.Items, s.Contains, s.AdditionalProperties}, s.PrefixItems...)
	elems = slices.AppendSeq(elems, maps.Values(s.PatternProperties))
	if s.Properties != nil {
		elems = slices.AppendSeq(elems, s.Properties.ValuesFromOldest())
	}
	return elems
}

// removeKey makes one node neither offer nor demand a key.
func removeKey(s *jsonschema.Schema, key string) {
	if s.Properties != nil {
		s.Properties.Delete(key)
	}
	s.Required = without(s.Required, key)

	delete(s.DependentSchemas, key)
	delete(s.DependentRequired, key)
	for other, required := range s.DependentRequired {
		s.DependentRequired[other] = without(required, key)
	}

	// A branch that asks for this key alone can never be chosen. Left empty, it
	// would fit every value.
	asksOnlyForKey := func(branch *jsonschema.Schema) bool {
		bare := branch.Properties == nil || branch.Properties.Len() == 0
		return bare && slices.Equal(branch.Required, []string{key})
	}
	s.AnyOf = slices.DeleteFunc(s.AnyOf, asksOnlyForKey)
	s.OneOf = slices.DeleteFunc(s.OneOf, asksOnlyForKey)
}

func without(keys []string, key string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(other string) bool { return other == key })
}
