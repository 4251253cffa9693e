package fromhttp

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// A naming says what the service calls each key of an input. Under a dialect a caller
// sends page_size for `form:"page_size"`, where encoding/json reads only PageSize.
type naming struct {
	// fields has every key by which a caller could know a field of a struct, since
	// the dialects of a group are not known here.
	fields map[string]namedField
	items  *naming // of a list or a map
}

// A namedField is one key as the service reads it.
type namedField struct {
	inJSON, inQuery string
	timeFormat      string // which the service applies in a path or query, and not in JSON
	isEmbedded      bool   // its fields stand in its place
	*naming
}

var (
	// queryTags are those by which Go's routers bind a query.
	queryTags = []string{"form", "query", "schema", "url"}
	pathTags  = []string{"uri", "path", "param"}
)

// namingOf follows t. known holds the types on the way, so that a recursive one ends.
func namingOf(t reflect.Type, known map[reflect.Type]*naming) *naming {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if n, ok := known[t]; ok {
		return n
	}
	n := new(naming)
	known[t] = n
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return n // its keys are its own affair
	}
	switch t.Kind() {
	case reflect.Slice, reflect.Array, reflect.Map:
		n.items = namingOf(t.Elem(), known)
	case reflect.Struct:
		n.fields = map[string]namedField{}
		n.addFields(t, known)
	}
	return n
}

func (n *naming) addFields(t reflect.Type, known map[reflect.Type]*naming) {
	fields := reflect.VisibleFields(t)
	// As in encoding/json, the field that is least deeply embedded has the key.
	slices.SortStableFunc(fields, func(a, b reflect.StructField) int { return len(a.Index) - len(b.Index) })
	for _, field := range fields {
		if (!field.IsExported() && !field.Anonymous) || field.Tag.Get("json") == "-" {
			continue
		}
		named := namedField{
			inJSON:     cmp.Or(nameIn(field, "json"), field.Name),
			inQuery:    nameIn(field, queryTags...),
			timeFormat: field.Tag.Get("time_format"),
			isEmbedded: field.Anonymous && nameIn(field, "json") == "",
			naming:     namingOf(field.Type, known),
		}
		for _, key := range keysOf(field) {
			if _, isTaken := n.fields[key]; !isTaken {
				n.fields[key] = named
			}
		}
	}
}

func keysOf(field reflect.StructField) []string {
	if name := nameIn(field, "json"); name != "" {
		return []string{name}
	}
	keys := []string{field.Name}
	for _, tag := range slices.Concat(queryTags, pathTags) {
		if name := nameIn(field, tag); name != "" {
			keys = append(keys, name, strings.TrimSuffix(name, "[]"))
		}
	}
	return keys
}

func nameIn(field reflect.StructField, tags ...string) string {
	for _, tag := range tags {
		if name, _, _ := strings.Cut(field.Tag.Get(tag), ","); name != "" && name != "-" {
			return name
		}
	}
	return ""
}

// field describes a key of a struct or a map.
func (n *naming) field(key string) namedField {
	field, ok := n.fields[key]
	if !ok {
		field = namedField{inJSON: key, naming: n.item()}
	}
	field.inQuery = cmp.Or(field.inQuery, key)
	return field
}

func (n *naming) item() *naming {
	if n.items == nil {
		return &unnamed
	}
	return n.items
}

// unnamed changes no key.
var unnamed naming

// inJSONNames returns a tree under the keys that encoding/json reads.
func (n *naming) inJSONNames(tree any) any {
	switch tree := tree.(type) {
	case map[string]any:
		renamed := make(map[string]any, len(tree))
		for key, member := range tree {
			field := n.field(key)
			renamed[field.inJSON] = field.inJSONNames(member)
		}
		return renamed
	case []any:
		for i, item := range tree {
			tree[i] = n.item().inJSONNames(item)
		}
	}
	return tree
}
