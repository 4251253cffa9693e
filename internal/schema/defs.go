package schema

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/shape"
)

const defsPrefix = "#/$defs/"

// definitionKey holds all that decides a schema. The Go type would not do: a type
// has one shape where it is converted, and another as its own Wire.
type definitionKey struct {
	shape *shape.Shape
	circumstances
}

// definition gets a name once its type is met inside itself.
type definition struct{ name string }

func (d *definition) ref() string { return defsPrefix + d.name }

// inlineOrDefine builds a schema in place, as some clients reject $ref. A type goes
// to $defs only if it contains itself, or is repeated in a large schema.
func (b *builder) inlineOrDefine(s *shape.Shape, at place) *jsonschema.Schema {
	key := definitionKey{s, at.circumstances}
	if def := b.building[key]; def != nil {
		b.recursive = b.recursive || b.defs[def.name] == nil
		b.name(def, s.Type.Name())
		return &jsonschema.Schema{Ref: def.ref()}
	}
	if b.countRepeat(key) {
		return &jsonschema.Schema{Type: "object"}
	}

	def := &definition{}
	b.building[key] = def
	at.hooked = at.hooked || (b.uses != nil && hasHooks(s.Type))
	built := b.withHooks(s, at)
	if b.shares(key, built) {
		b.name(def, s.Type.Name())
	}
	if def.name == "" {
		delete(b.building, key)
		return built
	}
	b.defs[def.name] = built
	return &jsonschema.Schema{Ref: def.ref()}
}

// unsafeInName matches type arguments, and what a $ref would have to escape.
var unsafeInName = regexp.MustCompile(`\[.*|[^A-Za-z0-9_]`)

// name reserves an unused name in $defs for def, unless it has one.
func (b *builder) name(def *definition, wanted string) {
	if def.name != "" {
		return
	}
	base := cmp.Or(unsafeInName.ReplaceAllString(wanted, ""), "Type")
	def.name = base
	for n := 2; b.defs[def.name] != nil; n++ {
		def.name = base + strconv.Itoa(n)
	}
	b.defs[def.name] = &jsonschema.Schema{} // holds the name until the schema is built
}

// refName returns the name in $defs that s refers to.
func refName(s *jsonschema.Schema) string { return strings.TrimPrefix(s.Ref, defsPrefix) }

// inline returns a copy of the definition that s refers to, or else s.
func (b *builder) inline(s *jsonschema.Schema) *jsonschema.Schema {
	if def := b.defs[refName(s)]; def != nil {
		return clone(def)
	}
	return s
}
