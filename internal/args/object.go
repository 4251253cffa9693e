package args

import (
	"slices"

	"github.com/mcproc/mcproc/internal/issue"
)

// openObject is the state of an object whose members are being walked.
type openObject struct {
	*node
	base  int // where its properties start in walker.seen
	count int // of the members written so far

	// Params are walked before the input's own members, and win over them.
	takingParams bool
	setByParams  map[string]bool
}

func (w *walker) object(n *node) {
	o := openObject{node: n, base: len(w.seen)}
	w.seen = append(w.seen, make([]bool, len(n.properties))...)
	w.out = append(w.out, '{')
	if w.params != nil {
		o.setByParams = map[string]bool{}
		w.paramMembers(&o)
	}
	w.members(&o)
	if !w.stopped() {
		w.fillIn(&o)
		w.checkCount(o.count, n.keyCount, "key")
	}
	w.out = append(w.out, '}')
	w.seen = w.seen[:o.base]
}

// paramMembers walks the params as members of o, which is the root.
func (w *walker) paramMembers(o *openObject) {
	params := w.params
	w.params = nil // no object further in takes them

	coerce := w.coerce
	w.coerce = true // they were strings on the wire, whatever their type
	w.inParams = true
	o.takingParams = true
	w.within(params, func() { w.members(o) })
	o.takingParams = false
	w.inParams = false
	w.coerce = coerce
}

// members walks the object that is next in the decoder, braces included.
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
			p = o.unlisted[string(name)]
		}
		if p == nil {
			// The name is copied, as the decoder's next read may overwrite it.
			p = &property{
				name:       string(name),
				quotedName: slices.Clone(quotedName),
				index:      notListed,
				node:       o.extra,
				treatment:  o.treatmentOfOthers(),
			}
		}
		w.enter(issue.Key(p.name))
		if scalar, ok := w.next(); ok {
			w.member(o, p, scalar)
		}
		w.leave()
		if o.keyCount.isExceededBy(o.count) {
			w.checkExcess(o.count, o.keyCount, "key")
		}
	}
	if !w.stopped() {
		w.delimiter()
	}
}

// member drops, refuses or takes one member.
func (w *walker) member(o *openObject, p *property, scalar []byte) {
	overridden := o.setByParams[p.name]
	if o.takingParams {
		o.setByParams[p.name] = true
	}
	if overridden || p.treatment == dropKey {
		w.discard(scalar)
		return
	}
	if p.treatment == refuseKey && p.blanks.null && string(scalar) == null {
		return
	}
	if p.treatment == refuseKey {
		w.refuse(unknownKey(p.name, o.node))
		w.skip(scalar)
		return
	}

	if p.index != notListed {
		if w.coerce && !p.required {
			scalar = w.unquoteNull(p, scalar)
			var absent bool
			scalar, absent = w.repairNull(p, scalar)
			if absent || w.isBlank(p, scalar) {
				return
			}
		}
		w.seen[o.base+p.index] = true
	}
	if o.keyCount.isExceededBy(o.count + 1) {
		o.count++
		w.skip(scalar)
		return
	}
	if o.names != nil {
		w.checkKey(o.names, p.quotedName)
	}
	w.writeKey(o, p)
	valuesBefore := w.values
	w.walk(p.node, scalar)
	w.pathBytes += int64(len(p.name)) * (w.values - valuesBefore)
}

// discard walks a value that is left out, since the limits hold for it too.
func (w *walker) discard(scalar []byte) {
	end := len(w.out)
	w.walk(openNode, scalar)
	w.out = w.out[:end]
}

func (w *walker) writeKey(o *openObject, p *property) {
	if o.count > 0 {
		w.out = append(w.out, ',')
	}
	o.count++
	w.out = append(w.out, p.quotedName...)
	w.out = append(w.out, ':')
}

// checkKey holds a key to "propertyNames". A key is never coerced, since two
// keys could then become one.
func (w *walker) checkKey(names *node, quotedName []byte) {
	end := len(w.out)
	firstIssue := len(w.issues)
	coerce := w.coerce

	w.coerce = false
	w.walk(names, quotedName)
	w.coerce = coerce
	w.out = w.out[:end]

	for i := firstIssue; i < len(w.issues); i++ {
		w.issues[i].Advice = "as a key, " + w.issues[i].Advice
	}
}

// fillIn adds the defaults, and reports the keys that are still missing.
func (w *walker) fillIn(o *openObject) {
	for _, p := range o.properties {
		if w.seen[o.base+p.index] {
			continue
		}
		if p.fallback != nil {
			w.writeDefault(o, p)
		} else if p.required {
			w.enter(issue.Key(p.name))
			w.refuse(missing(p.node))
			w.leave()
		}
	}
}
