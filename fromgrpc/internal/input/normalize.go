// Package input turns a caller's arguments into a protobuf message, and what is wrong
// with them into issues with paths.
package input

import (
	"bytes"
	"encoding/json"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mcproc/mcproc/fromgrpc/internal/registry"
)

// Normalize rewrites arguments as the input schema has them: each key in the spelling
// in use, no OUTPUT_ONLY field, and each value in protojson's form. What it cannot read
// it leaves for the input check to refuse. If nothing changes it returns arguments itself.
func Normalize(r *registry.Registry, md protoreflect.MessageDescriptor, arguments json.RawMessage) json.RawMessage {
	return normalize(r, md, arguments, nil).json
}

// normalized is the outcome of one pass.
type normalized struct {
	json      []byte
	complete  bool // whether all of the arguments could be read
	strayText bool // whether plain text stands where base64 belongs
}

// normalize is Normalize for Decode. masks may be nil.
func normalize(r *registry.Registry, md protoreflect.MessageDescriptor, arguments []byte, masks *maskStore) normalized {
	n := normalizer{
		registry:       r,
		in:             newReader(arguments, 0),
		out:            make([]byte, 0, len(arguments)),
		masks:          masks,
		embeddedBudget: 1<<20 + 4*len(arguments),
	}
	n.message(md)
	if !n.in.finished() {
		return normalized{json: arguments}
	}
	if n.changes == 0 {
		n.out = arguments
	}
	return normalized{json: n.out, complete: true, strayText: n.strayText}
}

// A normalizer's methods each read one value from in, and write it to out.
type normalizer struct {
	registry *registry.Registry
	in       *reader
	out      []byte
	changes  int
	masks    *maskStore // if set, it takes the field masks

	// embeddedBudget is how many more bytes of JSON inside strings may be read.
	embeddedBudget int
	// inAny is set inside an Any. No schema describes that, so the coercions that
	// package mcproc makes elsewhere are made here.
	inAny bool
	// strayText is set once isStrayText holds for a value of a bytes field.
	strayText bool
}

func (n *normalizer) copy() { n.out = append(n.out, n.in.read()...) }

// writeString writes text in place of literal.
func (n *normalizer) writeString(text string, literal []byte) {
	start := len(n.out)
	n.out = appendQuoted(n.out, text)
	if !bytes.Equal(n.out[start:], literal) {
		n.changes++
	}
}

// separate writes the comma before any entry but the first.
func (n *normalizer) separate() {
	if last := n.out[len(n.out)-1]; last != '{' && last != '[' {
		n.out = append(n.out, ',')
	}
}

// copyKey starts a member with the key as it was written.
func (n *normalizer) copyKey(key []byte) {
	n.separate()
	n.out = append(n.out, key...)
	n.out = append(n.out, ':')
}

// object passes each key to member, which reads its value. Any other value is copied.
func (n *normalizer) object(member func(key []byte)) {
	if n.in.peek() != '{' {
		n.copy()
		return
	}
	n.out = append(n.out, '{')
	for range n.in.entries() {
		member(n.in.read())
	}
	n.out = append(n.out, '}')
}

func (n *normalizer) message(md protoreflect.MessageDescriptor) {
	switch form := messageForms[md.FullName()]; {
	case md.FullName() == maskName && n.masks != nil && !n.inAny:
		n.repaired(n.masks.keep)
	case form != nil:
		n.leaf(form)
	case n.holdsEmbedded("{"):
		n.embedded(func() { n.message(md) })
	case md.FullName() == anyName && n.in.peek() == '{':
		n.anyMessage()
	default:
		n.object(func(key []byte) { n.member(md, key) })
	}
}

func (n *normalizer) member(md protoreflect.MessageDescriptor, key []byte) {
	field := n.registry.FieldByKey(md, textOf(key))
	switch {
	case field == nil:
		n.copyKey(key)
		n.copy()
	case n.registry.IsOutputOnly(field) || n.isBlankNumber(field):
		n.in.read()
		n.changes++
	default:
		n.separate()
		n.writeString(n.registry.Key(field), key)
		n.out = append(n.out, ':')
		n.field(field)
	}
}

// isBlankNumber reports whether a 64-bit integer is sent as "". That is absence for a
// number, but package mcproc knows this one as a string.
func (n *normalizer) isBlankNumber(field protoreflect.FieldDescriptor) bool {
	form := kindForms[field.Kind()]
	if field.Message() != nil {
		form = messageForms[field.Message().FullName()]
	}
	return (form == int64Form || form == uint64Form) && bytes.HasPrefix(n.in.unread(), []byte(`""`))
}

