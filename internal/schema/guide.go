package schema

// A type with its own UnmarshalJSON is advertised by a guide, which says what
// probing learnt. Its method stays the judge, so an input that has such a type has
// two schemas: the one with guides is advertised, and the one without is enforced.

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/probe"
	"github.com/mcproc/mcproc/internal/rules"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/shape"
)

// guiding is the state of a document that has guides.
type guiding struct {
	// formShapes holds the shape of each form of each guided type, or nil for a
	// scalar. It is nil itself if guides are not wanted.
	formShapes map[*shape.Shape][]*shape.Shape

	pending map[string]*jsonschema.Schema // guides, by the $comment of their placeholders
}

// withGuides returns the result of an enforced schema with guides added. A guide
// must not fail a load, so if it would, the enforced schema is advertised.
func (b *builder) withGuides(enforced Result, s *shape.Shape, root place) Result {
	enforced.Enforced = enforced.JSON
	if len(enforced.Errors) > 0 || !s.Holds(shape.Opaque) {
		return enforced
	}
	b.formShapes = map[*shape.Shape][]*shape.Shape{}
	b.pending = map[string]*jsonschema.Schema{}
	guided, err := safe.Get(func() Result { return b.describeArguments(s, root) })
	if err != nil || len(guided.Errors) > 0 || b.nodes > maxNodes {
		return enforced
	}
	guided.Enforced = enforced.JSON
	return guided
}

// placeholder returns the open schema of a type that decodes itself. Its guide
// comes later, so that tags and hooks mean what they do in the enforced schema.
func (b *builder) placeholder(s *shape.Shape, at place) *jsonschema.Schema {
	if b.formShapes == nil || s.Members != nil {
		return &jsonschema.Schema{}
	}
	if b.formShapes[s] == nil {
		b.formShapes[s] = formShapesOf(s)
	}
	learnt := probe.Of(s.Type)
	var branches []*jsonschema.Schema
	for i, form := range learnt.Forms {
		branches = append(branches, b.form(s, form, b.formShapes[s][i], at))
	}
	guide := union(branches)
	annotate(guide, learnt.Note)

	mark := "guide " + strconv.Itoa(len(b.pending))
	b.pending[mark] = guide
	return &jsonschema.Schema{Comments: mark}
}

func union(branches []*jsonschema.Schema) *jsonschema.Schema {
	if len(branches) == 1 {
		return branches[0]
	}
	return &jsonschema.Schema{AnyOf: branches}
}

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
		f := fieldAt(s.Unaddressed(), key.Index)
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
		if f := fieldAt(s.Unaddressed(), key.Index); f != nil && !key.Retyped {
			read.Fields = append(read.Fields, *f)
		}
	}
	return &read
}

// fieldAt returns the field of a struct that has the given Go index, or nil.
func fieldAt(s *shape.Shape, index []int) *shape.Field {
	i := slices.IndexFunc(s.Fields, func(f shape.Field) bool { return slices.Equal(f.Go.Index, index) })
	if i < 0 {
		return nil
	}
	return &s.Fields[i]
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
		if f := fieldAt(s, plain.Go.Index); f != nil {
			names[f.Name] = plain.Name
		}
	}
	return names
}

// fillGuides puts each guide in the place that was kept for it.
func (b *builder) fillGuides(root *jsonschema.Schema) {
	if len(b.pending) == 0 {
		return
	}
	b.fillGuide(root)
	for _, def := range b.defs {
		b.fillGuide(def)
	}
}

func (b *builder) fillGuide(s *jsonschema.Schema) *jsonschema.Schema {
	if isBoolean(s) {
		return s
	}
	replaceChildren(s, b.fillGuide)
	guide := b.pending[s.Comments]
	if guide == nil {
		return s
	}
	s.Comments = ""
	guide = b.fillGuide(clone(guide))
	if !overrules(s, guide) {
		layUnder(s, guide)
	}
	return s
}

// overrules reports whether tags or hooks have said what s is, so that a guide
// could only contradict them.
func overrules(s, guide *jsonschema.Schema) bool {
	isUnion := len(s.AnyOf) > 0 || len(s.OneOf) > 0 || len(s.AllOf) > 0
	if isUnion || s.Type != "" || s.Ref != "" || s.Enum != nil || s.Const != nil {
		return true
	}
	// Bounds hold only for numbers, so a caller must not be led to send a string.
	isBounded := s.Minimum != "" || s.Maximum != "" || s.ExclusiveMinimum != "" || s.ExclusiveMaximum != ""
	return isBounded && guide.Type == probe.String
}

// layUnder gives s each keyword of guide that it lacks.
func layUnder(s, guide *jsonschema.Schema) {
	if s.Description != "" {
		s.Description = schemadoc.AddSentence(s.Description, strings.TrimSuffix(guide.Description, "."))
	}
	from := reflect.ValueOf(guide).Elem()
	for field, value := range reflect.ValueOf(s).Elem().Fields() {
		if field.IsExported() && value.IsZero() {
			value.Set(from.FieldByIndex(field.Index))
		}
	}
	// A tag's default=5 was read as a number, since no type was known.
	if literal, ok := s.Default.(json.RawMessage); ok && s.Type == probe.String && isOfType(string(literal), "number") {
		s.Default = string(literal)
	}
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
		if data, err := json.Marshal(spellOutEmpty(root)); err == nil {
			guides = append(guides, Guide{Form: form, JSON: data, Shape: inner})
		}
	}
	return guides
}
