package mcproc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/uribind"
)

// Resource exposes a procedure as an MCP resource. On a group it gives defaults,
// and exposes nothing.
//
// A string output is text. A [File], a reader or a []byte is a blob, or text if
// its type is. An *mcp.ReadResourceResult passes, nil is NOT_FOUND, and anything
// else is JSON.
type Resource struct {
	_ [0]func()

	Name        string
	Title       string
	Description string
	// URI is the address of a fixed resource. Set it or URITemplate.
	URI string
	// URITemplate is an RFC 6570 template, whose variables bind to the input's
	// fields by JSON name. Of the templates that match a URI, the one with the
	// most literal characters wins, then the one with the fewest + variables.
	URITemplate string
	// MIMEType defaults to what the output suggests. A File's own type wins.
	MIMEType string
	Icons    []mcp.Icon
}

func (r Resource) apply(c *config) error {
	c.ownResource = true
	override(&c.resource.Name, r.Name)
	override(&c.resource.Title, r.Title)
	override(&c.resource.Description, r.Description)
	override(&c.resource.URI, r.URI)
	override(&c.resource.URITemplate, r.URITemplate)
	override(&c.resource.MIMEType, r.MIMEType)
	overrideList(&c.resource.Icons, cloneIcons(r.Icons))
	return nil
}

// resource is an endpoint as a resource.
type resource struct {
	*Endpoint
	definition Resource
	template   *uribind.Template // nil for a fixed URI
	lists      []string          // the variables whose field is a list
}

func (r *resource) endpoint() *Endpoint {
	if r == nil {
		return nil
	}
	return r.Endpoint
}

func (l *loader) loadResource(e *Endpoint) {
	r := &resource{Endpoint: e, definition: e.resource}
	def := &r.definition
	def.Name, def.Title, def.Description = e.label(def.Name, def.Title, def.Description)
	def.MIMEType = cmp.Or(def.MIMEType, e.usualMIMEType())
	l.claim(e, "resource name", def.Name, "Resource.Name")
	if e.meta.Method != "" && !e.meta.reads() {
		l.warn(e, fmt.Sprintf("the resource has the method %s, but clients read resources freely, taking that to be harmless", e.meta.Method))
	}
	if err := r.parseAddress(); err != nil {
		l.fail(e, err)
		return
	}
	l.claim(e, "resource URI", def.URI+def.URITemplate, "Resource")
	if len(e.reflected().mistakes) == 0 {
		l.fail(e, r.matchFields()...)
	}
	if l.resources = append(l.resources, r); r.template == nil {
		l.fixed[def.URI] = r
	} else {
		l.templates[def.URITemplate], l.ranked = r, append(l.ranked, r)
	}
}

// usualMIMEType returns "" if it depends on the value.
func (e *Endpoint) usualMIMEType() string {
	switch t := e.sentType(); {
	case e.output != OutputValue || isBytes(t):
		return ""
	case t.Kind() == reflect.String, t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.String:
		return "text/plain"
	}
	return "application/json"
}

func (r *resource) parseAddress() (err error) {
	switch def := r.definition; {
	case def.Name == "":
		return errors.New("the resource has no name; set Resource.Name")
	case (def.URI == "") == (def.URITemplate == ""):
		return errors.New("a Resource needs exactly one of URI and URITemplate")
	case def.URITemplate != "":
		if r.template, err = uribind.Parse(def.URITemplate); err != nil {
			return fmt.Errorf("the URI template %q is not valid: %w", def.URITemplate, err)
		}
	default:
		asTemplate, _ := uribind.Parse(def.URI)
		if asTemplate != nil && len(asTemplate.Variables) > 0 {
			return fmt.Errorf("the URI %q has variables; set it as Resource.URITemplate", def.URI)
		}
		if parsed, err := url.Parse(def.URI); err != nil || !parsed.IsAbs() {
			return fmt.Errorf("the URI %q is not an absolute URI; write it like note://name", def.URI)
		}
	}
	return nil
}

func (r *resource) matchFields() (mistakes []error) {
	var variables []string
	if r.template != nil {
		variables = r.template.Variables
	}
	arguments := schemadoc.Parse(r.argumentsSchema())
	properties := arguments.Properties()
	for _, variable := range variables {
		property := properties.Get(variable)
		if property == nil && r.procedure.in.Kind() != reflect.Map {
			mistakes = append(mistakes, fmt.Errorf("the URI variable %q has no input field; add one with that JSON name", variable))
		}
		if schemadoc.Parse(property).Text("type") == "array" {
			r.lists = append(r.lists, variable)
		}
	}
	for _, name := range arguments.Required() {
		if !slices.Contains(variables, name) {
			mistakes = append(mistakes, fmt.Errorf("input field %q is required, but is not in the URI; add {%s}, or make it optional", name, name))
		}
	}
	return mistakes
}

func (g *registration) addResources(server *mcp.Server, resources []*resource) {
	for _, r := range resources {
		read := func(ctx context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return g.readResource(ctx, r, request)
		}
		if def := r.definition; r.template == nil {
			server.AddResource(&mcp.Resource{
				URI: def.URI, Name: def.Name, Title: def.Title, Description: def.Description,
				MIMEType: def.MIMEType, Icons: cloneIcons(def.Icons),
			}, read)
		} else {
			server.AddResourceTemplate(&mcp.ResourceTemplate{
				URITemplate: def.URITemplate, Name: def.Name, Title: def.Title, Description: def.Description,
				MIMEType: def.MIMEType, Icons: cloneIcons(def.Icons),
			}, read)
		}
	}
}
