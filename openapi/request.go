package openapi

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/mcproc/mcproc/internal/args"
	"github.com/mcproc/mcproc/internal/schemadoc"
)

var stringSchema = json.RawMessage(`{"type":"string"}`)

// request describes a route's input: path variables, then the query or the body.
func (d *document) request(r *route) ([]parameter, *requestBody) {
	input := d.Components.embed(r.schemas.Input, r.operationID()+"Input")
	if !schemadoc.IsObject(input) {
		return singleValueRequest(r, input)
	}

	object := schemadoc.Parse(input)
	var parameters []parameter
	for _, name := range r.variables {
		schema := object.Properties().Get(name)
		if schema == nil {
			schema = stringSchema // the input is a map, which lists no keys
		}
		parameters = append(parameters, pathParameter(name, schema))
	}

	rest := withoutKeys(object, r.variables)
	if r.takesQuery() {
		return append(parameters, queryParameters(rest)...), nil
	}
	return parameters, objectBody(rest)
}

// singleValueRequest describes an input that is not an object. It is the whole
// body, or else the one parameter.
func singleValueRequest(r *route, input json.RawMessage) ([]parameter, *requestBody) {
	if len(r.variables) > 0 {
		return []parameter{pathParameter(args.WrapperKey, input)}, nil
	}
	isPointer := r.InputType().Kind() == reflect.Pointer
	isTyped := schemadoc.Parse(input).Get("type") != nil
	required := isTyped && !isPointer
	if r.takesQuery() {
		return []parameter{queryParameter(args.WrapperKey, input, required)}, nil
	}
	return nil, &requestBody{Required: required, Content: jsonContent(input)}
}

// withoutKeys returns the schema of an object, less the keys that the path gives.
func withoutKeys(object schemadoc.Object, keys []string) schemadoc.Object {
	properties := object.Properties().Without(keys...)
	required := slices.DeleteFunc(object.Required(), func(name string) bool { return slices.Contains(keys, name) })

	rest := object.With("properties", properties.JSON()).Without("required")
	if len(required) == 0 {
		return rest
	}
	names, _ := json.Marshal(required) // strings always encode
	return rest.With("required", names)
}

// objectBody returns nil if the object can hold nothing.
func objectBody(object schemadoc.Object) *requestBody {
	isClosed := string(object.Get("additionalProperties")) == "false"
	if isClosed && len(object.Properties()) == 0 {
		return nil
	}
	return &requestBody{Required: len(object.Required()) > 0, Content: jsonContent(object.JSON())}
}

// queryParameters gives each key of an object a parameter.
func queryParameters(object schemadoc.Object) []parameter {
	var parameters []parameter
	required := object.Required()
	for _, property := range object.Properties() {
		isRequired := slices.Contains(required, property.Name)
		parameters = append(parameters, queryParameter(property.Name, property.Value, isRequired))
	}

	others := object.Get("additionalProperties")
	if schemadoc.Parse(others) == nil {
		return parameters
	}
	// OpenAPI says "any other key" with an exploded object, whose own name is never sent.
	freeForm := schemadoc.Object{}.With("type", schemadoc.String("object")).With("additionalProperties", others)
	return append(parameters, parameter{
		Name:    args.WrapperKey,
		In:      "query",
		Style:   "form",
		Explode: true,
		Schema:  freeForm.JSON(),
	})
}

func pathParameter(name string, schema json.RawMessage) parameter {
	return newParameter(name, "path", schema, true) // OpenAPI has no optional path parameters
}

func queryParameter(name string, schema json.RawMessage, required bool) parameter {
	p := newParameter(name, "query", schema, required)
	if schemadoc.Parse(schema).Text("type") == "object" {
		p.Style = "deepObject" // near[x]=1
		p.Explode = true
	}
	return p
}

func newParameter(name, in string, schema json.RawMessage, required bool) parameter {
	description := schemadoc.Parse(schema).Text("description")
	return parameter{Name: name, In: in, Description: description, Required: required, Schema: schema}
}
