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
	routes, err := loadRoutes(ctx, root, opts, toDocument)
	if err != nil {
		return nil, err
	}
	if opts.SecurityScheme != nil && schemadoc.Parse(opts.SecurityScheme) == nil {
		return nil, errors.New("openapi: Options.SecurityScheme is not a JSON object")
	}
	if err := checkDocumentable(routes); err != nil {
		return nil, err
	}

	d := newDocument(opts)
	for _, r := range routes {
		if r.Visible(ctx) {
			d.add(r)
		}
	}
	slices.SortFunc(d.Tags, func(a, b tag) int { return cmp.Compare(a.Name, b.Name) })
	d.Tags = slices.Compact(d.Tags)
	return schemadoc.Indented(d)
}

const defaultTitle = "API"

// securityName is the name of Options.SecurityScheme in the document.
const securityName = "auth"

// newDocument returns a document with no operations yet.
func newDocument(opts *Options) *document {
	d := &document{
		OpenAPI: "3.1.0",
		Info: info{
			Title:       cmp.Or(opts.Title, defaultTitle),
			Version:     cmp.Or(opts.Version, "0.0.0"),
			Description: opts.Description,
		},
		Paths: map[string]pathItem{},
		Components: components{
			Schemas: map[string]json.RawMessage{errorSchemaName: json.RawMessage(errorSchema)},
		},
	}
	if opts.SecurityScheme != nil {
		d.Components.SecuritySchemes = map[string]json.RawMessage{securityName: opts.SecurityScheme}
	}
	for _, url := range opts.Servers {
		d.Servers = append(d.Servers, server{URL: url})
	}
	return d
}

// add describes r as an operation.
func (d *document) add(r *route) {
	meta := r.Meta()
	op := &operationObject{
		OperationID: r.operationID(),
		Summary:     meta.Summary,
		Description: meta.Description,
		Tags:        meta.Tags,
		Deprecated:  meta.Deprecated,
		Responses:   d.responses(r),
	}
	op.Parameters, op.RequestBody = d.request(r)
	if scopes := r.Scopes(); len(scopes) > 0 && d.Components.SecuritySchemes != nil {
		op.Security = []map[string][]string{{securityName: scopes}}
	}
	for _, name := range meta.Tags {
		d.Tags = append(d.Tags, tag{Name: name})
	}

	path := r.documentedPath()
	if d.Paths[path] == nil {
		d.Paths[path] = pathItem{}
	}
	d.Paths[path].set(r.method, op)
}

func (r *route) operationID() string {
	return cmp.Or(r.Meta().OperationID, strings.Join(r.Path(), "_"), "root")
}

// documentedPath writes {rest...} as {rest}: OpenAPI has no variable that spans
// segments.
func (r *route) documentedPath() string { return strings.ReplaceAll(r.path, "...}", "}") }

var anyVariable = regexp.MustCompile(`\{[^}]*\}`)

// checkDocumentable finds what ServeMux can serve but OpenAPI cannot say. There,
// operation IDs are unique, and paths must differ in more than their variables'
// names.
func checkDocumentable(routes []*route) error {
	var mistakes []error
	byID := map[string]*route{}
	byForm := map[string]*route{} // a form is a path with no names: /planets/{}
	byMethodAndForm := map[string]*route{}
	for _, r := range routes {
		id := r.operationID()
		if other := byID[id]; other != nil {
			fault := fmt.Errorf("the operation ID %q is also used by %v; set another in Meta.OperationID", id, other)
			mistakes = append(mistakes, r.mistake(fault))
		}
		byID[id] = r

		form := anyVariable.ReplaceAllString(r.documentedPath(), "{}")
		other := cmp.Or(byMethodAndForm[r.method+form], byForm[form])
		if other != nil && !canSharePathItem(r, other) {
			fault := fmt.Errorf("OpenAPI cannot tell the path %s from %s of %v; "+
				"give their variables the same names, or change a path", r.path, other.path, other)
			mistakes = append(mistakes, r.mistake(fault))
		}
		byForm[form] = r
		byMethodAndForm[r.method+form] = r
	}
	return errors.Join(mistakes...)
}

func canSharePathItem(a, b *route) bool {
	return a.documentedPath() == b.documentedPath() && a.method != b.method
}
