package uribind

import (
	"net/url"
	"slices"
	"strings"
)

// Bind returns the variables in uri, each percent-decoded once. A variable for
// which isList is true is split at commas first.
func (t *Template) Bind(uri string, isList func(name string) bool) (url.Values, bool) {
	if !t.accepts.MatchString(uri) {
		return nil, false
	}
	spans := t.captures.FindStringSubmatchIndex(uri)
	if spans == nil {
		return nil, false
	}
	b := binder{values: url.Values{}, isList: isList, ok: true}
	for i, e := range t.expressions {
		// Each group has a pair of offsets, after the pair of the whole match.
		start, end := spans[2*i+2], spans[2*i+3]
		if start < 0 {
			continue // the URI leaves this expression out
		}
		if e.isNamed() {
			// One group may take the pairs of the next too, as in {?a}{&b}.
			b.named(uri[start:end], e.separator(), t.named)
		} else {
			b.positional(uri[start:end], e)
		}
	}
	return b.values, b.ok
}

// binder gathers the values of one URI.
type binder struct {
	values url.Values
	isList func(name string) bool
	ok     bool // no key was unknown, and no escape malformed
}

// named reads name=value pairs, in any order.
func (b *binder) named(text, separator string, known []variable) {
	for pair := range strings.SplitSeq(text, separator) {
		name, value, _ := strings.Cut(pair, "=")
		// Any other key could set a field that the template does not offer.
		if slices.ContainsFunc(known, func(v variable) bool { return v.name == name }) {
			b.add(name, value, ",")
		} else if pair != "" {
			b.ok = false
		}
	}
}

// positional gives the values to the variables in order. The last takes the rest.
func (b *binder) positional(text string, e expression) {
	for i, part := range strings.SplitN(text, e.separator(), len(e.variables)) {
		separator := ","
		if e.variables[i].explode {
			separator = e.separator()
		}
		b.add(e.variables[i].name, part, separator)
	}
}

func (b *binder) add(name, encoded, separator string) {
	parts := []string{encoded}
	if b.isList(name) {
		parts = strings.Split(encoded, separator)
	}
	for _, part := range parts {
		value, err := url.PathUnescape(part)
		if err != nil {
			b.ok = false
		}
		b.values.Add(name, value)
	}
}
