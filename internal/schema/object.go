package schema

import (
	"reflect"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/fieldtag"
	"github.com/mcproc/mcproc/internal/portable"
	"github.com/mcproc/mcproc/internal/rules"
	"github.com/mcproc/mcproc/internal/shape"
)

// object returns the schema of a struct.
func (b *builder) object(s *shape.Shape, at place) *jsonschema.Schema {
	object := &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties()}
	if b.input && !b.open {
		object.AdditionalProperties = jsonschema.FalseSchema
	}
	for i := range s.Fields {
		b.addProperty(object, &s.Fields[i], at)
	}
	b.checkWithheldTags(s, at)
	return object
}

func (b *builder) addProperty(object *jsonschema.Schema, f *shape.Field, at place) {
	at.path = shape.Join(at.path, f.Name)
	tag := f.Tag
	if f.TagError != nil {
		b.fail(at.path, f.TagError)
	}

	var required bool
	if b.input {
		at.unruled = at.unruled || b.checker.Unreached(f)
		required = b.required(f, tag, at.unruled)
		object.Properties.Set(f.Name, b.inputProperty(object, f, tag, at))
	} else {
		required = !f.Omittable
		object.Properties.Set(f.Name, b.outputProperty(f, tag, at))
	}
	if required && !f.BehindPointer() {
		object.Required = append(object.Required, f.Name)
	}
}

// checkWithheldTags reports a faulty tag on a read-only or write-only field. It
// may be the fault that withholds the field, which must not pass in silence.
func (b *builder) checkWithheldTags(s *shape.Shape, at place) {
	withheld := withheldKeys(s)
	if len(withheld) == 0 {
		return
	}
	for _, f := range shape.Fields(s.Type) {
		access := fieldtag.AccessOf(f.Go.Tag)
		oneWay := !access.Hidden && (access.ReadOnly || access.WriteOnly)
		if !oneWay || !slices.Contains(withheld, f.Name) {
			continue
		}
		if _, err := fieldtag.Parse(f.Go.Tag); err != nil {
			b.fail(shape.Join(at.path, f.Name), err)
		}
	}
}

func (b *builder) outputProperty(f *shape.Field, tag fieldtag.Tag, at place) *jsonschema.Schema {
	if f.BehindPointer() {
		at.unaddressable = false
	}
	var property *jsonschema.Schema
	switch {
	case !f.Quoted:
		property = b.build(f.Shape, at)
	case f.Shape.Kind == shape.Pointer || f.Shape.Kind == shape.Converted:
		property = b.nullable(&jsonschema.Schema{Type: "string"})
	default:
		property = &jsonschema.Schema{Type: "string"}
	}
	applyProse(tag, property)
	annotate(property, unitNote(f.Shape))
	return property
}

// inputProperty returns the schema of a field. Some keywords in its tag also
// change parent.
func (b *builder) inputProperty(
	parent *jsonschema.Schema, f *shape.Field, tag fieldtag.Tag, at place,
) *jsonschema.Schema {
	set := &rules.Set{}
	if !at.unruled {
		set = b.checker.Of(f)
		at.unruled = set.Shallow()
	}

	var property *jsonschema.Schema
	if f.Quoted {
		property = quoted(f.Shape.Wire())
	} else {
		property = b.build(f.Shape, at)
	}

	applyProse(tag, property)
	if isDuration(f.Shape.Wire()) && property.Type == "integer" {
		tag.Keywords = inNanoseconds(tag.Keywords)
	}
	for _, err := range applyKeywords(tag, property, parent, f.Name) {
		b.fail(at.path, err)
	}
	if f.Quoted {
		annotate(property, unitNote(f.Shape))
	} else {
		annotate(property, inputNote(f.Shape, at))
	}
	target := ruleTarget{shape: f.Shape, owner: f.Owner, proseOnly: f.Quoted}
	if err := applyRules(property, set, target); err != nil {
		b.fail(at.path, err)
	}

	b.result.Warnings = append(b.result.Warnings, portable.KeyWarnings(at.path, f.Name)...)
	if f.Go.Type.Kind() == reflect.Bool && set.Has("required") {
		b.warn(at.path, `"required" on a bool refuses false; make it a *bool to require only the key`)
	}
	return property
}

// required decides whether a caller must send a key.
func (b *builder) required(f *shape.Field, tag fieldtag.Tag, unruled bool) bool {
	if tag.Has("default") {
		return false
	}
	if tag.Has("required") {
		return true
	}
	if !unruled && b.zeroFails(f) {
		return true
	}
	optionalByTag := f.Omittable || f.Optional || tag.Has("nullable") || b.checker.Of(f).Optional()
	return !optionalByTag && !f.Shape.IsOptional()
}

// zeroFails reports whether leaving f out would break a rule on or inside it.
// The rules of fields that the shape withholds do not count.
func (b *builder) zeroFails(f *shape.Field) bool {
	if verdict := b.checker.Zero(f); verdict != rules.Passes {
		return verdict == rules.Fails
	}
	for i := range f.Shape.Fields {
		inner := &f.Shape.Fields[i]
		if b.isCheckedAsZero(inner) && b.zeroFails(inner) {
			return true
		}
	}
	return false
}

// isCheckedAsZero reports whether the validator meets a zero in f when the
// struct around it is left out.
func (b *builder) isCheckedAsZero(f *shape.Field) bool {
	return !f.Tag.Has("default") && !f.BehindPointer() && !b.checker.Unreached(f)
}
