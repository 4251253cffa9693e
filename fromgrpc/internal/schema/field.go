package schema

import (
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

const (
	signedPattern   = `^-?[0-9]+$`
	unsignedPattern = `^[0-9]+$`
	durationPattern = `^-?[0-9]+(\.[0-9]{1,9})?s$`

	quotedNumberPattern = `-?[0-9][0-9.eE+-]*` // protojson is the judge of the rest
)

// field returns the schema of a field, and whether its rules refuse its absence.
func (b *builder) field(field protoreflect.FieldDescriptor, rules fieldRules) (n *node, refusesAbsence bool) {
	constraints := rules.constraints(field, !field.IsList() && !field.IsMap())
	switch {
	case field.IsMap():
		n = typed("object").set("additionalProperties", b.item(field.MapValue(), rules.inner("map", "values")))
		b.mapKeys(n, field.MapKey(), rules.inner("map", "keys"))
		constraints.apply(n)
	case field.IsList():
		n = typed("array").set("items", b.item(field, rules.inner("repeated", "items")))
		constraints.apply(n)
	default:
		n = b.value(field, constraints, rules)
	}

	n.prose = slices.Concat(b.fieldProse(field), n.prose)
	// A field with no presence is checked at its zero value when it is absent.
	return n, rules.flag("required") || (!field.HasPresence() && constraints.refuseZero())
}

func (b *builder) fieldProse(field protoreflect.FieldDescriptor) []string {
	var n node
	if options, ok := field.Options().(*descriptorpb.FieldOptions); ok && options.GetDeprecated() {
		n.say("Deprecated.")
	}
	n.say(b.Comment(field))
	if !b.isInput {
		return n.prose
	}
	if patterns := b.NamePatterns(field); len(patterns) > 0 {
		n.say("A name of the form " + strings.Join(patterns, " or ") + ".")
	}
	if field.HasDefault() && !b.IsSecret(field) {
		// As a keyword it would be filled in, and the service would see the field as set.
		n.say("Default: " + spell(field, field.Default()) + ".")
	}
	return n.prose
}

// item returns the schema of a list's items or a map's values.
func (b *builder) item(field protoreflect.FieldDescriptor, rules fieldRules) *node {
	return b.value(field, rules.constraints(field, true), rules)
}

// value returns the schema of one value of a field.
func (b *builder) value(field protoreflect.FieldDescriptor, with constraints, rules fieldRules) *node {
	if field.Enum() != nil {
		return b.enum(field.Enum(), with)
	}
	md := field.Message()
	if md == nil {
		return b.scalar(field.Kind(), with)
	}
	if n := b.wellKnown(md, with); n != nil {
		return n
	}
	at := place{validated: !rules.skipped}
	return with.apply(b.refer(md, at.validated, func() *node { return b.object(md, at) }))
}

func (b *builder) scalar(kind protoreflect.Kind, with constraints) *node {
	switch formOf(kind) {
	case formBoolean:
		return with.apply(typed("boolean"))
	case formBytes:
		n := typed("string").set("contentEncoding", "base64")
		if b.isInput {
			// Not every client shows a model that keyword, and a word such as "name" passes for base64.
			n.say("In base64, also if it is text.")
		}
		return with.apply(n)
	case formInteger:
		return with.apply(b.integer(kind))
	case formLongInteger:
		return with.apply(typed("string").set("pattern", integerPattern(kind)))
	case formFloat:
		return b.float(with)
	default:
		return with.apply(typed("string"))
	}
}

// A form is the way in which protojson writes a scalar.
type form int

const (
	formOther form = iota
	formBoolean
	formString
	formBytes
	formInteger
	formLongInteger // 64 bits, in a string
	formFloat
)

func formOf(kind protoreflect.Kind) form {
	switch kind {
	case protoreflect.BoolKind:
		return formBoolean
	case protoreflect.StringKind:
		return formString
	case protoreflect.BytesKind:
		return formBytes
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind,
		protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return formInteger
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind,
		protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return formLongInteger
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		return formFloat
	default:
		return formOther
	}
}

func isUnsigned(kind protoreflect.Kind) bool {
	switch kind {
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind, protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return true
	default:
		return false
	}
}

func integerPattern(kind protoreflect.Kind) string {
	if isUnsigned(kind) {
		return unsignedPattern
	}
	return signedPattern
}

// integer returns the schema of an integer of 32 bits.
func (b *builder) integer(kind protoreflect.Kind) *node {
	n := typed("integer")
	switch {
	case !b.isInput:
		return n
	case isUnsigned(kind):
		return n.set("minimum", 0).set("maximum", uint32(math.MaxUint32))
	}
	return n.set("minimum", math.MinInt32).set("maximum", math.MaxInt32)
}

// float returns the schema of a number, or of the names that JSON needs for the rest.
func (b *builder) float(with constraints) *node {
	number := with.apply(typed("number"))
	var names []string
	for _, special := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		if with.admit(special) {
			names = append(names, nonFiniteName(special))
		}
	}
	if len(names) == 0 {
		return number
	}
	text := typed("string")
	if b.isInput {
		// Nothing is coerced below a union, so the string also takes "5", as protojson does.
		text.set("pattern", "^("+strings.Join(names, "|")+"|"+quotedNumberPattern+")$")
	} else {
		text.set("enum", names)
	}
	union := anyOf(&node{members: number.members}, text)
	union.prose = number.prose
	return union
}

