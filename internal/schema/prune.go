package schema

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/shape"
)

// Prune returns a hand-written schema that neither offers nor demands the keys that
// s withholds, at any depth. A schema that names none of them stays as it is.
//
// One definition may describe two Go types that withhold different keys, so each
// gets a copy of its own. Definitions that nothing refers to any more are dropped.
// What stands under "if" and "not" keeps its keys: it tests for them, and does not
// ask for them.
func Prune(document json.RawMessage, s *shape.Shape) json.RawMessage {
	if !s.Withholds() {
		return document
	}
	p := newPruner(document, s)
	pruned := p.withOwnDefinitions()
	if p.isLost {
		// The definitions must then stay where the references expect them.
		p = newPruner(document, s)
		p.followsRefs = false
		pruned = p.schema(document, s)
	}
	if p.removals == 0 {
		return document
	}
	return pruned
}

type pruner struct {
	root        schemadoc.Object
	rootShape   *shape.Shape
	followsRefs bool
	isLost      bool // at a reference that is no plain pointer or anchor
	removals    int

	defsKeyword string
	defs        schemadoc.Object
	copies      map[target]*prunedCopy
	withholds   map[*shape.Shape]bool
}

// target is what a reference points to, with the shape that it describes there.
type target struct {
	fragment string
	shape    *shape.Shape // nil if it withholds nothing
}

type prunedCopy struct {
	ref      string
	removals int
}

func newPruner(document json.RawMessage, s *shape.Shape) *pruner {
	p := &pruner{
		root:        schemadoc.Parse(document),
		rootShape:   s.Wire(),
		followsRefs: true,
		defsKeyword: "$defs",
		withholds:   map[*shape.Shape]bool{},
	}
	p.copies = map[target]*prunedCopy{{"", p.rootShape}: {ref: "#"}}
	if p.root.Get("definitions") != nil {
		p.defsKeyword = "definitions"
	}
	return p
}

func (p *pruner) withOwnDefinitions() json.RawMessage {
	body := p.root.Without("$id", "$schema")
	pruned := schemadoc.Parse(p.schema(body.JSON(), p.rootShape))
	pruned = append(p.root.Only("$id", "$schema"), pruned...)
	if len(p.defs) > 0 {
		pruned = pruned.With(p.defsKeyword, p.defs.JSON())
	}
	return pruned.JSON()
}

// relevant returns s as it travels, or nil if it withholds nothing.
func (p *pruner) relevant(s *shape.Shape) *shape.Shape {
	if s == nil {
		return nil
	}
	s = s.Wire()
	if _, known := p.withholds[s]; !known {
		p.withholds[s] = s.Withholds()
	}
	if !p.withholds[s] {
		return nil
	}
	return s
}

// schema prunes a schema, or each of a list. s is nil where the Go type is unknown.
func (p *pruner) schema(data json.RawMessage, s *shape.Shape) json.RawMessage {
	if items := schemadoc.Items(data); items != nil {
		return editEach(items, func(item json.RawMessage) json.RawMessage { return p.schema(item, s) })
	}
	node := schemadoc.Parse(data)
	if node == nil {
		return data
	}
	if p.followsRefs {
		p.isLost = p.isLost || len(node.Only("$id", "$dynamicRef", "$recursiveRef")) > 0
		node = node.Without("$anchor", "$defs", "definitions") // each reference is rewritten
	}
	s = p.relevant(s)

	var pruned schemadoc.Object
	isBlurred := false
	for _, m := range node {
		before := p.removals
		value := p.keyword(m.Name, m.Value, s)
		lostSome := p.removals > before
		isBlurred = isBlurred || (m.Name == "oneOf" && lostSome)
		if m.Name == "required" && lostSome && string(value) == "[]" {
			continue
		}
		pruned = append(pruned, schemadoc.Member{Name: m.Name, Value: value})
	}
	if isBlurred {
		pruned = oneOfAsAnyOf(pruned)
	}
	return pruned.JSON()
}

func (p *pruner) keyword(name string, value json.RawMessage, s *shape.Shape) json.RawMessage {
	switch name {
	case "$ref":
		return p.reference(value, s)
	case "allOf", "anyOf", "oneOf", "then", "else":
		return p.schema(value, s)
	case "if", "not", "propertyNames", "contentSchema":
		return p.schema(value, nil)
	case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains",
		"additionalProperties", "unevaluatedProperties":
		return p.schema(value, elemOf(s))
	case "patternProperties":
		return p.members(value, nil, func(m schemadoc.Member) json.RawMessage { return p.schema(m.Value, elemOf(s)) })
	case "properties":
		return p.members(value, s, func(m schemadoc.Member) json.RawMessage { return p.schema(m.Value, s.Part(m.Name)) })
	case "required":
		return p.names(value, s)
	case "dependentRequired", "dependentSchemas", "dependencies":
		return p.members(value, s, func(m schemadoc.Member) json.RawMessage { return p.schema(p.names(m.Value, s), s) })
	case "default", "const", "example":
		return p.instance(value, s)
	case "examples", "enum":
		if items := schemadoc.Items(value); items != nil {
			return editEach(items, func(item json.RawMessage) json.RawMessage { return p.instance(item, s) })
		}
	}
	return value
}

