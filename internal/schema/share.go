package schema

import (
	"reflect"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/shape"
)

// Above these sizes, a struct that stands more than once moves to $defs. An input
// may be larger, since $ref troubles more clients there.
const (
	largeInput  = 16 << 10
	largeOutput = 8 << 10
)

// surelyLarge is more nodes than fit in either size.
const surelyLarge = largeInput / 2

// sharing is the state of the three attempts at a large schema: one inline, which
// finds that it is large; one that counts its structs; and one that shares them.
type sharing struct {
	mayGiveUp bool
	counting  bool
	uses      map[definitionKey]int // of each struct; nil while nothing is shared
}

// hasGivenUp spares the first attempt types that double at each level.
func (b *builder) hasGivenUp() bool { return b.mayGiveUp && b.nodes > surelyLarge }

func (b *builder) isLarge() bool {
	limit := largeOutput
	if b.input {
		limit = largeInput
	}
	return b.hasGivenUp() || len(b.result.JSON) > limit
}

// countRepeat reports whether a struct has been counted before. What is inside it
// must not count again, since it will be written once.
func (b *builder) countRepeat(key definitionKey) bool {
	if !b.counting || b.uses[key] == 0 {
		return false
	}
	b.uses[key]++
	return true
}

// shares reports whether a schema that has just been built goes to $defs.
func (b *builder) shares(key definitionKey, built *jsonschema.Schema) bool {
	hasKeys := built.Properties != nil && built.Properties.Len() > 0
	if !hasKeys || key.hooked || key.shape.Kind == shape.Converted { // whose Wire is shared
		return false
	}
	if b.counting {
		b.uses[key] = 1
	}
	return b.uses[key] > 1
}

func hasHooks(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	return pointer.Implements(reflect.TypeFor[extender]()) || pointer.Implements(reflect.TypeFor[replacer]())
}
