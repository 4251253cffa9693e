package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/mcproc/mcproc/internal/schemadoc"
)

// richForms is the first revision whose forms have multiple choices, titled
// choices, and defaults for more than booleans.
const richForms = "2025-11-25"

var errNotInForm = errors.New("a form holds only strings, numbers, booleans and lists of enum members")

// Form narrows an input schema to the subset that a revision of the protocol allows
// in a question to the user: a flat object of scalars and choices. Other keywords
// are worded in descriptions. The error says what the revision cannot show.
func Form(input json.RawMessage, revision string) (json.RawMessage, error) {
	root := schemadoc.Parse(input)
	if root.Text("type") != "object" {
		return nil, errors.New("the answer must be a struct")
	}
	properties := root.Properties()
	for i, member := range properties {
		field, err := formField(schemadoc.Parse(member.Value), revision)
		if err != nil {
			return nil, fmt.Errorf("field %q: %w", member.Name, err)
		}
		properties[i].Value = field.JSON()
	}
	return root.With("properties", properties.JSON()).Only("type", "properties", "required").JSON(), nil
}

func formField(property schemadoc.Object, revision string) (schemadoc.Object, error) {
	isRich := revision >= richForms
	field := singleTyped(property)
	var allowed []string
	switch field.Text("type") {
	case "boolean":
		allowed = []string{"default"}
	case "integer", "number":
		field = withInclusiveBounds(field)
		allowed = []string{"minimum", "maximum"}
	case "string":
		field, allowed = textField(field, isRich)
	case "array":
		items, ok := multipleChoice(schemadoc.Parse(field.Get("items")))
		if !ok {
			return nil, errNotInForm
		}
		if !isRich {
			return nil, fmt.Errorf("a form of revision %s cannot show a list; that takes %s or later", revision, richForms)
		}
		field = field.With("items", items.JSON())
		allowed = []string{"items", "minItems", "maxItems"}
	default:
		return nil, errNotInForm
	}
	allowed = append(allowed, "type", "title", "description")
	if isRich {
		allowed = append(allowed, "default")
	}
	return wordAllBut(field, allowed), nil
}

// singleTyped narrows a union, such as that of a type and null, to its first
// alternative. A user who gives that gives a valid answer.
func singleTyped(property schemadoc.Object) schemadoc.Object {
	for _, name := range schemadoc.Items(property.Get("type")) {
		if string(name) != `"null"` {
			return property.With("type", name)
		}
	}
	if choicesOf(property) != nil {
		return property.With("type", schemadoc.String("string"))
	}
	if property.Get("type") != nil {
		return property
	}
	for _, alternative := range alternativesOf(property) {
		branch := singleTyped(schemadoc.Parse(alternative))
		if branch.Text("type") == "null" {
			continue
		}
		for _, m := range property.Without("anyOf", "oneOf") {
			branch = branch.With(m.Name, m.Value)
		}
		return branch
	}
	return property
}

func alternativesOf(s schemadoc.Object) []json.RawMessage {
	return slices.Concat(schemadoc.Items(s.Get("anyOf")), schemadoc.Items(s.Get("oneOf")))
}

// textField returns a string's schema, and the keywords that it may keep.
func textField(field schemadoc.Object, isRich bool) (_ schemadoc.Object, allowed []string) {
	options := choicesOf(field)
	if options == nil {
		allowed = []string{"minLength", "maxLength"}
		if slices.Contains([]string{"email", "uri", "date", "date-time"}, field.Text("format")) {
			allowed = append(allowed, "format")
		}
		return field, allowed
	}

	field = field.Without("const", "anyOf", "oneOf")
	switch {
	case !options.areTitled():
		return field.With("enum", options.values()), []string{"enum", "enumNames"}
	case isRich:
		return field.With("oneOf", options.titled()), []string{"oneOf"}
	}
	return field.With("enum", options.values()).With("enumNames", options.titles()), []string{"enum", "enumNames"}
}

// multipleChoice returns the items of a list as a form has them.
func multipleChoice(items schemadoc.Object) (_ schemadoc.Object, ok bool) {
	options := choicesOf(items)
	if options.areTitled() {
		return schemadoc.Object{{Name: "anyOf", Value: options.titled()}}, options != nil
	}
	return schemadoc.Object{{Name: "type", Value: schemadoc.String("string")}, {Name: "enum", Value: options.values()}}, true
}

// choices are the strings that a user picks from, each as a "const" and perhaps a "title".
type choices []schemadoc.Object

// choicesOf returns nil unless s lists the strings that it takes.
func choicesOf(s schemadoc.Object) choices {
	var all choices
	for _, value := range schemadoc.Items(s.Get("enum")) {
		all = append(all, schemadoc.Object{{Name: "const", Value: value}})
	}
	if all == nil && s.Get("const") != nil {
		all = choices{s.Only("const")}
	}
	if all == nil {
		for _, alternative := range alternativesOf(s) {
			all = append(all, schemadoc.Parse(alternative).Only("const", "title"))
		}
	}
	for _, choice := range all {
		if value := choice.Get("const"); value == nil || value[0] != '"' {
			return nil
		}
	}
	return all
}

func (c choices) areTitled() bool {
	return !slices.ContainsFunc(c, func(choice schemadoc.Object) bool { return choice.Text("title") == "" })
}

func (c choices) values() json.RawMessage {
	return c.list(func(choice schemadoc.Object) json.RawMessage { return choice.Get("const") })
}

func (c choices) titles() json.RawMessage {
	return c.list(func(choice schemadoc.Object) json.RawMessage { return choice.Get("title") })
}

func (c choices) titled() json.RawMessage { return c.list(schemadoc.Object.JSON) }

func (c choices) list(item func(choice schemadoc.Object) json.RawMessage) json.RawMessage {
	var items []json.RawMessage
	for _, choice := range c {
		items = append(items, item(choice))
	}
	return schemadoc.List(items...)
}
