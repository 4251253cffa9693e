package schema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/rules"
	"github.com/mcproc/mcproc/internal/shape"
	"github.com/mcproc/mcproc/internal/warning"
)

// maxNodes stops types that double at each level from filling the memory.
const maxNodes = 50_000

// Result is a schema with what was found on the way to it.
type Result struct {
	JSON     json.RawMessage
	Enforced json.RawMessage // of an input: JSON without its guides
	Errors   []error
	Warnings []warning.Warning
}

// Input returns the schema of arguments, in the form that most clients accept.
// Structs are closed unless open is set.
func Input(s *shape.Shape, checker *rules.Checker, open bool) Result {
	b := builder{input: true, checker: checker, open: open}
	return b.arguments(s, place{})
}

// StrictInput is [Input] for arguments that are not coerced.
func StrictInput(s *shape.Shape, checker *rules.Checker, open bool) Result {
	b := builder{input: true, checker: checker, open: open}
	var root place
	root.uncoerced = true
	return b.arguments(s, root)
}

func (b *builder) arguments(s *shape.Shape, root place) Result {
	blank := *b
	return blank.withGuides(b.describeArguments(s, root), s, root)
}

func (b *builder) describeArguments(s *shape.Shape, root place) Result {
	b.document(s, root)
	if b.recursive {
		b.warn("", "the input is recursive, and some clients reject $ref; flatten it if they matter")
	}
	return b.result
}

// Output returns a schema that every non-nil value of the shape fits.
func Output(s *shape.Shape) Result {
	var b builder
	b.document(s, place{})
	return b.result
}

// builder builds one document.
type builder struct {
	input   bool
	open    bool           // an input's structs admit unknown keys
	checker *rules.Checker // nil for an output

	building  map[definitionKey]*definition // the types on the way here, and those in defs
	defs      jsonschema.Definitions
	recursive bool
	nodes     int
	result    Result

	sharing
	guiding
}

// place is where in the root type a schema is wanted.
type place struct {
	path string
	circumstances
}

// circumstances are what can give one type two schemas.
type circumstances struct {
	unruled       bool                    // the validator does not come here
	stopped       [rules.MaxCheckers]bool // the same, for each of several by itself
	unaddressable bool                    // encoding/json calls no pointer method here
	uncoerced     bool                    // a value is taken only as its schema has it
	hooked        bool                    // a hook above may look inside, so nothing here is shared
	inGuide       bool                    // the method of a type above decodes this
	unconverted   bool                    // and it applies no conversion
}

// document builds the whole schema into b.result.
func (b *builder) document(s *shape.Shape, at place) {
	blank := *b
	b.mayGiveUp = true
	b.write(s, at)
	if !b.isLarge() {
		return
	}

	counter := blank
	counter.uses = map[definitionKey]int{}
	counter.counting = true
	counter.write(s, at)

	*b = blank
	// The SDK finds the keys that are mirrored in headers only inline.
	if !bytes.Contains(counter.result.JSON, []byte(`"x-mcp-header"`)) {
		b.uses = counter.uses
	}
	b.write(s, at)
}

// write is one attempt at a document.
func (b *builder) write(s *shape.Shape, at place) {
	b.building = map[definitionKey]*definition{}
	b.defs = jsonschema.Definitions{}

	root := b.build(s.Deref(), at)
	if b.hasGivenUp() {
		return
	}
	b.fillGuides(root)
	// Clients look for "type" and "properties" at the root, and follow no $ref there.
	root = b.inline(root)
	if root.Type == "object" && root.Properties == nil {
		root.Properties = jsonschema.NewProperties()
	}
	if b.input {
		annotate(root, inputNote(s, at))
		b.addEnums(root, s)
		b.admitNulls(root, s)
	}
	root.Definitions = b.defs

	data, err := marshal(root)
	if err != nil {
		b.fail("", fmt.Errorf("a tag or hook gives a schema that is not valid JSON: %w", err))
	}
	b.result.JSON = data
}

func (b *builder) fail(path string, err error) {
	b.result.Errors = append(b.result.Errors, shape.FieldError(path, err))
}

