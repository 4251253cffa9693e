package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/mcproc/mcproc/internal/schemadoc"
)

// Form narrows an input schema to the subset that the protocol allows in a
// question to the user: a flat object of scalars and multiple choices.
func Form(input json.RawMessage) (json.RawMessage, error) {
	root := schemadoc.Parse(input)
	if root.Text("type") != "object" {
		return nil, errors.New("the answer must be a struct")
	}
	properties := root.Properties()
	for i, member := range properties {
		property := schemadoc.Parse(member.Value)
		items := schemadoc.Parse(property.Get("items"))
		isChoices := items.Text("type") == "string" && items.Get("enum") != nil || items.Get("anyOf") != nil
		if !isChoices && !slices.Contains([]string{"string", "integer", "number", "boolean"}, property.Text("type")) {
			return nil, fmt.Errorf("field %q: a form holds only strings, numbers, booleans and lists of enum members", member.Name)
		}
		if !slices.Contains([]string{"email", "uri", "date", "date-time"}, property.Text("format")) {
			property = property.Without("format")
		}
		properties[i].Value = property.JSON()
	}
	return root.With("properties", properties.JSON()).Without("additionalProperties").JSON(), nil
}
