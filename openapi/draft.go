package openapi

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/internal/schemadoc"
)

// annotations are the keywords that allow or refuse nothing.
var annotations = []string{"title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly", "$comment"}

// asDraft2020 rewrites a schema of any draft in 2020-12, which is that of OpenAPI
// 3.1, with the same meaning. Its references become pointers from its root, and it
// loses its own address.
func asDraft2020(schema json.RawMessage) json.RawMessage {
	root := schemadoc.Parse(schema)
	u := upgrade{
		isOld:   strings.Contains(root.Text("$schema"), "/draft-0"),
		address: strings.TrimSuffix(root.Text("$id")+root.Text("id"), "#"),
		anchors: anchorsOf(root),
	}
	upgraded := schemadoc.Parse(schemadoc.Edit(schema, u.node))
	// The handler goes by the root's type, even where an old draft would ignore it.
	if rootType := root.Get("type"); rootType != nil {
		upgraded = upgraded.With("type", rootType)
	}
	return upgraded.Without("$schema", "$id", "id").JSON()
}

// upgrade holds what the root of a schema says about all its nodes.
type upgrade struct {
	isOld   bool              // draft 4, 6 or 7
	address string            // the root's $id
	anchors map[string]string // from "#planet" to "#/definitions/Planet"
}

// anchorsOf returns the other names by which references can reach the definitions.
func anchorsOf(root schemadoc.Object) map[string]string {
	anchors := map[string]string{}
	for _, keyword := range definitionKeywords {
		for _, definition := range schemadoc.Parse(root.Get(keyword)) {
			pointer := url.URL{Fragment: strings.TrimPrefix(definitionPointer(keyword, definition.Name), "#")}
			if anchor := anchorOf(schemadoc.Parse(definition.Value)); anchor != "" {
				anchors[anchor] = pointer.String()
			}
		}
	}
	return anchors
}

// anchorOf returns a name such as "#planet", or "". Old drafts write it as an id.
func anchorOf(node schemadoc.Object) string {
	if name := node.Text("$anchor"); name != "" {
		return "#" + name
	}
	if id := node.Text("$id") + node.Text("id"); strings.HasPrefix(id, "#") {
		return id
	}
	return ""
}

func (u upgrade) node(node schemadoc.Object) schemadoc.Object {
	if anchor := anchorOf(node); anchor != "" {
		node = node.Without("$id", "id", "$anchor")
		isResolved := u.anchors[anchor] != ""
		if !isResolved && !strings.Contains(anchor, "/") {
			node = node.With("$anchor", schemadoc.String(anchor[1:]))
		}
	}
	node = renamed(node, "$recursiveRef", "$ref").Without("$recursiveAnchor") // the same, within one document
	if node.Get("$ref") != nil {
		node = u.reference(node)
	}
	node = withExclusiveBound(node, "minimum", "exclusiveMinimum")
	node = withExclusiveBound(node, "maximum", "exclusiveMaximum")
	return withDependents(withTuple(node))
}

// tupleStep matches the step of a pointer into an old draft's tuple.
var tupleStep = regexp.MustCompile(`/items(/[0-9]+)`)

func (u upgrade) reference(node schemadoc.Object) schemadoc.Object {
	ref := node.Text("$ref")
	if address, fragment, _ := strings.Cut(ref, "#"); address == u.address {
		ref = "#" + fragment
	}
	if pointer, isAnchor := u.anchors[ref]; isAnchor {
		ref = pointer
	}
	ref = tupleStep.ReplaceAllString(ref, "/prefixItems$1")
	if u.isOld {
		// Beside a reference these drafts ignore every rule, which 2020-12 would enforce.
		node = slices.DeleteFunc(node, func(m schemadoc.Member) bool {
			return !slices.Contains(annotations, m.Name) && !slices.Contains(definitionKeywords, m.Name)
		})
	}
	return node.With("$ref", schemadoc.String(ref))
}

// withExclusiveBound rewrites draft 4's flag, which made the bound beside it exclusive.
func withExclusiveBound(node schemadoc.Object, bound, exclusive string) schemadoc.Object {
	switch string(node.Get(exclusive)) {
	case "true":
		return renamed(node.Without(exclusive), bound, exclusive)
	case "false":
		return node.Without(exclusive)
	}
	return node
}

// withTuple rewrites a list under "items".
func withTuple(node schemadoc.Object) schemadoc.Object {
	if !isList(node.Get("items")) {
		return node.Without("additionalItems") // which counts only beside such a list
	}
	return renamed(renamed(node, "items", "prefixItems"), "additionalItems", "items")
}

// withDependents splits "dependencies" into its lists of keys and its schemas.
func withDependents(node schemadoc.Object) schemadoc.Object {
	for _, dependency := range schemadoc.Parse(node.Get("dependencies")) {
		keyword := "dependentSchemas"
		if isList(dependency.Value) {
			keyword = "dependentRequired"
		}
		node = node.With(keyword, schemadoc.Parse(node.Get(keyword)).With(dependency.Name, dependency.Value).JSON())
	}
	return node.Without("dependencies")
}

func isList(value json.RawMessage) bool { return len(value) > 0 && value[0] == '[' }

func renamed(node schemadoc.Object, from, to string) schemadoc.Object {
	value := node.Get(from)
	if value == nil {
		return node
	}
	return node.Without(from).With(to, value)
}
