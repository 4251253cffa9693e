package mcproc

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/uribind"
)

// features are tools, resources and prompts, in router order.
type features struct {
	tools     []*tool
	resources []*resource
	prompts   []*prompt
}

// catalog is what a tree offers over MCP. It does not change after loading.
type catalog struct {
	features
	toolsByName   map[string]*tool
	promptsByName map[string]*prompt
	fixed         map[string]*resource // by URI
	templates     map[string]*resource // by template
	ranked        []*resource          // the templates, most specific first
	guarded       bool                 // some feature is not listed for everyone
}

// loader builds a catalog, noting every mistake on the way.
type loader struct {
	*catalog
	owners   map[string]*Endpoint // of each name and URI
	mistakes []error
	warnings []func()
}

func loadCatalog(ctx context.Context, root Node, opts *RegistrarOptions) (*catalog, error) {
	tree := walkTree(ctx, root)
	l := &loader{owners: map[string]*Endpoint{}, mistakes: tree.mistakes, catalog: &catalog{
		toolsByName: map[string]*tool{}, promptsByName: map[string]*prompt{},
		fixed: map[string]*resource{}, templates: map[string]*resource{},
	}}
	for _, e := range tree.endpoints {
		l.fail(e, safe.Do(func() error { l.load(e, opts); return nil }))
	}
	if len(l.mistakes) > 0 {
		return nil, errors.Join(l.mistakes...)
	}
	for _, warn := range l.warnings {
		warn()
	}
	slices.SortStableFunc(l.ranked, func(a, b *resource) int { return uribind.Compare(a.template, b.template) })
	return l.catalog, nil
}

func (l *loader) load(e *Endpoint, opts *RegistrarOptions) {
	isTool := e.ownTool || !opts.OptIn && !e.ownResource && !e.ownPrompt
	if !isTool && !e.ownResource && !e.ownPrompt || opts.Filter != nil && !opts.Filter(e) {
		return
	}
	if !e.Implemented() {
		l.fail(e, errNoHandler)
	}
	r := e.reflected()
	l.fail(e, r.mistakes...)
	for _, warning := range r.warnings {
		l.warn(e, warning)
	}
	l.guarded = l.guarded || e.isGuarded()
	if isTool {
		l.loadTool(e)
	}
	if e.ownResource {
		l.loadResource(e)
	}
	if e.ownPrompt {
		l.loadPrompt(e)
	}
	l.checkCompleters(e)
}

func (l *loader) fail(e *Endpoint, errs ...error) {
	l.mistakes = append(l.mistakes, mistakesAt(e.path, errs)...)
}

func (l *loader) warn(e *Endpoint, text string) {
	l.warnings = append(l.warnings, func() { e.log().Warn("mcproc: "+text, "procedure", pathName(e.path)) })
}

// claim reserves a name or URI for e. fix names the field that sets it.
func (l *loader) claim(e *Endpoint, what, value, fix string) {
	key := what + " " + value
	if owner := l.owners[key]; owner != nil {
		l.fail(e, fmt.Errorf("the %s %q is also used by %s; set another in %s", what, value, pathName(owner.path), fix))
		return
	}
	l.owners[key] = e
}

var legalName = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,128}$`)

// claimName checks and reserves the name of a tool or prompt.
func (l *loader) claimName(e *Endpoint, what, name, fix string) {
	const longestPortable = 64
	switch {
	case !legalName.MatchString(name):
		l.fail(e, fmt.Errorf("the %s %q is outside [A-Za-z0-9_.-]{1,128}; set another in %s", what, name, fix))
	case strings.Contains(name, "."):
		l.warn(e, fmt.Sprintf("the %s %q has a dot, which some clients reject", what, name))
	}
	if len(name) > longestPortable {
		l.warn(e, fmt.Sprintf("the %s %q has over %d characters, which some clients reject", what, name, longestPortable))
	}
	l.claim(e, what, name, fix)
}