// mapKeys describes the keys of a map, which in JSON are always strings.
func (b *builder) mapKeys(n *node, key protoreflect.FieldDescriptor, rules fieldRules) {
	if !b.isInput {
		return
	}
	constraints := rules.constraints(key, true)
	names := typed("string")
	switch formOf(key.Kind()) {
	case formString:
		constraints.apply(names)
	case formBoolean:
		constraints.inWords().apply(names.set("enum", []string{"true", "false"}))
	default:
		constraints.inWords().apply(names.set("pattern", integerPattern(key.Kind())))
	}
	if len(names.prose) > 0 {
		n.say("Each key: " + description(names.prose))
	}
	if hasMoreThanType := len(names.members) > 1; hasMoreThanType {
		n.set("propertyNames", &node{members: names.members})
	}
}

// wellKnown returns the schema of a message that has a JSON form of its own, or nil.
func (b *builder) wellKnown(md protoreflect.MessageDescriptor, with constraints) *node {
	if wrapped := wrappedField(md); wrapped != nil {
		return b.scalar(wrapped.Kind(), with)
	}
	var n *node
	switch md.FullName() {
	case "google.protobuf.Timestamp":
		n = typed("string").set("format", "date-time")
	case "google.protobuf.Duration":
		n = typed("string").say(`A duration in seconds, such as "1.5s".`)
		if b.isInput {
			n.set("pattern", durationPattern)
		}
	case "google.protobuf.FieldMask":
		n = typed("string").say(`Field paths with commas between them, such as "title,author.name".`)
	case "google.protobuf.Struct":
		n = typed("object")
	case "google.protobuf.ListValue":
		n = typed("array").set("items", new(node))
	case "google.protobuf.Value":
		n = b.anyValue()
	case "google.protobuf.Any":
		// "@type" is no property, since some clients reject such a key.
		n = typed("object").say(`Any message: the key "@type", which is "type.googleapis.com/" and its full name, ` +
			`beside its fields. A well-known type stands under "value".`)
	default:
		return nil
	}
	return with.apply(n)
}

// anyValue returns the schema of a Value. An input lists the types, since some clients
// reject a key that has none.
func (b *builder) anyValue() *node {
	n := new(node)
	if b.isInput {
		list := typed("array").set("items", new(node))
		n = anyOf(typed("string"), typed("number"), typed("boolean"), typed("object"), list, typed("null"))
	}
	return n.say("Any JSON value.")
}

// wrappedField returns the one field of a wrapper such as Int32Value, or nil.
func wrappedField(md protoreflect.MessageDescriptor) protoreflect.FieldDescriptor {
	if md == nil || md.FullName().Parent() != "google.protobuf" {
		return nil
	}
	switch md.Name() {
	case "BoolValue", "StringValue", "BytesValue", "FloatValue", "DoubleValue",
		"Int32Value", "Int64Value", "UInt32Value", "UInt64Value":
		return md.Fields().ByName("value")
	}
	return nil
}
