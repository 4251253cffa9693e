package selection

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/schemadoc"
)

// A Guide knows, from a schema, which paths a value can have. Where the schema leaves
// any doubt, a path is allowed. It is immutable.
type Guide struct {
	keys  []string
	byKey map[string]*Guide
	open  bool     // the value may have keys that are not named
	also  []*Guide // its items, its alternatives, and what it refers to
}

// NewGuide reads a schema. For nil, every path is allowed.
//
// isReflected says that the schema was made from Go types. It then names every key of a
// struct, though it leaves the object open, so that a client takes a field that is added later.
func NewGuide(schema json.RawMessage, isReflected bool) *Guide {
	r := reader{root: schema, isReflected: isReflected, byRef: map[string]*Guide{}}
	return r.read(schema)
}

type reader struct {
	root        json.RawMessage
	isReflected bool
	byRef       map[string]*Guide
}

func (r reader) read(schema json.RawMessage) *Guide {
	node := schemadoc.Parse(schema)
	g := &Guide{byKey: map[string]*Guide{}}
	for _, property := range node.Properties() {
		g.keys = append(g.keys, property.Name)
		g.byKey[property.Name] = r.read(property.Value)
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		for _, branch := range schemadoc.Items(node.Get(keyword)) {
			g.also = append(g.also, r.read(branch))
		}
	}
	if ref := node.Text("$ref"); ref != "" {
		g.also = append(g.also, r.follow(ref))
	}
	types := node.Get("type")
	mayBe := func(name string) bool {
		if types == nil {
			return len(g.also) == 0
		}
		return bytes.Contains(types, []byte(name))
	}
	g.open = mayBe("object") && !r.isClosed(node)
	if types != nil && mayBe("array") {
		for _, item := range append(schemadoc.Items(node.Get("prefixItems")), node.Get("items")) {
			g.also = append(g.also, r.read(item))
		}
	}
	return g
}

func (r reader) isClosed(node schemadoc.Object) bool {
	if node.Get("patternProperties") != nil {
		return false
	}
	if others := node.Get("additionalProperties"); others != nil {
		return string(others) == "false"
	}
	return r.isReflected && len(node.Properties()) > 0
}

func (r reader) follow(ref string) *Guide {
	if r.byRef[ref] == nil {
		g := new(Guide)
		r.byRef[ref] = g // before the reading, which may come back to it
		fragment, _ := url.PathUnescape(strings.TrimPrefix(ref, "#"))
		*g = *r.read(schemadoc.Resolve(r.root, fragment))
	}
	return r.byRef[ref]
}

// HasParts reports whether any path is allowed.
func (g *Guide) HasParts() bool {
	found := g.trace("")
	return found.possible || len(found.keys()) > 0
}

// finding is what a schema says of one path.
type finding struct {
	named    bool // the schema names every key of it
	possible bool
	// These say how far the path led: what was left of it, and the schemas at that place.
	rest   string
	guides []*Guide
}

func (g *Guide) trace(path string) finding {
	type position struct {
		at   *Guide
		rest string
	}
	found := finding{rest: path}
	visited := map[position]bool{} // a schema may hold cycles, and many ways to one place
	var visit func(at *Guide, rest string)
	visit = func(at *Guide, rest string) {
		if visited[position{at, rest}] {
			return
		}
		visited[position{at, rest}] = true
		found.note(at, rest)
		for _, key := range at.keys {
			if below, ok := strings.CutPrefix(rest, key); ok && strings.HasPrefix(below, ".") {
				visit(at.byKey[key], below[1:])
			}
		}
		for _, other := range at.also {
			visit(other, rest)
		}
	}
	visit(g, path)
	return found
}

func (f *finding) note(at *Guide, rest string) {
	f.named = f.named || at.byKey[rest] != nil
	f.possible = f.possible || f.named || at.open
	if len(rest) < len(f.rest) {
		f.rest = rest
		f.guides = nil
	}
	if len(rest) == len(f.rest) {
		f.guides = append(f.guides, at)
	}
}

// keys returns those at the place to which the path led, each once.
func (f finding) keys() []string {
	var keys []string
	seen := map[string]bool{}
	for _, g := range f.guides {
		for _, key := range g.keys {
			if !seen[key] {
				seen[key] = true
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// advice says why path is ruled out.
func (f finding) advice(path string) string {
	reached := path[:len(path)-len(f.rest)]
	place := "the result"
	if reached != "" {
		place = issue.Quote(strings.TrimSuffix(reached, "."))
	}
	keys := f.keys()
	if len(keys) == 0 {
		return place + " has no keys; end the path there"
	}
	key, _, _ := strings.Cut(f.rest, ".")
	missing := fmt.Sprintf("%s has no key %s", place, issue.Quote(key))
	if nearest, ok := issue.Nearest(key, keys); ok {
		return fmt.Sprintf("%s; did you mean %s?", missing, issue.Quote(nearest))
	}
	return missing + "; its keys are " + listed(keys)
}

// Loosen returns a schema that every selection from a value fits, if the value fits schema.
func Loosen(schema json.RawMessage) json.RawMessage {
	return schemadoc.Edit(schema, func(node schemadoc.Object) schemadoc.Object {
		node = node.Without("required", "minProperties", "dependentRequired", "dependentSchemas", "dependencies",
			"uniqueItems", "contains", "minContains", "maxContains", "not", "if", "then", "else", "unevaluatedProperties", "unevaluatedItems")
		for _, keyword := range []string{"const", "enum"} {
			if bytes.Contains(node.Get(keyword), []byte(`{"`)) {
				node = node.Without(keyword)
			}
		}
		// A part of a value may fit more than one.
		if branches := node.Get("oneOf"); branches != nil {
			node = node.Without("oneOf").With("anyOf", branches)
		}
		return node
	})
}
