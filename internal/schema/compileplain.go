package schema

import (
	"encoding/json"
	"math/big"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcproc/mcproc/internal/portable"
)

// The general compiler takes a third of a load, mostly to hold each schema to the
// metaschema. Reflected schemas use few keywords, so this file checks and compiles those
// in one pass. At anything else, valid or not, it gives up. So every error is the general
// compiler's, and a property test holds the two to the same result.

const draftVersion = 2020

// compilePlain returns nil if a parsed document needs the general compiler.
func compilePlain(parsed any) *jsonschema.Schema {
	root, ok := parsed.(map[string]any)
	if !ok {
		return nil
	}
	// A reference may come before its target, so every target exists from the start.
	c := plainCompiler{root: &jsonschema.Schema{}, defs: map[string]*jsonschema.Schema{}}
	defs, _ := root["$defs"].(map[string]any)
	for name := range defs {
		c.defs[name] = &jsonschema.Schema{}
	}

	for name, def := range defs {
		c.fill(c.defs[name], def)
	}
	c.fill(c.root, root)
	if c.gaveUp {
		return nil
	}
	return c.root
}

type plainCompiler struct {
	root   *jsonschema.Schema
	defs   map[string]*jsonschema.Schema
	gaveUp bool
}

// need gives up unless a condition holds.
// The pass goes on with zero values, and its result is thrown away.
func (c *plainCompiler) need(holds bool) {
	if !holds {
		c.gaveUp = true
	}
}

// as returns a JSON value that must be a T.
func as[T any](c *plainCompiler, value any) T {
	typed, ok := value.(T)
	c.need(ok)
	return typed
}

func (c *plainCompiler) schema(value any) *jsonschema.Schema {
	s := &jsonschema.Schema{}
	c.fill(s, value)
	return s
}

func (c *plainCompiler) fill(s *jsonschema.Schema, value any) {
	s.DraftVersion = draftVersion
	if verdict, ok := value.(bool); ok {
		s.Bool = &verdict
		return
	}
	keywords := as[map[string]any](c, value)
	if len(keywords) == 0 {
		s.Bool = new(true) // as the general compiler has it
	}
	for keyword, value := range keywords {
		known := c.setStructure(s, keyword, value) || c.setLimit(s, keyword, value) || c.setNote(s, keyword, value)
		c.need(known)
	}
}

// setStructure, setLimit and setNote each report whether the keyword is one of theirs.
func (c *plainCompiler) setStructure(s *jsonschema.Schema, keyword string, value any) bool {
	switch keyword {
	case "type":
		s.Types = c.types(value)
	case "properties":
		properties := as[map[string]any](c, value)
		s.Properties = make(map[string]*jsonschema.Schema, len(properties))
		for name, property := range properties {
			s.Properties[name] = c.schema(property)
		}
	case "required":
		s.Required = c.uniqueStrings(value)
	case "additionalProperties":
		s.AdditionalProperties = value
		if _, isBool := value.(bool); !isBool {
			s.AdditionalProperties = c.schema(value)
		}
	case "propertyNames":
		s.PropertyNames = c.schema(value)
	case "items":
		s.Items2020 = c.schema(value)
	case "anyOf":
		for _, branch := range as[[]any](c, value) {
			s.AnyOf = append(s.AnyOf, c.schema(branch))
		}
		c.need(len(s.AnyOf) > 0)
	case "$ref":
		s.Ref = c.target(as[string](c, value))
	case "$defs":
		as[map[string]any](c, value) // compilePlain fills them in
		c.need(s == c.root)
	default:
		return false
	}
	return true
}

func (c *plainCompiler) setLimit(s *jsonschema.Schema, keyword string, value any) bool {
	switch keyword {
	case "enum":
		s.Enum = &jsonschema.Enum{Values: as[[]any](c, value)}
	case "const":
		s.Const = new(value)
	case "minimum":
		s.Minimum = c.number(value)
	case "maximum":
		s.Maximum = c.number(value)
	case "exclusiveMinimum":
		s.ExclusiveMinimum = c.number(value)
	case "exclusiveMaximum":
		s.ExclusiveMaximum = c.number(value)
	case "minLength":
		s.MinLength = c.count(value)
	case "maxLength":
		s.MaxLength = c.count(value)
	case "minItems":
		s.MinItems = c.count(value)
	case "maxItems":
		s.MaxItems = c.count(value)
	case "minProperties":
		s.MinProperties = c.count(value)
	case "maxProperties":
		s.MaxProperties = c.count(value)
	case "uniqueItems":
		s.UniqueItems = as[bool](c, value)
	case "pattern":
		pattern, err := portable.CompilePattern(as[string](c, value))
		c.need(err == nil)
		s.Pattern = pattern
	default:
		return false
	}
	return true
}

func (c *plainCompiler) setNote(s *jsonschema.Schema, keyword string, value any) bool {
	switch keyword {
	case "title":
		s.Title = as[string](c, value)
	case "description":
		s.Description = as[string](c, value)
	case "default":
		s.Default = new(value)
	case "examples":
		s.Examples = as[[]any](c, value)
	case "deprecated":
		s.Deprecated = as[bool](c, value)
	case "readOnly":
		s.ReadOnly = as[bool](c, value)
	case "writeOnly":
		s.WriteOnly = as[bool](c, value)
	case "format", "contentEncoding", "contentMediaType":
		as[string](c, value) // a hint, which a compiled schema does not keep
	default:
		return strings.HasPrefix(keyword, "x-")
	}
	return true
}

func (c *plainCompiler) types(value any) *jsonschema.Types {
	if name, ok := value.(string); ok {
		value = []any{name}
	}
	var types jsonschema.Types
	for _, name := range as[[]any](c, value) {
		before := types
		types.Add(as[string](c, name))
		c.need(types != before) // Add ignores a name that is unknown or repeated
	}
	c.need(!types.IsEmpty())
	return &types
}

func (c *plainCompiler) uniqueStrings(value any) []string {
	var texts []string
	seen := map[string]bool{}
	for _, item := range as[[]any](c, value) {
		text := as[string](c, item)
		c.need(!seen[text])
		seen[text] = true
		texts = append(texts, text)
	}
	return texts
}

// target follows a reference that needs no unescaping.
func (c *plainCompiler) target(reference string) *jsonschema.Schema {
	if reference == "#" {
		return c.root
	}
	name, isLocal := strings.CutPrefix(reference, "#/$defs/")
	c.need(isLocal && c.defs[name] != nil)
	c.need(!strings.ContainsFunc(name, func(r rune) bool { return !isPlainInName(r) }))
	return c.defs[name]
}

func isPlainInName(r rune) bool {
	return strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-", r)
}

// number leaves exponents to the general compiler, as one can be of any size.
func (c *plainCompiler) number(value any) *big.Rat {
	text := string(as[json.Number](c, value))
	if strings.ContainsAny(text, "eE") {
		c.gaveUp = true
		return nil
	}
	number, ok := new(big.Rat).SetString(text)
	c.need(ok)
	return number
}

func (c *plainCompiler) count(value any) *int {
	count, err := strconv.Atoi(string(as[json.Number](c, value)))
	c.need(err == nil && count >= 0)
	return &count
}
