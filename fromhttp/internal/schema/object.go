package schema

import (
	"slices"

	"github.com/mcproc/mcproc/fromhttp/internal/tree"
)

func (c *Converter) fillObject(s *shape) error {
	names, declarations := s.declaredKeys()
	required := s.requiredKeys()
	for _, name := range names {
		value, err := c.allOf(declarations[name], s.use)
		if err != nil {
			return err
		}
		saysRequired := func(node *tree.Node) bool { return node.Get("required").IsTrue() }
		s.addProperty(name, value, required[name] || slices.ContainsFunc(declarations[name], saysRequired))
	}

	others := slices.Concat(s.all("additionalProperties"), s.all("unevaluatedProperties"))
	s.listsAllKeys = s.refusesOtherKeys(others, len(names))
	others = slices.DeleteFunc(others, func(node *tree.Node) bool { return node.Kind() != tree.Object })
	if len(others) > 0 && !s.has("patternProperties") {
		values, err := c.allOf(others, s.use)
		if err != nil {
			return err
		}
		s.values = values.withNull(values.nullable || s.use == ForMergePatch)
	}
	return c.addUndeclaredKeys(s, declarations)
}

// declaredKeys returns the names under "properties" in order, and the nodes that describe each.
func (s *shape) declaredKeys() (names []string, declarations map[string][]*tree.Node) {
	declarations = map[string][]*tree.Node{}
	for _, properties := range s.all("properties") {
		for name, node := range properties.Members() {
			if declarations[name] == nil {
				names = append(names, name)
			}
			declarations[name] = append(declarations[name], node)
		}
	}
	isForbidden := func(name string) bool { return slices.ContainsFunc(declarations[name], (*tree.Node).IsFalse) }
	return slices.DeleteFunc(names, isForbidden), declarations
}

func (s *shape) requiredKeys() map[string]bool {
	required := map[string]bool{}
	for _, list := range s.all("required") {
		for _, name := range list.Items() {
			required[name.Text()] = true
		}
	}
	return required
}

func (s *shape) addProperty(name string, value *Schema, required bool) {
	switch {
	case s.use == ForOutput:
		if !value.writeOnly {
			s.properties = append(s.properties, Property{Name: name, Schema: value})
		}
	case value.readOnly:
		s.readOnlyKeys = append(s.readOnlyKeys, name)
	case s.use == ForMergePatch:
		s.properties = append(s.properties, Property{Name: name, Schema: value.withNull(true)})
	default:
		s.properties = append(s.properties, Property{Name: name, Schema: value, Required: required})
	}
}

// addUndeclaredKeys lists the keys that are required but not described. Often such a
// key is a misspelling in the document, so it is offered and the service decides.
func (c *Converter) addUndeclaredKeys(s *shape, declarations map[string][]*tree.Node) error {
	if s.use == ForOutput {
		return nil
	}
	anything, err := c.allOf(nil, s.use)
	if err != nil {
		return err
	}
	anything.remarks = "The service may require it."
	anything.nullable = s.use != ForText
	for _, list := range s.all("required") {
		for _, name := range list.Items() {
			if declarations[name.Text()] == nil {
				declarations[name.Text()] = []*tree.Node{name}
				s.addProperty(name.Text(), anything, false)
			}
		}
	}
	return nil
}

// refusesOtherKeys decides whether a key outside "properties" is a mistake.
//
// To JSON Schema an object is open unless it says otherwise. But a service ignores a
// misspelt key, and reports success. So an object that lists keys is taken to list
// them all, unless anything in it hints at more.
func (s *shape) refusesOtherKeys(others []*tree.Node, listed int) bool {
	if s.use == ForOutput || s.open {
		return false
	}
	if s.has("patternProperties", "if", "dependentSchemas", "dependencies") || s.last(keepsUnknownKeys).IsTrue() {
		return false
	}
	if len(others) > 0 {
		return !slices.ContainsFunc(others, func(node *tree.Node) bool { return !node.IsFalse() })
	}
	return listed > 0 && !s.isBaseOfUnlistedKinds()
}

// isBaseOfUnlistedKinds reports whether s is a Pet that may be any schema which extends Pet.
func (s *shape) isBaseOfUnlistedKinds() bool {
	for _, p := range slices.Backward(s.parts) {
		if p.node.Get("discriminator") != nil {
			return true
		}
		if p.node.Get("properties") != nil {
			return false
		}
	}
	return false
}

// Fields returns the keys of a schema for a form, and whether it takes others too.
// Of a union it returns the keys of all the branches, and one is required if each requires it.
func (c *Converter) Fields(s *Schema) (fields []Property, open bool, err error) {
	leaves, complete, err := c.leaves(s.shape)
	if err != nil {
		return nil, false, err
	}
	open = !complete
	positions := map[string]int{}
	requiredBy := map[string]int{}
	for _, leaf := range leaves {
		open = open || !leaf.listsAllKeys
		for _, field := range leaf.properties {
			if err := c.build(field.Schema.shape); err != nil {
				return nil, false, err
			}
			if field.Required {
				requiredBy[field.Name]++
			}
			if at, ok := positions[field.Name]; ok {
				fields[at].Schema = either(fields[at].Schema, field.Schema)
				continue
			}
			positions[field.Name] = len(fields)
			fields = append(fields, field)
		}
	}
	for i, field := range fields {
		fields[i].Required = complete && requiredBy[field.Name] == len(leaves)
	}
	return fields, open, nil
}

// Form returns s as one object, of the fields that are kept of it.
func (c *Converter) Form(s *Schema, fields []Property, open bool) *Schema {
	form := Object(fields, open).Described(s.description)
	leaves, _, _ := c.leaves(s.shape) // Fields has reported the error
	for _, leaf := range leaves {
		form.readOnlyKeys = append(form.readOnlyKeys, leaf.readOnlyKeys...)
	}
	return form
}

// either returns a schema that takes what a or b takes.
func either(a, b *Schema) *Schema {
	if a.shape == b.shape {
		return a
	}
	return &Schema{shape: &shape{isBuilt: true, branches: []*Schema{a, b}}}
}

// maxLeaves bounds the search through unions of unions.
const maxLeaves = 256

// leaves returns s, or the branches below it that are not unions, and whether those are all.
func (c *Converter) leaves(s *shape) (leaves []*shape, complete bool, err error) {
	queue := []*shape{s}
	for i := 0; i < len(queue); i++ {
		if i == maxLeaves {
			return leaves, false, nil
		}
		if err := c.build(queue[i]); err != nil {
			return nil, false, err
		}
		if len(queue[i].branches) == 0 {
			leaves = append(leaves, queue[i])
		}
		for _, branch := range queue[i].branches {
			queue = append(queue, branch.shape)
		}
	}
	return leaves, true, nil
}

// Holds reports whether a value of s, or an item of it, may be a file or an object.
func (c *Converter) Holds(s *Schema) (file, object bool) {
	leaves, _, _ := c.leaves(s.shape) // writing the schema reports the error
	for _, leaf := range slices.Clone(leaves) {
		if leaf.items != nil {
			items, _, _ := c.leaves(leaf.items.shape)
			leaves = append(leaves, items...)
		}
	}
	return slices.ContainsFunc(leaves, (*shape).IsFile), slices.ContainsFunc(leaves, (*shape).IsObject)
}
