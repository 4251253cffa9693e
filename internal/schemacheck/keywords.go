package schemacheck

import (
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// The compiler keeps the bits of a type set to itself, but lets us build sets.
var (
	typeInteger = typeNamed("integer")
	typeOfKind  = [...]jsonschema.Types{
		kindNull:   typeNamed("null"),
		kindFalse:  typeNamed("boolean"),
		kindTrue:   typeNamed("boolean"),
		kindNumber: typeNamed("number"),
		kindString: typeNamed("string"),
		kindArray:  typeNamed("array"),
		kindObject: typeNamed("object"),
	}
)

func typeNamed(name string) (types jsonschema.Types) {
	types.Add(name)
	return types
}

func admitsType(s *jsonschema.Schema, v *value) bool {
	if s.Types == nil || *s.Types&typeOfKind[v.kind] != 0 {
		return true
	}
	return *s.Types&typeInteger != 0 && v.kind == kindNumber && isInteger(v.text)
}

func isFalse(s *jsonschema.Schema) bool { return s.Bool != nil && !*s.Bool }

// identity applies the keywords that say what the value is.
func (v *visit) identity() {
	s := v.schema
	value := v.value()
	switch {
	case isFalse(s):
		v.fail(Fault{Keyword: False})
	case !admitsType(s, value):
		v.fail(Fault{Keyword: Type})
	case s.Const != nil && !v.equals(v.at.value, *s.Const):
		v.fail(Fault{Keyword: Const})
	case s.Enum != nil && !v.isAmong(v.at.value, s.Enum.Values):
		v.fail(Fault{Keyword: Enum, Members: s.Enum.Values})
	case s.Format != nil && value.kind == kindString && s.Format.Validate(value.text) != nil:
		v.fail(Fault{Keyword: Format})
	}
}

// string leaves out the content keywords, which the compiler takes as annotations.
func (v *visit) string() {
	s := v.schema
	text := v.value().text
	if s.MinLength != nil || s.MaxLength != nil {
		length := utf8.RuneCountInString(text)
		v.atLeast(MinLength, s.MinLength, length)
		v.atMost(MaxLength, s.MaxLength, length)
	}
	if s.Pattern != nil && !v.done() && !s.Pattern.MatchString(text) {
		v.fail(Fault{Keyword: Pattern})
	}
}

func (v *visit) atLeast(keyword Keyword, limit *int, count int) {
	if limit != nil && count < *limit {
		v.fail(Fault{Keyword: keyword, Count: count})
	}
}

func (v *visit) atMost(keyword Keyword, limit *int, count int) {
	if limit != nil && count > *limit {
		v.fail(Fault{Keyword: keyword, Count: count})
	}
}

func (v *visit) array() {
	s := v.schema
	count := v.value().count
	v.atLeast(MinItems, s.MinItems, count)
	v.atMost(MaxItems, s.MaxItems, count)

	prefix, rest := itemSchemas(s)
	if s.AdditionalItems == false && count > len(prefix) {
		v.fail(Fault{Keyword: AdditionalItems, Count: count - len(prefix)})
	}
	if s.UniqueItems && count > 1 && !v.done() {
		if positions, found := v.firstRepeat(v.at.value); found {
			v.fail(Fault{Keyword: UniqueItems, Equal: positions})
		}
	}
	for position, item := range v.parts(v.at.value) {
		if v.done() {
			return
		}
		if position < len(prefix) {
			v.require(prefix[position], v.inside(item))
		} else {
			v.require(rest, v.inside(item))
		}
	}
	if s.Contains != nil && !v.done() {
		v.contains()
	}
}

// itemSchemas returns the schemas of the first items, and that of the rest or
// nil, however the draft spells them.
func itemSchemas(s *jsonschema.Schema) (prefix []*jsonschema.Schema, rest *jsonschema.Schema) {
	switch items := s.Items.(type) {
	case *jsonschema.Schema:
		return nil, items
	case []*jsonschema.Schema:
		rest, _ = s.AdditionalItems.(*jsonschema.Schema)
		return items, rest
	}
	return s.PrefixItems, s.Items2020
}

func (v *visit) contains() {
	s := v.schema
	count := 0
	for _, item := range v.parts(v.at.value) {
		if v.fits(s.Contains, v.inside(item)) {
			count++
		}
	}
	if s.MinContains == nil && count == 0 {
		v.fail(Fault{Keyword: Contains})
	}
	v.atLeast(MinContains, s.MinContains, count)
	v.atMost(MaxContains, s.MaxContains, count)
}

func (v *visit) object() {
	s := v.schema
	v.atLeast(MinProperties, s.MinProperties, v.value().count)
	v.atMost(MaxProperties, s.MaxProperties, v.value().count)
	v.requireKeys(s.Required, Fault{Keyword: Required})
	for _, member := range v.parts(v.at.value) {
		if v.done() {
			return
		}
		v.member(member)
	}
	eachDependency(v, s.DependentRequired)
	eachDependency(v, s.DependentSchemas)
	eachDependency(v, s.Dependencies) // both of those, in drafts before 2019-09
}

// requireKeys fails with a copy of fault for each key that is missing.
func (v *visit) requireKeys(names []string, fault Fault) {
	for _, name := range names {
		if !v.done() && !v.hasKey(v.at.value, name) {
			fault.Key = name
			v.fail(fault)
		}
	}
}

func (v *visit) member(member valueID) {
	s := v.schema
	name := v.nameOf(member)
	at := v.inside(member)
	if s.PropertyNames != nil && !v.fits(s.PropertyNames, v.inside(keyOf(member))) {
		v.fail(Fault{Keyword: PropertyNames, Key: name})
	}

	property, described := s.Properties[name]
	v.require(property, at)
	eachEntry(v, s.PatternProperties, jsonschema.Regexp.String, func(pattern jsonschema.Regexp, values *jsonschema.Schema) {
		if pattern.MatchString(name) {
			described = true
			v.require(values, at)
		}
	})
	if described {
		return
	}
	if others, ok := s.AdditionalProperties.(*jsonschema.Schema); ok {
		v.require(others, at)
	} else if s.AdditionalProperties == false {
		v.fail(Fault{Keyword: AdditionalProperties, Key: name})
	}
}

// eachDependency applies what the presence of a key asks for: other keys, or a schema.
func eachDependency[V any](v *visit, dependencies map[string]V) {
	itself := func(name string) string { return name }
	eachEntry(v, dependencies, itself, func(given string, dependency V) {
		if !v.hasKey(v.at.value, given) {
			return
		}
		switch dependency := any(dependency).(type) {
		case []string:
			v.requireKeys(dependency, Fault{Keyword: DependentRequired, Given: given})
		case *jsonschema.Schema:
			v.require(dependency, v.at)
		}
	})
}
