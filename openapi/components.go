package openapi

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/mcproc/mcproc/internal/schemadoc"
)

const componentsPrefix = "#/components/schemas/"

// definitionKeywords hold a schema's named parts. The second is from draft 7,
// which hand-written schemas may follow.
var definitionKeywords = []string{"$defs", "definitions"}

// embed makes a schema fit to stand inside the document. Its references start at
// its own root, and there they would start at the document's. So what they reach
// moves to the components, under names that start with name.
func (c *components) embed(schema json.RawMessage, name string) json.RawMessage {
	root := schemadoc.Parse(schema).Without("$schema", "$id")
	move := relocation{components: c, name: name, definitions: map[string]string{}}

	// Definitions refer to each other, so all are named before any is rewritten.
	bodies := map[string]json.RawMessage{}
	for _, keyword := range definitionKeywords {
		for _, definition := range schemadoc.Parse(root.Get(keyword)) {
			component := c.reserve(name + "_" + definition.Name)
			move.definitions["#/"+keyword+"/"+definition.Name] = component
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
		if component, moved := m.definitions[definition]; moved {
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
