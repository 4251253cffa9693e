package openapi

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/mcproc/mcproc/internal/schemadoc"
)

type (
	parameter struct {
		Name        string          `json:"name"`
		In          string          `json:"in"`
		Description string          `json:"description,omitempty"`
		Required    bool            `json:"required,omitempty"`
		Style       string          `json:"style,omitempty"`
		Explode     bool            `json:"explode,omitempty"`
		Schema      json.RawMessage `json:"schema"`
	}
	requestBody struct {
		Required bool                 `json:"required,omitempty"`
		Content  map[string]mediaType `json:"content"`
	}
)

// request describes a route's input: path variables, then the query or the body.
func (d *document) request(r *route) (parameters []parameter, body *requestBody) {
	input := d.embed(r.schemas.Input, r.operationID()+"Input")
	if !schemadoc.IsObject(input) {
		required := r.InputType().Kind() != reflect.Pointer && schemadoc.Parse(input).Get("type") != nil
		switch {
		case len(r.variables) > 0:
			return []parameter{newParameter(inputKey, "path", input, true)}, nil
		case r.takesQuery():
			return []parameter{newParameter(inputKey, "query", input, required)}, nil
		}
		return nil, &requestBody{Required: required, Content: jsonContent(input)}
	}

	object := schemadoc.Parse(input)
	properties, others := object.Properties(), object.Get("additionalProperties")
	hasOthers := schemadoc.Parse(others) != nil
	for _, name := range r.variables {
		schema := properties.Get(name)
		if schema == nil {
			schema = json.RawMessage(`{"type":"string"}`)
		}
		parameters = append(parameters, newParameter(name, "path", schema, true))
	}
	properties = properties.Without(r.variables...)
	required := slices.DeleteFunc(object.Required(), func(name string) bool { return slices.Contains(r.variables, name) })
	if r.takesQuery() {
		for _, p := range properties {
			parameters = append(parameters, newParameter(p.Name, "query", p.Value, slices.Contains(required, p.Name)))
		}
		if hasOthers {
			free := schemadoc.Object{}.With("type", schemadoc.String("object")).With("additionalProperties", others)
			parameters = append(parameters, parameter{Name: inputKey, In: "query", Style: "form", Explode: true, Schema: free.JSON()})
		}
		return parameters, nil
	}
	if len(properties) == 0 && string(others) == "false" {
		return parameters, nil
	}
	object = object.With("properties", properties.JSON()).Without("required")
	if len(required) > 0 {
		names, _ := json.Marshal(required) // strings always encode
		object = object.With("required", names)
	}
	return parameters, &requestBody{Required: len(required) > 0, Content: jsonContent(object.JSON())}
}

func newParameter(name, in string, schema json.RawMessage, required bool) parameter {
	node := schemadoc.Parse(schema)
	p := parameter{Name: name, In: in, Description: node.Text("description"), Required: required, Schema: schema}
	if in == "query" && node.Text("type") == "object" {
		p.Style, p.Explode = "deepObject", true
	}
	return p
}
