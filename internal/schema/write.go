package schema

import (
	"encoding/json"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/invopop/jsonschema"
)

// marshal writes a schema as JSON, with no HTML escapes. Its own MarshalJSON will not do:
// it writes an empty schema as true, for which some clients drop every tool; it lets a
// keyword stand twice; and it encodes each subschema again for every level above it.
func marshal(s *jsonschema.Schema) ([]byte, error) {
	var w writer
	w.schema(s)
	if w.err != nil {
		return nil, w.err
	}
	document := jsontext.Value(w.out)
	err := document.Format() // undoes HTML escapes, and finds a repeated keyword
	return document, err
}

// keywordField is a field of invopop's Schema. All of them are left out when empty.
type keywordField struct {
	index int
	name  string
}

var keywordFields = func() (fields []keywordField) {
	for field := range reflect.TypeFor[jsonschema.Schema]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" {
			fields = append(fields, keywordField{index: field.Index[0], name: name})
		}
	}
	return fields
}()

type writer struct {
	out []byte
	err error // the first
}

func (w *writer) schema(s *jsonschema.Schema) {
	if s == nil {
		s = &jsonschema.Schema{} // a hook left it in a list or map
	}
	if isBoolean(s) {
		w.value(s)
		return
	}
	w.out = append(w.out, '{')
	fields := reflect.ValueOf(s).Elem()
	for _, keyword := range keywordFields {
		field := fields.Field(keyword.index)
		if isEmpty(field) {
			continue
		}
		w.key(keyword.name)
		if keyword.name == "properties" {
			w.named(s.Properties.FromOldest())
		} else {
			w.keyword(field.Addr().Interface())
		}
	}
	for name, extra := range byName(s.Extras) {
		w.key(name)
		w.value(extra)
	}
	w.out = append(w.out, '}')
}

func isEmpty(field reflect.Value) bool {
	if kind := field.Kind(); kind == reflect.Slice || kind == reflect.Map {
		return field.Len() == 0
	}
	return field.IsZero()
}

// keyword writes the field that a pointer leads to.
func (w *writer) keyword(field any) {
	switch field := field.(type) {
	case *string:
		w.text(*field)
	case **uint64:
		w.out = strconv.AppendUint(w.out, **field, 10)
	case *[]string:
		w.out = append(w.out, '[')
		for _, text := range *field {
			w.separate()
			w.text(text)
		}
		w.out = append(w.out, ']')
	case **jsonschema.Schema:
		w.schema(*field)
	case *[]*jsonschema.Schema:
		w.out = append(w.out, '[')
		for _, item := range *field {
			w.separate()
			w.schema(item)
		}
		w.out = append(w.out, ']')
	case *jsonschema.Definitions:
		w.named(byName(*field))
	case *map[string]*jsonschema.Schema:
		w.named(byName(*field))
	default:
		w.value(field)
	}
}

func (w *writer) named(schemas iter.Seq2[string, *jsonschema.Schema]) {
	w.out = append(w.out, '{')
	for name, s := range schemas {
		w.key(name)
		w.schema(s)
	}
	w.out = append(w.out, '}')
}

func byName[V any](members map[string]V) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, name := range slices.Sorted(maps.Keys(members)) {
			if !yield(name, members[name]) {
				return
			}
		}
	}
}

func (w *writer) key(name string) {
	w.separate()
	w.text(name)
	w.out = append(w.out, ':')
}

// separate comes before each member and each item.
func (w *writer) separate() {
	if last := w.out[len(w.out)-1]; last != '{' && last != '[' {
		w.out = append(w.out, ',')
	}
}

func (w *writer) text(text string) {
	w.out, _ = jsontext.AppendQuote(w.out, text) // bad UTF-8 is replaced, as by encoding/json
}

func (w *writer) value(v any) {
	data, err := json.Marshal(v)
	if w.err == nil {
		w.err = err
	}
	w.out = append(w.out, data...)
}
