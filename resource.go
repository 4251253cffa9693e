package mcproc

import (
	"cmp"
	"context"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"reflect"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/jsontree"
	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/shape"
	"github.com/mcproc/mcproc/internal/uribind"
	"github.com/mcproc/mcproc/internal/warning"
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
	// WireMeta is the _meta of the resource in lists, and of its contents. It merges key
	// by key, and so does its key "ui".
	WireMeta mcp.Meta
}

func (r Resource) apply(c *config) error {
	c.own.resource = true
	override(&c.resource.Name, r.Name)
	override(&c.resource.Title, r.Title)
	override(&c.resource.Description, r.Description)
	override(&c.resource.URI, r.URI)
	override(&c.resource.URITemplate, r.URITemplate)
	override(&c.resource.MIMEType, r.MIMEType)
	overrideList(&c.resource.Icons, cloneIcons(r.Icons))
	c.resource.WireMeta = mergeMeta(c.resource.WireMeta, r.WireMeta)
	return nil
}

// resource is an endpoint as a resource.
type resource struct {
	*Endpoint
	definition Resource
	template   *uribind.Template       // nil for a fixed URI
	kinds      map[string]uribind.Kind // of the template's variables

	statedMIMEType string // by an option; empty if the output is to decide
}

// setMeta keeps a _meta in a form of which each server can get its own copy.
func (r *resource) setMeta(meta mcp.Meta) (err error) {
	r.definition.WireMeta, err = jsontree.Of(meta)
	if err != nil {
		return fmt.Errorf("the WireMeta of the resource is not JSON: %w", err)
	}
	return nil
}

// endpoint returns nil for a resource that is not ours.
func (r *resource) endpoint() *Endpoint {
	if r == nil {
		return nil
	}
	return r.Endpoint
}

func (l *loader) loadResource(e *Endpoint) {
	called := label{e.resource.Name, e.resource.Title, e.resource.Description}.orFrom(e)
	r := &resource{Endpoint: e, definition: e.resource, statedMIMEType: e.resource.MIMEType}
	def := &r.definition
	def.Name = called.name
	def.Title = called.title
	def.Description = called.description
	def.MIMEType = cmp.Or(def.MIMEType, r.usualMIMEType())
	l.fail(e, r.setMeta(def.WireMeta))

	l.claim(e, "resource name", def.Name, "Resource.Name")
	if e.meta.Method != "" && !e.meta.reads() {
		l.warn(e, warning.New("the resource has the method %s, but clients read resources freely, "+
			"taking that to be harmless", e.meta.Method))
	}
	if err := r.parseAddress(); err != nil {
		l.fail(e, err)
		return
	}
	l.claim(e, "resource URI", cmp.Or(def.URI, def.URITemplate), "Resource")
	if len(e.reflected().mistakes) == 0 {
		l.fail(e, r.matchFields()...)
		l.warn(e, r.learnKinds()...)
	}

	l.resources = append(l.resources, r)
	if r.template == nil {
		l.fixed[def.URI] = r
		l.fixedByNormal[uribind.Normal(def.URI)] = r
		return
	}
	l.templates[def.URITemplate] = r
	l.ranked = append(l.ranked, r)
}

// usualMIMEType returns "" if it depends on the value.
func (r *resource) usualMIMEType() string {
	t := r.sentType()
	if r.output != OutputValue || r.isBytes(t) {
		return ""
	}
	if shape.Indirect(t).Kind() == reflect.String {
		return "text/plain"
	}
	return "application/json"
}

// isBytes reports whether a value of type t is a resource's content as it stands.
// That is not so for json.RawMessage, net.IP and others that say how they travel.
func (r *resource) isBytes(t reflect.Type) bool {
	if t.Kind() != reflect.Slice || t.Elem() != reflect.TypeFor[byte]() {
		return false
	}
	marshalsItself := t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
	return !marshalsItself && !r.wire.converts(t)
}

func (r *resource) parseAddress() error {
	def := r.definition
	if def.Name == "" {
		return errors.New("the resource has no name; set Resource.Name")
	}
	if (def.URI == "") == (def.URITemplate == "") {
		return errors.New("a Resource needs exactly one of URI and URITemplate")
	}
	if def.URI != "" {
		return checkFixedURI(def.URI)
	}
	template, err := uribind.Parse(def.URITemplate)
	if err != nil {
		return fmt.Errorf("the URI template %q is not valid: %w", def.URITemplate, err)
	}
	r.template = template
	return nil
}

