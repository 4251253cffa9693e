package mcproc

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/warning"
)

// App is an [Option] that gives a tool a view: a web page that shows the tool's result.
// A host with the MCP Apps extension shows it in a sandboxed frame. Other hosts show
// the result as usual.
//
// The page is served as a resource. A caller can read it who may see any tool that uses it.
type App struct {
	_ [0]func()

	// HTML is the whole page, with its doctype. Leave it out to link to the page of
	// another App, or to a [Resource], that has the same URI.
	HTML string
	// URI must start with ui://. For the tool planet_list, the default is ui://planet_list.
	URI string
	// Connect lists the origins that the page may send requests to, such as
	// "https://api.example.com" or "https://*.example.com". By default the host allows none.
	Connect []string
	// Assets lists the origins that the page may load scripts, styles and images from.
	Assets []string
	// Frames lists the origins that the page may put in frames.
	Frames []string
	// Border says whether the host should draw one around the view. Write new(true).
	Border *bool
	// WireMeta is the _meta of the page's resource. It merges key by key, and so do
	// its key "ui" and the "csp" in that.
	WireMeta mcp.Meta
}

func (a App) apply(c *config) error {
	if _, err := url.Parse(a.URI); a.URI != "" && (err != nil || !strings.HasPrefix(a.URI, appScheme) || a.URI == appScheme) {
		return fmt.Errorf("App.URI is %q, which hosts would not load; write it like %sname", a.URI, appScheme)
	}
	for _, origin := range slices.Concat(a.Connect, a.Assets, a.Frames) {
		if !originPattern.MatchString(origin) {
			return fmt.Errorf("the App allows %q, which is not an origin; write it like https://example.com, with no path", origin)
		}
	}
	c.hasApp = true
	override(&c.app.HTML, a.HTML)
	override(&c.app.URI, a.URI)
	overrideList(&c.app.Connect, a.Connect)
	overrideList(&c.app.Assets, a.Assets)
	overrideList(&c.app.Frames, a.Frames)
	overrideFlag(&c.app.Border, a.Border)
	c.app.WireMeta = mergePageMeta(c.app.WireMeta, a.WireMeta)
	return nil
}

const (
	appScheme   = "ui://"
	appMIMEType = "text/html;profile=mcp-app"
	cspKey      = "csp" // under uiKey
)

// Hosts paste origins into a Content Security Policy. There, a space or a semicolon would
// allow more than was meant, and a path would allow one file.
var originPattern = regexp.MustCompile(`^(https?|wss?)://(\*\.)?[\w-]+(\.[\w-]+)*(:(\d+|\*))?/?$`)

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
		ui[cspKey] = policy
	}
	if a.Border != nil {
		ui["prefersBorder"] = *a.Border
	}
	if len(ui) == 0 {
		return a.WireMeta
	}
	return mergePageMeta(mcp.Meta{uiKey: ui}, a.WireMeta)
}

// mergePageMeta is mergeMeta that also merges the two policies, so that a baseUriDomains
// in one does not drop the origins of the other.
func mergePageMeta(base, over mcp.Meta) mcp.Meta {
	merged := mergeMeta(base, over)
	policy := objectIn(objectIn(base[uiKey])[cspKey])
	overPolicy := objectIn(objectIn(over[uiKey])[cspKey])
	if policy == nil || overPolicy == nil {
		return merged
	}
	maps.Copy(policy, overPolicy)
	return mergeMeta(merged, mcp.Meta{uiKey: map[string]any{cspKey: policy}})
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
		l.warnOfPageSettings(t)
		if !t.hasApp {
			continue
		}
		uri := t.appURI(t.definition.Name)
		if pages[uri] == nil {
			pages[uri] = &page{uri: uri}
		}
		l.fail(t.Endpoint, pages[uri].add(t))
	}
	linked := map[*resource]*page{}
	for _, uri := range slices.Sorted(maps.Keys(pages)) {
		if p := pages[uri]; p.html == "" {
			l.linkPage(p, linked)
		} else {
			l.loadPage(ctx, opts, p)
		}
	}
}

// warnOfPageSettings finds what belongs in a page's _meta, and was put in its tool's.
func (l *loader) warnOfPageSettings(t *tool) {
	if t.tool.WireMeta[uiKey] == nil {
		return
	}
	ui := objectIn(t.tool.WireMeta[uiKey])
	for _, key := range []string{cspKey, "permissions", "domain", "prefersBorder"} {
		if ui[key] != nil {
			l.warn(t.Endpoint, warning.New("hosts ignore ui.%s in Tool.WireMeta; set it in App.WireMeta", key))
		}
	}
}

func (l *loader) warnOfWrappedOutput(t *tool) {
	if !t.isStructured() {
		return // text is never wrapped
	}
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
	first := p.tools[0]
	if !strings.Contains(strings.ToLower(p.html), "<!doctype html") {
		l.warn(first.Endpoint, warning.New("App.HTML has no <!doctype html>, but hosts expect a whole HTML5 document"))
	}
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

// linkPage gives a page's settings to the procedure that serves it. linked has the page
// that each such procedure got its settings from, since a template may serve several.
func (l *loader) linkPage(p *page, linked map[*resource]*page) {
	first := p.tools[0].Endpoint
	for r := range l.resourcesAt(p.uri) {
		if earlier := linked[r]; earlier != nil && !reflect.DeepEqual(earlier.meta, p.meta) {
			l.fail(first, fmt.Errorf("%s serves both %q and %q, so their Apps need the same settings", pathName(r.path), earlier.uri, p.uri))
			return
		}
		linked[r] = p
		l.fail(first, r.servePage(p))
		return
	}
	l.warn(first, warning.New("the App links to %q, but no App or Resource here has a page there; set App.HTML", p.uri))
}

func (r *resource) servePage(p *page) error {
	if r.statedMIMEType != "" && r.statedMIMEType != appMIMEType {
		return fmt.Errorf("the App's page at %s has the type %q, which hosts would not show; set its Resource.MIMEType to %q",
			pathName(r.path), r.statedMIMEType, appMIMEType)
	}
	r.statedMIMEType = appMIMEType
	r.definition.MIMEType = appMIMEType
	return r.setMeta(mergePageMeta(p.meta, r.definition.WireMeta))
}