func (n *normalizer) field(field protoreflect.FieldDescriptor) {
	switch {
	case n.in.peek() == 'n':
		n.copy()
	case field.IsMap():
		n.mapOf(field.MapValue())
	case field.IsList():
		n.list(field)
	default:
		n.single(field)
	}
}

func (n *normalizer) mapOf(value protoreflect.FieldDescriptor) {
	if n.holdsEmbedded("{") {
		n.embedded(func() { n.mapOf(value) })
		return
	}
	n.object(func(key []byte) {
		n.copyKey(key)
		n.single(value)
	})
}

func (n *normalizer) list(field protoreflect.FieldDescriptor) {
	switch {
	case n.in.peek() == '[':
		n.out = append(n.out, '[')
		for range n.in.entries() {
			n.separate()
			n.single(field)
		}
		n.out = append(n.out, ']')
	case n.holdsEmbedded("["):
		n.embedded(func() { n.list(field) })
	case n.inAny:
		n.changes++
		n.out = append(n.out, '[')
		n.single(field)
		n.out = append(n.out, ']')
	default:
		n.single(field) // package mcproc makes a list of one of it
	}
}

// single takes a field that is not repeated, or one item of a list or map.
func (n *normalizer) single(field protoreflect.FieldDescriptor) {
	switch {
	case field.Message() != nil:
		n.message(field.Message())
	case field.Enum() != nil && field.Enum().FullName() == nullName:
		n.copy()
	case field.Enum() != nil:
		n.repaired(func(literal []byte) (string, bool) { return looseEnum(field.Enum(), literal) })
	default:
		n.leaf(kindForms[field.Kind()])
	}
}

func (n *normalizer) leaf(form *form) {
	switch {
	case form.repair != nil:
		n.repaired(form.repair)
	case form == bytesForm:
		literal := n.in.read()
		n.strayText = n.strayText || isStrayText(literal)
		n.out = append(n.out, literal...)
	case n.inAny && form == stringForm && n.in.peek() == '0':
		literal := n.in.read()
		n.writeString(string(literal), literal)
	case n.inAny && form == boolForm && n.in.peek() == '"':
		n.quotedBoolean()
	default:
		n.copy()
	}
}

func (n *normalizer) repaired(repair func(literal []byte) (string, bool)) {
	literal := n.in.read()
	if text, ok := repair(literal); ok {
		n.writeString(text, literal)
		return
	}
	n.out = append(n.out, literal...)
}

func (n *normalizer) quotedBoolean() {
	literal := n.in.read()
	if word := strings.ToLower(textOf(literal)); word == "true" || word == "false" {
		literal = []byte(word)
		n.changes++
	}
	n.out = append(n.out, literal...)
}

func (n *normalizer) anyMessage() {
	held, err := n.registry.FindMessageByURL(n.in.typeURL())
	if err != nil {
		n.copy()
		return
	}
	wasInAny := n.inAny
	n.inAny = true
	n.object(func(key []byte) {
		if isBoxed(held.Descriptor()) {
			n.boxedMember(held.Descriptor(), key)
		} else {
			n.member(held.Descriptor(), key)
		}
	})
	n.inAny = wasInAny
}

func (n *normalizer) boxedMember(md protoreflect.MessageDescriptor, key []byte) {
	n.copyKey(key)
	if textOf(key) == valueKey {
		n.message(md)
	} else {
		n.copy()
	}
}

// holdsEmbedded reports whether the next value is a string whose text starts with bracket.
func (n *normalizer) holdsEmbedded(bracket string) bool {
	if n.in.peek() != '"' {
		return false
	}
	literal := newReader(n.in.unread(), 0).read()
	return strings.HasPrefix(strings.TrimSpace(textOf(literal)), bracket)
}

// embedded runs walk on the JSON inside the next string. The string stays if that is
// not JSON, or if package mcproc can take it as it is.
func (n *normalizer) embedded(walk func()) {
	literal := n.in.read()
	n.embeddedBudget -= len(literal)
	if n.embeddedBudget < 0 {
		n.out = append(n.out, literal...)
		return
	}
	before := *n
	n.in = newReader([]byte(strings.TrimSpace(textOf(literal))), before.in.depth)
	walk()
	if n.inAny {
		n.changes++
	}
	if !n.in.finished() || n.changes == before.changes {
		n.out = append(n.out[:len(before.out)], literal...)
		n.changes = before.changes
	}
	n.in = before.in
}
