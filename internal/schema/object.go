package schema

import (
	"errors"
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
		required = b.required(f, at)
		property := b.inputProperty(object, f, tag, at)
		if required {
			refuseEmptyByFormat(property, f)
		}
		object.Properties.Set(f.Name, property)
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
	applyForeignExamples(tag, property)
	annotate(property, unitNote(f.Shape))
	return property
}

// inputProperty returns the schema of a field. Some keywords in its tag also
// change parent.
func (b *builder) inputProperty(
	parent *jsonschema.Schema, f *shape.Field, tag fieldtag.Tag, at place,
) *jsonschema.Schema {
	sets, at := b.rulesOf(f, at)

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
	errs, ignored := applyKeywords(tag, property, parent, f)
	for _, err := range errs {
		b.fail(at.path, err)
	}
	if f.Quoted {
		annotate(property, unitNote(f.Shape))
	} else {
		annotate(property, inputNote(f.Shape, at))
	}
	target := ruleTarget{shape: f.Shape, owner: f.Owner, proseOnly: f.Quoted}
	for _, set := range sets {
		err := applyRules(property, set, target)
		if err != nil && slices.Contains(tag.Foreign, "enum") {
			itemsOrSelf(property).Enum = nil
			ignored = append(ignored, errors.New("its enum is ignored: its rules allow none of the values"))
			err = applyRules(property, set, target)
		}
		if err != nil {
			b.fail(at.path, err)
		}
	}
	b.warnOfIgnored(at.path, append(ignored, b.dropRefusedDefault(property, f)))

	b.result.Warnings = append(b.result.Warnings, portable.KeyWarnings(at.path, f.Name)...)
	hasRequired := slices.ContainsFunc(sets, func(set *rules.Set) bool { return set.Has("required") })
	if f.Go.Type.Kind() == reflect.Bool && hasRequired {
		b.warn(at.path, `"required" on a bool refuses false; make it a *bool to require only the key`)
	}
	return property
}

// rulesOf returns the rules of each validator that reaches f, and the place inside f.
func (b *builder) rulesOf(f *shape.Field, at place) (sets []*rules.Set, inside place) {
	if at.unruled {
		return nil, at
	}
	inside = at
	checkers := b.checker.All()
	for i, checker := range checkers {
		if at.stopped[i] || checker.Unreached(f) {
			inside.stopped[i] = true
			continue
		}
		set := checker.Of(f)
		sets = append(sets, set)
		inside.stopped[i] = set.Shallow()
	}
	if !slices.Contains(inside.stopped[:len(checkers)], false) {
		inside.unruled = true
		clear(inside.stopped[:]) // so that all such places share a definition
	}
	return sets, inside
}

// required decides whether a caller must send a key.
func (b *builder) required(f *shape.Field, at place) bool {
	tag := f.Tag
	if tag.Has("default") {
		return false
	}
	if tag.Has("required") {
		return true
	}
	optionalByRule := false
	for i, checker := range b.checker.All() {
		isReached := !at.unruled && !at.stopped[i] && !checker.Unreached(f)
		if isReached && zeroFails(checker, f) {
			return true
		}
		optionalByRule = optionalByRule || checker.Of(f).Optional()
	}
	// A function's signature says which of its parameters are optional.
	if b.checker.OptionalByDefault && !f.IsParameter() {
		return false
	}
	optionalByTag := f.Omittable || f.Optional || tag.Has("nullable") || optionalByRule
	return !optionalByTag && !f.Shape.IsOptional()
}

// zeroFails reports whether leaving f out would break a rule on or inside it.
// The rules of fields that the shape withholds do not count.
func zeroFails(checker *rules.Checker, f *shape.Field) bool {
	if verdict := checker.Zero(f); verdict != rules.Passes {
		return verdict == rules.Fails
	}
	for i := range f.Shape.Fields {
		inner := &f.Shape.Fields[i]
		if isCheckedAsZero(checker, inner) && zeroFails(checker, inner) {
			return true
		}
	}
	return false
}

// isCheckedAsZero reports whether the validator meets a zero in f when the
// struct around it is left out.
func isCheckedAsZero(checker *rules.Checker, f *shape.Field) bool {
	return !f.Tag.Has("default") && !f.BehindPointer() && !checker.Unreached(f)
}
