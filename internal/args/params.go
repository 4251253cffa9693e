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

	// Any other input stands under one key.
	for name := range tree.children {
		if name != WrapperKey && !w.opts.DropUnknown {
			w.refuse("goes under the key " + strconv.Quote(WrapperKey) + ", and there are no others")
			return nil
		}
	}
	wrapped := tree.children[WrapperKey]
	if wrapped == nil {
		return nil
	}
	return w.encodeParam(nil, wrapped, n)
}

// splitKey turns a[b][c] into its names, unless the input has that very key.
func splitKey(key string, root *node) []string {
	head, rest, opened := strings.Cut(key, "[")
	rest, closed := strings.CutSuffix(rest, "]")
	isNested := head != "" && opened && closed
	if !isNested || root.knows(key) {
		return []string{key}
	}
	// One name past the limit is enough for the walk to refuse the depth.
	return append([]string{head}, strings.SplitN(rest, "][", maxDepth+1)...)
}

// insert adds values at the end of a path of names. An empty last name comes
// from a[], which asks for a list.
func (p *param) insert(names []string, values []string) {
	last := len(names) - 1
	bracketed := last > 0 && names[last] == ""
	if bracketed {
		names = names[:last]
	}
	for _, name := range names {
		p = p.child(name)
	}
	// Those of a come before those of a[], whichever the map gives first.
	if bracketed {
		p.list = true
		p.values = append(p.values, values...)
	} else {
		p.values = slices.Concat(values, p.values)
	}
}

// child returns the child of that name, adding it if it is new.
func (p *param) child(name string) *param {
	if p.children == nil {
		p.children = map[string]*param{}
	}
	if p.children[name] == nil {
		p.children[name] = &param{}
	}
	return p.children[name]
}

// encodeParam appends p as JSON. Only n can tell whether a[0] is an item or a key.
func (w *walker) encodeParam(out []byte, p *param, n *node) []byte {
	switch {
	case p.values != nil && p.children != nil:
		w.refuse("is given both as a value and with keys in brackets; send one form")
		return out
	case len(p.values) == 1 && !p.list:
		return w.encodeText(out, p.values[0])
	case p.values != nil:
		return w.encodeRepeated(out, p.values)
	case n.types == typeArray && p.isIndexed():
		return w.encodeIndexed(out, p, n)
	}
	return w.encodeKeyed(out, p, n)
}

// encodeRepeated appends a=x&a=y as an array.
func (w *walker) encodeRepeated(out []byte, values []string) []byte {
	out = append(out, '[')
	for i, value := range values {
		if i > 0 {
			out = append(out, ',')
		}
		out = w.encodeText(out, value)
	}
	return append(out, ']')
}

// encodeIndexed appends a[0]=x&a[1]=y as an array.
func (w *walker) encodeIndexed(out []byte, p *param, n *node) []byte {
	out = append(out, '[')
	for i := range len(p.children) {
		if i > 0 {
			out = append(out, ',')
		}
		w.enter(issue.Index(i))
		out = w.encodeParam(out, p.children[strconv.Itoa(i)], n.items.resolved())
		w.leave()
	}
	return append(out, ']')
}

// encodeKeyed appends a[b]=x&a[c]=y as an object.
func (w *walker) encodeKeyed(out []byte, p *param, n *node) []byte {
	out = append(out, '{')
	for i, name := range slices.Sorted(maps.Keys(p.children)) {
		if i > 0 {
			out = append(out, ',')
		}
		w.enter(issue.Key(strings.ToValidUTF8(name, "\uFFFD")))
		out = w.encodeText(out, name)
		out = append(out, ':')
		out = w.encodeParam(out, p.children[name], n.nodeOf(name).resolved())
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
