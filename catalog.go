package mcproc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/internal/args"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/sdk"
	"github.com/mcproc/mcproc/internal/uribind"
	"github.com/mcproc/mcproc/internal/warning"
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
	fixedByNormal map[string]*resource // by the normal form of that
	templates     map[string]*resource // by template
	ranked        []*resource          // the templates, most specific first
	guarded       bool                 // some feature is not listed for everyone
	tasks         *taskDesk            // nil if there can be none
	search        *searcher            // nil without the option
}

func newCatalog() *catalog {
	return &catalog{
		toolsByName:   map[string]*tool{},
		promptsByName: map[string]*prompt{},
		fixed:         map[string]*resource{},
		fixedByNormal: map[string]*resource{},
		templates:     map[string]*resource{},
	}
}

// loader builds a catalog, noting every mistake on the way.
type loader struct {
	*catalog
	owners   map[string]*Endpoint // of each name and URI
	mistakes []error
	warnings warning.Report // logged only if the load succeeds
}

func loadCatalog(ctx context.Context, root Node, opts *RegistrarOptions) (*catalog, error) {
	if err := sdk.CheckKeys(); err != nil {
		return nil, err
	}
	tree := walkTree(ctx, root)
	l := &loader{catalog: newCatalog(), owners: map[string]*Endpoint{}, mistakes: tree.mistakes}
	for _, e := range tree.endpoints {
		l.fail(e, safe.Do(func() error { // the filter is the user's code
			l.load(e, opts)
			return nil
		}))
	}
	l.loadApps(ctx, opts)
	l.loadTasks(ctx, opts)
	l.loadSearch(ctx, opts)
	if len(l.mistakes) > 0 {
		return nil, errors.Join(l.mistakes...)
	}
	l.warnOfIdleFields(tree.endpoints)
	l.warnings.Log()
	slices.SortStableFunc(l.ranked, func(a, b *resource) int { return uribind.Compare(a.template, b.template) })
	return l.catalog, nil
}

// roles says as what a procedure is exposed.
type roles struct{ tool, resource, prompt bool }

// rolesOf returns none for a procedure that the registrar leaves out.
func rolesOf(e *Endpoint, opts *RegistrarOptions) roles {
	var none roles
	wanted := e.own
	if wanted == none && !opts.OptIn {
		wanted = roles{tool: true}
	}
	if wanted == none {
		return none
	}
	if opts.Filter != nil && !opts.Filter(e) {
		return none
	}
	return wanted
}

func (l *loader) load(e *Endpoint, opts *RegistrarOptions) {
	exposed := rolesOf(e, opts)
	if exposed == (roles{}) {
		return // and is not reflected, so its types cannot fail the load
	}
	if !e.Implemented() {
		l.fail(e, errNoHandler)
	}
	r := e.reflected()
	l.fail(e, r.mistakes...)
	l.warn(e, r.warnings...)
	if e.isGuarded() {
		l.guarded = true
	}
	if exposed.tool {
		l.loadTool(e, "Tool.Name")
	}
	if exposed.resource {
		l.loadResource(e)
	}
	if exposed.prompt {
		l.loadPrompt(e)
	}
	l.checkCompleters(e)
}

func (l *loader) fail(e *Endpoint, errs ...error) {
	l.mistakes = append(l.mistakes, mistakesAt(e.path, errs)...)
}

func (l *loader) warn(e *Endpoint, warnings ...warning.Warning) {
	for _, w := range warnings {
		l.warnings.Add(e.log(), pathName(e.path), w)
	}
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
	// Models take 64 characters, and clients put the server's name in front.
	const longestPortable = 56
	switch {
	case !legalName.MatchString(name):
		l.fail(e, fmt.Errorf("the %s %q is outside [A-Za-z0-9_.-]{1,128}; set another in %s", what, name, fix))
	case strings.Contains(name, "."):
		l.warn(e, warning.New("the %s %q has a dot, which some clients reject", what, name))
	}
	if len(name) > longestPortable {
		l.warn(e, warning.New("the %s %q has over %d characters, which some clients reject; set another in %s",
			what, name, longestPortable, fix))
	}
	l.claim(e, what, name, fix)
}

// argumentsSchema returns an endpoint's input schema as an object of arguments,
// which is all that MCP can take.
func argumentsSchema(e *Endpoint) json.RawMessage {
	r := e.reflected()
	if r.decoder.TakesObject() {
		return r.input
	}
	required := !r.decoder.Optional()
	closed := !isSet(e.validation.IgnoreUnknown)
	return schemadoc.Wrap(r.input, args.WrapperKey, required, closed)
}
