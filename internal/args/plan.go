package args

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
)

// planner builds the nodes of a compiled schema.
type planner struct {
	*Decoder
	nodes map[nodeKey]*node
	slots []slot
	errs  []error
}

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

// node returns the node for s. goShape is nil where no Go type is known.
func (p *planner) node(s *jsonschema.Schema, goShape *shape.Shape, path string) *node {
	if s == nil {
		return openNode
	}
	if goShape != nil {
		goShape = goShape.Wire()
	}
	key := nodeKey{s, goShape}
	if n := p.nodes[key]; n != nil {
		return n
	}
	n := &node{
		never: s.Bool != nil && !*s.Bool, bounds: boundsOf(s), minLength: s.MinLength, maxLength: s.MaxLength, pattern: s.Pattern,
		minItems: s.MinItems, maxItems: s.MaxItems, minKeys: s.MinProperties, maxKeys: s.MaxProperties,
	}
	p.nodes[key] = n
	var elem *shape.Shape
	if goShape != nil {
		n.kind, elem = goShape.Kind, goShape.Elem
	}
	if s.Types != nil {
		for _, name := range s.Types.ToStrings() {
			n.types |= typesByName[name]
		}
	}
	if !n.takeEnum(s) || needsFullValidator(s) {
		n.full = s
	}
	if guide, nullable := soleBranch(s); guide != nil && s.Properties == nil && s.Items2020 == nil {
		n.via, n.nullable = p.node(guide, goShape, path), nullable
		if isOnlyBranching(s) {
			n.full = nil
		}
		return n
	}
	n.items = p.node(itemsOf(s), elem, path)
	p.object(n, s, goShape, path)
	return n
}

// takeEnum reports whether the node now enforces any enum or const of s.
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
		text, isText := member.(string)
		number, _ := member.(json.Number)
		switch _, err := number.Int64(); {
		case isText && (n.types == typeString || n.types == 0):
			enum = append(enum, text)
		case err == nil && n.types == typeInteger && number != "-0":
			enum = append(enum, string(number))
		default:
			return false
		}
	}
	if n.enum = enum; n.types == 0 {
		n.types = typeString
	}
	return len(enum) > 0 && (s.Enum == nil || s.Const == nil)
}

func needsFullValidator(s *jsonschema.Schema) bool {
	_, tuple := s.Items.([]*jsonschema.Schema)
	return s.Ref != nil || s.RecursiveRef != nil || s.DynamicRef != nil || s.Not != nil || s.If != nil || s.Format != nil ||
		len(s.AllOf)+len(s.AnyOf)+len(s.OneOf)+len(s.PrefixItems) > 0 || tuple ||
		len(s.PatternProperties)+len(s.Dependencies)+len(s.DependentRequired)+len(s.DependentSchemas) > 0 ||
		s.UnevaluatedProperties != nil || s.UnevaluatedItems != nil || s.UniqueItems || s.Contains != nil ||
		s.MultipleOf != nil || s.ContentEncoding != nil || s.ContentMediaType != nil || s.ContentSchema != nil
}

// soleBranch returns the one schema that a non-null value must also fit.
func soleBranch(s *jsonschema.Schema) (guide *jsonschema.Schema, nullable bool) {
	switch {
	case s.Ref != nil:
		return s.Ref, false
	case len(s.AllOf) == 1:
		return s.AllOf[0], false
	}
	union := slices.Concat(s.AnyOf, s.OneOf)
	branches := slices.DeleteFunc(slices.Clone(union), func(branch *jsonschema.Schema) bool {
		return branch.Types != nil && slices.Equal(branch.Types.ToStrings(), []string{"null"})
	})
	if len(branches) != 1 {
		return nil, false
	}
	return branches[0], len(union) > 1
}

// isOnlyBranching reports whether s asserts nothing beside its $ref or anyOf.
func isOnlyBranching(s *jsonschema.Schema) bool {
	if s.Ref != nil && s.AnyOf != nil {
		return false
	}
	harmless := []string{
		"DraftVersion", "Location", "Ref", "AnyOf",
		"Title", "Description", "Default", "Comment", "ReadOnly", "WriteOnly", "Examples", "Deprecated",
	}
	for field, value := range reflect.ValueOf(s).Elem().Fields() {
		if field.IsExported() && !value.IsZero() && !slices.Contains(harmless, field.Name) {
			return false
		}
	}
	return true
}

