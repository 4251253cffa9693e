package openapi

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"

	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/shape"
)

const componentsPrefix = "#/components/schemas/"

// definitionKeywords hold a schema's named parts. The second is from draft 7,
// which hand-written schemas may follow.
var definitionKeywords = []string{"$defs", "definitions"}

// embed makes a schema fit to stand inside the document. Its references start at
// its own root, and there they would start at the document's. So what they reach
// moves to the components, under names that start with name. s is the shape
// that the schema describes.
func (c *components) embed(schema json.RawMessage, s *shape.Shape, name string) json.RawMessage {
	root := schemadoc.Parse(withFormats(asDraft2020(schema), s))
	move := relocation{components: c, name: name, definitions: map[string]string{}}

	// Definitions refer to each other, so all are named before any is rewritten.
	bodies := map[string]json.RawMessage{}
	for _, keyword := range definitionKeywords {
		for _, definition := range schemadoc.Parse(root.Get(keyword)) {
			component := c.reserve(name + "_" + definition.Name)
			move.definitions[definitionPointer(keyword, definition.Name)] = component
			bodies[component] = definition.Value
		}
	}
	for component, body := range bodies {
		c.Schemas[component] = schemadoc.RewriteRefs(body, move.rewrite)
	}

	embedded := schemadoc.RewriteRefs(root.Without(definitionKeywords...).JSON(), move.rewrite)
	if move.root != "" {
		c.Schemas[move.root] = embedded
	}
	return embedded
}

// definitionPointer returns the JSON Pointer of a definition.
func definitionPointer(keyword, name string) string {
	return "#/" + keyword + "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(name)
}

// inlineReference returns the component that a schema with no keys of its own
// refers to, or else the schema. Generators of schemas often write a root so.
func (c *components) inlineReference(schema schemadoc.Object) schemadoc.Object {
	target := schemadoc.Parse(c.Schemas[strings.TrimPrefix(schema.Text("$ref"), componentsPrefix)])
	if target == nil || len(schema.Properties()) > 0 {
		return schema
	}
	return target
}

// relocation knows which components the parts of one schema have become.
type relocation struct {
	components  *components
	name        string
	definitions map[string]string // from "#/$defs/Planet" to its component
	root        string            // the component of the whole schema, once a reference needs one
}

// rewrite returns the place in the document of what ref pointed at.
func (m *relocation) rewrite(ref string) string {
	// A reference may go on into a definition: #/$defs/Planet/properties/name.
	const stepsToDefinition = 3
	if steps := strings.Split(ref, "/"); len(steps) >= stepsToDefinition {
		definition := strings.Join(steps[:stepsToDefinition], "/")
		pointer, _ := url.PathUnescape(definition) // a schema that loaded has well-formed references
		if component, moved := m.definitions[pointer]; moved {
			return componentsPrefix + component + strings.TrimPrefix(ref, definition)
		}
	}
	if m.root == "" {
		m.root = m.components.reserve(m.name)
	}
	return componentsPrefix + m.root + strings.TrimPrefix(ref, "#")
}

// unsafeInComponent matches what OpenAPI forbids in the name of a component.
var unsafeInComponent = regexp.MustCompile(`[^A-Za-z0-9._-]`)

// reserve takes an unused name among the schemas, as near to wanted as it can.
func (c *components) reserve(wanted string) string {
	name := unsafeInComponent.ReplaceAllString(wanted, "_")
	for c.Schemas[name] != nil {
		name += "_"
	}
	c.Schemas[name] = json.RawMessage("{}")
	return name
}
