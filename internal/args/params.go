package args

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mcproc/mcproc/internal/issue"
)

// param is a tree of values that were strings on the wire.
type param struct {
	values   []string
	list     bool // written name[]
	children map[string]*param
}

// encodeParams writes params as JSON made of strings, for the walk to coerce.
// A repeated key is a list, and a[b] nests.
func (w *walker) encodeParams(params url.Values) []byte {
	n := w.Decoder.root.resolved()
	tree := &param{}
	for key, values := range params {
		if len(values) > 0 {
			tree.insert(splitKey(key, n), values)
		}
	}
	if w.TakesObject() {
		return w.encodeParam(nil, tree, n)
	}
	for name := range tree.children {
		if name != WrapperKey && !w.opts.DropUnknown {
			w.refuse("goes under the key " + strconv.Quote(WrapperKey) + ", and there are no others")
			return nil
		}
	}
	if tree = tree.children[WrapperKey]; tree == nil {
		return nil
	}
	return w.encodeParam(nil, tree, n)
}

// splitKey turns a[b][c] into its names, unless the input has that very key.
func splitKey(key string, root *node) []string {
	head, rest, nested := strings.Cut(key, "[")
	if !nested || head == "" || !strings.HasSuffix(rest, "]") || root.byName[key] != nil {
		return []string{key}
	}
	return append([]string{head}, strings.SplitN(strings.TrimSuffix(rest, "]"), "][", maxDepth+1)...)
}

func (p *param) insert(names []string, values []string) {
	for i, name := range names {
		if name == "" && i > 0 && i == len(names)-1 {
			p.list = true
			break
		}
		if p.children == nil {
			p.children = map[string]*param{}
		}
		if p.children[name] == nil {
			p.children[name] = &param{}
		}
		p = p.children[name]
	}
	if p.list && names[len(names)-1] != "" {
		p.values = slices.Concat(values, p.values) // a before a[], whatever the map's order
	} else {
		p.values = append(p.values, values...)
	}
}

func (w *walker) encodeParam(out []byte, p *param, n *node) []byte {
	switch {
	case p.values != nil && p.children != nil:
		w.refuse("is given both as a value and with keys in brackets; send one form")
		return out
	case len(p.values) == 1 && !p.list:
		return w.encodeText(out, p.values[0])
	case p.values != nil:
		out = append(out, '[')
		for _, value := range p.values {
			out = append(w.encodeText(out, value), ',')
		}
		return append(out[:len(out)-1], ']')
	}
	if n.types == typeArray && p.isIndexed() {
		out = append(out, '[')
		for i := range len(p.children) {
			w.path = append(w.path, issue.Index(i))
			out = append(w.encodeParam(out, p.children[strconv.Itoa(i)], n.items.resolved()), ',')
			w.leave()
		}
		return append(out[:len(out)-1], ']')
	}
	out = append(out, '{')
	for i, name := range slices.Sorted(maps.Keys(p.children)) {
		if i > 0 {
			out = append(out, ',')
		}
		child := openNode
		if declared := n.byName[name]; declared != nil {
			child = declared.node
		} else if n.extra != nil {
			child = n.extra
		}
		w.path = append(w.path, issue.Key(strings.ToValidUTF8(name, "\uFFFD")))
		out = w.encodeParam(append(w.encodeText(out, name), ':'), p.children[name], child.resolved())
		w.leave()
	}
	return append(out, '}')
}

// isIndexed reports whether the keys are 0, 1, 2 and so on, with no gap.
func (p *param) isIndexed() bool {
	for i := range len(p.children) {
		if p.children[strconv.Itoa(i)] == nil {
			return false
		}
	}
	return len(p.children) > 0
}

func (w *walker) encodeText(out []byte, text string) []byte {
	if !utf8.ValidString(text) {
		w.halt("is not valid UTF-8")
	}
	return appendQuoted(out, text)
}
