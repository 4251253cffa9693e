package schema

// This file finds protovalidate's rules. It reads them by name, so it needs no generated
// code for them, and works with the release that the service has.

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// A ruleSet is one of protovalidate's messages. The zero value has no rules.
type ruleSet struct{ message protoreflect.Message }

// A rule is a populated field of a ruleSet.
type rule struct {
	field protoreflect.FieldDescriptor
	value protoreflect.Value
}

// option returns the rules in the extension of a declaration's options that has a name.
func (b *builder) option(d protoreflect.Descriptor, name protoreflect.FullName) ruleSet {
	for _, r := range (ruleSet{b.Options(d)}).all() {
		if r.field.FullName() == name {
			return setIn(r.value)
		}
	}
	return ruleSet{}
}

func setIn(value protoreflect.Value) ruleSet {
	message, _ := value.Interface().(protoreflect.Message)
	return ruleSet{message}
}

// all returns the rules in the order of their numbers.
func (s ruleSet) all() []rule {
	if s.message == nil {
		return nil
	}
	var rules []rule
	for field, value := range s.message.Range {
		rules = append(rules, rule{field, value})
	}
	slices.SortFunc(rules, func(a, b rule) int { return cmp.Compare(a.field.Number(), b.field.Number()) })
	return rules
}

// get returns the rule with a name. Its value is not valid if there is none.
func (s ruleSet) get(name protoreflect.Name) rule {
	if s.message == nil {
		return rule{}
	}
	field := s.message.Descriptor().Fields().ByName(name)
	if field == nil || !s.message.Has(field) {
		return rule{}
	}
	return rule{field, s.message.Get(field)}
}

func (s ruleSet) flag(name protoreflect.Name) bool { return s.get(name).value.Interface() == true }

func (s ruleSet) text(name protoreflect.Name) string {
	text, _ := s.get(name).value.Interface().(string)
	return text
}

func (s ruleSet) child(name protoreflect.Name) ruleSet { return setIn(s.get(name).value) }

// values returns the items of a repeated rule, or the one value of another.
func (r rule) values() []protoreflect.Value {
	switch {
	case r.field == nil:
		return nil
	case r.field.IsList():
		return listed(r.value.List())
	}
	return []protoreflect.Value{r.value}
}

// celSentences words the CEL rules of a field or a message, which are left to the service.
func (s ruleSet) celSentences() []string {
	var sentences []string
	for _, expression := range s.get("cel_expression").values() {
		sentences = append(sentences, mustSatisfy(expression.String()))
	}
	for _, value := range s.get("cel").values() {
		cel := setIn(value)
		if message := strings.TrimSpace(cel.text("message")); message != "" {
			sentences = append(sentences, "Rule: "+strings.TrimSuffix(message, ".")+".")
		} else {
			sentences = append(sentences, mustSatisfy(cel.text("expression")))
		}
	}
	return sentences
}

func mustSatisfy(expression string) string {
	return "Must satisfy the CEL rule `" + strings.Join(strings.Fields(expression), " ") + "`."
}

// messageRules is a buf.validate.MessageRules.
type messageRules struct{ ruleSet }

func (b *builder) rulesOfMessage(md protoreflect.MessageDescriptor) messageRules {
	return messageRules{b.option(md, "buf.validate.message")}
}

// A fieldChoice is a oneof that a rule makes of ordinary fields.
type fieldChoice struct {
	fields     []protoreflect.FieldDescriptor
	isRequired bool
}

func (m messageRules) choices(md protoreflect.MessageDescriptor) []fieldChoice {
	var choices []fieldChoice
	for _, value := range m.get("oneof").values() {
		choice := fieldChoice{isRequired: setIn(value).flag("required")}
		for _, name := range setIn(value).get("fields").values() {
			if field := md.Fields().ByName(protoreflect.Name(name.String())); field != nil {
				choice.fields = append(choice.fields, field)
			}
		}
		choices = append(choices, choice)
	}
	return choices
}

func (b *builder) sayMessageRules(n *node, md protoreflect.MessageDescriptor, rules messageRules) {
	for _, choice := range rules.choices(md) {
		n.say(b.choice(choice.fields, choice.isRequired))
	}
	for _, sentence := range rules.celSentences() {
		n.say(sentence)
	}
}

// fieldRules is a buf.validate.FieldRules, of a field or of its items, keys or values.
type fieldRules struct {
	ruleSet
	skipped     bool // no rule holds, nor any inside the value
	sparesZero  bool // the zero value passes, whatever the rules say
	refusesZero bool // the field is required, and its zero value counts as absent
}

func (b *builder) rulesOfField(field protoreflect.FieldDescriptor, ofMessage messageRules) fieldRules {
	rules := newFieldRules(b.option(field, "buf.validate.field"))
	for _, choice := range ofMessage.choices(field.ContainingMessage()) {
		if slices.Contains(choice.fields, field) && rules.get("ignore").field == nil {
			rules.sparesZero = true
		}
	}
	if field.HasPresence() {
		// Its zero value is a value like any other, and its absence is never checked.
		rules.sparesZero = false
	} else {
		rules.refusesZero = rules.flag("required")
	}
	return rules
}

// newFieldRules reads what a set says of ignoring. Before protovalidate 1.0 there were
// flags for that, and several names for ignoring the zero value.
func newFieldRules(s ruleSet) fieldRules {
	var ignore string
	if r := s.get("ignore"); r.field != nil {
		ignore = strings.Trim(spell(r.field, r.value), `"`)
	}
	if ignore == "IGNORE_ALWAYS" || s.flag("skipped") {
		return fieldRules{skipped: true}
	}
	ignoresZero := ignore != "" && ignore != "IGNORE_UNSPECIFIED"
	return fieldRules{ruleSet: s, sparesZero: ignoresZero || s.flag("ignore_empty")}
}

// inner returns the rules on a list's items, or on a map's keys or values.
func (f fieldRules) inner(container, part protoreflect.Name) fieldRules {
	if f.skipped {
		return f
	}
	return newFieldRules(f.child(container).child(part))
}

// ofType returns the rules for one type, such as a buf.validate.StringRules.
func (f fieldRules) ofType() (protoreflect.Name, ruleSet) {
	for _, r := range f.all() {
		if oneof := r.field.ContainingOneof(); oneof != nil && oneof.Name() == "type" {
			return r.field.Name(), setIn(r.value)
		}
	}
	return "", ruleSet{}
}
