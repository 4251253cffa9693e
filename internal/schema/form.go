package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/mcproc/mcproc/internal/schemadoc"
)

// What the protocol allows in a form.
var (
	formTypes   = []string{"string", "integer", "number", "boolean"}
	formFormats = []string{"email", "uri", "date", "date-time"}
)

// Form narrows an input schema to the subset that the protocol allows in a
// question to the user: a flat object of scalars and multiple choices.
func Form(input json.RawMessage, revision string) (json.RawMessage, error) {
	root := schemadoc.Parse(input)
	if root.Text("type") != "object" {
		return nil, errors.New("the answer must be a struct")
	}
	properties := root.Properties()
	for i, member := range properties {
		property := schemadoc.Parse(member.Value)
		if !slices.Contains(formTypes, property.Text("type")) && !isMultipleChoice(property) {
			return nil, fmt.Errorf("field %q: a form holds only strings, numbers, booleans and lists of enum members",
				member.Name)
		}
		if !slices.Contains(formFormats, property.Text("format")) {
			property = property.Without("format")
		}
		properties[i].Value = property.JSON()
	}
	return root.With("properties", properties.JSON()).Without("additionalProperties").JSON(), nil
}

// isMultipleChoice reports whether property is a list of enum members, bare or
// with titles.
func isMultipleChoice(property schemadoc.Object) bool {
	items := schemadoc.Parse(property.Get("items"))
	bare := items.Text("type") == "string" && items.Get("enum") != nil
	titled := items.Get("anyOf") != nil
	return bare || titled
}
