// Package schema describes protobuf messages in JSON Schema, as protojson writes them.
package schema

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mcproc/mcproc/fromgrpc/internal/registry"
)

// Above these sizes in bytes, what stands more than once moves to $defs.
const (
	inlineInputBytes  = 16 << 10
	inlineOutputBytes = 8 << 10
)

// Input returns the schema of a request. Its objects are closed, it has no OUTPUT_ONLY
// field, and it carries protovalidate's rules.
func Input(r *registry.Registry, md protoreflect.MessageDescriptor) json.RawMessage {
	b := builder{Registry: r, isInput: true}
	return b.build(md, inlineInputBytes)
}

// Output returns the schema of what Registry.Encode writes. It gives shape and
// descriptions only, since clients throw on a result that breaks a rule.
func Output(r *registry.Registry, md protoreflect.MessageDescriptor) json.RawMessage {
	b := builder{Registry: r}
	return b.build(md, inlineOutputBytes)
}

// A builder builds one schema.
type builder struct {
	*registry.Registry
	isInput bool

	definitions []*definition // in the order of first use
	byKey       map[definitionKey]*definition
	names       map[string]bool
}

type definitionKey struct {
	name      protoreflect.FullName
	validated bool
}

// A place is where a message stands.
type place struct {
	isTop     bool
	validated bool // protovalidate's rules hold here
}

func (b *builder) build(md protoreflect.MessageDescriptor, limit int) json.RawMessage {
	b.byKey = map[definitionKey]*definition{}
	b.names = map[string]bool{}
	root := b.wellKnown(md, nil)
	if root == nil {
		root = b.object(md, place{isTop: true, validated: b.isInput})
	}
	return document(root, b.definitions, limit)
}

// refer returns a node that stands for a message or an enum, which is built only once.
func (b *builder) refer(d protoreflect.Descriptor, validated bool, build func() *node) *node {
	key := definitionKey{d.FullName(), validated}
	target := b.byKey[key]
	switch {
	case target == nil:
		target = &definition{name: b.freeName(string(d.Name()))}
		b.byKey[key] = target
		b.definitions = append(b.definitions, target)
		target.body = build()
	case target.body == nil:
		target.shared = true // it contains itself
	}
	target.uses++
	return &node{target: target}
}

func (b *builder) freeName(wanted string) string {
	name := wanted
	for n := 2; b.names[name]; n++ {
		name = wanted + strconv.Itoa(n)
	}
	b.names[name] = true
	return name
}

// portableKey matches the keys that every client takes in an input's properties. One
// other key, such as an extension's "[pkg.name]", can fail a client's whole request.
var portableKey = regexp.MustCompile(`^[A-Za-z0-9_.-]+$`)

// object returns the schema of a message that has no JSON form of its own.
func (b *builder) object(md protoreflect.MessageDescriptor, at place) *node {
	var ofMessage messageRules
	if at.validated {
		ofMessage = b.rulesOfMessage(md)
		at.validated = !ofMessage.flag("disabled")
	}

	properties := new(node)
	oddProperties := new(node)
	var required []string
	for _, field := range b.fields(md) {
		rules := fieldRules{skipped: true}
		if at.validated {
			rules = b.rulesOfField(field, ofMessage)
		}
		property, refusesAbsence := b.field(field, rules)
		key := b.Key(field)
		if b.isInput && !portableKey.MatchString(key) {
			oddProperties.set("^"+regexp.QuoteMeta(key)+"$", property)
		} else {
			properties.members = append(properties.members, member{key, property})
		}
		if b.isRequired(field, at, refusesAbsence) {
			required = append(required, key)
		}
	}

	n := typed("object").set("properties", properties).say(b.Comment(md))
	if len(oddProperties.members) > 0 {
		n.set("patternProperties", oddProperties)
	}
	if len(required) > 0 {
		n.set("required", required)
	}
	if b.isInput {
		n.set("additionalProperties", false)
	}
	b.sayOneofs(n, md, at)
	if at.validated {
		b.sayMessageRules(n, md, ofMessage)
	}
	return n
}

// fields returns the fields and extensions that travel in the builder's direction.
func (b *builder) fields(md protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	all := slices.Concat(listed(md.Fields()), b.Extensions(md))
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(field protoreflect.FieldDescriptor) bool {
		// proto2 lets two fields have one JSON name. protojson reads it as the first.
		isRepeat := seen[b.Key(field)]
		seen[b.Key(field)] = true
		return isRepeat || !b.travels(field)
	})
}

func (b *builder) travels(field protoreflect.FieldDescriptor) bool {
	if b.isInput {
		return !b.IsOutputOnly(field)
	}
	return !b.IsSecret(field)
}

// isRequired reports whether a key must be sent. Below the top only proto2's label
// counts, since an update with a field mask rightly sends a part of its resource.
func (b *builder) isRequired(field protoreflect.FieldDescriptor, at place, rulesRefuseAbsence bool) bool {
	switch {
	case !b.isInput:
		return false
	case field.Cardinality() == protoreflect.Required:
		return true
	case !at.isTop:
		return false
	}
	if oneof := field.ContainingOneof(); oneof != nil && oneof.Fields().Len() > 1 {
		return false // its siblings could never be sent
	}
	return rulesRefuseAbsence || b.IsRequired(field)
}

// sayOneofs words a message's oneofs, whose fields are flat optional keys.
func (b *builder) sayOneofs(n *node, md protoreflect.MessageDescriptor, at place) {
	for _, oneof := range listed(md.Oneofs()) {
		isRequired := at.validated && b.option(oneof, "buf.validate.oneof").flag("required")
		n.say(b.choice(listed(oneof.Fields()), isRequired))
	}
}

// choice returns the sentence for fields that exclude each other, or "".
func (b *builder) choice(fields []protoreflect.FieldDescriptor, isRequired bool) string {
	var keys []string
	for _, field := range fields {
		if b.travels(field) {
			keys = append(keys, b.Key(field))
		}
	}
	switch {
	case len(keys) == 1 && isRequired:
		return "Set " + keys[0] + "."
	case len(keys) < 2:
		return ""
	case !b.isInput:
		return "Has at most one of " + commas(keys) + "."
	case isRequired:
		return "Set exactly one of " + commas(keys) + "."
	}
	return "Set at most one of " + commas(keys) + "."
}

// A list is one of protoreflect's lists.
type list[T any] interface {
	Len() int
	Get(int) T
}

func listed[T any](from list[T]) []T {
	items := make([]T, from.Len())
	for i := range items {
		items[i] = from.Get(i)
	}
	return items
}
