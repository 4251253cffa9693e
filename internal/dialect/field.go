package dialect

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
)

// field is a struct field, with the ways of reading it that dialects share.
type field reflect.StructField

// split reads a tag of the form "name,option,option".
func (f field) split(tag string) (name string, options []string) {
	parts := strings.Split(f.Tag.Get(tag), ",")
	return parts[0], parts[1:]
}

func (f field) hasJSONName() bool {
	name, _ := f.split("json")
	return name != ""
}

// isTrue reads a flag. It takes any case, so that a slip still hides a field.
func (f field) isTrue(tag string) bool { return strings.EqualFold(f.Tag.Get(tag), "true") }

// isList reports whether the field travels as a JSON array, as far as its type tells.
func (f field) isList() bool {
	t := indirect(f.Type)
	isBytes := t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
	return (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && !isBytes && !readsItself(t)
}

// valueType returns the type of the field, or of its items if it is a list.
func (f field) valueType() reflect.Type {
	if f.isList() {
		return indirect(indirect(f.Type).Elem())
	}
	return indirect(f.Type)
}

// values spells each text as the value of a keyword for the field or its items.
func (f field) values(texts ...string) []string {
	values := make([]string, len(texts))
	for i, text := range texts {
		values[i] = respell(text, f.valueType())
	}
	return values
}

// items returns the values in a text that parts them by sep if the field is a list.
func (f field) items(text, sep string) []string {
	if !f.isList() || isJSON(text, "[") {
		return f.values(text)
	}
	return f.values(strings.Split(text, sep)...)
}

// respell turns what strconv takes for a t, such as "1" for true or "+5", into
// JSON. Any other text stays as it is.
func respell(text string, t reflect.Type) string {
	zero := reflect.Zero(t)
	trimmed := strings.TrimSpace(text)
	switch {
	case t.Kind() == reflect.Bool:
		if b, err := strconv.ParseBool(trimmed); err == nil {
			return strconv.FormatBool(b)
		}
	case json.Valid([]byte(text)):
	case zero.CanInt() || zero.CanUint():
		if n, err := strconv.ParseInt(trimmed, 10, 64); err == nil {
			return strconv.FormatInt(n, 10)
		}
	case zero.CanFloat():
		if x, err := strconv.ParseFloat(trimmed, 64); err == nil {
			return strconv.FormatFloat(x, 'g', -1, 64)
		}
	}
	return text
}

// asJSON returns a text as a JSON value for a t: a string, unless it spells another.
func asJSON(text string, t reflect.Type) json.RawMessage {
	text = respell(text, t)
	if t.Kind() != reflect.String && json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return encode(text)
}

// asArray returns texts as a JSON array of values for a t.
func asArray(texts []string, t reflect.Type) string {
	items := make([]json.RawMessage, len(texts))
	for i, text := range texts {
		items[i] = asJSON(text, t)
	}
	return string(encode(items))
}

func encode[T string | []json.RawMessage | map[string]json.RawMessage](value T) []byte {
	data, _ := json.Marshal(value) // these types cannot fail, as each raw message is valid
	return data
}

func isJSON(text, opening string) bool {
	return strings.HasPrefix(text, opening) && json.Valid([]byte(text))
}

func readsItself(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	return pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) ||
		pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func indirect(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer && t.Name() == "" { // a named one may point to itself
		t = t.Elem()
	}
	return t
}
