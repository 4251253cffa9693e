// Package expect says which JSON types a schema names at a place in a value. A
// transport asks it where the wire alone is ambiguous: "a,b" in a path is one
// string or two items.
//
// It follows references and unions, and judges nothing: the check of the input
// does that afterwards.
package expect

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcproc/mcproc/internal/schema"
)

// Place is all the schemas that may apply to one value. The zero Place expects
// nothing in particular.
type Place struct {
	schemas []*jsonschema.Schema
}

// Root returns the place of a whole value.
func Root(document json.RawMessage) Place {
	var root Place
	if compiled, err := schema.Compile(document); err == nil { // loading reports one that is not valid
		root.add(compiled)
	}
	return root
}

// add adds s, and the schemas that it refers to or is made of.
func (p *Place) add(s *jsonschema.Schema) {
	if s == nil || slices.Contains(p.schemas, s) {
		return
	}
	p.schemas = append(p.schemas, s)
	p.add(s.Ref)
	for _, part := range slices.Concat(s.AllOf, s.AnyOf, s.OneOf) {
		p.add(part)
	}
}

// addAny adds the value of a keyword that may hold a schema or something else.
func (p *Place) addAny(keyword any) {
	if s, ok := keyword.(*jsonschema.Schema); ok {
		p.add(s)
	}
}

// Key returns the place of an object's member.
func (p Place) Key(name string) Place {
	var member Place
	for _, s := range p.schemas {
		property, isNamed := s.Properties[name]
		member.add(property)
		for pattern, property := range s.PatternProperties {
			if pattern.MatchString(name) {
				member.add(property)
				isNamed = true
			}
		}
		if !isNamed {
			member.addAny(s.AdditionalProperties)
		}
	}
	return member
}

// Item returns the place of an array's item.
func (p Place) Item(index int) Place {
	var item Place
	for _, s := range p.schemas {
		if leading := leadingItems(s); index < len(leading) {
			item.add(leading[index])
		} else {
			item.addOtherItems(s)
		}
	}
	return item
}

// leadingItems returns the schemas of a tuple, in any draft.
func leadingItems(s *jsonschema.Schema) []*jsonschema.Schema {
	if tuple, ok := s.Items.([]*jsonschema.Schema); ok {
		return tuple
	}
	return s.PrefixItems
}

func (p *Place) addOtherItems(s *jsonschema.Schema) {
	p.add(s.Items2020)
	p.addAny(s.Items)
	p.addAny(s.AdditionalItems)
}

// Only reports whether p names a type, and none but null outside of types.
func (p Place) Only(types ...string) bool {
	found := false
	for _, s := range p.schemas {
		if s.Types == nil {
			continue
		}
		for _, name := range s.Types.ToStrings() {
			if name == "null" {
				continue
			}
			if !slices.Contains(types, name) {
				return false
			}
			found = true
		}
	}
	return found
}

// IsFlat reports whether all the items and members that p describes are strings,
// numbers or booleans.
func (p Place) IsFlat() bool {
	parts := p.parts()
	for _, part := range parts {
		if !part.Only("string", "integer", "number", "boolean") {
			return false
		}
	}
	return len(parts) > 0
}

// parts returns a place for each item and member that p describes.
func (p Place) parts() []Place {
	var parts []Place
	for _, s := range p.schemas {
		inner := slices.Concat(
			slices.Collect(maps.Values(s.Properties)),
			slices.Collect(maps.Values(s.PatternProperties)),
			leadingItems(s),
		)
		for _, keyword := range []any{s.AdditionalProperties, s.Items2020, s.Items, s.AdditionalItems} {
			if other, _ := keyword.(*jsonschema.Schema); other != nil {
				inner = append(inner, other)
			}
		}
		for _, one := range inner {
			var part Place
			part.add(one)
			parts = append(parts, part)
		}
	}
	return parts
}
