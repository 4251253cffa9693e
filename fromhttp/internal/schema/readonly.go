package schema

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// ReadOnly knows where the read-only keys of a value stand. They are not advertised,
// and are dropped if sent, so that a model can send back what it read.
//
// It is a copy of the outline of a shape, which would keep the whole document alive.
type ReadOnly struct {
	keys       []string
	properties map[string]*ReadOnly
	takesOther bool      // it may be an object with keys outside properties
	inner      *ReadOnly // of a list's items, or of those other keys
	isList     bool
	branches   []*ReadOnly
}

// readOnly returns nil if no shape of the plan has a read-only key.
func (p plan) readOnly(root *shape) *ReadOnly {
	for s := range p {
		if len(s.readOnlyKeys) > 0 {
			return p.outline(root, map[*shape]*ReadOnly{})
		}
	}
	return nil
}

// outline returns nil for a scalar. known holds the shapes on the way, so that a recursive one ends.
func (p plan) outline(s *shape, known map[*shape]*ReadOnly) *ReadOnly {
	if s.isScalar() || known[s] != nil {
		return known[s]
	}
	r := &ReadOnly{keys: s.readOnlyKeys, isList: s.IsList()}
	known[s] = r
	if p[s].isCut {
		r.takesOther = !r.isList
		return r
	}
	r.takesOther = s.IsAny() || (s.IsObject() && !s.listsAllKeys)
	r.properties = make(map[string]*ReadOnly, len(s.properties))
	for _, property := range s.properties {
		r.properties[property.Name] = p.outline(property.Schema.shape, known)
	}
	for _, branch := range s.branches {
		r.branches = append(r.branches, p.outline(branch.shape, known))
	}
	if s.items != nil {
		r.inner = p.outline(s.items.shape, known)
	} else if s.values != nil {
		r.inner = p.outline(s.values.shape, known)
	}
	return r
}

// Key returns what holds under one of the listed keys. It may be nil.
func (r *ReadOnly) Key(name string) *ReadOnly { return r.properties[name] }

// Drop returns data without its read-only keys. What is not JSON stays as it is, for
// the input check to refuse.
func (r *ReadOnly) Drop(data json.RawMessage) json.RawMessage {
	d := dropper{in: jsontext.NewDecoder(bytes.NewBuffer(data))}
	if err := d.value(candidates(nil).with(r)); err != nil || !d.hasDropped {
		return data
	}
	if len(bytes.TrimSpace(data[d.in.InputOffset():])) > 0 {
		return data
	}
	return d.out
}

// candidates are what one value may be: a shape, and all the branches below it.
type candidates []*ReadOnly

func (c candidates) with(r *ReadOnly) candidates {
	if r == nil || slices.Contains(c, r) {
		return c
	}
	c = append(c, r)
	for _, branch := range r.branches {
		c = c.with(branch)
	}
	return c
}

// under returns what the value of a key may be. In a union, a key is read-only only if
// no branch takes it.
func (c candidates) under(key string) (below candidates, isReadOnly bool) {
	isTaken := false
	for _, r := range c {
		property, isListed := r.properties[key]
		switch {
		case isListed:
			isTaken = true
			below = below.with(property)
		case slices.Contains(r.keys, key):
			isReadOnly = true
		case r.takesOther:
			isTaken = true
			below = below.with(r.inner)
		}
	}
	return below, isReadOnly && !isTaken
}

func (c candidates) items() (below candidates) {
	for _, r := range c {
		if r.isList {
			below = below.with(r.inner)
		}
	}
	return below
}

// A dropper's methods each copy one value from in to out.
type dropper struct {
	in         *jsontext.Decoder
	out        []byte
	hasDropped bool
}

func (d *dropper) value(c candidates) error {
	switch kind := d.in.PeekKind(); {
	case len(c) > 0 && kind == '{':
		return d.entries('{', '}', func() error { return d.member(c) })
	case len(c) > 0 && kind == '[':
		items := c.items()
		return d.entries('[', ']', func() error {
			d.separate()
			return d.value(items)
		})
	}
	value, err := d.in.ReadValue()
	d.out = append(d.out, value...)
	return err
}

func (d *dropper) entries(opening, closing byte, copyEntry func() error) error {
	_, _ = d.in.ReadToken() // it has been peeked at
	d.out = append(d.out, opening)
	for d.in.PeekKind() != jsontext.Kind(closing) {
		if err := copyEntry(); err != nil {
			return err
		}
	}
	d.out = append(d.out, closing)
	_, err := d.in.ReadToken()
	return err
}

func (d *dropper) member(c candidates) error {
	token, err := d.in.ReadToken()
	if err != nil {
		return err
	}
	key := token.String()
	below, isReadOnly := c.under(key)
	if isReadOnly {
		d.hasDropped = true
		return d.in.SkipValue()
	}
	d.separate()
	d.out = append(d.out, quote(key)+":"...)
	return d.value(below)
}

// separate writes the comma before any entry but the first.
func (d *dropper) separate() {
	if last := d.out[len(d.out)-1]; last != '{' && last != '[' {
		d.out = append(d.out, ',')
	}
}
