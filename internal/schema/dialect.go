package schema

// This file applies the keywords that come from the tags of other frameworks. The
// service runs with those tags as they are, so a fault in one is only a warning.

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"
	compiler "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcproc/mcproc/internal/dialect"
	"github.com/mcproc/mcproc/internal/fieldtag"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
	"github.com/mcproc/mcproc/internal/warning"
)

// applyForeignKeyword is applyKeyword for a keyword that a dialect gave.
func applyForeignKeyword(s, parent *jsonschema.Schema, f *shape.Field, k fieldtag.Keyword) error {
	switch k.Name {
	case "swaggertype": // by applySwaggerType
	case "patternDescription":
		annotate(s, "must be "+k.Value)
	case "contentEncoding":
		s.ContentEncoding = k.Value
	case "minProperties":
		return setPropertyCount(s, &s.MinProperties, k.Value)
	case "maxProperties":
		return setPropertyCount(s, &s.MaxProperties, k.Value)
	case "dependentRequired":
		return requireWith(parent, f, strings.Split(k.Value, ","))
	case "format":
		return applyForeignFormat(itemsOrSelf(s), f.Shape, k.Value)
	case "example":
		return applyFittingExample(s, k.Value)
	case "multipleOf":
		if n, err := strconv.ParseFloat(k.Value, 64); err != nil || n <= 0 {
			return errors.New("the value is not a positive number")
		}
		return applyKeyword(s, parent, f.Name, k)
	default:
		return applyKeyword(s, parent, f.Name, k)
	}
	return nil
}

func applyFittingExample(s *jsonschema.Schema, text string) error {
	if _, err := literal(text, literalTarget(s, text).Type); err != nil {
		return err
	}
	applyExample(s, text)
	return nil
}

// applyForeignExamples gives an output the examples of a dialect. In a swag service
// they are often all that is said of a reply's fields.
func applyForeignExamples(t fieldtag.Tag, s *jsonschema.Schema) {
	if !slices.Contains(t.Foreign, "example") {
		return
	}
	if len(s.AnyOf) > 0 {
		s = s.AnyOf[0] // the value, beside null
	}
	for _, k := range t.Keywords {
		if k.Name == "example" && !isBoolean(s) {
			_ = applyFittingExample(s, k.Value) // an output is as true without it
		}
	}
}

func setPropertyCount(s *jsonschema.Schema, bound **uint64, text string) error {
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil || s.Type != "object" {
		return errors.New("it needs an object, and a whole number")
	}
	*bound = &n
	return nil
}

// requireWith makes keys required whenever f is there.
func requireWith(parent *jsonschema.Schema, f *shape.Field, keys []string) error {
	for _, key := range keys {
		if f.Parent.Field(key) == nil {
			return fmt.Errorf("a caller can send no key %q", key)
		}
	}
	if parent.DependentRequired == nil {
		parent.DependentRequired = map[string][]string{}
	}
	parent.DependentRequired[f.Name] = keys
	return nil
}

// applyForeignFormat refuses to advertise a form of time that cannot be decoded.
func applyForeignFormat(s *jsonschema.Schema, of *shape.Shape, format string) error {
	value := of.Wire()
	if value.Kind == shape.List {
		value = value.Elem.Wire()
	}
	if value.Kind == shape.Time && format != s.Format {
		return errors.New("a time.Time travels as a date-time")
	}
	s.Format = format
	return nil
}

// refuseEmptyByFormat refuses "" for a required key whose format is enforced. Once
// it is decoded, it cannot be told from a key that was left out.
func refuseEmptyByFormat(s *jsonschema.Schema, f *shape.Field) {
	if f.Shape.Kind == shape.String && s.MinLength == nil && dialect.CheckFormat(f.CheckedFormat, "") != "" {
		s.MinLength = new(uint64(1))
	}
}

