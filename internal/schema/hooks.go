package schema

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
)

// The methods by which a type shapes its own schema, as invopop defines them.
type (
	replacer interface{ JSONSchema() *jsonschema.Schema }
	extender interface{ JSONSchemaExtend(*jsonschema.Schema) }
	aliaser  interface{ JSONSchemaAlias() any }
)

// withHooks returns the schema of a shape once its type's methods have spoken.
func (b *builder) withHooks(s *shape.Shape, at place) *jsonschema.Schema {
	if at.inGuide {
		return b.insideGuide(s, at)
	}
	return b.ownSchema(s, at)
}

// ownSchema is withHooks for a shape that this library decodes or encodes.
func (b *builder) ownSchema(s *shape.Shape, at place) *jsonschema.Schema {
	if s.Kind == shape.Converted {
		return b.plain(s, at) // its hooks describe a form that does not travel
	}
	hooked, err := safe.Get(func() *jsonschema.Schema { return b.hooked(s, at) })
	if err != nil {
		b.fail(at.path, fmt.Errorf("the schema hook of %v failed: %w", s.Type, err))
		return &jsonschema.Schema{}
	}
	if hooked == nil {
		b.warnOfOpenRoot(s, at)
		return b.plain(s, at)
	}

	hooked = b.withhold(hooked, s)
	if b.input {
		return hooked
	}
	if s.Kind == shape.Opaque {
		return fitMarshaler(loosen(hooked), s.Type)
	}
	// The Go type says truly what is sent; the hook may speak of valid input.
	plain := b.plain(s, at)
	copyProse(plain, hooked)
	return plain
}

func (b *builder) warnOfOpenRoot(s *shape.Shape, at place) {
	isInputRoot := b.input && at.path == "" && !at.inGuide
	decodesItself := s.Kind == shape.Opaque && s.Type.Kind() == reflect.Struct
	if isInputRoot && decodesItself {
		b.warn("", "the input has its own UnmarshalJSON, so it goes under the key \"input\"; describe it with JSONSchemaAlias or Schema")
	}
}

// hooked returns nil for a type with no hooks. As in invopop, an alias wins over
// JSONSchema.
func (b *builder) hooked(s *shape.Shape, at place) *jsonschema.Schema {
	schema := b.aliased(s, at)
	custom := ownHook(s, replacer.JSONSchema)
	if schema == nil && custom != nil {
		schema = b.adopt(clone(custom), s)
	}

	hook, ok := reflect.TypeAssert[extender](withEmbedded(s.Type))
	if !ok {
		return schema
	}
	if schema == nil {
		schema = b.plain(s, at)
	}
	schema = clone(schema) // the hook must not reach invopop's shared FalseSchema
	lendWithheld(schema, s)
	hook.JSONSchemaExtend(schema)
	return b.adopt(clone(schema), s) // and we must not change what the hook shares
}

// aliased returns the schema of the type that JSONSchemaAlias names, or nil.
func (b *builder) aliased(s *shape.Shape, at place) *jsonschema.Schema {
	aliasShape := aliasOf(s)
	if aliasShape == nil {
		return nil
	}
	if s.Kind == shape.Opaque || s.Kind == shape.Text {
		at.uncoerced = true // the type's own method reads the times and durations inside
	}
	for _, err := range aliasShape.Errors() {
		b.fail(at.path, err)
	}
	if s.Routed {
		aliasShape = routedLike(aliasShape, s)
	}
	return b.build(aliasShape, at)
}

// aliasOf returns the shape of the type that JSONSchemaAlias names, or nil.
func aliasOf(s *shape.Shape) *shape.Shape {
	alias := ownHook(s, aliaser.JSONSchemaAlias)
	if alias == nil {
		return nil
	}
	t := shape.Indirect(reflect.TypeOf(alias))
	if t == s.Type {
		return nil
	}
	return s.Of(t) // under the same conversions
}

// routedLike returns alias with those of its read-only keys that the routed
// shape takes.
func routedLike(alias, routed *shape.Shape) *shape.Shape {
	taking := *alias
	taking.Routed = true
	taking.Fields = slices.Clone(alias.Fields)
	taking.ReadOnly = nil
	for _, key := range alias.ReadOnly {
		if f := routed.Field(key); f != nil {
			taking.Fields = append(taking.Fields, *f)
		} else {
			taking.ReadOnly = append(taking.ReadOnly, key)
		}
	}
	return &taking
}

// ownHook returns the result of a hook, or zero if the type has none. A plain
// struct has none if it only inherits it from a field that it embeds: the hook
// then describes a part, not the whole.
func ownHook[Hook, Result any](s *shape.Shape, call func(Hook) Result) Result {
	var none Result
	hook, ok := reflect.TypeAssert[Hook](withEmbedded(s.Type))
	if !ok {
		return none
	}
	result := call(hook)
	if s.Kind != shape.Struct {
		return result
	}
	// reflect does not tell a promoted method from a declared one. Equal results do.
	for field := range s.Type.Fields() {
		if !field.Anonymous {
			continue
		}
		inner, ok := reflect.TypeAssert[Hook](withEmbedded(shape.Indirect(field.Type)))
		if ok && reflect.DeepEqual(call(inner), result) {
			return none
		}
	}
	return result
}

// withEmbedded returns a pointer to a zero t whose embedded pointers are set, so
// that promoted methods have a receiver.
func withEmbedded(t reflect.Type) reflect.Value {
	pointer := reflect.New(t)
	if t.Kind() != reflect.Struct || pointer.NumMethod() == 0 {
		return pointer
	}
	for field, value := range pointer.Elem().Fields() {
		if field.Anonymous && field.Type.Kind() == reflect.Pointer && value.CanSet() {
			value.Set(reflect.New(field.Type.Elem()))
		}
	}
	return pointer
}
