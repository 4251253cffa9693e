package args

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/issue"
)

// openObject is the state of an object whose members are being walked.
type openObject struct {
	*node
	base  int // where its properties start in walker.seen
	count int

	// taken holds the keys that params set; while they do, taking is true.
	taken  map[string]bool
	taking bool
}

func (w *walker) object(n *node) {
	o := openObject{node: n, base: len(w.seen)}
	w.seen = append(w.seen, make([]bool, len(n.properties))...)
	w.out = append(w.out, '{')
	if params := w.params; params != nil {
		coerce := w.coerce
		w.params, w.coerce, o.taken, o.taking = nil, true, map[string]bool{}, true
		w.within(params, func() { w.members(&o) })
		w.coerce, o.taking = coerce, false
	}
	w.members(&o)
	if !w.stopped() {
		w.fillIn(&o)
		w.checkCount(o.count, n.minKeys, n.maxKeys, "key")
	}
	w.out = append(w.out, '}')
	w.seen = w.seen[:o.base]
}

func (w *walker) members(o *openObject) {
	w.delimiter()
	for !w.stopped() && w.dec.PeekKind() != '}' {
		quotedName, err := w.dec.ReadValue()
		if !w.ok(err) {
			return
		}
		name := w.unquote(quotedName)
		p := o.byName[string(name)]
		if p == nil {
			p = &property{name: string(name), quotedName: slices.Clone(quotedName), index: -1, node: o.extra}
		}
		w.path = append(w.path, issue.Key(p.name))
		if scalar, ok := w.next(); ok {
			w.member(o, p, scalar)
		}
		w.leave()
	}
	if !w.stopped() {
		w.delimiter()
	}
}

func (w *walker) member(o *openObject, p *property, scalar []byte) {
	declared := p.index >= 0
	overridden := o.taken[p.name]
	if o.taking {
		o.taken[p.name] = true
	}
	switch {
	case overridden, !declared && o.dropping:
		w.discard(scalar)
		return
	case !declared && o.closed:
		w.refuse(unknownKey(p.name, o.node))
		w.skip(scalar)
		return
	case declared && !p.required && w.coerce && p.isBlank(scalar):
		return
	case declared:
		w.seen[o.base+p.index] = true
	}
	if o.names != nil {
		w.checkKey(o.names, p.quotedName)
	}
	w.writeKey(o, p)
	before := w.values
	w.walk(p.node, scalar)
	w.pathBytes += int64(len(p.name)) * (w.values - before)
}

// discard walks a value that is left out, since the limits hold for it too.
func (w *walker) discard(scalar []byte) {
	end := len(w.out)
	w.walk(openNode, scalar)
	w.out = w.out[:end]
}

func (w *walker) writeKey(o *openObject, p *property) {
	if o.count++; o.count > 1 {
		w.out = append(w.out, ',')
	}
	w.out = append(append(w.out, p.quotedName...), ':')
}

func (w *walker) checkKey(names *node, quotedName []byte) {
	end, first, coerce := len(w.out), len(w.issues), w.coerce
	w.coerce = false
	w.walk(names, quotedName)
	w.out, w.coerce = w.out[:end], coerce
	for i := first; i < len(w.issues); i++ {
		w.issues[i].Advice = "as a key, " + w.issues[i].Advice
	}
}

// fillIn adds the defaults, and reports the keys that are still missing.
func (w *walker) fillIn(o *openObject) {
	for _, p := range o.properties {
		switch {
		case w.seen[o.base+p.index]:
		case p.fallback != nil:
			w.writeKey(o, p)
			w.out = append(w.out, p.fallback...)
		case p.required:
			w.issues.Add(append(w.path, issue.Key(p.name)), missing(p.node))
		}
	}
}

// isBlank reports whether a value is a caller's way of leaving the key out.
func (p *property) isBlank(scalar []byte) bool {
	switch string(scalar) {
	case "":
		return false
	case "null":
		return !p.node.admitsNull()
	case `""`:
		return p.emptyIsAbsent
	}
	if !p.zeroIsAbsent {
		return false
	}
	literal, ok := numberIn(bytes.TrimSpace(bytes.Trim(scalar, `"`)))
	return ok && withinLimits(literal) && string(wholeNumber(literal)) == "0"
}

// unquote returns the text of a valid JSON string, good until the next call.
func (w *walker) unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	w.text, _ = jsontext.AppendUnquote(w.text[:0], quoted) // the decoder has checked it
	return w.text
}

func appendQuoted[T string | []byte](dst []byte, text T) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // callers pass valid UTF-8
	return dst
}
