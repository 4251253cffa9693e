package schema

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/invopop/jsonschema"
)

// replaceChildren passes each direct subschema of s through f. It puts the
// results in new containers, so a shallow copy of s shares none with s.
func replaceChildren(s *jsonschema.Schema, f func(*jsonschema.Schema) *jsonschema.Schema) {
	// A hook may leave nil in a list or map.
	replace := func(child *jsonschema.Schema) *jsonschema.Schema { return f(cmp.Or(child, &jsonschema.Schema{})) }

	singles := []**jsonschema.Schema{
		&s.Not, &s.If, &s.Then, &s.Else,
		&s.Items, &s.Contains, &s.AdditionalProperties, &s.PropertyNames, &s.ContentSchema,
	}
	for _, child := range singles {
		if *child != nil {
			*child = f(*child)
		}
	}

	lists := []*[]*jsonschema.Schema{&s.AllOf, &s.AnyOf, &s.OneOf, &s.PrefixItems}
	for _, list := range lists {
		*list = slices.Clone(*list)
		for i, child := range *list {
			(*list)[i] = replace(child)
		}
	}

	replaceNamed := func(named map[string]*jsonschema.Schema) map[string]*jsonschema.Schema {
		if named == nil {
			return nil
		}
		replaced := maps.Clone(named)
		// In order, so that names in $defs come out the same each time.
		for _, name := range slices.Sorted(maps.Keys(named)) {
			replaced[name] = replace(named[name])
		}
		return replaced
	}
	s.DependentSchemas = replaceNamed(s.DependentSchemas)
	s.PatternProperties = replaceNamed(s.PatternProperties)
	s.Definitions = replaceNamed(s.Definitions)

	if old := s.Properties; old != nil {
		s.Properties = jsonschema.NewProperties()
		for name, child := range old.FromOldest() {
			s.Properties.Set(name, replace(child))
		}
	}
}

// clone copies s so that tags and rules cannot change a hook's shared value.
func clone(s *jsonschema.Schema) *jsonschema.Schema {
	return cloneWithin(s, map[*jsonschema.Schema]bool{})
}

func cloneWithin(s *jsonschema.Schema, ancestors map[*jsonschema.Schema]bool) *jsonschema.Schema {
	if ancestors[s] {
		panic(errors.New("its schema contains itself; use $ref")) // only a hook's can, and hooks run under recovery
	}
	ancestors[s] = true
	defer delete(ancestors, s)

	c := *s
	c.Enum = slices.Clone(s.Enum)
	c.Examples = slices.Clone(s.Examples)
	c.Required = slices.Clone(s.Required)
	c.DependentRequired = maps.Clone(s.DependentRequired)
	c.Extras = maps.Clone(s.Extras)
	if items, ok := s.Default.([]any); ok {
		c.Default = slices.Clone(items)
	}
	replaceChildren(&c, func(child *jsonschema.Schema) *jsonschema.Schema { return cloneWithin(child, ancestors) })
	return &c
}

// isBoolean reports whether s is true or false. invopop keeps that in a private field.
func isBoolean(s *jsonschema.Schema) bool {
	if s.Type != "" {
		return false // as for most, which are spared the comparison
	}
	return reflect.DeepEqual(s, jsonschema.FalseSchema) || reflect.DeepEqual(s, jsonschema.TrueSchema)
}

// propertyOf returns the schema of a key, or nil.
func propertyOf(s *jsonschema.Schema, key string) *jsonschema.Schema {
	if s.Properties == nil {
		return nil
	}
	return s.Properties.Value(key)
}
