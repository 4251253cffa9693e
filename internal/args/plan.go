package args

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
)

// planner builds the nodes of a compiled schema, following the Go type beside it.
type planner struct {
	*Decoder
	nodes    map[nodeKey]*node
	slots    []slot
	withheld withholding
	errs     []error
	inGuide  bool // the schema is the guide to a type that decodes itself
}

// nodeKey has both halves, since one definition can describe several Go types.
type nodeKey struct {
	schema *jsonschema.Schema
	shape  *shape.Shape
}

// slot is a property that can be finished only once every node exists.
type slot struct {
	*property
	field *shape.Field // nil if no Go field is known
	path  string
}

// emptySchema is the schema {}.
var emptySchema = &jsonschema.Schema{}

// node returns the node for s. s is nil where the schema says nothing, and
// goShape is nil where no Go type is known.
func (p *planner) node(s *jsonschema.Schema, goShape *shape.Shape, path string) *node {
	if s == nil {
		if !p.withheld.occursIn(goShape) {
			return openNode
		}
		// The schema ends here, but the walk must still reach the withheld keys.
		s = emptySchema
	}
	key := nodeKey{s, goShape}
	if n := p.nodes[key]; n != nil {
		return n
	}
	n := plainKeywords(s)
	p.nodes[key] = n // before its parts, which may lead back to it
	if goShape != nil {
		n.canBeNil = canBeNil(goShape) // not behind a pointer, which null would leave nil in its place
		goShape = goShape.Wire()
		n.kind = goShape.Kind
		n.isDuration = goShape.Type == reflect.TypeFor[time.Duration]()
	}

	enumIsEnforced := n.takeEnum(s)
	needsFull := !enumIsEnforced || needsFullValidator(s)
	if n.kind == shape.Opaque && n.types == 0 && !refers(s) && !combines(s) {
		n.judge = p.judgeOf(goShape)
	}

	branch, nullable := soleBranch(s)
	if branch != nil && !describesParts(s) {
		n.via = p.node(branch, goShape, path)
		n.nullable = nullable
		needsFull = needsFull && !isOnlyBranching(s)
	} else {
		n.items = p.node(itemsOf(s), elemOf(goShape), path)
		p.object(n, s, goShape, path)
	}
	if needsFull {
		n.full = p.withheld.excuse(s, goShape)
	}
	return n
}

// elemOf returns the shape of a list's items or a map's values, or nil.
func elemOf(goShape *shape.Shape) *shape.Shape {
	if goShape == nil {
		return nil
	}
	return goShape.Elem
}

// mapValuesOf returns the shape of a map's values, or nil.
func mapValuesOf(goShape *shape.Shape) *shape.Shape {
	if goShape == nil || goShape.Kind != shape.Map {
		return nil
	}
	return goShape.Elem
}

// object fills in what n does with the members of an object.
func (p *planner) object(n *node, s *jsonschema.Schema, goShape *shape.Shape, path string) {
	extra, closed := otherKeysOf(s)
	n.extra = p.node(extra, mapValuesOf(goShape), path)
	n.closed = closed
	n.dropping = n.kind == shape.Struct && p.dropsUnknownKeys(s)
	if s.PropertyNames != nil {
		n.names = p.node(s.PropertyNames, nil, path)
	}

	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if !isWithheld(goShape, name) {
			n.addProperty(p.property(s, name, goShape, path))
		}
	}
	if n.kind == shape.Struct {
		p.withhold(n, s, goShape, path)
	}

	// A key can be required without being described.
	for _, name := range s.Required {
		if n.byName[name] == nil && !isWithheld(goShape, name) {
			n.addProperty(&property{name: name, node: n.nodeOf(name), required: true})
		}
	}
}