// warn takes a constant text, which is the kind of the warning.
func (b *builder) warn(path, text string) {
	b.result.Warnings = append(b.result.Warnings, warning.OfInput(path, text))
}

// build returns the schema of a shape, which the caller may change.
func (b *builder) build(s *shape.Shape, at place) *jsonschema.Schema {
	b.nodes++
	if b.nodes == maxNodes+1 {
		b.fail("", fmt.Errorf("the schema has over %d nodes; use a smaller type, or write one with Schema", maxNodes))
	}
	if b.nodes > maxNodes || b.hasGivenUp() {
		return &jsonschema.Schema{}
	}
	if s.Kind == shape.Pointer {
		at.unaddressable = false
		return b.nullable(b.build(s.Elem, at))
	}
	if s.NeedsAddress && at.unaddressable {
		return &jsonschema.Schema{} // its marshaler may not be called, so nothing is certain
	}
	return b.inlineOrDefine(s, at)
}

// plain returns the schema of a shape before its hooks have their say.
func (b *builder) plain(s *shape.Shape, at place) *jsonschema.Schema {
	switch s.Kind {
	case shape.Converted:
		return b.converted(s, at)
	case shape.List:
		return b.list(s, at)
	case shape.Map:
		return b.dictionary(s, at)
	case shape.Struct:
		return b.object(s, at)
	case shape.Opaque:
		return b.placeholder(s, at)
	}
	return leaf(s, b.input)
}

// converted returns the schema of the wire type. It goes by types alone: no
// function of a Convert is called.
func (b *builder) converted(s *shape.Shape, at place) *jsonschema.Schema {
	at.unruled = true // the validator sees the Go value, never the wire's
	at.unaddressable = false
	wire := b.build(s.Elem, at)
	if s.ByDialect != nil && s.ByDialect.Note != "" {
		wire.Format = s.ByDialect.Format
		annotate(wire, s.ByDialect.Note)
	}
	if s.Type.Kind() == reflect.Pointer || s.Type.Kind() == reflect.Interface {
		return b.nullable(wire)
	}
	return wire
}

func (b *builder) list(s *shape.Shape, at place) *jsonschema.Schema {
	isArray := s.Type.Kind() == reflect.Array
	if !isArray {
		at.unaddressable = false // a slice's items have an address wherever it stands
	}
	list := &jsonschema.Schema{Type: "array", Items: b.item(s.Elem, at)}
	if isArray {
		list.MinItems = new(uint64(s.Type.Len()))
		list.MaxItems = new(uint64(s.Type.Len()))
	}
	return list
}

func (b *builder) dictionary(s *shape.Shape, at place) *jsonschema.Schema {
	at.unaddressable = !b.input // decoding fills a value of its own, then stores it
	object := &jsonschema.Schema{Type: "object", AdditionalProperties: b.item(s.Elem, at)}
	key := s.Key.Wire()
	if b.input && isInteger(key) {
		object.PropertyNames = quoted(key)
	}
	return object
}

// item returns the schema of the values in a list or map.
func (b *builder) item(s *shape.Shape, at place) *jsonschema.Schema {
	item := b.build(s, at)
	if b.input {
		annotate(item, inputNote(s, at))
	}
	return item
}

// nullable admits null in an output. For an input, see admitNulls.
func (b *builder) nullable(s *jsonschema.Schema) *jsonschema.Schema {
	if b.input {
		return s
	}
	return orNull(s)
}

// orNull returns a schema that admits null as well as what s does.
func orNull(s *jsonschema.Schema) *jsonschema.Schema {
	admitsAnything := s.Type == "" && s.Ref == "" && len(s.AnyOf) == 0
	endsInNull := len(s.AnyOf) > 0 && isNull(s.AnyOf[len(s.AnyOf)-1])
	if admitsAnything || endsInNull {
		return s
	}
	either := &jsonschema.Schema{Description: s.Description, AnyOf: []*jsonschema.Schema{s, {Type: "null"}}}
	s.Description = ""
	return either
}

func isNull(s *jsonschema.Schema) bool { return s.Type == "null" }
