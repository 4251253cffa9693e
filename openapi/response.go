package openapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/schemadoc"
)

type response struct {
	Description string               `json:"description"`
	Content     map[string]mediaType `json:"content,omitempty"`
}

const (
	errorSchemaName = "Error"
	errorSchema     = `{"type":"object","properties":{
		"defined":{"type":"boolean","description":"Whether the operation declares this code with this type of data."},
		"code":{"type":"string"},"message":{"type":"string"},"data":{}},"required":["defined","code","message"]}`
	errorReference = `{"$ref":"` + componentsPrefix + errorSchemaName + `"}`
)

func (d *document) responses(r *route) map[string]response {
	responses := d.failures(r)
	success, empty := strconv.Itoa(cmp.Or(r.status, http.StatusOK)), strconv.Itoa(cmp.Or(r.status, http.StatusNoContent))
	if kind := r.OutputType().Kind(); kind == reflect.Pointer || kind == reflect.Interface || r.OutputKind() == mcproc.OutputNone && r.EventType() == nil {
		responses[empty] = response{Description: "No content"}
	}
	var schema json.RawMessage
	if r.schemas.Output != nil {
		schema = d.embed(r.schemas.Output, r.operationID()+"Output")
	}
	binary := mediaType{json.RawMessage(`{"type":"string","format":"binary"}`)}
	switch {
	case r.status == http.StatusNoContent:
		responses[empty] = response{Description: "No content"}
	case r.EventType() != nil:
		responses[success] = d.stream(r, schema)
	case r.OutputKind() == mcproc.OutputNone:
	case r.OutputKind() == mcproc.OutputFile:
		responses[success] = response{"A file", map[string]mediaType{"*/*": binary}}
	case r.OutputKind() == mcproc.OutputAny && schema == nil:
		responses[success] = response{"Any JSON, or a file", map[string]mediaType{"application/json": {json.RawMessage("{}")}, "*/*": binary}}
	default:
		responses[success] = response{"Success" + base64Note(schema), jsonContent(schema)}
	}
	return responses
}

func base64Note(schema json.RawMessage) string {
	if strings.Contains(string(schema), `"contentEncoding":"base64"`) {
		return ". Files and bytes inside the value travel as base64."
	}
	return ""
}

// stream describes events in words: OpenAPI 3.1 has no schema for one item of a body.
func (d *document) stream(r *route, event json.RawMessage) response {
	data := "JSON"
	switch {
	case event != nil:
		name := d.reserve(r.operationID() + "Event")
		d.Components.Schemas[name], data = event, "JSON that fits the schema `"+name+"`"
	case r.OutputKind() == mcproc.OutputFile:
		data = "a file, as a JSON string in base64"
	}
	return response{
		Description: fmt.Sprintf("Server-sent events. The data of each `message` is %s. The last event is `done`, or `error` with an `%s`%s",
			data, errorSchemaName, cmp.Or(base64Note(event), ".")),
		Content: map[string]mediaType{"text/event-stream": {json.RawMessage(`{"type":"string"}`)}},
	}
}

// failures lists the declared errors by status. An undeclared error may share one.
func (d *document) failures(r *route) map[string]response {
	general := jsonContent(json.RawMessage(errorReference))
	responses := map[string]response{
		"400":     {"Bad input. `data.issues` says what to change.", general},
		"default": {"Any other error", general},
	}
	messages, schemas := map[int][]string{}, map[int][]json.RawMessage{}
	for _, spec := range r.Errors() {
		properties := fmt.Sprintf(`"defined":{"const":true},"code":{"const":%s},"message":{"type":"string"}`, schemadoc.String(string(spec.Code)))
		if spec.DataSchema != nil {
			properties += `,"data":` + string(d.embed(spec.DataSchema, r.operationID()+"_"+string(spec.Code)))
		}
		messages[spec.Status] = append(messages[spec.Status], spec.Message)
		schemas[spec.Status] = append(schemas[spec.Status], fmt.Appendf(nil,
			`{"title":%s,"type":"object","properties":{%s},"required":["defined","code","message"]}`, schemadoc.String(string(spec.Code)), properties))
	}
	for status, declared := range schemas {
		either := schemadoc.Object{}.With("anyOf", schemadoc.List(append(declared, json.RawMessage(errorReference))...))
		responses[strconv.Itoa(status)] = response{strings.Join(messages[status], "; "), jsonContent(either.JSON())}
	}
	return responses
}
