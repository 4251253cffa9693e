package mcproc

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/warning"
)

// App gives a tool a view: a page that hosts with MCP Apps show for its result, in a
// sandboxed frame. It adds the page as a resource, which whoever may see one of its
// tools can read. Other hosts show the result as usual.
type App struct {
	_ [0]func()

	// HTML is the whole page. Leave it out to link to the page of another App, or to a
	// [Resource], that has the same URI.
	HTML string
	// URI starts with ui://. The default is that and the tool's name.
	URI string
	// These are the origins, such as "https://api.example.com", that the page may send
	// requests to, load scripts, styles and images from, and put in frames. By default
	// the host allows none.
	Connect, Assets, Frames []string
	// Border says whether the host should draw one around the view. Write new(true).
	Border *bool
	// WireMeta is the _meta of the page's resource. It merges key by key, and so does
	// its key "ui".
	WireMeta mcp.Meta
}

func (a App) apply(c *config) error {
	if _, err := url.Parse(a.URI); a.URI != "" && (err != nil || !strings.HasPrefix(a.URI, appScheme) || a.URI == appScheme) {
		return fmt.Errorf("App.URI is %q, which hosts would not load; write it like %sname", a.URI, appScheme)
	}
	c.hasApp = true
	override(&c.app.HTML, a.HTML)
	override(&c.app.URI, a.URI)
	overrideList(&c.app.Connect, a.Connect)
	overrideList(&c.app.Assets, a.Assets)
	overrideList(&c.app.Frames, a.Frames)
	overrideFlag(&c.app.Border, a.Border)
	c.app.WireMeta = mergeMeta(c.app.WireMeta, a.WireMeta)
	return nil
}

const (
	appScheme   = "ui://"
	appMIMEType = "text/html;profile=mcp-app"
)

func (e *Endpoint) appURI(toolName string) string { return cmp.Or(e.app.URI, appScheme+toolName) }

// toolMeta returns a tool's _meta: what its options say of views, and WireMeta over that.
func (e *Endpoint) toolMeta(name string) mcp.Meta {
	var meta mcp.Meta
	if e.hasApp {
		// Some hosts read only the older, flat key.
		meta = mcp.Meta{uiKey: map[string]any{"resourceUri": e.appURI(name)}, "ui/resourceUri": e.appURI(name)}
	}
	if isSet(e.tool.AppOnly) {
		meta = mergeMeta(meta, mcp.Meta{uiKey: map[string]any{"visibility": []string{"app"}}})
	}
	return mergeMeta(meta, e.tool.WireMeta)
}

// pageMeta returns the _meta of a's resource, or nil.
func (a App) pageMeta() mcp.Meta {
	policy := map[string][]string{"connectDomains": a.Connect, "resourceDomains": a.Assets, "frameDomains": a.Frames}
	maps.DeleteFunc(policy, func(_ string, origins []string) bool { return len(origins) == 0 })
	ui := map[string]any{}
	if len(policy) > 0 {
		ui["csp"] = policy
	}
	if a.Border != nil {
		ui["prefersBorder"] = *a.Border
	}
	if len(ui) == 0 {
		return a.WireMeta
	}
	return mergeMeta(mcp.Meta{uiKey: ui}, a.WireMeta)
}

// page is what the Apps with one URI say together.
type page struct {
	uri, html string
	meta      mcp.Meta
	tools     []*tool
}

// loadApps adds a resource for each page that a tool links to.
func (l *loader) loadApps(ctx context.Context, opts *RegistrarOptions) {
	pages := map[string]*page{}
	for _, t := range l.tools {
		if t.hasApp || isSet(t.tool.AppOnly) {
			l.warnOfWrappedOutput(t)
		}
		if !t.hasApp {
			continue
		}
		uri := t.appURI(t.definition.Name)
		if pages[uri] == nil {
			pages[uri] = &page{uri: uri}
		}
		l.fail(t.Endpoint, pages[uri].add(t))
	}
	for _, uri := range slices.Sorted(maps.Keys(pages)) {
		l.loadPage(ctx, opts, pages[uri])
	}
}

func (l *loader) warnOfWrappedOutput(t *tool) {
	if result := t.resultSchema(); t.OutputKind() == OutputValue && result != nil && !schemadoc.IsObject(result) {
		l.warn(t.Endpoint, warning.New("the output is not an object, so a view gets it under %q from some hosts, "+
			"and bare from others; return a struct", schemadoc.ResultKey))
	}
}

func (p *page) add(t *tool) error {
	meta := t.app.pageMeta()
	otherHTML := p.html != "" && t.app.HTML != "" && p.html != t.app.HTML
	otherMeta := p.meta != nil && meta != nil && !reflect.DeepEqual(p.meta, meta)
	if otherHTML || otherMeta {
		return fmt.Errorf("the App's URI %q has another page, or other settings, at %s; set another in App.URI",
			p.uri, pathName(p.tools[0].path))
	}
	override(&p.html, t.app.HTML)
	if meta != nil {
		p.meta = meta
	}
	p.tools = append(p.tools, t)
	return nil
}

func (l *loader) loadPage(ctx context.Context, opts *RegistrarOptions, p *page) {
	if p.html == "" {
		l.linkPage(p)
		return
	}
	first := p.tools[0]
	options := Options{
		Use(opts.Interceptors...),
		Resource{Name: p.uri, Title: first.definition.Title, URI: p.uri, MIMEType: appMIMEType, WireMeta: p.meta},
	}
	if !slices.ContainsFunc(p.tools, func(t *tool) bool { return !t.isGuarded() }) {
		options = append(options, Visible(func(ctx context.Context, _ *Endpoint) bool {
			return slices.ContainsFunc(p.tools, func(t *tool) bool { return t.listedFor(ctx, true) })
		}))
	}
	read := func(context.Context, struct{}) (string, error) { return p.html, nil }
	l.loadResource(builtinEndpoint(ctx, opts, NewProcedure(read, options), first.path))
}

// linkPage gives a page's settings to the procedure that serves it.
func (l *loader) linkPage(p *page) {
	first := p.tools[0].Endpoint
	for r := range l.resourcesAt(p.uri) {
		r.statedMIMEType = cmp.Or(r.statedMIMEType, appMIMEType)
		r.definition.MIMEType = r.statedMIMEType
		l.fail(first, r.setMeta(mergeMeta(p.meta, r.definition.WireMeta)))
		return
	}
	l.warn(first, warning.New("the App links to %q, but no App or Resource here has a page there; set App.HTML", p.uri))
}