func checkFixedURI(uri string) error {
	asTemplate, _ := uribind.Parse(uri)
	if asTemplate != nil && len(asTemplate.Variables) > 0 {
		return fmt.Errorf("the URI %q has variables; set it as Resource.URITemplate", uri)
	}
	parsed, err := url.Parse(uri)
	if err != nil || !parsed.IsAbs() {
		return fmt.Errorf("the URI %q is not an absolute URI; write it like note://name", uri)
	}
	return nil
}

// matchFields holds the URI's variables against the input's fields.
func (r *resource) matchFields() (mistakes []error) {
	var variables []string
	if r.template != nil {
		variables = r.template.Variables
	}
	arguments := schemadoc.Parse(argumentsSchema(r.Endpoint))
	properties := arguments.Properties()
	for _, variable := range variables {
		property := properties.Get(variable)
		if property == nil && r.procedure.in.Kind() != reflect.Map {
			mistakes = append(mistakes, fmt.Errorf(
				"the URI variable %q has no input field; add one with that JSON name", variable))
		}
	}
	for _, name := range arguments.Required() {
		if !slices.Contains(variables, name) {
			mistakes = append(mistakes, fmt.Errorf(
				"input field %q is required, but is not in the URI; add {%s}, or make it optional", name, name))
		}
	}
	return mistakes
}

func (reg *registration) addResources(server *mcp.Server, resources []*resource) {
	if slices.ContainsFunc(resources, (*resource).canHide) {
		server.AddSendingMiddleware(acknowledgeAsAsked)
	}
	for _, r := range resources {
		def := r.definition
		if r.template == nil {
			server.AddResource(&mcp.Resource{
				URI:         def.URI,
				Name:        def.Name,
				Title:       def.Title,
				Description: def.Description,
				MIMEType:    def.MIMEType,
				Icons:       cloneIcons(def.Icons),
				Meta:        jsontree.Clone(def.WireMeta),
			}, reg.readerOf(r))
			continue
		}
		server.AddResourceTemplate(&mcp.ResourceTemplate{
			URITemplate: def.URITemplate,
			Name:        def.Name,
			Title:       def.Title,
			Description: def.Description,
			MIMEType:    def.MIMEType,
			Icons:       cloneIcons(def.Icons),
			Meta:        jsontree.Clone(def.WireMeta),
		}, reg.readerOf(r))
	}
}

// resourcesAt yields the resources that could serve uri, the best first, each with
// its variables.
func (c *catalog) resourcesAt(uri string) iter.Seq2[*resource, url.Values] {
	return func(yield func(*resource, url.Values) bool) {
		if r := c.fixedAt(uri); r != nil && !yield(r, nil) {
			return
		}
		for _, r := range c.ranked {
			params, ok := r.template.Bind(uri, r.kinds)
			if ok && !yield(r, params) {
				return
			}
		}
	}
}

// readerOf serves the URIs for which the SDK picks chosen. It picks templates by
// byte order, so a better or a visible one may have been passed over.
func (reg *registration) readerOf(chosen *resource) mcp.ResourceHandler {
	return func(ctx context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		request = reg.asAsked(ctx, request)
		uri := request.Params.URI
		for r, params := range reg.catalog.resourcesAt(uri) {
			if r != chosen && reg.wasRemoved(ctx, request, r) {
				continue
			}
			result, err := reg.read(ctx, request, r, params)
			if r.hides(err) {
				continue
			}
			if err != nil {
				return nil, reg.resourceError(r.Endpoint, err, uri)
			}
			result.CacheScope = cmp.Or(result.CacheScope, privateScope)
			return result, nil
		}
		return nil, mcp.ResourceNotFoundError(uri)
	}
}

// wasRemoved is asked of a resource that the SDK did not pick.
func (reg *registration) wasRemoved(ctx context.Context, request mcp.Request, r *resource) bool {
	if r.template == nil {
		return true // the SDK tries fixed URIs first
	}
	return templateList.wasRemoved(ctx, reg, request, r.definition.URITemplate)
}

func (reg *registration) read(
	ctx context.Context, request *mcp.ReadResourceRequest, r *resource, params url.Values,
) (*mcp.ReadResourceResult, error) {
	renderer := resourceRenderer{resource: r, uri: request.Params.URI, limit: reg.opts.MaxResultBytes}
	call := Call{Kind: KindResource, Name: request.Params.URI, Params: params}
	return serve(ctx, reg.newCall(ctx, request, r.Endpoint), call, replyForm[*mcp.ReadResourceResult]{
		render: renderer.render,
		question: func(requests mcp.InputRequestMap, state string) *mcp.ReadResourceResult {
			return &mcp.ReadResourceResult{InputRequests: requests, RequestState: state}
		},
	})
}
