package schema

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"

	"github.com/mcproc/mcproc/fromhttp/internal/tree"
)

const (
	cutNote = "Its contents are not described here."

	// everyType is how a key says that it takes any value, since some clients reject one with no type.
	everyType = `{"type":"string"},{"type":"number"},{"type":"boolean"},{"type":"object"},{"type":"array","items":{}}`
)

// Input returns the JSON Schema of a tool that takes these arguments, and its read-only keys if it has any.
func (c *Converter) Input(arguments []Property) (json.RawMessage, *ReadOnly, error) {
	root := Object(arguments, false)
	placed, err := c.plan(root.shape, inputBudget)
	if err != nil {
		return nil, nil, err
	}
	return placed.write(root), placed.readOnly(root.shape), nil
}

// Output returns the JSON Schema of a tool's result.
func (c *Converter) Output(s *Schema) (json.RawMessage, error) {
	placed, err := c.plan(s.shape, outputBudget)
	if err != nil {
		return nil, err
	}
	return placed.write(s), nil
}

func (p plan) write(root *Schema) json.RawMessage {
	w := writer{plan: p, nameCounts: map[string]int{}}

	// The root is written in place even if it contains itself, as clients want a type there.
	w.open()
	w.shape(root.shape, false)
	w.describe(root.description)
	if len(w.defined) > 0 {
		w.key("$defs")
		w.open()
		for i := 0; i < len(w.defined); i++ { // writing one may add others
			s := w.defined[i]
			w.key(p[s].defName)
			w.open()
			w.shape(s, false)
			w.describe(sentences(s.notes...))
			w.close()
		}
		w.close()
	}
	w.close()
	return w.out
}

type writer struct {
	plan
	out        []byte
	defined    []*shape
	nameCounts map[string]int
}

func (w *writer) raw(text string) { w.out = append(w.out, text...) }

func (w *writer) open() {
	w.separate()
	w.raw("{")
}

func (w *writer) close() { w.raw("}") }

// separate writes a comma, unless this is the start of something.
func (w *writer) separate() {
	if len(w.out) == 0 {
		return
	}
	if last := w.out[len(w.out)-1]; last != '{' && last != '[' && last != ':' {
		w.raw(",")
	}
}

func (w *writer) text(text string) {
	w.separate()
	w.out = tree.AppendString(w.out, text)
}

func (w *writer) key(name string) {
	w.text(name)
	w.raw(":")
}

func (w *writer) describe(description string) {
	if description != "" {
		w.key("description")
		w.text(clipTo(description, 2*longestDescription))
	}
}

// schema writes s where it stands in owner.
func (w *writer) schema(s *Schema, owner *shape, isKey bool) {
	at := w.plan[s.shape]
	isUnion := len(s.branches) > 0 && !at.isCut && !at.isDefined
	isAny := s.kind == 0 && (len(s.branches) == 0 || at.isCut) && !at.isDefined

	w.open()
	switch {
	case isAny && isKey:
		w.raw(`"anyOf":[` + everyType)
		w.endUnion(owner.use != ForText || s.nullable)
	case isAny:
	case isUnion:
		w.shape(s.shape, s.nullable)
	case s.nullable:
		w.raw(`"anyOf":[`)
		w.open()
		w.shapeOrReference(s.shape)
		w.close()
		w.endUnion(true)
	default:
		w.shapeOrReference(s.shape)
	}

	var description string
	if !w.plan[owner].isTerse {
		description = sentences(clipTo(s.description, longestDescription), s.remarks)
	}
	if at.isCut && (s.kind == typeObject || len(s.branches) > 0) && s.use != ForOutput {
		description = sentences(description, cutNote)
	} else if !at.isCut && !at.isDefined {
		description = sentences(description, sentences(s.notes...))
	}
	w.describe(description)
	w.close()
}

func (w *writer) endUnion(nullable bool) {
	if nullable {
		w.raw(`,{"type":"null"}`)
	}
	w.raw("]")
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_.]+`)

func (w *writer) shapeOrReference(s *shape) {
	at := w.plan[s]
	if !at.isDefined {
		w.shape(s, false)
		return
	}
	if at.defName == "" {
		name := cmp.Or(unsafeInName.ReplaceAllString(s.name, "_"), "Shared")
		w.nameCounts[name]++
		if n := w.nameCounts[name]; n > 1 {
			name += "-" + strconv.Itoa(n) // no other name has a hyphen
		}
		at.defName = name
		w.defined = append(w.defined, s)
	}
	w.key("$ref")
	w.text("#/$defs/" + at.defName)
}

// shape writes the keywords of s. Only a union can take null among them.
func (w *writer) shape(s *shape, nullable bool) {
	if s.kind != 0 {
		w.key("type")
		w.text(typeNames[s.kind])
	}
	if w.plan[s].isCut {
		if s.kind == typeArray {
			w.raw(`,"items":{}`)
		}
		return
	}
	w.out = append(w.out, s.keywords...)
	switch {
	case len(s.branches) > 0:
		w.raw(`"anyOf":[`)
		for _, branch := range s.branches {
			w.schema(branch, s, false)
		}
		w.endUnion(nullable)
	case s.kind == typeArray:
		w.key("items")
		w.schema(s.items, s, false)
	case s.kind == typeObject:
		w.object(s)
	}
}

func (w *writer) object(s *shape) {
	var required []string
	if len(s.properties) > 0 || s.listsAllKeys {
		w.key("properties")
		w.open()
		for _, p := range s.properties {
			w.key(p.Name)
			w.schema(p.Schema, s, s.use != ForOutput)
			if p.Required {
				required = append(required, p.Name)
			}
		}
		w.close()
	}
	if len(required) > 0 {
		w.raw(`,"required":[`)
		for _, name := range required {
			w.text(name)
		}
		w.raw("]")
	}
	if s.listsAllKeys {
		w.raw(`,"additionalProperties":false`)
	} else if s.values != nil && !s.values.IsAny() {
		w.key("additionalProperties")
		w.schema(s.values, s, false)
	}
}