func elemOf(s *shape.Shape) *shape.Shape {
	if s == nil {
		return nil
	}
	return s.Elem
}

// removes reports whether owner, which may be nil, withholds key, and counts that.
func (p *pruner) removes(owner *shape.Shape, key string) bool {
	if owner == nil || !slices.Contains(withheldKeys(owner), key) {
		return false
	}
	p.removals++
	return true
}

// members takes the withheld keys out of an object, and edits its other values.
func (p *pruner) members(
	data json.RawMessage, owner *shape.Shape, edit func(schemadoc.Member) json.RawMessage,
) json.RawMessage {
	object := schemadoc.Parse(data)
	if object == nil {
		return data
	}
	object = slices.DeleteFunc(object, func(m schemadoc.Member) bool { return p.removes(owner, m.Name) })
	for i, m := range object {
		object[i].Value = edit(m)
	}
	return object.JSON()
}

// names takes the withheld keys out of a list of keys.
func (p *pruner) names(data json.RawMessage, owner *shape.Shape) json.RawMessage {
	var keys []string
	if json.Unmarshal(data, &keys) != nil {
		return data
	}
	var kept []json.RawMessage
	for _, key := range keys {
		if !p.removes(owner, key) {
			kept = append(kept, schemadoc.String(key))
		}
	}
	return schemadoc.List(kept...)
}

// instance takes the withheld keys out of a value, such as an example.
func (p *pruner) instance(data json.RawMessage, s *shape.Shape) json.RawMessage {
	s = p.relevant(s)
	if s == nil {
		return data
	}
	if items := schemadoc.Items(data); items != nil {
		return editEach(items, func(item json.RawMessage) json.RawMessage { return p.instance(item, s.Elem) })
	}
	return p.members(data, s, func(m schemadoc.Member) json.RawMessage { return p.instance(m.Value, s.Part(m.Name)) })
}

func editEach(items []json.RawMessage, edit func(json.RawMessage) json.RawMessage) json.RawMessage {
	for i, item := range items {
		items[i] = edit(item)
	}
	return schemadoc.List(items...)
}

// oneOfAsAnyOf is for branches that a withheld key may have told apart.
func oneOfAsAnyOf(node schemadoc.Object) schemadoc.Object {
	branches := node.Get("oneOf")
	node = node.Without("oneOf")
	if node.Get("anyOf") == nil {
		return node.With("anyOf", branches)
	}
	union := schemadoc.Object{{Name: "anyOf", Value: branches}}
	return node.With("allOf", schemadoc.List(append(schemadoc.Items(node.Get("allOf")), union.JSON())...))
}

// reference returns a reference to the copy of a definition that describes s.
func (p *pruner) reference(value json.RawMessage, s *shape.Shape) json.RawMessage {
	if !p.followsRefs {
		return value
	}
	var ref string
	_ = json.Unmarshal(value, &ref) // anything else is not found below
	document, escaped, hasFragment := strings.Cut(ref, "#")
	fragment, err := url.PathUnescape(escaped)
	isLocal := (document == "" && hasFragment) || (document != "" && document == p.root.Text("$id"))
	if err != nil || !isLocal {
		p.isLost = true
		return value
	}

	known := p.copies[target{fragment, s}]
	if known == nil {
		return schemadoc.String(p.define(target{fragment, s}))
	}
	p.removals += min(known.removals, 1) // so that a union around it learns of them
	return schemadoc.String(known.ref)
}

// define adds the pruned copy of a target to the definitions, and returns its reference.
func (p *pruner) define(t target) string {
	original := schemadoc.Resolve(p.root.Without("$id", "$schema").JSON(), t.fragment)
	if original == nil {
		p.isLost = true
		return ""
	}
	name := p.freeName(t.fragment)
	copied := &prunedCopy{ref: "#/" + p.defsKeyword + "/" + name}
	p.copies[t] = copied // before its parts, which may lead back to it
	p.defs = append(p.defs, schemadoc.Member{Name: name})

	before := p.removals
	pruned := p.schema(original, t.shape)
	copied.removals = p.removals - before
	p.defs = p.defs.With(name, pruned)
	return copied.ref
}

// freeName keeps the name of a definition if no other copy has taken it, and it
// needs no escape. The last part of any other pointer may be a withheld key.
func (p *pruner) freeName(fragment string) string {
	base, isDefinition := strings.CutPrefix(fragment, "/"+p.defsKeyword+"/")
	if !isDefinition || base == "" || url.QueryEscape(base) != base || strings.Contains(base, "~") {
		base = "Part"
	}
	name := base
	for n := 2; slices.ContainsFunc(p.defs, func(m schemadoc.Member) bool { return m.Name == name }); n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	return name
}
