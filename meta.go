package mcproc

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/jsontree"
)

// Meta describes a procedure in OpenAPI's terms. Tools, resources, prompts and
// REST routes are all derived from it.
type Meta struct {
	_ [0]func()

	// Method is the HTTP method, in any letter case. GET, HEAD and QUERY make a
	// tool read-only; PUT and DELETE make it idempotent.
	Method string
	// Path is the REST route, with variables as {id} and {rest...}. On a group it
	// is a prefix: of a procedure's own Path, or else of its keys below the group.
	Path string
	// OperationID is the default name. Without it, the name is the router path
	// joined by "_".
	OperationID string
	// Summary is the default title, and the description if there is no other.
	Summary     string
	Description string
	Tags        []string
	Deprecated  bool
	// SuccessStatus is the REST status in place of 200 or 204.
	SuccessStatus int
}

func (m Meta) apply(c *config) error {
	override(&c.meta.Method, m.Method)
	override(&c.meta.Path, m.Path)
	override(&c.meta.OperationID, m.OperationID)
	override(&c.meta.Summary, m.Summary)
	override(&c.meta.Description, m.Description)
	override(&c.meta.Deprecated, m.Deprecated)
	override(&c.meta.SuccessStatus, m.SuccessStatus)
	c.meta.Tags = appendedOnce(c.meta.Tags, m.Tags...)
	return nil
}

func (m Meta) hasMethod(methods ...string) bool {
	return slices.Contains(methods, strings.ToUpper(m.Method))
}

func (m Meta) reads() bool { return m.hasMethod(http.MethodGet, http.MethodHead, "QUERY") }

func (m Meta) isIdempotent() bool { return m.hasMethod(http.MethodPut, http.MethodDelete) }

// label is what a tool, resource or prompt is called.
type label struct{ name, title, description string }

// orFrom fills in what a feature does not say itself from its endpoint.
func (l label) orFrom(e *Endpoint) label {
	return label{
		name:        cmp.Or(l.name, e.meta.OperationID, strings.Join(e.path, "_")),
		title:       cmp.Or(l.title, e.meta.Summary),
		description: cmp.Or(l.description, e.meta.Description, e.meta.Summary),
	}
}

func cloneIcons(icons []mcp.Icon) []mcp.Icon {
	icons = slices.Clone(icons)
	for i := range icons {
		icons[i].Sizes = slices.Clone(icons[i].Sizes)
	}
	return icons
}

// uiKey is the key in a _meta that holds all that concerns views.
const uiKey = "ui"

// mergeMeta returns a new _meta with the keys of both, or base if there is nothing to add.
// Several options write under uiKey, so the keys there merge too.
func mergeMeta(base, over mcp.Meta) mcp.Meta {
	if len(over) == 0 {
		return base
	}
	merged := mcp.Meta{}
	maps.Copy(merged, base)
	maps.Copy(merged, over)
	baseUI, overUI := objectIn(base[uiKey]), objectIn(over[uiKey])
	if baseUI != nil && overUI != nil {
		maps.Copy(baseUI, overUI)
		merged[uiKey] = baseUI
	}
	return merged
}

// objectIn returns a copy of v if its JSON is an object, and else nil.
func objectIn(v any) map[string]any {
	plain, _ := jsontree.Of(map[string]any{"": v}) // what is not JSON is reported at load
	object, _ := plain[""].(map[string]any)
	return object
}
