package openapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/schemadoc"
)

// Document returns the OpenAPI 3.1 document of the tree under root, as indented
// JSON in a stable order. opts may be nil. Contracts need no handlers.
//
// It leaves out what [mcproc.Visible] hides from the caller in ctx.
func Document(ctx context.Context, root mcproc.Node, opts *Options) ([]byte, error) {
	opts = cmp.Or(opts, &Options{})
	routes, err := loadRoutes(ctx, root, opts, false)
	if err != nil {
		return nil, err
	}
	if opts.SecurityScheme != nil && schemadoc.Parse(opts.SecurityScheme) == nil {
		return nil, errors.New("openapi: Options.SecurityScheme is not a JSON object")
	}
	if err := checkDocumentable(routes); err != nil {
		return nil, err
	}
	d := &document{
		OpenAPI: "3.1.0",
		Info:    info{cmp.Or(opts.Title, "API"), cmp.Or(opts.Version, "0.0.0"), opts.Description},
		Paths:   map[string]map[string]any{},
	}
	d.Components.Schemas = map[string]json.RawMessage{errorSchemaName: json.RawMessage(errorSchema)}
	if opts.SecurityScheme != nil {
		d.Components.SecuritySchemes = map[string]json.RawMessage{securityName: opts.SecurityScheme}
	}
	for _, url := range opts.Servers {
		d.Servers = append(d.Servers, server{url})
	}
	for _, r := range routes {
		if r.Visible(ctx) {
			d.add(r)
		}
	}
	slices.SortFunc(d.Tags, func(a, b tag) int { return cmp.Compare(a.Name, b.Name) })
	d.Tags = slices.Compact(d.Tags)

	return schemadoc.Indented(d)
}

const securityName = "auth"

type (
	document struct {
		OpenAPI string   `json:"openapi"`
		Info    info     `json:"info"`
		Servers []server `json:"servers,omitempty"`
		Tags    []tag    `json:"tags,omitempty"`
		// A path item holds operations, or under one extension a map of them.
		Paths      map[string]map[string]any `json:"paths"`
		Components struct {
			Schemas         map[string]json.RawMessage `json:"schemas"`
			SecuritySchemes map[string]json.RawMessage `json:"securitySchemes,omitempty"`
		} `json:"components"`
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
	mediaType struct {
		Schema json.RawMessage `json:"schema,omitempty"`
	}
)

func (r *route) operationID() string {
	return cmp.Or(r.Meta().OperationID, strings.Join(r.Path(), "_"), "root")
}

func (r *route) documentedPath() string { return strings.ReplaceAll(r.path, "...}", "}") }

var anyVariable = regexp.MustCompile(`\{[^}]*\}`)

// checkDocumentable finds what ServeMux can serve but OpenAPI cannot say.
func checkDocumentable(routes []*route) error {
	var mistakes []error
	byID, byForm, byRoute := map[string]*route{}, map[string]*route{}, map[string]*route{}
	for _, r := range routes {
		id, path := r.operationID(), r.documentedPath()
		form := anyVariable.ReplaceAllString(path, "{}")
		if other := byID[id]; other != nil {
			mistakes = append(mistakes, fmt.Errorf("openapi: %v: the operation ID %q is also used by %v; set another in Meta.OperationID", r, id, other))
		}
		if other := cmp.Or(byRoute[r.method+form], byForm[form]); other != nil && (other.documentedPath() != path || other.method == r.method) {
			mistakes = append(mistakes, fmt.Errorf("openapi: %v: OpenAPI cannot tell the path %s from %s of %v; "+
				"give their variables the same names, or change a path", r, r.path, other.path, other))
		}
		byID[id], byForm[form], byRoute[r.method+form] = r, r, r
	}
	return errors.Join(mistakes...)
}

func (d *document) add(r *route) {
	meta := r.Meta()
	op := &operationObject{
		OperationID: r.operationID(), Summary: meta.Summary, Description: meta.Description,
		Tags: meta.Tags, Deprecated: meta.Deprecated, Responses: d.responses(r),
	}
	op.Parameters, op.RequestBody = d.request(r)
	if scopes := r.Scopes(); len(scopes) > 0 && d.Components.SecuritySchemes != nil {
		op.Security = []map[string][]string{{securityName: scopes}}
	}
	for _, name := range meta.Tags {
		d.Tags = append(d.Tags, tag{name})
	}
	item := d.Paths[r.documentedPath()]
	if item == nil {
		item = map[string]any{}
		d.Paths[r.documentedPath()] = item
	}
	switch method := strings.ToLower(r.method); method {
	case "get", "put", "post", "delete", "options", "head", "patch", "trace":
		item[method] = op
	default:
		const extension = "x-oai-additionalOperations" // OpenAPI 3.1 has no field for QUERY
		if item[extension] == nil {
			item[extension] = map[string]*operationObject{}
		}
		item[extension].(map[string]*operationObject)[r.method] = op
	}
}

const componentsPrefix = "#/components/schemas/"

var unsafeInComponent = regexp.MustCompile(`[^A-Za-z0-9._-]`)

// embed makes a schema fit to stand inside the document. Its references point at
// its own root, so what they reach moves to the components.
func (d *document) embed(schema json.RawMessage, name string) json.RawMessage {
	root := schemadoc.Parse(schema).Without("$schema", "$id")
	moved := map[string]string{} // from the start of a reference to a component
	bodies := map[string]json.RawMessage{}
	for _, keyword := range []string{"$defs", "definitions"} {
		for _, def := range schemadoc.Parse(root.Get(keyword)) {
			component := d.reserve(name + "_" + def.Name)
			moved["#/"+keyword+"/"+def.Name], bodies[component] = component, def.Value
		}
	}
	self := ""
	rewrite := func(ref string) string {
		if parts := strings.SplitN(ref, "/", 4); len(parts) >= 3 && moved[strings.Join(parts[:3], "/")] != "" {
			return componentsPrefix + strings.Join(append([]string{moved[strings.Join(parts[:3], "/")]}, parts[3:]...), "/")
		}
		if self == "" {
			self = d.reserve(name)
		}
		return componentsPrefix + self + ref[1:]
	}
	for component, body := range bodies {
		d.Components.Schemas[component] = schemadoc.RewriteRefs(body, rewrite)
	}
	embedded := schemadoc.RewriteRefs(root.Without("$defs", "definitions").JSON(), rewrite)
	if self != "" {
		d.Components.Schemas[self] = embedded
	}
	return embedded
}

// reserve returns an unused name among the components.
func (d *document) reserve(wanted string) string {
	name := unsafeInComponent.ReplaceAllString(wanted, "_")
	for d.Components.Schemas[name] != nil {
		name += "_"
	}
	d.Components.Schemas[name] = json.RawMessage("{}")
	return name
}

func jsonContent(schema json.RawMessage) map[string]mediaType {
	return map[string]mediaType{"application/json": {schema}}
}
