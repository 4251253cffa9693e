package schema

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/fieldtag"
	"github.com/mcproc/mcproc/internal/rules"
	"github.com/mcproc/mcproc/internal/shape"
)

var portableKey = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)

func (b *builder) object(s *shape.Shape, at place) *jsonschema.Schema {
	object := &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties()}
	if b.input && !b.open {
		object.AdditionalProperties = jsonschema.FalseSchema
	}
	for i := range s.Fields {
		f := &s.Fields[i]
		here := at
		here.path = shape.Join(at.path, f.Name)
		tag, err := fieldtag.Parse(f.Go.Tag)
		if err != nil {
			b.fail(here.path, err)
		}
		property, required := b.outputProperty, !f.Omittable
		if b.input {
			here.unruled = at.unruled || b.checker.Unreached(f)
			property, required = b.inputProperty, b.required(f, tag, here.unruled)
		}
		object.Properties.Set(f.Name, property(object, f, tag, here))
		if required && !f.BehindPointer() {
			object.Required = append(object.Required, f.Name)
		}
	}
	return object
}

func (b *builder) outputProperty(_ *jsonschema.Schema, f *shape.Field, tag fieldtag.Tag, at place) *jsonschema.Schema {
	at.unaddressable = at.unaddressable && !f.BehindPointer()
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

func (b *builder) inputProperty(parent *jsonschema.Schema, f *shape.Field, tag fieldtag.Tag, at place) *jsonschema.Schema {
	set := &rules.Set{}
	if !at.unruled {
		set = b.checker.Of(f.Go)
	}
	at.unruled = at.unruled || set.Shallow()
	var property *jsonschema.Schema
	if f.Quoted {
		property = quoted(f.Shape.Wire())
	} else {
		property = b.build(f.Shape, at)
	}
	applyProse(tag, property)
	for _, err := range applyKeywords(tag, property, parent, f.Name) {
		b.fail(at.path, err)
	}
	annotate(property, unitNote(f.Shape))
	if err := applyRules(property, set, ruleTarget{shape: f.Shape, owner: f.Owner, prose: f.Quoted}); err != nil {
		b.fail(at.path, err)
	}

	if !portableKey.MatchString(f.Name) {
		b.warn(at.path, "some clients reject a key outside [A-Za-z0-9_.-]{1,64}; change its json tag if they matter")
	}
	if f.Go.Type.Kind() == reflect.Bool && slices.ContainsFunc(set.Rules, func(r rules.Rule) bool { return r.Name == "required" }) {
		b.warn(at.path, fmt.Sprintf("%q on a bool refuses false; make it a *bool to require only the key", "required"))
	}
	return property
}

// required decides whether a caller must send a key.
func (b *builder) required(f *shape.Field, tag fieldtag.Tag, unruled bool) bool {
	switch {
	case tag.Has("default"):
		return false
	case tag.Has("required"), !unruled && b.zeroFails(f):
		return true
	}
	return f.Go.Type.Kind() != reflect.Pointer && !f.Omittable && !tag.Has("nullable") && !b.checker.Of(f.Go).Optional()
}

// zeroFails reports whether leaving f out would break a rule on or inside it.
func (b *builder) zeroFails(f *shape.Field) bool {
	if verdict := b.checker.Zero(f); verdict != rules.Passes {
		return verdict == rules.Fails
	}
	return f.Shape.Kind == shape.Struct && slices.ContainsFunc(f.Shape.Fields, func(inner shape.Field) bool {
		tag, _ := fieldtag.Parse(inner.Go.Tag) // its errors are reported where the field is built
		return !tag.Has("default") && !inner.BehindPointer() && !b.checker.Unreached(&inner) && b.zeroFails(&inner)
	})
}

// annotate adds a phrase to a description as a sentence of its own.
func annotate(s *jsonschema.Schema, phrase string) {
	if phrase == "" {
		return
	}
	if s.Description != "" {
		if !strings.ContainsAny(s.Description[len(s.Description)-1:], ".!?") {
			s.Description += "."
		}
		s.Description += " "
	}
	s.Description += strings.ToUpper(phrase[:1]) + phrase[1:] + "."
}
