package schema

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strings"
)

// A node is a JSON object whose members keep their order: a schema, or the
// properties of one.
type node struct {
	members []member
	prose   []string    // the parts of its description
	target  *definition // if set, the node stands for it, and adds only its own prose
}

// A member's value is a *node, a []*node, or a plain value for encoding/json.
type member struct {
	key   string
	value any
}

// A definition is a message or an enum. It is written inline unless it is shared.
type definition struct {
	name   string
	body   *node // nil while it is being built
	uses   int
	shared bool // it stands in $defs
}

func typed(jsonType string) *node { return new(node).set("type", jsonType) }

func anyOf(branches ...*node) *node { return new(node).set("anyOf", branches) }

// set adds or replaces a member.
func (n *node) set(key string, value any) *node {
	for i := range n.members {
		if n.members[i].key == key {
			n.members[i].value = value
			return n
		}
	}
	n.members = append(n.members, member{key, value})
	return n
}

// say adds to the description.
func (n *node) say(text string) *node {
	if text != "" && !slices.Contains(n.prose, text) {
		n.prose = append(n.prose, text)
	}
	return n
}

// description joins parts of prose, and ends with a full stop each that another follows.
func description(prose []string) string {
	var text strings.Builder
	for i, part := range prose {
		text.WriteString(part)
		if i == len(prose)-1 {
			break
		}
		if !strings.ContainsAny(part[len(part)-1:], ".!?") {
			text.WriteByte('.')
		}
		text.WriteByte(' ')
	}
	return text.String()
}

// document returns the JSON of a schema. If that is over limit bytes, each definition
// that stands more than once is shared.
func document(root *node, definitions []*definition, limit int) json.RawMessage {
	inline := writer{limit: limit}
	inline.root(root, definitions)
	if !inline.isFull() {
		return inline.Bytes()
	}
	for _, d := range definitions {
		d.shared = d.shared || d.uses > 1
	}
	whole := writer{limit: math.MaxInt}
	whole.root(root, definitions)
	return whole.Bytes()
}

// A writer gives up past its limit, since the inline form of messages that share
// parts doubles with each level.
type writer struct {
	bytes.Buffer
	limit int
}

func (w *writer) isFull() bool { return w.Len() > w.limit }

func (w *writer) root(root *node, definitions []*definition) {
	shared := new(node)
	for _, d := range definitions {
		if d.shared {
			shared.members = append(shared.members, member{d.name, d.body})
		}
	}
	if len(shared.members) > 0 {
		root.set("$defs", shared)
	}
	w.node(root)
}

func (w *writer) node(n *node) {
	if w.isFull() {
		return
	}
	w.WriteByte('{')
	for i, m := range n.spelledOut() {
		if i > 0 {
			w.WriteByte(',')
		}
		w.WriteString(literal(m.key))
		w.WriteByte(':')
		w.value(m.value)
	}
	w.WriteByte('}')
}

// spelledOut returns the members as they are written, with the description second.
func (n *node) spelledOut() []member {
	members := n.members
	prose := n.prose
	switch {
	case n.target == nil:
	case n.target.shared:
		members = []member{{"$ref", "#/$defs/" + n.target.name}}
	default:
		members = n.target.body.members
		prose = slices.Concat(prose, n.target.body.prose)
	}
	if len(prose) == 0 {
		return members
	}
	return slices.Insert(slices.Clone(members), min(1, len(members)), member{"description", description(prose)})
}

func (w *writer) value(value any) {
	switch value := value.(type) {
	case *node:
		w.node(value)
	case []*node:
		w.WriteByte('[')
		for i, item := range value {
			if i > 0 {
				w.WriteByte(',')
			}
			w.node(item)
		}
		w.WriteByte(']')
	default:
		w.WriteString(literal(value))
	}
}

// literal returns a plain value in JSON, with < and > left as they are.
func literal(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // this package makes only strings, finite numbers, booleans and lists of them
	return strings.TrimSuffix(text.String(), "\n")
}
