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
	replace := func(child *jsonschema.Schema) *jsonschema.Schema { return f(cmp.Or(child, &jsonschema.Schema{})) }
	for _, child := range []**jsonschema.Schema{
		&s.Not, &s.If, &s.Then, &s.Else, &s.Items, &s.Contains, &s.AdditionalProperties, &s.PropertyNames, &s.ContentSchema,
	} {
		if *child != nil {
			*child = f(*child)
		}
	}
	for _, list := range []*[]*jsonschema.Schema{&s.AllOf, &s.AnyOf, &s.OneOf, &s.PrefixItems} {
		*list = slices.Clone(*list)
		for i, child := range *list {
			(*list)[i] = replace(child)
		}
	}
	for _, named := range []*map[string]*jsonschema.Schema{
		&s.DependentSchemas, &s.PatternProperties, (*map[string]*jsonschema.Schema)(&s.Definitions),
	} {
		*named = maps.Clone(*named)
		for _, name := range slices.Sorted(maps.Keys(*named)) {
			(*named)[name] = replace((*named)[name])
		}
	}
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
	c.Enum, c.Examples, c.Required = slices.Clone(s.Enum), slices.Clone(s.Examples), slices.Clone(s.Required)
	c.Extras = maps.Clone(s.Extras)
	if items, ok := s.Default.([]any); ok {
		c.Default = slices.Clone(items)
	}
	replaceChildren(&c, func(child *jsonschema.Schema) *jsonschema.Schema { return cloneWithin(child, ancestors) })
	return &c
}

func isBoolean(s *jsonschema.Schema) bool {
	return reflect.DeepEqual(s, jsonschema.FalseSchema) || reflect.DeepEqual(s, jsonschema.TrueSchema)
}

// portable rewrites one node of a hook's schema in the form that most clients accept.
func portable(s *jsonschema.Schema) {
	if reflect.DeepEqual(s, jsonschema.TrueSchema) {
		*s = jsonschema.Schema{}
	}
	s.Version, s.ID = "", ""
	for _, union := range []*[]*jsonschema.Schema{&s.AnyOf, &s.OneOf} {
		*union = slices.DeleteFunc(*union, func(branch *jsonschema.Schema) bool { return branch.Type == "null" })
	}
	branches := slices.Concat(s.AnyOf, s.OneOf)
	prose := jsonschema.Schema{Title: s.Title, Description: s.Description, Default: s.Default, AnyOf: s.AnyOf, OneOf: s.OneOf}
	if len(branches) == 1 && reflect.DeepEqual(*s, prose) {
		*s = *branches[0]
		s.Title, s.Description = cmp.Or(prose.Title, s.Title), cmp.Or(prose.Description, s.Description)
		if prose.Default != nil {
			s.Default = prose.Default
		}
	}
	if s.Type == "array" && s.Items == nil {
		s.Items = &jsonschema.Schema{}
	}
}

// spellOutEmpty makes open schemas marshal as {}. invopop writes them as true,
// for which some clients drop every tool.
func spellOutEmpty(s *jsonschema.Schema) *jsonschema.Schema {
	if isBoolean(s) {
		return s
	}
	if s.Extras == nil {
		s.Extras = map[string]any{}
	}
	replaceChildren(s, spellOutEmpty)
	return s
}
