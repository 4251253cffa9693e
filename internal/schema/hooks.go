package schema

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
)

type (
	replacer interface{ JSONSchema() *jsonschema.Schema }
	extender interface{ JSONSchemaExtend(*jsonschema.Schema) }
	aliaser  interface{ JSONSchemaAlias() any }
)

// withHooks returns the schema of a shape once its type's methods have spoken.
func (b *builder) withHooks(s *shape.Shape, at place) *jsonschema.Schema {
	if s.Kind == shape.Converted {
		return b.plain(s, at)
	}
	var schema *jsonschema.Schema
	if err := safe.Do(func() error { schema = b.hooked(s, at); return nil }); err != nil {
		b.fail(at.path, fmt.Errorf("the schema hook of %v failed: %w", s.Type, err))
		return &jsonschema.Schema{}
	}
	switch {
	case schema == nil:
		if b.input && at.path == "" && s.Kind == shape.Opaque && s.Type.Kind() == reflect.Struct {
			b.warn("", "the input has its own UnmarshalJSON, so its schema is open; describe it with JSONSchemaAlias or Schema")
		}
		return b.plain(s, at)
	case b.input:
		return schema
	case s.Kind != shape.Opaque:
		// The Go type says truly what is sent; the hook may speak of valid input.
		plain := b.plain(s, at)
		copyProse(plain, schema)
		return plain
	}
	return b.fitMarshaler(loosen(schema), s.Type)
}

// hooked returns nil for a type with no hooks.
func (b *builder) hooked(s *shape.Shape, at place) (schema *jsonschema.Schema) {
	if alias, ok := ownHook(s, func(h aliaser) any { return h.JSONSchemaAlias() }); ok && alias != nil {
		if t := shape.Indirect(reflect.TypeOf(alias)); t != s.Type {
			aliased, errs := shape.Of(t, shape.Options{Input: b.input})
			for _, err := range errs {
				b.fail(at.path, err)
			}
			schema = b.build(aliased, at)
		}
	}
	if custom, ok := ownHook(s, replacer.JSONSchema); ok && custom != nil && schema == nil {
		schema = b.adopt(clone(custom))
	}
	if hook, ok := reflect.TypeAssert[extender](withEmbedded(s.Type)); ok {
		if schema == nil {
			schema = b.plain(s, at)
		}
		schema = clone(schema) // the hook must not reach invopop's shared FalseSchema
		hook.JSONSchemaExtend(schema)
		schema = b.adopt(clone(schema))
	}
	return schema
}

// ownHook calls a hook, unless a plain struct only inherits it from a field that
// it embeds: the hook then describes a part, not the whole.
func ownHook[H, R any](s *shape.Shape, call func(H) R) (result R, ok bool) {
	hook, ok := reflect.TypeAssert[H](withEmbedded(s.Type))
	if !ok {
		return result, false
	}
	result = call(hook)
	if s.Kind == shape.Struct {
		for field := range s.Type.Fields() {
			inner, has := reflect.TypeAssert[H](withEmbedded(shape.Indirect(field.Type)))
			if field.Anonymous && has && reflect.DeepEqual(call(inner), result) {
				return result, false
			}
		}
	}
	return result, true
}

// withEmbedded returns a pointer to a zero t whose embedded pointers are set, so
// that promoted methods have a receiver.
func withEmbedded(t reflect.Type) reflect.Value {
	pointer := reflect.New(t)
	if t.Kind() == reflect.Struct && pointer.NumMethod() > 0 {
		for field, value := range pointer.Elem().Fields() {
			if field.Anonymous && field.Type.Kind() == reflect.Pointer && value.CanSet() {
				value.Set(reflect.New(field.Type.Elem()))
			}
		}
	}
	return pointer
}

// adopt brings a hook's schema into the portable form. Its definitions go
// inline, but for those on a cycle, which move to the root.
func (b *builder) adopt(root *jsonschema.Schema) *jsonschema.Schema {
	defs := root.Definitions
	inlining := map[string]*definition{}
	var visit func(s *jsonschema.Schema) *jsonschema.Schema
	visit = func(s *jsonschema.Schema) *jsonschema.Schema {
		if b.nodes++; b.nodes > maxNodes {
			panic(errors.New("its schema is too large"))
		}
		s.Definitions = nil
		name := strings.TrimPrefix(s.Ref, defsPrefix)
		if defs[name] == nil {
			replaceChildren(s, visit)
			portable(s)
			return s
		}
		def := inlining[name]
		if def == nil {
			def = &definition{}
			inlining[name] = def
			target := visit(clone(defs[name]))
			if def.name == "" {
				delete(inlining, name)
				target.Description = cmp.Or(s.Description, target.Description)
				return target
			}
			b.defs[def.name] = target
		} else if def.name == "" {
			def.name = b.reserve(name)
		}
		s.Ref = defsPrefix + def.name
		portable(s)
		return s
	}
	return visit(root)
}

// fitMarshaler corrects a hook's output schema by what the zero value sends.
func (b *builder) fitMarshaler(s *jsonschema.Schema, t reflect.Type) *jsonschema.Schema {
	var zero []byte
	err := safe.Do(func() (err error) {
		zero, err = json.Marshal(reflect.New(t).Interface())
		return err
	})
	switch {
	case err != nil:
		return s
	case string(zero) == "null":
		return b.nullable(s)
	}
	if _, fits := literal(s.Type, string(zero)); !fits || s.Type == "string" && zero[0] != '"' {
		return &jsonschema.Schema{Title: s.Title, Description: s.Description}
	}
	return s
}

// loosen keeps of a hook's schema only shape and prose.
func loosen(s *jsonschema.Schema) *jsonschema.Schema {
	loose := &jsonschema.Schema{Type: s.Type, Title: s.Title, Description: s.Description}
	// Nothing tells which parts a marshaler writes as null.
	part := func(inner *jsonschema.Schema) *jsonschema.Schema { return new(builder).nullable(loosen(inner)) }
	if s.Items != nil && len(s.PrefixItems) == 0 {
		loose.Items = part(s.Items)
	}
	if s.Properties != nil {
		loose.Properties = jsonschema.NewProperties()
		for name, property := range s.Properties.FromOldest() {
			loose.Properties.Set(name, part(property))
		}
	}
	return loose
}

func copyProse(to, from *jsonschema.Schema) {
	to.Title, to.Description = cmp.Or(from.Title, to.Title), cmp.Or(from.Description, to.Description)
	if to.Properties != nil && from.Properties != nil {
		for name, property := range to.Properties.FromOldest() {
			if source, ok := from.Properties.Get(name); ok {
				copyProse(property, source)
			}
		}
	}
}
