package schema

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/fieldtag"
	"github.com/mcproc/mcproc/internal/portable"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
)

// handledElsewhere are the keywords that applyKeyword leaves alone.
var handledElsewhere = []string{
	"title", "description", "deprecated", // by applyProse
	"required", "nullable", // by builder.required
	"omitempty", // strays from the json tag, and means nothing here
	"readOnly",  // by the shape: a key that is here is taken, so must not be marked
}

// applyKeywords sets what a tag demands on the schema of the field f. A fault in
// the tag of another framework is no error, and is listed in ignored.
func applyKeywords(t fieldtag.Tag, s, parent *jsonschema.Schema, f *shape.Field) (errs, ignored []error) {
	// swaggertype goes first, as it may give s the items that the others restrict.
	ignored = append(ignored, applySwaggerType(t, s, f.Shape))

	// A tag's enum replaces one that the type brings, and does not add to it.
	target := itemsOrSelf(s)
	inherited := target.Enum
	target.Enum = nil

	for _, k := range typeFirst(t.Keywords) {
		// A panic inside invopop is a fault of this keyword, like any other.
		if slices.Contains(t.Foreign, k.Name) {
			if err := safe.Do(func() error { return applyForeignKeyword(s, parent, f, k) }); err != nil {
				ignored = append(ignored, fmt.Errorf("%q is ignored: %w", k, err))
			}
		} else if err := safe.Do(func() error { return applyKeyword(s, parent, f.Name, k) }); err != nil {
			errs = append(errs, fmt.Errorf("jsonschema keyword %q: %w", k, err))
		}
	}
	if target.Enum == nil {
		target.Enum = inherited
	}
	for _, k := range t.Extras {
		applyWithInvopop(s, "jsonschema_extras", k)
	}
	return errs, ignored
}

// typeFirst moves the keyword "type" to the front, as it decides what the others mean.
func typeFirst(keywords []fieldtag.Keyword) []fieldtag.Keyword {
	i := slices.IndexFunc(keywords, func(k fieldtag.Keyword) bool { return k.Name == "type" })
	if i < 0 {
		return keywords
	}
	return slices.Concat(keywords[i:i+1], keywords[:i], keywords[i+1:])
}

// itemsOrSelf follows invopop, in which an array's enum, format and pattern
// restrict its items.
func itemsOrSelf(s *jsonschema.Schema) *jsonschema.Schema {
	if s.Type == "array" && s.Items != nil {
		return s.Items
	}
	return s
}

func applyKeyword(s, parent *jsonschema.Schema, name string, k fieldtag.Keyword) (err error) {
	if slices.Contains(handledElsewhere, k.Name) {
		return nil
	}
	switch k.Name {
	case "writeOnly":
		s.WriteOnly, err = strconv.ParseBool(k.Value)
	case "format":
		itemsOrSelf(s).Format = k.Value
	case "type":
		retype(s, k.Value)
	case "oneof_required":
		parent.OneOf = requireInGroup(parent.OneOf, k.Value, name)
	case "anyof_required":
		parent.AnyOf = requireInGroup(parent.AnyOf, k.Value, name)
	case "default":
		err = applyDefault(s, k.Value)
	case "example":
		applyExample(s, k.Value)
	case "enum":
		err = applyEnumMember(s, k.Value)
	case "uniqueItems":
		if k.Value != "false" { // invopop would set it whatever its value
			err = applyRestriction(s, k)
		}
	case "pattern":
		if _, err := portable.CompilePattern(k.Value); err != nil {
			return err
		}
		err = applyRestriction(itemsOrSelf(s), k)
	default:
		err = applyRestriction(s, k)
	}
	return err
}

// retype gives s another type, and drops the keywords of its old one.
func retype(s *jsonschema.Schema, jsonType string) {
	if s.Type == jsonType {
		return
	}
	*s = *proseOf(s)
	s.Type = jsonType
	makePortable(s)
}

// requireInGroup adds a key to the branch with this title, as invopop does.
func requireInGroup(groups []*jsonschema.Schema, title, key string) []*jsonschema.Schema {
	for _, group := range groups {
		if group.Title == title {
			group.Required = append(group.Required, key)
			return groups
		}
	}
	return append(groups, &jsonschema.Schema{Title: title, Required: []string{key}})
}

// applyRestriction hands a keyword to invopop, which silently ignores what it
// cannot use. On a schema with no type it would ignore them all, so there each
// type that has keywords is tried.
func applyRestriction(s *jsonschema.Schema, k fieldtag.Keyword) error {
	declared := s.Type
	types := []string{declared}
	if declared == "" {
		types = []string{"string", "number", "array"}
	}
	for _, jsonType := range types {
		if !hasEffect(k, jsonType, itemsOrSelf(s).Type) {
			continue
		}
		s.Type = jsonType
		applyWithInvopop(s, "jsonschema", k)
		if s.Type == jsonType { // oneof_type and its kin clear it
			s.Type = declared
		}
		return nil
	}
	return fmt.Errorf("it does not apply to a value of type %q, or its value is malformed; correct or remove it", declared)
}

// hasEffect reports whether invopop changes a blank schema for a keyword.
func hasEffect(k fieldtag.Keyword, jsonType, itemType string) bool {
	blank := func() *jsonschema.Schema {
		return &jsonschema.Schema{Type: jsonType, Items: &jsonschema.Schema{Type: itemType}}
	}
	tried := blank()
	applyWithInvopop(tried, "jsonschema", k)
	return !reflect.DeepEqual(tried, blank())
}

// applyWithInvopop has invopop set one keyword on s. It reads keywords only from
// a field's tag, so it is given a struct whose one field has that tag, and is
// told that the field's schema is s.
func applyWithInvopop(s *jsonschema.Schema, tagName string, k fieldtag.Keyword) {
	escaped := strings.ReplaceAll(k.String(), ",", `\,`)
	tag := reflect.StructTag(tagName + ":" + strconv.Quote(escaped))
	holder := reflect.StructOf([]reflect.StructField{{Name: "F", Type: reflect.TypeFor[int](), Tag: tag}})

	reflector := jsonschema.Reflector{Anonymous: true, DoNotReference: true}
	reflector.Mapper = func(t reflect.Type) *jsonschema.Schema {
		if t == holder {
			return nil
		}
		return s
	}
	description := s.Description // invopop overwrites it with that of the tag, which has none
	reflector.ReflectFromType(holder)
	s.Description = description
}
