package tree

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v4"
)

func parseYAML(document []byte) (*Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(document))
	var root *yaml.Node
	for {
		var parsed yaml.Node
		err := decoder.Decode(&parsed)
		switch {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errEmpty
		case errors.Is(err, io.EOF):
			reader := yamlReader{anchors: map[*yaml.Node]*anchor{}}
			return reader.node(root, nil, 0)
		case err != nil:
			return nil, explainYAML(document, err)
		case len(parsed.Content) == 0 || parsed.Content[0].ShortTag() == "!!null": // a stray ---
		case root != nil:
			return nil, atLine(parsed.Line, errors.New("a second YAML document starts here; join the two into one"))
		default:
			root = parsed.Content[0]
		}
	}
}

// yamlReader shares the node of an anchor among its aliases. It still counts what
// they would be if written out, so that any later walk of the tree is bounded.
type yamlReader struct {
	anchors    map[*yaml.Node]*anchor
	bytes      int // so far, with aliases written out
	aliasBytes int // the part of that which aliases added
	deepest    int // the deepest level within the anchor that is being read
}

type anchor struct {
	node   *Node // nil while it is being read
	bytes  int
	levels int
}

// bytesPerValue stands for the punctuation around a value.
const bytesPerValue = 4

// node reads a value that stands inside so many lists and objects.
func (r *yamlReader) node(source *yaml.Node, parent *Node, depth int) (*Node, error) {
	if source.Kind == yaml.AliasNode {
		return r.alias(source, depth)
	}
	if source.Anchor == "" {
		return r.value(source, parent, depth)
	}

	anchored := &anchor{}
	r.anchors[source] = anchored
	bytesBefore := r.bytes
	deepestBefore := r.deepest
	r.deepest = depth

	n, err := r.value(source, parent, depth)
	*anchored = anchor{node: n, bytes: r.bytes - bytesBefore, levels: r.deepest - depth}
	r.deepest = max(r.deepest, deepestBefore)
	return n, err
}

func (r *yamlReader) alias(source *yaml.Node, depth int) (*Node, error) {
	anchored := r.anchors[source.Alias]
	if anchored == nil || anchored.node == nil {
		return nil, atLine(source.Line, fmt.Errorf("the alias *%s stands inside its own anchor; use $ref", source.Value))
	}
	r.bytes += anchored.bytes
	r.aliasBytes += anchored.bytes
	if r.aliasBytes > MaxAliasBytes {
		return nil, atLine(source.Line, fmt.Errorf("the aliases expand past the limit of %d MiB", MaxAliasBytes>>20))
	}
	return anchored.node, r.reach(source, depth+anchored.levels)
}

func (r *yamlReader) reach(source *yaml.Node, depth int) error {
	if depth > MaxDepth {
		return atLine(source.Line, errTooDeep)
	}
	r.deepest = max(r.deepest, depth)
	return nil
}

func (r *yamlReader) value(source *yaml.Node, parent *Node, depth int) (*Node, error) {
	r.bytes += bytesPerValue + len(source.Value)
	n := &Node{parent: parent}
	if source.Kind == yaml.ScalarNode {
		n.kind = scalarKind(source)
		n.text = source.Value
		return n, nil
	}
	if err := r.reach(source, depth+1); err != nil {
		return nil, err
	}
	if source.Kind == yaml.MappingNode {
		n.kind = Object
		return n, r.members(source, n, depth+1)
	}
	n.kind = List
	for _, entry := range source.Content {
		item, err := r.node(entry, n, depth+1)
		if err != nil {
			return nil, err
		}
		n.children = append(n.children, item)
	}
	return n, nil
}

func scalarKind(source *yaml.Node) Kind {
	switch source.ShortTag() {
	case "!!null":
		return Null
	case "!!bool":
		return Bool
	case "!!int", "!!float":
		return Number
	}
	return String // a date too
}

func (r *yamlReader) members(source *yaml.Node, object *Node, depth int) error {
	for i := 0; i+1 < len(source.Content); i += 2 {
		keySource := source.Content[i]
		key, err := r.node(keySource, object, depth)
		if err != nil {
			return err
		}
		if key.kind == List || key.kind == Object {
			return atLine(keySource.Line, fmt.Errorf("a key must be text, got %s; put it in quotes", key.kind))
		}
		value, err := r.node(source.Content[i+1], object, depth)
		if err != nil {
			return err
		}
		if keySource.ShortTag() != "!!merge" {
			object.set(key.text, value)
		} else if !object.merge(value) {
			return atLine(keySource.Line, errors.New("<< takes an object, or a list of them"))
		}
	}
	return nil
}

// merge adds the members that n lacks, from an object or a list of them.
func (n *Node) merge(value *Node) (ok bool) {
	sources := []*Node{value}
	if value.kind == List {
		sources = value.children
	}
	for _, source := range sources {
		if source.kind != Object {
			return false
		}
		for key, member := range source.Members() {
			if n.position(key) < 0 {
				n.set(key, member)
			}
		}
	}
	return true
}
