package schema

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// A constraint is one of protovalidate's rules, as a schema can give it.
type constraint struct {
	sentence    string
	keywords    []member // if there are any, they take the place of the sentence
	refusesZero bool

	// For what no keyword decides: the names of an enum, and NaN and the infinities.
	admits     func(number float64) bool // nil admits all
	needsNames bool                      // an enum takes no bare number
	isImplied  bool                      // the names that are left say it all
}

type constraints []constraint

// constraints returns what the rules ask of a field, or with ofValue of one of its values.
func (f fieldRules) constraints(field protoreflect.FieldDescriptor, ofValue bool) constraints {
	if wrapped := wrappedField(field.Message()); wrapped != nil && ofValue {
		field = wrapped
	}
	typeName, rules := f.ofType()
	var all constraints
	if typeName == ruleTypeOf(field, ofValue) {
		all = translate(typeName, rules, field)
	}

	switch {
	case f.refusesZero && !all.refuseZero():
		all = append(all, notZero(field))
	case f.sparesZero && !f.refusesZero && all.refuseZero():
		all = append(all.inWords(), constraint{sentence: "It may also be " + zeroOf(field, ofValue) + "."})
	}
	for _, sentence := range f.celSentences() {
		all = append(all, constraint{sentence: sentence})
	}
	return all
}

// ruleTypeOf returns the name of the rules that fit a field. Others are a mistake, which
// the service reports.
func ruleTypeOf(field protoreflect.FieldDescriptor, ofValue bool) protoreflect.Name {
	switch {
	case !ofValue && field.IsMap():
		return "map"
	case !ofValue:
		return "repeated"
	case field.Message() == nil:
		return protoreflect.Name(field.Kind().String())
	}
	return ruleTypesOfMessages[field.Message().FullName()]
}

var ruleTypesOfMessages = map[protoreflect.FullName]protoreflect.Name{
	"google.protobuf.Any":       "any",
	"google.protobuf.Duration":  "duration",
	"google.protobuf.FieldMask": "field_mask",
	"google.protobuf.Timestamp": "timestamp",
}

// zeroOf words the zero value of a field.
func zeroOf(field protoreflect.FieldDescriptor, ofValue bool) string {
	switch {
	case !ofValue || field.Message() != nil:
		return "empty"
	case field.Enum() != nil:
		return spell(field, protoreflect.ValueOfEnum(0))
	}
	switch formOf(field.Kind()) {
	case formString, formBytes:
		return "empty"
	case formBoolean:
		return "false"
	default:
		return "0"
	}
}

// notZero is what "required" asks of a field that has no presence.
func notZero(field protoreflect.FieldDescriptor) constraint {
	isContainer := field.IsList() || field.IsMap()
	c := constraint{sentence: "Must not be " + zeroOf(field, !isContainer) + ".", refusesZero: true}
	switch {
	case field.IsMap():
		c.keywords = []member{{"minProperties", 1}}
	case field.IsList():
		c.keywords = []member{{"minItems", 1}}
	case field.Kind() == protoreflect.StringKind:
		c.keywords = []member{{"minLength", 1}}
	case field.Enum() != nil:
		c.admits = func(number float64) bool { return number != 0 }
		c.isImplied = true
	}
	return c
}

// apply adds the constraints to a schema, and returns it.
func (all constraints) apply(n *node) *node {
	for _, c := range all {
		for _, keyword := range c.keywords {
			n.set(keyword.key, keyword.value)
		}
		if len(c.keywords) == 0 && !c.isImplied {
			n.say(c.sentence)
		}
	}
	return n
}

// inWords returns the same constraints as sentences, which refuse nothing.
func (all constraints) inWords() constraints {
	var worded constraints
	for _, c := range all {
		worded = append(worded, constraint{sentence: c.sentence})
	}
	return worded
}

func (all constraints) refuseZero() bool {
	return slices.ContainsFunc(all, func(c constraint) bool { return c.refusesZero })
}

func (all constraints) needNames() bool {
	return slices.ContainsFunc(all, func(c constraint) bool { return c.needsNames })
}

func (all constraints) admit(number float64) bool {
	return !slices.ContainsFunc(all, func(c constraint) bool { return c.admits != nil && !c.admits(number) })
}
