package schema

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/shape"
)

// adopt brings the schema that a hook gave for s into the portable form. Its
// definitions go inline, but for those on a cycle, which move to the root.
func (b *builder) adopt(root *jsonschema.Schema, s *shape.Shape) *jsonschema.Schema {
	a := adoption{builder: b, hookDefs: root.Definitions, inlining: map[string]*definition{}}
	a.keepsNull = b.input && s.Kind == shape.Opaque
	adopted := a.visit(root)
	makePortable(adopted) // whether the value as a whole may be null depends on where it stands
	return adopted
}

type adoption struct {
	*builder
	hookDefs jsonschema.Definitions
	inlining map[string]*definition // by their names in hookDefs

	// keepsNull is set for a type that decodes itself. Only its hook knows where
	// null inside it means more than absence.
	keepsNull bool
}

func (a *adoption) visit(s *jsonschema.Schema) *jsonschema.Schema {
	a.nodes++
	if a.nodes > maxNodes {
		panic(errors.New("its schema is too large")) // hooks run under recovery
	}
	s.Definitions = nil
	if a.hookDefs[refName(s)] != nil {
		return a.resolve(s)
	}
	replaceChildren(s, a.visit)
	wasNullable := slices.ContainsFunc(slices.Concat(s.AnyOf, s.OneOf), isNull)
	makePortable(s)
	if wasNullable && a.keepsNull {
		admitNull(s)
	}
	return s
}

// resolve replaces a reference with its target, unless that contains itself.
func (a *adoption) resolve(ref *jsonschema.Schema) *jsonschema.Schema {
	name := refName(ref)
	if def := a.inlining[name]; def != nil {
		a.recursive = true
		a.name(def, name)
		return referTo(def, ref)
	}

	def := &definition{}
	a.inlining[name] = def
	target := a.visit(clone(a.hookDefs[name]))
	if def.name == "" {
		delete(a.inlining, name)
		target.Description = cmp.Or(ref.Description, target.Description)
		return target
	}
	a.defs[def.name] = target
	return referTo(def, ref)
}

func referTo(def *definition, s *jsonschema.Schema) *jsonschema.Schema {
	s.Ref = def.ref()
	makePortable(s)
	return s
}

// makePortable rewrites one node of a hook's schema in the form that most clients accept.
func makePortable(s *jsonschema.Schema) {
	if reflect.DeepEqual(s, jsonschema.TrueSchema) {
		*s = jsonschema.Schema{}
	}
	// The node becomes part of our document, where an $id would redirect references.
	s.Version = ""
	s.ID = ""

	// Inputs say "optional" instead of null.
	s.AnyOf = slices.DeleteFunc(s.AnyOf, isNull)
	s.OneOf = slices.DeleteFunc(s.OneOf, isNull)
	unwrapSoleBranch(s)

	if s.Type == "array" && s.Items == nil {
		s.Items = &jsonschema.Schema{} // some clients reject an array without
	}
}

// unwrapSoleBranch replaces a union of one with its branch, if s adds no more to
// it than prose and a default.
func unwrapSoleBranch(s *jsonschema.Schema) {
	branches := slices.Concat(s.AnyOf, s.OneOf)
	if len(branches) != 1 {
		return
	}
	wrapper := jsonschema.Schema{
		Title: s.Title, Description: s.Description, Default: s.Default, AnyOf: s.AnyOf, OneOf: s.OneOf,
	}
	if !reflect.DeepEqual(*s, wrapper) {
		return
	}
	*s = *branches[0]
	overrideProse(s, &wrapper)
	if wrapper.Default != nil {
		s.Default = wrapper.Default
	}
}
