package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/fromhttp/internal/tree"
)

// MaxParts is the most schemas that $ref and allOf may bring together for one value.
const MaxParts = 256

// A part is one of the nodes that describe a value, less its $ref and allOf.
type part struct {
	node    *tree.Node
	settled unionSet // its unions of which a branch is among the parts
}

// gathering follows $ref and allOf. It visits a node once, which ends any loop.
type gathering struct {
	*Converter
	visited []*tree.Node
	parts   []part // a base comes before what extends it
	name    string
	schema  Schema

	fallback, example *tree.Node
	title             string
	deprecated        bool
}

// gather returns the schema of a value that the given parts and the nodes all describe.
func (c *Converter) gather(given []part, nodes []*tree.Node, v variant) (*Schema, error) {
	g := gathering{Converter: c, parts: slices.Clone(given)}
	for _, p := range given {
		g.visited = append(g.visited, p.node)
	}
	for _, node := range nodes {
		if err := g.visit(node); err != nil {
			return nil, err
		}
	}
	g.settleInheritedUnions()

	s := g.schema
	s.shape = c.shapeOf(g.parts, v, g.name)
	s.description = cmp.Or(s.description, g.title)
	s.nullable = v.use == ForOutput || (s.nullable && v.use != ForText)
	if v.use != ForOutput {
		s.remarks = remarks(g.fallback, g.example, g.deprecated)
	}
	return &s, nil
}

func (g *gathering) visit(node *tree.Node) error {
	if node.Kind() == tree.Null || node.Kind() == tree.Bool || slices.Contains(g.visited, node) {
		return nil
	}
	if node.Kind() != tree.Object {
		return node.Errorf("a schema must be an object, got %s", node.Kind())
	}
	if len(g.visited) == MaxParts {
		return node.Errorf("$ref and allOf join more than the limit of %d schemas", MaxParts)
	}
	g.visited = append(g.visited, node)

	if node.Reference() != "" {
		if err := g.visitTarget(node); err != nil {
			return err
		}
		if !g.siblingsCount {
			g.annotate(node)
			return nil
		}
	}
	for _, base := range node.Get("allOf").Items() {
		if err := g.visit(base); err != nil {
			return err
		}
	}
	own := part{node: node}
	for _, u := range unions {
		if err := g.visitUnion(&own, u); err != nil {
			return err
		}
	}
	g.annotate(node)
	if own.asserts() {
		g.parts = append(g.parts, own)
	}
	return nil
}

func (g *gathering) visitTarget(node *tree.Node) error {
	target, err := g.document.Target(node)
	if err != nil {
		return err
	}
	g.name = cmp.Or(g.name, node.TargetName())
	return g.visit(target)
}

// visitUnion takes null out of a union. If one branch is left, that is just another part.
func (g *gathering) visitUnion(p *part, u union) error {
	all := p.node.Get(u.keyword).Items()
	if slices.ContainsFunc(all, g.admitsNull) {
		g.schema.nullable = true
	}
	branches := g.withoutNull(all)
	if len(branches) > 1 {
		return nil
	}
	p.settled |= u.flag
	if len(branches) == 1 {
		return g.visit(branches[0])
	}
	return nil
}

// settleInheritedUnions breaks the loop of Pet = oneOf[Cat, Dog] and Cat = allOf[Pet, ...].
// A value that is known to be a Cat has made its choice.
func (g *gathering) settleInheritedUnions() {
	for i, p := range g.parts {
		isChosen := func(branch *tree.Node) bool { return g.isVisited(branch) && g.extends(branch, p.node) }
		for _, u := range unions {
			if p.settled&u.flag == 0 && slices.ContainsFunc(p.node.Get(u.keyword).Items(), isChosen) {
				g.parts[i].settled |= u.flag
			}
		}
	}
}

func (g *gathering) isVisited(branch *tree.Node) bool {
	target, err := g.document.Resolve(branch)
	return err == nil && slices.Contains(g.visited, target)
}

// extends reports whether $ref and allOf lead from a node to base.
func (c *Converter) extends(node, base *tree.Node) bool {
	g := gathering{Converter: c}
	return g.visit(node) == nil && slices.Contains(g.visited, base)
}

// annotate takes what a node says beside its assertions. It overrules the nodes before it.
func (g *gathering) annotate(node *tree.Node) {
	s := &g.schema
	s.description = cmp.Or(node.Get("description").Prose(), s.description)
	s.nullable = s.nullable || saysNullable(node)
	if flag := node.Get("readOnly"); flag != nil {
		s.readOnly = flag.IsTrue()
	}
	if flag := node.Get("writeOnly"); flag != nil {
		s.writeOnly = flag.IsTrue()
	}
	// A title of one word only repeats a name. go-swagger puts a comment's first sentence there.
	if title := node.Get("title").Prose(); strings.Contains(title, " ") {
		g.title = title
	}
	g.deprecated = g.deprecated || node.Get("deprecated").IsTrue()
	g.fallback = cmp.Or(node.Get("default"), g.fallback)
	g.example = cmp.Or(node.Get("example"), g.example)
	if examples := node.Get("examples").Items(); len(examples) > 0 {
		g.example = examples[0]
	}
}

func saysNullable(node *tree.Node) bool {
	if node.Get("nullable").IsTrue() || node.Get("x-nullable").IsTrue() {
		return true
	}
	isNull := func(member *tree.Node) bool { return member.Kind() == tree.Null }
	return typesOf(node)&typeNull != 0 || slices.ContainsFunc(listedMembers(node), isNull)
}

// assertions are the keywords that building reads, but for unions.
var assertions = setOf(
	"type", "format", "enum", "const", "not", "if", "discriminator",
	"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
	"minLength", "maxLength", "pattern", "contentEncoding", "contentMediaType",
	"items", "prefixItems", "minItems", "maxItems", "uniqueItems", "contains",
	"properties", "required", "additionalProperties", "unevaluatedProperties", "patternProperties", "propertyNames",
	"minProperties", "maxProperties", "dependentRequired", "dependentSchemas", "dependencies",
	keepsUnknownKeys, intOrString,
)

// asserts reports whether p adds to a shape. One that only describes leaves the shape shared.
func (p part) asserts() bool {
	for keyword := range p.node.Members() {
		if assertions[keyword] {
			return true
		}
	}
	return p.settled != allUnions
}

func setOf(names ...string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set
}
