package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/shape"
)

// addEnums says in an input's schema which values each type has. It runs on the
// finished document, since a field's tag would replace an enum or a description.
func (b *builder) addEnums(root *jsonschema.Schema, s *shape.Shape) {
	walk := enumWalk{builder: b, seen: map[described]bool{}}
	walk.visit(root, s, enumPlace{prose: root})
}

// enumWalk walks a schema and its shape side by side.
type enumWalk struct {
	*builder
	seen map[described]bool
}

type enumPlace struct {
	path   string
	quoted bool               // a number travels inside a string
	prose  *jsonschema.Schema // the key whose description speaks of this value
}

func (w enumWalk) visit(schema *jsonschema.Schema, s *shape.Shape, at enumPlace) {
	if schema == nil || isBoolean(schema) || w.seen[described{schema, s}] {
		return
	}
	w.seen[described{schema, s}] = true
	if s.Members != nil {
		w.restrict(schema, s, at)
		return
	}
	if def := w.defs[refName(schema)]; def != nil {
		w.visit(def, s, enumPlace{path: at.path, prose: def})
		return
	}

	if forms := w.formShapes[s]; len(forms) == 1 && forms[0] != nil {
		w.visit(schema, forms[0], at)
		return
	}

	switch s.Kind {
	case shape.Pointer, shape.Converted:
		w.visit(schema, s.Elem, at)
	case shape.Struct:
		for _, f := range s.Fields {
			property := propertyOf(schema, f.Name)
			w.visit(property, f.Shape, enumPlace{path: shape.Join(at.path, f.Name), quoted: f.Quoted, prose: property})
		}
	case shape.List:
		w.visit(schema.Items, s.Elem, at)
	case shape.Map:
		w.restrictKeys(schema, s.Key, at)
		w.visit(schema.AdditionalProperties, s.Elem, at)
	default:
		if schema.Enum == nil {
			annotate(at.prose, knownValuesNote(s.KnownValues()))
		}
	}
}

func (w enumWalk) restrictKeys(object *jsonschema.Schema, key *shape.Shape, at enumPlace) {
	if key.Members == nil {
		return
	}
	if object.PropertyNames == nil {
		object.PropertyNames = &jsonschema.Schema{}
	}
	at.quoted = isInteger(key.Wire())
	w.restrict(object.PropertyNames, key, at)
}

// restrict gives schema those of its type's members that its own enum admits.
func (w enumWalk) restrict(schema *jsonschema.Schema, s *shape.Shape, at enumPlace) {
	literals, err := s.SpelledMembers()
	if err != nil {
		w.fail(at.path, err)
		return
	}
	var members []any
	for _, literal := range literals {
		var member any = literal
		if at.quoted {
			member = string(literal)
		}
		if schema.Enum == nil || containsJSON(schema.Enum, member) {
			members = append(members, member)
		}
	}
	if members == nil {
		w.fail(at.path, errors.New("its tags admit no member of its Enum; change one of them"))
		return
	}
	schema.Enum = members
	if jsonType := commonType(literals); jsonType != "" && !at.quoted && schema.Type == "" {
		schema.Type = jsonType // some clients want a type beside an enum
		schema.AnyOf = nil
	}
}

// commonType returns the JSON type that all the values have, or "".
func commonType(literals []json.RawMessage) string {
	for _, jsonType := range [...]string{"string", "number"} {
		isOther := func(literal json.RawMessage) bool { return !isOfType(string(literal), jsonType) }
		if !slices.ContainsFunc(literals, isOther) {
			return jsonType
		}
	}
	return ""
}

// knownValuesNote words values that were only discovered. Many such sets are open,
// so they are not enforced.
func knownValuesNote(literals []json.RawMessage) string {
	const mostNamed = 50
	if len(literals) == 0 {
		return ""
	}
	var names []string
	for _, literal := range literals[:min(len(literals), mostNamed)] {
		names = append(names, string(literal))
	}
	note := "known values: " + strings.Join(names, ", ")
	if more := len(literals) - mostNamed; more > 0 {
		note += fmt.Sprintf(" and %d more", more)
	}
	return note
}

// holdsOnlyMembers reports whether a value, or each of its items, is in its Enum.
func holdsOnlyMembers(s *shape.Shape, v reflect.Value) bool {
	switch {
	case s.Members != nil:
		return slices.ContainsFunc(s.Members, v.Equal)
	case s.Kind == shape.Pointer && !v.IsNil():
		return holdsOnlyMembers(s.Elem, v.Elem())
	case s.Kind == shape.List:
		for _, item := range v.Seq2() {
			if !holdsOnlyMembers(s.Elem, item) {
				return false
			}
		}
	}
	return true
}