// itemsOf returns the schema that every item must fit, or nil.
func itemsOf(s *jsonschema.Schema) *jsonschema.Schema {
	if items, ok := s.Items.(*jsonschema.Schema); ok {
		return items
	}
	if len(s.PrefixItems) > 0 {
		return nil
	}
	return s.Items2020
}

func (p *planner) object(n *node, s *jsonschema.Schema, goShape *shape.Shape, path string) {
	var elem *shape.Shape
	if n.kind == shape.Map {
		elem = goShape.Elem
	}
	n.extra = openNode
	if len(s.PatternProperties) == 0 {
		extra, _ := s.AdditionalProperties.(*jsonschema.Schema)
		n.extra, n.closed = p.node(extra, elem, path), s.AdditionalProperties == false
	}
	n.dropping = p.opts.DropUnknown && n.kind == shape.Struct && !p.opts.HandWritten && s.AdditionalProperties == nil && s.Properties != nil
	if s.PropertyNames != nil {
		n.names = p.node(s.PropertyNames, nil, path)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		at := slot{property: &property{name: name, required: slices.Contains(s.Required, name)}, path: shape.Join(path, name)}
		valueShape := elem
		if n.kind == shape.Struct {
			if at.field = p.fieldFor(goShape, at); at.field != nil {
				valueShape = at.field.Shape
			}
		}
		at.node = p.node(s.Properties[name], valueShape, at.path)
		if fallback := s.Properties[name].Default; fallback != nil && *fallback != nil {
			at.fallback, _ = json.Marshal(*fallback) // it was parsed from JSON
		}
		n.addProperty(at.property)
		p.slots = append(p.slots, at)
	}
	for _, name := range s.Required {
		if n.byName[name] == nil {
			n.addProperty(&property{name: name, node: n.extra, required: true})
		}
	}
}

func (p *planner) fieldFor(s *shape.Shape, at slot) *shape.Field {
	if f := s.Field(at.name); f != nil {
		return f
	}
	for _, f := range s.Fields {
		if strings.EqualFold(f.Name, at.name) {
			p.fail(at, fmt.Errorf("its value would be lost, since names match by case; call it %q in the schema", f.Name))
		}
	}
	return nil
}

func (p *planner) fail(at slot, err error) { p.errs = append(p.errs, shape.FieldError(at.path, err)) }

func (p *planner) finish() {
	// Inner slots come first, so a struct's default can be made of its fields'.
	for _, at := range p.slots {
		if at.fallback == nil {
			p.inheritDefaults(at)
		} else if err := safe.Do(func() error { return p.checkDefault(at) }); err != nil {
			p.fail(at, fmt.Errorf("its default %s is refused (%w); correct the default or the rule", at.fallback, err))
		}
		if !at.required {
			p.noteBlanks(at)
		}
	}
}

// inheritDefaults gives an absent struct its fields' defaults, as if {} was sent.
func (p *planner) inheritDefaults(at slot) {
	if at.required || at.field == nil || at.field.Shape.Kind != shape.Struct || at.field.BehindPointer() {
		return
	}
	if filled, err := p.normalize(at.node, []byte("{}")); err == nil && string(filled) != "{}" {
		at.fallback = filled
	}
}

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

// noteBlanks decides whether "" and 0 mean that an optional key was left out.
func (p *planner) noteBlanks(at slot) {
	refuses := func(literal string) bool {
		_, err := p.normalize(at.node, []byte(literal))
		return err != nil
	}
	n := at.node.resolved()
	at.emptyIsAbsent = !n.types.admits(typeString)
	if at.field == nil {
		return
	}
	if n.kind != shape.String || at.field.Quoted || at.field.Shape.Deref().Kind == shape.Converted {
		at.emptyIsAbsent = at.emptyIsAbsent || safe.Do(func() error {
			_, err := p.decodeAlone(at.field.Shape, at.field.Quoted, []byte(`""`))
			return err
		}) != nil
	}
	skips, ruleRefuses := p.opts.Rules.SkipsZero(at.field)
	switch {
	case !skips:
	case n.kind == shape.String:
		at.emptyIsAbsent = at.emptyIsAbsent || ruleRefuses || refuses(`""`)
	case n.kind == shape.Int || n.kind == shape.Uint || n.kind == shape.Float:
		at.zeroIsAbsent = ruleRefuses || refuses("0")
	}
}

// normalize runs the pass over one value.
func (p *planner) normalize(n *node, value []byte) ([]byte, error) {
	w := newWalker(p.Decoder, true)
	defer w.release()
	w.within(value, func() { w.value(n) })
	return slices.Clone(w.out), w.issues.Err()
}
