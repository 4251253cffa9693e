package schema

// A type with its own UnmarshalJSON is advertised by a guide, which says what
// probing learnt. Its method stays the judge, so an input that has such a type has
// two schemas: the one with guides is advertised, and the one without is enforced.

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/probe"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/shape"
)

// guiding is the state of a document that has guides.
type guiding struct {
	// formShapes holds the shape of each form of each guided type, or nil for a
	// scalar. It is nil itself if guides are not wanted.
	formShapes map[*shape.Shape][]*shape.Shape

	pending map[string]*jsonschema.Schema // guides, by the $comment of their placeholders
}

// withGuides returns the result of an enforced schema with guides added. A guide
// must not fail a load, so if it would, the enforced schema is advertised.
func (b *builder) withGuides(enforced Result, s *shape.Shape, root place) Result {
	enforced.Enforced = enforced.JSON
	if len(enforced.Errors) > 0 || !s.Holds(shape.Opaque) {
		return enforced
	}
	b.formShapes = map[*shape.Shape][]*shape.Shape{}
	b.pending = map[string]*jsonschema.Schema{}
	guided, err := safe.Get(func() Result { return b.describeArguments(s, root) })
	if err != nil || len(guided.Errors) > 0 || b.nodes > maxNodes {
		return enforced
	}
	guided.Enforced = enforced.JSON
	return guided
}

// placeholder returns the open schema of a type that decodes itself. Its guide
// comes later, so that tags and hooks mean what they do in the enforced schema.
func (b *builder) placeholder(s *shape.Shape, at place) *jsonschema.Schema {
	if b.formShapes == nil || s.Members != nil {
		return &jsonschema.Schema{}
	}
	if b.formShapes[s] == nil {
		b.formShapes[s] = formShapesOf(s)
	}
	learnt := probe.Of(s.Type)
	var branches []*jsonschema.Schema
	for i, form := range learnt.Forms {
		branches = append(branches, b.form(s, form, b.formShapes[s][i], at))
	}
	guide := union(branches)
	annotate(guide, learnt.Note)

	mark := "guide " + strconv.Itoa(len(b.pending))
	b.pending[mark] = guide
	return &jsonschema.Schema{Comments: mark}
}

func union(branches []*jsonschema.Schema) *jsonschema.Schema {
	if len(branches) == 1 {
		return branches[0]
	}
	return &jsonschema.Schema{AnyOf: branches}
}

// fillGuides puts each guide in the place that was kept for it.
func (b *builder) fillGuides(root *jsonschema.Schema) {
	if len(b.pending) == 0 {
		return
	}
	b.fillGuide(root)
	for _, def := range b.defs {
		b.fillGuide(def)
	}
}

func (b *builder) fillGuide(s *jsonschema.Schema) *jsonschema.Schema {
	if isBoolean(s) {
		return s
	}
	replaceChildren(s, b.fillGuide)
	guide := b.pending[s.Comments]
	if guide == nil {
		return s
	}
	s.Comments = ""
	guide = b.fillGuide(clone(guide))
	if !overrules(s, guide) {
		layUnder(s, guide)
	}
	return s
}

// overrules reports whether tags or hooks have said what s is, so that a guide
// could only contradict them.
func overrules(s, guide *jsonschema.Schema) bool {
	isUnion := len(s.AnyOf) > 0 || len(s.OneOf) > 0 || len(s.AllOf) > 0
	if isUnion || s.Type != "" || s.Ref != "" || s.Enum != nil || s.Const != nil {
		return true
	}
	// Bounds hold only for numbers, so a caller must not be led to send a string.
	isBounded := s.Minimum != "" || s.Maximum != "" || s.ExclusiveMinimum != "" || s.ExclusiveMaximum != ""
	return isBounded && guide.Type == probe.String
}

// layUnder gives s each keyword of guide that it lacks.
func layUnder(s, guide *jsonschema.Schema) {
	if s.Description != "" {
		s.Description = schemadoc.AddSentence(s.Description, strings.TrimSuffix(guide.Description, "."))
	}
	from := reflect.ValueOf(guide).Elem()
	for field, value := range reflect.ValueOf(s).Elem().Fields() {
		if field.IsExported() && value.IsZero() {
			value.Set(from.FieldByIndex(field.Index))
		}
	}
	// A tag's default=5 was read as a number, since no type was known.
	if literal, ok := s.Default.(json.RawMessage); ok && s.Type == probe.String && isOfType(string(literal), "number") {
		s.Default = string(literal)
	}
}
