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
	"github.com/mcproc/mcproc/internal/httpio"
	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/shape"
	"github.com/mcproc/mcproc/internal/webcall"
)

const (
	errorSchemaName = "Error"
	errorSchema     = `{
		"type": "object",
		"properties": {
			"defined": {
				"type": "boolean",
				"description": "Whether the operation declares this code with this type of data."
			},
			"code": {"type": "string"},
			"message": {"type": "string"},
			"data": {}
		},
		"required": ` + errorKeys + `
	}`
	errorKeys      = `["defined","code","message"]` // those that every error has
	errorReference = `{"$ref":"` + componentsPrefix + errorSchemaName + `"}`
)

// responses describes all that a route can answer, by status.
func (d *document) responses(r *route) map[string]response {
	responses := d.failures(r)
	var output json.RawMessage
	if r.schemas.Output != nil {
		output = d.Components.embed(r.schemas.Output, webcall.Signature(r.Endpoint).Output, r.operationID()+"Output")
	}
	if r.neverHasBody() || r.outputCanBeNull() {
		responses[strconv.Itoa(r.emptyStatus())] = response{Description: "No content"}
	}
	if !r.neverHasBody() {
		// Under Meta.SuccessStatus both have one status, and this one stands for it.
		responses[strconv.Itoa(r.successStatus())] = d.success(r, output)
	}
	return responses
}

func (r *route) neverHasBody() bool {
	if r.status == http.StatusNoContent {
		return true
	}
	return r.OutputKind() == mcproc.OutputNone && !r.streams()
}

// outputCanBeNull reports whether a call can give nil, or a value whose JSON is null.
func (r *route) outputCanBeNull() bool {
	if kind := r.OutputType().Kind(); kind == reflect.Pointer || kind == reflect.Interface {
		return true
	}
	if r.streams() || r.OutputKind() != mcproc.OutputValue {
		return false
	}
	sent := webcall.Signature(r.Endpoint).Output
	for sent.Kind == shape.Converted {
		sent = sent.Elem
	}
	return sent.Kind == shape.Pointer || sent.Kind == shape.Any || sent.Kind == shape.Opaque
}

// success describes the response that has a body. output is nil if it has no schema.
func (d *document) success(r *route, output json.RawMessage) response {
	file := mediaType{Schema: json.RawMessage(`{"type":"string","format":"binary"}`)}
	switch {
	case r.streams():
		return d.stream(r, output)
	case r.OutputKind() == mcproc.OutputFile:
		return response{Description: "A file", Content: content{"*/*": file}}
	case r.OutputKind() == mcproc.OutputAny && output == nil:
		either := jsonContent(json.RawMessage("{}"))
		either["*/*"] = file
		return response{Description: "Any JSON, or a file", Content: either}
	default:
		return response{Description: "Success" + base64Note(output), Content: jsonContent(output)}
	}
}

// base64Note returns the end of a description, or "" if schema holds no bytes.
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
		name := d.Components.reserve(r.operationID() + "Event")
		d.Components.Schemas[name] = event
		data = "JSON that fits the schema `" + name + "`"
	case r.OutputKind() == mcproc.OutputFile:
		data = "a file, as a JSON string in base64"
	}
	description := "Server-sent events. The data of each `message` is " + data + ". " +
		"The last event is `done`, or `error` with an `" + errorSchemaName + "`" + cmp.Or(base64Note(event), ".")
	return response{Description: description, Content: content{httpio.EventStream: {Schema: stringSchema}}}
}

// failures describes the errors, by status.
func (d *document) failures(r *route) map[string]response {
	anyError := json.RawMessage(errorReference)
	responses := map[string]response{
		"400":     {Description: "Bad input. `data.issues` says what to change.", Content: jsonContent(anyError)},
		"default": {Description: "Any other error", Content: jsonContent(anyError)},
	}

	messages := map[int][]string{}
	schemas := map[int][]json.RawMessage{}
	for _, spec := range r.Errors() {
		messages[spec.Status] = append(messages[spec.Status], spec.Message)
		schemas[spec.Status] = append(schemas[spec.Status], d.declaredError(r, spec))
	}
	for status, declared := range schemas {
		// An undeclared error may have the same status.
		choices := append(declared, anyError)
		either := schemadoc.Object{}.With("anyOf", schemadoc.List(choices...))
		responses[strconv.Itoa(status)] = response{
			Description: strings.Join(messages[status], "; "),
			Content:     jsonContent(either.JSON()),
		}
	}
	return responses
}

// declaredError returns the schema of one error that r declares.
func (d *document) declaredError(r *route, spec mcproc.ErrorSpec) json.RawMessage {
	code := schemadoc.String(string(spec.Code))
	properties := fmt.Sprintf(`"defined":{"const":true},"code":{"const":%s},"message":{"type":"string"}`, code)
	if spec.DataSchema != nil {
		dataShape := webcall.Signature(r.Endpoint).Output.Of(spec.DataType)
		data := d.Components.embed(spec.DataSchema, dataShape, r.operationID()+"_"+string(spec.Code))
		properties += `,"data":` + string(data)
	}
	return fmt.Appendf(nil, `{"title":%s,"type":"object","properties":{%s},"required":%s}`, code, properties, errorKeys)
}
