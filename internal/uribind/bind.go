package uribind

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"
)

// Kind is what a variable stands for, which a URI does not tell.
type Kind int

// The kinds.
const (
	Scalar Kind = iota
	List        // a,b
	Map         // key,value or, if exploded, key=value. It is bound as one JSON object
	Rest        // like an exploded Map, but each key is bound as a variable of its own
)

// Bind returns the variables in uri, each percent-decoded once. A variable that
// kinds lacks is a Scalar.
func (t *Template) Bind(uri string, kinds map[string]Kind) (url.Values, bool) {
	parts, ok := t.split(uri)
	if !ok {
		return nil, false
	}
	b := binder{template: t, kinds: kinds, values: url.Values{}, ok: true}
	for i, e := range t.expressions {
		text, given := parts.variables(i)
		if !given {
			continue
		}
		if e.isNamed() {
			// One group may take the pairs of the next too, as in {?a}{&b}.
			b.named(text, e.separator())
		} else {
			b.positional(text, e)
		}
	}
	for name, members := range b.maps {
		b.values.Add(name, objectOf(members))
	}
	return b.values, b.ok
}

// binder gathers the values of one URI.
type binder struct {
	template *Template
	kinds    map[string]Kind
	values   url.Values
	maps     map[string]url.Values // the members of each Map
	ok       bool                  // no key was unknown, and no escape malformed
}

// named reads name=value pairs, in any order.
func (b *binder) named(text, separator string) {
	open := b.template.OpenVariables(b.kinds)
	for pair := range strings.SplitSeq(text, separator) {
		key, value, _ := strings.Cut(pair, "=")
		i := slices.IndexFunc(b.template.named, func(v variable) bool { return Normal(v.name) == key })
		switch {
		case i >= 0:
			b.namedValue(b.template.named[i], value)
		case pair == "":
		case len(open) > 0:
			b.addMember(open[0], key, value)
		default:
			b.ok = false // the key could set a field that the template does not offer
		}
	}
}

func (b *binder) namedValue(v variable, encoded string) {
	// The name of an exploded map is never written, so here it is one of its keys.
	if v.explode && b.kinds[v.name] == Map && !b.isWholeMap(encoded) {
		b.addMember(v.name, v.name, encoded)
		return
	}
	b.add(v.name, encoded, ",")
}

// positional gives the values to the variables in order. The last takes the rest.
func (b *binder) positional(text string, e expression) {
	for i, part := range strings.SplitN(text, e.separator(), len(e.variables)) {
		v := e.variables[i]
		switch {
		case !v.explode:
			b.add(v.name, part, ",")
		case b.kinds[v.name] == Map && !b.isWholeMap(part):
			for pair := range strings.SplitSeq(part, e.separator()) {
				key, value, _ := strings.Cut(pair, "=")
				b.addMember(v.name, key, value)
			}
		default:
			b.add(v.name, part, e.separator())
		}
	}
}

func (b *binder) add(name, encoded, separator string) {
	switch kind := b.kinds[name]; {
	case kind == List:
		for item := range strings.SplitSeq(encoded, separator) {
			b.values.Add(name, b.decode(item))
		}
	case kind == Map && !b.isWholeMap(encoded) && strings.Count(encoded, ",")%2 == 1:
		for pair := range slices.Chunk(strings.Split(encoded, ","), 2) {
			b.addMember(name, pair[0], pair[1])
		}
	default:
		b.values.Add(name, b.decode(encoded))
	}
}

// isWholeMap reports whether the value of a Map is empty, or written as JSON.
func (b *binder) isWholeMap(encoded string) bool {
	text := strings.TrimSpace(b.decode(encoded))
	return text == "" || text[0] == '{'
}

func (b *binder) addMember(name, encodedKey, encodedValue string) {
	key := b.decode(encodedKey)
	value := b.decode(encodedValue)
	if b.kinds[name] == Rest {
		// A key such as id or id[] must not change what another variable gave.
		head, _, _ := strings.Cut(key, "[")
		if slices.Contains(b.template.Variables, head) {
			b.ok = false
		}
		b.values.Add(key, value)
		return
	}
	if !utf8.ValidString(key) || !utf8.ValidString(value) {
		b.ok = false // JSON would hold another text
	}
	if b.maps == nil {
		b.maps = map[string]url.Values{}
	}
	if b.maps[name] == nil {
		b.maps[name] = url.Values{}
	}
	b.maps[name].Add(key, value)
}

func (b *binder) decode(encoded string) string {
	text, err := url.PathUnescape(encoded)
	if err != nil {
		b.ok = false
	}
	return text
}

// objectOf writes members as JSON, where a repeated key is a list. Keys in
// brackets would not do, since a key may itself hold brackets.
func objectOf(members url.Values) string {
	object := make(map[string]any, len(members))
	for key, values := range members {
		object[key] = values
		if len(values) == 1 {
			object[key] = values[0]
		}
	}
	data, _ := json.Marshal(object) // strings always encode
	return string(data)
}
