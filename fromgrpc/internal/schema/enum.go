package schema

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// enum returns the schema of an enum: its names, and numbers for values that have none.
func (b *builder) enum(ed protoreflect.EnumDescriptor, with constraints) *node {
	if ed.FullName() == "google.protobuf.NullValue" {
		return typed("null")
	}
	values := listed(ed.Values())
	// In Go even a closed enum can hold any number, so an output always admits one.
	takesNumbers := !b.isInput || !ed.IsClosed()
	if !b.isInput {
		values = slices.DeleteFunc(values, func(value protoreflect.EnumValueDescriptor) bool {
			isAlias := ed.Values().ByNumber(value.Number()).Name() != value.Name()
			return isAlias
		})
	}

	allowed := slices.DeleteFunc(slices.Clone(values), func(value protoreflect.EnumValueDescriptor) bool {
		return !with.admit(float64(value.Number()))
	})
	switch {
	case len(allowed) == 0:
		with = with.inWords() // an empty enum is not a valid schema
	case len(allowed) < len(values) || with.needNames():
		return with.apply(b.enumOf(ed, allowed, takesNumbers && !with.needNames()))
	}
	return with.apply(b.refer(ed, false, func() *node { return b.enumOf(ed, values, takesNumbers) }))
}

func (b *builder) enumOf(ed protoreflect.EnumDescriptor, values []protoreflect.EnumValueDescriptor, takesNumbers bool) *node {
	var names []string
	for _, value := range values {
		names = append(names, string(value.Name()))
	}
	n := typed("string").set("enum", names)
	if takesNumbers {
		n = anyOf(n, typed("integer"))
	}
	n.say(b.Comment(ed))
	for _, value := range values {
		if comment := b.Comment(value); comment != "" {
			n.say(string(value.Name()) + ": " + comment)
		}
	}
	return n
}