// dropsUnknownKeys reports whether s is the open schema that was reflected from
// a struct under DropUnknown. Any other schema speaks for itself.
func (p *planner) dropsUnknownKeys(s *jsonschema.Schema) bool {
	if !p.opts.DropUnknown || p.opts.HandWritten || p.inGuide {
		return false
	}
	return s.Properties != nil && s.AdditionalProperties == nil
}

// property plans one of the keys that an object's schema describes.
func (p *planner) property(object *jsonschema.Schema, name string, owner *shape.Shape, path string) *property {
	at := slot{
		property: &property{name: name, required: slices.Contains(object.Required, name)},
		path:     shape.Join(path, name),
	}
	valueShape := mapValuesOf(owner)
	if owner != nil && owner.Kind == shape.Struct {
		at.field = p.fieldFor(owner, at)
	}
	if at.field != nil {
		valueShape = at.field.Shape
		at.isPointer = valueShape.Kind == shape.Pointer
	}

	s := object.Properties[name]
	at.node = p.node(s, valueShape, at.path)
	if s.Default != nil && *s.Default != nil {
		at.fallback, _ = json.Marshal(*s.Default) // it was parsed from JSON
	}
	p.slots = append(p.slots, at)
	return at.property
}

// fieldFor returns the Go field of a property, or nil. A field whose name
// differs only in case is a mistake in the schema.
func (p *planner) fieldFor(owner *shape.Shape, at slot) *shape.Field {
	if f := owner.Field(at.name); f != nil {
		return f
	}
	for _, f := range owner.Fields {
		if strings.EqualFold(f.Name, at.name) {
			p.fail(at, fmt.Errorf("its value would be lost, since names match by case; call it %q in the schema", f.Name))
		}
	}
	return nil
}

func (p *planner) fail(at slot, err error) { p.errs = append(p.errs, shape.FieldError(at.path, err)) }

// finish settles the defaults and the blanks, which takes a walk over finished nodes.
func (p *planner) finish() {
	// Inner slots come first, so a struct's default can be made of its fields'.
	for _, at := range p.slots {
		p.settleDefault(at)
		if !at.required {
			at.blanks = p.blanksOf(at)
		}
	}
}

func (p *planner) settleDefault(at slot) {
	if at.fallback == nil {
		at.fallback = p.inheritedDefault(at)
		return
	}
	err := safe.Do(func() error { return p.checkDefault(at) }) // decoding runs the service's code
	if err != nil {
		p.fail(at, fmt.Errorf("its default %s is refused (%w); correct the default or the rule", at.fallback, err))
	}
}

// inheritedDefault gives an absent struct its fields' defaults, as if {} was
// sent. It returns nil if there are none.
func (p *planner) inheritedDefault(at slot) []byte {
	if at.required || at.field == nil {
		return nil
	}
	// A pointer that was not sent stays nil.
	if at.field.Shape.Kind != shape.Struct || at.field.BehindPointer() {
		return nil
	}
	filled, err := p.normalize(at.node, []byte(emptyObject))
	if err != nil || string(filled) == emptyObject {
		return nil
	}
	return filled
}

// checkDefault puts a default through all that a caller's value goes through,
// and keeps its checked form.
func (p *planner) checkDefault(at slot) error {
	checked, err := p.normalize(at.node, at.fallback)
	if err != nil {
		return err
	}
	if at.field != nil {
		value, err := p.decodeAlone(at.field.Shape, at.field.Quoted, checked)
		if err != nil {
			return err
		}
		if rule, refused := p.opts.Rules.Refusal(at.field, value); refused {
			return fmt.Errorf("it breaks the validate rule %q", rule.Text)
		}
	}
	at.fallback = checked
	return nil
}

// normalize runs the pass over one value, with coercion.
func (p *planner) normalize(n *node, value []byte) ([]byte, error) {
	w := newWalker(context.Background(), p.Decoder, true)
	defer w.release()
	w.defaultsRoom = math.MaxInt64 // no caller can make these many
	w.within(value, func() { w.value(n) })
	return slices.Clone(w.out), w.issues.Err()
}