// applySwaggerType reads a swaggertype such as "primitive,integer" or "array,number".
func applySwaggerType(t fieldtag.Tag, s *jsonschema.Schema, of *shape.Shape) error {
	i := slices.IndexFunc(t.Keywords, func(k fieldtag.Keyword) bool { return k.Name == "swaggertype" })
	if i < 0 || t.Has("type") {
		return nil
	}
	types := strings.Split(t.Keywords[i].Value, ",")
	types = slices.DeleteFunc(types, func(word string) bool { return word == "primitive" })
	if err := narrowTo(types, s, of); err != nil {
		return fmt.Errorf("%q is ignored: %w", t.Keywords[i], err)
	}
	return nil
}

// narrowTo gives s the first of types, and its items the rest. Only a value whose
// Go type leaves its form open can take another type than it has.
func narrowTo(types []string, s *jsonschema.Schema, of *shape.Shape) error {
	if len(types) == 0 || s == nil || isBoolean(s) {
		return nil
	}
	jsonType := types[0]
	if firstBytes[jsonType] == "" {
		return fmt.Errorf("%q is not a JSON type", jsonType)
	}

	of = of.Wire()
	isOpen := of.Kind == shape.Opaque || of.Kind == shape.Any
	fits := s.Type == jsonType || (s.Type == "integer" && jsonType == "number") || s.Ref != ""
	switch {
	case isOpen:
		retype(s, jsonType)
		return narrowOpenItems(types, s, of)
	case !fits:
		return fmt.Errorf("%v is decoded from a JSON %s", of.Type, s.Type)
	case of.Kind == shape.List:
		return narrowTo(types[1:], s.Items, of.Elem)
	case of.Kind == shape.Map:
		return narrowTo(types[1:], s.AdditionalProperties, of.Elem)
	}
	return nil
}

func narrowOpenItems(types []string, s *jsonschema.Schema, of *shape.Shape) error {
	if len(types) == 1 {
		return nil
	}
	items := &jsonschema.Schema{}
	switch s.Type {
	case "array":
		s.Items = items
	case "object":
		s.AdditionalProperties = items
	}
	return narrowTo(types[1:], items, of)
}

// dropRefusedDefault removes a dialect's default if a caller could not send it, and
// says why. The same in our own tag fails the load.
func (b *builder) dropRefusedDefault(s *jsonschema.Schema, f *shape.Field) error {
	if s.Default == nil || !slices.Contains(f.Tag.Foreign, "default") {
		return nil
	}
	value, err := json.Marshal(s.Default)
	if err == nil && b.accepts(s, f, value) {
		return nil
	}
	s.Default = nil
	return fmt.Errorf("the default %s is ignored: the field's own type or rules refuse it", value)
}

// accepts reports whether a JSON value passes the schema s and the rules of f.
func (b *builder) accepts(s *jsonschema.Schema, f *shape.Field, value []byte) bool {
	if !fitsAlone(s, value) {
		return false
	}
	if f.Quoted || f.Shape.Holds(shape.Converted) || f.Shape.Holds(shape.Struct) {
		return true // only the codec can decode it
	}
	decoded := reflect.New(f.Go.Type)
	if safe.Do(func() error { return json.Unmarshal(value, decoded.Interface()) }) != nil {
		return false
	}
	_, refused := b.checker.Refusal(f, decoded.Elem())
	return !refused && holdsOnlyMembers(f.Shape, decoded.Elem())
}

// fitsAlone checks a value against a part of a document. A part that cannot stand
// alone, as it has a reference, refuses nothing.
func fitsAlone(s *jsonschema.Schema, value []byte) bool {
	document, err := json.Marshal(s)
	if err != nil {
		return true
	}
	part, _ := compiler.UnmarshalJSON(bytes.NewReader(document)) // it was just written
	compiled, err := compileAny(part)
	if err != nil {
		return true
	}
	parsed, err := compiler.UnmarshalJSON(strings.NewReader(string(value)))
	return err == nil && compiled.Validate(parsed) == nil
}

// warnOfIgnored reports the faults that are not nil.
func (b *builder) warnOfIgnored(path string, faults []error) {
	for _, fault := range faults {
		if fault != nil {
			text := "input " + shape.FieldError(path, fault).Error()
			b.result.Warnings = append(b.result.Warnings, warning.Warning{Kind: "a dialect's tag is ignored", Text: text})
		}
	}
}
