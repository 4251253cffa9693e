package openapi

import (
	"encoding/json"
	"strings"
)

// The objects of OpenAPI 3.1, with the fields that Document fills in.
type (
	document struct {
		OpenAPI    string              `json:"openapi"`
		Info       info                `json:"info"`
		Servers    []server            `json:"servers,omitempty"`
		Tags       []tag               `json:"tags,omitempty"`
		Paths      map[string]pathItem `json:"paths"`
		Components components          `json:"components"`
	}
	info struct {
		Title       string `json:"title"`
		Version     string `json:"version"`
		Description string `json:"description,omitempty"`
	}
	server struct {
		URL string `json:"url"`
	}
	tag struct {
		Name string `json:"name"`
	}
	components struct {
		Schemas         map[string]json.RawMessage `json:"schemas"`
		SecuritySchemes map[string]json.RawMessage `json:"securitySchemes,omitempty"`
	}
	operationObject struct {
		OperationID string                `json:"operationId"`
		Summary     string                `json:"summary,omitempty"`
		Description string                `json:"description,omitempty"`
		Tags        []string              `json:"tags,omitempty"`
		Deprecated  bool                  `json:"deprecated,omitempty"`
		Security    []map[string][]string `json:"security,omitempty"`
		Parameters  []parameter           `json:"parameters,omitempty"`
		RequestBody *requestBody          `json:"requestBody,omitempty"`
		Responses   map[string]response   `json:"responses"`
	}
	parameter struct {
		Name        string          `json:"name"`
		In          string          `json:"in"`
		Description string          `json:"description,omitempty"`
		Required    bool            `json:"required,omitempty"`
		Style       string          `json:"style,omitempty"`
		Explode     bool            `json:"explode,omitempty"`
		Schema      json.RawMessage `json:"schema,omitempty"`
		Content     content         `json:"content,omitempty"` // in place of Schema
	}
	requestBody struct {
		Required bool    `json:"required,omitempty"`
		Content  content `json:"content"`
	}
	response struct {
		Description string  `json:"description"`
		Content     content `json:"content,omitempty"`
	}
	mediaType struct {
		Schema json.RawMessage `json:"schema,omitempty"`
	}
)

// content describes a body, for each content type that it may have.
type content map[string]mediaType

func jsonContent(schema json.RawMessage) content {
	return content{"application/json": {Schema: schema}}
}

// pathItem holds the operations at one path, by method. Under the key
// additionalOperations it holds a map of them.
type pathItem map[string]any

// additionalOperations is the extension for methods, such as QUERY, for which
// OpenAPI 3.1 has no field.
const additionalOperations = "x-oai-additionalOperations"

func (item pathItem) set(method string, op *operationObject) {
	switch field := strings.ToLower(method); field {
	case "get", "put", "post", "delete", "options", "head", "patch", "trace":
		item[field] = op
	default:
		additional, exists := item[additionalOperations].(map[string]*operationObject)
		if !exists {
			additional = map[string]*operationObject{}
			item[additionalOperations] = additional
		}
		additional[method] = op
	}
}
