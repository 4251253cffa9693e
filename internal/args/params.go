package args

// Params are written as JSON made of strings, for the walk to coerce. A repeated
// key is a list, and a[b] nests. No tree is built of them: they are sorted, one
// level at a time, and nothing is done below a key that the input does not have.

import (
	"bytes"
	"cmp"
	"iter"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mcproc/mcproc/internal/issue"
)

// param is one key with its values, which were strings on the wire.
type param struct {
	name   string // the part of the key at hand: a, then b, then c for a[b][c]
	rest   string // the parts below it, joined by "]["
	nested bool   // there are such parts, if only an empty one
	list   bool   // the key ends in []
	values []string
}

// parseParam splits a key at its first bracket, unless the input has that very key.
func parseParam(key string, values []string, root *node) param {
	head, rest, opened := strings.Cut(key, "[")
	rest, closed := strings.CutSuffix(rest, "]")
	hasBrackets := head != "" && opened && closed
	if !hasBrackets || root.knows(key) {
		return param{name: key, values: values}
	}
	if rest == "" {
		return param{name: head, list: true, values: values}
	}
	rest, list := strings.CutSuffix(rest, "][")
	return param{name: head, rest: rest, nested: true, list: list, values: values}
}

// byName yields the params that share a name, in the order of their names.
func byName(params []param, compare func(a, b string) int) iter.Seq2[string, []param] {
	slices.SortFunc(params, func(a, b param) int { return compare(a.name, b.name) })
	return func(yield func(string, []param) bool) {
		for len(params) > 0 {
			name := params[0].name
			end := slices.IndexFunc(params, func(p param) bool { return p.name != name })
			if end < 0 {
				end = len(params)
			}
			if !yield(name, params[:end]) {
				return
			}
			params = params[end:]
		}
	}
}

// encodeParams returns the JSON of a query, or nil if it holds nothing for the input.
func (w *walker) encodeParams(query url.Values) []byte {
	n := w.Decoder.root.resolved()
	params := make([]param, 0, len(query))
	for key, values := range query {
		if len(values) > 0 {
			params = append(params, parseParam(key, values, n))
		}
	}
	if w.TakesObject() {
		return w.encodeKeyed(nil, params, n)
	}

	// Any other input stands under one key.
	isOther := func(p param) bool { return p.name != WrapperKey }
	if !w.opts.DropUnknown && slices.ContainsFunc(params, isOther) {
		w.refuse("goes under the key " + strconv.Quote(WrapperKey) + ", and there are no others")
		return nil
	}
	params = slices.DeleteFunc(params, isOther)
	if len(params) == 0 {
		return nil
	}
	return w.encodeValue(nil, params, n)
}

// encodeValue appends the params of one name as a value for n.
func (w *walker) encodeValue(out []byte, params []param, n *node) []byte {
	w.pollContext()
	hasKeys := slices.ContainsFunc(params, func(p param) bool { return p.nested })
	hasValues := slices.ContainsFunc(params, func(p param) bool { return !p.nested })
	switch {
	case hasKeys && hasValues:
		w.refuse("is given both as a value and with keys in brackets; send one form")
		return out
	case hasValues:
		return w.encodeValues(out, params)
	case !n.types.admits(typeObject | typeArray):
		return append(out, emptyObject...) // the walk refuses it, whatever is inside
	case !w.mayNest():
		return out
	}

	for i := range params {
		p := &params[i]
		p.name, p.rest, p.nested = strings.Cut(p.rest, "][")
	}
	// Only n can tell whether a[0] is an item or a key.
	if n.types != typeArray {
		return w.encodeKeyed(out, params, n)
	}
	if isIndexed(params) {
		return w.encodeIndexed(out, params, n.items.resolved())
	}
	return w.encodeKeyed(out, params, n.items.resolved()) // the walk makes it a list of one
}

// encodeValues appends a=x as a string, and a=x&a=y or a[]=x as an array.
func (w *walker) encodeValues(out []byte, params []param) []byte {
	if first := params[0]; len(params) == 1 && len(first.values) == 1 && !first.list {
		return w.encodeText(out, first.values[0])
	}
	// There are two at most, a and a[]. That is their order, whichever the map gave first.
	if params[0].list {
		slices.Reverse(params)
	}
	out = append(out, '[')
	for _, p := range params {
		for _, value := range p.values {
			out = append(w.encodeText(out, value), ',')
		}
	}
	return closeWith(out, ']')
}

// encodeIndexed appends a[0]=x&a[1]=y as an array.
func (w *walker) encodeIndexed(out []byte, params []param, item *node) []byte {
	out = append(out, '[')
	index := 0
	for _, group := range byName(params, compareIndexes) {
		if w.stopped() {
			break
		}
		w.enter(issue.Index(index))
		out = append(w.encodeValue(out, group, item), ',')
		w.leave()
		index++
	}
	return closeWith(out, ']')
}

// encodeKeyed appends a[b]=x&a[c]=y as an object.
func (w *walker) encodeKeyed(out []byte, params []param, n *node) []byte {
	out = append(out, '{')
	refused := 0
	for name, group := range byName(params, strings.Compare) {
		// The walk stops once it has refused that many.
		if w.stopped() || refused == issue.Max {
			break
		}
		treatment := n.treatmentOf(name)
		if treatment == dropKey {
			continue
		}
		w.enter(issue.Key(strings.ToValidUTF8(name, "\uFFFD")))
		out = append(w.encodeText(out, name), ':')
		if treatment == refuseKey {
			out = append(out, null...) // the walk needs only the key
			refused++
		} else {
			out = w.encodeValue(out, group, n.nodeOf(name).resolved())
		}
		out = append(out, ',')
		w.leave()
	}
	return closeWith(out, '}')
}

// closeWith ends an array or object, each of whose members has a comma after it.
func closeWith(out []byte, delimiter byte) []byte {
	return append(bytes.TrimSuffix(out, []byte(",")), delimiter)
}

// compareIndexes orders the names 0, 1, 2 and so on by their value.
func compareIndexes(a, b string) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

// isIndexed reports whether the names are 0, 1, 2 and so on, with no gap.
func isIndexed(params []param) bool {
	index := 0
	for name := range byName(params, compareIndexes) {
		if name != strconv.Itoa(index) {
			return false
		}
		index++
	}
	return true
}

func (w *walker) encodeText(out []byte, text string) []byte {
	if !utf8.ValidString(text) {
		w.halt("is not valid UTF-8")
	}
	return appendQuoted(out, text)
}
