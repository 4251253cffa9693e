package schema

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/fieldtag"
	"github.com/mcproc/mcproc/internal/safe"
)

// applyProse sets what a tag says about a value without restricting it.
func applyProse(t fieldtag.Tag, s *jsonschema.Schema) {
	for _, k := range t.Keywords {
		switch k.Name {
		case "title":
			s.Title = k.Value
		case "description":
			s.Description = k.Value
		case "deprecated":
			s.Deprecated = k.Value == "true"
		}
	}
}

// applyKeywords sets the rest of a tag on the schema of the property name.
func applyKeywords(t fieldtag.Tag, s, parent *jsonschema.Schema, name string) (errs []error) {
	// What the other keywords mean depends on the type.
	keywords := slices.Clone(t.Keywords)
	if i := slices.IndexFunc(keywords, func(k fieldtag.Keyword) bool { return k.Name == "type" }); i > 0 {
		keywords = slices.Concat(keywords[i:i+1], keywords[:i], keywords[i+1:])
	}
	enum := enumTarget(s)
	inherited := enum.Enum
	enum.Enum = nil
	for _, k := range keywords {
		if err := safe.Do(func() error { return applyKeyword(s, parent, name, k) }); err != nil {
			errs = append(errs, fmt.Errorf("jsonschema keyword %q: %w", k, err))
		}
	}
	if enum.Enum == nil {
		enum.Enum = inherited
	}
	for _, k := range t.Extras {
		applyWithInvopop(s, "jsonschema_extras", k)
	}
	return errs
}

// enumTarget follows invopop, in which an array's enum restricts its items.
func enumTarget(s *jsonschema.Schema) *jsonschema.Schema {
	if s.Type == "array" && s.Items != nil {
		return s.Items
	}
	return s
}

func applyKeyword(s, parent *jsonschema.Schema, name string, k fieldtag.Keyword) (err error) {
	switch k.Name {
	case "title", "description", "deprecated", "required", "nullable", "omitempty":
	case "readOnly":
		s.ReadOnly, err = strconv.ParseBool(k.Value)
	case "writeOnly":
		s.WriteOnly, err = strconv.ParseBool(k.Value)
	case "format":
		enumTarget(s).Format = k.Value
	case "type":
		if k.Value != s.Type {
			*s = jsonschema.Schema{Type: k.Value, Title: s.Title, Description: s.Description}
			portable(s)
		}
	case "oneof_required":
		requireInGroup(&parent.OneOf, k.Value, name)
	case "anyof_required":
		requireInGroup(&parent.AnyOf, k.Value, name)
	case "default", "example", "enum":
		return applyLiteral(s, k)
	case "uniqueItems":
		if k.Value != "false" {
			return applyRestriction(s, k)
		}
	case "pattern":
		if _, err := regexp.Compile(k.Value); err != nil {
			return err
		}
		return applyRestriction(enumTarget(s), k)
	default:
		return applyRestriction(s, k)
	}
	return err
}

func requireInGroup(groups *[]*jsonschema.Schema, title, name string) {
	i := slices.IndexFunc(*groups, func(group *jsonschema.Schema) bool { return group.Title == title })
	if i < 0 {
		i, *groups = len(*groups), append(*groups, &jsonschema.Schema{Title: title})
	}
	(*groups)[i].Required = append((*groups)[i].Required, name)
}

// applyLiteral reads a value as the schema's type. invopop would make strings
// of an array's defaults, and drop an object's.
func applyLiteral(s *jsonschema.Schema, k fieldtag.Keyword) error {
	target := enumTarget(s)
	whole := target != s && k.Name != "enum" && strings.HasPrefix(k.Value, "[") && json.Valid([]byte(k.Value))
	if whole {
		target = s
	}
	value, ok := literal(target.Type, k.Value)
	switch {
	case !ok && k.Name != "example":
		return fmt.Errorf("the value is not of type %s", target.Type)
	case k.Name == "enum":
		target.Enum = append(target.Enum, value)
	case k.Name == "example":
		target.Examples = append(target.Examples, value)
	case target == s:
		s.Default = value
	default:
		items, _ := s.Default.([]any)
		s.Default = append(items, value)
	}
	return nil
}

func literal(jsonType, text string) (value any, ok bool) {
	if jsonType == "string" || !json.Valid([]byte(text)) {
		return text, jsonType == "string" || jsonType == ""
	}
	text = strings.TrimSpace(text)
	starts := map[string]string{"integer": "-0123456789", "number": "-0123456789", "boolean": "tf", "array": "[", "object": "{"}
	return json.RawMessage(text), jsonType == "" || strings.Contains(starts[jsonType], text[:1])
}

// applyRestriction hands a keyword to invopop, which ignores what it cannot
// use. So it is tried on a blank schema first, to see that it has an effect.
func applyRestriction(s *jsonschema.Schema, k fieldtag.Keyword) error {
	declared := s.Type
	types := []string{declared}
	if declared == "" {
		types = []string{"string", "number", "array"}
	}
	for _, jsonType := range types {
		blank := func() *jsonschema.Schema {
			return &jsonschema.Schema{Type: jsonType, Items: &jsonschema.Schema{Type: enumTarget(s).Type}}
		}
		if reflect.DeepEqual(applyWithInvopop(blank(), "jsonschema", k), blank()) {
			continue
		}
		s.Type = jsonType
		if applyWithInvopop(s, "jsonschema", k); s.Type == jsonType {
			s.Type = declared
		}
		return nil
	}
	return fmt.Errorf("it does not apply to a value of type %q, or its value is malformed; correct or remove it", declared)
}

// applyWithInvopop reflects a one-field struct whose field maps to s.
func applyWithInvopop(s *jsonschema.Schema, tagName string, k fieldtag.Keyword) *jsonschema.Schema {
	tag := tagName + ":" + strconv.Quote(strings.ReplaceAll(k.String(), ",", `\,`))
	carrier := reflect.StructOf([]reflect.StructField{{Name: "F", Type: reflect.TypeFor[int](), Tag: reflect.StructTag(tag)}})
	reflector := jsonschema.Reflector{Anonymous: true, DoNotReference: true, Mapper: func(t reflect.Type) *jsonschema.Schema {
		if t == carrier {
			return nil
		}
		return s
	}}
	description := s.Description
	reflector.ReflectFromType(carrier)
	s.Description = description
	return s
}
