package args

// This file reads a compiled schema: which of its keywords the pass enforces
// itself, and which it leaves to the full validator.

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// plainKeywords returns a node with the keywords of s that have no subschema.
func plainKeywords(s *jsonschema.Schema) *node {
	n := &node{
		never:     isFalse(s),
		bounds:    boundsOf(s),
		length:    countLimits{s.MinLength, s.MaxLength},
		pattern:   s.Pattern,
		itemCount: countLimits{s.MinItems, s.MaxItems},
		keyCount:  countLimits{s.MinProperties, s.MaxProperties},
	}
	if s.Types != nil {
		n.types = typesNamed(s.Types.ToStrings())
	}
	return n
}

// isFalse reports whether s is the schema false, which nothing fits.
func isFalse(s *jsonschema.Schema) bool { return s != nil && s.Bool != nil && !*s.Bool }

// takeEnum copies the enum or const of s into n, if its members are all strings
// or all integers. It reports whether that leaves nothing for the full validator.
func (n *node) takeEnum(s *jsonschema.Schema) bool {
	var members []any
	switch {
	case s.Enum != nil:
		members = s.Enum.Values
	case s.Const != nil:
		members = []any{*s.Const}
	default:
		return true
	}

	var enum []string
	for _, member := range members {
		text, ok := enumText(member, n.types)
		if !ok {
			return false
		}
		enum = append(enum, text)
	}
	n.enum = enum
	if n.types == 0 {
		n.types = typeString // all the members are strings
	}
	hasBoth := s.Enum != nil && s.Const != nil
	return len(enum) > 0 && !hasBoth
}

// enumText returns a member as the text that the walker compares values with.
func enumText(member any, types typeSet) (text string, ok bool) {
	switch member := member.(type) {
	case string:
		return member, types == typeString || types == 0
	case json.Number:
		// The walker writes integers in plain digits, so it would never match 1.0 or -0.
		_, err := member.Int64()
		isPlain := err == nil && member != "-0"
		return string(member), isPlain && types == typeInteger
	}
	return "", false
}

// needsFullValidator reports whether s has a keyword that the pass does not know.
func needsFullValidator(s *jsonschema.Schema) bool {
	return refers(s) || combines(s) || hasRareObjectKeyword(s) || hasRareArrayKeyword(s) || hasRareScalarKeyword(s)
}

func refers(s *jsonschema.Schema) bool {
	return s.Ref != nil || s.RecursiveRef != nil || s.DynamicRef != nil
}

func combines(s *jsonschema.Schema) bool {
	return len(s.AllOf) > 0 || len(s.AnyOf) > 0 || len(s.OneOf) > 0 || s.Not != nil || s.If != nil
}

func hasRareObjectKeyword(s *jsonschema.Schema) bool {
	hasDependency := len(s.Dependencies) > 0 || len(s.DependentRequired) > 0 || len(s.DependentSchemas) > 0
	return hasDependency || len(s.PatternProperties) > 0 || s.UnevaluatedProperties != nil
}

func hasRareArrayKeyword(s *jsonschema.Schema) bool {
	_, isOldTuple := s.Items.([]*jsonschema.Schema) // as drafts before 2020-12 write prefixItems
	isTuple := isOldTuple || len(s.PrefixItems) > 0
	return isTuple || s.UniqueItems || s.Contains != nil || s.UnevaluatedItems != nil
}

func hasRareScalarKeyword(s *jsonschema.Schema) bool {
	hasContent := s.ContentEncoding != nil || s.ContentMediaType != nil || s.ContentSchema != nil
	return hasContent || s.Format != nil || s.MultipleOf != nil
}

// soleBranch returns the one schema that a non-null value must also fit, or nil.
func soleBranch(s *jsonschema.Schema) (branch *jsonschema.Schema, nullable bool) {
	if s.Ref != nil {
		return s.Ref, false
	}
	if len(s.AllOf) == 1 {
		return s.AllOf[0], false
	}
	union := slices.Concat(s.AnyOf, s.OneOf)
	nullable = slices.ContainsFunc(union, admitsOnlyNull)
	others := slices.DeleteFunc(union, admitsOnlyNull)
	if len(others) != 1 {
		return nil, false
	}
	return others[0], nullable
}

func admitsOnlyNull(s *jsonschema.Schema) bool {
	return s.Types != nil && typesNamed(s.Types.ToStrings()) == typeNull
}

// describesParts reports whether s has properties or items of its own.
func describesParts(s *jsonschema.Schema) bool { return s.Properties != nil || s.Items2020 != nil }

// branchingFields are the fields of a compiled schema that isOnlyBranching allows.
var branchingFields = []string{
	"Ref", "AnyOf",
	"DraftVersion", "Location", // set on every schema
	"Title", "Description", "Default", "Comment", "ReadOnly", "WriteOnly", "Examples", "Deprecated",
}

// isOnlyBranching reports whether s asserts nothing beside its $ref or anyOf. It
// goes by reflection, so that a keyword which the validator gains counts too.
func isOnlyBranching(s *jsonschema.Schema) bool {
	if s.Ref != nil && s.AnyOf != nil {
		return false
	}
	for field, value := range reflect.ValueOf(s).Elem().Fields() {
		isSet := field.IsExported() && !value.IsZero()
		if isSet && !slices.Contains(branchingFields, field.Name) {
			return false
		}
	}
	return true
}

// itemsOf returns the schema that every item must fit, or nil.
func itemsOf(s *jsonschema.Schema) *jsonschema.Schema {
	if items, ok := s.Items.(*jsonschema.Schema); ok { // drafts before 2020-12
		return items
	}
	if len(s.PrefixItems) > 0 {
		return nil // "items" holds only for those after the prefix
	}
	return s.Items2020
}

// otherKeysOf returns the schema for the keys outside "properties", which may be
// nil, and whether s refuses them all.
func otherKeysOf(s *jsonschema.Schema) (values *jsonschema.Schema, closed bool) {
	if len(s.PatternProperties) > 0 {
		return nil, false // only the full validator tells which keys are left over
	}
	values, _ = s.AdditionalProperties.(*jsonschema.Schema)
	return values, s.AdditionalProperties == false
}
