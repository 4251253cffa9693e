// Package schema turns the shape of a Go type into a JSON Schema.
package schema

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/rules"
	"github.com/mcproc/mcproc/internal/shape"
)

// maxNodes stops types that double at each level from filling the memory.
const maxNodes = 50_000

// Result is a schema with what was found on the way to it.
type Result struct {
	JSON     json.RawMessage
	Errors   []error
	Warnings []string
}

// Input returns the schema of arguments, in the form that most clients accept.
// Structs are closed unless open is set.
func Input(s *shape.Shape, checker *rules.Checker, open bool) Result {
	b := builder{input: true, checker: checker, open: open}
	result := b.root(s)
	if len(b.defs) > 0 {
		result.Warnings = append(result.Warnings, "the input is recursive, and some clients reject $ref; flatten it if they matter")
	}
	return result
}

// Output returns a schema that every non-nil value of the shape fits.
func Output(s *shape.Shape) Result { return new(builder).root(s) }

type builder struct {
	input, open bool
	checker     *rules.Checker

	building map[definitionKey]*definition
	defs     jsonschema.Definitions
	nodes    int
	result   Result
}

// place is where in the root type a schema is wanted.
type place struct {
	path string
	circumstances
}

// circumstances are what can give one type two schemas.
type circumstances struct {
	unruled       bool // the validator does not come here
	unaddressable bool
}

type definitionKey struct {
	reflect.Type
	routed bool
	circumstances
}

// definition gets a name once its type is met inside itself.
type definition struct{ name string }

func (b *builder) root(s *shape.Shape) Result {
	b.building, b.defs = map[definitionKey]*definition{}, jsonschema.Definitions{}
	root := b.build(s.Deref(), place{})
	if def := b.defs[strings.TrimPrefix(root.Ref, defsPrefix)]; def != nil {
		root = clone(def)
	}
	if root.Type == "object" && root.Properties == nil {
		root.Properties = jsonschema.NewProperties()
	}
	root.Definitions = b.defs
	spellOutEmpty(root)
	data, err := json.Marshal(root)
	if err == nil {
		err = (*jsontext.Value)(&data).Format() // undoes HTML escaping, and finds repeated keywords
	}
	if err != nil {
		b.fail("", fmt.Errorf("a tag or hook gives a schema that is not valid JSON: %w", err))
	}
	b.result.JSON = data
	return b.result
}

const defsPrefix = "#/$defs/"

func (b *builder) fail(path string, err error) {
	b.result.Errors = append(b.result.Errors, shape.FieldError(path, err))
}

func (b *builder) warn(path, text string) {
	if path != "" {
		text = fmt.Sprintf("input field %q: %s", path, text)
	}
	b.result.Warnings = append(b.result.Warnings, text)
}

func (b *builder) build(s *shape.Shape, at place) *jsonschema.Schema {
	if b.nodes++; b.nodes > maxNodes {
		if b.nodes == maxNodes+1 {
			b.fail("", fmt.Errorf("the schema has over %d nodes; use a smaller type, or write one with Schema", maxNodes))
		}
		return &jsonschema.Schema{}
	}
	if s.Kind == shape.Pointer {
		at.unaddressable = false
		return b.nullable(b.build(s.Elem, at))
	}
	if s.NeedsAddress && at.unaddressable {
		return &jsonschema.Schema{}
	}
	key := definitionKey{s.Type, s.Routed, at.circumstances}
	if def := b.building[key]; def != nil {
		if def.name == "" {
			def.name = b.reserve(s.Type.Name())
		}
		return &jsonschema.Schema{Ref: defsPrefix + def.name}
	}
	def := &definition{}
	b.building[key] = def
	built := b.withHooks(s, at)
	if def.name == "" {
		delete(b.building, key)
		return built
	}
	b.defs[def.name] = built
	return &jsonschema.Schema{Ref: defsPrefix + def.name}
}

var unsafeInName = regexp.MustCompile(`\[.*|[^A-Za-z0-9_]`)

// reserve returns an unused name in $defs.
func (b *builder) reserve(typeName string) string {
	base := unsafeInName.ReplaceAllString(typeName, "")
	if base == "" {
		base = "Type"
	}
	name := base
	for n := 2; b.defs[name] != nil; n++ {
		name = base + strconv.Itoa(n)
	}
	b.defs[name] = &jsonschema.Schema{}
	return name
}

// nullable admits null in an output. Inputs say "optional" instead.
func (b *builder) nullable(s *jsonschema.Schema) *jsonschema.Schema {
	if b.input || s.Type == "" && s.Ref == "" && len(s.AnyOf) == 0 {
		return s
	}
	if n := len(s.AnyOf); n > 0 && s.AnyOf[n-1].Type == "null" {
		return s
	}
	either := &jsonschema.Schema{Description: s.Description, AnyOf: []*jsonschema.Schema{s, {Type: "null"}}}
	s.Description = ""
	return either
}

// plain returns the schema of a shape before its hooks have their say.
func (b *builder) plain(s *shape.Shape, at place) *jsonschema.Schema {
	switch s.Kind {
	case shape.Converted:
		at.unruled, at.unaddressable = true, false
		if kind := s.Type.Kind(); kind == reflect.Pointer || kind == reflect.Interface {
			return b.nullable(b.build(s.Elem, at))
		}
		return b.build(s.Elem, at)
	case shape.List:
		at.unaddressable = at.unaddressable && s.Type.Kind() == reflect.Array
		list := &jsonschema.Schema{Type: "array", Items: b.build(s.Elem, at)}
		if s.Type.Kind() == reflect.Array {
			list.MinItems, list.MaxItems = new(uint64(s.Type.Len())), new(uint64(s.Type.Len()))
		}
		return list
	case shape.Map:
		at.unaddressable = !b.input
		object := &jsonschema.Schema{Type: "object", AdditionalProperties: b.build(s.Elem, at)}
		if key := s.Key.Wire(); b.input && (key.Kind == shape.Int || key.Kind == shape.Uint) {
			object.PropertyNames = quoted(key)
		}
		return object
	case shape.Struct:
		return b.object(s, at)
	}
	return leaf(s, b.input)
}
