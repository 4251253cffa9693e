package schema

// This file turns the forms that probing found into schemas.

import (
	"encoding/json"
	"reflect"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/probe"
	"github.com/mcproc/mcproc/internal/rules"
	"github.com/mcproc/mcproc/internal/shape"
)

// form returns the schema of one form of s. inner is the form's shape, or nil.
func (b *builder) form(s *shape.Shape, form probe.Form, inner *shape.Shape, at place) *jsonschema.Schema {
	if inner == nil {
		return plainForm(form)
	}
	at.inGuide = true
	at.uncoerced = true // the method reads the times and durations inside
	at.unconverted = at.unconverted || !s.HandsBack()
	at.unruled = at.unruled || form.Keys == nil // the validator does not look into a wrapper

	// Nothing vets the tags inside such a type, and those at fault are passed over.
	errorsBefore := len(b.result.Errors)
	schema := b.build(inner, at)
	b.result.Errors = b.result.Errors[:errorsBefore]

	if form.Inner != nil {
		annotate(schema, unitNote(inner))
	}
	addRetypedKeys(b.target(schema), s, form)
	return schema
}

// target returns the definition that s refers to, or else s.
func (b *builder) target(s *jsonschema.Schema) *jsonschema.Schema {
	if def := b.defs[refName(s)]; def != nil {
		return def
	}
	return s
}

// plainForm returns the schema of a form that no shape describes.
func plainForm(form probe.Form) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: form.Type, Format: form.Format}
	if form.Range != nil {
		schema.Minimum = number(form.Range.Min)
		schema.Maximum = number(form.Range.Max)
	}
	if len(form.Examples) > 0 {
		annotate(schema, form.Phrase())
	}
	if form.Type == probe.Array {
		schema.Items = &jsonschema.Schema{} // some clients reject an array without
	}
	return schema
}

// addRetypedKeys adds the keys that a struct's method reads in a form of its own.
func addRetypedKeys(object *jsonschema.Schema, s *shape.Shape, form probe.Form) {
	if object.Properties == nil {
		return
	}
	for _, key := range form.Keys {
		f := s.Unaddressed().FieldAt(key.Index)
		if !key.Retyped || f == nil {
			continue
		}
		var branches []*jsonschema.Schema
		for _, keyForm := range key.Forms {
			branches = append(branches, plainForm(keyForm))
		}
		property := union(branches)
		applyProse(f.Tag, property)
		object.Properties.Set(key.Name, property)
	}
}

// formShapesOf returns the shape of each form of s, or nil where it has none.
func formShapesOf(s *shape.Shape) []*shape.Shape {
	shapes := []*shape.Shape{}
	for _, form := range probe.Of(s.Type).Forms {
		shapes = append(shapes, formShape(s, form))
	}
	return shapes
}

// formShape goes through the set of s, so that what is hidden stays hidden.
func formShape(s *shape.Shape, form probe.Form) *shape.Shape {
	switch {
	case form.Inner != nil:
		return s.Of(form.Inner)
	case form.Elem != nil && form.Type == probe.Array:
		return s.Of(reflect.SliceOf(form.Elem))
	case form.Elem != nil:
		return s.Of(reflect.MapOf(reflect.TypeFor[string](), form.Elem))
	case form.Keys == nil || s.Unaddressed().Kind != shape.Struct:
		return nil
	}
	read := *s.Unaddressed()
	read.Fields = nil
	for _, key := range form.Keys {
		if f := s.Unaddressed().FieldAt(key.Index); f != nil && !key.Retyped {
			read.Fields = append(read.Fields, *f)
		}
	}
	return &read
}

// insideGuide returns the schema of a shape that the method of a type above it
// decodes. That method knows nothing of this library's options.
func (b *builder) insideGuide(s *shape.Shape, at place) *jsonschema.Schema {
	if s.Kind == shape.Converted && at.unconverted {
		plain := s.Unconverted()
		if plain.Deref().Kind == shape.Struct {
			return &jsonschema.Schema{Type: "object"} // its conversion may be there to hide its fields
		}
		return b.build(plain, at)
	}

	schema := b.ownSchema(s, at)
	if s.Kind != shape.Struct || schema.Properties == nil {
		return schema
	}
	// No key is refused, demanded or filled in, and each has the name that encoding/json gives it.
	schema.AdditionalProperties = nil
	schema.Required = nil
	names := jsonNames(s)
	described := schema.Properties
	schema.Properties = jsonschema.NewProperties()
	for name, property := range described.FromOldest() {
		if !isBoolean(property) {
			property.Default = nil
		}
		if jsonName, isField := names[name]; isField {
			name = jsonName
		}
		schema.Properties.Set(name, property)
	}
	return schema
}

// jsonNames maps the keys of a struct to those that it has under no dialect.
func jsonNames(s *shape.Shape) map[string]string {
	names := map[string]string{}
	for _, plain := range shape.Fields(s.Type) {
		if f := s.FieldAt(plain.Go.Index); f != nil {
			names[f.Name] = plain.Name
		}
	}
	return names
}

// A Guide is one form of a type that decodes itself, for coercing what it refuses.
type Guide struct {
	probe.Form
	JSON  json.RawMessage // in which each such type further in is open
	Shape *shape.Shape    // nil for a scalar
}

// GuidesOf returns a guide for each form of an Opaque shape.
func GuidesOf(s *shape.Shape, checker *rules.Checker) []Guide {
	var guides []Guide
	for _, form := range probe.Of(s.Type).Forms {
		b := builder{input: true, checker: checker}
		b.building = map[definitionKey]*definition{}
		b.defs = jsonschema.Definitions{}

		var at place
		at.unruled = true // the validator has the last word on the decoded value
		inner := formShape(s, form)
		root := b.inline(b.form(s, form, inner, at))
		root.Definitions = b.defs
		if data, err := marshal(root); err == nil {
			guides = append(guides, Guide{Form: form, JSON: data, Shape: inner})
		}
	}
	return guides
}
