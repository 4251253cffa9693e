// Package schema brings the schemas of an OpenAPI document into the portable form.
//
// It works in three steps. Gathering follows $ref and allOf to the parts that all
// describe one value. Building merges those parts into a shape, once for each
// document and only when a tool needs it. Writing walks the shapes that one tool
// reaches, within a budget.
//
// Where the portable form cannot say what the document says, the schema admits more
// and the description says the rest. The service stays the judge.
package schema

import (
	"cmp"
	"encoding/binary"
	"strings"

	"github.com/mcproc/mcproc/fromhttp/internal/tree"
)

// A Use is what a schema is for.
type Use uint8

// The uses.
const (
	ForText       Use = iota // a parameter or a form, which cannot carry null
	ForJSON                  // a JSON body
	ForMergePatch            // RFC 7386: no key is required, and null removes one
	ForOutput                // shape only
)

// A Schema is a shape, with what is said of it in one place where it stands.
type Schema struct {
	*shape
	description string
	remarks     string // its default, and the like
	nullable    bool
	readOnly    bool
	writeOnly   bool
}

// A shape is what a schema asserts. All the places that refer to a component share one.
type shape struct {
	variant
	name  string // of the component, if it is one
	parts []part // what it is built from

	isBuilt bool
	err     error

	kind     typeSet // one type; none for a union, and for any value
	keywords []byte  // those with no subschema, each after a comma
	notes    []string
	isFile   bool

	properties   []Property
	readOnlyKeys []string
	listsAllKeys bool
	values       *Schema // of the keys outside properties
	items        *Schema
	branches     []*Schema
}

// A variant tells apart the shapes that are built from the same parts.
type variant struct {
	use  Use
	only typeSet // one type of several
	open bool    // it may have the keys of other branches too
}

// A Property is a key of an object.
type Property struct {
	Name     string
	Schema   *Schema
	Required bool
}

// A Converter converts the schemas of one document. It is not safe for concurrent use.
type Converter struct {
	document *tree.Node
	// siblingsCount says that keywords beside a $ref hold, as they do from OpenAPI 3.1 on.
	siblingsCount bool

	ids     map[*tree.Node]uint64
	shapes  map[shapeKey]*shape
	schemas map[schemaKey]*Schema
}

type shapeKey struct {
	variant
	parts string
}

type schemaKey struct {
	node *tree.Node
	use  Use
}

// NewConverter returns a converter for a document.
func NewConverter(document *tree.Node, isVersion31 bool) *Converter {
	return &Converter{
		document:      document,
		siblingsCount: isVersion31,
		ids:           map[*tree.Node]uint64{},
		shapes:        map[shapeKey]*shape{},
		schemas:       map[schemaKey]*Schema{},
	}
}

// Convert returns the schema of a node, which may be nil. Only its top level is converted yet.
func (c *Converter) Convert(node *tree.Node, use Use) (*Schema, error) {
	s, err := c.allOf([]*tree.Node{node}, use)
	if err != nil {
		return nil, err
	}
	return s, c.build(s.shape)
}

// allOf returns the unbuilt schema of a value that all the nodes describe.
func (c *Converter) allOf(nodes []*tree.Node, use Use) (*Schema, error) {
	if len(nodes) != 1 {
		return c.gather(nil, nodes, variant{use: use})
	}
	key := schemaKey{nodes[0], use}
	if s := c.schemas[key]; s != nil {
		return s, nil
	}
	s, err := c.gather(nil, nodes, variant{use: use})
	c.schemas[key] = s
	return s, err
}

// shapeOf returns the one shape that these parts have.
func (c *Converter) shapeOf(parts []part, v variant, name string) *shape {
	var ids []byte
	for _, p := range parts {
		if c.ids[p.node] == 0 {
			c.ids[p.node] = uint64(len(c.ids) + 1)
		}
		ids = binary.AppendUvarint(ids, c.ids[p.node])
		ids = append(ids, byte(p.settled))
	}
	key := shapeKey{v, string(ids)}
	if c.shapes[key] == nil {
		c.shapes[key] = &shape{variant: v, parts: parts, name: name}
	}
	return c.shapes[key]
}

// Object returns the schema of an object. Unless it is open, it takes no other keys.
func Object(properties []Property, open bool) *Schema {
	return &Schema{shape: &shape{isBuilt: true, kind: typeObject, properties: properties, listsAllKeys: !open}}
}

// Text returns the schema of a string.
func Text(notes ...string) *Schema {
	return &Schema{shape: &shape{isBuilt: true, kind: typeString, notes: notes}}
}

// File returns the schema of bytes in base64.
func File(notes ...string) *Schema {
	s := Text(notes...)
	s.markAsFile()
	return s
}

// JSONPatch returns the schema of the operations of RFC 6902.
func JSONPatch() *Schema {
	op := Text()
	op.keywords = []byte(`,"enum":["add","remove","replace","move","copy","test"]`)
	operation := Object([]Property{
		{Name: "op", Schema: op, Required: true},
		{Name: "path", Schema: Text("A JSON pointer, such as /tags/0."), Required: true},
		{Name: "from", Schema: Text("The JSON pointer to move or copy from.")},
		{Name: "value", Schema: &Schema{shape: &shape{isBuilt: true}, nullable: true}},
	}, false)
	return &Schema{shape: &shape{isBuilt: true, kind: typeArray, items: operation, notes: []string{"A JSON Patch."}}}
}

// Described returns s with another description, unless that is empty.
func (s *Schema) Described(description string) *Schema {
	described := *s
	described.description = cmp.Or(description, s.description)
	return &described
}

// Description returns what the document says of s.
func (s *Schema) Description() string { return s.description }

// Deprecated returns s with a remark that says so.
func (s *Schema) Deprecated() *Schema {
	if strings.Contains(s.remarks, deprecatedRemark) {
		return s
	}
	deprecated := *s
	deprecated.remarks = sentences(s.remarks, deprecatedRemark)
	return &deprecated
}

// NotNull returns s without null.
func (s *Schema) NotNull() *Schema { return s.withNull(false) }

func (s *Schema) withNull(nullable bool) *Schema {
	if s.nullable == nullable {
		return s
	}
	changed := *s
	changed.nullable = nullable
	return &changed
}

// OrText returns s, or a string with its description if s takes any value.
func (s *Schema) OrText() *Schema {
	if !s.IsAny() {
		return s
	}
	text := *s
	text.shape = Text(s.notes...).shape
	return &text
}

// IsAny reports whether s takes a value of any type.
func (s *shape) IsAny() bool { return s.kind == 0 && len(s.branches) == 0 }

// IsString reports whether s takes only strings.
func (s *shape) IsString() bool { return s.kind == typeString }

// IsList reports whether s takes only lists.
func (s *shape) IsList() bool { return s.kind == typeArray }

// IsObject reports whether s takes only objects.
func (s *shape) IsObject() bool { return s.kind == typeObject }

// IsFile reports whether s stands for raw bytes, which an argument gives in base64.
func (s *shape) IsFile() bool { return s.isFile }

func (s *shape) isScalar() bool { return s.kind != 0 && !s.IsObject() && !s.IsList() }
