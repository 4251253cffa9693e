package openapi

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/mcproc/mcproc/internal/args"
	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/webcall"
)

var stringSchema = json.RawMessage(`{"type":"string"}`)

// request describes a route's input: path variables, then the query or the body.
func (d *document) request(r *route) ([]parameter, *requestBody) {
	input := d.Components.embed(r.schemas.Input, webcall.Signature(r.Endpoint).Input, r.operationID()+"Input")
	if !r.takesObject {
		return singleValueRequest(r, input)
	}

	object := schemadoc.Parse(input)
	var parameters []parameter
	for _, name := range r.variables {
		schema := object.Properties().Get(name)
		if schema == nil {
			schema = stringSchema // the input is a map, which lists no keys
		}
		parameters = append(parameters, r.pathParameter(name, schema))
	}

	if r.takesQuery() {
		rest := withoutKeys(d.Components.inlineReference(object), r.variables)
		return append(parameters, r.queryParameters(rest)...), nil
	}
	return parameters, objectBody(withoutKeys(object, r.variables))
}

// singleValueRequest describes an input that is not an object. It is the whole
// body, or else the one parameter.
func singleValueRequest(r *route, input json.RawMessage) ([]parameter, *requestBody) {
	if len(r.variables) > 0 {
		return []parameter{r.pathParameter(args.WrapperKey, input)}, nil
	}
	isPointer := r.InputType().Kind() == reflect.Pointer
	isTyped := schemadoc.Parse(input).Get("type") != nil
	required := isTyped && !isPointer
	if r.takesQuery() {
		return []parameter{r.queryParameter(args.WrapperKey, input, required)}, nil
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
func (r *route) queryParameters(object schemadoc.Object) []parameter {
	var parameters []parameter
	required := object.Required()
	for _, property := range object.Properties() {
		isRequired := slices.Contains(required, property.Name)
		parameters = append(parameters, r.queryParameter(property.Name, property.Value, isRequired))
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

func (r *route) pathParameter(name string, schema json.RawMessage) parameter {
	p := newParameter(name, "path", schema, true) // OpenAPI has no optional path parameters
	if r.styleOf(name) == styleJSON {
		return p.asJSON()
	}
	return p
}

func (r *route) queryParameter(name string, schema json.RawMessage, required bool) parameter {
	p := newParameter(name, "query", schema, required)
	switch r.styleOf(name) {
	case styleObject:
		p.Style = "deepObject"
		p.Explode = true
	case styleJSON:
		return p.asJSON()
	}
	return p
}

func newParameter(name, in string, schema json.RawMessage, required bool) parameter {
	keywords := schemadoc.Parse(schema)
	// Where any value will do, the handler gets the text as it was sent.
	if keywords != nil && len(keywords.Without(annotations...)) == 0 {
		schema = keywords.With("type", schemadoc.String("string")).JSON()
	}
	return parameter{Name: name, In: in, Description: keywords.Text("description"), Required: required, Schema: schema}
}

// asJSON returns p as a parameter whose value is written in JSON.
func (p parameter) asJSON() parameter {
	p.Content = jsonContent(p.Schema)
	p.Schema = nil
	return p
}
